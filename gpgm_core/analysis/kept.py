"""Summing up the further numbers that were kept for each individual, such as a test error."""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.trees.population import FITNESS_COLUMN, Population, as_errors


class Kept(NamedTuple):
    """A kept column in one generation. A value that is unknown or infinite is NaN.

    Attributes:
        best: The value of the individual with the best fitness.
        median: The median of the individuals that have a value.
    """

    best: float = math.nan
    median: float = math.nan


def further_columns(population: Population) -> dict[str, np.ndarray]:
    return {name: values for name, values in population.columns.items() if name != FITNESS_COLUMN}


def summed_up(population: Population, higher_is_better: bool) -> dict[str, Kept]:
    """Sum up each further column, by its name."""
    best = _best_individual(population, higher_is_better)
    summaries = {}
    for name, values in further_columns(population).items():
        of_best = math.nan if best is None else _finite(values[best])
        summaries[name] = Kept(of_best, _median(values))
    return summaries


def fittest_copies(population: Population, best_fitness: np.ndarray) -> np.ndarray:
    """Return the first individual of each distinct program that has its ``best_fitness``."""
    falls_short = population.fitness != best_fitness[population.members]
    ranked = np.argsort(falls_short, kind="stable")
    _, first_ranks = np.unique(population.members[ranked], return_index=True)
    return ranked[first_ranks]


def _best_individual(population: Population, higher_is_better: bool) -> int | None:
    """As in the summary, only a finite fitness counts. Ties go as in the table of programs."""
    errors = as_errors(population.fitness, higher_is_better)
    known = np.flatnonzero(np.isfinite(errors))
    if not len(known):
        return None
    tied = known[errors[known] == errors[known].min()]
    return int(tied[population.members[tied].argmin()])


def _median(values: np.ndarray) -> float:
    """An infinite value counts, as it does for the median fitness."""
    known = values[~np.isnan(values)]
    if not len(known):
        return math.nan
    with np.errstate(invalid="ignore", over="ignore"):
        return _finite(np.median(known))


def _finite(value: float) -> float:
    return float(value) if math.isfinite(value) else math.nan
