"""Both reports open from a file, and need nothing else."""

import re

import pytest
from playwright.sync_api import expect

from gpgm_core import open_run, open_study

from ..support import awkward_run, finished_run, finished_study

PHONE = {"width": 360, "height": 700}


@pytest.fixture
def open_offline(page, tmp_path):
    """Return a function that exports a report and opens it. No other request may follow."""
    path = tmp_path / "report.html"
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(subject, **options):
        subject.export("report", path, **options)
        page.context.set_offline(True)
        page.goto(path.as_uri())
        return path

    yield open_report
    page.context.set_offline(False)
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_runs_report_plays_and_keeps_names_as_text(page, workspace, open_offline):
    run = awkward_run(workspace)
    finished_run(workspace, "<u>other", generations=1)
    path = open_offline(open_run(run.name), control="<u>other")
    assert path.stat().st_size < 4_000_000
    expect(page.locator("h1")).to_have_text(run.name)
    expect(page.locator("b, i, u")).to_have_count(0)
    expect(page.locator("svg", has_text="control: <u>other").first).to_be_visible()
    best, when = min((result.best_fitness, result.generation) for result in run.results())
    expect(page.locator("body")).to_contain_text(f"fitness {best:.5g}")
    about_descent = re.compile(rf"The run's best, program \d+ of generation {when}, .* founder")
    expect(page.locator("body")).to_contain_text(about_descent)
    expect(page.locator("body")).to_contain_text("An edge is a statistical dependency")

    player = page.frame_locator("iframe")
    expect(player.locator(".gtitle")).to_contain_text("generation 0")
    player.locator("#slider").fill("2")
    expect(player.locator(".gtitle")).to_contain_text("generation 10")
    assert fits_a_phone(page)
    page.emulate_media(media="print")
    expect(page.locator("iframe")).to_be_hidden()
    expect(page.locator(".on-paper svg")).to_be_visible()
    expect(page.locator(".on-paper svg")).to_contain_text("generation 10")


def test_a_studys_report_has_the_outcomes_and_best_programs(page, workspace, open_offline):
    study = finished_study(workspace)
    open_offline(open_study(study.name), target=1000, baseline="mutation")
    rows = page.locator("table").first.locator("tbody tr")
    expect(rows).to_have_text([re.compile(r"^crossover2100%"), re.compile("^mutation.*baseline")])
    for slot in study.finished:
        best = min(result.best_fitness for result in slot.run.results())
        expect(page.locator("figure", has_text=slot.run.name)).to_contain_text(f"{best:.5g}")
    expect(page.locator(".formula")).to_have_count(4)
    assert fits_a_phone(page)
