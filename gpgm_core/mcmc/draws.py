"""What a prior that is written as a Python function draws from."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from gpgm_core.errors import GpgmError

MAX_DRAWS = 10_000


T = TypeVar("T")
Address = tuple[int, ...]
Distribution = tuple[tuple[Any, ...], tuple[float, ...] | None]
Choose = Callable[[Address, Distribution], int]
Prior = Callable[["Draws"], Hashable]
LogLikelihood = Callable[[Any], float]


class TooLong(Exception):
    pass


class Draws:
    """What a prior is given. It must take all its randomness from here, and have no side effects."""

    def __init__(self, choose: Choose) -> None:
        self._choose, self._count = choose, 0
        self._path: Address = ()
        self._trace: dict[Address, tuple[Distribution, int]] = {}

    def flip(self, chance: float) -> bool:
        """Return True with this chance."""
        return self.pick((False, True), (1 - chance, chance))

    def pick(self, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
        """Return one of the options, each as likely as its weight, or all alike."""
        distribution = tuple(options), None if weights is None else tuple(weights)
        address, self._count = (*self._path, self._count), self._count + 1
        if len(self._trace) == MAX_DRAWS:
            raise TooLong
        index = self._choose(address, distribution)
        self._trace[address] = distribution, index
        return distribution[0][index]

    def branch(self, function: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
        """Return ``function(self, *arguments)``, whose draws are numbered by themselves. This promises nothing."""
        path, count = self._path, self._count
        self._path, self._count = (*path, count), 0
        try:
            return function(self, *arguments, **keywords)
        finally:
            self._path, self._count = path, count + 1


def checked(distribution: Distribution) -> Distribution:
    options, weights = distribution
    if not options or (
        weights is not None
        and not (len(weights) == len(options) and min(weights) >= 0 < sum(weights) < math.inf)
    ):
        raise GpgmError(
            "A draw needs options, with a weight of 0 or more for each, or a chance from 0 to 1."
        )
    return distribution


def hashable(model: Any) -> Any:
    try:
        hash(model)
    except TypeError as error:
        raise GpgmError(
            f"A prior should return something hashable, such as tuples ({error})."
        ) from None
    return model
