"""Following a building block on the explorer and the compare page."""

from playwright.sync_api import expect

from gpgm_core import open_run

from ..support import finished_study


def test_a_block_is_chosen_typed_and_cleared(page, address, workspace):
    listed = open_run("small", workspace.root).table("leading-blocks")
    leader = listed["pattern"][0]
    field = page.locator("#block")
    legend = page.locator("#network-legend")
    page.goto(address + "?run=small&tab=programs")
    page.locator("#block-list tbody tr").first.click()
    expect(field).to_have_value(leader)
    expect(legend).to_contain_text(f"{leader} is in {listed['share'][0]:.1%}")
    holders = round(200 * listed["share"][0])
    expect(page.locator("#programs-title")).to_contain_text(f"({holders} of 200 individuals)")

    field.fill("x * q")
    field.press("Enter")
    expect(page.locator("#block-error")).to_contain_text("no terminal 'q'")
    expect(page.locator("#followed-block")).to_contain_text(leader)
    field.fill("x")
    field.press("Enter")
    expect(page.locator("#programs mark").first).to_have_text("x")
    field.blur()
    page.keyboard.press("Escape")
    expect(field).to_have_value("")
    expect(page.locator("#programs mark")).to_have_count(0)
    expect(legend).to_contain_text("always occupied")

    finished_study(workspace)
    page.goto(address + "compare?study=study&tab=blocks")
    field.fill("x*?")
    field.press("Enter")
    expect(page.locator("#blocks-title")).to_contain_text("Share of x*?")
    expect(page.locator("#block-comparison tbody tr")).to_have_count(1)
