"""What a run's twins show, for the figures and pages that tell of it."""

from functools import lru_cache

from gpgm_core.measures import twins
from gpgm_core.trees.paths import Pair
from gpgm_core.trees.population import Symbol
from gpgm_core.twins.examples import Example, examples_of
from gpgm_core.twins.inert import INERT, InertCode
from gpgm_core.twins.pool import Pool
from gpgm_core.viewing.generations import aligned
from gpgm_core.workspace.measuring import record_of, window_of
from gpgm_core.workspace.run import Run


def twins_of(run: Run, generation: int) -> twins.Twins:
    return record_of(run, twins.MEASURE, generation)


def examples(run: Run, generation: int, pair: Pair, most: int) -> list[Example]:
    """Return real twins, one with an edge's pairing and one without, for an edge with a verdict."""
    verdict = twins_of(run, generation).verdict_on(pair)
    if verdict is None:
        return []
    return examples_of(_pool(run, generation), verdict, most)


@lru_cache(maxsize=16)
def inert_positions(run: Run, generation: int, program: int) -> set[int]:
    """Return the positions at which one of a generation's programs is known to be inert."""
    if not twins_of(run, generation).inert_by_position:
        return set()
    pool = _pool(run, generation)
    symbols: list[Symbol] = aligned(run, generation).population.program(program)
    nodes = pool.nodes_of(symbols)
    is_inert = InertCode(pool).node_verdicts[nodes] == INERT
    return set(pool.positions[nodes][is_inert].tolist()) - {-1}


@lru_cache(maxsize=2)
def _pool(run: Run, generation: int) -> Pool:
    window = window_of(run, twins.MEASURE, generation)
    return Pool.of(window, run.prototype, run.outline.higher_is_better)
