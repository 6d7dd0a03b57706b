"""Packed runs and studies."""

import io
import json
import re
import zipfile

import numpy as np
import pytest

from gpgm_core import open_run, open_study
from gpgm_core.measures import bounds
from gpgm_core.workspace.store import Workspace

from .support import SMALL, finished_run, finished_study, flags, stored_files


def test_a_study_and_a_run_arrive_whole_and_replace_nothing(cli, workspace, tmp_path):
    finished_study(workspace, generations=2)
    sent, theirs = finished_run(workspace), Workspace(tmp_path / "theirs")
    own = finished_run(theirs, seed=5)
    for name in ("study", "small", "small"):
        cli("pack", name, "--out=p.zip")
        cli("unpack", "p.zip", f"--workspace={theirs.root}")
    cli("study", "--name=study", "--runs=3", "--workers=1")
    cli("pack", "study", "--out=p.zip")
    cli("unpack", "p.zip", f"--workspace={theirs.root}")
    assert open_study("study", theirs.root).table("edges") == open_study("study").table("edges")
    assert stored_files(theirs.run("small-2")) == stored_files(sent)
    assert (theirs.run("small"), len(theirs.runs())) == (own, 8)
    assert open_run("small-2", theirs.root).table("samples")["fitness"]


def test_copies_of_a_study_that_grew_apart_never_displace_each_others_runs(cli, workspace):
    def grow(where, *options):
        cli("study", "--name=study", "--workers=1", f"--workspace={where}", *options)

    study = finished_study(workspace, runs=1, generations=1)
    cli("pack", "study", "--out=p.zip")
    cli("unpack", "p.zip", "--workspace=theirs")
    for where in ("theirs", workspace.root):
        grow(where, "--runs=2")
    ours = study.now().slots()
    cli("pack", "study", "--out=p.zip", "--workspace=theirs")
    cli("unpack", "p.zip")
    assert (study.now().slots(), len(workspace.runs())) == (ours, 4)

    for where, population in (("theirs", 60), (workspace.root, 30)):
        grow(
            where,
            "--treatment=no-operators",
            *flags(SMALL | {"generations": 1, "population": population}),
        )
    ours = study.now().slots()
    cli("pack", "study", "--out=p.zip", "--workspace=theirs")
    assert "other settings or data for 'no-operators'" in cli("unpack", "p.zip", fails=True)
    cli("pack", "study-no-operators-seed0", "--out=p.zip", "--workspace=theirs")
    cli("unpack", "p.zip")
    assert study.now().slots() == ours
    assert open_run("study-no-operators-seed0-2").settings["population"] == 60


def test_a_run_that_comes_back_under_another_name_is_known_by_it(cli, workspace):
    first = finished_run(workspace, generations=1)
    cli("pack", "small", "--out=p.zip")
    workspace.delete(first)
    second = finished_run(workspace, generations=2)
    cli("unpack", "p.zip")
    assert (workspace.run("small"), workspace.run("small-2")) == (second, first)


def with_arrays(**arrays):
    def change(content):
        with np.load(io.BytesIO(content)) as stored:
            np.savez(changed := io.BytesIO(), **dict(stored) | arrays)
        return changed.getvalue()

    return change


def with_fields(**fields):
    return lambda content: json.dumps(json.loads(content) | fields).encode()


@pytest.mark.parametrize(
    ("ending", "change", "message"),
    [
        ("../escape.json", None, "did not make this"),
        ("runs/a-00000000/code.py", None, "did not make this"),
        ("workspace.json", with_fields(format=2), "has format 2.*Upgrade"),
        ("0001.npz", with_arrays(fitness=np.array([object()])), "0001.npz is damaged"),
        (
            "0001.npz",
            with_arrays(
                nodes=np.zeros(3, np.uint8), sizes=np.array([3]), members=np.zeros(200, int)
            ),
            "0001.npz is damaged",
        ),
        ("0001.npz", with_arrays(members=np.full(200, 10**6)), "0001.npz is damaged"),
        ("0001.json", with_fields(edges=[[0, 99, 1, True, True]]), "0001.json is damaged"),
        ("run.json", with_fields(created="2020-01-01T00:00:00"), "run.json is damaged"),
        ("outline.json", with_fields(steps=["one"]), "outline.json is damaged"),
        ("bounds/0001.json", with_fields(bound="high"), "0001.json is damaged"),
        ("run.json", with_fields(recipe={"source": {"kind": "new"}}), "later gpgm. Upgrade"),
        (
            "run.json",
            with_fields(member={"study": "../..", "treatment": "a", "seed": 0}),
            "run.json is damaged",
        ),
    ],
)
def test_a_file_that_is_not_ours_is_refused_whole(
    cli, workspace, tmp_path, ending, change, message
):
    finished_run(workspace, generations=1).save_record(bounds.MEASURE, 1, bounds.Bound(bound=0))
    cli("pack", "small", "--out=p.zip")
    with zipfile.ZipFile("p.zip") as good, zipfile.ZipFile("bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(
                name,
                change(good.read(name)) if change and name.endswith(ending) else good.read(name),
            )
        if not change:
            bad.writestr(ending, "{}")
    assert re.search(message, cli("unpack", "bad.zip", "--workspace=theirs", fails=True))
    assert [path.name for path in (tmp_path / "theirs").rglob("*") if path.is_file()] == [
        "workspace.json"
    ]
