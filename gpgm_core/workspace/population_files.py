"""A population as the content of a file: NumPy arrays, without pickle.

Fitness has an array of its own name. Users name the further columns, so those names never become
names of arrays: ``column_names`` lists them, and ``column_0``, ``column_1`` and so on hold their
values. Births have the arrays of ``birth_arrays``. Any other array is ignored, as a later version
may have written it.
"""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from gpgm_core.trees.population import FITNESS_COLUMN, Population, Symbol
from gpgm_core.workspace import birth_arrays

_COLUMN_NAMES = "column_names"
_ARITY_LIMIT = 2**24


class UnsoundPopulationError(ValueError):
    """A population is not whole programs, or its arrays do not fit together."""


def to_bytes(population: Population) -> bytes:
    """Return the content of a population's file.

    Raises:
        UnsoundPopulationError: If the file could not be read again.
    """
    _check(population)
    arrays: dict[str, Any] = {
        "symbols": _json_array(population.symbols),
        "nodes": _narrowed(population.nodes),
        "sizes": _narrowed(population.sizes),
        "members": _narrowed(population.members),
    }
    further_names = [name for name in population.columns if name != FITNESS_COLUMN]
    if further_names:
        arrays[_COLUMN_NAMES] = _json_array(further_names)
    for name, array_name in _array_names(further_names).items():
        arrays[array_name] = population.columns[name]
    if population.births is not None:
        arrays.update(birth_arrays.arrays_of(population.births))
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def from_bytes(content: bytes) -> Population:
    """Return the population in a file.

    Raises:
        ValueError: Unless the arrays are whole programs, which the compiled kernels rely on, and
            the columns and any births have an entry for each individual.
    """
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        symbol_pairs = json.loads(arrays["symbols"].tobytes())
        ends = arrays["sizes"].cumsum(dtype=np.int64)
        population = Population(
            symbols=tuple(Symbol(*pair) for pair in symbol_pairs),
            nodes=arrays["nodes"].astype(np.int32),
            starts=np.concatenate([[0], ends]),
            members=arrays["members"].astype(np.int32),
            columns={},
            births=birth_arrays.births_in(arrays),
        )
        array_names = _array_names(further_names_in(arrays))
        columns = {name: arrays[array_name] for name, array_name in array_names.items()}
    if columns[FITNESS_COLUMN].shape[1:] == (1,):  # Some recordings hold one-element arrays.
        columns[FITNESS_COLUMN] = columns[FITNESS_COLUMN].ravel()
    population = population.with_columns(columns)
    _check(population)
    return population


def _check(population: Population) -> None:
    if not (_is_consistent(population) and _has_whole_programs(population)):
        raise UnsoundPopulationError("not whole programs")
    births = population.births
    if births is not None and not birth_arrays.are_sound(births, len(population)):
        raise UnsoundPopulationError("not a birth for each individual")


def _array_names(further_names: list[str]) -> dict[str, str]:
    """Return the name of the array that holds each column."""
    array_names = {FITNESS_COLUMN: "fitness"}
    for number, name in enumerate(further_names):
        if name in array_names:
            raise ValueError("two columns have one name")
        array_names[name] = f"column_{number}"
    return array_names


def further_names_in(arrays: Mapping[str, np.ndarray]) -> list[str]:
    """Return the names of a file's columns other than fitness."""
    if _COLUMN_NAMES not in arrays:
        return []
    names = json.loads(arrays[_COLUMN_NAMES].tobytes())
    if not isinstance(names, list):
        raise ValueError("not a list of names")
    return names


def _json_array(value: object) -> np.ndarray:
    """Return a value's JSON text as an array of bytes."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Return counts or indices in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max()))


def _is_consistent(population: Population) -> bool:
    """Say whether the symbols are sound, the arrays fit together and every index is in range."""
    return (
        all(_is_sound(symbol) for symbol in population.symbols)
        and population.nodes.shape == (population.starts[-1],)
        and population.members.ndim == 1
        and len(population) > 0
        and all(column.shape == (len(population),) for column in population.columns.values())
        and _are_indices(population.nodes, len(population.symbols))
        and _are_indices(population.members, len(population.sizes))
    )


def _is_sound(symbol: Symbol) -> bool:
    if not isinstance(symbol.name, str) or type(symbol.arity) is not int:
        return False
    return 0 <= symbol.arity < _ARITY_LIMIT


def _are_indices(values: np.ndarray, length: int) -> bool:
    return bool(values.min() >= 0 and values.max() < length)


def _has_whole_programs(population: Population) -> bool:
    """Say whether the programs end exactly where their sizes say that they do.

    In prefix order, the running sum of 1 - arity first reaches k at the last node of the k-th
    program.
    """
    balance = np.cumsum(1 - population.arities, dtype=np.int64)
    programs_ended = np.maximum.accumulate(balance.clip(min=0))
    last_nodes = np.flatnonzero(np.diff(programs_ended, prepend=0))
    return np.array_equal(last_nodes + 1, population.starts[1:])
