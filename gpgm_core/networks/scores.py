"""Scores of sets of variables. A family scores ``set(parents + child) - set(parents)``.

For a set with q declared joint states, BDeu with sample size a sums, over the cells that hold n > 0 rows,
``lgamma(a/q + n) - lgamma(a/q)``.

The search adds scores as integers, in units of 2^-24. Integer sums do not depend on their order, so equal
scores are exactly equal, whichever thread or route computed them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

UNIT = 2.0**24
_TABLE_ENTRIES = 2**21
_MOST_PRODUCTS = 4096


class CellScores(NamedTuple):
    """``by_count[i, n]`` scores a cell of n rows in a set with ``products[i]`` joint states.

    The kernel works out any product or count that is not listed.
    """

    products: np.ndarray
    by_count: np.ndarray
    sample_size: float


def tabulate(table: Table, settings: Learning) -> CellScores:
    """List the cell scores that sets of up to a whole family can need, as far as they fit."""
    products = np.ones(1, np.int64)
    for _ in range(settings.max_parents + 1):
        products = np.union1d(products, np.outer(products, np.unique(table.declared)))[:_MOST_PRODUCTS]
    length = min(int(table.weights.sum()), _TABLE_ENTRIES // len(products), 2**14)
    steps = np.log(settings.sample_size / products[:, None] + np.arange(length))
    by_count = np.zeros((len(products), length + 1), np.int64)
    by_count[:, 1:] = np.rint(steps.cumsum(axis=1) * UNIT)
    return CellScores(products, by_count, settings.sample_size)


def network_score(table: Table, parents: Sequence[Sequence[int]], settings: Learning) -> float:
    """Return a network's score in floating point, counted afresh."""

    def set_score(columns: Sequence[int]) -> float:
        prior = settings.sample_size / math.prod(table.declared[list(columns)].tolist())
        counts = table.cell_counts(columns).tolist()
        return math.fsum(math.lgamma(prior + count) for count in counts) - len(counts) * math.lgamma(prior)

    return math.fsum(set_score([*given, child]) - set_score(given) for child, given in enumerate(parents))
