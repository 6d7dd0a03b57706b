"""The size, memory and CPU time of a long run's animations, beside the release's.

The release makes a run of 100 programs by 500 generations, which both can then read.
"""

import argparse
import tempfile
from pathlib import Path

from measure import GPGM, cost_of, gpgm_in, release

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--workspace", type=Path, help="one in which the release has made that run")
parser.add_argument("--film-frames", type=int, default=24, help="spread evenly over the run")
parser.add_argument("--formats", nargs="+", default=["html", "gif", "mp4"])
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    workspace = f"--workspace={arguments.workspace or folder}"
    if arguments.workspace is None:
        cost_of(*gpgm_in(release()), "run", "--population=100", "--generations=500", workspace)
    frames = arguments.film_frames
    generations = ",".join(str(500 * frame // frames) for frame in range(frames))
    for extension in arguments.formats:
        out = Path(folder, f"animation.{extension}")
        options = [workspace, f"--out={out}"]
        if extension != "html":
            options.append(f"--generations={generations}")
        for label, gpgm in {"now": GPGM, "release": gpgm_in(release())}.items():
            cost = cost_of(*gpgm, "export", "crossover-seed0", "animation", *options)
            megabytes = out.stat().st_size / 2**20
            print(f"{extension}, {label}: a file of {megabytes:.2f} MB, {cost}", flush=True)
