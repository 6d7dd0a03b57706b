"""The prototype tree: a set of positions, each a categorical variable with declared states."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gpgm_core.trees import walks
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.edge_types import edge_type
from gpgm_core.trees.paths import FITNESS, ROOT, Path
from gpgm_core.trees.population import Population, Symbol, as_errors

NULL = "null"
EMPTY_KIND = -1  # This is the kind of the state that stands for no symbol.

_SIGNATURE_BITS = 8


@dataclass(frozen=True)
class Prototype:
    """The positions that a run models, and the states that they can hold.

    Code counts positions from 0. Users see position ``i`` as number ``i + 1``.

    Attributes:
        paths: Connected positions in depth-first order, and then the fitness node, if there is one.
        alphabet: The states of the whole run's symbols.
        depth: The depth limit of the whole run.
        classes: The number of classes that the fitness node has, or 0 if there is no such node.
        higher_is_better: Whether the fitness node's best class has the highest fitness.
        signatures: If the programs are typed, a number for each symbol. Symbols with the same
            types have the same number.
    """

    paths: tuple[Path, ...]
    alphabet: Alphabet
    depth: int
    classes: int = 0
    higher_is_better: bool = False
    signatures: tuple[int, ...] = ()

    @classmethod
    def of(cls, paths: Iterable[Path], alphabet: Alphabet, depth: int) -> Self:
        """Put any connected set of positions in depth-first order."""
        return cls(tuple(sorted(paths)), alphabet, depth)

    def with_fitness(self, classes: int, higher_is_better: bool) -> Self:
        """Return the same positions with a fitness node or, for no classes, without one."""
        tree_paths = tuple(path for path in self.paths if path != FITNESS)
        if not classes:
            return replace(self, paths=tree_paths, classes=0, higher_is_better=False)
        paths = (*tree_paths, FITNESS)
        return replace(self, paths=paths, classes=classes, higher_is_better=higher_is_better)

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.alphabet.symbols

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def tree_size(self) -> int:
        """The number of positions, without the fitness node."""
        return len(self) - 1 if self.classes else len(self)

    @cached_property
    def children(self) -> np.ndarray:
        """``children[position, k]`` is the position of its k-th argument, or -1."""
        return child_table(self.paths)

    @cached_property
    def branches(self) -> list[tuple[int, int]]:
        """Each position that has a tree parent, as that tree parent and then itself."""
        by_position = enumerate(self.children.tolist())
        return [(above, below) for above, row in by_position for below in row if below >= 0]

    @cached_property
    def is_partial(self) -> bool:
        """Whether programs can have nodes outside these positions."""
        largest_arity = max(symbol.arity for symbol in self.symbols)
        can_hold_function = [len(path) < self.depth and path != FITNESS for path in self.paths]
        child_counts = np.count_nonzero(self.children >= 0, axis=1)
        return bool(np.any(child_counts[can_hold_function] < largest_arity))

    def descendants(self, position: int) -> range:
        """Return the positions below one. In depth-first order, they directly follow it."""
        return range(position + 1, self._subtree_ends[position])

    @cached_property
    def _subtree_ends(self) -> list[int]:
        """For each position, the first that follows its subtree."""
        ends = list(range(1, len(self) + 1))
        for above, below in reversed(self.branches):
            ends[above] = max(ends[above], ends[below])
        return ends

    def edge_type(self, first: int, second: int) -> str:
        return edge_type(self.paths[first], self.paths[second])

    @cached_property
    def states(self) -> tuple[tuple[Symbol | None, ...], ...]:
        """Each position's declared states.

        None marks an empty position or, at the fitness node, an unknown fitness. The root is never
        empty.
        """
        terminals = tuple(symbol for symbol in self.symbols if not symbol.arity)
        states: list[tuple[Symbol | None, ...]] = []
        for path in self.paths:
            if path == FITNESS:
                symbols = _fitness_states(self.classes)
            elif len(path) == self.depth:
                symbols = terminals
            else:
                symbols = self.symbols
            states.append(symbols if path == ROOT else (*symbols, None))
        return tuple(states)

    @cached_property
    def state_kinds(self) -> list[np.ndarray]:
        """``[position][state]``, a number that is equal where the arity and types are."""
        signatures = dict(zip(self.symbols, self.signatures, strict=False))

        def kind(state: Symbol | None) -> int:
            if state is None:
                return EMPTY_KIND
            return (state.arity << _SIGNATURE_BITS) | signatures.get(state, 0)

        return [np.array([kind(state) for state in states]) for states in self.states]

    @cached_property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        """The states as text. A symbol that would read like another state also shows its arity."""
        name_counts = Counter(symbol.name for symbol in self.symbols)
        name_counts[NULL] += 1
        ambiguous = {symbol for symbol in self.symbols if name_counts[symbol.name] > 1}

        def label(state: Symbol | None) -> str:
            if state is None:
                return NULL
            if state in ambiguous:
                return f"{state.name} /{state.arity}"
            return state.name

        return tuple(tuple(map(label, states)) for states in self.states)

    def align(self, population: Population) -> np.ndarray:
        """Return ``rows[program, position]``: each distinct program's state at each position."""
        codes = self._symbol_codes(population)
        state_numbers = self._state_numbers(population)
        columns = []
        for position, states in enumerate(self.states):
            columns.append(state_numbers[states][codes[:, position]])
        rows = np.column_stack(columns)
        if self.classes:
            rows[:, -1] = self._fitness_classes(population)
        return rows

    def _symbol_codes(self, population: Population) -> np.ndarray:
        """Return ``codes[program, position]``, an index into the population's symbols.

        An empty position has the code after the last symbol's.
        """
        program_count = len(population.sizes)
        empty_code = len(population.symbols)
        positions = walks.locate(population.arities, self.children)
        programs = np.repeat(np.arange(program_count), population.sizes)
        is_inside = positions >= 0
        codes = np.full((program_count, len(self)), empty_code, np.int32)
        codes[programs[is_inside], positions[is_inside]] = population.nodes[is_inside]
        return codes

    def _state_numbers(self, population: Population) -> dict[tuple[Symbol | None, ...], np.ndarray]:
        """For each set of declared states, return an array from symbol codes to state numbers."""
        code_count = len(population.symbols) + 1  # The last code is that of an empty position.
        state_of_code: list[Symbol | None] = [None] * code_count
        used_codes = np.flatnonzero(np.bincount(population.nodes))
        for code in used_codes.tolist():
            state_of_code[code] = self.alphabet.state_of(population.symbols[code])

        state_numbers = {}
        for states in set(self.states):
            number_of = {state: number for number, state in enumerate(states)}
            numbers = [number_of.get(state, 0) for state in state_of_code]
            state_numbers[states] = np.array(numbers, np.uint8)
        return state_numbers

    def _fitness_classes(self, population: Population) -> np.ndarray:
        """Return each distinct program's state at the fitness node.

        Its class follows from the share of this generation's individuals that are strictly better.
        """
        fitness = population.best_fitness(self.higher_is_better)
        errors = as_errors(fitness, self.higher_is_better)
        individual_errors = errors[population.members]
        known_errors = np.sort(individual_errors[~np.isnan(individual_errors)])
        better_counts = np.searchsorted(known_errors, errors)
        classes = better_counts * self.classes // max(len(known_errors), 1)
        unknown_state = self.classes
        return np.where(np.isnan(errors), unknown_state, classes)


def _fitness_states(classes: int) -> tuple[Symbol, ...]:
    """Return a state for each class of the fitness node, best first."""
    middle_names = [f"class {rank}" for rank in range(2, classes)]
    return tuple(Symbol(name, 0) for name in ["best", *middle_names, "worst"])


def child_table(paths: tuple[Path, ...]) -> np.ndarray:
    """Return ``table[position, k]``: the index in ``paths`` of its k-th argument, or -1."""
    position_of = {path: position for position, path in enumerate(paths)}
    child_paths = [path for path in paths if path not in (ROOT, FITNESS)]
    last_argument = max((path[-1] for path in child_paths), default=0)
    table = np.full((len(paths), last_argument + 1), -1, np.int32)
    for path in child_paths:
        tree_parent = position_of[path[:-1]]
        table[tree_parent, path[-1]] = position_of[path]
    return table
