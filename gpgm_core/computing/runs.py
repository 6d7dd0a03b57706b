"""From populations to stored networks, for whatever a run still lacks."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial

from gpgm_core.analysis.generation import Result, analyse
from gpgm_core.computing.processes import process_pool
from gpgm_core.computing.settling import settle
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import problem_of
from gpgm_core.networks.learn import learn_network
from gpgm_core.networks.limits import room_for
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.run import Run

_BACKLOG = 4  # generations handed to each helper, so that it has work while this process is busy


def compute_run(run: Run, workers: int) -> Generator[tuple[int, int], None, None]:
    """Store what is missing, and after each step yield how many generations are finished, and their total.

    Closing the generator stops the work. A run whose prototype tree depends on its programs is bred whole first.
    """
    run = run.now()
    if not run.settled and not run.is_recording():
        generations = run.generations
        bred = isinstance(run.manifest.recipe.source, Evolved)
        for _ in _populations(
            run, [number for number in generations if bred and not run.has_population(number)]
        ):
            yield 0, len(generations)
        run = settle(run)
    generations, finished = run.generations, set(run.finished())
    with closing(
        _learn(run, [number for number in generations if number not in finished], workers)
    ) as steps:
        for done, _ in enumerate(steps, len(finished) + 1):
            yield done, len(generations)
    if run.is_finished():
        run.drop_provisional()


def _learn(run: Run, missing: Sequence[int], workers: int) -> Generator[None, None, None]:
    """Store these generations' networks in order.

    This process breeds, and hands each generation to a helper or, when they all have enough, learns it itself.
    A network depends on the run's recipe and one population alone, so it does not matter which.
    """
    helpers = min(workers, room_for(run.analyser.learning, len(run.prototype)), len(missing)) - 1
    pending: deque[Future[Result]] = deque()
    try:
        with process_pool(helpers) as pool:
            for _ in range(helpers):  # they load the kernels meanwhile
                pool.submit(learn_network, {0: [0], 1: [0]}, threads=1)
            for index, population in enumerate(_populations(run, missing)):
                task = partial(analyse, missing[index], population, run.analyser)
                backlog = helpers * min(_BACKLOG, len(missing) - index) if index else 0
                if sum(not future.done() for future in pending) < backlog:
                    pending.append(pool.submit(task))
                else:
                    pending.append(Future())
                    pending[-1].set_result(task())
                while pending and (pending[0].done() or index == len(missing) - 1):
                    run.save_result(pending[0].result())
                    pending.popleft()
                    yield
    finally:
        with suppress(
            Exception
        ):  # keeps what was in hand, up to the first that is cancelled or fails
            for future in pending:
                run.save_result(future.result(timeout=0))


def _populations(run: Run, generations: Sequence[int]) -> Iterator[Population]:
    """Yield these generations, breeding and storing those that are not stored."""
    source, upcoming = run.manifest.recipe.source, None
    for generation in generations:
        if not isinstance(source, Evolved) or (
            generation != upcoming and run.has_population(generation)
        ):
            yield run.population(generation)
            continue
        if generation != upcoming:
            previous = run.population(generation - 1) if generation else None
            bred = evolve(
                problem_of(source.settings, run.data()), source.settings, generation, previous
            )
        run.save_population(generation, population := next(bred))
        upcoming = generation + 1
        yield population
