"""The job queue. A job is the wish to finish a run.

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
from dataclasses import dataclass

from filelock import Timeout

from gpgm_core.errors import describe
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.settings import worker_count
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

_LINGER = 20  # seconds to wait for a recording's next generation, which is cheaper than starting again


@dataclass(frozen=True)
class Status:
    """``state`` is queued, running, recording, stopping, cancelled, interrupted, failed or finished."""

    state: str
    done: int
    total: int
    seconds_left: float | None = None
    error: str | None = None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running", "recording", "stopping")


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def status(self, run: Run) -> Status:
        run = run.now()
        done, total = len(run.finished()), len(run.generations)
        if done == total and run.settled:
            return Status("finished", done, total)
        record = self._board.get(run.id)
        if run.is_recording():
            return Status("recording", done, total, error=record.get("error"))
        if self._board.held(run.id):
            state = "stopping" if record.get("state") == "cancelled" else "running"
            return Status(state, done, total, record.get("seconds_left"))
        if run.now().is_finished():  # at this very moment
            return self.status(run)
        state = (record := self._board.get(run.id)).get("state", "running")
        if state == "running" and self._board.held(run.id):
            return Status(state, done, total)
        if state == "queued" and not self._disk_is_full():
            self._wake_worker()
        elif state in ("queued", "running"):  # its process died, perhaps unable to record why
            return Status("interrupted", done, total, error="The disk is full." if self._disk_is_full() else None)
        return Status(state, done, total, error=record.get("error"))

    def submit(self, run: Run, workers: int | None = None) -> None:
        """Have the background worker finish a run, after those queued before it."""
        if self.status(run).state not in ("queued", "running", "finished"):
            self.requeue(run, workers)

    def requeue(self, run: Run, workers: int | None) -> None:
        """Have the worker look at a run afresh, even if it is on it now."""
        self._board.set(run.id, state="queued", since=time.time(), workers=workers)
        self._wake_worker()

    def resume_interrupted(self) -> None:
        for run in reversed(self.workspace.runs()):
            if self.status(run).state == "interrupted":
                self.submit(run, self._board.get(run.id).get("workers"))

    def cancel(self, run: Run) -> None:
        """Stop a job after the generations in hand. Whatever is finished stays."""
        self._board.set(run.id, state="cancelled")

    def delete(self, run: Run) -> None:
        """Remove a run. A process that is computing it stops at its next write."""
        self.workspace.delete(run)
        self._board.remove(run.id)

    def execute(self, run: Run, workers: int | None, report: Callable[[int], object]) -> None:
        """Finish a run in this process, or wait for the process that is on it. ``report`` gets the count done."""
        lock, waited = self._board.lock(run.id), False
        while True:
            report(len(run.now().finished()))
            with suppress(Timeout), lock.acquire(timeout=0.5):
                if not (waited and self._board.get(run.id).get("state") == "cancelled"):
                    self._board.set(run.id, state="running", workers=workers)
                    self._compute(run, workers, report)
                return
            waited = True

    def drain(self) -> None:
        """Execute queued jobs, oldest first, until none is left. Returns at once if another worker is on them.

        If not even a job's state can be recorded, the error ends the worker.
        """
        self._board.remove("waking")
        while self._next():  # looks again after unlocking, for a job that was queued at the last moment
            try:
                with self._board.lock("worker").acquire(timeout=1):
                    while run := self._next():
                        self._take(run)
                        patience = time.monotonic() + _LINGER
                        while run.is_recording() and time.monotonic() < patience and not self._next():
                            time.sleep(0.2)
            except Timeout:
                return

    def _take(self, run: Run) -> None:
        with suppress(Timeout), self._board.lock(run.id).acquire(timeout=1):
            if record := self._board.advance(run.id, "queued", "running"):
                try:
                    self._compute(run, record["workers"], lambda _: None)
                except Exception:  # it is on the board, and the next job may fare better
                    traceback.print_exc()

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(self.workspace.root).free < 2**16

    def _compute(self, run: Run, workers: int | None, report: Callable[[int], object]) -> None:
        try:
            from gpgm_core.jobs.pipeline import compute  # loads the kernels, which only a worker needs

            times: list[float] = []
            with closing(compute(run, worker_count(workers))) as steps:
                for done, total in steps:
                    times += [time.monotonic()] * bool(done)
                    left = (times[-1] - times[0]) / (len(times) - 1) * (total - done) if len(times) > 2 else None
                    report(done)
                    if self._board.update(run.id, seconds_left=left).get("state") == "cancelled":
                        return
            self._board.remove(run.id, unless="queued")
        except KeyboardInterrupt:
            self.cancel(run)
            raise
        except Exception as error:
            with suppress(OSError, sqlite3.Error):
                self._board.set(run.id, state="failed", error=describe(error))
            raise

    def _next(self) -> Run | None:
        queued = {key: record["since"] for key, record in self._board.items() if record.get("state") == "queued"}
        waiting = [run for run in self.workspace.runs() if run.id in queued]
        return min(waiting, key=lambda run: queued[run.id], default=None)

    def _wake_worker(self) -> None:
        if not self._board.held("worker") and self._board.first_in(10, "waking"):
            launch(self.workspace)
