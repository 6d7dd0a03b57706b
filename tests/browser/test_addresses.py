import re

from playwright.sync_api import expect

from ..support import finished_study
from .explorer import button, hide_curves


def test_what_an_address_asks_in_vain_is_named(page, address, workspace):
    hide_curves(page, but=None)
    notes = page.locator("#address-notes")
    page.goto(address + "?generation=99&generaton=2&compare=false")
    expect(notes).to_contain_text("no finished generation 99, so this is the nearest, generation 5")
    expect(notes).to_contain_text("no use for 'generaton=2'")
    expect(page.locator("#network-title")).to_contain_text("Generation 5")
    expect(page.locator("#rival")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(address + "?edges=informative&generation=4&run=small")
    expect(notes).not_to_contain_text("99")
    button(page, "Dismiss").click()
    expect(notes).to_be_hidden()

    finished_study(workspace, runs=1, generations=1)
    page.goto(address + "compare?generation=99&align=best-fitness")
    expect(notes).to_contain_text("no finished level 99, so this is the nearest, level 40")


def test_views_keep_the_generation_and_the_filters(page, address):
    def open_view(name):
        page.get_by_text("Views", exact=True).click()
        page.get_by_role("button", name=name).click()

    hide_curves(page, but=None)
    title = page.locator("#network-title")
    page.goto(address + "?generation=2&edges=all&hide=parent")
    expect(title).to_contain_text("Generation 2")
    open_view("Each program once")
    expect(page).to_have_url(address + "?edges=all&generation=2&hide=parent&run=small-distinct")
    expect(title).to_contain_text("Generation 2")
    expect(page.locator("#address-notes")).to_be_hidden()

    open_view("Fitness bands")
    expect(page).to_have_url(address + "?edges=all&hide=parent&run=small-distinct-bands")
    expect(page.locator("#status")).to_contain_text("finished")
    page.goto(page.url + "&generation=99&position=2&compare=true")
    expect(page.locator("#address-notes")).to_contain_text("no finished band 99")
    expect(title).to_contain_text("Band")
    expect(page.locator("#rival-title")).to_contain_text("Band")
    shown = page.locator(".explorer").inner_text()
    assert not re.findall(r".*\b[Gg]eneration\b.*", shown)
