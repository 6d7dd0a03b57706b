"""A generation of programs, whatever its source."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from gpgm_core.trees.births import Births

FITNESS_COLUMN = "fitness"

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)([eEf][-+]?\d++)?")
_NEEDS_BARS = re.compile(r"[\s()]")


class Symbol(NamedTuple):
    """A function or, with arity 0, a terminal. One name with two arities makes two symbols."""

    name: str
    arity: int


def number_in(name: str) -> float | None:
    """Return the finite number that a symbol's name spells, or None if it spells none."""
    if not _NUMBER.fullmatch(name):
        return None
    value = float(name.replace("f", "e"))  # An exponent may be written with f, as in 1.5f-3.
    return value if math.isfinite(value) else None


def as_errors(fitness: np.ndarray, higher_is_better: bool) -> np.ndarray:
    """Return fitness values with the sign that makes lower better."""
    return -fitness if higher_is_better else fitness


@dataclass(frozen=True, eq=False)
class Population:
    """Individuals in their original order, with each distinct program held once.

    Attributes:
        symbols: The functions and terminals that the programs may use.
        nodes: The distinct programs end to end, as indices into ``symbols`` in prefix order.
        starts: Program ``p`` is ``nodes[starts[p]:starts[p + 1]]``.
        members: Individual ``i`` is program ``members[i]``.
        columns: For each name, an array of float64 or int64 with one value for each individual.
            Fitness is always there, comes first and is float64.
        births: Where each individual came from, if that was recorded.
    """

    symbols: tuple[Symbol, ...]
    nodes: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    columns: dict[str, np.ndarray]
    births: Births | None = None

    @classmethod
    def of(
        cls,
        symbols: Sequence[Symbol],
        programs: Iterable[Sequence[int]],
        fitness: ArrayLike | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """Build a population from one program for each individual.

        Args:
            symbols: The symbols that the programs refer to.
            programs: Tuples of symbol indices in prefix order, or the bytes of int32 arrays.
            fitness: Each individual's fitness. Without it, every fitness is unknown.
            columns: Further values for each individual, by name.
        """
        distinct: dict[Sequence[int], int] = {}
        numbers = [distinct.setdefault(program, len(distinct)) for program in programs]
        members = np.array(numbers, np.int32)
        nodes, starts = _end_to_end(distinct)
        if fitness is None:
            fitness = np.full(len(members), np.nan)
        population = cls(tuple(symbols), nodes, starts, members, columns={})
        return population.with_columns({FITNESS_COLUMN: fitness, **(columns or {})})

    def with_columns(self, columns: Mapping[str, ArrayLike]) -> Self:
        """Return the same individuals with these columns added or replaced.

        Raises:
            ValueError: If a column is not one float or whole number for each individual.
        """
        checked = {name: _column(name, values, len(self)) for name, values in columns.items()}
        return replace(self, columns=self.columns | checked)

    def with_births(self, births: Births | None) -> Self:
        """Return the same individuals with these births."""
        return replace(self, births=births)

    def __len__(self) -> int:
        return len(self.members)

    @property
    def fitness(self) -> np.ndarray:
        """Each individual's fitness, which is NaN where it is not known."""
        return self.columns[FITNESS_COLUMN]

    @property
    def has_fitness(self) -> bool:
        return not np.isnan(self.fitness).all()

    @cached_property
    def arities(self) -> np.ndarray:
        """The arity of every node."""
        symbol_arities = np.array([symbol.arity for symbol in self.symbols], np.int32)
        return symbol_arities[self.nodes]

    @cached_property
    def copies(self) -> np.ndarray:
        """How many individuals each distinct program has."""
        return np.bincount(self.members, minlength=len(self.sizes))

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each distinct program."""
        return np.diff(self.starts)

    @property
    def used_symbols(self) -> list[Symbol]:
        """The symbols that some program has."""
        return [self.symbols[code] for code in np.flatnonzero(np.bincount(self.nodes)).tolist()]

    def best_fitness(self, higher_is_better: bool) -> np.ndarray:
        """Return each distinct program's best fitness among its copies, or NaN."""
        better_of = np.fmax if higher_is_better else np.fmin
        best = np.full(len(self.sizes), np.nan)
        better_of.at(best, self.members, self.fitness)
        return best

    def take(self, individuals: np.ndarray) -> "Population":
        """Return these individuals, in this order, with their values in every column."""
        sizes = self.sizes
        kept_programs, members = np.unique(self.members[individuals], return_inverse=True)
        is_kept = np.zeros(len(sizes), bool)
        is_kept[kept_programs] = True
        return Population(
            symbols=self.symbols,
            nodes=self.nodes[np.repeat(is_kept, sizes)],
            starts=np.concatenate([[0], sizes[kept_programs].cumsum()]),
            members=members.astype(np.int32),
            columns={name: values[individuals] for name, values in self.columns.items()},
            births=self.births and self.births.take(individuals),
        )

    def uses(self) -> np.ndarray:
        """Return how often each symbol occurs, over all individuals."""
        node_copies = np.repeat(self.copies, self.sizes)
        counts = np.bincount(self.nodes, weights=node_copies, minlength=len(self.symbols))
        return counts.astype(np.int64)

    def program(self, number: int) -> list[Symbol]:
        """Return a distinct program's symbols in prefix order."""
        codes = self.nodes[self.starts[number] : self.starts[number + 1]]
        return [self.symbols[code] for code in codes.tolist()]


def _end_to_end(programs: Collection[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes of all programs in one array, and where each program starts in it."""
    starts = np.cumsum([0, *map(len, programs)], dtype=np.int64)
    as_bytes = [program for program in programs if isinstance(program, bytes)]
    if as_bytes:
        nodes = np.frombuffer(bytearray().join(as_bytes), np.int32)
        return nodes, starts // nodes.itemsize
    nodes = np.fromiter(chain.from_iterable(programs), np.int32, count=starts[-1])
    return nodes, starts


def _column(name: str, values: ArrayLike, individuals: int) -> np.ndarray:
    """Return a column's values as float64 or int64, or raise ValueError."""
    if not isinstance(name, str):
        raise ValueError(f"A column's name should be text (got {name!r}).")
    column = np.asarray(values, np.float64 if name == FITNESS_COLUMN else None)
    if column.shape != (individuals,):
        raise ValueError(
            f"The column {name!r} should have one value for each of {individuals} individuals "
            f"(got the shape {column.shape})."
        )
    if np.issubdtype(column.dtype, np.floating):
        return column.astype(np.float64, copy=False)
    is_whole = column.dtype == bool or np.issubdtype(column.dtype, np.integer)
    if is_whole and int(column.max(initial=0)) <= np.iinfo(np.int64).max:
        return column.astype(np.int64, copy=False)
    raise ValueError(f"The column {name!r} should hold floats, or whole numbers that fit int64.")


def to_lisp(program: Iterable[Symbol]) -> str:
    """Write a program in Lisp notation, with bars around a name that holds a space or a bracket.

    >>> to_lisp([Symbol("+", 2), Symbol("x", 0), Symbol("sin", 1), Symbol("y", 0)])
    '(+ x (sin y))'
    """
    return " ".join(_lisp_words(program))


def lisp_around(program: Sequence[Symbol], node: int) -> tuple[str, str, str]:
    """Write a program in three parts: before a node's subtree, that subtree, and after it.

    >>> lisp_around([Symbol("+", 2), Symbol("x", 0), Symbol("sin", 1), Symbol("y", 0)], 2)
    ('(+ x ', '(sin y)', ')')
    """
    end = node
    missing = 1
    while missing:
        missing += program[end].arity - 1
        end += 1
    words = _lisp_words(program)
    before = "".join(f"{word} " for word in words[:node])
    subtree = to_lisp(program[node:end])
    after = " ".join(words[node:]).removeprefix(subtree)
    return before, subtree, after


def _lisp_words(program: Iterable[Symbol]) -> list[str]:
    """Return a word for each node, with the brackets that open or close there."""
    words = []
    arguments_left = []  # This has a count for each call that is still open.
    for name, arity in program:
        word = f"|{name}|" if _NEEDS_BARS.search(name) else name
        if arity:
            words.append(f"({word}")
            arguments_left.append(arity)
            continue
        while arguments_left and arguments_left[-1] == 1:
            arguments_left.pop()
            word += ")"
        if arguments_left:
            arguments_left[-1] -= 1
        words.append(word)
    return words
