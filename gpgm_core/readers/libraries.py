"""Populations that are in another library's memory."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deap import gp

from gpgm_core.errors import GpgmError
from gpgm_core.readers.numbers import without_numpy
from gpgm_core.readers.symbol_codes import SymbolCodes
from gpgm_core.trees.population import Population

_Nodes = Iterator[tuple[str, int]]
"""The name and arity of each node of a program, in prefix order."""


def from_deap(individuals: Sequence[Any], tree: int) -> tuple[Population, bool]:
    """Return a population with its first objective, and whether higher is better.

    If an individual is a list of trees, ``tree`` picks one of them.
    """
    trees = [_deap_tree(individual, tree) for individual in individuals]
    fitness = [_deap_fitness(individual) for individual in individuals]
    population = _population(map(_deap_nodes, trees), fitness)
    first_weight = individuals[0].fitness.weights[0]
    return population, bool(first_weight > 0)


def from_gplearn(programs: Sequence[Any]) -> tuple[Population, bool]:
    """Return a population with its raw fitness, and whether higher is better."""
    feature_names = programs[0].feature_names
    nodes = [_gplearn_nodes(program, feature_names) for program in programs]
    fitness = [program.raw_fitness_ for program in programs]
    population = _population(nodes, fitness)
    return population, bool(programs[0].metric.greater_is_better)


def _deap_tree(individual: Any, index: int) -> gp.PrimitiveTree:
    if isinstance(individual, gp.PrimitiveTree):
        return individual
    has_index = isinstance(individual, list | tuple) and 0 <= index < len(individual)
    if has_index and isinstance(individual[index], gp.PrimitiveTree):
        return individual[index]
    raise GpgmError(
        f"An individual should be a DEAP PrimitiveTree, or a list with one at index {index}."
    )


def _deap_fitness(individual: Any) -> float:
    return individual.fitness.values[0] if individual.fitness.valid else math.nan


def _deap_nodes(tree: gp.PrimitiveTree) -> _Nodes:
    for node in tree:
        if isinstance(node, gp.Primitive):
            yield node.name, node.arity
        else:
            yield without_numpy(node.format()), 0


def _gplearn_nodes(program: Any, feature_names: Sequence[str] | None) -> _Nodes:
    """Name the nodes, which gplearn holds as constants, functions and the indices of features."""
    for node in program.program:
        if isinstance(node, float):
            yield repr(float(node)), 0
        elif hasattr(node, "arity"):
            yield node.name, node.arity
        elif feature_names is None:
            yield f"X{node}", 0
        else:
            yield str(feature_names[node]), 0


def _population(programs: Iterable[_Nodes], fitness: list[float]) -> Population:
    codes = SymbolCodes()
    encoded = [tuple(codes.encode(program)) for program in programs]
    return Population.of(codes.symbols(), encoded, fitness)
