"""Finding the subtrees that fit a pattern."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpgm_core.blocks.subtrees import ANY_CONSTANT, ANY_SUBTREE, Sameness, Subtrees
from gpgm_core.errors import GpgmError
from gpgm_core.trees.population import Population, Symbol

MOST_WILD_NODES = 200
MOST_UNORDERED_ARGUMENTS = 8


@dataclass(frozen=True)
class Pattern:
    """A subtree in prefix order, whose leaves may be ``ANY_SUBTREE`` or ``ANY_CONSTANT``."""

    symbols: tuple[Symbol, ...]
    sameness: Sameness

    def __post_init__(self) -> None:
        if not self._has_wildcards:
            return
        if len(self.symbols) > MOST_WILD_NODES:
            raise GpgmError(f"with wildcards, it may have at most {MOST_WILD_NODES} nodes")
        for symbol in filter(self.sameness.commutes, self.symbols):
            if symbol.arity > MOST_UNORDERED_ARGUMENTS:
                raise GpgmError(
                    f"with wildcards, a commutative function such as {symbol.name!r} may have "
                    f"at most {MOST_UNORDERED_ARGUMENTS} arguments"
                )

    @cached_property
    def _has_wildcards(self) -> bool:
        if ANY_CONSTANT in self.symbols and not self.sameness.pool_constants:
            return True
        return ANY_SUBTREE in self.symbols

    @cached_property
    def identities(self) -> list[int]:
        """The identity of each of its subtrees, of which the first is the whole."""
        return Subtrees.of_program(self.symbols, self.sameness).identities.tolist()

    def matches(self, population: Population) -> np.ndarray:
        """Say, for each of a population's nodes, whether its subtree fits."""
        return self.matches_among(Subtrees(population, self.sameness))

    def holders(self, population: Population) -> np.ndarray:
        """Say, for each distinct program, whether any of its subtrees fits."""
        subtrees = Subtrees(population, self.sameness)
        return subtrees.holders(self.matches_among(subtrees))

    def matches_among(self, subtrees: Subtrees) -> np.ndarray:
        """Like ``matches``. Each node of the pattern is tried once on each node of the programs."""
        if not self._has_wildcards:
            return subtrees.identities == np.uint64(self.identities[0])
        fits: list[np.ndarray] = []  # One for each finished subtree, with the leftmost last.
        for symbol in reversed(self.symbols):
            arguments = [fits.pop() for _ in range(symbol.arity)]
            fits.append(self._fit(symbol, arguments, subtrees))
        return fits[0]

    def _fit(self, symbol: Symbol, arguments: list[np.ndarray], subtrees: Subtrees) -> np.ndarray:
        """Mark the nodes that have this symbol, and whose arguments have these marks."""
        if symbol == ANY_SUBTREE:
            return np.ones(len(subtrees.keys), bool)
        if symbol == ANY_CONSTANT:
            return subtrees.constants
        fit = subtrees.keys == np.uint64(self.sameness.key(symbol))
        nodes = np.flatnonzero(fit)
        children = []
        child = nodes + 1
        for _ in arguments:
            children.append(child)
            child = child + subtrees.sizes[child]
        if self.sameness.commutes(symbol):
            fit[nodes] = _fit_in_any_order(arguments, children)
            return fit
        for argument, child in zip(arguments, children, strict=True):
            fit[nodes] &= argument[child]
        return fit


def _fit_in_any_order(arguments: list[np.ndarray], children: list[np.ndarray]) -> np.ndarray:
    """Say, for each node, whether every argument can be given a child of its own that fits it.

    ``possible`` says, for each set of children, whether the arguments so far can use up just those.
    """
    count = len(children[0])
    possible: dict[frozenset[int], np.ndarray] = {frozenset(): np.ones(count, bool)}
    for argument in arguments:
        extended: dict[frozenset[int], np.ndarray] = defaultdict(lambda: np.zeros(count, bool))
        for index, child in enumerate(children):
            fits_child = argument[child]
            for used, so_far in possible.items():
                if index not in used:
                    extended[used | {index}] |= so_far & fits_child
        possible = extended
    return possible[frozenset(range(len(children)))]
