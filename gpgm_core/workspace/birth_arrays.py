"""A population's births as further arrays of its file.

Parents are random numbers, which hardly compress. But the two children of a crossover usually lie
side by side, so a second parent is listed only if it is not a neighbour's first parent. The low
bytes of the parents have an array of their own, so that the rest can be compressed.
"""

import json
from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from gpgm_core.trees.births import FIRST, NO_PARENT, SECOND, UNKNOWN, Births

_BYTE_VALUES = 256


class _Second(IntEnum):
    """Where an individual's second parent is to be found."""

    LISTED = 0
    NONE = 1
    NOT_RECORDED = 2
    FIRST_OF_NEXT = 3
    FIRST_OF_PREVIOUS = 4


def arrays_of(births: Births) -> dict[str, np.ndarray]:
    """Return the arrays that hold these births, by name."""
    first = births.parents[:, FIRST].astype(np.int64)
    second = births.parents[:, SECOND]
    places = np.full(len(first), _Second.LISTED)
    for place, implied in _implied_seconds(first).items():
        places[second == implied] = place
    listed = np.concatenate([first, second[places == _Second.LISTED]])
    high, low = np.divmod(listed - UNKNOWN, _BYTE_VALUES)
    kinds = (births.operators.astype(np.int64) - UNKNOWN) * len(_Second) + places

    # A generation means nothing without a parent, so it takes the value that compresses best.
    has_index = births.parents >= 0
    latest = births.generations[has_index].max(initial=0)
    generations = np.where(has_index, births.generations, latest)

    names = {"operators": births.operator_names, "ids": births.ids}
    return {
        "birth_kinds": _packed(kinds),
        "parents_low": _packed(low),
        "parents_high": _packed(high),
        "parent_generations": _packed(generations),
        "birth_names": np.frombuffer(json.dumps(names).encode(), np.uint8),
    }


def births_in(arrays: Mapping[str, np.ndarray]) -> Births | None:
    """Return the births that a file's arrays hold, if they hold any."""
    if "birth_kinds" not in arrays:
        return None
    operators, places = np.divmod(_unpacked(arrays["birth_kinds"]), len(_Second))
    high = _unpacked(arrays["parents_high"])
    low = _unpacked(arrays["parents_low"])
    is_listed = places == _Second.LISTED
    expected_shape = (places.size + is_listed.sum(),)
    if places.ndim != 1 or high.shape != expected_shape or low.shape != expected_shape:
        raise ValueError("not two parents for each individual")
    listed = high * _BYTE_VALUES + low + UNKNOWN
    first = listed[: len(places)]
    second = np.empty_like(first)
    second[is_listed] = listed[len(places) :]
    for place, implied in _implied_seconds(first).items():
        second[places == place] = implied[places == place]

    names = json.loads(arrays["birth_names"].tobytes())
    if not isinstance(names, dict):
        raise ValueError("not the names of operators and individuals")
    return Births(
        parents=np.column_stack([first, second]),
        generations=_unpacked(arrays["parent_generations"]),
        operators=operators + UNKNOWN,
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


def _implied_seconds(first: np.ndarray) -> dict[_Second, np.ndarray]:
    """Return the second parents that each code stands for. Where several fit, the last is used."""
    return {
        _Second.FIRST_OF_PREVIOUS: np.roll(first, 1),
        _Second.FIRST_OF_NEXT: np.roll(first, -1),
        _Second.NONE: np.full_like(first, NO_PARENT),
        _Second.NOT_RECORDED: np.full_like(first, UNKNOWN),
    }


def _packed(codes: np.ndarray) -> np.ndarray:
    """Return codes in the smallest unsigned type that holds them."""
    return codes.astype(np.min_scalar_type(codes.max()))


def _unpacked(packed: np.ndarray) -> np.ndarray:
    if not np.issubdtype(packed.dtype, np.unsignedinteger):
        raise ValueError("not codes of births")
    return packed.astype(np.int32)


def _texts(stored: object) -> tuple[str, ...]:
    if not isinstance(stored, list):
        raise ValueError("not a list of names")
    return tuple(stored)
