import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from gpgm_core.creating.runs import create_evolved
from gpgm_core.jobs.queue import Queue
from gpgm_core.jobs.recorder import Recorder

from ..support import ENDLESS, SMALL, population_of, serving, wait_for
from .explorer import hide_curves


def row(page, name):
    return page.locator(".run", has=page.get_by_role("link", name=name, exact=True))


def test_a_run_is_started_from_a_preset(page, address, workspace):
    hide_curves(page, but=None)
    page.goto(address + "runs")
    page.get_by_text("Tournaments, then subtree mutation").click()
    expect(page.get_by_label("Mutation rate")).to_have_value("1.0")
    page.get_by_label("Name", exact=True).fill(name := "<img src=x> *a* $b$")
    page.get_by_label("Population").fill("0")
    page.get_by_role("button", name="Start run").click()
    expect(page.locator("#run-message")).to_contain_text(
        "Population should be greater than or equal to 1"
    )
    page.get_by_label("Population").fill("100")
    page.get_by_label("Generations").fill("2")
    page.get_by_text("More settings").click()
    page.get_by_label("Depth limit").fill("3")
    page.get_by_role("button", name="Start run").click()
    expect(row(page, name)).to_contain_text("finished")
    settings = workspace.run(name).manifest.recipe.source.settings
    assert (settings.treatment, settings.crossover, settings.population, settings.max_depth) == (
        "mutation",
        0,
        100,
        3,
    )
    row(page, name).get_by_role("link").first.click()
    expect(page.locator("#network-title")).to_contain_text("Generation 2")


@pytest.mark.processes
def test_a_job_is_cancelled_resumed_and_deleted_from_any_tab(page, address, workspace):
    run = create_evolved(workspace, "long", ENDLESS)
    Queue(workspace).submit(run, workers=1)
    page.goto(address + "runs")
    expect(row(page, "long")).to_contain_text(re.compile("running.*left"))
    page.reload()
    other = page.context.new_page()
    other.goto(address + "runs")
    row(other, "long").get_by_role("button", name="Cancel").click()
    expect(row(page, "long")).to_contain_text("cancelled")
    other.close()
    done = len(run.finished())
    row(page, "long").get_by_role("button", name="Resume").click()
    wait_for(lambda: page.wait_for_timeout(20) or len(run.finished()) > done)

    for answer, remaining in (("dismiss", 1), ("accept", 0)):
        with page.expect_event("dialog") as asked:
            page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
            row(page, "long").get_by_role("button", name="Delete").click()
        assert "long" in asked.value.message
        page.wait_for_timeout(300)
        expect(row(page, "long")).to_have_count(remaining)
        assert run.folder.exists() == bool(remaining)


def test_a_failed_job_shows_its_cause(page, address, workspace):
    broken = create_evolved(workspace, "broken", SMALL)
    (broken.folder / "populations").rmdir()
    Queue(workspace).submit(broken, workers=1)
    page.goto(address + "runs")
    expect(row(page, "broken")).to_contain_text(re.compile("failed.*0000.npz"))


def test_an_empty_workspace_starts_the_papers_run_which_outlives_the_server(page, workspace):
    hide_curves(page, but=None)
    with serving(workspace) as address:
        page.goto(address)
        expect(page.locator("#network-title")).to_contain_text(
            re.compile(r"Generation \d+: \d+ edges")
        )
        page.goto("about:blank")
    (run,) = workspace.runs()
    assert run.result(0).individuals == 10_000
    assert 62 <= len(run.result(0).edges) <= 80
    done = len(run.finished())
    wait_for(lambda: len(run.finished()) > min(done, 40))
    with serving(workspace, port=urlsplit(address).port):
        page.goto(address + "runs")
        expect(page.locator(".run")).to_contain_text(re.compile("crossover.*(running|finished)"))
        page.close()


def test_an_upload_is_previewed_imported_and_analysed_again(page, address, workspace, file):
    page.goto(address + "runs")
    page.get_by_role("link", name="Import").click()
    upload = page.locator("#files input")
    upload.set_input_files(file(b"x" * 21 * 2**20, "big.csv"))
    expect(page.get_by_text("The page takes 20 MB")).to_be_visible()
    upload.set_input_files(file("gen,fitness,program\n0,1,f(x\n", "cut.csv"))
    expect(page.locator("#preview")).to_have_text(
        re.compile(r"^cut\.csv, line 2: the program is cut off")
    )
    upload.set_input_files(file('gen,loss,program\n0,1,"f(<b>, y)"\n0,,None\n0,2,y\n', "mine.csv"))
    expect(page.locator("#preview")).to_contain_text(
        re.compile(r"call style.*f \(2\).*<b>.*lower is better.*biased")
    )
    page.locator("label", has_text="Better fitness").locator("button").click()
    page.get_by_role("option", name="higher").click()
    expect(page.locator("#preview")).to_contain_text("higher is better")
    page.get_by_role("button", name="Import").click()
    expect(row(page, "mine")).to_contain_text("finished")
    assert workspace.run("mine").result().best_fitness == 2

    row(page, "mine").get_by_role("link", name="Analyse again").click()
    page.get_by_label("Position limit").fill("2")
    page.get_by_role("button", name="Analyse").click()
    page.locator("#analyse-message a").click()
    expect(page.locator("#network-legend")).to_contain_text("25.0% of nodes left out")
    expect(page.locator(".warning").first).to_contain_text("biased sample")


def test_a_run_on_an_uploaded_table(page, address, workspace, file):
    page.goto(address + "runs")
    page.get_by_text("Fit your own table").click()
    page.locator("#data input").set_input_files(file("y,a\n1,2\n2,4\n", "table.csv"))
    expect(page.locator("#data-chosen")).to_have_text("table.csv")
    for label, value in {"Column to predict": "y", "Population": "50", "Generations": "1"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Start run").click()
    expect(row(page, "table-crossover-seed0")).to_contain_text(
        re.compile("fitting y in table.csv.*finished")
    )


def test_a_recording_is_watched_until_its_positions_are_final(page, address, workspace):
    recorder = Recorder(workspace, "live", "DEAP", {})
    recorder.add(population_of("(+ x y)", "x"), False)
    page.goto(address + "?run=live")
    expect(page.locator("#status")).to_contain_text("recording")
    recorder.add(population_of("(+ (sin x) 2)", "x"), False)
    expect(page.locator("#network-title")).to_contain_text("Generation 1")
    expect(page.locator("#network .point")).to_have_count(63)
    recorder.close()
    expect(page.locator("#network .point")).to_have_count(7)
    expect(page.locator(".warning")).to_have_count(0)
