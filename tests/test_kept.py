"""Further numbers for each individual, as curves and columns."""

import math
import statistics

import pytest
from scipy import stats

from gpgm_core import open_run, open_study
from gpgm_core.analysis.kept import summed_up
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exports import study_report
from gpgm_core.jobs.recorder import Recorder
from gpgm_core.viewing.view import View
from gpgm_core.workspace import digests, kept_columns
from gpgm_core.workspace.run import Run

from .kept_runs import MARKUP, PROGRAMS, individuals, kept_run, kept_study, population
from .support import read_csv, texts, wait_for

STUDY = {"a1": [], "a2": ["test"], "a3": ["test"], "b1": [MARKUP, "test"], "b2": ["test"]}


def of_best(rows, name, pick=min):
    known = [row for row in rows if math.isfinite(row["fitness"])]
    value = pick(known, key=lambda row: row["fitness"]).get(name, math.nan)
    return value if math.isfinite(value) else None


def median(rows, name):
    known = [row[name] for row in rows if not math.isnan(row.get(name, math.nan))]
    return statistics.median(known) if known else None


@pytest.mark.parametrize("pick", [min, max])
def test_a_runs_columns_are_those_of_its_individuals(workspace, pick):
    names = {0: ["test"], 2: ["test", "size"], 7: ["size"]}
    rows = {number: individuals(1, number, names[number]) for number in names}
    kept_run(workspace, "r", rows, higher_is_better=pick is max)
    run = open_run("r")
    summary = run.table("summary")
    assert list(summary)[-4:] == ["best_test", "median_test", "best_size", "median_size"]
    for name in ("test", "size"):
        expected = {
            "generation": [0, 2, 7],
            f"best_{name}": [of_best(each, name, pick) for each in rows.values()],
            f"median_{name}": [median(each, name) for each in rows.values()],
        }
        assert run.table("kept", column=name) == expected
        assert expected.items() <= summary.items()
    assert run.table("summary", generation=2)["median_size"] == [median(rows[2], "size")]

    programs = run.table("programs", generation=2)
    assert list(programs)[-3:] == ["program", "test", "kept_size"]
    for text, value in zip(programs["program"], programs["kept_size"], strict=True):
        copies = [row for row in rows[2] if row["text"] == text]
        assert (value if math.isfinite(value) else None) == of_best(copies, "size", pick)
    with pytest.raises(GpgmError, match=r"no kept column 'tset'\. It has 'test', 'size'"):
        run.table("kept", column="tset")


@pytest.mark.parametrize(
    ("fitness", "values", "expected"),
    [
        ([math.nan] * 3, [1, 2, 9], "Kept(best=nan, median=2.0)"),
        ([-math.inf, 2, 1], [5, 6, 7], "Kept(best=7.0, median=6.0)"),
        ([0, 1, 2], [math.inf, math.inf, 1], "Kept(best=nan, median=nan)"),
        ([0, 1, 2], [math.nan, -math.inf, math.inf], "Kept(best=nan, median=nan)"),
        ([1, 0, 0], [1, 2, 3], "Kept(best=3.0, median=2.0)"),  # x is listed first
    ],
)
def test_unknown_infinite_and_tied_values(fitness, values, expected):
    rows = [
        {"text": text, "fitness": error, "test": value}
        for text, error, value in zip("xyx", fitness, values, strict=True)
    ]
    assert repr(summed_up(population(rows), False)["test"]) == expected


def test_a_column_has_a_control_and_a_scale_and_its_name_stays_text(workspace, cli):
    rows = {number: individuals(0, number, [MARKUP]) for number in (0, 4)}
    run = kept_run(workspace, "r", rows)
    kept_run(workspace, "control", {4: individuals(1, 4, [MARKUP])})
    kept_run(workspace, "plain", {0: individuals(2, 0, [])})
    assert figure_of(run, "kept", View(), (600, 400)).y.log
    assert not figure_of(run, "kept", View(scale="linear"), (600, 400)).y.log
    controlled = open_run("r").table("kept", control="control")
    assert controlled[f"control_median_{MARKUP}"] == [
        None,
        median(individuals(1, 4, [MARKUP]), MARKUP),
    ]
    cli("export", "r", "kept", "--control=plain", "--out=k.svg")
    assert {MARKUP, "the control, plain, has no such values"} <= set(texts("k.svg"))
    cli("export", "r", "programs", "--out=p.csv")
    assert f"'{MARKUP}" in read_csv("p.csv")[0]
    with pytest.warns(UserWarning, match="--keep"):
        assert open_run("plain").table("kept") == {"generation": [0]}


def test_a_run_without_kept_columns_reads_no_programs_for_them(workspace, monkeypatch):
    run = kept_run(workspace, "plain", {0: individuals(0, 0, [])})
    monkeypatch.delattr(Run, "population")
    assert kept_columns.read_kept(run, [0]) == {}


