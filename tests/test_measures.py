"""A measure that is declared in one file is found everywhere."""

import json
import math
import shutil
import subprocess
import zipfile

import pytest

from gpgm_core import open_run
from gpgm_core.analysis.measure import Column, Measure, Record
from gpgm_core.exports.content import numbers as table_of
from gpgm_core.measures import MEASURES, check_names
from gpgm_core.viewing.view import View
from gpgm_core.workspace.measuring import columns_from, record_of

from .added_measures import gpgm_with_added_measures
from .support import ROOT, SMALL, finished_run, flags, read_csv, read_only, stored_files


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return gpgm_with_added_measures(tmp_path_factory.mktemp("copy"))


@pytest.fixture
def added(command, tmp_path):
    """Runs commands in the copy, all in one process."""

    def call(*commands, prefix=()):
        loop = f"[app.gpgm(each, standalone_mode=False) for each in {list(commands)!r}]"
        script = command[2].replace("app.main()", loop)
        subprocess.run([*prefix, *command[:2], script], cwd=tmp_path, check=True)

    return call


def numbers(path, column):
    return [float(row[column]) for row in read_csv(path)]


def leaf_shares(run):
    shares = []
    for population in map(run.population, run.generations):
        nodes = [node for member in population.members for node in population.program(member)]
        shares.append(sum(node.arity == 0 for node in nodes) / len(nodes))
    return shares


def growths(run):
    distinct = [result.distinct for result in run.results()]
    return [now - distinct[max(0, index - 2)] for index, now in enumerate(distinct)]


def test_it_is_in_the_summary_a_curve_a_study_and_a_packed_run(added, workspace, tmp_path):
    study = ["--name=s", "--runs=2", "--sweep=treatment=crossover,mutation", "--workers=1"]
    added(
        ["run", "--name=r", "--workers=2", *flags(SMALL)],
        ["study", *study, *flags(SMALL)],
        ["pack", "r", "--out=r.zip"],
        ["unpack", "r.zip", "--workspace=theirs"],
        ["export", "r", "summary", "--out=summary.csv"],
        ["export", "r", "growth", "--out=curve.csv"],
        ["export", "r", "leaf-share", "--out=curve.svg"],
        ["export", "r", "largest", "--generation=2", "--out=largest.csv"],
        ["export", "s", "summary", "--out=study.csv"],
        ["export", "s", "leaf-share", "--treatment=mutation", "--out=band.csv"],
        ["export", "s", "differences", "--measure=leaf_share", "--out=tests.csv"],
    )
    run = workspace.run("r")
    assert numbers(tmp_path / "summary.csv", "leaf_share") == pytest.approx(leaf_shares(run))
    assert numbers(tmp_path / "summary.csv", "links") == [len(r.edges) for r in run.results()]
    assert numbers(tmp_path / "curve.csv", "growth") == growths(run)
    assert "Share of nodes" in (tmp_path / "curve.svg").read_text(encoding="utf-8")
    assert numbers(tmp_path / "largest.csv", "nodes") == [run.population(2).sizes.max()]

    shares = [leaf_shares(slot.run) for slot in workspace.study("s").slots()]
    means = [(first + second) / 2 for first, second in zip(*shares[2:], strict=True)]
    header = list(read_csv(tmp_path / "study.csv")[0])
    assert header[-3:] == ["leaf_share", "growth", "links"]
    assert numbers(tmp_path / "study.csv", "leaf_share") == pytest.approx(sum(shares, []))  # noqa: RUF017
    assert numbers(tmp_path / "band.csv", "mean") == pytest.approx(means)
    assert numbers(tmp_path / "tests.csv", "second_median") == pytest.approx(means[-1:])

    packed = zipfile.ZipFile(tmp_path / "r.zip").read(f"runs/{run.id}/leaves/0005.json")
    assert json.loads(packed) == {"leaf_share": pytest.approx(leaf_shares(run)[5])}
    assert (tmp_path / f"theirs/runs/{run.id}/leaves/0005.json").read_bytes() == packed


