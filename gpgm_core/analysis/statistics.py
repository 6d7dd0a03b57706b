"""Averages with their uncertainty, and tests, across independent runs. NaN marks a run that has no value."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from gpgm_core.analysis.tables import Columns, columns_of


class Band(NamedTuple):
    runs: np.ndarray
    centre: np.ndarray
    low: np.ndarray
    high: np.ndarray


def band(values: np.ndarray, average: str) -> Band:
    """Summarise each column of ``values[run, step]``, with a 95% confidence interval.

    A mean has Student's, from two runs. A median has the one from order statistics, which needs six.
    """
    known = np.isfinite(values)
    runs = known.sum(axis=0)
    with np.errstate(all="ignore"):
        if average == "mean":
            mean = np.where(known, values, 0).sum(axis=0) / runs
            deviation = np.sqrt((np.where(known, values - mean, 0) ** 2).sum(axis=0) / (runs - 1))
            margin = special.stdtrit(runs - 1, 0.975) * deviation / np.sqrt(runs)
            return Band(runs, mean, mean - margin, mean + margin)
        ordered = np.vstack(
            [np.sort(np.where(known, values, np.nan), axis=0), np.full(len(runs), np.nan)]
        )
        ranks = np.arange(len(ordered))[:, None]
        outside = (special.bdtr(ranks, runs, 0.5) <= 0.025).sum(axis=0) - 1  # runs beyond each end
    steps = np.arange(len(runs))
    median = (ordered[(runs - 1) // 2, steps] + ordered[runs // 2, steps]) / 2
    return Band(
        runs,
        median,
        ordered[outside, steps],
        ordered[np.where(outside < 0, -1, runs - 1 - outside), steps],
    )


def differences(groups: Mapping[str, np.ndarray]) -> Columns:
    """Compare every two groups: Vargha and Delaney's A, and Mann and Whitney's test with Holm's correction."""
    from scipy.stats import mannwhitneyu  # slow to load

    known = {name: values[np.isfinite(values)] for name, values in groups.items()}
    rows = []
    for (first, a), (second, b) in combinations(
        [item for item in known.items() if len(item[1])], 2
    ):
        test = mannwhitneyu(a, b)
        p = 1.0 if np.ptp(np.concatenate([a, b])) == 0 else float(test.pvalue)
        rows.append(
            (
                first,
                second,
                len(a),
                len(b),
                float(np.median(a)),
                float(np.median(b)),
                float(test.statistic / len(a) / len(b)),
                p,
            )
        )
    table = columns_of(
        (
            "first",
            "second",
            "first_runs",
            "second_runs",
            "first_median",
            "second_median",
            "a12",
            "p",
        ),
        rows,
    )
    order = np.argsort(table["p"], kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(
        np.sort(table["p"]) * np.arange(len(order), 0, -1)
    ).clip(max=1)
    return table | {"p_holm": corrected.tolist()}
