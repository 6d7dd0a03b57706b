"""What a forest predicts for new rows.

A row reaches one leaf of each tree, and its prediction is the mixture of those leaves' own.

These functions share their arrays:
    codes: ``[feature, row]``, the rows as ``Cases.encode`` gives them.
    reached: Working space, for the leaves that one row reaches.
"""

import math
from functools import cache

import numpy as np
from scipy.special import stdtr

from gpgm_core.errors import GpgmError
from gpgm_core.kernels import inlined_helper, kernel
from gpgm_core.mcmc.cases import MISSING
from gpgm_core.mcmc.forests import (
    CENTRE,
    FEATURE,
    FREEDOM,
    MISSING_GOES_LEFT,
    NEXT,
    NONE,
    SCALE,
    THRESHOLD,
    Forest,
)
from gpgm_core.mcmc.thresholds import goes_left

# Student's distribution function is tabulated at this many even steps of t / (1 + |t|). Degrees
# of freedom above 100 are rounded to tens. A probability is then right to about 0.0002.
_TABLE_STEPS = 2048
_MOST_FREEDOM = 1000

# The search for a quantile ends within this share of the row's standard deviation.
_PRECISION = 1e-4


def class_probabilities(forest: Forest, codes: np.ndarray) -> np.ndarray:
    """Return ``[row, class]``, the trees' average probabilities."""
    total = _averages(forest, forest.leaves, codes)
    return total / total.sum(axis=1, keepdims=True)


def means_and_sds(forest: Forest, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the standard deviation of each row's target, in its own units."""
    means, sds = _standardised_moments(forest, codes)
    target_mean, target_sd = forest.units
    return target_mean + target_sd * means, target_sd * sds


def intervals(forest: Forest, codes: np.ndarray, level: float = 0.9) -> np.ndarray:
    """Return ``[row, end]``, the central interval that holds each target with this probability."""
    if not 0 < level < 1:
        raise GpgmError(f"An interval's level should be above 0 and below 1 (got {level}).")
    means, sds = _standardised_moments(forest, codes)
    freedom = forest.leaves[:, FREEDOM].clip(max=_MOST_FREEDOM)
    rounded = np.where(freedom > 100, freedom.round(-1), freedom)
    distinct, leaf_tables = np.unique(rounded, return_inverse=True)
    tables = np.array([_student_table(degrees) for degrees in distinct.tolist()])
    ends = _interval_ends(forest, codes, (1 - level) / 2, means, sds, tables, leaf_tables)
    target_mean, target_sd = forest.units
    return target_mean + target_sd * ends


def _standardised_moments(forest: Forest, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centres, scales, freedom = forest.leaves.T
    variances = scales**2 * freedom / (freedom - 2)
    moments = np.column_stack([centres, variances + centres**2])
    means, squares = _averages(forest, moments, codes).T
    return means.copy(), np.sqrt(squares - means**2)


@cache
def _student_table(freedom: float) -> np.ndarray:
    steps = np.linspace(-1, 1, _TABLE_STEPS + 1)[1:-1]
    inner = stdtr(freedom, steps / (1 - np.abs(steps)))
    return np.concatenate([[0], inner, [1]])


@kernel
def _averages(forest: Forest, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return ``[row, column]``, the trees' average of ``values[leaf, column]``."""
    total = np.zeros((codes.shape[1], values.shape[1]))
    reached = np.empty(len(forest.first_splits), np.int32)
    for row in range(len(total)):
        for leaf in reached[: _reach(forest, codes[:, row], reached)]:
            for column in range(values.shape[1]):
                total[row, column] += forest.weights[leaf] * values[leaf, column]
    return total


@kernel
def _interval_ends(
    forest: Forest,
    codes: np.ndarray,
    tail: float,
    means: np.ndarray,
    sds: np.ndarray,
    tables: np.ndarray,
    leaf_tables: np.ndarray,
) -> np.ndarray:
    """Return ``[row, end]``, the values that leave this ``tail`` below and above, by bisection.

    Args:
        means, sds: Those of each row. By Chebyshev's inequality, they bound its quantiles.
        tables: ``[table, step]``, Student's distribution functions.
        leaf_tables: The table of each leaf.
    """
    ends = np.empty((codes.shape[1], 2))
    reached = np.empty(len(forest.first_splits), np.int32)
    for row in range(len(ends)):
        leaves = reached[: _reach(forest, codes[:, row], reached)]
        for end, chance in enumerate((tail, 1 - tail)):
            value = means[row]
            step = sds[row] / math.sqrt(tail)
            while step > _PRECISION * sds[row]:
                step /= 2
                is_low = _chance_below(value, forest, leaves, tables, leaf_tables) < chance
                value += step if is_low else -step
            ends[row, end] = value
    return ends


@inlined_helper
def _chance_below(
    value: float, forest: Forest, leaves: np.ndarray, tables: np.ndarray, leaf_tables: np.ndarray
) -> float:
    """Return the distribution function of these leaves' mixture."""
    chance = 0.0
    for leaf in leaves:
        distance = value - forest.leaves[leaf, CENTRE]
        squeezed = distance / (forest.leaves[leaf, SCALE] + abs(distance))
        position = (squeezed + 1) / 2 * _TABLE_STEPS
        step = min(int(position), _TABLE_STEPS - 1)
        below = tables[leaf_tables[leaf], step]
        above = tables[leaf_tables[leaf], step + 1]
        chance += forest.weights[leaf] * (below + (position - step) * (above - below))
    return chance


@inlined_helper
def _reach(forest: Forest, row_codes: np.ndarray, reached: np.ndarray) -> int:
    """List at the start of ``reached`` the leaves that one row reaches, and return their number.

    The places that are yet to be visited are stacked at the end of the same array.
    """
    n_leaves = 0
    top = len(reached) - 1
    reached[top] = 0
    while top < len(reached):
        place = reached[top]
        top += 1
        if forest.place_leaves[place] != NONE:
            reached[n_leaves] = forest.place_leaves[place]
            n_leaves += 1
        split = forest.first_splits[place]
        while split != NONE:
            feature = forest.splits[split, FEATURE]
            code = row_codes[feature]
            if code == MISSING:
                is_left = forest.splits[split, MISSING_GOES_LEFT] != 0
            else:
                threshold = forest.splits[split, THRESHOLD]
                is_left = goes_left(code, forest.categorical[feature], threshold)
            top -= 1
            reached[top] = 2 * split + (1 if is_left else 2)
            split = forest.splits[split, NEXT]
    return n_leaves
