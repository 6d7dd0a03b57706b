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

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "causes.toml").write_text(CAUSES)
        subprocess.run(
            [*GPGM, "study", Path(folder, "causes.toml"), "--workspace", sys.argv[1]], check=True
        )
    for treatment, runs in open_study("early-peak", sys.argv[1]).runs.items():
        edges = [run.table()["edges"] for run in runs]
        peaks, means = (
            sorted(each.index(max(each)) for each in edges),
            map(statistics.mean, zip(*edges, strict=True)),
        )
        print(
            f"{treatment:24} peaks at {peaks}, "
            f"of {min(map(max, edges))} to {max(map(max, edges))} edges"
        )
        print(" " * 24, "mean by generation:", " ".join(f"{mean:.0f}" for mean in means))
