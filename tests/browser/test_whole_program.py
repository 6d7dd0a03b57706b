"""The best program, the card of a program, and the front."""

from playwright.sync_api import expect

from gpgm_core import open_run

from .explorer import button, click_at, download, hide_curves


def test_programs_open_from_the_best_the_table_and_the_front(page, address, workspace, run):
    stored = open_run(run.name, workspace.root)
    best = stored.best_program()
    hide_curves(page)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{address}?tab=programs")
    title = page.locator("#program-title")
    expect(page.locator("#best-program")).to_contain_text(f"Generation {best.generation},")
    expect(title).to_be_hidden()

    page.locator("#best-program").get_by_text("Open").click()
    expect(title).to_contain_text(f"Generation {best.generation}, program {best.number}:")
    expect(page.locator("#program .textpoint")).to_have_count(best.size)
    expect(page.locator("#program-formula .formula")).to_be_visible()
    page.locator("#copy-latex").click()
    page.wait_for_function(
        "async text => await navigator.clipboard.readText() === text", arg=best.latex
    )
    assert download(page, "program.txt")[1].decode().strip() == best.lisp
    button(page.locator("#program-card"), "Close").click()
    expect(title).to_be_hidden()

    row = page.locator("#programs tbody tr").nth(4)
    number = row.locator("td").first.inner_text()
    row.click()
    expect(title).to_contain_text(f"program {number}:")
    page.wait_for_timeout(800)  # The page has then come to rest.
    expect(page.locator("#program")).to_be_in_viewport()

    front = stored.table("front")
    click_at(page, "front", front["size"][1], front["fitness"][1])
    expect(title).to_contain_text(f"fitness {front['fitness'][1]:.5g}, {front['size'][1]} nodes")
    expect(title).to_be_in_viewport()
