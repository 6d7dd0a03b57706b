"""Weighing all the thresholds of one column at a node, in one sorted pass over its rows.

The *gain* of a rule is the log-likelihood of its two sides as leaves, less that of the node as one
leaf. Its *weight* grows with its gain. A small gain counts in full, as it does in the posterior. A
large one counts for less, because further splits would make up for most of what a worse rule lacks.

A *cut* is a run of thresholds that all part the node's rows alike.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from gpgm_core.kernels import helper, inlined_helper
from gpgm_core.mcmc import leaves
from gpgm_core.mcmc.space import Space

CUT = np.dtype(
    (np.record, [("first", np.int32), ("n_thresholds", np.int32), ("weight", np.float64)]),
    align=True,
)
"""A cut's lowest threshold, its number of thresholds, and the weight of each."""

_WORD_BITS = np.uint64(64)
_ONE = np.uint64(1)

_SQUARINGS = 5
_POWER = 2**_SQUARINGS  # A weight is (1 + gain / n) ** n, which is exp(gain) for small gains.
_GREATEST_GAIN = 1e7  # The weight of a greater one could overflow.
_LEAST_WEIGHT = 1e-3  # So every valid rule can be drawn.


class Sweep(NamedTuple):
    """The working space of ``weigh``.

    Attributes:
        cuts: What it found.
        marks: A bit for each of the table's rows. All are 0 between sweeps.
        sorted_rows: The node's rows, by their codes.
        before, after: At each index n, the log-likelihood of the first n rows, and of the last n.
        class_counts: For ``leaves.running_log_likelihoods``.
        tallies: Those of a node, of one of its categories, and of the others.
    """

    cuts: np.ndarray
    marks: np.ndarray
    sorted_rows: np.ndarray
    before: np.ndarray
    after: np.ndarray
    class_counts: np.ndarray
    tallies: np.ndarray


def new_sweep(space: Space) -> Sweep:
    n_rows = len(space.labels)
    return Sweep(
        cuts=np.zeros(n_rows, CUT),
        marks=np.zeros(n_rows // int(_WORD_BITS) + 1, np.uint64),
        sorted_rows=np.zeros(n_rows, np.uint32),
        before=np.zeros(n_rows + 1),
        after=np.zeros(n_rows + 1),
        class_counts=np.zeros(space.n_classes, np.uint32),
        tallies=np.tile(leaves.new_tally(space), (3, 1)),
    )


@helper
def weigh(space: Space, column: int, rows: np.ndarray, sweep: Sweep) -> int:
    """List a column's valid cuts in ``sweep.cuts``, in rising order, and return their number.

    The node must have at least twice the least leaf size of ``rows``.
    """
    sorted_rows = sweep.sorted_rows[: len(rows)]
    _sort(rows, space.ranks[column], space.orders[column], sweep.marks, sorted_rows)
    if space.categorical[column]:
        return _weigh_categories(space, space.codes[column], sorted_rows, sweep)
    return _weigh_numbers(space, space.codes[column], sorted_rows, sweep)


@inlined_helper
def totals(cuts: np.ndarray) -> tuple[float, int]:
    """Return the weight of all these cuts' thresholds, and their number."""
    weight = 0.0
    n_thresholds = 0
    for cut in cuts:
        weight += cut.weight * cut.n_thresholds
        n_thresholds += cut.n_thresholds
    return weight, n_thresholds


@inlined_helper
def _sort(
    rows: np.ndarray,
    ranks: np.ndarray,
    order: np.ndarray,
    marks: np.ndarray,
    sorted_rows: np.ndarray,
) -> None:
    """Set the bit of each row's rank in the whole table, and then read the bits from the lowest."""
    for row in rows:
        rank = np.uint64(ranks[row])
        marks[rank // _WORD_BITS] |= _ONE << (rank % _WORD_BITS)
    n_sorted = np.uint64(0)
    for index in range(len(marks)):
        word = marks[index]
        marks[index] = 0
        while word:
            sorted_rows[n_sorted] = order[np.uint64(index) * _WORD_BITS + trailing_zeros(word)]
            n_sorted += _ONE
            word &= word - _ONE  # This clears the lowest bit.


@inlined_helper
def _weigh_numbers(space: Space, codes: np.ndarray, rows: np.ndarray, sweep: Sweep) -> int:
    leaves.running_log_likelihoods(space, rows, sweep.class_counts, sweep.before)
    leaves.running_log_likelihoods(space, rows[::-1], sweep.class_counts, sweep.after)
    whole = sweep.before[len(rows)]
    n_cuts = np.uint64(0)
    last_code = codes[rows[space.min_leaf - 1]]
    for n_left in range(space.min_leaf, len(rows) - space.min_leaf + 1):
        code = codes[rows[n_left]]
        cut = sweep.cuts[n_cuts]
        cut.first = last_code
        cut.n_thresholds = code - last_code
        cut.weight = _weight(sweep.before[n_left] + sweep.after[len(rows) - n_left] - whole)
        n_cuts += np.uint64(code > last_code)  # Between tied rows, the cut is written over.
        last_code = code
    return int(np.int64(n_cuts))


@inlined_helper
def _weigh_categories(space: Space, codes: np.ndarray, rows: np.ndarray, sweep: Sweep) -> int:
    everything = sweep.tallies[0]
    inside = sweep.tallies[1]
    outside = sweep.tallies[2]
    leaves.count(space, rows, everything)
    whole = leaves.log_likelihood(space, len(rows), everything)
    n_cuts = 0
    start = 0
    while start < len(rows):
        code = codes[rows[start]]
        end = start + 1
        while end < len(rows) and codes[rows[end]] == code:
            end += 1
        n_left = end - start
        if space.min_leaf <= n_left <= len(rows) - space.min_leaf:
            leaves.count(space, rows[start:end], inside)
            for index in range(len(outside)):
                outside[index] = everything[index] - inside[index]
            left = leaves.log_likelihood(space, n_left, inside)
            right = leaves.log_likelihood(space, len(rows) - n_left, outside)
            cut = sweep.cuts[n_cuts]
            cut.first = code
            cut.n_thresholds = 1
            cut.weight = _weight(left + right - whole)
            n_cuts += 1
        start = end
    return n_cuts


@inlined_helper
def _weight(gain: float) -> float:
    weight = max(1 + min(gain, _GREATEST_GAIN) / _POWER, 0.0)
    for _ in range(_SQUARINGS):
        weight *= weight
    return weight + _LEAST_WEIGHT
