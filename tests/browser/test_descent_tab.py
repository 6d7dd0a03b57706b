"""The Descent tab."""

import re

from playwright.sync_api import expect

from .explorer import button, click_at


def test_opening_an_ancestor_keeps_the_line(page, address, run):
    last = run.generations[-1]
    page.goto(f"{address}?run={run.name}&tab=descent&program={last},2")
    title = f"Line of descent of program 2 of generation {last}"
    expect(page.locator("#descent-title")).to_have_text(title)
    expect(page.locator("#founders-legend")).to_contain_text("of the best program")
    expect(page.locator("#operators-legend")).to_contain_text("crossover")
    rows = page.locator("#descent-steps tbody tr")
    expect(rows.last).to_have_class("chosen")
    count = rows.count()

    rows.first.click()
    expect(rows.first).to_have_class("chosen")
    expect(rows).to_have_count(count)
    expect(page.locator("#descent-title")).to_have_text(title)

    button(page, "Trace the open program").click()
    expect(rows).to_have_count(1)
    expect(page.locator("#descent-title")).to_contain_text("of generation 0")
    button(page, "Back to the run's best").click()
    expect(page.locator("#descent-summary")).to_contain_text("The run's best")
    expect(page.locator("#descent-title")).not_to_contain_text("of generation 0")

    for graph in ("descent", "founders"):
        page.wait_for_function("id => !document.getElementById(id).busy", arg=graph)
        spots = page.locator(f"#{graph}").evaluate("plot => plot.data.findLast(t => t.customdata)")
        lowest_of_last = spots["x"].index(max(spots["x"]))
        click_at(page, graph, spots["x"][lowest_of_last], spots["y"][lowest_of_last])
        program = spots["customdata"][lowest_of_last].split("&")[0]
        expect(page).to_have_url(re.compile(f"{program}&"))
