"""Computing a study. A task carries all that it needs and returns all that it makes, so workers share no disk."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.analysis.generation import Analyser, Result, analyse
from gpgm_core.computing.executors import place
from gpgm_core.computing.processes import LostProcess
from gpgm_core.computing.settling import settle
from gpgm_core.creating.runs import create_member
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import problem_of
from gpgm_core.networks.limits import room_for
from gpgm_core.settings import Evolution
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.population_files import from_bytes, to_bytes
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

_PROGRAMS, _GENERATIONS = 150_000, 50  # the most that one task breeds


class _Task(NamedTuple):
    """``store`` takes what ``call`` returns, and gives the tasks that this makes possible."""

    call: Callable[[], Any]
    store: Callable[[Any], Iterator["_Task"]]


def compute_study(
    study: Study, workers: int, scheduler: str | None
) -> Generator[tuple[int, int], None, None]:
    """Store what is missing, and now and then yield how many generations are finished, and their total.

    A cluster gives a lost worker's tasks to another. Here, the processes are replaced, unless that gets nowhere.
    """
    while True:
        before = study.progress()
        try:
            return (yield from _attempt(study, workers, scheduler))
        except LostProcess:
            if study.progress() == before:
                raise


def _attempt(
    study: Study, workers: int, scheduler: str | None
) -> Generator[tuple[int, int], None, None]:
    """Runs start seed by seed, so an unfinished study is balanced. One starts only when there is room for its
    tasks, so memory does not grow with their number.
    """
    done, total = study.progress()
    slots = sorted(study.slots(), key=lambda slot: slot.seed)
    runs = (run or create_member(study, treatment, seed) for treatment, seed, run in slots)
    new = chain.from_iterable(
        _tasks(run) for run in runs if not run.is_finished() and not run.is_recording()
    )
    recipes = [
        run.manifest.recipe if run else study.manifest.treatments[treatment]
        for treatment, _, run in slots
    ]
    needs = [room_for(recipe.learning, recipe.alignment.positions) for recipe in recipes]
    ready: deque[Iterator[_Task]] = deque()
    flying: dict[Future[Any], _Task] = {}
    with place(min([workers, *needs]), scheduler) as (submit, cores):
        checked = room = 0.0
        while True:
            if time.monotonic() > checked + 2:
                checked, room = time.monotonic(), 2 * cores() + 2
            while len(flying) < room:
                if task := next(ready[0] if ready else new, None):
                    flying[submit(task.call)] = task
                elif ready:
                    ready.popleft()
                else:
                    break
            if not flying:
                return
            for future in wait(flying, 1, FIRST_COMPLETED).done:
                ready.append(flying.pop(future).store(outcome := future.result()))
                done += isinstance(outcome, Result)
            yield done, total


def _tasks(run: Run, stored: list[int] | None = None) -> Iterator[_Task]:
    """Yield the next breeding, and the learning from generations that were just stored, or else from all."""
    source, generations = run.manifest.recipe.source, run.generations
    unbred = [
        number
        for number in generations[stored[-1] + 1 if stored else 0 :]
        if not run.has_population(number)
    ]
    if isinstance(source, Evolved) and unbred:
        first, count = unbred[0], min(_GENERATIONS, max(1, _PROGRAMS // source.settings.population))
        previous = run.packed(first - 1) if first else None
        yield _Task(
            partial(_breed, source.settings, run.data(), first, count, previous),
            partial(_store_bred, run, first),
        )
    elif not run.settled:
        run, stored, unbred = settle(run), None, []
    if run.settled:
        finished = set(run.finished())
        for number in stored or sorted({*run.generations} - {*unbred}):
            if number not in finished:
                yield _Task(
                    partial(_learn, number, run.packed(number), run.analyser),
                    partial(_store_result, run),
                )


def _breed(
    settings: Evolution,
    data: dict[str, np.ndarray] | None,
    first: int,
    count: int,
    previous: bytes | None,
) -> list[bytes]:
    bred = evolve(
        problem_of(settings, data), settings, first, from_bytes(previous) if previous else None
    )
    return list(map(to_bytes, islice(bred, count)))


def _learn(generation: int, packed: bytes, method: Analyser) -> Result:
    return analyse(generation, from_bytes(packed), method)


def _store_bred(run: Run, first: int, populations: list[bytes]) -> Iterator[_Task]:
    for generation, packed in enumerate(populations, first):
        run.save_packed(generation, packed)
    return _tasks(run, list(range(first, first + len(populations))))


def _store_result(run: Run, result: Result) -> Iterator[_Task]:
    run.save_result(result)
    if run.is_finished():
        run.drop_provisional()
        run.series()  # stored now, so that the compare page opens at once
    return iter(())
