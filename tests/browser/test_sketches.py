"""Fast playback paints sketches, which must look like the figures that Plotly draws."""

import io
import re

import numpy as np
import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from .explorer import expect_generation, hide_curves

SHOW = """(box, options) => plots.show(box, box.dataset.figure, options)"""


def picture(box, **options):
    """Blurred a little, because Plotly straightens its curves by up to half a pixel."""
    box.evaluate(SHOW, options)
    expect(box.locator("canvas")).to_have_count(int("sketch" in options))
    image = Image.open(io.BytesIO(box.screenshot())).convert("RGB")
    return np.asarray(image.filter(ImageFilter.GaussianBlur(1.5)), dtype=int)


def differing_pixels(first, second):
    return (np.abs(first - second).max(axis=2) > 45).sum()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_sketch_looks_like_plotlys_figure(page, address, run, theme):
    hide_curves(page)
    page.emulate_media(color_scheme=theme)
    page.goto(address + "?generation=2")
    expect_generation(page, run, 2)
    page.wait_for_url(re.compile("edges="))  # The view has settled, and draws nothing more.
    box = page.locator("#network")
    views = [{"changes": True, "arrows": "all"}, {"position": 2, "zoom": "0.1,0.6,0.2,0.9"}]
    for view in views:
        options = {"run": run.name, "generation": 2, **view}
        plotted = picture(box, **options)
        assert differing_pixels(plotted, picture(box, **options, sketch=True)) < 10
    another_generation = picture(box, **options | {"generation": 3}, sketch=True)
    assert differing_pixels(plotted, another_generation) > 300


def test_plotly_draws_again_under_the_pointer_and_after_a_pause(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=0&loop=true&compare=true&speed=10")
    expect_generation(page, run, 0)
    sketch = page.locator("#network canvas")

    page.keyboard.press("Space")
    expect(page.locator(".network canvas")).to_have_count(3)
    expect(page.locator("#network .plot-container")).to_be_hidden()

    page.locator("#network").hover()
    expect(sketch).to_have_count(0)
    expect(page.locator("#play")).to_have_text("Pause")
    page.mouse.move(0, 0)
    expect(sketch).to_be_visible()

    page.keyboard.press("Space")
    expect(page.locator(".network canvas")).to_have_count(0)
    expect_generation(page, run, page.evaluate("view.generation()"))


def test_a_drag_stays_in_sight_during_fast_playback_and_keeps_its_tool(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=0&loop=true&speed=10")
    expect_generation(page, run, 0)
    network = page.locator("#network")
    network.hover()
    network.locator("[data-title='Pan']").click()
    network.hover()
    page.keyboard.press("Space")

    area = network.bounding_box()
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] / 3, area["y"] + area["height"] / 3, steps=5)
    for generation in (4, 1):  # The second is drawn after the drag began, wherever that was.
        page.wait_for_function(f"network.layout.meta.generation === {generation}")
    assert network.locator("canvas").count() == 0
    page.mouse.up()

    page.wait_for_function("!network.layout.uirevision.startsWith('((),')")
    assert network.evaluate("plot => plot._fullLayout.dragmode") == "pan"
