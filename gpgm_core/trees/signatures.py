"""Telling from programs alone whether they are strongly typed.

A type is a set of symbols and slots, where a slot is the root or one argument of a function. A slot
has the type of every symbol that ever fills it. In untyped programs, that joins them all.
"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpgm_core.trees.population import Population, Symbol
from gpgm_core.trees.prototype import Prototype

_LEAST_PROGRAMS = 100  # Fewer programs can fall into types by chance.
_MOST_STATES = 256  # A state is one byte.
_ROOT_SLOT = "root"


class _Slot(NamedTuple):
    """One argument of a function, counted from 0."""

    function: Symbol | None
    argument: int


class _Types:
    """Symbols and slots, each of which has a type of its own until it is joined to another."""

    def __init__(self) -> None:
        self._joined_to: dict[Hashable, Hashable] = {}

    def of(self, member: Hashable) -> Hashable:
        """Return the one member that stands for this member's type."""
        while member in self._joined_to:
            member = self._joined_to[member]
        return member

    def join(self, first: Hashable, second: Hashable) -> None:
        first_type = self.of(first)
        second_type = self.of(second)
        if first_type != second_type:
            self._joined_to[first_type] = second_type


def with_signatures(prototype: Prototype, populations: Iterable[Population]) -> Prototype:
    """Number the symbols by their signatures, if the programs keep to several types."""
    types = _Types()
    program_count = 0
    seen_as_arguments: set[Symbol] = set()
    for population in populations:
        rows = prototype.align(population).astype(np.int64)
        program_count += len(rows)
        for state in np.unique(rows[:, 0]).tolist():
            types.join(_ROOT_SLOT, prototype.states[0][state])
        for slot, symbol in _filled_slots(prototype, rows):
            types.join(slot, symbol)
            seen_as_arguments.add(symbol)
        if _count_types(types, prototype.symbols) == 1:
            break
    if program_count < _LEAST_PROGRAMS or _count_types(types, seen_as_arguments) < 2:
        return prototype
    signatures = [_signature(types, symbol) for symbol in prototype.symbols]
    numbers = tuple(signatures.index(signature) for signature in signatures)
    return replace(prototype, signatures=numbers)


def _filled_slots(prototype: Prototype, rows: np.ndarray) -> list[tuple[_Slot, Symbol]]:
    """Return the arguments of functions, with each symbol that fills them in these rows."""
    filled = []
    for tree_parent, argument in np.argwhere(prototype.children >= 0).tolist():
        child = prototype.children[tree_parent, argument]
        state_pairs = rows[:, tree_parent] * _MOST_STATES + rows[:, child]
        for state_pair in np.unique(state_pairs).tolist():
            upper_state, lower_state = divmod(state_pair, _MOST_STATES)
            function = prototype.states[tree_parent][upper_state]
            symbol = prototype.states[child][lower_state]
            if symbol is not None:
                filled.append((_Slot(function, argument), symbol))
    return filled


def _count_types(types: _Types, symbols: Iterable[Symbol]) -> int:
    return len({types.of(symbol) for symbol in symbols})


def _signature(types: _Types, symbol: Symbol) -> tuple[Hashable, ...]:
    """Return the type of a symbol, followed by the types of its arguments."""
    argument_types = [types.of(_Slot(symbol, argument)) for argument in range(symbol.arity)]
    return (types.of(symbol), *argument_types)
