"""The generational loop."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from operator import attrgetter
from random import Random

import numpy as np
from deap import base, gp
from deap.gp import PrimitiveTree as Tree

from gpgm_core.evolution import operators
from gpgm_core.evolution.drawing import offspring_of
from gpgm_core.evolution.problems import Problem
from gpgm_core.settings import Evolution
from gpgm_core.trees.population import Population, Symbol


def ecj_toolbox(primitives: gp.PrimitiveSet, rng: Random, settings: Evolution) -> base.Toolbox:
    toolbox = base.Toolbox()
    toolbox.register("population", operators.ramped_half_and_half, primitives, rng, settings)
    toolbox.register("select", operators.tournaments, rng=rng, settings=settings)
    toolbox.register("mate", operators.crossover, rng=rng, settings=settings)
    toolbox.register(
        "mutate", operators.mutation, primitives=primitives, rng=rng, settings=settings
    )
    return toolbox


def evolve(
    problem: Problem, settings: Evolution, start: int = 0, previous: Population | None = None
) -> Iterator[Population]:
    """Yield generations ``start`` to the last. After 0, ``previous`` is the generation before ``start``.

    Each generation has a random stream of its own, so a resumed run equals an uninterrupted one.
    """
    rng = Random()
    primitives = problem.primitive_set(rng)
    toolbox = ecj_toolbox(primitives, rng, settings)
    trees = _unpacked(previous, primitives) if previous else []
    for generation in range(start, settings.generations + 1):
        rng.seed(generation << 32 | settings.seed)
        if previous and settings.sampling:
            toolbox.register("sample", next, _drawn(previous, primitives, toolbox, rng))
        trees = (
            breed(trees, previous.fitness, toolbox, rng, settings)
            if previous
            else toolbox.population()
        )
        population = _packed(trees, problem)
        previous = replace(population, fitness=problem.evaluate(population))
        yield previous


def breed(
    trees: list[Tree], errors: np.ndarray, toolbox: base.Toolbox, rng: Random, settings: Evolution
) -> list[Tree]:
    """Fill a generation as ECJ does: after the elites, draw an operator, and keep all of its offspring that fit."""
    selected = (trees[winner] for winner in cycle(toolbox.select(errors, len(trees) + 1)))
    offspring = [trees[elite] for elite in np.argsort(errors, kind="stable")[: settings.elites]]
    while len(offspring) < len(trees):
        draw = rng.random()
        if draw < settings.crossover:
            offspring += toolbox.mate(next(selected), next(selected))
        elif draw < settings.crossover + settings.mutation:
            offspring += toolbox.mutate(next(selected))
        elif draw < settings.crossover + settings.mutation + settings.sampling:
            offspring.append(toolbox.sample())
        else:
            offspring.append(next(selected))
    return offspring[: len(trees)]


def _drawn(
    population: Population, primitives: gp.PrimitiveSet, toolbox: base.Toolbox, rng: Random
) -> Iterator[Tree]:
    """Select a whole population, and draw as many from its network."""
    selected = population.take(np.array(toolbox.select(population.fitness, len(population))))
    return iter(
        _unpacked(
            offspring_of(selected, len(population), np.random.default_rng(rng.getrandbits(64))),
            primitives,
        )
    )


def _packed(trees: list[Tree], problem: Problem) -> Population:
    """Random constants follow the problem's own symbols."""
    codes: dict[str, int] = defaultdict(lambda: len(codes))
    codes |= {symbol.name: index for index, symbol in enumerate(problem.symbols)}
    code, name = codes.__getitem__, attrgetter("name")
    programs = [tuple(map(code, map(name, tree))) for tree in trees]
    return Population.of(
        [*problem.symbols, *(Symbol(text, 0) for text in list(codes)[len(problem.symbols) :])],
        programs,
    )


def _unpacked(population: Population, primitives: gp.PrimitiveSet) -> list[Tree]:
    nodes = [
        primitives.mapping.get(name) or gp.Terminal(float(name), False, object)
        for name, _ in population.symbols
    ]
    distinct = [
        Tree(map(nodes.__getitem__, codes.tolist()))
        for codes in np.split(population.nodes, population.starts[1:-1])
    ]
    return [distinct[member] for member in population.members]
