"""Populations that are in another library's memory."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from deap import gp

from gpgm_core.errors import GpgmError
from gpgm_core.readers.numbers import without_numpy
from gpgm_core.trees.population import Population, Symbol


def from_deap(individuals: Sequence[Any], tree: int) -> tuple[Population, bool]:
    """Return a population with its first objective, and whether higher is better. ``tree`` picks one of several."""

    def program(individual: Any) -> Iterable[Symbol]:
        nodes = individual
        if isinstance(individual, list | tuple) and not isinstance(individual, gp.PrimitiveTree):
            nodes = individual[tree] if 0 <= tree < len(individual) else None
        if not isinstance(nodes, gp.PrimitiveTree):
            raise GpgmError(
                f"An individual should be a DEAP PrimitiveTree, or a list with one at index {tree}."
            )
        return (
            Symbol(node.name, node.arity)
            if isinstance(node, gp.Primitive)
            else Symbol(without_numpy(node.format()), 0)
            for node in nodes
        )

    programs = list(map(program, individuals))
    fitness = [each.fitness.values[0] if each.fitness.valid else math.nan for each in individuals]
    return _population(programs, fitness), bool(individuals[0].fitness.weights[0] > 0)


def from_gplearn(programs: Sequence[Any]) -> tuple[Population, bool]:
    """Return a population with its raw fitness, and whether higher is better."""
    names = programs[0].feature_names

    def symbol(node: Any) -> Symbol:
        if isinstance(node, float):
            return Symbol(repr(float(node)), 0)
        if hasattr(node, "arity"):
            return Symbol(node.name, node.arity)
        return Symbol(f"X{node}" if names is None else str(names[node]), 0)

    population = _population(
        [map(symbol, each.program) for each in programs], [each.raw_fitness_ for each in programs]
    )
    return population, bool(programs[0].metric.greater_is_better)


def _population(programs: list[Iterable[Symbol]], fitness: list[float]) -> Population:
    codes: dict[Symbol, int] = defaultdict(lambda: len(codes))
    packed = [tuple(map(codes.__getitem__, program)) for program in programs]
    return Population.of(list(codes), packed, fitness)
