"""A generation of programs, whatever its source."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eEf][-+]?\d++)?")


class Symbol(NamedTuple):
    """A function or, with arity 0, a terminal. One name with two arities makes two symbols."""

    name: str
    arity: int


def number_in(name: str) -> float | None:
    """Return the finite number that a symbol's name spells, if it does."""
    value = float(name.replace("f", "e")) if _NUMBER.fullmatch(name) else math.inf
    return value if math.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Population:
    """Individuals in their original order, with each distinct program held once.

    Program ``p`` is ``nodes[starts[p]:starts[p + 1]]``: indices into ``symbols``, in prefix order.
    Individual ``i`` is program ``members[i]``. Its fitness is NaN where it is not known.
    """

    symbols: tuple[Symbol, ...]
    nodes: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    fitness: np.ndarray

    @classmethod
    def of(
        cls,
        symbols: Sequence[Symbol],
        programs: Iterable[Sequence[int]],
        fitness: ArrayLike | None = None,
    ) -> Self:
        """Pack one program per individual, each a tuple of symbol indices in prefix order, or their int32 bytes."""
        distinct: dict[Sequence[int], int] = {}
        members = np.array(
            [distinct.setdefault(program, len(distinct)) for program in programs], np.int32
        )
        starts = np.cumsum([0, *map(len, distinct)], dtype=np.int64)
        if packed := [program for program in distinct if isinstance(program, bytes)]:
            nodes, starts = np.frombuffer(bytearray().join(packed), np.int32), starts // 4
        else:
            nodes = np.fromiter(chain.from_iterable(distinct), np.int32, starts[-1])
        known = (
            np.full(len(members), np.nan) if fitness is None else np.asarray(fitness, np.float64)
        )
        return cls(tuple(symbols), nodes, starts, members, known)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def arities(self) -> np.ndarray:
        """The arity of every node."""
        return np.array([symbol.arity for symbol in self.symbols], np.int32)[self.nodes]

    @cached_property
    def copies(self) -> np.ndarray:
        """How many individuals each distinct program has."""
        return np.bincount(self.members, minlength=len(self.sizes))

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each distinct program."""
        return np.diff(self.starts)

    @property
    def has_fitness(self) -> bool:
        return not np.isnan(self.fitness).all()

    def best_fitness(self, higher_is_better: bool) -> np.ndarray:
        """Return each distinct program's best fitness among its copies, or NaN."""
        best = np.full(len(self.sizes), np.nan)
        (np.fmax if higher_is_better else np.fmin).at(best, self.members, self.fitness)
        return best

    def take(self, individuals: np.ndarray) -> "Population":
        """Return these individuals, in this order."""
        kept, members = np.unique(self.members[individuals], return_inverse=True)
        nodes = self.nodes[np.repeat(np.isin(np.arange(len(self.sizes)), kept), self.sizes)]
        starts = np.concatenate([[0], self.sizes[kept].cumsum()])
        return Population(
            self.symbols, nodes, starts, members.astype(np.int32), self.fitness[individuals]
        )

    def uses(self) -> np.ndarray:
        """Return how often each symbol occurs, over all individuals."""
        return np.bincount(
            self.nodes, np.repeat(self.copies, self.sizes), len(self.symbols)
        ).astype(np.int64)

    def program(self, number: int) -> list[Symbol]:
        """Return a distinct program's symbols in prefix order."""
        return [
            self.symbols[code]
            for code in self.nodes[self.starts[number] : self.starts[number + 1]].tolist()
        ]


def to_lisp(program: Iterable[Symbol]) -> str:
    """Write a program in Lisp notation, with bars around a name that holds a space or a bracket.

    >>> to_lisp([Symbol("+", 2), Symbol("x", 0), Symbol("sin", 1), Symbol("y", 0)])
    '(+ x (sin y))'
    """
    words, missing = [], []
    for name, arity in program:
        name = f"|{name}|" if re.search(r"[\s()]", name) else name
        if arity:
            words.append(f"({name}")
            missing.append(arity)
            continue
        while missing and missing[-1] == 1:
            missing.pop()
            name += ")"
        if missing:
            missing[-1] -= 1
        words.append(name)
    return " ".join(words)
