"""What pages say when their facts are old, or the server is slow or down."""

import re

import pytest
from playwright.sync_api import expect

from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing import blocks
from gpgm_core.viewing.view import View

from ..support import ENDLESS, wait_for
from .breaking import BREAKABLE_FETCH
from .explorer import button, expect_generation, hide_curves

BANNER = "#connection p"
FAILURE = "#network .plot-failure"
STALE = "[data-stale]:visible"


def hold_callbacks(page, about):
    """Return a list that gathers the unanswered calls of the callbacks that mention this."""
    held = []

    def hold(route):
        if about in route.request.post_data:
            held.append(route)
        else:
            route.continue_()

    page.route("**/_dash-update-component*", hold)
    return held


@pytest.fixture
def unfinished(workspace):
    """A run that gains generations only when a test computes them."""
    run = create_evolved(workspace, "live", ENDLESS | {"max_depth": 2})
    compute(workspace, run, 2)
    return run


def compute(workspace, run, generations):
    queue = Queue(workspace)
    queue.execute(run, 1, lambda done: done >= generations and queue.cancel(run))


def test_facts_of_another_generation_are_marked_until_they_are_replaced(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=0&position=1&speed=10&loop=true&from=a-mail")
    expect_generation(page, run, 0)
    score = page.locator("#bounds-result")
    panel = page.locator("#detail-below")
    expect(score).to_contain_text(f"{run.result(0).score:,.1f}")
    expect(panel).to_contain_text("Probability")

    held = hold_callbacks(page, '"settled"')
    page.keyboard.press("ArrowRight")
    expect_generation(page, run, 1)
    wait_for(lambda: page.wait_for_timeout(20) or held)
    expect(score).to_have_css("visibility", "hidden")
    expect(panel).to_have_css("opacity", "0.55")

    page.unroute("**/_dash-update-component*")  # This lets the held calls go on.
    expect(score).to_contain_text(f"{run.result(1).score:,.1f}")
    expect(score).to_have_css("visibility", "visible")
    expect(page.locator(STALE)).to_have_count(0)

    page.keyboard.press("Space")
    expect(score).to_have_css("visibility", "hidden")
    page.keyboard.press("Space")
    expect(page.locator(STALE)).to_have_count(0)


def test_a_failed_figure_says_so_and_the_explorer_catches_up(page, address, run):
    hide_curves(page)
    page.add_init_script(BREAKABLE_FETCH)
    page.goto(address + "?generation=0&position=1")
    expect_generation(page, run, 0)

    page.evaluate("window.broken = /figure.network/")
    page.keyboard.press("ArrowRight")
    expect(page.locator(FAILURE)).to_contain_text("could not be loaded")
    expect(page.locator("#network-title")).to_have_text("No figure")
    expect(page.locator("#detail-name")).to_contain_text("generation 1")
    expect(page.locator(BANNER)).to_be_hidden()
    assert page.evaluate("failed.length") <= 3
    page.evaluate("window.broken = null")
    expect_generation(page, run, 1)

    page.evaluate("window.broken = /./")
    page.keyboard.press("ArrowRight")
    expect(page.locator(BANNER)).to_be_visible()
    expect(page.locator(FAILURE)).to_be_visible()
    page.evaluate("document.body.style.minHeight = '300vh'; scrollTo(0, 800)")
    banner = page.locator(BANNER).bounding_box()
    assert page.locator(".transport").bounding_box()["y"] >= banner["y"] + banner["height"] - 1
    page.wait_for_function("view.state.settled === 2")
    page.evaluate("window.broken = null")
    expect_generation(page, run, 2)
    expect(page.locator("#detail-name")).to_contain_text("generation 2")
    expect(page.locator(BANNER)).to_be_hidden()
    expect(page.locator(FAILURE)).to_have_count(0)


def test_an_edges_generations_grow_with_a_live_run(page, address, workspace, unfinished):
    hide_curves(page)
    page.goto(address + "?run=live&generation=0&edge=1,2")
    line = page.get_by_text("In generations:")
    expect(line).to_be_visible()
    before = line.inner_text()
    compute(workspace, unfinished, len(unfinished.finished()) + 2)
    having = [result.generation for result in unfinished.results() if (0, 1) in result.pairs]
    grown = re.compile(rf"In generations: [^.]*\b{having[-1]}\.")
    assert not grown.match(before)
    expect(line).to_have_text(grown)


def test_the_leading_blocks_grow_with_a_live_run(page, address, workspace, unfinished):
    hide_curves(page, but=None)
    page.goto(address + "?run=live&generation=0&tab=programs")
    peaks = page.locator("#block-list td:nth-child(3)")
    expect(peaks.first).to_be_visible()
    before = peaks.all_inner_texts()
    compute(workspace, unfinished, len(unfinished.finished()) + 2)
    listed = blocks.listing(unfinished, View(generation=0))
    grown = [re.compile(f" at {generation}$") for generation in listed["peak_generation"]]
    assert not grown[0].search(before[0])
    expect(peaks).to_have_text(grown)


def test_the_runs_page_outlasts_a_slow_server_and_one_that_is_down(page, address, workspace, run):
    page.add_init_script(BREAKABLE_FETCH)
    held = hold_callbacks(page, '"runs-poll"')
    page.goto(address + "runs")
    wait_for(lambda: page.wait_for_timeout(20) or held)
    page.wait_for_function("() => dash_component_api.getLayout('runs-poll').props.n_intervals >= 2")
    assert len(held) == 1
    held[0].continue_()  # No later call is answered.
    expect(page.locator("#run-list")).to_contain_text(run.name)
    page.unroute("**/_dash-update-component*")

    page.evaluate("window.broken = /./")
    expect(page.locator(BANNER)).to_be_visible()
    for name in ("Delete", "Start run"):
        page.evaluate("dash_clientside.set_props('toast', {children: null})")
        button(page, name).click()
        expect(page.locator("#toast")).to_contain_text("That was not done")
    expect(button(page, "Start run")).to_be_enabled()

    Queue(workspace).delete(run)
    page.evaluate("window.broken = null")
    expect(page.locator(BANNER)).to_be_hidden()
    expect(page.locator("#run-list")).to_contain_text("No runs yet")
    page.get_by_label("Population", exact=True).fill("20")
    page.get_by_label("Generations", exact=True).fill("1")
    button(page, "Start run").click()
    expect(page.locator("#run-message")).to_contain_text(re.compile("started|finished"))
    assert len(workspace.runs()) == 1


def test_cancel_says_that_the_server_is_down_and_works_once_it_is_back(page, address, workspace):
    queue = Queue(workspace)
    endless = create_evolved(workspace, "endless", ENDLESS | {"population": 20, "max_depth": 1})
    page.add_init_script(BREAKABLE_FETCH)
    page.goto(address + "runs")
    row = page.locator(".run", has_text="endless")
    button(row, "Resume").click()
    expect(button(row, "Cancel")).to_be_visible()

    page.evaluate("window.broken = /./")
    button(row, "Cancel").click()
    expect(page.locator("#toast")).to_contain_text("That was not done")
    expect(page.locator(BANNER)).to_be_visible()
    page.evaluate("window.broken = null")
    expect(page.locator(BANNER)).to_be_hidden()
    assert queue.status(endless).active

    button(row, "Cancel").click()
    expect(row.locator(".badge")).to_have_text("cancelled")
