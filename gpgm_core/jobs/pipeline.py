"""From populations to stored networks, for whatever a run still lacks."""

import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from gpgm_core.analysis.generation import Result, analyse
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.networks.plan import room_for
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run


def compute(run: Run, workers: int) -> Generator[None, None, None]:
    """Store the missing networks in order, and yield after each. Closing the generator stops the work.

    Breeding the next generation and learning from earlier ones share the threads. Each task is a function of
    the run's recipe and one population alone, so the results do not depend on how many threads there are.
    """
    recipe = run.manifest.recipe
    populations = _missing_populations(run)
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(min(workers, room_for(recipe.learning, len(run.prototype))))
    # A kernel that returns has to wait for breeding to give up the GIL: by default for 5 ms, each time.
    patience = sys.getswitchinterval()
    sys.setswitchinterval(2e-5)
    try:
        found = next(populations, None)
        while found or pending:
            if found:
                upcoming = pool.submit(next, populations, None)
                pending.append(pool.submit(analyse, *found, run.prototype, recipe.learning, recipe.learning_seed))
                found = upcoming.result()
            while pending and (pending[0].done() or len(pending) > 2 * workers or not found):
                run.save_result(pending[0].result())
                pending.popleft()
                yield
    finally:
        pool.shutdown(cancel_futures=True)
        sys.setswitchinterval(patience)
        with suppress(Exception):  # keeps what was in hand, up to the first that is cancelled or fails
            for future in pending:
                run.save_result(future.result())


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
