"""From populations to stored networks, for whatever a run still lacks."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from gpgm_core.analysis.generation import Result, analyse
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.jobs.processes import process_pool
from gpgm_core.networks.learn import learn_network
from gpgm_core.networks.plan import room_for
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run

_BACKLOG = 4  # generations handed to each helper, so that it has work while this process is busy


def compute(run: Run, workers: int) -> Generator[None, None, None]:
    """Store the missing networks in order, and yield after each. Closing the generator stops the work.

    This process breeds, and hands each generation to a helper or, when they all have enough, learns it itself.
    A network depends on the run's recipe and one population alone, so it does not matter which.
    """
    recipe, missing = run.manifest.recipe, len(run.manifest.generations) - len(run.finished())
    helpers = min(workers, room_for(recipe.learning, len(run.prototype)), missing) - 1
    pending: deque[Future[Result]] = deque()
    try:
        with process_pool(helpers) as pool:
            for _ in range(helpers):  # they load the kernels meanwhile
                pool.submit(learn_network, {0: [0], 1: [0]}, threads=1)
            for index, found in enumerate(_missing_populations(run)):
                task = partial(analyse, *found, run.prototype, recipe.learning, recipe.learning_seed)
                backlog = helpers * min(_BACKLOG, missing - index) if index else 0
                if sum(not future.done() for future in pending) < backlog:
                    pending.append(pool.submit(task))
                else:
                    pending.append(here := Future())
                    here.set_result(task())
                while pending and (pending[0].done() or index == missing - 1):
                    run.save_result(pending[0].result())
                    pending.popleft()
                    yield
    finally:
        with suppress(Exception):  # keeps what was in hand, up to the first that is cancelled or fails
            for future in pending:
                run.save_result(future.result(timeout=0))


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
