"""The explorer's first screen, and keeping things in reach of the eye and the keyboard."""

import re

from playwright.sync_api import expect

from ..test_findings import paired_run
from .explorer import (
    button,
    choose,
    click_at,
    click_option,
    curves,
    expect_generation,
    hide_curves,
    open_options,
)

LAPTOP = {"width": 1366, "height": 768}
LEAST_CONTRAST = 4.5

# Returns each visible text outside the plots whose contrast with what lies behind it is too low.
FAINT_TEXTS = """least => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const mix = (over, under, share) => under.map((low, i) => low + share * (over[i] - low));
    const linear = (c) => (c <= 10 ? c / 3294 : (c / 269 + 0.0521) ** 2.4);
    const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
    const behind = (element) => {
        if (!element) return [255, 255, 255];
        const colour = channels(getComputedStyle(element).backgroundColor);
        return mix(colour, behind(element.parentElement), colour[3] ?? 1);
    };
    const opacity = (element) =>
        element ? getComputedStyle(element).opacity * opacity(element.parentElement) : 1;
    const faint = [];
    for (const element of document.querySelectorAll(".explorer :not(.plot *, .unseen)")) {
        const hasText = [...element.childNodes].some((node) => node.data?.trim());
        if (!hasText || !element.checkVisibility({ visibilityProperty: true })) continue;
        const ground = behind(element);
        const colour = channels(getComputedStyle(element).color);
        const ink = mix(colour, ground, (colour[3] ?? 1) * opacity(element));
        const [low, high] = [light(ink), light(ground)].sort((a, b) => a - b);
        if ((high + 0.05) / (low + 0.05) < least) faint.push(element.textContent);
    }
    return faint;
}"""


def test_the_first_screen_has_the_answers_and_each_leads_to_its_evidence(page, address, workspace):
    paired_run(workspace)
    page.set_viewport_size(LAPTOP)
    hide_curves(page, but="#edge-quantity, #fitness")
    page.goto(address + "?run=paired&hide=unclassified&min_strength=1")
    findings = page.locator("#findings li")
    expect(findings.get_by_role("button")).to_have_count(3)
    for part in ("#network", ".transport", "#edge-quantity", "#best-program", "#findings"):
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


def test_every_state_of_a_control_can_be_read_in_both_themes(page, address, run):
    hide_curves(page, but=None)
    block = "block=(%2B %3F %3F)"
    page.goto(address + f"?{block}&program=5,1&position=2&hide=parent&changes=true&loop=true")
    expect(page.locator("#block-list tr.chosen")).to_be_visible()
    expect(page.locator("#programs button:disabled").first).to_be_visible()
    expect(page.locator(".chip[aria-pressed=true]")).to_be_visible()
    expect(page.locator("#findings .link")).to_have_count(3)
    expect(page.locator(".details tbody tr").first).to_be_visible()
    open_options(page)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(FAINT_TEXTS, LEAST_CONTRAST) == []
