"""The births of individuals that are in another library's memory."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpgm_core.trees.births import (
    CROSSOVER,
    FIRST,
    INITIALISATION,
    NO_PARENT,
    SECOND,
    SURVIVAL,
    UNKNOWN,
    Birth,
    Births,
    operator_codes,
)

MARKS_ATTRIBUTE = "_gpgm_marks"
_MAX_MARKS = 16  # This many recordings can follow one individual at once.
_TOKEN_BYTES = 8


class DeapMarks:
    """Follows first parents through a DEAP loop, which keeps no record of them.

    Each recorded individual is marked with its generation and index. DEAP varies clones, and a
    clone inherits the mark. Marks are plain text, so they can be pickled without gpgm. Each starts
    with its recording's random token, so that no other recording mistakes it for its own.
    """

    def __init__(self) -> None:
        self._prefix = f"{secrets.token_hex(_TOKEN_BYTES)}:"
        # The last generation's individuals by their ids, each with the nodes that it then had.
        self._previous: dict[int, tuple[Any, list[Any]]] = {}

    def follow(self, individuals: Sequence[Any], generation: int) -> Births | None:
        """Return a generation's births, unless none is known, and mark its individuals."""
        is_first = not self._previous
        births = None if is_first else self._births(individuals)
        # Only now, as one object may be in the population twice.
        marked = [self._mark(each, generation, index) for index, each in enumerate(individuals)]
        self._previous = {id(each): (each, _nodes_of(each)) for each in individuals}
        if is_first and any(marked):
            return Births.of([(None, NO_PARENT, NO_PARENT)] * len(individuals), generation)
        return births

    def _births(self, individuals: Sequence[Any]) -> Births | None:
        parents = np.full((len(individuals), 2), UNKNOWN, np.int32)
        generations = np.zeros_like(parents)
        names: list[str | None] = [None] * len(individuals)
        for index, individual in enumerate(individuals):
            place = self._place_in_mark(individual)
            if place is None:
                continue
            generations[index, FIRST], parents[index, FIRST] = place
            if self._has_survived(individual):
                names[index] = SURVIVAL
                parents[index, SECOND] = NO_PARENT
        if (parents == UNKNOWN).all():
            return None
        return Births(parents, generations, *operator_codes(names))

    def _has_survived(self, individual: Any) -> bool:
        """Say whether this very object was in the last generation, and has not changed."""
        if id(individual) not in self._previous:
            return False
        _, nodes = self._previous[id(individual)]
        return nodes == _nodes_of(individual)

    def _place_in_mark(self, individual: Any) -> tuple[int, int] | None:
        """Return the generation and the index in this recording's mark, if there is one."""
        for mark in _marks_of(individual):
            if mark.startswith(self._prefix):
                _, generation, index = mark.split(":")
                return int(generation), int(index)
        return None

    def _mark(self, individual: Any, generation: int, index: int) -> bool:
        """Mark an individual, and say whether it allowed that."""
        others = [mark for mark in _marks_of(individual) if not mark.startswith(self._prefix)]
        marks = [f"{self._prefix}{generation}:{index}", *others]
        try:
            setattr(individual, MARKS_ATTRIBUTE, " ".join(marks[:_MAX_MARKS]))
        except (AttributeError, TypeError, ValueError):
            return False
        return True


def _marks_of(individual: Any) -> list[str]:
    return getattr(individual, MARKS_ATTRIBUTE, "").split()


def _nodes_of(individual: Any) -> list[Any]:
    """Return a copy of a tree's nodes, or of those of each of several trees."""
    return [list(part) if isinstance(part, list) else part for part in individual]


def gplearn_births(programs: Sequence[Any], generation: int, has_parents: bool) -> Births:
    """Return the births that gplearn noted.

    Args:
        has_parents: Whether the generation before was recorded. After a warm start it was not.
    """
    births = [_gplearn_birth(program.parents, has_parents) for program in programs]
    return Births.of(births, max(generation - 1, 0))


def _gplearn_birth(noted: dict[str, Any] | None, has_parents: bool) -> Birth:
    if noted is None:
        return (INITIALISATION, NO_PARENT, NO_PARENT)
    operator = noted["method"].lower()
    first = noted["parent_idx"] if has_parents else UNKNOWN
    second = NO_PARENT
    if operator == CROSSOVER:
        second = noted["donor_idx"] if has_parents else UNKNOWN
    return (operator, first, second)
