import io
import itertools
import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from gpgm_core import open_run
from gpgm_core.exports.catalogue import CATALOGUE

from ..kept_runs import add_kept_column
from ..support import awkward_run, finished_run, last_format
from ..svg_text import read_svg, x_ticks
from .explorer import button, curves, download, expect_generation, hide_curves

SIGNATURES = {
    **{"svg": rb"<svg", "pdf": rb"^%PDF", "png": rb"^\x89PNG", "csv": rb"^[\w,]+.*\n.+\n"},
    **{"gif": rb"^GIF", "mp4": rb"ftyp", "html": rb"^<!doctype"},
    **{
        "bif": rb"probability \(",
        "graphml": rb"<graphml",
        "dot": rb"^digraph",
        "json": rb'"positions"',
    },
    **{"tex": rb"\S", "txt": rb"\S"},
}
QUERIES = (
    "position=2&compare=true&draw=true&given=1=%2B&resamples=2&program=1,1&block=x",
    "edge=1,2",
)


def is_worth_downloading(what, extension):
    """One function writes every figure's SVG, PDF and PNG, and one every LaTeX table.

    So the network stands for the rest.
    """
    is_formula = (what, extension) == ("program", "tex")
    return what == "network" or is_formula or extension not in ("pdf", "png", "tex")


def test_every_export_downloads(page, address, workspace):
    add_kept_column(finished_run(workspace, "tiny", generations=1, max_depth=2))
    page.set_viewport_size({"width": 1000, "height": 600})
    hide_curves(page, but=None)
    left = {
        f"{what}.{extension}" for what, entry in CATALOGUE.items() for extension in entry.formats
    }
    for query in QUERIES:
        page.goto(f"{address}?run=tiny&{query}")
        expect(page.locator("#detail-name")).to_contain_text("generation 1")
        offered = page.locator("[data-export]").evaluate_all(
            "all => all.map(each => each.dataset.export)"
        )
        for export in dict.fromkeys(offered):  # in the page's order, which needs least scrolling
            what, extension = export.split(".")
            is_last_of_its_row = extension == last_format(CATALOGUE[what])
            if export not in left:
                continue
            left.remove(export)
            if is_worth_downloading(what, extension):
                name, content = download(page, export, by_mouse=is_last_of_its_row)
                assert re.fullmatch(rf"tiny-{what}(-1|-test)?\.{extension}", name)
                signature = rb"^first,second" if what == "twins" else SIGNATURES[extension]
                assert re.search(signature, content), export
    assert not left


def test_a_download_is_what_the_screen_showed(page, address, run, tmp_path):
    hide_curves(page)
    page.goto(address)
    expect_generation(page, run, 5)
    page.keyboard.press("ArrowLeft")
    page.locator(".chip[data-value=sibling]").click()
    button(page, "Changes").click()
    page.locator("#exports summary").click()
    page.get_by_label("Width", exact=True).fill("1,050")
    page.locator("#exports summary").click()
    name, content = download(page, "network.png")
    open_run("small").export(
        "network",
        tmp_path / "n.png",
        generation=4,
        hide="sibling",
        changes=True,
        width=1050,
        edges="informative",
    )
    assert (name, content) == ("small-network-4.png", (tmp_path / "n.png").read_bytes())

    page.locator("#exports summary").click()
    page.get_by_label("Width", exact=True).fill("wide")
    page.keyboard.press("Enter")  # There is no form to submit, and that is no error.
    page.locator("[data-export='network.png']").click()
    expect(page.locator("#toast")).to_contain_text("Width should be a whole number")


@pytest.mark.processes
def test_an_animation_job_survives_a_reload(page, address, run):
    hide_curves(page)
    page.goto(address)
    expect_generation(page, run, 5)
    page.locator("#exports summary").click()
    with page.expect_download(timeout=120_000) as started:
        page.locator("[data-export='animation.gif']").click()
        expect(page.locator("#export-status")).to_contain_text("Making the GIF")
        page.reload()
    assert Image.open(io.BytesIO(Path(started.value.path()).read_bytes())).n_frames == 6


def test_the_html_animation_plays_offline(page, workspace, tmp_path):
    run = awkward_run(workspace)
    open_run(run.name).export("animation", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".gtitle")).to_contain_text(f"{run.name}, generation 0")
    page.locator("#slider").fill("2")
    expect(page.locator(".gtitle")).to_contain_text("generation 10")
    expect(curves(page, "plot .scatterlayer")).to_have_count(len(run.result(10).edges))
    button(page, "Play").click()
    page.wait_for_function("document.querySelector('.gtitle').textContent.includes('generation 5')")


def test_a_slow_export_says_how_long_it_has_left(page, address, run):
    hide_curves(page)
    shares = (min(0.001 * step, 0.5) for step in itertools.count(1))
    page.route(
        "**/export/animation.gif*", lambda route: route.fulfill(json={"share": next(shares)})
    )
    page.goto(address)
    expect_generation(page, run, 5)
    page.locator("[data-export='animation.gif']").dispatch_event("click")
    expect(page.locator("#export-status")).to_contain_text(re.compile(r"about \d+ min left"))


def test_an_export_keeps_a_curves_zoom_and_takes_the_menus_fields(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    plot = page.locator("#fitness .nsewdrag")
    plot.scroll_into_view_if_needed()
    area = plot.bounding_box()
    middle = area["y"] + area["height"] / 2
    page.mouse.move(area["x"] + 0.35 * area["width"], middle)
    page.mouse.down()
    page.mouse.move(area["x"] + 0.85 * area["width"], middle, steps=4)
    page.mouse.up()
    first_tick = page.locator("#fitness .xtick", has_text="0")
    expect(first_tick).to_have_count(0)

    page.locator("#exports summary").click()
    page.get_by_label("Width", exact=True).fill("8.5cm")
    page.get_by_label("Font size (pt)").fill("7")
    page.get_by_label("Y axis label").fill("MSE")
    page.locator("#exports summary").click()
    width, _, texts = read_svg(download(page, "fitness.svg")[1])
    assert width == pytest.approx(8.5 / 2.54 * 72)
    assert [text.size for text in texts if text.words == "MSE"] == [7]
    assert x_ticks(texts) == ["2", "3", "4"]

    # On a busy machine, the two clicks come too far apart for Plotly's usual limit.
    page.locator("#fitness").evaluate("box => { box._context.doubleClickDelay = 2000; }")
    plot.dblclick()
    expect(first_tick).to_have_count(1)
    _, _, texts = read_svg(download(page, "fitness.svg")[1])
    assert x_ticks(texts) == list("012345")
    download(page, "network.svg")
    expect(page.locator("#toast")).to_contain_text("“Y axis label” has no effect")


def test_the_page_names_the_characters_that_no_font_has(page, address, cli, file):
    cli("import", file("(f \U0010fffd)"), "--name=odd")
    hide_curves(page)
    page.goto(address)
    for export in ("network.png", "animation.gif"):
        name, _ = download(page, export)
        expect(page.locator("#toast")).to_contain_text(re.compile(rf"{name} is saved.*U\+10FFFD"))
