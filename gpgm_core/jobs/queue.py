"""The job queue. A job is a run, a study or a sampling that is to be finished.

A job's own files say how far it has got, and a file lock says whether a live process is computing
it. The board holds only what neither can say: that it is queued, cancelled or failed, why it
failed, and the time left. So no crash leaves a job that looks alive, and a lost record loses no
work.
"""

import shutil
import sqlite3
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import Timeout

from gpgm_core.errors import describe
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.jobs.pace import Pace
from gpgm_core.jobs.status import State, Status
from gpgm_core.settings import worker_count
from gpgm_core.workspace.dependents import runs_deleted_with
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

Job = Stored
ReportCount = Callable[[int], object]
"""Takes the count that is done, in the job's own unit."""

_LINGER = 20  # seconds to wait for a recording's next generation: less than starting again costs
_START_UP = 10  # seconds after starting a worker in which no other is started
_LEAST_FREE_BYTES = 2**16
_WORKER = "worker"  # the key of the lock that the worker holds
_WAKING = "waking"  # the key of the record that marks a worker as starting up


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def status(self, job: Job) -> Status:
        """Say what a job is doing. This only reads, and starts no process."""
        job = job.now()
        done, total = job.progress()
        status = partial(Status, done=done, total=total, unit=job.progress_unit, bred=bred_of(job))
        if done == total and job.is_finished():
            return status(State.FINISHED)

        owner = self._owner(job)
        if owner != job and not self._board.held(job.id):
            of_study = self.status(owner)
            return status(of_study.state, error=of_study.error)

        if job.is_recording():
            return status(State.RECORDING, error=self._board.get(job.id).get("error"))
        if self._board.held(job.id):
            record = self._board.get(job.id)
            state = State.STOPPING if record.get("state") == State.CANCELLED else State.RUNNING
            return status(state, seconds_left=record.get("seconds_left"))
        return self._unattended(job, status(State.INTERRUPTED))

    def _unattended(self, job: Job, interrupted: Status) -> Status:
        """Return the status of a job that no process was on a moment ago."""
        if job.now().is_finished():  # just now, or it has lost only files that it no longer needs
            return replace(interrupted, state=State.FINISHED, done=interrupted.total)

        record = self._board.get(job.id)
        recorded = State(record.get("state", State.RUNNING))
        if recorded in (State.CANCELLED, State.FAILED):
            return replace(interrupted, state=recorded, error=record.get("error"))
        if recorded is State.RUNNING and self._board.held(job.id):  # it was taken just now
            return replace(interrupted, state=State.RUNNING)
        if self._disk_is_full():  # so its process may have been unable to record why it stopped
            return replace(interrupted, error="The disk is full.")
        if recorded is State.QUEUED:
            return replace(interrupted, state=State.QUEUED)
        return interrupted

    def is_being_computed(self, job: Job) -> bool:
        """Say whether a process is on a job or on its study. Its outline need not be readable."""
        return any(self._board.held(key) for key in (job.id, job.owner_id) if key)

    def mend(self, job: Job, files: Sequence[Path] = ()) -> list[str]:
        """Mend a job that no process is on, and return a message for each thing that stays lost.

        Args:
            files: What an imported run was read from.
        """
        from gpgm_core.computing.mending import mend  # slow to load, and only needed here

        return mend(job, files, is_busy=self.is_being_computed)

    def submit(self, job: Job, workers: int | None = None) -> None:
        """Have the background worker finish a job, after those queued before it."""
        state = self.status(job).state
        may_have_grown = state is State.RUNNING and isinstance(job, Study)
        if may_have_grown or state not in (State.QUEUED, State.RUNNING, State.FINISHED):
            self.requeue(self._owner(job), workers)
        elif state is State.QUEUED:
            self._start_worker()

    def requeue(self, job: Job, workers: int | None) -> None:
        """Have the worker look at a job afresh, even if it is on it now."""
        self._board.set(job.id, state=State.QUEUED, since=time.time(), workers=workers)
        self._start_worker()

    def resume_interrupted(self) -> None:
        for job in reversed(self.workspace.everything()):
            if self.status(job).state is State.INTERRUPTED:
                self.submit(job, self._board.get(job.id).get("workers"))

    def revive_worker(self) -> None:
        """Start a worker if jobs are queued and theirs has died. Call this while waiting."""
        if not self._board.held(_WORKER) and self._next() and not self._disk_is_full():
            self._start_worker()

    def cancel(self, job: Job) -> None:
        """Stop a job after the generations in hand. Whatever is finished stays."""
        stopped = job if self._board.held(job.id) else self._owner(job)
        self._board.set(stopped.id, state=State.CANCELLED)

    def delete(self, job: Job) -> None:
        """Remove a job. A study takes the runs that it made with it, unless another groups them.

        A process that is on it stops at its next write.
        """
        made = runs_deleted_with(self.workspace, [job])
        self.workspace.delete(job)
        self._board.remove(job.id)
        for run in made:
            self.workspace.delete(run)

    def execute(
        self,
        job: Job,
        workers: int | None,
        report: ReportCount,
        scheduler: str | None = None,
        report_bred: ReportCount = lambda _: None,
    ) -> None:
        """Finish a job in this process, or wait for the process that is on it.

        Args:
            report_bred: Takes ``Status.bred`` while there is one.
        """
        lock = self._board.lock(job.id)
        waited = False
        while True:
            done, _ = job.now().progress()
            report(done)
            bred = bred_of(job.now())
            if bred is not None:
                report_bred(bred)
            with suppress(Timeout), lock.acquire(timeout=0.5):
                if waited and self._is_cancelled(job):
                    return
                self._board.set(job.id, state=State.RUNNING, workers=workers)
                self._compute(job, workers, report, scheduler, report_bred)
                return
            waited = True

    def drain(self) -> None:
        """Execute queued jobs, oldest first, until none is left.

        This returns at once if another worker is on them. If not even a job's state can be
        recorded, the error ends the worker.
        """
        self._board.remove(_WAKING)
        while self._next():  # look again after unlocking, for a job queued at the last moment
            try:
                with self._board.lock(_WORKER).acquire(timeout=1):
                    while job := self._next():
                        self._take(job)
                        self._linger(job)
            except Timeout:
                return

    def _take(self, job: Job) -> None:
        with suppress(Timeout), self._board.lock(job.id).acquire(timeout=1):
            record = self._board.advance(job.id, State.QUEUED, State.RUNNING)
            if record is None:
                return
            try:
                self._compute(job, record["workers"], lambda _: None)
            except Exception:  # the failure is on the board, and the next job may fare better
                traceback.print_exc()

    def _linger(self, job: Job) -> None:
        deadline = time.monotonic() + _LINGER
        while job.is_recording() and time.monotonic() < deadline and not self._next():
            time.sleep(0.2)

    def _compute(
        self,
        job: Job,
        workers: int | None,
        report: ReportCount,
        scheduler: str | None = None,
        report_bred: ReportCount = lambda _: None,
    ) -> None:
        """Compute a job whose lock is held, and keep its record up to date."""
        try:
            from gpgm_core.computing.dispatch import compute  # slow to load, and only needed here

            job = job.now()
            done_before, to_breed = job.progress()
            pace = Pace(done_before)
            breeding_pace = Pace(bred_of(job) or 0)

            def note_bred(bred: int) -> None:
                report_bred(bred)
                seconds_left = breeding_pace.new_estimate(bred, to_breed)
                if bred == to_breed:  # the learning has a pace of its own
                    self._board.update(job.id, seconds_left=None)
                elif seconds_left is not None:
                    self._board.update(job.id, seconds_left=seconds_left)

            with closing(compute(job, worker_count(workers), scheduler, note_bred)) as steps:
                for done, total in steps:
                    report(done)
                    seconds_left = pace.new_estimate(done, total)
                    if seconds_left is not None:
                        self._board.update(job.id, seconds_left=seconds_left)
                    if self._is_cancelled(job):
                        return
            self._board.remove(job.id, unless=State.QUEUED)
        except KeyboardInterrupt:
            self.cancel(job)
            raise
        except Exception as error:
            with suppress(OSError, sqlite3.Error):
                self._board.set(job.id, state=State.FAILED, error=describe(error))
            raise

    def _is_cancelled(self, job: Job) -> bool:
        return self._board.get(job.id).get("state") == State.CANCELLED

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(self.workspace.root).free < _LEAST_FREE_BYTES

    def _owner(self, job: Job) -> Job:
        """Return what finishes a job: the study that made it, or else the job itself."""
        if job.owner_id is None:
            return job
        study = Study(self.workspace.root / Study.shelf / job.owner_id)
        return study if study.manifest_path.exists() else job

    def _next(self) -> Job | None:
        """Return the job that has been queued for longest, and that no process is on."""
        queued_at = {
            key: record["since"]
            for key, record in self._board.items()
            if record.get("state") == State.QUEUED
        }
        if not queued_at:
            return None
        queued = [job for job in self.workspace.everything() if job.id in queued_at]
        waiting = [job for job in queued if not self._board.held(job.id)]
        return min(waiting, key=lambda job: queued_at[job.id], default=None)

    def _start_worker(self) -> None:
        if not self._board.held(_WORKER) and self._board.first_in(_START_UP, _WAKING):
            launch(self.workspace)


def bred_of(job: Job) -> int | None:
    """Return ``Status.bred`` for a job of any kind."""
    return job.bred() if isinstance(job, Run) else None
