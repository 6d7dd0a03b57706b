"""From populations to stored networks, for whatever a run still lacks."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial

from gpgm_core.analysis.generation import Result, analyse
from gpgm_core.errors import GpgmError
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.networks.learn import learn_network
from gpgm_core.networks.plan import room_for
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run


def compute(run: Run, workers: int) -> Generator[None, None, None]:
    """Store the missing networks in order, and yield after each. Closing the generator stops the work.

    Breeding the next generation and learning from earlier ones take turns on ``workers`` threads. Each task is a
    function of the run's recipe and one population alone, so the results do not depend on how many there are.
    """
    recipe = run.manifest.recipe
    workers = min(workers, room_for(recipe.learning, len(run.prototype)))
    populations = _missing_populations(run)
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers)
    # Breeding holds the GIL, so with several workers a thread hands its learning to a process.
    processes = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)

    def learn(generation: int, population: Population) -> Result:
        task = partial(analyse, generation, population, run.prototype, recipe.learning, recipe.learning_seed)
        return processes.submit(task).result() if workers > 1 else task()

    try:
        if workers > 1 and len(run.finished()) < len(run.manifest.generations):
            for _ in range(workers):  # they load the kernels while generation 0 is bred
                processes.submit(learn_network, {0: [0], 1: [0]}, threads=1)
        found = next(populations, None)
        while found or pending:
            if found:
                upcoming = pool.submit(next, populations, None)
                pending.append(pool.submit(learn, *found))
                found = upcoming.result()
            while pending and (pending[0].done() or len(pending) > 2 * workers or not found):
                run.save_result(pending[0].result())
                pending.popleft()
                yield
    except BrokenProcessPool:
        raise GpgmError("A learning process was killed, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        with suppress(Exception):  # keeps what was in hand, up to the first that is cancelled or fails
            for future in pending:
                run.save_result(future.result())
        processes.shutdown()


def _follow_parent() -> None:
    """Leave Ctrl-C to the process that started this one, and end when it does, however it ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _missing_populations(run: Run) -> Iterator[tuple[int, Population]]:
    """Yield the generations that have no network, breeding and storing those that have no population."""
    source, finished = run.manifest.recipe.source, set(run.finished())
    bred: Iterator[Population] | None = None
    for generation in run.manifest.generations:
        if generation in finished:
            bred = None
        elif isinstance(source, Evolved) and (bred or not run.has_population(generation)):
            if bred is None:
                previous = run.population(generation - 1) if generation else None
                bred = evolve(pagie_2d(), source.settings, generation, previous)
            population = next(bred)
            run.save_population(generation, population)
            yield generation, population
        else:
            yield generation, run.population(generation)
