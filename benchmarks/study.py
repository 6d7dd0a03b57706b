"""The paper's whole study, and its pages in Chromium: ``study.py WORKSPACE``.

Three seeds come first and then the rest, which shows whether memory grows with the number of runs.
A study that is already there is only resumed. The pages are timed beside those of a tiny study.
Without a workspace, it times the first two seeds beside the release's.
"""

import sys
import tempfile
from pathlib import Path

from browsing import VIEWPORT, chromium, serving
from measure import GPGM, ROOT, cost_of, gpgm_in, release
from playwright.sync_api import Browser

TINY_STUDY = ("--runs=1", "--population=200", "--generations=1")  # It compiles the kernels.
SHOWN = {
    "runs": "document.querySelector('.run .badge')",
    "compare": """document.querySelector(".plot") && [...document.querySelectorAll(".plot")]
        .filter((plot) => plot.offsetParent)
        .every((plot) => plot.querySelector(".js-line")
            || plot.getBoundingClientRect().top > innerHeight)""",
}


def opening(browser: Browser, workspace: Path, path: str) -> list[float]:
    """Time a new server's first visit, and two more. The browser's cache is empty each time."""
    times = []
    with serving(workspace) as address:
        for _ in range(3):
            page = browser.new_page(viewport=VIEWPORT)
            page.goto(address + path, wait_until="commit")
            shown_at = page.wait_for_function(f"{SHOWN[path]} && performance.now()", polling=20)
            times.append(shown_at.json_value() / 1000)
            page.close()
    return times


def beside_the_release(scratch: Path) -> None:
    costs = {}
    for name, tree in (("now", ROOT), ("release", release())):
        study = [*gpgm_in(tree), "study", "--workers=1"]
        cost_of(*study, *TINY_STUDY, f"--workspace={scratch / f'tiny-{name}'}")
        costs[name] = cost_of(*study, "--runs=2", f"--workspace={scratch / name}")
        print(f"{name}: {costs[name]}", flush=True)
    print(f"{costs['now'].cpu / costs['release'].cpu:.2f} of the release's CPU time")


def main(workspace: Path, small: Path) -> None:
    cost_of(*GPGM, "study", *TINY_STUDY, f"--workspace={small}")
    for runs in (3, 30):
        cost = cost_of(*GPGM, "study", "--name=paper", f"--runs={runs}", f"--workspace={workspace}")
        print(f"Up to {runs} seeds: {cost}", flush=True)
    blocks = sum(path.stat().st_blocks for path in workspace.rglob("*"))
    print(f"Disk: {blocks * 512 / 2**20:.0f} MB", flush=True)

    with chromium() as browser:
        for path in SHOWN:
            full = opening(browser, workspace, path)
            tiny = opening(browser, small, path)
            times = ", ".join(f"{seconds:.2f} s" for seconds in full)
            print(f"/{path} opens in {times} ({sum(full) / sum(tiny):.2f} of a tiny study's)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            main(Path(sys.argv[1]), Path(scratch))
        else:
            beside_the_release(Path(scratch))
