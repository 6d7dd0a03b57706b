"""The generational loop."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import cycle
from operator import attrgetter
from random import Random

import numpy as np
from deap import base, gp
from deap.gp import PrimitiveTree as Tree
from numpy.typing import ArrayLike

from gpgm_core.evolution import operators
from gpgm_core.evolution.drawing import offspring_of
from gpgm_core.evolution.drift import errors_for_selection
from gpgm_core.evolution.problems import Problem, constant_node
from gpgm_core.evolution.variation import Child, crossed, mutated
from gpgm_core.settings import Evolution
from gpgm_core.trees.births import ELITE, NO_PARENT, REPRODUCTION, SAMPLING, Births
from gpgm_core.trees.population import FITNESS_COLUMN, Population, Symbol

ColumnFunction = Callable[[Population], ArrayLike]
"""A function that computes one value for each individual of a population."""

_SEED_BITS = 32
_name_of = attrgetter("name")


def ecj_toolbox(primitives: gp.PrimitiveSet, rng: Random, settings: Evolution) -> base.Toolbox:
    """Return a toolbox of ECJ's operators, all of which draw from ``rng``."""
    toolbox = base.Toolbox()
    toolbox.register("population", operators.ramped_half_and_half, primitives, rng, settings)
    toolbox.register("select", operators.tournaments, rng=rng, settings=settings)
    toolbox.register("mate", operators.crossover, rng=rng, settings=settings)
    toolbox.register(
        "mutate",
        operators.mutation,
        primitives=primitives,
        rng=rng,
        settings=settings,
    )
    toolbox.register("crossed", crossed, toolbox.mate)
    toolbox.register("mutated", mutated, toolbox.mutate)
    return toolbox


def evolve(
    problem: Problem,
    settings: Evolution,
    start: int = 0,
    previous: Population | None = None,
    columns: Mapping[str, ColumnFunction] | None = None,
) -> Iterator[Population]:
    """Yield the generations from ``start`` to the last.

    Each generation has a random stream of its own, so a resumed run equals an uninterrupted one.

    Args:
        problem: The symbols of the programs, and what gives them their fitness.
        settings: How to breed.
        start: The first generation to yield.
        previous: The generation before ``start``, unless that is 0.
        columns: The further columns to give each generation, by name. Each function is called
            with the population, which by then has its fitness and the earlier columns.
    """
    column_functions = {FITNESS_COLUMN: problem.evaluate, **(columns or {})}
    rng = Random()
    primitives = problem.primitive_set(rng)
    toolbox = ecj_toolbox(primitives, rng, settings)
    trees = _trees_of(previous, primitives) if previous else []
    for generation in range(start, settings.generations + 1):
        rng.seed((generation << _SEED_BITS) | settings.seed)
        if previous:
            errors = errors_for_selection(previous.fitness, settings.drift, rng)
            if settings.sampling:
                drawn_trees = _drawn_trees(previous, errors, primitives, toolbox, rng)
                toolbox.register("draw", next, iter(drawn_trees))
            children = breed(trees, errors, toolbox, rng, settings)
            trees = [tree for tree, _ in children]
            births = Births.of([birth for _, birth in children], generation - 1)
        else:
            trees = toolbox.population()
            births = Births.of_founders(len(trees))
        population = _population_of(trees, problem).with_births(births)
        for name, compute in column_functions.items():
            population = population.with_columns({name: compute(population)})
        yield population
        previous = population


def breed(
    trees: list[Tree],
    errors: np.ndarray,
    toolbox: base.Toolbox,
    rng: Random,
    settings: Evolution,
) -> list[Child]:
    """Fill a generation as ECJ does.

    The elites come first. Then an operator is chosen by lot, again and again, and all of its
    offspring that fit are kept.
    """
    size = len(trees)
    winners = toolbox.select(errors, size + 1)  # A crossover for the last place needs two.
    selected = cycle(winners)
    elites = np.argsort(errors, kind="stable")[: settings.elites]
    offspring: list[Child] = [
        (trees[elite], (ELITE, elite, NO_PARENT)) for elite in elites.tolist()
    ]

    crossover_limit = settings.crossover
    mutation_limit = crossover_limit + settings.mutation
    drawing_limit = mutation_limit + settings.sampling
    while len(offspring) < size:
        lot = rng.random()
        if lot < crossover_limit:
            offspring += toolbox.crossed(trees, next(selected), next(selected))
        elif lot < mutation_limit:
            offspring += toolbox.mutated(trees, next(selected))
        elif lot < drawing_limit:
            offspring.append((toolbox.draw(), (SAMPLING, NO_PARENT, NO_PARENT)))
        else:
            parent = next(selected)
            offspring.append((trees[parent], (REPRODUCTION, parent, NO_PARENT)))
    return offspring[:size]


def _drawn_trees(
    population: Population,
    errors: np.ndarray,
    primitives: gp.PrimitiveSet,
    toolbox: base.Toolbox,
    rng: Random,
) -> list[Tree]:
    """Select as many individuals as the population has, and draw as many from their network."""
    winners = toolbox.select(errors, len(population))
    selected = population.take(np.array(winners))
    drawn = offspring_of(selected, len(population), operators.numpy_generator(rng))
    return _trees_of(drawn, primitives)


def _population_of(trees: list[Tree], problem: Problem) -> Population:
    """Return DEAP's trees as a population without fitness.

    Its symbols are those of the problem, followed by the random constants as they are met.
    """
    codes: dict[str, int] = defaultdict(lambda: len(codes))
    for code, symbol in enumerate(problem.symbols):
        codes[symbol.name] = code
    code_of = codes.__getitem__
    programs = []
    for tree in trees:
        names = map(_name_of, tree)
        programs.append(tuple(map(code_of, names)))
    constant_names = list(codes)[len(problem.symbols) :]
    constants = [Symbol(name, 0) for name in constant_names]
    return Population.of([*problem.symbols, *constants], programs)


def _trees_of(population: Population, primitives: gp.PrimitiveSet) -> list[Tree]:
    """Return a DEAP tree for each individual. The copies of a program share one tree."""
    deap_nodes = []
    for symbol in population.symbols:
        if symbol.name in primitives.mapping:
            deap_nodes.append(primitives.mapping[symbol.name])
        else:
            deap_nodes.append(constant_node(float(symbol.name)))
    distinct_trees = []
    for codes in np.split(population.nodes, population.starts[1:-1]):
        distinct_trees.append(Tree([deap_nodes[code] for code in codes.tolist()]))
    return [distinct_trees[member] for member in population.members]
