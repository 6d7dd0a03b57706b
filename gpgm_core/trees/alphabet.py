"""Which symbols are states of their own, and which share one."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gpgm_core.settings import Alignment
from gpgm_core.trees.population import Population, Symbol, number_in

_MOST_POOLED_ARITIES = 8
_OPEN_ENDED_ARITIES = {0, 2}  # A terminal or a function that comes later needs a state.
_QUANTILES_PER_GENERATION = 201
_QUARTILES = (0.25, 0.75)
_CUT_DIGITS = 2  # A cut is rounded to this many digits after the first digit of the spread.


@dataclass(frozen=True)
class Alphabet:
    """The states that symbols are mapped to.

    Attributes:
        named: The symbols that stand for themselves.
        bins: The states of all other numbers, in rising order.
        cuts: The values that divide the bins.
        others: The states of all remaining symbols. Each takes the one that is nearest in arity.
    """

    named: tuple[Symbol, ...]
    bins: tuple[Symbol, ...] = ()
    cuts: tuple[float, ...] = ()
    others: tuple[Symbol, ...] = ()

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """All the states, with functions before terminals and the bins last."""
        unordered = [*self.named, *self.others]
        ordered = sorted(unordered, key=lambda symbol: (-symbol.arity, symbol.name))
        return (*ordered, *self.bins)

    @cached_property
    def _named_set(self) -> frozenset[Symbol]:
        return frozenset(self.named)

    def state_of(self, symbol: Symbol) -> Symbol:
        """Return the state that stands for a symbol."""
        if symbol in self._named_set:
            return symbol
        value = _constant_value(symbol)
        if self.bins and value is not None:
            return self.bins[bisect(self.cuts, value)]
        return min(self.others, key=lambda state: _arity_distance(state, symbol))


def _constant_value(symbol: Symbol) -> float | None:
    """Return the value of a terminal that is a number, and None for any other symbol."""
    return None if symbol.arity else number_in(symbol.name)


def _arity_distance(first: Symbol, second: Symbol) -> tuple[bool, int]:
    """Return a sort key under which any two functions are nearer than a function and a terminal."""
    only_one_is_terminal = (first.arity == 0) != (second.arity == 0)
    return only_one_is_terminal, abs(first.arity - second.arity)


class _Census(NamedTuple):
    """What the programs of a run use.

    Attributes:
        uses: How often each symbol occurs that is not a constant.
        constant_uses: How often each constant occurs. It holds at most one constant more than can
            be named, which is enough to show that there are too many.
        quantiles: The quantiles of the constants, for each generation that has any. Each
            generation thus has an equal say in the cuts.
    """

    uses: Counter[Symbol]
    constant_uses: Counter[Symbol]
    quantiles: list[np.ndarray]


def fitted_alphabet(
    populations: Iterable[Population],
    settings: Alignment,
    open_ended: bool = False,
) -> Alphabet:
    """Return the states for a run. If ``open_ended``, they also cover symbols yet to come."""
    uses, constant_uses, quantiles = _census(populations, settings.max_constants)
    too_many_constants = len(constant_uses) > settings.max_constants
    if quantiles and (too_many_constants or settings.bins > 1):
        cuts = _cuts(np.concatenate(quantiles), settings.bins)
        bin_names = _bin_names(cuts)
    else:
        cuts = ()
        bin_names = []
        uses += constant_uses

    ranked = sorted(uses, key=lambda symbol: (-uses[symbol], symbol))
    named = ranked[: settings.max_symbols]
    rare_arities = {symbol.arity for symbol in ranked[settings.max_symbols :]}
    if open_ended:
        rare_arities |= _OPEN_ENDED_ARITIES
    pooled_arities = sorted(rare_arities)[:_MOST_POOLED_ARITIES]

    taken_names = {symbol.name for symbol in named}
    other_name = _unused_name("other", taken_names)
    return Alphabet(
        named=tuple(sorted(named)),
        bins=tuple(Symbol(_unused_name(name, taken_names), 0) for name in bin_names),
        cuts=cuts,
        others=tuple(Symbol(other_name, arity) for arity in pooled_arities),
    )


def _census(populations: Iterable[Population], max_constants: int) -> _Census:
    """Count the symbols of a run, in one pass over it."""
    census = _Census(uses=Counter(), constant_uses=Counter(), quantiles=[])
    for population in populations:
        values = []
        weights = []
        for symbol, count in zip(population.symbols, population.uses().tolist(), strict=True):
            if not count:
                continue
            value = _constant_value(symbol)
            if value is None:
                census.uses[symbol] += count
                continue
            values.append(value)
            weights.append(float(count))
            if symbol in census.constant_uses or len(census.constant_uses) <= max_constants:
                census.constant_uses[symbol] += count
        if values:
            shares = np.linspace(0, 1, _QUANTILES_PER_GENERATION)
            quantiles = np.quantile(values, shares, weights=weights, method="inverted_cdf")
            census.quantiles.append(quantiles)
    return census


def _cuts(values: np.ndarray, bins: int) -> tuple[float, ...]:
    """Return cuts at the quantiles of these values, rounded so that a bin's name is exact."""
    exact_cuts = np.quantile(values, np.arange(1, bins) / bins)
    magnitude = int(np.floor(np.log10(_spread(values))))
    decimals = _CUT_DIGITS - magnitude
    # Adding zero turns -0.0 into 0.0.
    cuts = {round(float(cut), decimals) + 0.0 for cut in exact_cuts}
    return tuple(sorted(cut for cut in cuts if cut > values.min()))


def _spread(values: np.ndarray) -> float:
    """Return the interquartile range. If that is 0 return the whole range, and failing that 1."""
    interquartile_range = np.ptp(np.quantile(values, _QUARTILES))
    if interquartile_range:
        return interquartile_range
    return np.ptp(values) or 1.0


def _bin_names(cuts: Sequence[float]) -> list[str]:
    """Name the bins that these cuts divide.

    >>> _bin_names([0.5, 2.0])
    ['<0.5', '0.5 to 2.0', '≥2.0']
    """
    if not cuts:
        return ["const"]
    inner_names = [f"{low} to {high}" for low, high in pairwise(cuts)]
    return [f"<{cuts[0]}", *inner_names, f"≥{cuts[-1]}"]


def _unused_name(name: str, taken_names: set[str]) -> str:
    """Append primes to a name until it is not taken."""
    while name in taken_names:
        name += "'"
    return name
