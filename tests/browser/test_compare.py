import re

import pytest
from playwright.sync_api import expect

from gpgm_core import open_study
from gpgm_core.exports.catalogue import STUDY_CATALOGUE

from ..kept_runs import add_kept_column
from ..support import finished_study
from .explorer import button, choose, click_at, curves, download, hide_curves


def test_a_study_is_estimated_started_and_watched_from_its_form(page, address, workspace):
    hide_curves(page, but=None)
    page.goto(address + "compare")
    expect(page.locator(".notice")).to_contain_text("no studies yet")
    page.goto(address + "runs?form=study")
    expect(page.locator("#estimate")).to_contain_text(
        re.compile(r"'paper': 4 treatments by 30 seeds.*about \d+")
    )
    for name in ("mutation", "no-operators", "no-selection"):
        page.get_by_text(name, exact=True).click()
    page.get_by_text("Sweep a setting").click()
    for label, value in {
        "Runs": "2",
        "Population": "50",
        "Generations": "2",
        "Settings to sweep": "max-depth = 2, 3",
    }.items():
        page.get_by_label(label).first.fill(value)
    expect(page.locator("#estimate")).to_contain_text("2 treatments by 2 seeds")
    button(page, "Start study").click()
    expect(page.locator(".run")).to_have_count(2)
    page.locator("#study-message a").click()
    expect(page.locator("#study-status")).to_contain_text("finished")
    expect(page.locator("#network-title")).to_contain_text("crossover, max depth 2, generation 2")
    assert len(workspace.study("study").slots()) == 4


def test_treatments_are_compared_on_one_slider_and_lead_to_their_runs(page, address, workspace):
    stored = open_study(finished_study(workspace, runs=3).name)

    def expect_step(step, **view):
        for graph, treatment in (("network", "crossover"), ("network-1", "mutation")):
            edges = len(
                stored.table("network", treatment=treatment, generation=step, **view)["share"]
            )
            expect(page.locator(f"#{graph}-title")).to_contain_text(f": {edges} edges")
            expect(curves(page, graph)).to_have_count(edges)
        expect(page.locator("#edge-quantity .cursor")).to_have_attribute(
            "data-generation", str(step)
        )

    hide_curves(page, but="#edge-quantity, #fitness, #program-size")
    page.goto(address + "compare?edges=all")
    expect_step(5)
    page.locator("#slider [role=slider]").press("ArrowLeft")
    expect_step(4)
    click_at(page, "edge-quantity", 2, 10)
    expect_step(2)
    choose(page, "#min_share", "In ≥ 90% of runs")
    page.locator(".chip[data-value=parent]").click()
    expect_step(2, min_share=0.9, hide="parent")
    choose(page, "#measure", "Program size")
    expect(page.locator("#differences")).to_contain_text(
        f"{stored.table('differences', measure='mean_size', generation=2)['first_median'][0]:.4g}"
    )
    button(page, "Medians").click()
    expect(page.locator("#fitness-title")).to_contain_text("median")
    choose(page, "#align", "By best fitness")
    expect_step(20, min_share=0.9, hide="parent", align="best-fitness")
    expect(page.locator("#differences-title")).to_contain_text("at best fitness")

    page.goto(address + "compare?singles=true&generation=1&beyond_shape=true")
    expect_step(1, beyond_shape=True)
    page.get_by_role("link", name="study-mutation-seed2").click()
    expect(page).to_have_url(
        re.compile(r"/\?beyond_shape=true&generation=1&run=study-mutation-seed2")
    )
    page.go_back()
    expect(page.locator("#program-size .cursor")).to_be_attached()
    sizes = {run.name: run.table()["mean_size"][4] for runs in stored.runs.values() for run in runs}
    click_at(page, "program-size", 4, max(sizes.values()))
    expect(page).to_have_url(
        re.compile(f"beyond_shape=true&generation=4&run={max(sizes, key=sizes.get)}")
    )


@pytest.mark.filterwarnings("ignore:The option .* has no effect")
def test_a_studys_exports_download(page, address, workspace, tmp_path):
    study = finished_study(workspace)
    add_kept_column(study.finished[0].run)
    stored = open_study(study.name)
    page.goto(address + "compare?generation=1&average=median&edges=all")
    expect(page.locator("#differences-title")).to_contain_text("generation 1")
    expect(page.locator("#program-size .cursor")).to_be_attached()
    assert {
        f"{what}.{end}" for what, entry in STUDY_CATALOGUE.items() for end in entry.formats
    } == set(
        page.locator("[data-export]").evaluate_all("all => all.map(each => each.dataset.export)")
    )
    for what, view in (
        ("network", {"generation": 1}),
        ("differences", {"generation": 1}),
        ("fitness", {}),
    ):
        stored.export(what, tmp_path / "x.csv", average="median", **view)
        assert download(page, f"{what}.csv")[1] == (tmp_path / "x.csv").read_bytes()
    (tmp_path / "report.html").write_bytes(download(page, "report.html")[1])
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("svg")).to_have_count(15)
