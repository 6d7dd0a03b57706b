"""The paper's whole study, and its pages in Chromium: ``study.py WORKSPACE``.

Three seeds come first and then the rest, which shows whether memory grows with the number of runs.
A study that is already there is only resumed. The pages are timed beside those of a tiny study.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import GPGM, cost_of
from playwright.sync_api import Browser, sync_playwright

SHOWN = {
    "runs": "document.querySelector('.run .badge')",
    "compare": """document.querySelector(".plot") && [...document.querySelectorAll(".plot")]
        .every((plot) => plot.querySelector(".js-line")
            || plot.getBoundingClientRect().top > innerHeight)""",
}


@contextmanager
def serving(workspace: Path) -> Iterator[str]:
    command = [*GPGM, "serve", "--no-browser", "--port=0", f"--workspace={workspace}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[3]
        finally:
            server.kill()


def opening(browser: Browser, workspace: Path, path: str) -> list[float]:
    """Time a new server's first visit, and two more. The browser's cache is empty each time."""
    times = []
    with serving(workspace) as address:
        for _ in range(3):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(address + path, wait_until="commit")
            times.append(
                page.wait_for_function(
                    f"{SHOWN[path]} && performance.now()", polling=20
                ).json_value()
                / 1000
            )
            page.close()
    return times


def main(workspace: Path, small: Path) -> None:
    cost_of(
        *GPGM, "study", "--runs=1", "--population=200", "--generations=1", f"--workspace={small}"
    )  # compiles
    for runs in (3, 30):
        cost = cost_of(*GPGM, "study", "--name=paper", f"--runs={runs}", f"--workspace={workspace}")
        print(f"Up to {runs} seeds: {cost}", flush=True)
    print(
        f"Disk: {sum(path.stat().st_blocks for path in workspace.rglob('*')) / 2**11:.0f} MB",
        flush=True,
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in SHOWN:
            full, tiny = (opening(browser, folder, path) for folder in (workspace, small))
            print(
                f"/{path} opens in",
                ", ".join(f"{time:.2f} s" for time in full),
                f"({sum(full) / sum(tiny):.2f} of a tiny study's)",
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
