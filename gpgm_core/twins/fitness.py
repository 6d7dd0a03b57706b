"""Comparing fitness values, and finding out whether they are fit to be compared."""

from enum import StrEnum

import numpy as np

_TOLERANCE = 1e-9  # Values that differ by a smaller share differ only by rounding.


class Limit(StrEnum):
    """A reason why twins can say less than usual about a generation."""

    NO_FITNESS = "no fitness"
    BANDS = "bands"
    NOISE = "noise"
    CHANGING_CASES = "changing cases"
    FEW_VALUES = "few values"
    NO_TIES = "no ties"
    SIZE = "size"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


FAVOURED_LIMITS = {Limit.NO_FITNESS, Limit.BANDS, Limit.CHANGING_CASES}
"""The limits that bear on favoured edges. All of them bear on inert code."""

_EXPLANATIONS = {
    Limit.NO_FITNESS: "There is no fitness, so favoured edges and inert code cannot be found",
    Limit.BANDS: "Bands are cut by fitness, so their twins are not compared",
    Limit.NOISE: "Clones differ in fitness, so inert code cannot be found",
    Limit.CHANGING_CASES: (
        "Fitness changes between generations, so only twins of one generation are compared"
    ),
    Limit.FEW_VALUES: (
        "Fitness has few values, so twins tie by chance and inert code cannot be found"
    ),
    Limit.NO_TIES: ("No two programs tie, so fitness may be noisy and inert code cannot be found"),
    Limit.SIZE: "Fitness seems to include size, so inert code is judged from twins of one size",
}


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
