import re

from playwright.sync_api import expect

from gpgm_core import open_run

from ..support import finished_study
from .explorer import button, choose, curves, expect_generation, hide_curves, open_tab


def test_shape_is_hidden_and_stability_is_computed_on_demand(page, address, run):
    hide_curves(page, but="#fitness, #edge-quantity")
    page.goto(address + "?generation=2&resamples=2")
    expect_generation(page, run, 2)
    expect(page.locator("#edge-quantity-legend")).to_contain_text("beyond shape")
    choose(page, "#edges", "Beyond shape")
    expect(curves(page)).to_have_count(run.result(2).beyond_shape)
    button(page, "Bootstrap").click()
    expect(page.locator("#network-legend")).to_contain_text("returns ≥ 95%")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#network-legend")).to_contain_text("not bootstrapped yet")


def test_fixing_a_symbol_changes_the_tree_and_impossible_evidence_is_explained(page, address, run):
    hide_curves(page)
    page.goto(address + "?generation=0&position=2")
    page.locator(".fixing").get_by_role("button", name="x", exact=True).click()
    expect(page.locator("#network-legend")).to_contain_text(
        re.compile(r"given 2=x \(exact; \d+ real")
    )
    expect(page.locator("#network .textpoint text")).to_have_count(
        15 - 6
    )  # nothing lies below a terminal
    button(page, "→").click()
    page.locator(".fixing").get_by_role("button", name="y", exact=True).click()
    expect(page.locator(".details .error")).to_contain_text("impossible")
    button(page, "Clear query").click()
    expect_generation(page, run, 0)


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
    page.goto(address + "compare")
    page.get_by_text("Views", exact=True).click()
    page.get_by_role("button", name="Fitness as a node").click()
    expect(page.locator("#types")).to_contain_text("fitness")
