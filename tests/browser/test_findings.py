"""What twins show on the pages: verdicts, inert code, the choice of edges and the drift control."""

import shutil

from playwright.sync_api import expect

from gpgm_core import open_run
from gpgm_core.workspace.measuring import lacks_records

from ..support import finished_run, finished_study
from ..test_findings import paired_run
from .explorer import button, choose, click_option, curves, hide_curves


def test_the_favoured_edge_is_drawn_alone_with_its_verdict_and_twins(page, address, workspace):
    result = paired_run(workspace).result()
    empty = sum(edge.strength == 0 for edge in result.edges)
    hide_curves(page, but="#edge-quantity")
    page.goto(address + "?run=paired")
    expect(curves(page)).to_have_count(len(result.edges) - empty)
    expect(page.locator("#network-legend")).to_contain_text(f"{empty} edges without information")
    expect(page.locator("#findings")).to_contain_text("1 edge is favoured, of 2 beyond shape")

    choose(page, "#edges", "Favoured")
    expect(curves(page)).to_have_count(1)
    expect(page.locator("#edge-quantity-legend")).to_have_text("all edgesbeyond shapefavoured")
    button(page, "Inspect").click()
    for _ in range(2):
        name = page.locator("#detail-name")
        expect(name).to_contain_text("Position")
        before = name.inner_text()
        button(page, "→").click()
        expect(name).not_to_have_text(before)
    page.locator(".neighbours").get_by_role("button", name="6").click()
    expect(page.locator("#verdict")).to_contain_text("Favoured: the population prefers")
    example = page.locator(".twins").first
    first, second = example.locator("mark").all_text_contents()
    fitter, other = example.locator("b").all_text_contents()
    assert first != second
    assert float(fitter) < 1 < float(other)


def test_a_released_address_opens_beyond_shape_until_another_choice(page, address, run):
    hide_curves(page, but=None)
    page.goto(address + "?generation=2&beyond_shape=true")
    expect(page.locator("#edges")).to_have_text("Beyond shape")
    expect(curves(page)).to_have_count(run.result(2).beyond_shape)
    choose(page, "#edges", "All edges")
    expect(curves(page)).to_have_count(len(run.result(2).edges))


def test_inert_positions_are_shaded_and_a_stall_is_named(page, address, cli, file):
    """The right argument of ``first`` never matters."""
    rows = [
        f"{generation}\t{number + 0.5}\tfirst(x{number}, {dead})"
        for generation in (0, 12)
        for number in range(20)
        for dead in (["a", "b", "neg(a)"] if number % 3 == 0 else ["a"])
    ]
    cli("import", file("\n".join(["generation\tfitness\tprogram", *rows])), "--name=dead")
    hide_curves(page, but=None)
    page.goto(address + "?run=dead")
    expect(page.locator("#findings")).to_contain_text("no better than in generation 0")
    shaded = page.locator("#network .point[style*='rgb(227, 201, 143)']")
    lightly_shaded = page.locator("#network .point[style*='rgb(238, 223, 188)']")
    expect(shaded).to_have_count(1)
    expect(lightly_shaded).to_have_count(1)  # Only 7 of the 34 programs have a node below neg.
    click_option(page, "Hide inert")
    expect(shaded.or_(lightly_shaded)).to_have_count(0)
    expect(button(page, "Drift control")).to_be_hidden()


def test_one_click_starts_the_drift_control_and_draws_both(page, address, workspace):
    finished_run(workspace, "bred", generations=2)
    hide_curves(page)
    page.goto(address + "?run=bred")
    button(page, "Drift control").click()
    page.wait_for_function("fitness.data?.length == 4 && fitness.data[1].y.length == 3")
    expect(page.locator("#fitness-legend")).to_contain_text("control: bred-drift")
    control = open_run("bred-drift")
    assert control.settings["drift"]
    assert page.evaluate("fitness.data[1].y") == control.table()["median_fitness"]


def test_a_study_without_twins_gains_them_in_the_background(page, address, workspace):
    runs = [slot.run for slot in finished_study(workspace, runs=1, generations=1).slots()]
    for run in runs:
        shutil.rmtree(run.folder / "twins")
    hide_curves(page, but="#favoured")
    page.goto(address + "compare")
    expect(page.locator("#measured")).to_contain_text("once 2 more runs can be measured")
    expect(page.locator("#favoured-title")).to_contain_text("Favoured edges")
    assert not any(map(lacks_records, runs))
