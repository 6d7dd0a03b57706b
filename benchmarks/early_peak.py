"""Where crossover's early peak in edges lies, under each plausible cause.

Run it as ``early_peak.py WORKSPACE``.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import GPGM

from gpgm_core import open_study

CAUSES = """
name = "early-peak"
runs = 5
generations = 9
[treatments]
"the paper's settings" = {}
"sample size 0.1" = { sample_size = 0.1 }
"sample size 10" = { sample_size = 10 }
"tournament 4" = { tournament = 4 }
"tournament 2" = { tournament = 2 }
"initial depths 3 to 5" = { init_min_depth = 3 }
"initial depth 5, full" = { init_min_depth = 5, grow_chance = 0 }
"duplicates allowed" = { duplicate_retries = 0 }
"the paper's GA" = { search = "ga" }
"""


def main(workspace: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        causes = Path(folder, "causes.toml")
        causes.write_text(CAUSES)
        subprocess.run([*GPGM, "study", causes, "--workspace", workspace], check=True)

    for treatment, runs in open_study("early-peak", workspace).runs.items():
        curves = [run.table()["edges"] for run in runs]
        heights = [max(curve) for curve in curves]
        peaks = sorted(curve.index(max(curve)) for curve in curves)
        means = [statistics.mean(edges) for edges in zip(*curves, strict=True)]
        print(f"{treatment:24} peaks at {peaks}, of {min(heights)} to {max(heights)} edges")
        print(" " * 24, "mean by generation:", " ".join(f"{mean:.0f}" for mean in means))


if __name__ == "__main__":
    main(sys.argv[1])
