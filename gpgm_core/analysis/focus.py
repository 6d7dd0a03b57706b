"""Other views of the same programs: a part of each generation, or a run cut into fitness bands."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.settings import Focus
from gpgm_core.trees.population import Population, Symbol, as_errors

_TIE_SEED = 0
_ROUNDING_SLACK = 1e-9  # Without it, 0.07 * 100 would round up to 8.


def focused(population: Population, focus: Focus, higher_is_better: bool) -> Population:
    """Keep each program once if asked, and then the best or worst share by fitness."""
    if focus == Focus():
        return population
    errors = as_errors(population.fitness, higher_is_better)
    kept = _best_copies(population, errors) if focus.distinct else np.arange(len(population))
    share = min(focus.best, focus.worst)
    if share < 1:
        badness = errors if focus.best < 1 else -errors
        kept = _lowest_share(kept, badness, share)
    return population.take(kept)


def _best_copies(population: Population, errors: np.ndarray) -> np.ndarray:
    """Return the fittest individual of each distinct program, in the population's order."""
    ranked = np.argsort(errors, kind="stable")
    _, first_ranks = np.unique(population.members[ranked], return_index=True)
    return np.sort(ranked[first_ranks])


def _lowest_share(individuals: np.ndarray, values: np.ndarray, share: float) -> np.ndarray:
    """Return the share of these individuals with the lowest known values, in their order.

    Ties at the cut are drawn by lot.
    """
    known = individuals[~np.isnan(values[individuals])]
    if not len(known):
        raise GpgmError("A generation has no fitness, so it has no best or worst share.")
    lots = np.random.default_rng(_TIE_SEED).random(len(known))
    ranked = known[np.lexsort((lots, values[known]))]
    count = math.ceil(share * len(known) - _ROUNDING_SLACK)
    return np.sort(ranked[:count])


class _Individual(NamedTuple):
    """An individual in a band, with the lot that it drew and its value in each column."""

    lot: float
    program: tuple[Symbol, ...]
    values: dict[str, float]


@dataclass
class _FitnessBand:
    """The individuals of one band that have drawn the lowest lots so far.

    A lot at or above ``lot_limit`` has already lost, so its individual need not be added.
    """

    individuals: list[_Individual] = field(default_factory=list)
    lot_limit: float = 1.0

    def add(self, population: Population, individuals: np.ndarray, lots: np.ndarray) -> None:
        """Add these individuals of a population, all of whose lots are given."""
        for index in individuals.tolist():
            program = tuple(population.program(population.members[index]))
            values = {name: column[index] for name, column in population.columns.items()}
            self.individuals.append(_Individual(lots[index], program, values))

    def trim(self, size: int) -> None:
        """Keep at most ``size`` individuals, those with the lowest lots."""
        if len(self.individuals) > size:
            self.individuals.sort(key=attrgetter("lot"))
            self.lot_limit = self.individuals[size].lot
            del self.individuals[size:]

    def population(self, column_names: Iterable[str]) -> Population:
        """Return the band as a population, with NaN where an individual lacks a column."""
        codes: dict[Symbol, int] = defaultdict(lambda: len(codes))
        code_of = codes.__getitem__
        programs = [tuple(map(code_of, individual.program)) for individual in self.individuals]
        columns = {}
        for name in column_names:
            columns[name] = [
                individual.values.get(name, math.nan) for individual in self.individuals
            ]
        return Population.of(list(codes), programs, columns=columns)


def fitness_bands(
    populations: Iterable[Population],
    cut_by: Iterable[Population],
    count: int,
    higher_is_better: bool,
    seed: int,
) -> Iterator[tuple[int, Population]]:
    """Yield each band that is not empty with its number, from 1 for the worst.

    The cuts are quantiles of the distinct fitness values in each generation of ``cut_by``. Equal
    values stay together, so there may be fewer bands than asked for. A band is a random choice
    among its individuals, no larger than the largest generation. It has every column that any of
    the populations has.
    """
    cuts, largest_size = _cuts_and_largest_size(cut_by, count, higher_is_better)
    rng = np.random.default_rng(seed)
    bands = [_FitnessBand() for _ in range(len(cuts) + 1)]
    column_names: list[str] = []
    for population in populations:
        column_names += [name for name in population.columns if name not in column_names]
        errors = as_errors(population.fitness, higher_is_better)
        is_known = ~np.isnan(errors)
        band_indices = np.searchsorted(cuts, errors)
        lots = rng.random(len(population))
        for index, band in enumerate(bands):
            enters = is_known & (band_indices == index) & (lots < band.lot_limit)
            band.add(population, np.flatnonzero(enters), lots)
            band.trim(largest_size)
    for number, band in enumerate(reversed(bands), start=1):
        if band.individuals:
            yield number, band.population(column_names)


def _cuts_and_largest_size(
    populations: Iterable[Population],
    count: int,
    higher_is_better: bool,
) -> tuple[np.ndarray, int]:
    """Return the errors that divide ``count`` bands, and the size of the largest population."""
    distinct_errors = []
    largest_size = 0
    for population in populations:
        errors = as_errors(population.fitness, higher_is_better)
        distinct_errors.append(np.unique(errors[~np.isnan(errors)]))
        largest_size = max(largest_size, len(population))
    pooled = np.concatenate(distinct_errors)
    if not len(pooled):
        raise GpgmError("These programs have no fitness, so they have no fitness bands.")
    quantiles = np.quantile(pooled, np.arange(1, count) / count, method="lower")
    return np.unique(quantiles), largest_size
