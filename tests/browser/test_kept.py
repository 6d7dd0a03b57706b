from playwright.sync_api import expect

from gpgm_core import open_study

from ..kept_runs import MARKUP, kept_study
from .explorer import choose, curves, hide_curves, open_tab


def test_kept_columns_have_cards_and_can_be_tested(page, address, workspace):
    kept_study(workspace, {"a1": ["test", MARKUP], "b1": [MARKUP]})
    hide_curves(page, but="#kept-2")
    page.goto(address + "?run=a1")
    expect(page.locator("#kept-2-title")).to_have_text(f"Kept column {MARKUP}")
    expect(curves(page, "kept-2")).to_have_count(2)
    expect(page.locator("[data-figure=kept]")).to_have_count(2)

    page.goto(address + "compare")
    expect(page.locator("#kept-2-title")).to_contain_text(f"{MARKUP} of the best")
    open_tab(page, "Tests")
    choose(page, "#measure", f"Median {MARKUP}")
    tests = open_study("study").table("differences", measure=f"median_{MARKUP}")
    expect(page.locator("#differences")).to_contain_text(f"{tests['first_median'][0]:.4g}")
