"""When two subtrees count as the same block, and a population's subtrees under that rule."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from gpgm_core.blocks import walks
from gpgm_core.trees.population import Population, Symbol, number_in

# No program's symbol has an empty name or starts with a space, so these two clash with none.
ANY_SUBTREE = Symbol("", 0)
ANY_CONSTANT = Symbol(" constant", 0)

_KNOWN_COMMUTATIVE = (
    "+ * × · add plus sum mul mult multiply times prod product min max minimum maximum fmin fmax "
    "and or xor nand nor xnor and_ or_ xor_ & && | || == != eq ne hypot avg mean"
)
_COMMUTATIVE_NAMES = frozenset(_KNOWN_COMMUTATIVE.split())


def is_constant(symbol: Symbol) -> bool:
    return symbol == ANY_CONSTANT or (not symbol.arity and number_in(symbol.name) is not None)


@lru_cache(maxsize=65536)
def by_value(symbol: Symbol) -> Symbol:
    """Spell a number in one way, so that 1, 1.0 and 1e0 are one symbol."""
    value = None if symbol.arity else number_in(symbol.name)
    if value is None:
        return symbol
    return Symbol(repr(value + 0.0), 0)  # Adding zero turns -0.0 into 0.0.


@dataclass(frozen=True)
class Sameness:
    """What two subtrees may differ in, and still be one block.

    Attributes:
        commutative: The functions whose arguments may be in any order, or None for the known ones.
        pool_constants: Whether all numbers are one symbol.
    """

    commutative: frozenset[str] | None = None
    pool_constants: bool = False

    def commutes(self, symbol: Symbol) -> bool:
        if symbol.arity < 2:
            return False
        if self.commutative is None:
            return symbol.name.lower() in _COMMUTATIVE_NAMES
        return symbol.name in self.commutative

    def pooled(self, symbol: Symbol) -> Symbol:
        return ANY_CONSTANT if self.pool_constants and is_constant(symbol) else symbol

    def key(self, symbol: Symbol) -> int:
        """Return a hash that is equal for the symbols that count as one."""
        return _hash(self.pooled(symbol))


@lru_cache(maxsize=65536)
def _hash(symbol: Symbol) -> int:
    digest = hashlib.blake2b(ascii(by_value(symbol)).encode(), digest_size=8).digest()
    return int.from_bytes(digest)


class Subtrees:
    """The subtree at every node of a population.

    Attributes:
        keys: A hash of each node's symbol.
        identities: A hash of each node's subtree, which is the same in every population.
        sizes: The number of nodes in each node's subtree.
    """

    def __init__(self, population: Population, sameness: Sameness) -> None:
        self.population = population
        self.sameness = sameness
        symbol_keys = np.array([sameness.key(symbol) for symbol in population.symbols], np.uint64)
        commutes = np.array([sameness.commutes(symbol) for symbol in population.symbols], bool)
        self.keys = symbol_keys[population.nodes]
        arities = population.arities
        self.identities, self.sizes = walks.identify(self.keys, arities, commutes[population.nodes])

    @classmethod
    def of_program(cls, program: Sequence[Symbol], sameness: Sameness) -> Self:
        return cls(Population.of(program, [tuple(range(len(program)))]), sameness)

    @cached_property
    def programs(self) -> np.ndarray:
        """The distinct program that each node is in."""
        sizes = self.population.sizes
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def places(self) -> np.ndarray:
        """A hash of each node's path from its root."""
        return walks.places(self.population.arities, self.sizes)

    @cached_property
    def constants(self) -> np.ndarray:
        """Whether each node is a number."""
        population = self.population
        by_symbol = np.array([is_constant(symbol) for symbol in population.symbols], bool)
        return by_symbol[population.nodes]

    def holders(self, marked: np.ndarray) -> np.ndarray:
        """Say, for each distinct program, whether it has one of the marked nodes."""
        holds = np.zeros(len(self.population.sizes), bool)
        holds[self.programs[marked]] = True
        return holds

    def share(self, marked: np.ndarray) -> float:
        """Return the share of the individuals that have one of the marked nodes."""
        return int(self.population.copies[self.holders(marked)].sum()) / len(self.population)
