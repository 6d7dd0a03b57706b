"""Drift: selection that sees random numbers in place of fitness.

Each generation still has few parents, so lineages die out, but nothing is learned. Whatever a drift
run shows as well as the real one can thus be due to ancestry alone.
"""

import copy
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gpgm_core.evolution.operators import numpy_generator

Select = Callable[..., Sequence[Any]]


def errors_for_selection(errors: np.ndarray, drift: bool, rng: random.Random) -> np.ndarray:
    """Return the individuals' errors or, under drift, a new random number for each."""
    return numpy_generator(rng).random(len(errors)) if drift else errors


def with_drift(select: Select) -> Select:
    """Return a DEAP selection operator that sees random numbers in place of fitness.

    The individuals keep their true fitness. The numbers come from Python's global generator, as
    DEAP's own do.

    >>> from deap import base, tools
    >>> toolbox = base.Toolbox()
    >>> toolbox.register("select", with_drift(tools.selTournament), tournsize=7)
    """

    def select_by_lot(individuals: Sequence[Any], *arguments: Any, **options: Any) -> list[Any]:
        stand_ins = [_with_random_fitness(individual) for individual in individuals]
        original_of = dict(zip(map(id, stand_ins), individuals, strict=True))
        winners = select(stand_ins, *arguments, **options)
        return [original_of[id(winner)] for winner in winners]

    return select_by_lot


def _with_random_fitness(individual: Any) -> Any:
    stand_in = copy.copy(individual)
    stand_in.fitness = copy.copy(individual.fitness)
    stand_in.fitness.values = tuple(random.random() for _ in individual.fitness.weights)
    return stand_in
