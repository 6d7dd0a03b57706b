"""What a run's twins show, for the figures and pages that tell of it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gpgm_core.blocks.patterns import Pattern
from gpgm_core.measures import twins
from gpgm_core.trees.paths import Pair
from gpgm_core.trees.population import Symbol
from gpgm_core.twins.examples import Example, examples_of
from gpgm_core.twins.inert import INERT, LIVE, InertCode
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.sets import hash_programs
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
    """Return the positions at which one of a generation's programs is inert by its twins."""
    if not twins_of(run, generation).inert_by_position:
        return set()
    pool = _pool(run, generation)
    symbols: list[Symbol] = aligned(run, generation).population.program(program)
    nodes = pool.nodes_of(symbols)
    is_inert = _node_verdicts(run, generation)[nodes] == INERT
    return set(pool.positions[nodes][is_inert].tolist()) - {-1}


def inert_nodes(run: Run, generation: int, symbols: Sequence[Symbol]) -> np.ndarray:
    """Say, for each node of one of a generation's programs, whether its twins call it inert."""
    if twins_of(run, generation).inert_by_position:
        nodes = _pool(run, generation).nodes_of(symbols)
        if len(nodes):
            return _node_verdicts(run, generation)[nodes] == INERT
    return np.zeros(len(symbols), bool)


def inert_and_live(run: Run, generation: int, block: Pattern) -> tuple[float, float] | None:
    """Return the shares of a block's copies that are known to be inert, and to be live.

    A verdict is on the place where a copy sits: whether another subtree there changes fitness.
    The copies are those in the distinct programs that the run analyses, apart from whole programs,
    which have no code around them. Without any, or where twins cannot show inert code, this is
    None.
    """
    if not twins_of(run, generation).inert_by_position:
        return None
    pool = _pool(run, generation)
    is_copy = block.matches(pool.population) & _is_analysed(run, generation)[pool.programs]
    is_copy[pool.population.starts[:-1]] = False
    verdicts = _node_verdicts(run, generation)[is_copy]
    if not len(verdicts):
        return None
    return float(np.mean(verdicts == INERT)), float(np.mean(verdicts == LIVE))


@lru_cache(maxsize=2)
def _is_analysed(run: Run, generation: int) -> np.ndarray:
    """Say for each program of a generation's pool whether the run analyses it there."""
    pooled = _pool(run, generation).population
    analysed = run.analyser.focused(run.population(generation))
    code_of = {symbol: code for code, symbol in enumerate(pooled.symbols)}
    codes = np.array([code_of.get(symbol, -1) for symbol in analysed.symbols], np.int32)
    hashes = hash_programs(codes[analysed.nodes], analysed.starts.astype(np.int64))
    is_among = np.isin(hash_programs(pooled.nodes, pooled.starts), hashes)
    return is_among & _pool(run, generation).is_current


@lru_cache(maxsize=2)
def _node_verdicts(run: Run, generation: int) -> np.ndarray:
    return InertCode(_pool(run, generation)).node_verdicts


@lru_cache(maxsize=2)
def _pool(run: Run, generation: int) -> Pool:
    window = window_of(run, twins.MEASURE, generation)
    return Pool.of(window, run.prototype, run.outline.higher_is_better)
