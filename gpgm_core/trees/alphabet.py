"""Which symbols are states of their own, and which share one."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from gpgm_core.settings import Alignment
from gpgm_core.trees.population import Population, Symbol, number_in

_POOLED_ARITIES = 8


@dataclass(frozen=True)
class Alphabet:
    """``named`` symbols stand for themselves. Any other number falls in one of ``bins``, which ``cuts`` divide, and
    anything else in the one of ``others`` that is nearest in arity."""

    named: tuple[Symbol, ...]
    bins: tuple[Symbol, ...] = ()
    cuts: tuple[float, ...] = ()
    others: tuple[Symbol, ...] = ()

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """Functions come before terminals."""
        ordered = sorted(
            (*self.named, *self.others), key=lambda symbol: (-symbol.arity, symbol.name)
        )
        return (*ordered, *self.bins)

    @cached_property
    def _own(self) -> frozenset[Symbol]:
        return frozenset(self.named)

    def state_of(self, symbol: Symbol) -> Symbol:
        if symbol in self._own:
            return symbol
        if self.bins and not symbol.arity and (value := number_in(symbol.name)) is not None:
            return self.bins[bisect(self.cuts, value)]
        return min(
            self.others,
            key=lambda pool: (
                bool(pool.arity) != bool(symbol.arity),
                abs(pool.arity - symbol.arity),
            ),
        )


def fitted_alphabet(
    populations: Iterable[Population], settings: Alignment, open_ended: bool = False
) -> Alphabet:
    """Return the states for a run. One that is ``open_ended`` also has room for symbols that are yet to come."""
    uses: Counter[Symbol] = Counter()
    constants: Counter[Symbol] = Counter()
    quantiles = []
    for population in populations:
        found = [
            (symbol, count)
            for symbol, count in zip(population.symbols, population.uses().tolist(), strict=True)
            if count
        ]
        numbers = []
        for symbol, count in found:
            if symbol.arity or (value := number_in(symbol.name)) is None:
                uses[symbol] += count
                continue
            numbers.append((value, count))
            if symbol in constants or len(constants) <= settings.max_constants:
                constants[symbol] += count
        if numbers:  # each generation has an equal say in the cuts
            values, weights = np.transpose(numbers)
            quantiles.append(
                np.quantile(values, np.linspace(0, 1, 201), weights=weights, method="inverted_cdf")
            )
    pooled = bool(quantiles) and (len(constants) > settings.max_constants or settings.bins > 1)
    uses += Counter() if pooled else constants
    ranked = sorted(uses, key=lambda symbol: (-uses[symbol], symbol))
    named, rare = ranked[: settings.max_symbols], ranked[settings.max_symbols :]
    arities = {symbol.arity for symbol in rare} | ({0, 2} if open_ended else set())

    def unused(name: str) -> str:
        return unused(name + "'") if any(symbol.name == name for symbol in named) else name

    cuts = _cuts(np.concatenate(quantiles), settings.bins) if pooled else ()
    names = (
        [f"<{cuts[0]}", *(f"{a} to {b}" for a, b in pairwise(cuts)), f"≥{cuts[-1]}"]
        if cuts
        else ["const"] * pooled
    )
    bins = tuple(Symbol(unused(name), 0) for name in names)
    return Alphabet(
        tuple(sorted(named)),
        bins,
        cuts,
        tuple(Symbol(unused("other"), a) for a in sorted(arities)[:_POOLED_ARITIES]),
    )


def _cuts(values: np.ndarray, bins: int) -> tuple[float, ...]:
    """Cut at quantiles, rounded so that a bin's name is exact."""
    exact = np.quantile(values, np.arange(1, bins) / bins)
    spread = np.ptp(np.quantile(values, [0.25, 0.75])) or np.ptp(values) or 1.0
    cuts = {round(float(cut), 2 - int(np.floor(np.log10(spread)))) + 0.0 for cut in exact}
    return tuple(sorted(cut for cut in cuts if cut > values.min()))
