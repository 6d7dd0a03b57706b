"""Damaged files are made again or named, and a deletion says what else it harms."""

import json
import os
import pickle
import zipfile
from pathlib import Path

import pytest

from callbacks.runs import listing
from gpgm_core.computing.mending import mend
from gpgm_core.creating.deriving import derive
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace import archives
from gpgm_core.workspace.damage import DamagedError

from .support import finished, finished_run, finished_study, new_run, stored_files

ONE = "--workers=1"


def cut(path, length=40):
    """Cut a file off, and return what it held. A hard link to it stays whole."""
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[:length])
    return content


@pytest.fixture
def imported(cli, file, workspace):
    rows = [f"{g},{i},(+ x{i % 2} x{i % 3})" for g in (0, 5) for i in range(9)]
    file("\n".join(["generation,fitness,program", *rows]), "mine.csv")
    cli("import", "mine.csv", ONE)
    return workspace.run("mine")


@pytest.mark.parametrize("settings", [{}, {"generations": 1, "positions": 5}])
def test_a_bred_runs_outline_is_made_again(cli, workspace, settings):
    run = finished_run(workspace, **settings)
    whole = cut(run.outline_path)
    assert "gpgm resume small" in cli("export", "small", "summary", "--out=s.csv", fails=True)
    assert "is finished" in cli("resume", "small", ONE)
    assert run.outline_path.read_bytes() == whole


@pytest.mark.parametrize("flag", ["--distinct", "--bands=2"])
def test_an_analysis_is_restored_from_its_origin(cli, workspace, imported, flag):
    cli("analyse", "mine", flag, "--name=again", ONE)
    run = workspace.run("again")
    expected = stored_files(run)
    cut(run.population_path(run.generations[-1]))
    whole = cut(run.outline_path)
    cli("resume", "again", ONE)
    assert run.outline_path.read_bytes() == whole
    assert stored_files(run) == expected


def test_an_imports_outline_is_made_again_without_its_source(cli, imported):
    expected = imported.outline
    cut(imported.outline_path)
    cli("resume", "mine", ONE)
    assert imported.now().outline.model_copy(update={"warnings": expected.warnings}) == expected


def test_an_imported_population_is_named_and_read_again(cli, file, imported):
    expected = stored_files(imported)
    cut(imported.population_path(5))
    message = cli("resume", "mine", ONE, fails=True)
    assert "0005.npz. To read mine.csv again" in message
    assert "is finished" not in message
    file("program\nx", "other.csv")
    assert "other files" in cli("resume", "mine", "--source=other.csv", ONE, fails=True)
    cli("resume", "mine", "--source=mine.csv", ONE)
    assert stored_files(imported) == expected


@pytest.mark.parametrize(("name", "length"), [("run", 0), ("run", 60), ("outline", 40)])
def test_an_unreadable_run_is_told_from_another_and_deleted(cli, workspace, name, length):
    first, second = new_run(workspace, "first"), new_run(workspace, "second")
    for run in (first, second):
        cut(run.folder / f"{name}.json", length)
    for own, other in (("first", "second"), ("second", "first")):
        message = cli("export", own, "summary", "--out=s.csv", fails=True)
        assert f"{own}-" in message
        assert f"{other}-" not in message
    cli("delete", "first", "--yes")
    assert (first.folder.exists(), second.folder.exists()) == (False, True)
    cli("delete", second.id, "--yes")
    assert not second.folder.exists()


def test_an_impossible_edge_and_a_partial_file_are_cleared(cli, workspace):
    run = finished_run(workspace)
    path = run.network_path(5)
    whole = path.read_bytes()
    path.write_text(json.dumps(json.loads(whole) | {"edges": [[0, 99, 1, True, True]]}))
    partial = path.with_name(".0123.partial")
    partial.touch()
    os.utime(partial, (0, 0))
    assert "0005.json is damaged" in cli("export", "small", "edges", "--out=e.csv", fails=True)
    cli("resume", "small", ONE)
    assert path.read_bytes() == whole
    assert not partial.exists()


