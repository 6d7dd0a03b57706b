import re

import pytest
from playwright.sync_api import expect

from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.measures import bounds

from ..support import ENDLESS, awkward_run, finished_run, wait_for, workers_of
from .explorer import (
    button,
    choose,
    click_at,
    click_option,
    click_target,
    curves,
    expect_generation,
    hide_curves,
    open_options,
    open_tab,
)


def test_the_slider_moves_the_network_and_the_cursor(page, address, run):
    page.goto(address)
    expect_generation(page, run, 5)
    before = page.locator("#edge-quantity .cursor").bounding_box()["x"]
    page.locator("#slider [role=slider]").press("Home")
    expect_generation(page, run, 0)
    assert page.locator("#edge-quantity .cursor").bounding_box()["x"] < before - 100


# The page itself notes each generation and presses Pause, as a busy test could miss the moment.
NOTE_AND_PAUSE = """title => {
    window.played = [];
    new MutationObserver(() => {
        const generation = Number(title.textContent.match(/\\d+/));
        if (generation === played.at(-1)) return;
        played.push(generation);
        if (generation === 1) document.getElementById("play").click();
    }).observe(title, { childList: true });
}"""


def test_play_runs_to_the_end_and_pause_holds(page, address, run):
    hide_curves(page)
    page.goto(address)
    expect_generation(page, run, 5)
    page.locator("#network-title").evaluate(NOTE_AND_PAUSE)
    page.get_by_role("button", name="Play").click()
    expect_generation(page, run, 1)
    page.wait_for_timeout(800)
    expect_generation(page, run, 1)
    page.get_by_role("button", name="Play").click()
    expect_generation(page, run, 5)
    expect(page.locator("#play")).to_have_text("Play")
    assert page.evaluate("played.slice(played.indexOf(0))") == [0, 1, 2, 3, 4, 5]


@pytest.mark.processes
def test_finished_generations_can_be_explored_during_a_job(page, address, workspace):
    hide_curves(page, but="#fitness, #program-size")
    run = create_evolved(workspace, "live", ENDLESS | {"population": 5000})
    Queue(workspace).submit(run, workers=1)
    page.goto(address + "?run=live")
    expect(page.locator("#network-title")).to_contain_text("edges")
    expect(page.locator("#slider [role=slider]")).not_to_have_attribute("aria-valuemax", "0")

    def went_back():
        """A key is lost if it meets the update that moves the slider to a new generation."""
        page.locator("#slider [role=slider]").press("Home")
        page.wait_for_timeout(500)
        return "generation=0" in page.url

    wait_for(went_back, 60)
    expect_generation(page, run, 0)
    reach = page.locator("#slider [role=slider]").get_attribute("aria-valuemax")
    expect(page.locator("#slider [role=slider]")).not_to_have_attribute("aria-valuemax", reach)
    expect_generation(page, run, 0)
    page.wait_for_function("document.getElementById('program-size').data")
    done = len(run.finished())
    page.locator("#program-size").scroll_into_view_if_needed()  # out of sight, it fell behind
    page.wait_for_function(
        "done => document.getElementById('program-size').data[0].x.length > done", arg=done
    )


def test_another_run_is_chosen_and_an_unknown_one_is_explained(page, address, workspace):
    hide_curves(page)
    other = finished_run(workspace, "a & b?", generations=2)
    page.goto(address + "?run=small")
    choose(page, "#run", other.name)
    expect_generation(page, other, 2)
    page.goto(address + "?run=absent")
    expect(page.locator(".notice")).to_contain_text("no run called 'absent'")
    page.goto(address + "?run=small&position=99")
    expect(page.locator(".notice")).to_contain_text("a position from 1 to 15")


@pytest.mark.processes
def test_the_generation_on_screen_is_certified(page, address, run):
    hide_curves(page)
    page.goto(address)
    expect_generation(page, run, 5)
    click_option(page, "Certify")
    expect(page.locator("#bounds-result")).to_contain_text(
        re.compile("proved optimal|below the best")
    )
    assert run.record(bounds.MEASURE, 5).bound >= run.result(5).score - 1e-6
    assert run.record(bounds.MEASURE, 4) is None


