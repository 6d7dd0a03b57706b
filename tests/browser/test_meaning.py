import re

from playwright.sync_api import expect

from gpgm_core import open_run
from gpgm_core.viewing.queries import query
from gpgm_core.viewing.view import View

from ..pictures import contrast
from ..support import finished_run, finished_study
from .explorer import (
    button,
    choose,
    click_option,
    curves,
    discs,
    expect_generation,
    hide_curves,
    open_tab,
)


def widths(page, graph):
    return curves(page, graph).evaluate_all("all => all.map(curve => curve.style.strokeWidth)")


def test_shape_is_hidden_and_stability_is_computed_on_demand(page, address, run):
    hide_curves(page, but="#fitness, #edge-quantity")
    page.goto(address + "?generation=2&resamples=2")
    expect_generation(page, run, 2)
    expect(page.locator("#edge-quantity-legend")).to_contain_text("beyond shape")
    choose(page, "#edges", "Beyond shape")
    expect(curves(page)).to_have_count(run.result(2).beyond_shape)
    click_option(page, "Bootstrap")
    expect(page.locator("#network-legend")).to_contain_text("returns ≥ 95%")
    button(page, "Compare").click()
    rival_legend = page.locator("#rival-legend")
    expect(rival_legend).to_contain_text("widths show strength, unlike on the left")
    expect(rival_legend).to_contain_text("≥ 1 bit")
    page.locator("#versus_generation").fill("2")
    expect(rival_legend).to_contain_text("returns ≥ 95%")
    expect(page.locator("#rival-title")).to_contain_text("generation 2")
    assert widths(page, "rival") == widths(page, "network")

    page.locator("#versus_generation").blur()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#network-legend")).to_contain_text("not bootstrapped yet")
    expect(rival_legend).to_contain_text("widths show strength, as on the left")


def test_fixing_a_symbol_changes_the_tree_and_impossible_evidence_is_explained(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=0&position=2")
    page.locator(".fixing").get_by_role("button", name="x", exact=True).click()
    expect(page.locator("#network-legend")).to_contain_text(
        re.compile(r"given 2=x \(exact; \d+ real")
    )
    labels = [disc["label"] for disc in discs(page)]
    assert labels[1:8] == ["x", "", "", "", "", "", ""]  # Nothing lies below a terminal.
    _root, *others = query(run, View.of(generation=0, given="2=x")).after.marginals
    is_often_occupied = [True, *(marginal[-1] <= 0.9 for marginal in others)]
    assert [bool(label) for label in labels] == is_often_occupied
    button(page, "→").click()
    page.locator(".fixing").get_by_role("button", name="y", exact=True).click()
    expect(page.locator(".details .error")).to_contain_text("impossible")
    button(page, "→").click()
    expect(page.locator(".details")).to_contain_text("Position 4")
    page.locator(".fixing").get_by_role("button", name="y", exact=True).click()
    expect(page.locator(".given button")).to_have_text(["2=x ×", "3=y ×", "4=y ×"])
    button(page, "3=y ×").click()
    expect(page.locator(".given button")).to_have_text(["2=x ×", "4=y ×"])
    button(page, "Clear query").click()
    expect_generation(page, run, 0)


def test_a_query_between_different_trees_can_be_read_in_the_dark(page, address, workspace):
    finished_run(workspace, "deeper", max_depth=4, generations=0)
    hide_curves(page)
    page.emulate_media(color_scheme="dark")
    options = "run=small&generation=2&compare=true&versus=deeper&given=9=x&edges=beyond-shape"
    page.goto(f"{address}?{options}")
    expect(page.locator("#rival-legend")).to_contain_text("given 17=x")
    expect(page.locator("#rival-legend")).to_contain_text("≥ 1 bit")
    expect(page.locator("#difference-legend")).to_contain_text("filtered out on the right")

    written = [disc for disc in discs(page, "rival") if disc["label"]]
    assert 0 < len(written) <= 31 - 14  # Nothing is written below the terminal.
    assert min(contrast(disc["ink"], disc["fill"]) for disc in written) >= 4.5
    assert max(contrast(disc["fill"], "#222222") for disc in written) >= 2
    assert min(disc["font"] for disc in written) >= 9


def test_the_model_is_checked_and_drawn_from(page, address, run):
    hide_curves(page, but="#sample-fitness")
    page.goto(address)
    open_tab(page, "Checks")
    button(page, "Cross-validate").click()
    expect(page.locator("#held-out-result")).to_contain_text("tree parent only")
    expect(page.locator("#held-out-result td").first).to_contain_text(
        f"{open_run('small').table('held-out')['bits'][0]:.2f}"
    )
    button(page, "Draw").click()
    expect(page.locator("#sample-fitness-legend")).to_contain_text("mended")


def test_other_views_are_one_click_away(page, address, workspace):
    hide_curves(page, but=None)
    page.goto(address + "?run=small")
    page.get_by_text("Views", exact=True).click()
    page.get_by_role("button", name="Fitness bands").click()
    expect(page.locator("#network-title")).to_contain_text(re.compile(r"Band \d+ \(fitness"))
    finished_study(workspace, generations=1)
    page.goto(address + "compare?tab=networks")
    page.get_by_text("Views", exact=True).click()
    page.get_by_role("button", name="Fitness as a node").click()
    expect(page.locator("#types")).to_contain_text("fitness")
