"""Which edges fitness favours.

An edge is favoured if the pairings of symbols that the population prefers are also the fitter ones
between twins. Twins share all the rest of their ancestry, and each symbol's own effect is taken
out, so what is left belongs to the pairing. docs/method.md gives the statistic.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpgm_core.trees.paths import Pair
from gpgm_core.twins.contrasts import NEGLIGIBLE, Agreement, Contrasts
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.preferences import Preferences

LEAST_Z = 4

# An edge is refused only if a correlation of a half, between conformity and merit, would most
# likely have passed, and if its own z is not even suggestive.
_CORRELATION_TO_SHOW = 0.5
_LEAST_REACH = LEAST_Z + 1
_SUGGESTIVE_Z = 2


@dataclass(frozen=True, slots=True)
class Verdict:
    """What twins say about an edge.

    Attributes:
        favoured: This is None if the twins are too few to tell.
        z: How clearly the preferred pairings are fitter, in standard errors.
        sets: The number of twin sets that were compared.
        pairing: The labels of the pairing that does most for a favoured edge, or else of the one
            that is most preferred.
        is_explained: Whether it would be favoured, but for other symbols or favoured edges.
    """

    pair: Pair
    favoured: bool | None
    z: float
    sets: int
    pairing: tuple[str, str]
    is_explained: bool


class _Evidence(NamedTuple):
    """An edge's z, and its reach: the z to expect at a correlation worth showing."""

    z: float
    reach: float


class _Trial:
    """An edge, with the twins at its ends."""

    def __init__(self, preferences: Preferences, ends: list[Contrasts], programs: int) -> None:
        self._program_count = programs
        self.preferences = preferences
        self.ends = ends
        self._conformity = [preferences.of(end.rows) for end in ends]
        self.first = self.latest = self._evidence()
        self.gains: np.ndarray | None = None  # for each pairing, once the edge is favoured

    def try_again(self) -> None:
        self.latest = self._evidence()

    def accept(self) -> None:
        """Rate each preferred pairing by what it adds to z, before this edge is taken out.

        A pairing can add to z just by lessening what its symbols cost. One whose twins win outright
        is easier to believe, so it goes first.
        """
        first, second = self.preferences.pair
        gains = np.zeros_like(self.preferences.conformity)
        advantages = np.zeros_like(gains)
        for end, conformity in zip(self.ends, self._conformity, strict=True):
            pairings = end.rows[:, first], end.rows[:, second]
            np.add.at(gains, pairings, end.unexplained(conformity) * end.merits)
            np.add.at(advantages, pairings, end.advantages)
        is_preferred = self.preferences.conformity > 0
        wins_outright = is_preferred & (gains > 0) & (advantages > 0)
        is_eligible = wins_outright if wins_outright.any() else is_preferred
        self.gains = np.where(is_eligible, gains, -np.inf)

    def _evidence(self) -> _Evidence:
        """Of two variances the larger counts, so that a few sets cannot decide.

        One is from shuffling the merits, and the other trusts only that sets are independent.
        """
        by_end = list(map(Contrasts.agreement, self.ends, self._conformity))
        both = Agreement(*map(np.concatenate, zip(*by_end, strict=True)))
        shuffled_variance = np.square(both.spreads).sum()
        variance = max(shuffled_variance, np.square(both.products).sum())
        if len(by_end) == 2:
            variance += 2 * max(0, self._covariance_of_ends(*by_end))

        hoped_for = _CORRELATION_TO_SHOW * both.best_products
        noise = (1 - _CORRELATION_TO_SHOW**2) * np.square(both.weighted_values).sum()
        return _Evidence(
            z=_over_root(both.products.sum(), variance),
            reach=_over_root(hoped_for.sum(), np.square(hoped_for).sum() + noise),
        )

    def _covariance_of_ends(self, first: Agreement, second: Agreement) -> float:
        """A program may be a twin at both ends, and its merit is then evidence only once."""
        first_end, second_end = self.ends
        by_program = np.zeros(self._program_count)
        by_program[first_end.programs] = first.spreads
        return (by_program[second_end.programs] * second.spreads).sum()


def judge(pool: Pool, pairs: Sequence[Pair]) -> list[Verdict]:
    """Return a verdict on each edge between these pairs of positions.

    The neighbours of a true edge pass the test too. So the strongest edge is accepted and taken
    out, the others that passed are tried again, and so on.
    """
    trials = _trials(pool, pairs)
    passing = [trial for trial in trials if trial.first.z > LEAST_Z]
    for end in _ends_of(passing):
        end.take_out_symbols_below()
    passing = _still_passing(passing)
    while passing:
        strongest = max(passing, key=lambda trial: trial.latest.z)
        strongest.accept()
        passing.remove(strongest)
        for end in _ends_of(passing):
            end.take_out(strongest.preferences.of(end.rows))
        passing = _still_passing(passing)
    return [_verdict(pool, trial) for trial in trials]


def _trials(pool: Pool, pairs: Sequence[Pair]) -> list[_Trial]:
    """Edges that meet at a position share its twins."""
    contrasts: dict[int, Contrasts] = {}
    trials = []
    for pair in pairs:
        preferences = Preferences(pool, pair)
        positions = preferences.ends_with_twins(pool.prototype)
        for position in positions:
            if position not in contrasts:
                contrasts[position] = Contrasts(pool, position)
        ends = [contrasts[position] for position in positions]
        trials.append(_Trial(preferences, ends, programs=len(pool.merits)))
    return trials


def _ends_of(trials: list[_Trial]) -> Iterable[Contrasts]:
    return {end.position: end for trial in trials for end in trial.ends}.values()


def _still_passing(trials: list[_Trial]) -> list[_Trial]:
    for trial in trials:
        trial.try_again()
    return [trial for trial in trials if trial.latest.z > LEAST_Z]


def _verdict(pool: Pool, trial: _Trial) -> Verdict:
    preferences = trial.preferences
    passed_at_first = trial.first.z > LEAST_Z
    favoured: bool | None
    if trial.gains is not None:
        favoured = True
        prominence = trial.gains
    else:
        is_refuted = trial.first.reach > _LEAST_REACH and trial.first.z < _SUGGESTIVE_Z
        favoured = False if passed_at_first or is_refuted else None
        prominence = preferences.counts * preferences.conformity

    first, second = preferences.pair
    first_state, second_state = np.unravel_index(prominence.argmax(), prominence.shape)
    labels = pool.prototype.labels
    return Verdict(
        pair=preferences.pair,
        favoured=favoured,
        z=round(trial.latest.z, 2),
        sets=sum(len(end.sizes) for end in trial.ends),
        pairing=(labels[first][first_state], labels[second][second_state]),
        is_explained=passed_at_first and not favoured,
    )


def _over_root(value: float, square: float) -> float:
    return float(value / math.sqrt(square)) if square > NEGLIGIBLE else 0.0
