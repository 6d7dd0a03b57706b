"""Finished work is never lost, and one bad thing never hides the rest."""

import errno
import os
import random
import shutil
import subprocess
import urllib.request

import diskcache
import pytest

from gpgm_core import GpgmError, open_run
from gpgm_core.creating.runs import create_evolved
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.study_requests import StudyRequest

from . import soak
from .support import (
    GPGM,
    SMALL,
    finished_run,
    finished_study,
    flags,
    read_only,
    serving,
    stored_files,
    wait_for,
    workers_of,
)

pytestmark = pytest.mark.processes


@pytest.mark.parametrize(
    ("kind", "victim"), [("run", "server"), ("study", "command"), ("sampling", "worker")]
)
@pytest.mark.long
def test_a_kill_at_a_random_moment_changes_nothing(workspace, tmp_path, kind, victim):
    found, _ = soak.interrupted(kind, victim, workspace.root, random.Random(kind))
    assert found == soak.uninterrupted(kind, tmp_path / "calm")


def test_a_full_disk_stops_a_run_with_one_message_and_it_resumes(cli, workspace, monkeypatch):
    writes, sync = iter(range(8)), os.fsync

    def filling(file):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        assert "No space left" in cli("run", "--name=r", "--workers=1", *flags(SMALL), fails=True)
    assert 0 < len(workspace.run("r").finished()) < 6
    cli("resume", "r", "--workers=1")
    assert stored_files(workspace.run("r")) == stored_files(finished_run(workspace))


def test_a_read_only_workspace_can_be_seen_but_not_added_to(workspace, tmp_path):
    finished_run(workspace)
    with read_only(workspace) as unprivileged:
        command = [*unprivileged, *GPGM]
        refusal = subprocess.run([*command, "run", *flags(SMALL)], capture_output=True, text=True)
        assert (refusal.returncode, refusal.stderr[:24]) == (1, "Error: Permission denied")
        with (
            serving(workspace, command) as address,
            urllib.request.urlopen(f"{address}figure/network?run=small") as answer,
        ):
            assert b"Generation 5" in answer.read()


@pytest.mark.parametrize("name", ["networks/0002.json", "populations/0005.npz"])
def test_a_damaged_file_is_named_and_resuming_makes_it_again(cli, workspace, name):
    run = finished_run(workspace)
    expected = stored_files(finished_run(workspace, "sound"))
    (run.folder / name).write_bytes((run.folder / name).read_bytes()[:40])
    with pytest.raises(GpgmError, match=f"{name[-8:]} is damaged"):
        open_run("small").table("programs" if "pop" in name else "summary")
    assert open_run("sound").table()["edges"]
    cli("resume", "small", "--workers=1")
    assert stored_files(run) == expected


@pytest.mark.long
def test_jobs_go_on_when_their_records_are_deleted(workspace):
    queue = Queue(workspace)
    queue.submit(first := create_evolved(workspace, "first", SMALL | {"generations": 100}), 1)
    wait_for(first.finished)
    shutil.rmtree(workspace.root / "jobs", ignore_errors=True)
    assert queue.status(first).state in ("running", "finished")
    queue.submit(second := create_evolved(workspace, "second", SMALL), 1)
    wait_for(lambda: queue.status(first).state == queue.status(second).state == "finished")
    wait_for(lambda: not workers_of(workspace))


@pytest.mark.parametrize("start", [0, -4096])
def test_damaged_job_records_are_replaced(cli, workspace, start):
    create_evolved(workspace, "r", SMALL)
    diskcache.Cache(workspace.root / "jobs").close()
    records = workspace.root / "jobs" / "cache.db"
    records.write_bytes(records.read_bytes()[:start] + b"damaged!" * 512)
    assert "is finished" in cli("resume", "r", "--workers=1")


def test_a_finished_sampling_without_its_chains_is_still_finished(workspace):
    queue, sampling = Queue(workspace), create_sampling(workspace, "s", None, {"iterations": 20})
    queue.execute(sampling, 1, lambda _: None)
    shutil.rmtree(sampling.folder / "chains")
    assert queue.status(sampling).state == "finished"


def test_deleting_a_study_spares_the_runs_that_another_groups(cli, workspace):
    study = finished_study(workspace, runs=1, generations=1)
    cli("study", "--name=other", "--group=kept=*mutation*", "--workers=1")
    Queue(workspace).delete(study)
    assert [run.name for run in workspace.runs()] == ["study-mutation-seed0"]


def test_two_studies_that_start_together_cannot_share_a_name(workspace):
    first, second = (check_study(workspace, StudyRequest("twin", 1, SMALL)) for _ in range(2))
    study = create_study(workspace, first)
    with pytest.raises(GpgmError, match="A study is called 'twin'"):
        create_study(workspace, second)
    assert list((workspace.root / "studies").iterdir()) == [study.folder]


@pytest.mark.long
def test_two_servers_share_a_workspace_and_its_job(workspace):
    run = create_evolved(workspace, "waiting", SMALL | {"generations": 30})
    with serving(workspace) as one, serving(workspace) as two:
        wait_for(run.is_finished)
        answers = [
            urllib.request.urlopen(f"{address}figure/network?run=waiting").read()
            for address in (one, two)
        ]
    assert answers[0] == answers[1]
    assert stored_files(run) == stored_files(finished_run(workspace, generations=30))
    wait_for(lambda: not workers_of(workspace))
