"""A population's births as further arrays of its file.

Parents are random numbers, which do not compress. But the two children of a crossover usually lie
side by side, so a second parent that is a neighbour's first parent is stored as a code for that.
"""

import json
from collections.abc import Mapping

import numpy as np

from gpgm_core.trees.births import FIRST, SECOND, UNKNOWN, Births

_FIRST_OF_NEXT = UNKNOWN - 1
_FIRST_OF_PREVIOUS = UNKNOWN - 2
_LOWEST_CODE = _FIRST_OF_PREVIOUS


def arrays_of(births: Births) -> dict[str, np.ndarray]:
    """Return the arrays that hold these births, by name."""
    first = births.parents[:, FIRST]
    second = births.parents[:, SECOND]
    second_codes = second.astype(np.int64)
    second_codes[(second >= 0) & (second == np.roll(first, 1))] = _FIRST_OF_PREVIOUS
    second_codes[(second >= 0) & (second == np.roll(first, -1))] = _FIRST_OF_NEXT

    # A generation means nothing without a parent, so it takes the value that compresses best.
    has_index = births.parents >= 0
    latest = births.generations[has_index].max(initial=0)
    generations = np.where(has_index, births.generations, latest)

    names = {"operators": births.operator_names, "ids": births.ids}
    return {
        "first_parents": _packed(first),
        "second_parents": _packed(second_codes),
        "parent_generations": _packed(generations),
        "operators": _packed(births.operators),
        "birth_names": np.frombuffer(json.dumps(names).encode(), np.uint8),
    }


def births_in(arrays: Mapping[str, np.ndarray]) -> Births | None:
    """Return the births that a file's arrays hold, if they hold any."""
    if "first_parents" not in arrays:
        return None
    first = _unpacked(arrays["first_parents"])
    second = _unpacked(arrays["second_parents"])
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError("not two parents for each individual")
    second = np.where(second == _FIRST_OF_PREVIOUS, np.roll(first, 1), second)
    second = np.where(second == _FIRST_OF_NEXT, np.roll(first, -1), second)

    names = json.loads(arrays["birth_names"].tobytes())
    if not isinstance(names, dict):
        raise ValueError("not the names of operators and individuals")
    return Births(
        parents=np.column_stack([first, second]),
        generations=_unpacked(arrays["parent_generations"]),
        operators=_unpacked(arrays["operators"]),
        operator_names=_texts(names["operators"]),
        ids=None if names["ids"] is None else _texts(names["ids"]),
    )


def are_sound(births: Births, individuals: int) -> bool:
    """Say whether there is one birth for each individual, and every code has a meaning."""
    numbers = (births.parents, births.generations, births.operators)
    has_shape = (
        births.parents.shape == (individuals, 2)
        and births.generations.shape == (individuals, 2)
        and births.operators.shape == (individuals,)
        and (births.ids is None or len(births.ids) == individuals)
        and all(np.issubdtype(values.dtype, np.integer) for values in numbers)
    )
    if not has_shape:
        return False
    named_operators = births.operators[births.operators != UNKNOWN]
    texts = (*births.operator_names, *(births.ids or ()))
    return bool(
        (births.parents >= UNKNOWN).all()
        and (births.generations[births.parents >= 0] >= 0).all()
        and (named_operators >= 0).all()
        and (named_operators < len(births.operator_names)).all()
        and all(isinstance(text, str) for text in texts)
    )


def _packed(codes: np.ndarray) -> np.ndarray:
    """Return codes in the smallest unsigned type that holds them, counted from the lowest code."""
    counted = codes.astype(np.int64) - _LOWEST_CODE
    return counted.astype(np.min_scalar_type(counted.max()))


def _unpacked(packed: np.ndarray) -> np.ndarray:
    if not np.issubdtype(packed.dtype, np.unsignedinteger):
        raise ValueError("not codes of births")
    return packed.astype(np.int32) + _LOWEST_CODE


def _texts(stored: object) -> tuple[str, ...]:
    if not isinstance(stored, list):
        raise ValueError("not a list of names")
    return tuple(stored)
