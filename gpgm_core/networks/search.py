"""Memetic search over node orders, after Lee and van Beek's MINOBS.

A round begins with each member of the population climbing on all candidates. The parent sets that those climbs
came near make a short list, many times quicker to search, on which children are bred. If candidates are being
screened, the networks that the round produced then decide which sets are scored next.
"""

from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from gpgm_core.networks import breeding, screening
from gpgm_core.networks.candidates import Candidates, Mapper, Scorer
from gpgm_core.networks.climbing import climb
from gpgm_core.networks.ranking import Ranking, rank
from gpgm_core.networks.scores import UNIT
from gpgm_core.networks.subsets import NONE


class Effort(NamedTuple):
    population: int
    broods: int  # in each round
    patience: int  # rounds without a better network before the search ends
    budget: int  # rounds at most; one with many candidates counts as several
    breadth: int  # of screening


EFFORTS = {"default": Effort(36, 4, 2, 19, 1), "thorough": Effort(64, 16, 6, 80, 4)}
_ROUND = 100_000  # candidates that double the cost of a round
_BROOD = 16
_FRESH, _REROOTED = 0.2, 0.25  # shares of the children; the rest come from crossover
_DISTANCE = 0.6  # at first, members differ in this many edges per variable; the last round lets them converge
# Temperatures, in the score's own units. A shake crosses wide valleys, and a polish settles small differences.
_COLD, _SHAKE, _POLISH = np.empty(0), np.array([100 * UNIT]), np.geomspace(25, 0.7, 30) * UNIT
_UNMARKED = np.empty(0, bool)


class _Member(NamedTuple):
    score: int
    order: np.ndarray
    chosen: np.ndarray
    parents: np.ndarray


class _Start(NamedTuple):
    """A climb to make, with all its random numbers drawn, so that threads cannot change its result."""

    order: np.ndarray
    temperatures: np.ndarray = _COLD
    luck: np.ndarray = _COLD
    mate: _Member | None = None


def memetic_search(
    scorer: Scorer, effort: Effort, rng: np.random.Generator, mapper: Mapper
) -> np.ndarray:
    """Return ``parents[variable]`` for the best network found."""
    full = rank(scorer.candidates())
    starts = [_Start(rng.permutation(scorer.width)) for _ in range(effort.population)]
    members = children = list(mapper(partial(_improve, full, scorer.seen), starts))
    best, stale, spent = max(members, key=_score), 0, 0.0
    for number in count():
        if scorer.screened:
            guide = members[rng.integers(len(members))] if number % 2 else best
            networks = np.array([member.parents for member in children + members])
            screening.extend_around(scorer, networks, guide.order, effort.breadth)
            full = rank(scorer.candidates())
        bred, best = best, _improve(full, scorer.seen, _Start(best.order))
        patience = effort.patience + (number - stale > 1)  # a late gain is the sign of a hard table
        if spent >= 1 or (stale >= patience and best.score == bred.score):
            break
        orders = [member.order for member in sorted(members, key=_score)[1:]]
        if (
            number
        ):  # the worst quarter makes way for newcomers, and the rest of the worse half is shaken
            orders[: len(orders) // 4] = [
                rng.permutation(scorer.width) for _ in range(len(orders) // 4)
            ]
        starts = [
            _heated(order, _SHAKE if 2 * at < len(orders) else _COLD, rng)
            for at, order in enumerate(orders)
        ]
        spent += (len(full.scores) + _ROUND) / (effort.budget * _ROUND)
        members = [best, *mapper(partial(_improve, full, scorer.seen), starts)]
        distance = _DISTANCE * scorer.width * (1 - spent)
        population = _Population(rank(_shortlist(full, scorer.seen)), members, distance)
        children = [child for _ in range(effort.broods) for child in population.breed(rng, mapper)]
        members = population.members
        stale = 0 if population.leader.score > best.score else stale + 1
        best = population.leader
    return best.parents


def _heated(order: np.ndarray, temperatures: np.ndarray, rng: np.random.Generator) -> _Start:
    return _Start(order, temperatures, rng.random(len(temperatures) * len(order)))


def _score(member: _Member) -> int:
    return member.score


def _improve(ranking: Ranking, seen: np.ndarray, start: _Start) -> _Member:
    """Climb, then combine the result with the mate, if there is one."""
    order = start.order.copy()
    chosen = climb(ranking, order, start.temperatures, start.luck, seen)
    found = _Member(int(ranking.scores[chosen].sum()), order, chosen, ranking.parents[chosen])
    return found if start.mate is None else _combine(ranking, found, start.mate) or found


def _combine(ranking: Ranking, first: _Member, second: _Member) -> _Member | None:
    """Return a network that beats both, if the worse has a better part."""
    worse, better = sorted((first, second), key=_score)
    order = better.order.copy()
    if breeding.adopt(ranking.parents, ranking.scores, order, better.chosen, worse.chosen):
        return _improve(ranking, _UNMARKED, _Start(order))
    return None


def _shortlist(full: Ranking, seen: np.ndarray) -> Candidates:
    seen[full.starts[1:] - 1] = True  # the empty sets
    rows = np.flatnonzero(seen)
    return Candidates(np.searchsorted(rows, full.starts), full.parents[rows], full.scores[rows])


class _Population:
    """Stays varied: a child within ``distance`` edges of a member competes with that one, not with the worst."""

    def __init__(self, ranking: Ranking, members: list[_Member], distance: float) -> None:
        self._ranking, self._distance = ranking, distance
        self._improve = partial(_improve, ranking, _UNMARKED)
        self.members = [self._improve(_Start(member.order)) for member in members]
        self._skeletons = np.array([_skeleton(member) for member in self.members])

    @property
    def leader(self) -> _Member:
        return max(self.members, key=_score)

    def breed(self, rng: np.random.Generator, mapper: Mapper) -> list[_Member]:
        """Make one brood, let it compete, and return all of it."""
        starts = [_heated(self.leader.order, _POLISH, rng)._replace(mate=self.leader)]
        for first, second in rng.integers(len(self.members), size=(_BROOD - 1, 2)):
            mate, draw = self.members[first], rng.random()
            if draw < _FRESH:
                order = rng.permutation(mate.order)
            elif draw < _FRESH + _REROOTED:
                order = breeding.reroot(mate.order, mate.parents, rng)
            else:
                order = breeding.cross(mate.order, self.members[second].order, rng)
            starts.append(_Start(order, mate=mate))
        children = list(mapper(self._improve, starts))
        for child in children:
            if combined := _combine(self._ranking, child, self.leader):
                self._offer(combined, np.inf)
            self._offer(child, self._distance)
        return children

    def _offer(self, child: _Member, distance: float) -> None:
        scores = [member.score for member in self.members]
        if child.score <= min(scores) or child.score in scores:
            return
        skeleton = _skeleton(child)
        differences = np.bitwise_count(self._skeletons ^ skeleton).sum(axis=1) // 2
        rival = int(differences.argmin() if differences.min() <= distance else np.argmin(scores))
        if child.score > scores[rival]:
            self.members[rival], self._skeletons[rival] = child, skeleton


def _skeleton(member: _Member) -> np.ndarray:
    width = len(member.order)
    joined = np.zeros((width, NONE + 1), bool)
    joined[np.arange(width)[:, None], member.parents] = True
    return np.packbits(joined[:, :width] | joined[:, :width].T)
