"""What the benchmarks share: where the reference data is, and the cost of a command."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
GPGM = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r}); import app; app.main()"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.wall:.1f} s, {self.cpu / self.wall:.2f} cores, {self.megabytes:.0f} MB"


def cost_of(*command: object) -> Cost:
    """Run a command, start-up included. Needs Linux. Its peak memory is never below this process's own."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def require_shared() -> None:
    if not SHARED.is_dir():
        print("Skipped: the reference data in ../shared/data is absent.")
        sys.exit(0)
