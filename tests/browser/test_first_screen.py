"""The explorer's first screen, and keeping things in reach of the eye and the keyboard."""

import itertools
import re
import threading
import time

from playwright.sync_api import expect

from gpgm_core.viewing import blocks

from ..test_findings import paired_run
from .explorer import (
    button,
    choose,
    click_at,
    click_option,
    curves,
    expect_generation,
    hide_curves,
)

LAPTOP = {"width": 1366, "height": 768}
TABS = "[role=tablist]"


def test_the_first_screen_has_the_answers_and_each_leads_to_its_evidence(page, address, workspace):
    paired_run(workspace)
    page.set_viewport_size(LAPTOP)
    hide_curves(page, but="#edge-quantity, #fitness")
    page.goto(address + "?run=paired&hide=unclassified&min_strength=1")
    findings = page.locator("#findings li")
    expect(findings.get_by_role("button")).to_have_count(3)
    for part in ("#network", ".transport", "#edge-quantity", "#best-program", "#findings", TABS):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(findings.last).to_be_in_viewport(ratio=0.99)
    menu = page.locator("#options > summary")
    expect(menu).to_have_attribute("data-in-force", "≥ 1 bit")

    button(page, "Show it").click()
    expect(page.locator("#edges")).to_have_text("Favoured")
    expect(curves(page)).to_have_count(1)
    expect(menu).not_to_have_attribute("data-in-force", re.compile("."))

    findings.first.get_by_role("button").click()
    expect(page.locator("#blocks")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".transport")).to_be_in_viewport(ratio=0.99)
    button(page, "See fitness").click()
    expect(page.locator("#fitness")).to_be_in_viewport(ratio=0.99)

    click_option(page, "Loop")
    expect(menu).to_have_attribute("data-in-force", "Loop")


def test_evidence_is_hidden_neither_by_the_slider_nor_by_a_block(page, address, workspace):
    paired_run(workspace)
    page.set_viewport_size(LAPTOP)
    hide_curves(page, but=None)
    page.goto(address + "?run=paired&block=f(p,q)")
    expect(page.locator("#blocks .trace").first).to_be_attached()
    expect(page).to_have_url(re.compile("block="))
    card = page.locator(".card", has=page.locator("#blocks"))
    card.evaluate("card => card.scrollIntoView({block: 'start', behavior: 'instant'})")
    slider = page.locator(".transport").bounding_box()
    assert page.locator(TABS).bounding_box()["y"] >= slider["y"] + slider["height"]

    button(page, "Show it").click()
    expect(page).to_have_url(re.compile("edges=favoured"))
    assert "block=" not in page.url


def test_the_keyboard_keeps_its_place_and_the_panel_comes_into_sight(page, address, run):
    page.set_viewport_size(LAPTOP)
    hide_curves(page, but="#fitness, #node-degrees")
    page.goto(address + "?loop=true")
    expect_generation(page, run, 5)
    expect(page.get_by_role("slider", name="Generation")).to_have_attribute("aria-valuetext", "5")
    expect(page.locator("#findings")).to_contain_text("As of generation 5.")

    choose(page, "#speed", "10 per s")
    expect(page.locator("#speed")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#findings")).to_have_attribute("data-stale", "")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.get_by_role("listbox")).to_have_count(0)
    generation = page.evaluate("view.generation()")
    expect(page.locator("#findings")).to_contain_text(f"As of generation {generation}.")
    expect(page.locator("#findings")).to_be_visible()

    panel = page.locator(".details")
    button(page, "Inspect").press("Enter")
    expect(panel).to_be_focused()
    button(page, "✕").press("Enter")
    expect(button(page, "Inspect")).to_be_focused()

    button(page, "Compare").click()
    click_at(page, "node-degrees", 9, 0.5)
    expect(page.locator("#detail-name")).to_contain_text("Position 9")
    expect(page.locator("#detail-name")).to_be_in_viewport()
    expect(page.locator("#detail")).to_be_in_viewport()


def test_the_findings_wait_for_blocks_that_take_long_to_count(page, address, monkeypatch):
    """The count needs several calls, and the later ticks come while other calls are under way."""
    calls = itertools.count(1)
    may_finish = threading.Event()

    def count_slowly(*_arguments):
        time.sleep(0.2)
        return next(calls) > 4 and may_finish.is_set()

    monkeypatch.setattr(blocks, "count_for_leader", count_slowly)
    hide_curves(page, but=None)
    page.goto(address)
    findings = page.locator("#findings")
    expect(findings).to_contain_text("Counting the blocks")
    expect(findings.get_by_role("button")).to_have_count(2)
    for _ in range(4):
        button(page, "Changes").click()
        page.wait_for_timeout(150)
    page.wait_for_timeout(600)
    may_finish.set()
    expect(findings.get_by_role("button")).to_have_count(3)
    expect(findings).not_to_contain_text("Counting")


def test_every_menu_opens_within_a_narrow_window(page, address):
    page.set_viewport_size({"width": 420, "height": 800})
    hide_curves(page, but=None)
    page.goto(address + "?tab=programs&compare=true")
    expect(page.locator("#difference-title")).to_contain_text("in both")
    menus = page.locator(".menu:visible").all()
    assert len(menus) > 8
    for menu in menus:
        menu.evaluate("menu => menu.open = true")
        sheet = menu.locator(".sheet")
        box = sheet.bounding_box()
        assert 0 <= box["x"] <= 420 - box["width"], menu.inner_text()
        assert sheet.evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth"), menu.inner_text()


def test_a_note_on_the_address_lies_under_the_toolbar_and_leaves_the_rest_in_sight(page, address):
    page.set_viewport_size(LAPTOP)
    hide_curves(page, but=None)
    page.goto(address + "?generation=99")
    note = page.locator("#address-notes")
    expect(note).to_contain_text("99")
    toolbar = page.locator(".toolbar").bounding_box()
    assert note.bounding_box()["y"] >= toolbar["y"] + toolbar["height"]
    expect(page.locator("#best-program")).to_be_in_viewport(ratio=0.99)
    height = page.locator("#network").bounding_box()["height"]
    button(page, "Dismiss").click()
    expect(note).to_be_hidden()
    page.wait_for_function("least => network.layout?.height > least", arg=height)