def test_keys_step_and_play_in_a_loop(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=2")
    expect_generation(page, run, 2)
    for key, generation in (("ArrowRight", 3), ("ArrowRight", 4), ("ArrowLeft", 3)):
        page.keyboard.press(key)
        expect_generation(page, run, generation)
    choose(page, "#speed", "10 per s")
    click_option(page, "Loop")
    page.keyboard.press("Space")
    page.wait_for_function(
        "document.querySelector('#network-title').textContent.startsWith('Generation 1')"
    )
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    assert "loop=true" in page.url
    assert "speed=10" in page.url


def test_a_late_frame_never_replaces_a_newer_one(page, address, run):
    hide_curves(page)
    held = []
    page.route(re.compile(r"/figure/network\?.*generation=1&"), lambda route: held.append(route))
    page.goto(address + "?generation=0")
    expect_generation(page, run, 0)
    page.keyboard.press("ArrowRight")
    wait_for(lambda: page.wait_for_timeout(20) or held)
    page.keyboard.press("ArrowRight")
    page.wait_for_timeout(500)
    held[0].continue_()
    page.wait_for_timeout(700)
    expect_generation(page, run, 2)


def test_clicking_a_curve_moves_the_slider(page, address, run):
    hide_curves(page, but="#fitness, #edge-quantity, #entropy, #edge-types, #node-degrees")
    page.goto(address)
    expect_generation(page, run, 5)
    for graph, generation, y in (
        ("edge-quantity", 1, 5),
        ("entropy", 3, 5),
        ("edge-types", 2, 0.5),
    ):
        expect(page.locator(f"#{graph} .cursor")).to_be_visible()
        click_at(page, graph, generation, y)
        expect_generation(page, run, generation)
    click_at(page, "node-degrees", 9, 0.5)
    expect(page.locator("#detail-name")).to_have_text("Position 9, generation 2")


def test_filters_and_zoom_survive_playback_and_reload(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=3")
    expect_generation(page, run, 3)
    page.locator(".chip[data-value=parent]").click()
    open_options(page)
    choose(page, "#min_strength", "≥ 0.05 bit")
    page.locator("#network-title").click()
    box = page.locator("#network").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 700, box["y"] + 350, steps=5)
    page.mouse.up()
    expect(page).to_have_url(re.compile("zoom="))
    button(page, "Play").click()
    strong = [edge for edge in run.result(5).edges if edge.strength >= 0.05]
    parents = sum(run.prototype.edge_type(*edge.pair) == "parent" for edge in strong)
    for step in (lambda: expect(page).to_have_url(re.compile("generation=5")), page.reload):
        step()
        expect(page.locator("#network-title")).to_contain_text(
            f"Generation 5: {len(strong) - parents} of"
        )
        expect(page.locator(".chip[data-value=parent]")).to_have_text(f"parent ({parents})")
        shown = page.locator("#network").evaluate("plot => plot._fullLayout.xaxis.range")
        assert shown == pytest.approx([30, 700], abs=8)
    button(page, "Reset zoom").click()
    expect(curves(page)).to_have_count(len(strong) - parents)
    assert "zoom" not in page.url


def test_back_and_forward_restore_the_view(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=1")
    expect_generation(page, run, 1)
    click_option(page, "Numbers")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("generation=2&labels=numbers"))
    page.go_back()
    expect_generation(page, run, 1)
    expect(page.locator("#network .textpoint").last).to_have_text("15")
    page.go_back()
    expect(page.locator("[data-option=labels]")).to_have_attribute("aria-pressed", "false")
    expect(page.locator("#network .textpoint").last).not_to_have_text("15")
    page.go_forward()
    page.go_forward()
    expect_generation(page, run, 2)


def test_switches_show_arrows_changes_and_combined_types(page, address, run):
    hide_curves(page, but="#fitness, #edge-types")
    page.goto(address + "?generation=2&edges=all")
    expect_generation(page, run, 2)
    now, before = run.result(2), run.result(1)
    heads = (
        "n => network.data.filter(trace => trace.fill).flatMap(trace => trace.x).length == 4 * n"
    )
    page.wait_for_function(heads, arg=sum(edge.compelled for edge in now.edges))
    click_option(page, "All arrows")
    page.wait_for_function(heads, arg=len(now.edges))
    button(page, "Changes").click()
    expect(curves(page)).to_have_count(len(now.edges) + len(now.pairs ^ before.pairs))
    expect(page.locator("#network-legend")).to_contain_text(
        f"lost ({len(before.pairs - now.pairs)})"
    )
    page.get_by_text("Combine").click()
    for kind in ("uncle", "sibling"):
        page.locator(f"[data-option=combine][data-value={kind}]").click()
    expect(page.locator("#edge-types-legend")).to_contain_text("sibling + uncle")


def test_positions_and_edges_open_their_panels(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=1")
    expect_generation(page, run, 1)
    edge = max(run.result(1).edges, key=lambda edge: edge.strength)
    click_target(page, f"{edge.source + 1},{edge.target + 1}")
    expect(page.locator(".details")).to_contain_text(f"{edge.strength:.3f} bit")
    expect(page.locator(".details")).to_contain_text("In generations: ")
    page.locator(".details .example").first.click()
    expect(page.locator("#network-legend")).to_contain_text("of generation 1")
    page.keyboard.press("Escape")
    expect(page.locator(".details")).to_be_hidden()
    expect_generation(page, run, 1)

    click_target(page, "2")
    expect(page.locator("#detail-name")).to_have_text("Position 2, generation 1")
    expect(page.locator(".neighbours button")).to_have_count(
        sum(1 in pair for pair in run.result(1).pairs)
    )
    expect(page.locator("#network .trace[style*='opacity: 0.13']").first).to_be_attached()
    expect(page.locator(".details tbody tr").first).to_be_visible()
    page.locator(".neighbours button").first.click()
    expect(page.locator("#detail-name")).to_contain_text("Edge")
    button(page, "✕").click()
    expect(page.locator(".details")).to_be_hidden()


def test_the_population_is_sorted_paged_and_laid_over_the_tree(page, address, run):
    hide_curves(page, but=None)
    page.goto(address + "?generation=0")
    open_tab(page, "programs")
    population, first = run.population(0), page.locator("#programs tbody tr").first
    expect(first).to_contain_text(f"{population.fitness.min():.5g}")
    button(page, "Next").click()
    expect(first).to_contain_text(f"{sorted(population.fitness)[10]:.5g}")
    button(page, "Fitness ↑").click()
    expect(first).to_contain_text(f"{population.fitness.max():.5g}")
    first.click()
    worst = population.program(population.members[population.fitness.argmax()])
    expect(page.locator("#network .textpoint text")).to_have_text([symbol.name for symbol in worst])


def test_two_generations_and_two_runs_are_compared(page, address, run, workspace):
    hide_curves(page)
    other = finished_run(workspace, "other", seed=1)
    page.goto(address + "?run=small&generation=4&edges=all")
    expect_generation(page, run, 4)

    def expect_rival(rival, generation):
        ours, theirs = run.result(4).pairs, rival.result(generation).pairs
        expect(page.locator("#rival-title")).to_contain_text(
            f"{rival.name}, generation {generation}"
        )
        expect(curves(page, "rival")).to_have_count(len(theirs))
        expect(curves(page, "difference")).to_have_count(len(ours | theirs))
        expect(page.locator("#difference-legend")).to_contain_text(
            f"only left ({len(ours - theirs)})"
        )

    button(page, "Compare").click()
    expect_rival(run, 0)
    choose(page, "#versus", "other")
    expect_rival(other, 4)
    page.locator("#versus_generation").fill("2")
    expect_rival(other, 2)
    button(page, "Compare").click()
    expect(page).not_to_have_url(re.compile("versus|compare"))


def test_names_and_symbols_stay_text(page, address, workspace):
    run = awkward_run(workspace)
    page.goto(address + "?position=2&compare=true")
    expect(page.locator("#rival-title")).to_contain_text(run.name)
    symbols = {"=1+1", "<b>", "$x$"}
    expect(page.locator("#detail-legend")).to_contain_text("<b>")
    assert symbols <= set(page.locator(".details .key").all_text_contents())
    assert symbols & set(page.locator("#network .textpoint").all_text_contents())
    expect(page.locator(".details tbody tr").first).to_be_attached()
    page.locator("#detail").evaluate("box => box.scrollIntoView({block: 'center'})")
    page.locator("#detail .nsewdrag").hover()
    expect(page.locator("#detail .hoverlayer")).to_contain_text(re.compile(r"(?=.*<b>)(?=.*\$x\$)"))
    expect(page.locator("main :is(b, i)")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_fits_a_laptop_and_a_narrow_window_in_both_themes(page, address, run, scheme):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.emulate_media(color_scheme=scheme)
    page.goto(address)
    expect_generation(page, run, 5)
    network, transport = (page.locator(part).bounding_box() for part in ("#network", ".transport"))
    assert network["y"] + network["height"] <= transport["y"] <= 768 - transport["height"]
    card = page.locator(".card").first.evaluate("card => getComputedStyle(card).backgroundColor")
    assert card == {"light": "rgb(255, 255, 255)", "dark": "rgb(34, 34, 34)"}[scheme]
    expect(page.locator("#network .main-svg").first).to_have_css("background-color", card)
    page.set_viewport_size({"width": 480, "height": 800})
    page.get_by_text("Help", exact=True).click()
    expect(page.locator(".glossary")).to_contain_text("compelled")
    page.wait_for_function(
        "document.documentElement.scrollWidth <= innerWidth && network.layout.width < 480"
    )


def test_positions_and_edges_are_reached_by_keyboard(page, address, run):
    hide_curves(page)
    page.goto(address)
    expect_generation(page, run, 5)
    expect(page.get_by_role("group", name="Generation").get_by_role("slider")).to_be_visible()
    button(page, "Inspect").press("Enter")
    button(page, "→").press("Enter")
    expect(page.locator("#detail-name")).to_contain_text("Position 2,")
    page.locator(".neighbours button").first.press("Enter")
    expect(page.locator("#detail-name")).to_contain_text("Edge")


# What a page repeats, such as its poll, waits for `timersRun` and then happens less often.
PACE_TIMERS = """{
    const repeat = window.setInterval;
    window.setInterval = (action, ms) => repeat(() => window.timersRun && action(), 3 * ms + 100);
}"""


@pytest.mark.processes
def test_ten_tabs_play_during_a_job_and_are_told_when_it_is_deleted(page, address, workspace):
    queue, run = Queue(workspace), create_evolved(workspace, "live", ENDLESS | {"max_depth": 2})
    queue.execute(run, 1, lambda done: done == 4 and queue.cancel(run))
    tabs = [page, *(page.context.new_page() for _ in range(9))]
    # A user's tabs each have a thread, but these share one, which ten polls a second would fill.
    # For the same reason, only the first has the whole page to draw.
    for tab in tabs[1:]:
        tab.set_viewport_size({"width": 640, "height": 480})
        hide_curves(tab, but=None)
    for tab in tabs:
        tab.add_init_script(PACE_TIMERS)
        tab.goto(address + "?run=live&generation=0&speed=1")
        expect(tab.locator("#network-title")).to_contain_text("Generation 0")
    queue.submit(run, workers=1)
    wait_for(lambda: len(run.finished()) > 8)
    (worker,) = workers_of(workspace)
    worker.suspend()  # The job stays running, but leaves the cores to the tabs until they play.
    for tab in tabs:
        tab.keyboard.press("Space")
    for tab in tabs:
        tab.evaluate("window.timersRun = true")
    done = len(run.finished())
    for tab in tabs:
        expect(tab.locator("#network-title")).to_contain_text(re.compile(r"Generation [1-9]"))
    worker.resume()
    wait_for(lambda: len(run.finished()) > done)
    queue.delete(run)
    for tab in tabs:
        expect(tab.locator("#status")).to_contain_text("has been deleted")
        tab.close()
