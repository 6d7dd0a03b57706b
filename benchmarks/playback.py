"""Opening and playing a full-size run in Chromium, beside Plotly alone redrawing the same frames.

Give the name of a finished run in the workspace, or none to compute the paper's crossover run.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from measure import GPGM, cost_of
from playwright.sync_api import Page, sync_playwright

from gpgm_core import open_run

DRAWN = """below => document.querySelector("#network path.js-line")
    && [...document.querySelectorAll(".curves:not(.model) .plot")]
    .every((plot) => plot.querySelector(".xtick")
        || (!below && plot.getBoundingClientRect().top > innerHeight))
    && (window[below] ??= performance.now())"""
RECORD = """() => {
    const plot = document.querySelector("#network");
    window.drawn = new Map();
    plot.on("plotly_afterplot", () => {
        if (!drawn.has(plot.layout.meta.generation))
            drawn.set(plot.layout.meta.generation, performance.now());
    });
}"""
PLOTLY_ALONE = """async () => {
    const start = performance.now();
    for (slider.value = 0; ; slider.value++) {
        await draw();
        await new Promise(requestAnimationFrame);
        if (slider.value == slider.max)
            return (1000 * figures.length) / (performance.now() - start);
    }
}"""


def opened(page: Page, address: str) -> str:
    """Time a run's opening until the first screen is drawn, and until the curves below are."""
    page.goto(address, wait_until="commit")
    times = [
        page.wait_for_function(DRAWN, arg=below, polling=20).json_value() for below in (False, True)
    ]
    return "{:.2f} s ({:.2f} s)".format(*(took / 1000 for took in times))


def played(page: Page, frames: int) -> float:
    page.evaluate(RECORD)
    page.keyboard.press("Space")
    page.wait_for_function("frames => drawn.size == frames", arg=frames, polling=200)
    times = sorted(page.evaluate("[...drawn.values()]"))
    return 1000 * (frames - 1) / (times[-1] - times[0])


def stale_frames(page: Page, generations: list[int], trials: int) -> int:
    """Drag the slider about, stop, and count the times that the network then differs from it."""
    rng, box, stale = random.Random(0), page.locator("#slider .dash-slider-track").bounding_box(), 0
    for _ in range(trials):
        page.locator("#slider [role=slider]").hover()
        page.mouse.down()
        for _ in range(3):
            page.mouse.move(box["x"] + box["width"] * rng.random(), box["y"], steps=6)
        page.mouse.up()
        page.wait_for_timeout(700)
        wanted = generations[
            int(page.locator("#slider [role=slider]").get_attribute("aria-valuenow"))
        ]
        stale += (
            page.evaluate("document.querySelector('#network').layout.meta.generation") != wanted
        )
    return stale


def main(scratch: Path) -> None:
    name, workspace = (sys.argv[1], None) if sys.argv[1:] else ("crossover-seed0", scratch)
    where = ["--workspace", str(workspace)] if workspace else []
    if workspace:
        cost_of(*GPGM, "run", *where)
    run = open_run(name, workspace)
    run.export("animation", scratch / "alone.html", width=1400, height=520)
    server = subprocess.Popen(
        [*GPGM, "serve", "--no-browser", "--port=0", *where], stdout=subprocess.PIPE, text=True
    )
    try:
        address = server.stdout.readline().split()[3] + "?" + urlencode({"run": name, "speed": 50})
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            alone = browser.new_page(viewport={"width": 1440, "height": 900})
            alone.goto((scratch / "alone.html").as_uri())
            peer = alone.evaluate(PLOTLY_ALONE)
            alone.close()
            first, later, rates = [], [], []
            for _ in range(3):
                page = browser.new_page(viewport={"width": 1440, "height": 900})
                first.append(opened(page, address))
                later.append(opened(page, address))
                rates.append(played(page, len(run.generations)))
                page.goto("about:blank")
            print("Opens, with the browser's cache empty:", ", ".join(first))
            print("Opens, with the scripts cached:", ", ".join(later))
            print("Plays", ", ".join(f"{rate:.1f}" for rate in rates), "frames a second")
            print(f"That is {statistics.median(rates) / peer:.2f} of Plotly alone, at {peer:.1f}")
            opened(page, address)
            print(f"Stale frames after 20 drags: {stale_frames(page, run.generations, 20)}")
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
