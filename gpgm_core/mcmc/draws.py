"""The source of randomness for a prior that is written as a Python function."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from gpgm_core.errors import GpgmError

MAX_DRAWS = 10_000

T = TypeVar("T")

# Where a draw is made: the number of each branch around it, and then its own number in the last.
Address = tuple[int, ...]
# A draw's options and their weights, which are None if all are alike. This and the entries of a
# trace are plain tuples, because named ones take several times as long to make.
Distribution = tuple[tuple[Any, ...], tuple[float, ...] | None]
# The draws of one run of a prior, in order: each one's distribution, and the index that it chose.
Trace = dict[Address, tuple[Distribution, int]]
# Decides a draw, by returning the index of an option.
Choose = Callable[[Address, Distribution], int]

Prior = Callable[["Draws"], Hashable]
LogLikelihood = Callable[[Any], float]


class TooLong(Exception):
    """A prior has asked for more than MAX_DRAWS draws in one run."""


class Draws:
    """A prior's argument. The prior must take all its randomness from it, with no side effects."""

    def __init__(self, choose: Choose) -> None:
        self._choose = choose
        self._path: Address = ()  # The address of the present branch.
        self._count = 0  # The draws and branches that it has had so far.
        self._trace: Trace = {}

    def flip(self, chance: float) -> bool:
        """Return True with this chance."""
        return self.pick((False, True), (1 - chance, chance))

    def pick(self, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
        """Return one of the options, each as likely as its weight, or all alike."""
        options = tuple(options)
        if weights is not None:
            weights = tuple(weights)
        distribution = (options, weights)
        address = (*self._path, self._count)
        self._count += 1
        if len(self._trace) == MAX_DRAWS:
            raise TooLong
        index = self._choose(address, distribution)
        self._trace[address] = (distribution, index)
        return options[index]

    def branch(self, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Return ``function(self, *arguments, **keywords)``, and number its draws separately.

        The draws after the branch then keep their addresses, however many it makes. The branch
        need not be independent of the others: a sampler finds out where it is not.
        """
        outer_path = self._path
        outer_count = self._count
        self._path = (*outer_path, outer_count)
        self._count = 0
        try:
            return function(self, *arguments, **keywords)
        finally:
            self._path = outer_path
            self._count = outer_count + 1


def checked(distribution: Distribution) -> Distribution:
    """Return the distribution, or refuse it if nothing can be drawn from it."""
    options, weights = distribution
    if not options:
        valid = False
    elif weights is None:
        valid = True
    else:
        valid = len(weights) == len(options) and min(weights) >= 0 and 0 < sum(weights) < math.inf
    if not valid:
        raise GpgmError(
            "A draw needs options, with a weight of 0 or more for each, or a chance from 0 to 1."
        )
    return distribution


def hashable(model: Any) -> Any:
    """Return what a prior returned, or refuse it if it cannot be hashed."""
    try:
        hash(model)
    except TypeError as error:
        raise GpgmError(
            f"A prior should return something hashable, such as tuples ({error})."
        ) from None
    return model
