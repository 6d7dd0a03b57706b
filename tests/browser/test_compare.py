import csv
import os
import re

import pytest
from playwright.sync_api import expect

from gpgm_core import open_study
from gpgm_core.exports.catalogue import STUDY_CATALOGUE
from gpgm_core.workspace.files import write_atomically

from ..kept_runs import add_kept_column
from ..support import finished_study
from .explorer import button, choose, click_at, curves, download, hide_curves, open_tab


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
    open_tab(page, "Networks")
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
        expect(page.locator("#type-parent .cursor")).to_have_attribute("data-generation", str(step))

    hide_curves(page, but="#edge-quantity, #fitness, #type-parent")
    page.goto(address + "compare?edges=all&tab=networks")
    expect_step(5)
    page.locator("#slider [role=slider]").press("ArrowLeft")
    expect_step(4)
    expect(page).to_have_url(re.compile("generation=4"))
    page.locator("#slider [role=slider]").press("End")
    expect(page).to_have_url(re.compile("generation=5"))
    choose(page, "#min_share", "In ≥ 90% of runs")
    page.locator(".chip[data-value=parent]").click()
    expect_step(5, min_share=0.9, hide="parent")

    open_tab(page, "Curves")
    expect(page).to_have_url(re.compile("tab=curves"))  # Its other options would open Networks.
    click_at(page, "edge-quantity", 2, 10)
    expect(page.locator("#fitness .cursor")).to_have_attribute("data-generation", "2")
    page.get_by_text("Display", exact=True).click()
    button(page, "Medians").click()
    expect(page.locator("#fitness-title")).to_contain_text("median")
    open_tab(page, "Tests")
    expect(page.locator("#differences .pairs")).to_be_visible()
    expect(page.locator("#differences")).not_to_contain_text("thin lines")
    choose(page, "#measure", "Program size")
    expect(page.locator("#differences")).to_contain_text(
        f"{stored.table('differences', measure='mean_size', generation=2)['first_median'][0]:.4g}"
    )
    choose(page, "#align", "By best fitness")
    expect(page.locator("#differences-title")).to_contain_text("at best fitness")
    open_tab(page, "Networks")
    expect_step(20, min_share=0.9, hide="parent", align="best-fitness")


def test_a_runs_value_opens_the_generation_that_has_it(page, address, workspace):
    stored = open_study(finished_study(workspace).name)
    level = 20
    fitness = stored.table("fitness", align="median-fitness")["fitness"][level]
    reached = {}  # the generation in which each run reaches the level, and its size then
    for runs in stored.runs.values():
        for run in runs:
            summary = run.table()
            good = [
                row for row, median in enumerate(summary["median_fitness"]) if median <= fitness
            ]
            if good:
                reached[run.name] = (good[0], summary["mean_size"][good[0]])
    name = max(reached, key=lambda name: reached[name][1])
    generation, size = reached[name]
    assert 0 < generation < 5
    of_the_run = re.compile(rf"/\?beyond_shape=true&generation={generation}&run={name}")

    hide_curves(page, but="#tested")
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(
        address + "compare?singles=true&beyond_shape=true&measure=mean_size&align=median-fitness"
    )
    link = page.get_by_role("link", name=name)
    expect(link).to_have_text(f"{size:.3g}")
    assert page.locator(".toolbar").bounding_box()["height"] < 50
    assert page.locator(".toolbar > .muted").evaluate(
        "about => about.scrollWidth <= about.clientWidth"
    )
    link.click()
    expect(page).to_have_url(of_the_run)
    page.go_back()
    expect(page.locator("#tested .cursor")).to_be_attached()
    click_at(page, "tested", level, size)
    expect(page).to_have_url(of_the_run)


def test_a_page_keeps_to_the_runs_that_were_finished_when_it_opened(page, address, workspace):
    late = finished_study(workspace, generations=1).finished[0].run
    network = late.network_path(1)
    content = network.read_bytes()
    network.unlink()
    os.utime(late.folder.parent)  # The study must list its runs again.
    hide_curves(page)
    page.goto(address + "compare")
    expect(page.locator("#fitness-legend")).to_contain_text("crossover (1 run)")

    write_atomically(network, content)
    expect(page.get_by_role("link", name="Show 1 more run")).to_be_visible()
    choose(page, "#edges", "All edges")
    open_tab(page, "Networks")
    expect(page.locator("#network-title")).to_contain_text("from 1 run")
    open_tab(page, "Tests")
    expect(page.locator("#members a")).to_have_count(3)
    rows = csv.DictReader(
        download(page, "fitness.csv", by_mouse=False)[1].decode("utf-8-sig").splitlines()
    )
    assert {row["runs"] for row in rows if row["treatment"] == "crossover"} == {"1"}
    page.get_by_role("link", name="Show 1 more run").click()
    expect(page.locator("#members a")).to_have_count(4)
    choose(page, "#edges", "Informative")
    expect(page.locator("#differences")).to_contain_text("the thin lines below")


@pytest.mark.filterwarnings("ignore:The option .* has no effect")
def test_a_studys_exports_download(page, address, workspace, tmp_path):
    study = finished_study(workspace)
    add_kept_column(study.finished[0].run)
    stored = open_study(study.name)
    hide_curves(page, but="#inert")
    page.goto(address + "compare?generation=1&average=median&edges=all")
    expect(page.locator("#inert .cursor")).to_have_attribute("data-generation", "1")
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
    expect(page.locator("svg")).to_have_count(16)


def test_the_outcomes_follow_their_target_and_baseline(page, address, workspace, tmp_path):
    study = open_study(finished_study(workspace).name)
    hide_curves(page, but=None)
    page.goto(address + "compare?tab=tests")
    page.get_by_label("Target fitness").fill("9")
    expect(page.locator("#outcomes")).to_contain_text("Reached ≤ 9")
    page.get_by_label("Target fitness").fill("low")
    expect(page.locator("#outcomes")).to_contain_text("Target should be")
    page.get_by_label("Target fitness").fill("")
    choose(page, "#outcomes-baseline", "Against mutation")
    expect(page.locator("#outcomes")).to_contain_text("a run of 'mutation'")
    study.export("outcomes", tmp_path / "o.tex", baseline="mutation")
    assert download(page, "outcomes.tex")[1] == (tmp_path / "o.tex").read_bytes()
