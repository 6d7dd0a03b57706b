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
from gpgm_core.trees.paths import FITNESS, Path
from gpgm_core.trees.population import Population, Symbol

NULL = "null"


@dataclass(frozen=True)
class Prototype:
    """Connected positions in depth-first order, and the symbols and depth limit of a whole run.

    Code counts positions from 0. Users see position ``i`` as number ``i + 1``.
    """

    paths: tuple[Path, ...]
    alphabet: Alphabet
    depth: int
    classes: int = 0  # of the fitness node, if there is one
    higher_is_better: bool = False
    signatures: tuple[
        int, ...
    ] = ()  # if programs are typed, a number for each symbol, equal where types are

    @classmethod
    def of(cls, paths: Iterable[Path], alphabet: Alphabet, depth: int) -> Self:
        """Put any connected set of positions in depth-first order."""
        return cls(tuple(sorted(paths)), alphabet, depth)

    def with_fitness(self, classes: int, higher_is_better: bool) -> Self:
        """Return the same positions with a fitness node or, for no classes, without."""
        paths = (*(path for path in self.paths if path != FITNESS), *[FITNESS] * bool(classes))
        return replace(
            self, paths=paths, classes=classes, higher_is_better=higher_is_better and bool(classes)
        )

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return self.alphabet.symbols

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def children(self) -> np.ndarray:
        """``children[position, k]`` is the position of its k-th argument, or -1."""
        return child_table(self.paths)

    @cached_property
    def is_partial(self) -> bool:
        """Whether programs can have nodes outside these positions."""
        widest = max(symbol.arity for symbol in self.symbols)
        inner = [len(path) < self.depth and path != FITNESS for path in self.paths]
        return bool(((self.children >= 0).sum(axis=1)[inner] < widest).any())

    def edge_type(self, first: int, second: int) -> str:
        return edge_type(self.paths[first], self.paths[second])

    @cached_property
    def states(self) -> tuple[tuple[Symbol | None, ...], ...]:
        """Each position's declared states. None is the padding, which the root never holds, or an unknown fitness."""
        terminals = tuple(symbol for symbol in self.symbols if not symbol.arity)
        ranks = [*(f"class {rank}" for rank in range(2, self.classes)), "worst"]
        classes = tuple(Symbol(name, 0) for name in ("best", *ranks))
        held = (
            classes if path == FITNESS else terminals if len(path) == self.depth else self.symbols
            for path in self.paths
        )
        return tuple(
            states + ((None,) if path else ())
            for path, states in zip(self.paths, held, strict=True)
        )

    @cached_property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        """The states as text. A symbol that would read like another state gets its arity appended."""
        uses = Counter([NULL, *(symbol.name for symbol in self.symbols)])
        label = {s: s.name if uses[s.name] == 1 else f"{s.name} /{s.arity}" for s in self.symbols}
        return tuple(
            tuple(label.get(state, state.name) if state else NULL for state in states)
            for states in self.states
        )

    def align(self, population: Population) -> np.ndarray:
        """Return ``table[program, position]``, the state that each distinct program has at each position."""
        table = np.full((len(population.sizes), len(self)), len(population.symbols), np.int32)
        positions = walks.locate(population.arities, self.children)
        programs = np.repeat(np.arange(len(table)), population.sizes)
        inside = positions >= 0
        table[programs[inside], positions[inside]] = population.nodes[inside]
        used = np.flatnonzero(
            np.bincount(population.nodes, minlength=len(population.symbols))
        ).tolist()
        found: list[Symbol | None] = [None] * (len(population.symbols) + 1)
        for code in used:
            found[code] = self.alphabet.state_of(population.symbols[code])
        recode = {}
        for states in set(self.states):
            number = {state: index for index, state in enumerate(states)}
            recode[states] = np.array([number.get(state, 0) for state in found], np.uint8)
        rows = np.column_stack(
            [recode[states][column] for states, column in zip(self.states, table.T, strict=True)]
        )
        if self.classes:
            rows[:, -1] = self._fitness_classes(population)
        return rows

    def _fitness_classes(self, population: Population) -> np.ndarray:
        """A program's class follows from the share of this generation's individuals that are strictly better."""
        errors = population.best_fitness(self.higher_is_better) * (
            -1 if self.higher_is_better else 1
        )
        known = np.sort(errors[population.members][~np.isnan(errors[population.members])])
        return np.where(
            np.isnan(errors),
            self.classes,
            np.searchsorted(known, errors) * self.classes // max(len(known), 1),
        )


def child_table(paths: tuple[Path, ...]) -> np.ndarray:
    """Return ``table[position, k]``: the index in ``paths`` of a position's k-th argument, or -1."""
    number = {path: index for index, path in enumerate(paths)}
    table = np.full(
        (len(paths), max((path[-1] for path in paths if path and path != FITNESS), default=0) + 1),
        -1,
        np.int32,
    )
    for path, index in number.items():
        if path and path != FITNESS:
            table[number[path[:-1]], path[-1]] = index
    return table