def test_it_is_kept_by_a_gpgm_that_does_not_know_it(added, cli, workspace, tmp_path):
    run = finished_run(workspace)
    added(["resume", "small", "--workers=1"], ["pack", "small", "--out=r.zip"])
    cli("unpack", "r.zip", "--workspace=theirs")
    assert len(list(tmp_path.glob(f"theirs/runs/{run.id}/leaves/*.json"))) == 6


def test_a_run_of_format_1_gains_it_without_being_learned_again(added, workspace, tmp_path):
    shutil.copytree(ROOT / "tests/format-1", workspace.root)
    run = workspace.run("bred")
    members = [slot.run for slot in workspace.study("study").slots()]
    networks = {path: path.stat().st_ino for path in workspace.root.glob("runs/*/networks/*")}
    added(["export", "bred", "summary", "--out=summary.csv"], ["resume", "study", "--workers=1"])
    assert numbers(tmp_path / "summary.csv", "leaf_share") == pytest.approx(leaf_shares(run))
    for each in (run, *members):
        stored = [json.loads(path.read_bytes()) for path in sorted(each.folder.glob("growth/*"))]
        assert [record["growth"] for record in stored] == growths(each)
    assert networks == {path: path.stat().st_ino for path in networks}


def test_a_read_only_run_gains_it_unsaved(added, workspace, tmp_path):
    run = finished_run(workspace)
    with read_only(workspace) as unprivileged:
        added(["export", "small", "summary", "--out=summary.csv"], prefix=unprivileged)
    assert numbers(tmp_path / "summary.csv", "leaf_share") == pytest.approx(leaf_shares(run))
    assert not (run.folder / "leaves").exists()


def test_a_damaged_record_is_named_and_resuming_drops_it(cli, workspace):
    run = finished_run(workspace)
    expected = open_run("small").table("stability", resamples=2)
    (run.folder / "stability/0005.json").write_text('{"first": [')
    assert "0005.json is damaged" in cli("export", "small", "stability", "--out=s.csv", fails=True)
    cli("resume", "small")
    assert open_run("small").table("stability", resamples=2) == expected


@pytest.mark.parametrize("as_lists", [False, True])
def test_one_more_field_is_no_damage(workspace, as_lists):
    run = finished_run(workspace)
    expected = stored_files(run)[0][5]
    network = json.loads(run.network_path(5).read_bytes())
    edges = [edge | {"sixth": 1} for edge in network["edges"]]
    network["edges"] = [list(edge.values()) for edge in edges] if as_lists else edges
    run.network_path(5).write_text(json.dumps(network | {"later": []}))
    assert run.read_result(5) == expected


def test_an_unknown_export_is_refused(workspace):
    with pytest.raises(ValueError, match="no export called 'probability'"):
        table_of(finished_run(workspace), "probability", View(position=1))


class Halves(Record):
    half: float
    later: float = 0


def halves(compute=lambda inputs: Halves(half=0.5, later=7), **changes):
    declared = {"name": "halves", "columns": (Column("half", "Half", "", "half"),)} | changes
    return Measure(about="halves", order=100, record=Halves, compute=compute, **declared)


def test_a_field_that_is_added_later_is_computed_for_old_records(workspace):
    run = finished_run(workspace)
    (run.folder / "halves").mkdir()
    (run.folder / "halves/0005.json").write_text('{"half": 0.5}')
    assert record_of(run, halves(), 5).later == run.record(halves(), 5).later == 7


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_value_that_is_not_finite_is_an_empty_cell_and_no_damage(workspace, value):
    run = finished_run(workspace)
    measure = halves(lambda inputs: Halves(half=value))
    assert columns_from(run, measure, [5]) == {"half": [None]}
    assert not math.isfinite(run.record(measure, 5).half)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "two_halves"}, "needs a name like"),
        ({"name": "networks"}, "name 'networks', which is taken"),
        ({"name": "twins"}, "name 'twins', which is taken"),
        ({"columns": Column("half", "", "", "half")}, "a tuple of Columns"),
        ({"text_columns": ("whole",)}, "its record lacks it"),
        ({"text_columns": ("half",)}, "column 'half', which is taken"),
        ({"edge_columns": {"strength": max}}, "edge column 'strength', which is taken"),
    ],
)
def test_a_mistaken_declaration_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        check_names([*MEASURES.values(), halves(**changes)])
