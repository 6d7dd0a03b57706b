"""Averages with their uncertainty, and tests, across independent runs.

NaN marks a run that has no value.
"""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from gpgm_core.analysis.rank_test import rank_test
from gpgm_core.analysis.tables import Columns, columns_of

# These probabilities bound a 95% confidence interval.
_LOWER_PROBABILITY = 0.025
_UPPER_PROBABILITY = 0.975


class Band(NamedTuple):
    """For each step, how many runs have a value, their average, and its confidence interval."""

    runs: np.ndarray
    centre: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def within(self, least: float, most: np.ndarray) -> "Band":
        """Cut off the values that are impossible. This leaves the interval's coverage as it is."""
        return self._replace(low=np.maximum(self.low, least), high=np.minimum(self.high, most))


class _PairwiseTest(NamedTuple):
    """A comparison of two groups. The fields are the columns of the table of tests."""

    first: str
    second: str
    first_runs: int
    second_runs: int
    first_median: float
    second_median: float
    a12: float
    p: float | None


def band(values: np.ndarray, average: str) -> Band:
    """Give the "mean" or "median" of each column of ``values[run, step]``, with a 95% interval."""
    with np.errstate(all="ignore"):
        if average == "mean":
            return _mean_band(values)
        return _median_band(values)


def _mean_band(values: np.ndarray) -> Band:
    """Return the means with Student's interval, which needs two runs."""
    is_known = np.isfinite(values)
    runs = is_known.sum(axis=0)
    mean = np.where(is_known, values, 0).sum(axis=0) / runs
    residuals = np.where(is_known, values - mean, 0)
    variance = np.sum(residuals**2, axis=0) / (runs - 1)
    critical_t = special.stdtrit(runs - 1, _UPPER_PROBABILITY)
    margin = critical_t * np.sqrt(variance) / np.sqrt(runs)
    return Band(runs, mean, mean - margin, mean + margin)


def _median_band(values: np.ndarray) -> Band:
    """Return the medians with the interval from order statistics, which needs six runs."""
    is_known = np.isfinite(values)
    runs = is_known.sum(axis=0)
    steps = np.arange(len(runs))
    sorted_values = np.sort(np.where(is_known, values, np.nan), axis=0)
    # A last row of NaN is added, so that rank -1 stands for a value that does not exist.
    by_rank = np.vstack([sorted_values, np.full(len(steps), np.nan)])
    lower_middle = by_rank[(runs - 1) // 2, steps]
    upper_middle = by_rank[runs // 2, steps]
    median = (lower_middle + upper_middle) / 2

    # The number of runs below the true median is binomial. The interval starts at the highest
    # rank that is still in its lower tail, and ends as far from the top.
    ranks = np.arange(len(by_rank))[:, np.newaxis]
    is_in_tail = special.bdtr(ranks, runs, 0.5) <= _LOWER_PROBABILITY
    low_rank = is_in_tail.sum(axis=0) - 1
    high_rank = np.where(low_rank < 0, -1, runs - 1 - low_rank)
    return Band(runs, median, by_rank[low_rank, steps], by_rank[high_rank, steps])


def pairwise_tests(
    groups: Mapping[str, np.ndarray], pooled: Collection[str] = (), baseline: str | None = None
) -> Columns:
    """Compare every two groups that have values or, if there is a baseline, each other with that.

    The effect size is Vargha and Delaney's A. The test is Mann and Whitney's, and is also given
    with Holm's correction. Two groups that are ``pooled``, each into one run, have no p-value.
    """
    known_values = {name: values[np.isfinite(values)] for name, values in groups.items()}
    names = [name for name, values in known_values.items() if len(values)]
    pairs = list(combinations(names, 2))
    if baseline is not None:
        pairs = [(name, baseline) for name in names if name != baseline]
    tests = []
    for first, second in pairs:
        test = _compare(first, second, known_values)
        if first in pooled and second in pooled:
            test = test._replace(p=None)
        tests.append(test)

    table = columns_of(_PairwiseTest._fields, tests)
    corrected = iter(_holm_corrected([p for p in table["p"] if p is not None]))
    table["p_holm"] = [None if p is None else next(corrected) for p in table["p"]]
    return table


def _compare(first: str, second: str, groups: Mapping[str, np.ndarray]) -> _PairwiseTest:
    """Test the groups that have these two names against each other."""
    first_values = groups[first]
    second_values = groups[second]
    test = rank_test(first_values, second_values)
    return _PairwiseTest(
        first=first,
        second=second,
        first_runs=len(first_values),
        second_runs=len(second_values),
        first_median=float(np.median(first_values)),
        second_median=float(np.median(second_values)),
        a12=test.a12,
        p=test.p,
    )


def _holm_corrected(p_values: list[float]) -> list[float]:
    """Return p-values with Holm's correction for multiple tests, in their original order."""
    order = np.argsort(p_values, kind="stable")
    tests_left = np.arange(len(p_values), 0, -1)
    scaled = np.sort(p_values) * tests_left
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected.tolist()
