"""The forms start what they show and keep what is typed, and the list can be searched."""

from playwright.sync_api import expect

from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.readers.study_requests import StudyRequest

from ..support import SMALL, wait_for
from .test_liveness import BREAKABLE_FETCH, hold_callbacks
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
    page.get_by_label("Mutation rate").fill("100%")
    tournament.fill("7")
    expect(page.locator("#typed-rates")).to_be_empty()
    tournament.fill("3")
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
    population = page.get_by_label("Population")
    population.fill("")
    expect(estimate).to_have_text("Population is empty.")
    groups.fill("mine = small")
    expect(estimate).to_contain_text("'study': 1 group of runs (mine: 1)")
    expect(population).to_be_hidden()
    groups.fill("")
    population.fill("50")
    expect(estimate).to_contain_text("4 treatments by 30 seeds")

    page.get_by_label("Name", exact=True).fill("old")
    runs = page.get_by_label("Runs", exact=True)
    runs.fill("2")
    expect(estimate).to_contain_text("1 treatment by 2 seeds (mutation), pagie-2d, population 200")
    runs.press("Enter")
    expect(row(page, "old")).to_contain_text("1 treatment by 2 seeds")


def test_enter_chooses_in_a_list_and_starts_a_sweep_only_from_text(page, address, workspace):
    page.goto(address + "runs?form=study")
    estimate = page.locator("#estimate")
    page.get_by_text("Sweep a setting").click()
    for label, value in {"Runs": "1", "Population": "20", "Generations": "1"}.items():
        page.get_by_label(label, exact=True).fill(value)
    for name in ("mutation", "no-operators", "no-selection"):
        page.locator(f"#study-treatments input[value={name}]").press("Enter")
    page.locator("label", has_text="Problem").locator("button").click()
    page.get_by_role("option", name="koza-1").locator("input").press("Enter")
    expect(estimate).to_contain_text("1 treatment by 1 seed (crossover), koza-1")

    sweep = page.get_by_label("Settings to sweep")
    sweep.fill("Population = 2,500")
    expect(estimate).to_contain_text("2,500 could be one value or two")
    sweep.fill("Depth limit = 2, 3")
    sweep.press("Enter")
    expect(estimate).to_contain_text("depth limit 2 or 3")
    assert workspace.studies() == []
    sweep.press("Control+Enter")
    expect(row(page, "study")).to_contain_text("depth limit 2 or 3")
    recipes = workspace.study("study").manifest.treatments.values()
    assert [recipe.source.settings.max_depth for recipe in recipes] == [2, 3]


def test_trees_are_sampled_only_for_the_table_that_is_shown(page, address, workspace, file):
    page.goto(address + "runs?form=trees")
    message = page.locator("#trees-message")
    upload = page.locator("#cases input")
    target = page.get_by_label("Column to predict")
    for label, value in {"Iterations": "1,000", "Chains": "1", "Column to predict": "y"}.items():
        page.get_by_label(label, exact=True).fill(value)
    upload.set_input_files([file(TABLE, "a.csv"), file(TABLE, "b.csv")])
    expect(page.locator("#trees-table-preview")).to_contain_text("this form takes one table")
    target.press("Enter")
    expect(message).to_contain_text("this form takes one table")
    upload.set_input_files(file(b"x" * 21 * 2**20, "big.csv"))
    expect(page.locator("#cases-chosen")).to_have_text("big.csv")
    target.press("Enter")
    expect(message).to_contain_text("too big")

    page.get_by_role("button", name="Remove").click()
    expect(message).to_be_empty()
    target.press("Enter")
    expect(message).to_contain_text("The wine example's target is its class, not 'y'")
    assert workspace.samplings() == []
    target.fill("")
    target.press("Enter")
    expect(page.locator(".run").first).to_contain_text("in wine, branch, 1 chain of 1,000")


def test_a_best_share_without_fitness_is_refused_in_sight(page, address, workspace, file):
    bare = create_imported(workspace, "bare", [file("sin(x)\ny\n")], {})
    page.set_viewport_size({"width": 420, "height": 700})
    page.goto(address + "runs?form=analyse&run=bare")
    page.get_by_label("Best share").fill("50%")
    page.get_by_label("Best share").press("Enter")
    expect(page.locator("#analyse-message")).to_contain_text("no fitness")
    expect(page.locator("#analyse-message")).to_be_in_viewport()
    assert {run.name for run in workspace.runs()} == {"small", bare.name}


def test_a_repair_that_is_not_done_does_not_seem_under_way(page, address, workspace, run):
    page.add_init_script(BREAKABLE_FETCH)
    page.goto(address + "runs")
    repair = row(page, "small").get_by_role("button", name="Repair")
    checking = page.get_by_text("Checking the files")
    held = hold_callbacks(page, '"repair-asked"')
    repair.click()
    expect(checking).to_be_visible()
    wait_for(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    page.unroute("**/_dash-update-component*")
    expect(page.locator("#runs-note")).to_contain_text("are whole")
    expect(checking).to_be_hidden()

    page.evaluate("window.broken = /./")
    repair.click()
    expect(page.locator("#toast")).to_contain_text("That was not done")
    expect(checking).to_be_hidden()
    expect(page.locator("#runs-note")).to_be_empty()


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
