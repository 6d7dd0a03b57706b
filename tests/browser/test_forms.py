"""The forms start what they show and keep what is typed, and the list can be searched."""

from playwright.sync_api import expect

from gpgm_core.creating.runs import create_evolved
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.readers.study_requests import StudyRequest

from ..support import SMALL, wait_for
from .test_runs_page import row

TABLE = "a,y\n1.5,2\n2.5,4\n0.5,3\n"


def test_the_run_form_shows_its_table_and_keeps_what_is_typed(page, address, workspace, file):
    page.goto(address + "runs")
    message = page.locator("#run-message")
    tournament = page.get_by_label("Tournament size")
    expect(page.get_by_label("Population")).to_have_value("10,000")
    tournament.fill("3")
    page.get_by_text("Tournaments, then subtree mutation").click()
    expect(page.get_by_label("Mutation rate")).to_have_value("1.0")
    expect(tournament).to_have_value("3")
    expect(page.locator("#typed-rates")).to_contain_text("Tournament size (7)")
    page.get_by_label("Mutation rate").fill("0,5")
    page.get_by_label("Population").fill("1,000")
    page.get_by_label("Generations").fill("1")
    page.get_by_text("More settings").click()
    page.get_by_label("Depth limit").fill("2")

    page.goto(address + "runs?form=import")
    page.go_back()
    expect(page.get_by_label("Depth limit")).to_have_value("2")
    expect(page.get_by_label("Depth limit")).to_be_visible()
    expect(page.get_by_label("Mutation rate")).to_have_value("0,5")

    page.get_by_text("Fit your own table").click()
    target = page.get_by_label("Column to predict")
    target.fill("y")
    target.press("Enter")
    expect(message).to_contain_text("“Column to predict” needs a table")
    upload = page.locator("#data input")
    upload.set_input_files([file(TABLE, "a.csv"), file(TABLE, "b.csv")])
    expect(message).to_be_empty()
    expect(page.locator("#problem-field")).to_be_hidden()
    expect(page.locator("#table-problem")).to_be_visible()
    target.press("Enter")
    expect(message).to_contain_text("this form takes one table")
    upload.set_input_files(file(b"x" * 21 * 2**20, "big.csv"))
    expect(page.locator("#data-chosen")).to_have_text("big.csv")
    target.fill("")
    target.press("Enter")
    expect(message).to_contain_text("too big")
    assert len(workspace.runs()) == 1

    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#problem-field")).to_be_visible()
    expect(page.locator("#run-table-preview")).to_be_empty()
    target.press("Enter")
    expect(row(page, "mutation-seed0")).to_contain_text(
        "pagie-2d, mutation, population 1,000, seed 0, generations 1, tournament size 3, "
        "mutation rate 0.5, depth limit 2"
    )


def test_a_refused_file_replaces_the_chosen_one(page, address, workspace, file):
    page.goto(address + "runs?form=import")
    upload = page.locator("#files input")
    upload.set_input_files(file("gen,age,fitness,program\n0,1,2,sin(x)\n0,2,1,y\n", "good.csv"))
    expect(page.locator("#preview")).to_contain_text("could keep age (“Columns to keep”)")
    upload.set_input_files([file(b"x" * 21 * 2**20, "big.csv"), file("x\n", "small.csv")])
    expect(page.locator("#preview")).to_contain_text("too big")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#import-message")).to_contain_text("too big")
    assert len(workspace.runs()) == 1


def test_groups_and_more_seeds_bring_no_other_treatments(page, address, workspace):
    request = StudyRequest("old", runs=1, settings=SMALL | {"treatment": "mutation"})
    create_study(workspace, check_study(workspace, request))
    page.goto(address + "runs?form=study")
    estimate = page.locator("#estimate")
    page.get_by_text("Sweep a setting").click()
    groups = page.get_by_label("Groups of stored runs")
    groups.fill("mine = small")
    expect(estimate).to_contain_text("'study': 1 group of runs (mine: 1)")
    expect(page.get_by_label("Population")).to_be_hidden()
    groups.fill("")
    expect(estimate).to_contain_text("4 treatments by 30 seeds")

    page.get_by_label("Name", exact=True).fill("old")
    runs = page.get_by_label("Runs", exact=True)
    runs.fill("2")
    expect(estimate).to_contain_text("1 treatment by 2 seeds")
    expect(estimate).to_contain_text("It keeps its settings: pagie-2d")
    runs.press("Enter")
    expect(row(page, "old")).to_contain_text("1 treatment by 2 seeds")


def test_the_list_is_searched_and_a_finished_run_is_repaired(page, address, workspace, run):
    page.set_viewport_size({"width": 420, "height": 700})
    create_evolved(workspace, "other", {"problem": "koza-1"})
    page.goto(address + "runs")
    search = page.get_by_placeholder("Search")
    search.fill("KOZA 10000")
    expect(page.locator("#runs-found")).to_have_text("1 of 2")
    create_evolved(workspace, "third", SMALL)
    expect(page.locator("#runs-found")).to_have_text("1 of 3")
    expect(page.locator(".run:visible .about a")).to_have_text(["other"])

    search.fill("finished")
    whole = run.read_result(1).edges
    run.network_path(1).write_text("{")
    row(page, "small").get_by_role("button", name="Repair").click()
    expect(page.locator("#runs-note")).to_contain_text("“small”")
    wait_for(run.is_finished)
    assert run.read_result(1).edges == whole

    row(page, "small").get_by_role("link", name="Analyse again").click()
    expect(page.get_by_text("Analyse small again")).to_be_in_viewport()
    page.go_back()
    expect(search).to_have_value("finished")
    expect(page.locator("#runs-found")).to_have_text("1 of 3")
