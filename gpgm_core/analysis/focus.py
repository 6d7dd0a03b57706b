"""Other views of the same programs: a part of each generation, or all generations cut into fitness bands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil
from operator import itemgetter

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.settings import Focus
from gpgm_core.trees.population import Population, Symbol


def focused(population: Population, focus: Focus, higher_is_better: bool) -> Population:
    """Keep each program once if asked, and then a share by fitness. Ties at the cut are drawn by lot."""
    if focus == Focus():
        return population
    errors = population.fitness * (-1 if higher_is_better else 1)
    kept = np.arange(len(population))
    if focus.distinct:
        ranked = np.argsort(errors, kind="stable")
        kept = np.sort(ranked[np.unique(population.members[ranked], return_index=True)[1]])
    if (share := min(focus.best, focus.worst)) < 1:
        if not len(kept := kept[~np.isnan(errors[kept])]):
            raise GpgmError("A generation has no fitness, so it has no best or worst share.")
        ranked = np.lexsort(
            (
                np.random.default_rng(0).random(len(kept)),
                errors[kept] * (1 if focus.best < 1 else -1),
            )
        )
        kept = np.sort(kept[ranked[: ceil(share * len(kept) - 1e-9)]])
    return population.take(kept)


def fitness_bands(
    populations: Iterable[Population],
    cut_by: Iterable[Population],
    count: int,
    higher_is_better: bool,
    seed: int,
) -> Iterator[tuple[int, Population]]:
    """Yield the bands by number, worst first. Each is a random sample of its individuals, at most a generation.

    The cuts are quantiles of the distinct fitness values in each generation of ``cut_by``. Equal values stay
    together, so there may be fewer bands than asked for.
    """
    sign, largest, values = -1 if higher_is_better else 1, 0, []
    for population in cut_by:
        values.append(np.unique(sign * population.fitness[~np.isnan(population.fitness)]))
        largest = max(largest, len(population))
    if not len(pooled := np.concatenate(values)):
        raise GpgmError("These programs have no fitness, so they have no fitness bands.")
    cuts = np.unique(np.quantile(pooled, np.arange(1, count) / count, method="lower"))
    rng = np.random.default_rng(seed)
    codes: dict[Symbol, int] = defaultdict(lambda: len(codes))
    bands: list[list[tuple[float, tuple[Symbol, ...], float]]] = [[] for _ in range(len(cuts) + 1)]
    limits = np.ones(
        len(bands)
    )  # each individual draws a number, and a band keeps those with the lowest
    for population in populations:
        draws, band = rng.random(len(population)), np.searchsorted(cuts, sign * population.fitness)
        for at in np.flatnonzero(~np.isnan(population.fitness) & (draws < limits[band])).tolist():
            bands[band[at]].append(
                (
                    draws[at],
                    tuple(population.program(population.members[at])),
                    population.fitness[at],
                )
            )
        for number, members in enumerate(bands):
            if len(members) > largest:
                members.sort(key=lambda member: member[0])
                limits[number], members[largest:] = members[largest][0], []
    for number, members in filter(itemgetter(1), enumerate(reversed(bands), 1)):
        codes.clear()
        programs = [tuple(map(codes.__getitem__, program)) for _, program, _ in members]
        yield number, Population.of(list(codes), programs, [fitness for *_, fitness in members])
