"""Comparing fitness values."""

import numpy as np

_TOLERANCE = 1e-9  # Values that differ by a smaller share differ only by rounding.


def differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Say where two arrays of fitness differ by more than rounding."""
    return ~np.isclose(first, second, rtol=_TOLERANCE, atol=0)


def levels_of(values: np.ndarray) -> np.ndarray:
    """Number known values from 0, lowest first. Those that differ by rounding share a number."""
    distinct, index = np.unique(values, return_inverse=True)
    starts_level = np.concatenate([[False], differ(distinct[1:], distinct[:-1])])
    return starts_level.cumsum()[index]


def varies_within(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Say for each of ``count`` groups whether its whole-numbered values are not all the same."""
    one_of_group = np.zeros(count, values.dtype)
    one_of_group[groups] = values
    varies = np.zeros(count, bool)
    varies[groups[values != one_of_group[groups]]] = True
    return varies
