"""The import form shows a file's genealogy, and keeps further numbers."""

from playwright.sync_api import expect

TABLE = "gen,id,parent,age,fitness,program\n0,1,,0,2,x\n1,2,1,4,1,sin(x)\n1,3,9,5,1,y\n"


def test_genealogy_is_previewed_and_a_column_is_kept(page, address, workspace, file):
    page.goto(address + "runs?form=import")
    page.locator("#files input").set_input_files(file(TABLE, "mine.csv"))
    preview = page.locator("#preview")
    expect(preview).to_contain_text("the parents of 1 individual")
    expect(preview).to_contain_text("mine.csv, line 4: the parent '9'")
    expect(preview).to_contain_text("could keep age")
    field = page.locator("label", has_text="Columns to keep").locator("input")
    field.fill("age")
    field.press("Tab")
    expect(preview).to_contain_text("keeping age")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("keep age")).to_be_visible()
    assert workspace.run("mine").population(1).columns["age"].tolist() == [4, 5]
