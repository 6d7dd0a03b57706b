"""What the benchmarks share: where the reference data is, and the cost of a command."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
SHARED = ROOT.parent / "shared" / "data"
RELEASE = "446d1d9"


def python_in(tree: Path, code: str) -> list[str]:
    """Return the command that runs some code with the gpgm of this folder."""
    return [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(tree)!r})\n{code}"]


def gpgm_in(tree: Path) -> list[str]:
    return python_in(tree, "import app; app.main()")


GPGM = gpgm_in(ROOT)


def release() -> Path:
    """Return a folder with the release's code. It is kept, so that its kernels compile once."""
    folder = Path(tempfile.gettempdir()) / f"gpgm-{RELEASE}"
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", RELEASE], check=True)
    return folder


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.cpu:.1f} CPU s, {self.wall:.1f} s, "
            f"{self.cpu / self.wall:.2f} cores, {self.megabytes:.0f} MB"
        )


def cost_of(*command: object) -> Cost:
    """Run a command, start-up included. Needs Unix.

    Its memory is the peak of the sum over all its processes.
    """
    start = time.perf_counter()
    arguments = [str(argument) for argument in command]
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    ended = False
    while not ended:
        with suppress(psutil.Error):
            peak = max(peak, _bytes_in_use(process))
        time.sleep(0.1)
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
    if status:
        sys.exit(f"Failed: {command}")
    return Cost(
        wall=time.perf_counter() - start,
        cpu=usage.ru_utime + usage.ru_stime,
        megabytes=peak / 2**20,
    )


def _bytes_in_use(process: psutil.Process) -> int:
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_info().rss for member in family)


def require_shared() -> None:
    if not SHARED.is_dir():
        print("Skipped: the reference data in ../shared/data is absent.")
        sys.exit(0)
