"""Scores of sets of variables. A family scores ``set(parents + child) - set(parents)``.

A set with q declared joint states scores a sum over its cells that hold n > 0 of the N rows, less a penalty:

    bdeu   lgamma(a/q + n) - lgamma(a/q), for sample size a    no penalty
    bic    n log n                                             q log(N) / 2
    qnml   n log n                                             the multinomial's regret for N and q

The search adds scores as integers, in units of 2^-24. Integer sums do not depend on their order, so equal
scores are exactly equal, whichever thread or route computed them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

UNIT = 2.0**24
_TABLE_ENTRIES = 2**21
_MOST_PRODUCTS = 4096


class CellScores(NamedTuple):
    """``by_count[i, n]`` scores a cell of n rows in a set with ``products[i]`` joint states.

    The kernel works out any product or count that is not listed. A sample size of 0 stands for n log n.
    """

    products: np.ndarray
    by_count: np.ndarray
    sample_size: float


def tabulate(table: Table, settings: Learning) -> CellScores:
    """List the cell scores that sets of up to a whole family can need, as far as they fit."""
    products = np.ones(1, np.int64)
    for _ in range(settings.max_parents + 1):
        products = np.union1d(products, np.outer(products, np.unique(table.declared)))[
            :_MOST_PRODUCTS
        ]
    counts = np.arange(1, 1 + min(table.total, _TABLE_ENTRIES // len(products)))
    by_count = np.zeros((len(products), len(counts) + 1), np.int64)
    if settings.score != "bdeu":
        by_count[:, 1:] = np.rint(counts * np.log(counts) * UNIT)
        return CellScores(products, by_count, 0.0)
    by_count[:, 1:] = np.rint(
        np.log(settings.sample_size / products[:, None] + (counts - 1)).cumsum(axis=1) * UNIT
    )
    return CellScores(products, by_count, settings.sample_size)


@lru_cache(maxsize=2**14)
def penalty(score: str, rows: int, states: int) -> float:
    if score == "bic":
        return states * math.log(rows) / 2
    if score == "bdeu" or states == 1:
        return 0.0
    # The regret, exactly, as the finite sum of Mononen and Myllymäki (2008).
    k = np.arange(rows)
    terms = np.cumsum(np.log1p(-k / rows) + np.log((states - 1.0 + k) / (k + 1)))
    return float(np.logaddexp.reduce(terms, initial=0.0))


def set_score(table: Table, columns: Sequence[int], settings: Learning) -> float:
    """Score one set in floating point, counted afresh."""
    states, counts = (
        math.prod(table.declared[list(columns)].tolist()),
        table.cell_counts(columns).tolist(),
    )
    if settings.score != "bdeu":
        return math.fsum(count * math.log(count) for count in counts) - penalty(
            settings.score, table.total, states
        )
    prior = settings.sample_size / states
    return math.fsum(math.lgamma(prior + count) for count in counts) - len(counts) * math.lgamma(
        prior
    )


def network_score(table: Table, parents: Sequence[Sequence[int]], settings: Learning) -> float:
    return math.fsum(
        set_score(table, [*given, child], settings) - set_score(table, given, settings)
        for child, given in enumerate(parents)
    )
