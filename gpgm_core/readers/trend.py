"""Telling from the course of a run whether lower or higher fitness is better."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gpgm_core.readers.entries import Direction

_MIN_INDIVIDUALS = 10
_MIN_GENERATIONS = 3
_MIN_SHARE_OF_RISES = 0.7
_USUAL_DIRECTION = Direction("lower", "that is usual, and the file does not say")


class _Quantiles(NamedTuple):
    median: float
    upper_quartile: float
    maximum: float


class FitnessTrend:
    """The upper half of the fitness, in each generation where enough of it is known."""

    def __init__(self) -> None:
        self._generations: list[_Quantiles] = []

    def add(self, fitness: np.ndarray) -> None:
        known = fitness[np.isfinite(fitness)]
        if len(known) >= _MIN_INDIVIDUALS:
            median, upper_quartile, maximum = np.quantile(known, [0.5, 0.75, 1])
            self._generations.append(_Quantiles(median, upper_quartile, maximum))

    def direction(self) -> Direction:
        """Say that lower is better, which is usual, unless the fitness clearly rises."""
        if len(self._generations) < _MIN_GENERATIONS:
            return _USUAL_DIRECTION
        first = self._generations[0]
        last = self._generations[-1]
        change = f"the median goes from {first.median:.4g} to {last.median:.4g}"
        if last.median < first.median:
            return Direction("lower", change)

        ends_clearly_higher = (
            last.median > first.median
            and last.median >= first.upper_quartile
            and last.maximum >= first.maximum
        )
        if ends_clearly_higher and self._share_of_rises() >= _MIN_SHARE_OF_RISES:
            return Direction("higher", change)
        return _USUAL_DIRECTION

    def _share_of_rises(self) -> float:
        """Return the share of steps between generations in which the median does not fall."""
        medians = [quantiles.median for quantiles in self._generations]
        steps = [later - earlier for earlier, later in pairwise(medians)]
        rises = [step for step in steps if step >= 0]
        return len(rises) / len(steps)
