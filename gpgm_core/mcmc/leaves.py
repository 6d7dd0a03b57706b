"""The leaves' model, which is all that differs between classification and regression trees.

A leaf's parameters are integrated out. Class probabilities have a uniform prior, and a number's
mean and variance a normal-inverse-gamma one.

These kernels share their arrays:
    rows: The numbers of some of the table's rows.
    tally: All that the likelihood needs to know of some rows. That is the count of each class, or
        the sum of the targets and of their squares.
"""

import math

import numpy as np

from gpgm_core.kernels import inlined_helper
from gpgm_core.mcmc.space import MEAN_WEIGHT, PRIOR_SQUARES, VARIANCE_WEIGHT, Space

SUM = 0
SQUARES = 1


def new_tally(space: Space) -> np.ndarray:
    return np.zeros(space.n_classes or 2)


@inlined_helper
def count(space: Space, rows: np.ndarray, tally: np.ndarray) -> None:
    """Fill in the tally of these rows."""
    for index in range(len(tally)):
        tally[index] = 0.0
    if space.n_classes:
        for row in rows:
            tally[space.labels[row]] += 1.0
        return
    total = 0.0
    squares = 0.0
    for row in rows:
        total += space.targets[row]
        squares += space.targets[row] ** 2
    tally[SUM] = total
    tally[SQUARES] = squares


@inlined_helper
def log_likelihood(space: Space, n_rows: int, tally: np.ndarray) -> float:
    """Return the log-likelihood of a leaf that has this tally."""
    if not space.n_classes:
        return _of_numbers(space, n_rows, tally[SUM], tally[SQUARES])
    total = space.size_terms[n_rows]
    for class_count in tally:
        total += space.log_factorials[int(class_count)]
    return total


@inlined_helper
def running_log_likelihoods(
    space: Space, rows: np.ndarray, counts: np.ndarray, found: np.ndarray
) -> None:
    """Set ``found[n]`` to the log-likelihood of a leaf of the first n rows, for each n from 1.

    Args:
        counts: Working space, with a whole number for each class.
    """
    total = 0.0
    if space.n_classes:
        for label in range(space.n_classes):
            counts[label] = 0
        for index in range(len(rows)):
            label = space.labels[rows[index]]
            seen = counts[label]
            counts[label] = seen + 1
            total += space.log_factorials[seen + 1] - space.log_factorials[seen]
            found[index + 1] = total + space.size_terms[index + 1]
        return
    squares = 0.0
    for index in range(len(rows)):
        target = space.targets[rows[index]]
        total += target
        squares += target * target
        found[index + 1] = _of_numbers(space, index + 1, total, squares)


@inlined_helper
def _of_numbers(space: Space, n_rows: int, total: float, squares: float) -> float:
    spread = squares - total * total / (n_rows + MEAN_WEIGHT) + PRIOR_SQUARES
    return space.size_terms[n_rows] - (n_rows + VARIANCE_WEIGHT) / 2 * math.log(spread)