@pytest.mark.parametrize("pattern", ["chains/0-*.npz", "summary.json"])
def test_a_sampling_is_mended(cli, workspace, pattern):
    sampling = finished(workspace, create_sampling, "s", None, {"iterations": 20})
    expected = sampling.stretches(0)[0].log_likelihood.tolist()
    best = sampling.summary().best_log_likelihood
    cut(next(sampling.folder.glob(pattern)))
    cli("resume", "s", ONE)
    assert sampling.stretches(0)[0].log_likelihood.tolist() == expected
    assert sampling.summary().best_log_likelihood == best


def test_a_study_mends_its_run_and_does_not_breed_another(cli, workspace):
    run = finished_study(workspace, runs=1, generations=1).slots()[0].run
    whole = cut(run.outline_path)
    cli("resume", "study", ONE)
    assert run.outline_path.read_bytes() == whole
    assert len(workspace.runs()) == 2


def test_deleting_warns_of_what_needs_the_run(cli, workspace):
    run = finished_run(workspace)
    cli("study", "--name=both", "--group=kept=small", ONE)
    derive(workspace, "bands", [run], {"bands": 2})
    message = cli("delete", "small", fails=True)  # nobody confirms
    assert "Study 'both' is left with no run in 'kept'." in message
    assert "Run 'bands' has yet to pool" in message
    assert "Warning" not in cli("delete", "small", "both", "bands", "--yes")


def test_any_damage_to_a_zips_directory_is_named(workspace, tmp_path):
    path = tmp_path / "p.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("workspace.json", '{"format": 1}')
    whole = path.read_bytes()
    for place in range(whole.index(b"PK\1\2"), len(whole)):
        for value in (12, 14, 255):  # the first two mean bzip2 and LZMA
            path.write_bytes(whole[:place] + bytes([value]) + whole[place + 1 :])
            with pytest.raises(GpgmError, match=r"p\.zip"):
                archives.unpack(workspace, path)


def test_the_advice_crosses_between_processes():
    error = pickle.loads(pickle.dumps(DamagedError(Path("runs/a-1/run.json"))))
    assert str(error).endswith("gpgm delete a-1")


def test_a_chains_windows_are_cut_again(cli, workspace):
    finished(workspace, create_sampling, "s", None, {"iterations": 20})
    cli("analyse", "s", "--windows=2", "--name=w", ONE)
    run = workspace.run("w")
    expected = stored_files(run)
    cut(run.population_path(2))
    whole = cut(run.outline_path)
    cli("resume", "w", ONE)
    assert run.outline_path.read_bytes() == whole
    assert stored_files(run) == expected


def test_a_table_is_named_and_taken_from_another_copy(cli, file, workspace):
    file("x,y\n" + "\n".join(f"{x},{x * x}" for x in range(9)), "t.csv")
    command = ["run", "--data=t.csv", "--population=20", "--generations=1", "--max-depth=3", ONE]
    cli(*command, "--name=a")
    path = workspace.run("a").folder / "data.json"
    whole = cut(path)
    assert "has lost its copy of t.csv" in cli("resume", "a", ONE, fails=True)
    cli(*command, "--name=b")
    cli("resume", "a", ONE)
    assert path.read_bytes() == whole


def test_the_dashboard_offers_to_delete_what_it_cannot_read(workspace):
    run = new_run(workspace, "first")
    cut(run.manifest_path)
    assert run.id in str(listing._unreadable_row(workspace.unreadable()[0]))
    found = listing._job_with_id(workspace, run.id)
    assert listing._deletion_question(workspace, found).startswith("Delete “first”")


def test_deleting_a_study_for_its_damage_keeps_its_runs(cli, workspace):
    study = finished_study(workspace)
    runs = {run.name for run in workspace.runs()}
    cut(study.manifest_path)
    assert "but not its runs" in cli("resume", "study", fails=True)
    cli("delete", study.id, "--yes")
    assert {run.name for run in workspace.runs()} == runs
    assert "is finished" in cli("resume", min(runs), ONE)


def test_a_run_that_another_process_is_on_is_left_alone(workspace):
    run = finished_run(workspace)
    run.network_path(5).unlink()  # as just after its records were written
    queue = Queue(workspace)
    with queue._board.lock(run.id):
        assert mend(run, (), queue.is_being_computed) == []
    assert (run.folder / "twins/0005.json").exists()
