"""Populations that are in another library's memory."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from deap import gp

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.column_names import check_further_names
from gpgm_core.readers.numbers import without_numpy
from gpgm_core.readers.symbol_codes import SymbolCodes
from gpgm_core.trees.population import Population, number_in

ColumnFunctions = Mapping[str, Callable[[Any], float | None]]
"""For each further column's name, a function that gives an individual's number, or None.

None becomes NaN. A column that has only whole numbers in a generation holds them as int64.
"""

FitnessFunction = Callable[[Any], float]
"""Gives the one number that is recorded as the fitness of an evaluated individual."""

_Nodes = Iterator[tuple[str, int]]
"""The name and arity of each node of a program, in prefix order."""


def from_deap(
    individuals: Sequence[Any],
    tree: int,
    columns: ColumnFunctions | None = None,
    fitness_of: FitnessFunction | None = None,
) -> tuple[Population, bool]:
    """Return a population with its first objective, and whether higher is better.

    If an individual is a list of trees, ``tree`` picks one of them. The functions in ``columns``
    are still given the whole individual. So is ``fitness_of``, which replaces the first objective.
    """
    if len(individuals) == 0:
        raise GpgmError("The population is empty. Record at least one individual.")
    trees = [_deap_tree(individual, tree) for individual in individuals]
    fitness = [_deap_fitness(individual, fitness_of) for individual in individuals]
    further = _further_columns(individuals, columns or {})
    population = _population(map(_deap_nodes, trees), fitness, further)
    first_weight = individuals[0].fitness.weights[0]
    return population, bool(first_weight > 0)


def from_gplearn(
    programs: Sequence[Any], columns: ColumnFunctions | None = None
) -> tuple[Population, bool]:
    """Return a population with its raw fitness, and whether higher is better."""
    feature_names = _variable_names(programs[0].feature_names)
    nodes = [_gplearn_nodes(program, feature_names) for program in programs]
    fitness = [fitness_number(program.raw_fitness_) for program in programs]
    further = _further_columns(programs, columns or {})
    population = _population(nodes, fitness, further)
    return population, bool(programs[0].metric.greater_is_better)


def fitness_number(value: Any) -> float:
    """Return a fitness value as a float, even if it is an array of one element.

    >>> fitness_number(np.array([[2.5]]))
    2.5
    """
    try:
        return float(np.asarray(value).item())
    except (TypeError, ValueError):
        raise GpgmError(
            f"Each value of a fitness should be one real number (got {excerpt(value)}). "
            "Check what your fitness function returns."
        ) from None


def _deap_tree(individual: Any, index: int) -> gp.PrimitiveTree:
    if isinstance(individual, gp.PrimitiveTree):
        return individual
    has_index = isinstance(individual, list | tuple) and 0 <= index < len(individual)
    if has_index and isinstance(individual[index], gp.PrimitiveTree):
        return individual[index]
    raise GpgmError(
        f"An individual should be a DEAP PrimitiveTree, or a list with one at index {index}."
    )


def _deap_fitness(individual: Any, fitness_of: FitnessFunction | None) -> float:
    if not individual.fitness.valid:
        return math.nan
    if fitness_of:
        return fitness_number(fitness_of(individual))
    return fitness_number(individual.fitness.values[0])


def _deap_nodes(tree: gp.PrimitiveTree) -> _Nodes:
    for node in tree:
        if isinstance(node, gp.Primitive):
            yield node.name, int(node.arity)
        else:
            yield without_numpy(node.format()), 0


def _variable_names(feature_names: Sequence[str] | None) -> list[str] | None:
    """Put a name in brackets if it would read as a number or as an earlier feature.

    >>> _variable_names(["400", "mass", "mass"])
    ['[400]', 'mass', '[mass]']
    """
    if feature_names is None:
        return None
    given_names = [str(name) for name in feature_names]
    taken = set(given_names)
    names: list[str] = []
    seen = set()
    for given in given_names:
        name = given
        if given in seen or number_in(given) is not None:
            while name in taken:
                name = f"[{name}]"
            taken.add(name)
        seen.add(given)
        names.append(name)
    return names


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
            yield feature_names[node], 0


def _further_columns(
    individuals: Sequence[Any], functions: ColumnFunctions
) -> dict[str, list[Any]]:
    """Call the functions. Random numbers that they draw are put back, for the user's own run."""
    check_further_names(functions)
    python_state = random.getstate()
    numpy_state = np.random.get_state()  # noqa: NPY002
    columns = {}
    for name, function in functions.items():
        columns[name] = [checked_number(name, function(individual)) for individual in individuals]
    random.setstate(python_state)
    np.random.set_state(numpy_state)  # noqa: NPY002
    return columns


def checked_number(column: str, value: object) -> Any:
    """Return what a function gave for a column. One number in a tuple will do, as in DEAP."""
    if isinstance(value, tuple | list) and len(value) == 1:
        value = value[0]
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if value is None:
        return math.nan
    if not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        raise GpgmError(
            f"The function for the column {excerpt(column)} should return a number or None "
            f"(got {excerpt(value)})."
        )
    return value


def _population(
    programs: Iterable[_Nodes], fitness: list[float], further: dict[str, list[Any]]
) -> Population:
    codes = SymbolCodes()
    encoded = [tuple(codes.encode(program)) for program in programs]
    return Population.of(codes.symbols(), encoded, fitness, further)
