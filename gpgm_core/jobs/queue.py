"""The job queue. A job is the wish to finish a run, a study or a sampling.

A run's files say how far it has got, and a file lock says whether a live process is computing it. The board
adds only what neither can: queued, cancelled, failed and why, and the time left. So no crash leaves a job that
looks alive, and no lost record loses work.
"""

import shutil
import sqlite3
import time
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from filelock import Timeout

from gpgm_core.errors import describe
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.settings import worker_count
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

Job = Stored

_LINGER = (
    20  # seconds to wait for a recording's next generation, which is cheaper than starting again
)


@dataclass(frozen=True)
class Status:
    """``state`` is queued, running, recording, stopping, cancelled, interrupted, failed or finished."""

    state: str
    done: int
    total: int
    seconds_left: float | None = None
    error: str | None = None
    unit: str = "generations"

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running", "recording", "stopping")


def unit_of(job: Job) -> str:
    """Name what a job's progress counts."""
    return (
        "iterations"
        if isinstance(job, Sampling)
        else f"{job.outline.unit}s"
        if isinstance(job, Run)
        else "generations"
    )


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def status(self, job: Job) -> Status:
        return replace(self._status(job.now()), unit=unit_of(job))

    def _status(self, job: Job) -> Status:
        done, total = job.progress()
        if done == total and job.is_finished():
            return Status("finished", done, total)
        if (owner := self._owner(job)) != job and not self._board.held(job.id):
            return replace(self._status(owner), done=done, total=total, seconds_left=None)
        record = self._board.get(job.id)
        if job.is_recording():
            return Status("recording", done, total, error=record.get("error"))
        if self._board.held(job.id):
            state = "stopping" if record.get("state") == "cancelled" else "running"
            return Status(state, done, total, record.get("seconds_left"))
        if (
            job.now().is_finished()
        ):  # at this very moment, or it has lost files that it no longer needs
            return Status("finished", total, total)
        state = (record := self._board.get(job.id)).get("state", "running")
        if state == "running" and self._board.held(job.id):
            return Status(state, done, total)
        if state == "queued" and not self._disk_is_full():
            self._wake_worker()
        elif state in ("queued", "running"):  # its process died, perhaps unable to record why
            return Status(
                "interrupted",
                done,
                total,
                error="The disk is full." if self._disk_is_full() else None,
            )
        return Status(state, done, total, error=record.get("error"))

    def submit(self, job: Job, workers: int | None = None) -> None:
        """Have the background worker finish a run, after those queued before it."""
        state = self.status(job).state
        grown = state == "running" and isinstance(job, Study)  # perhaps
        if grown or state not in ("queued", "running", "finished"):
            self.requeue(self._owner(job), workers)

    def requeue(self, job: Job, workers: int | None) -> None:
        """Have the worker look at a run afresh, even if it is on it now."""
        self._board.set(job.id, state="queued", since=time.time(), workers=workers)
        self._wake_worker()

    def resume_interrupted(self) -> None:
        for job in reversed(self.workspace.everything()):
            if self.status(job).state == "interrupted":
                self.submit(job, self._board.get(job.id).get("workers"))

    def cancel(self, job: Job) -> None:
        """Stop a job after the generations in hand. Whatever is finished stays."""
        self._board.set(
            (job if self._board.held(job.id) else self._owner(job)).id, state="cancelled"
        )

    def delete(self, job: Job) -> None:
        """Remove a job. A study takes the runs that it bred with it, unless another study groups them.

        A process that is on it stops at its next write.
        """
        bred = (
            [run for *_, run in job.slots() if run and self._owner(run) == job]
            if isinstance(job, Study)
            else []
        )
        self.workspace.delete(job)
        self._board.remove(job.id)
        needed = {
            run
            for study in self.workspace.studies()
            for ids in study.design.groups.values()
            for run in ids
        }
        for run in bred:
            if run.id not in needed:
                self.workspace.delete(run)

    def execute(
        self,
        job: Job,
        workers: int | None,
        report: Callable[[int], object],
        scheduler: str | None = None,
    ) -> None:
        """Finish a job in this process, or wait for the process that is on it. ``report`` gets the count done."""
        lock, waited = self._board.lock(job.id), False
        while True:
            report(job.now().progress()[0])
            with suppress(Timeout), lock.acquire(timeout=0.5):
                if not (waited and self._board.get(job.id).get("state") == "cancelled"):
                    self._board.set(job.id, state="running", workers=workers)
                    self._compute(job, workers, report, scheduler)
                return
            waited = True

    def drain(self) -> None:
        """Execute queued jobs, oldest first, until none is left. Returns at once if another worker is on them.

        If not even a job's state can be recorded, the error ends the worker.
        """
        self._board.remove("waking")
        while (
            self._next()
        ):  # looks again after unlocking, for a job that was queued at the last moment
            try:
                with self._board.lock("worker").acquire(timeout=1):
                    while job := self._next():
                        self._take(job)
                        patience = time.monotonic() + _LINGER
                        while (
                            job.is_recording() and time.monotonic() < patience and not self._next()
                        ):
                            time.sleep(0.2)
            except Timeout:
                return

    def _take(self, job: Job) -> None:
        with suppress(Timeout), self._board.lock(job.id).acquire(timeout=1):
            if record := self._board.advance(job.id, "queued", "running"):
                try:
                    self._compute(job, record["workers"], lambda _: None)
                except Exception:  # it is on the board, and the next job may fare better
                    traceback.print_exc()

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(self.workspace.root).free < 2**16

    def _compute(
        self,
        job: Job,
        workers: int | None,
        report: Callable[[int], object],
        scheduler: str | None = None,
    ) -> None:
        try:
            from gpgm_core.jobs.pipeline import (
                compute,  # loads the kernels, which only a worker needs
            )
            from gpgm_core.jobs.samplings import compute_sampling
            from gpgm_core.jobs.studies import compute_study

            cores, job = worker_count(workers), job.now()
            if isinstance(job, Study):
                steps = compute_study(job, cores, scheduler)
            else:
                steps = (
                    compute(job, cores) if isinstance(job, Run) else compute_sampling(job, cores)
                )
            before, since, count, noted = job.progress()[0], 0.0, 0, 0.0
            with closing(steps):
                for done, total in steps:
                    report(done)
                    now = time.monotonic()
                    if not since and done > before:  # starting up says nothing about the pace
                        since, count = now, done
                    if since and done > count + 1 and now > noted + 0.2:
                        noted = now
                        self._board.update(
                            job.id, seconds_left=(now - since) / (done - count) * (total - done)
                        )
                    if self._board.get(job.id).get("state") == "cancelled":
                        return
            self._board.remove(job.id, unless="queued")
        except KeyboardInterrupt:
            self.cancel(job)
            raise
        except Exception as error:
            with suppress(OSError, sqlite3.Error):
                self._board.set(job.id, state="failed", error=describe(error))
            raise

    def _owner(self, job: Job) -> Job:
        """A run that a study bred is finished by that study."""
        member = job.manifest.member if isinstance(job, Run) else None
        study = Study(self.workspace.root / "studies" / member.study) if member else None
        return study if study and (study.folder / "study.json").exists() else job

    def _next(self) -> Job | None:
        queued = {
            key: record["since"]
            for key, record in self._board.items()
            if record.get("state") == "queued"
        }
        waiting = [
            job
            for job in self.workspace.everything()
            if job.id in queued and not self._board.held(job.id)
        ]
        return min(waiting, key=lambda job: queued[job.id], default=None)

    def _wake_worker(self) -> None:
        if not self._board.held("worker") and self._board.first_in(10, "waking"):
            launch(self.workspace)
