"""Scores of sets of variables. A family scores ``set(parents + child) - set(parents)``.

A set with q declared joint states scores a sum over its cells that hold n > 0 of the N rows, less a
penalty:

    bdeu   lgamma(a/q + n) - lgamma(a/q), for sample size a    no penalty
    bic    n log n                                             q log(N) / 2
    qnml   n log n                                             the multinomial's regret for N and q

The search adds scores as integers, in units of 2^-24. Integer sums do not depend on their order, so
equal scores are exactly equal, whichever thread or route computed them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

UNIT = 2.0**24
_MOST_CELL_SCORES = 2**21
_MOST_PRODUCTS = 4096
_REMEMBERED_PENALTIES = 2**14


class CellScores(NamedTuple):
    """What a cell scores. The kernel works out any product or count that is not listed here.

    Attributes:
        products: ``[entry]``, a number of joint states that a set can have, in ascending order.
        by_count: ``[entry, count]``, the score of a cell with that many rows, in such a set.
        sample_size: BDeu's sample size, or 0 if a cell scores n log n.
    """

    products: np.ndarray
    by_count: np.ndarray
    sample_size: float


def tabulate(table: Table, settings: Learning) -> CellScores:
    """List the cell scores that sets of up to a whole family can need, as far as they fit."""
    products = _smallest_products(table.declared, settings.max_parents + 1)
    highest_count = min(table.total, _MOST_CELL_SCORES // len(products))
    counts = np.arange(1, highest_count + 1)
    if settings.score == "bdeu":
        sample_size = settings.sample_size
        priors = sample_size / products[:, None]
        # lgamma(prior + n) - lgamma(prior) is the sum of log(prior + k) for k below n.
        scores = np.log(priors + (counts - 1)).cumsum(axis=1)
    else:
        sample_size = 0.0
        scores = counts * np.log(counts)
    by_count = np.zeros((len(products), highest_count + 1), np.int64)
    by_count[:, 1:] = np.rint(scores * UNIT)
    return CellScores(products, by_count, sample_size)


def _smallest_products(declared: np.ndarray, most_factors: int) -> np.ndarray:
    """Return the smallest numbers of joint states that sets of up to this size can have."""
    factors = np.unique(declared)
    products = np.ones(1, np.int64)
    for _ in range(most_factors):
        products = np.union1d(products, np.outer(products, factors))
        products = products[:_MOST_PRODUCTS]
    return products


@lru_cache(maxsize=_REMEMBERED_PENALTIES)
def penalty(score: str, rows: int, states: int) -> float:
    """Return the penalty of a set that has this many joint states."""
    if score == "bic":
        return states * math.log(rows) / 2
    if score == "bdeu" or states == 1:
        return 0.0
    # This is the regret, exactly, as the finite sum of Mononen and Myllymäki (2008).
    k = np.arange(rows)
    log_ratios = np.log1p(-k / rows) + np.log((states - 1.0 + k) / (k + 1))
    log_terms = np.cumsum(log_ratios)
    return float(np.logaddexp.reduce(log_terms, initial=0.0))


def set_score(table: Table, columns: Sequence[int], settings: Learning) -> float:
    """Count one set afresh, and score it in floating point."""
    states = math.prod(table.declared[list(columns)].tolist())
    counts = table.cell_counts(columns).tolist()
    if settings.score == "bdeu":
        prior = settings.sample_size / states
        with_counts = math.fsum(math.lgamma(prior + count) for count in counts)
        return with_counts - len(counts) * math.lgamma(prior)
    fit = math.fsum(count * math.log(count) for count in counts)
    return fit - penalty(settings.score, table.total, states)


def network_score(table: Table, parents: Sequence[Sequence[int]], settings: Learning) -> float:
    """Score the network in which each variable has ``parents[variable]``, in floating point."""
    family_scores = []
    for child, parent_set in enumerate(parents):
        with_child = set_score(table, [*parent_set, child], settings)
        without_child = set_score(table, parent_set, settings)
        family_scores.append(with_child - without_child)
    return math.fsum(family_scores)