def test_a_study_lines_up_draws_and_tests_its_runs_columns(workspace, monkeypatch):
    rows = kept_study(workspace, STUDY)
    study = open_study("study")
    summary = study.table("summary")
    assert list(summary)[-4:] == ["best_test", "median_test", f"best_{MARKUP}", f"median_{MARKUP}"]
    places = list(zip(summary["run"], summary["generation"], strict=True))
    for name in ("test", MARKUP):
        assert summary[f"best_{name}"] == [of_best(rows[run][at], name) for run, at in places]

    digests.kept.cache_clear()
    monkeypatch.delattr(digests, "read_kept")  # from here on, the digests must do
    first = [median(rows[run][2], "test") for run in ("a2", "a3")]
    second = [median(rows[run][2], "test") for run in ("b1", "b2")]
    curve = study.table("median-kept", column="test", treatment="a")
    assert (curve["runs"][2], curve["mean"][2]) == (2, pytest.approx(statistics.mean(first)))
    tests = study.table("differences", measure="median-test")
    assert tests["second_median"] == [pytest.approx(statistics.median(second))]
    assert tests["p"] == [pytest.approx(stats.mannwhitneyu(first, second).pvalue)]

    by_level = study.table("kept", column=MARKUP, treatment="b", align="best-fitness")
    for level, value in zip(by_level["fitness"], by_level["mean"], strict=True):
        reached = [each for each in rows["b1"].values() if of_best(each, "fitness") <= level]
        assert value == (of_best(reached[0], MARKUP) if reached else None)

    for what in ("differences", "summary"):
        with pytest.raises(GpgmError, match=r"one of .*best_fitness.*best_test, median_test"):
            study.table(what, measure="best_tset")
    with pytest.raises(GpgmError, match="best_ or median_ before"):
        study.table("differences", measure="test")


def test_a_report_has_each_column(workspace, monkeypatch):
    kept_study(workspace, {"a1": [MARKUP], "b1": [MARKUP]})
    monkeypatch.setattr(study_report, "STUDY_CURVES", ["edge-types"])
    page = study_report.report(workspace.study("study"), View(), lambda _: None).decode()
    escaped = "=&lt;b&gt;$x$&lt;/b&gt;, %{y}"
    assert f"<h3>{escaped} of the best</h3>" in page
    assert f"{escaped} of the best, mean" in page
    assert f"Median {escaped}, mean" in page
    assert "<b>" not in page


def test_the_table_of_programs_follows_a_block_and_a_notation(workspace):
    kept_run(workspace, "r", {0: individuals(0, 0, ["test"])})
    run = open_run("r")
    every = run.table("programs")
    holders = run.table("programs", block="(+ x y)")
    assert set(holders["program"]) == {"(+ x y)", "(+ y x)", "(* x (+ x y))"}
    rows = [every["program"].index(text) for text in holders["program"]]
    assert rows == sorted(rows)
    assert holders["number"] == [every["number"][row] for row in rows]
    ordered = run.table("programs", block="(+ y x)", commutative="none", notation="infix")
    assert ordered["program"] == ["y + x"]
    assert run.table("programs", block="(* y x)") == {name: [] for name in every}
    with pytest.warns(UserWarning, match="no block is given"):
        run.table("programs", pool_constants=True)


def test_a_run_without_fitness_has_only_the_median(workspace):
    rows = [row | {"fitness": math.nan} for row in individuals(0, 0, ["test"])]
    figure = figure_of(kept_run(workspace, "r", {0: rows}), "kept", View(), (600, 400))
    assert figure.table["best_test"] == [None]
    assert figure.table["median_test"] == [median(rows, "test")]
    assert "record fitness" in figure.legend[0][0]


def test_an_imported_column_reaches_a_share_and_the_bands(cli, file):
    lines = [f"{number}\t{number**2}\t{PROGRAMS[number % 6]}" for number in range(20)]
    cli("import", file("\n".join(["loss\ttest\tprogram", *lines])), "--keep=test", "--name=r")
    cli("analyse", "r", "--worst=0.25", "--name=worst")
    cli("analyse", "r", "--bands=2", "--name=bands")
    worst = open_run("worst").table("kept")
    assert (worst["best_test"], worst["median_test"]) == ([15**2], [17**2])
    assert open_run("bands").table("kept")["best_test"] == [10**2, 0]


def test_a_growing_recording_shows_its_new_generations_and_columns(workspace):
    rows = [individuals(0, 0, []), individuals(0, 1, ["test"])]
    recorder = Recorder(workspace, "live", "test", {})
    for count, expected in ((1, None), (2, [None, median(rows[1], "test")])):
        recorder.add(population(rows[count - 1]), higher_is_better=False)
        wait_for(lambda count=count: len(workspace.run("live").finished()) == count)
        assert open_run("live").table("summary").get("median_test") == expected
    recorder.close()
    assert open_run("live").wait().table("summary")["median_test"] == expected
