"""Opening and playing a full-size run in Chromium, beside Plotly alone redrawing the same frames.

Give the name of a finished run in the workspace, or none to compute the paper's crossover run.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from browsing import VIEWPORT, chromium, serving
from measure import GPGM, cost_of
from playwright.sync_api import Browser, Page

from gpgm_core import open_run

PATIENCE_MS = 120_000
DRAWN = """below => document.querySelector("#network path.js-line")
    && [...document.querySelectorAll(".curves .plot")]
    .filter((plot) => plot.offsetParent)
    .every((plot) => plot.querySelector(".xtick")
        || (!below && plot.getBoundingClientRect().top > innerHeight))
    && (window[below] ??= performance.now())"""
# A title changes with its network. It is noted when the screen is painted, so each frame was seen.
RECORD = """() => {
    window.drawn = new Map();
    const title = document.querySelector("#network-title");
    const first = title.textContent;
    requestAnimationFrame(function note() {
        const isNew = !drawn.has(title.textContent) && (drawn.size || title.textContent != first);
        if (isNew) drawn.set(title.textContent, performance.now());
        requestAnimationFrame(note);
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
    first_screen = page.wait_for_function(DRAWN, arg=False, polling=20).json_value()
    whole_page = page.wait_for_function(DRAWN, arg=True, polling=20).json_value()
    return f"{first_screen / 1000:.2f} s ({whole_page / 1000:.2f} s)"


def played(page: Page, frames: int) -> float:
    """Play the run to its end, and return the frames shown in a second."""
    page.evaluate(RECORD)
    page.keyboard.press("Space")
    page.wait_for_function("frames => drawn.size == frames", arg=frames, polling=200)
    times = sorted(page.evaluate("[...drawn.values()]"))
    return 1000 * (frames - 1) / (times[-1] - times[0])


def stale_frames(page: Page, generations: list[int], trials: int) -> int:
    """Drag the slider about, stop, and count the times that the network then differs from it."""
    rng = random.Random(0)
    track = page.locator("#slider .dash-slider-track").bounding_box()
    handle = page.locator("#slider [role=slider]")
    stale = 0
    for _ in range(trials):
        handle.hover()
        page.mouse.down()
        for _ in range(3):
            page.mouse.move(track["x"] + track["width"] * rng.random(), track["y"], steps=6)
        page.mouse.up()
        page.wait_for_timeout(700)
        step = int(handle.get_attribute("aria-valuenow"))
        shown = page.evaluate("document.querySelector('#network').layout.meta.generation")
        if shown != generations[step]:
            stale += 1
    return stale


def played_alone(browser: Browser, animation: Path) -> float:
    """Return the frames that Plotly alone draws in a second, from an exported animation."""
    page = browser.new_page(viewport=VIEWPORT)
    page.goto(animation.as_uri())
    rate = page.evaluate(PLOTLY_ALONE)
    page.close()
    return rate


def report(browser: Browser, address: str, generations: list[int], peer_rate: float) -> None:
    first_visits = []
    later_visits = []
    rates = []
    for _ in range(3):
        page = browser.new_page(viewport=VIEWPORT)
        page.set_default_timeout(PATIENCE_MS)
        first_visits.append(opened(page, address))
        later_visits.append(opened(page, address))
        rates.append(played(page, len(generations)))
        page.goto("about:blank")
    print("Opens, with the browser's cache empty:", ", ".join(first_visits))
    print("Opens, with the scripts cached:", ", ".join(later_visits))
    print("Plays", ", ".join(f"{rate:.1f}" for rate in rates), "frames a second")
    print(f"That is {statistics.median(rates) / peer_rate:.2f} of Plotly alone, at {peer_rate:.1f}")
    opened(page, address)
    page.locator("#network").hover()
    print(f"With the pointer on the network, it plays {played(page, len(generations)):.1f}")
    opened(page, address)
    print(f"Stale frames after 20 drags: {stale_frames(page, generations, 20)}")


def main(scratch: Path) -> None:
    if sys.argv[1:]:
        name = sys.argv[1]
        workspace = None
    else:
        name = "crossover-seed0"
        workspace = scratch
        cost_of(*GPGM, "run", "--workspace", workspace)
    run = open_run(name, workspace)
    animation = scratch / "alone.html"
    run.export("animation", animation, width=1400, height=520)

    query = urlencode({"run": name, "speed": 50})
    with serving(workspace) as address, chromium() as browser:
        peer_rate = played_alone(browser, animation)
        report(browser, f"{address}?{query}", run.generations, peer_rate)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
