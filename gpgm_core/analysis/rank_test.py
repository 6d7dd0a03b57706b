"""Mann and Whitney's test, with a p-value that holds for few runs and for ties.

The usual normal approximation is too small there. So the p-value is twice the share of all the
ways to split the runs into two groups that give a rank sum as extreme, on the side observed.
"""

from typing import NamedTuple

import numpy as np

from gpgm_core.twins.fitness import levels_of

# Counting takes time in the square of this product: all the runs, times the smaller group's.
_MOST_TO_COUNT = 10_000
_ROUNDED_ZERO = 1e-20  # The squared error of an exact solution is below this, but seldom 0.
_PERMUTATIONS = 9_999
_PERMUTATIONS_AT_ONCE = 500


class RankTest(NamedTuple):
    """Vargha and Delaney's A, and the two-sided p-value."""

    a12: float
    p: float


def rank_test(first: np.ndarray, second: np.ndarray) -> RankTest:
    """Compare two groups of finite values. Those that differ only by rounding are ties."""
    from scipy import stats  # This is slow to load, so it waits until it is needed.

    values = np.concatenate([first, second])
    values = np.where(np.abs(values) < _ROUNDED_ZERO, 0, values)
    ranks = stats.rankdata(levels_of(values))
    first_ranks, second_ranks = np.split(ranks, [len(first)])
    wins = first_ranks.sum() - len(first) * (len(first) + 1) / 2
    a12 = wins / len(first) / len(second)

    smaller_group = min(first_ranks, second_ranks, key=len)
    has_ties = len(np.unique(ranks)) < len(ranks)
    if len(ranks) * len(smaller_group) <= _MOST_TO_COUNT:
        p = _exact_p(ranks, smaller_group)
    elif has_ties:
        p = stats.permutation_test(
            (first_ranks, second_ranks),
            lambda group, _others, axis: group.sum(axis=axis),
            vectorized=True,
            n_resamples=_PERMUTATIONS,
            batch=_PERMUTATIONS_AT_ONCE,
            random_state=0,
        ).pvalue
    else:
        p = stats.mannwhitneyu(first_ranks, second_ranks).pvalue
    return RankTest(float(a12), float(p))


def _exact_p(ranks: np.ndarray, group: np.ndarray) -> float:
    """Count the subsets of the ranks that have the group's size, by their sums."""
    doubled = np.sort(2 * ranks).astype(int)  # Tied ranks can end in a half.
    size = len(group)
    highest_sum = doubled[-size:].sum()
    subsets = np.zeros((size + 1, highest_sum + 1))  # [size, sum], of the ranks so far
    subsets[0, 0] = 1
    for rank in doubled:
        subsets[1:, rank:] += subsets[:-1, :-rank].copy()

    by_sum = subsets[size]
    observed = int(2 * group.sum())
    as_extreme = min(by_sum[: observed + 1].sum(), by_sum[observed:].sum())
    return min(1.0, 2 * as_extreme / by_sum.sum())
