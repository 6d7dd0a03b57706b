"""The generational loop."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from random import Random

import numpy as np
from deap import base
from deap.gp import PrimitiveTree as Tree

from gpgm_core.evolution import operators
from gpgm_core.evolution.problems import Regression
from gpgm_core.settings import Evolution
from gpgm_core.trees.population import Population


def evolve(
    problem: Regression, settings: Evolution, start: int = 0, previous: Population | None = None
) -> Iterator[Population]:
    """Yield generations ``start`` to the last. After 0, ``previous`` is the generation before ``start``.

    Each generation has a random stream of its own, so a resumed run equals an uninterrupted one.
    """
    rng = Random()
    primitives = problem.primitive_set()
    toolbox = base.Toolbox()
    toolbox.register("population", operators.ramped_half_and_half, primitives, rng, settings)
    toolbox.register("select", operators.tournaments, rng=rng, settings=settings)
    toolbox.register("mate", operators.crossover, rng=rng, settings=settings)
    toolbox.register("mutate", operators.mutation, primitives=primitives, rng=rng, settings=settings)
    toolbox.register("evaluate", problem.evaluate)

    trees: list[Tree] = []
    if previous is not None:
        programs = map(previous.program, range(len(previous.sizes)))
        distinct = [Tree(primitives.mapping[symbol.name] for symbol in program) for program in programs]
        trees = [distinct[member] for member in previous.members]
    code = {symbol.name: index for index, symbol in enumerate(problem.symbols)}.__getitem__
    name = attrgetter("name")
    for generation in range(start, settings.generations + 1):
        rng.seed(generation << 32 | settings.seed)
        trees = _breed(trees, previous.fitness, toolbox, rng, settings) if previous else toolbox.population()
        population = Population.of(problem.symbols, (bytes(map(code, map(name, tree))) for tree in trees))
        previous = replace(population, fitness=toolbox.evaluate(population))
        yield previous


def _breed(
    trees: list[Tree], errors: np.ndarray, toolbox: base.Toolbox, rng: Random, settings: Evolution
) -> list[Tree]:
    """Fill a generation as ECJ does: draw an operator, and keep all of its offspring that fit."""
    selected = (trees[winner] for winner in toolbox.select(errors, len(trees) + 1))
    offspring: list[Tree] = []
    while len(offspring) < len(trees):
        draw = rng.random()
        if draw < settings.crossover:
            offspring += toolbox.mate(next(selected), next(selected))
        elif draw < settings.crossover + settings.mutation:
            offspring += toolbox.mutate(next(selected))
        else:
            offspring.append(next(selected))
    return offspring[: len(trees)]
