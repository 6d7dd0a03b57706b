import subprocess
import time

import diskcache
import pytest

from gpgm_core.creating.runs import create_evolved
from gpgm_core.errors import GpgmError
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.queue import Queue
from gpgm_core.jobs.status import State

from .support import (
    ENDLESS,
    GPGM,
    SMALL,
    finished_run,
    flags,
    serving,
    stored_files,
    wait_for,
    workers_of,
)

pytestmark = pytest.mark.processes


@pytest.fixture
def queue(workspace):
    return Queue(workspace)


@pytest.mark.long
def test_workers_and_interruptions_do_not_change_a_run(workspace, queue):
    expected = stored_files(finished_run(workspace, generations=12))
    run = create_evolved(workspace, "again", SMALL | {"generations": 12})
    queue.execute(run, 3, lambda done: done == 2 and queue.cancel(run))
    assert queue.status(run).state == "cancelled"
    assert 2 <= len(run.finished()) < 13
    queue.execute(run, 2, lambda _: None)
    assert stored_files(run) == expected


@pytest.mark.long
def test_jobs_wait_their_turn_and_the_worker_leaves_when_done(workspace, queue):
    first, second = (
        create_evolved(workspace, "first", ENDLESS),
        create_evolved(workspace, "second", SMALL),
    )
    queue.submit(first, workers=1)
    queue.submit(second, workers=1)
    assert wait_for(lambda: queue.status(first).seconds_left) > 0
    assert (queue.status(first).state, queue.status(second).state) == ("running", "queued")
    queue.cancel(first)
    wait_for(lambda: queue.status(second).state == "finished")
    assert queue.status(first).state == "cancelled"
    wait_for(lambda: not workers_of(workspace))


@pytest.mark.long
def test_a_killed_worker_loses_nothing(workspace, queue):
    run = create_evolved(workspace, "killed", SMALL | {"generations": 40})
    queue.submit(run, workers=2)
    wait_for(run.finished)
    (worker,) = workers_of(workspace)
    helpers = worker.children()
    worker.kill()
    wait_for(
        lambda: not any(helper.is_running() and helper.status() != "zombie" for helper in helpers)
    )
    wait_for(lambda: queue.status(run).state == "interrupted")
    Queue(workspace).resume_interrupted()
    wait_for(lambda: queue.status(run).state == "finished")
    assert stored_files(run) == stored_files(finished_run(workspace, generations=40))


def queued_without_a_worker(workspace):
    """A run as it is left when the worker dies before the run's turn."""
    run = create_evolved(workspace, "left", SMALL)
    Board(workspace.root / "jobs").set(run.id, state=State.QUEUED, since=time.time(), workers=1)
    return run


def test_reading_a_status_starts_no_process_but_reviving_the_worker_does(workspace, queue, cli):
    run = queued_without_a_worker(workspace)
    log = workspace.root / "jobs" / "worker.log"  # opened before any worker is started
    assert queue.status(run).state == "queued"
    assert cli("list").split("\t")[:3] == ["left", "run", "queued"]
    assert not workers_of(workspace)
    assert not log.exists()

    queue.revive_worker()
    assert log.exists()
    wait_for(run.is_finished)


def test_a_running_server_revives_the_worker_without_being_asked_for_a_page(workspace):
    finished_run(workspace)  # an empty workspace would start the paper's run, and so a worker
    with serving(workspace):
        assert not workers_of(workspace)
        run = queued_without_a_worker(workspace)
        wait_for(run.is_finished)


def test_a_failed_job_shows_its_cause_and_the_next_one_runs(workspace, queue):
    broken, sound = (
        create_evolved(workspace, "broken", SMALL),
        create_evolved(workspace, "sound", SMALL),
    )
    (broken.folder / "populations").rmdir()
    queue.submit(broken, workers=1)
    queue.submit(sound, workers=1)
    wait_for(lambda: queue.status(sound).state == "finished")
    assert queue.status(broken).state == "failed"
    assert "0000.npz" in queue.status(broken).error


@pytest.mark.parametrize(
    ("action", "message"), [("cancel", "was cancelled"), ("delete", "was deleted")]
)
def test_a_command_line_job_is_seen_and_can_be_stopped(workspace, queue, action, message):
    with subprocess.Popen(
        [*GPGM, "run", "--name=cli", *flags(ENDLESS)], stderr=subprocess.PIPE
    ) as command:
        try:
            run = wait_for(lambda: workspace.find("cli"))
            wait_for(run.finished)
            assert queue.status(run).state == "running"
            getattr(queue, action)(run)
            assert message in command.communicate(timeout=60)[1].decode(errors="replace")
        finally:
            command.kill()
    assert command.returncode == 1
    assert run.folder.exists() == (action == "cancel")


def test_the_board_never_unpickles(tmp_path):
    board = Board(tmp_path / "jobs")
    board.set("job", state="queued")
    with diskcache.Cache(tmp_path / "jobs") as plain:
        plain[next(iter(plain))] = {"pickled": True}
    with pytest.raises(GpgmError, match="did not write"):
        board.get("job")
