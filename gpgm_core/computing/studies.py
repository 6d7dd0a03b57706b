"""Computing a study. Every step of its runs is a task for a pool of processes, or for a cluster."""

import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from gpgm_core.computing.executors import executor_for
from gpgm_core.computing.processes import LostProcess
from gpgm_core.computing.steps import Breed, Learn, learning_left, steps_of
from gpgm_core.creating.runs import create_member
from gpgm_core.networks.limits import room_for
from gpgm_core.workspace.digests import save_digests
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Slot, Study

_RECOUNT_AFTER = 2  # seconds between two counts of the cores, as a cluster's workers come and go


def compute_study(
    study: Study, workers: int, scheduler: str | None
) -> Generator[tuple[int, int], None, None]:
    """Store what is missing. Now and then, yield the generations finished and their total.

    A cluster gives a lost worker's tasks to another. Processes that are lost here are replaced,
    as long as each attempt gets further than the one before.
    """
    while True:
        before = study.progress()
        try:
            yield from _attempt(study, workers, scheduler)
            return
        except LostProcess:
            if study.progress() == before:
                raise


def _attempt(
    study: Study, workers: int, scheduler: str | None
) -> Generator[tuple[int, int], None, None]:
    done, total = study.progress()
    slots = sorted(study.slots(), key=lambda slot: slot.seed)  # keeps an unfinished study balanced
    room = [_room_for(study, slot) for slot in slots]
    schedule = _Schedule(_runs(study, slots))
    started: dict[Future[Any], Breed | Learn] = {}

    with executor_for(min([workers, *room]), scheduler) as executor:
        most_started = 0
        recount_at = 0.0
        while True:
            if time.monotonic() > recount_at:
                most_started = 2 * executor.cores() + 2
                recount_at = time.monotonic() + _RECOUNT_AFTER
            while len(started) < most_started and (step := schedule.next_step()):
                started[executor.submit(step.task())] = step
            if not started:
                return

            for future in wait(started, timeout=1, return_when=FIRST_COMPLETED).done:
                step = started.pop(future)
                step.store(future.result())
                if isinstance(step, Breed):
                    schedule.resume(step)
                    continue
                if not step.has_network:
                    done += 1
                _conclude(step.run)
            yield done, total


def _room_for(study: Study, slot: Slot) -> int:
    """Return how many of this run's networks the memory lets be learned at once."""
    recipe = slot.run.manifest.recipe if slot.run else study.manifest.treatments[slot.treatment]
    return room_for(recipe.learning, recipe.alignment.positions)


def _runs(study: Study, slots: list[Slot]) -> Iterator[Run]:
    """Yield the runs to work on. One that does not exist yet is created when its turn comes."""
    for treatment, seed, run in slots:
        run = run or create_member(study, treatment, seed)
        if not run.is_recording():
            yield run


def _conclude(run: Run) -> None:
    """Tidy a run if its last step has just been stored."""
    if run.is_finished() and not learning_left(run):
        run.drop_provisional()
        save_digests(run)  # so that the compare page opens at once


class _Schedule:
    """Hands out the steps of many runs.

    A run waits while its generations are being bred. A new run starts only when no other has a
    step to give, so memory does not grow with the number of runs.
    """

    def __init__(self, runs: Iterator[Run]) -> None:
        self._not_started = runs
        self._ready: deque[Iterator[Breed | Learn]] = deque()
        self._waiting: dict[Breed, Iterator[Breed | Learn]] = {}

    def next_step(self) -> Breed | Learn | None:
        """Return a step that can start now, if there is one."""
        while self._ready or self._start_a_run():
            step = next(self._ready[0], None)
            if step is None:
                self._ready.popleft()
                continue
            if isinstance(step, Breed):
                self._waiting[step] = self._ready.popleft()
            return step
        return None

    def resume(self, stored: Breed) -> None:
        self._ready.append(self._waiting.pop(stored))

    def _start_a_run(self) -> bool:
        run = next(self._not_started, None)
        if run is None:
            return False
        self._ready.append(steps_of(run))
        return True
