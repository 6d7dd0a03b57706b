"""A form that takes a table shows how it is read."""

from playwright.sync_api import expect

TABLE = "id,mass,kind\n1,0.5,a\n2,NA,b\n3,2.5,a\n4,3.5,b\n"


def test_the_preview_follows_the_settings(page, address, file):
    page.goto(address + "runs?form=trees")
    page.locator("#cases input").set_input_files(file(TABLE, "mine.csv"))
    preview = page.locator("#trees-table-preview")
    expect(preview).to_contain_text("4 rows of 2 columns. A value is missing in 1 row.")
    expect(preview).to_contain_text("numbers, 3 distinct, 1 missing")
    expect(preview).to_contain_text("Column 'id' only names or numbers the rows")
    page.get_by_text("How to read the table").click()
    field = page.locator("input[id*='\"ignore\"'][id*='\"trees\"']")
    field.fill("nothing")
    field.press("Tab")
    expect(preview).to_contain_text("mine.csv: there is no column 'nothing'")
