"""Memetic search over node orders, after Lee and van Beek's MINOBS.

A round begins with each member of a pool of orders climbing on all candidates. The parent sets that
those climbs came near make a short list, which is many times quicker to search. Offspring of the
members climb on that list. If candidates are being screened, the networks that the round produced
then decide which sets are scored next.
"""

from collections import Counter
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from gpgm_core.networks import reordering, screening
from gpgm_core.networks.candidates import Candidates, Mapper, Scorer
from gpgm_core.networks.climbing import climb
from gpgm_core.networks.ranking import Ranking, best_rows, rank
from gpgm_core.networks.scores import UNIT
from gpgm_core.networks.subsets import NONE


class Effort(NamedTuple):
    """How hard the search tries.

    Attributes:
        members: The size of the pool.
        batches: How many batches of offspring a round makes.
        patience: How many rounds without a better network end the search.
        quorum: How many offspring must return to the best score to end it after one such round.
        budget: The most rounds. A round with many candidates counts as several.
        breadth: Multiplies how many sets screening extends.
        polish: How many cooling sweeps the best member gets in each batch.
    """

    members: int
    batches: int
    patience: int
    quorum: int
    budget: int
    breadth: int
    polish: int


_QUICK = Effort(members=14, batches=4, patience=2, quorum=4, budget=19, breadth=1, polish=10)
_PATIENT = Effort(members=18, batches=10, patience=6, quorum=8, budget=45, breadth=1, polish=15)
_THOROUGH = Effort(members=64, batches=16, patience=6, quorum=600, budget=80, breadth=4, polish=30)
_MANY_ROWS = 2000  # From here on, scoring costs so much that a longer search adds little to it.

_CANDIDATES_PER_ROUND = 100_000  # This many candidates double the cost of a round.
_BATCH_SIZE = 16

# These shares of the offspring are random or rerooted orders. The rest come from crossover.
_RANDOM_SHARE = 0.2
_REROOTED_SHARE = 0.25

# At first, members differ in this many edges per variable. The last round lets them converge.
_FIRST_DISTANCE = 0.6

# These are the temperatures of a climb's first sweeps, in score units.
_COLD = np.empty(0)
_SHAKE = np.array([100 * UNIT])  # This crosses wide valleys.
_POLISH_START = 25 * UNIT  # Cooling from here settles small differences.
_POLISH_END = 0.7 * UNIT

_NO_LUCK = np.empty(0)
_NO_FLAGS = np.empty(0, bool)


class _Member(NamedTuple):
    """An order, and the best network that it allows.

    Attributes:
        score: The network's score, in score units.
        order: ``[place]``, the variable there.
        chosen: ``[variable]``, the row of its parent set in the ranking that was climbed on.
        parents: ``[variable, slot]``, the members of that set.
    """

    score: int
    order: np.ndarray
    chosen: np.ndarray
    parents: np.ndarray


class _Start(NamedTuple):
    """A climb to make. Its random numbers are already drawn, so threads cannot change its result.

    If there is a ``mate``, the climb's result is combined with it.
    """

    order: np.ndarray
    temperatures: np.ndarray = _COLD
    luck: np.ndarray = _NO_LUCK
    mate: _Member | None = None


def effort_for(name: str, distinct_rows: int) -> Effort:
    if name == "thorough":
        return _THOROUGH
    return _PATIENT if distinct_rows >= _MANY_ROWS else _QUICK


def memetic_search(
    scorer: Scorer, effort: Effort, rng: np.random.Generator, mapper: Mapper
) -> np.ndarray:
    """Return ``parents[variable, slot]`` for the best network that is found."""
    search = _Search(scorer, effort, rng, mapper)
    stale_rounds = 0
    for number in count():
        if scorer.screened:
            search.screen(number)
        best_gained = search.climb_best()

        patience = _patience(effort, search.has_quorum, number - stale_rounds)
        has_stalled = stale_rounds >= patience and not best_gained
        if has_stalled or search.spent >= 1:
            break

        score_before = search.best.score
        search.run_round(number)
        if search.best.score > score_before:
            stale_rounds = 0
        else:
            stale_rounds += 1
    return search.best.parents


def _patience(effort: Effort, has_quorum: bool, rounds_until_last_gain: int) -> int:
    """Return how many rounds without a gain end the search, given how hard the table seems."""
    if has_quorum:
        return 1
    has_gained_late = rounds_until_last_gain > 1
    return effort.patience + 1 if has_gained_late else effort.patience


class _Search:
    """What a search carries from round to round.

    Attributes:
        best: The best member so far.
        spent: The share of the budget that has been used.
    """

    def __init__(
        self, scorer: Scorer, effort: Effort, rng: np.random.Generator, mapper: Mapper
    ) -> None:
        self._scorer = scorer
        self._effort = effort
        self._rng = rng
        self._map = mapper
        self._polish = np.geomspace(_POLISH_START, _POLISH_END, effort.polish)
        self._ranking = rank(scorer.candidates())
        starts = [_Start(rng.permutation(scorer.width)) for _ in range(effort.members)]
        self._members = self._climb_all(starts)
        self._offspring = self._members
        self.best = max(self._members, key=_score)
        self.spent = 0.0
        self._returns: Counter[int] = Counter()  # How many offspring have ended at each score.

    @property
    def has_quorum(self) -> bool:
        """Whether the best score has been found so often that the table must be an easy one."""
        return self._returns[self.best.score] >= self._effort.quorum

    def screen(self, number: int) -> None:
        """Score more sets around the latest networks, ahead of the round with this number."""
        guide = self.best
        if number % 2 == 1:
            guide = self._members[self._rng.integers(len(self._members))]
        networks = np.array([member.parents for member in self._offspring + self._members])
        screening.extend_around(self._scorer, networks, guide.order, self._effort.breadth)
        self._ranking = rank(self._scorer.candidates())

    def climb_best(self) -> bool:
        """Let the best member climb on all candidates, and say whether its score changed."""
        score_before = self.best.score
        self.best = _improve(self._ranking, self._scorer.seen, _Start(self.best.order))
        return self.best.score != score_before

    def run_round(self, number: int) -> None:
        """Let the members climb on all candidates, and then make offspring on the short list."""
        cost = len(self._ranking.scores) + _CANDIDATES_PER_ROUND
        self.spent += cost / (self._effort.budget * _CANDIDATES_PER_ROUND)
        members = [self.best, *self._climb_all(self._restarts(number))]

        shortlist = rank(_shortlist(self._ranking, self._scorer.seen))
        distance = _FIRST_DISTANCE * self._scorer.width * (1 - self.spent)
        pool = _Pool(shortlist, members, distance)
        self._offspring = []
        for _ in range(self._effort.batches):
            batch = pool.add_batch(self._polish, self._rng, self._map)
            self._offspring += batch
            self._returns.update(map(_score, batch[1:]))  # The first was the leader already.
            self.best = pool.leader
            if self.has_quorum:
                break
        self._members = pool.members

    def _restarts(self, number: int) -> list[_Start]:
        """Return a start for each member but the worst, whose place the best member takes.

        The worse half is shaken. After the first round, the worst quarter are random newcomers.
        """
        worst_first = sorted(self._members, key=_score)
        orders = [member.order for member in worst_first[1:]]
        if number > 0:
            for k in range(len(orders) // 4):
                orders[k] = self._rng.permutation(self._scorer.width)
        starts = []
        for k, order in enumerate(orders):
            temperatures = _SHAKE if k < len(orders) / 2 else _COLD
            starts.append(_heated(order, temperatures, self._rng))
        return starts

    def _climb_all(self, starts: list[_Start]) -> list[_Member]:
        """Climb on all candidates, and flag those that the climbs come near."""
        improve = partial(_improve, self._ranking, self._scorer.seen)
        return list(self._map(improve, starts))


class _Pool:
    """The members in one round.

    To keep them varied, a newcomer within ``distance`` edges of a member competes with that
    member, and not with the worst.
    """

    def __init__(self, ranking: Ranking, members: list[_Member], distance: float) -> None:
        self._ranking = ranking
        self._distance = distance
        self._improve = partial(_improve, ranking, _NO_FLAGS)
        self.members = [_on_ranking(ranking, member) for member in members]
        self._skeletons = np.array([_skeleton(member) for member in self.members])

    @property
    def leader(self) -> _Member:
        return max(self.members, key=_score)

    def add_batch(
        self, polish: np.ndarray, rng: np.random.Generator, mapper: Mapper
    ) -> list[_Member]:
        """Make a batch of offspring, let them compete for places, and return them all.

        The first is the leader, after sweeps at the temperatures in ``polish``.
        """
        leader = self.leader
        starts = [_heated(leader.order, polish, rng, mate=leader)]
        couples = rng.integers(len(self.members), size=(_BATCH_SIZE - 1, 2))
        for first, second in couples:
            mate = self.members[first]
            order = _new_order(mate, self.members[second], rng)
            starts.append(_Start(order, mate=mate))

        offspring = list(mapper(self._improve, starts))
        for newcomer in offspring:
            if combined := _combine(self._ranking, newcomer, self.leader):
                self._offer(combined, np.inf)
            self._offer(newcomer, self._distance)
        return offspring

    def _offer(self, newcomer: _Member, distance: float) -> None:
        """Let a newcomer replace its rival if it is better, unless a member has the same score."""
        scores = [member.score for member in self.members]
        if newcomer.score <= min(scores) or newcomer.score in scores:
            return
        skeleton = _skeleton(newcomer)
        differing_bits = np.bitwise_count(self._skeletons ^ skeleton).sum(axis=1)
        differing_edges = differing_bits // 2
        if differing_edges.min() <= distance:
            rival = int(differing_edges.argmin())
        else:
            rival = int(np.argmin(scores))
        if newcomer.score > scores[rival]:
            self.members[rival] = newcomer
            self._skeletons[rival] = skeleton


def _score(member: _Member) -> int:
    return member.score


def _heated(
    order: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
    mate: _Member | None = None,
) -> _Start:
    """Return a start, with the random numbers that sweeps at these temperatures need."""
    luck = rng.random(len(temperatures) * len(order))
    return _Start(order, temperatures, luck, mate)


def _new_order(first: _Member, second: _Member, rng: np.random.Generator) -> np.ndarray:
    """Return a random order, the first member's order rerooted, or a cross of both members'."""
    draw = rng.random()
    if draw < _RANDOM_SHARE:
        return rng.permutation(first.order)
    if draw < _RANDOM_SHARE + _REROOTED_SHARE:
        return reordering.reroot(first.order, first.parents, rng)
    return reordering.cross(first.order, second.order, rng)


def _improve(ranking: Ranking, seen: np.ndarray, start: _Start) -> _Member:
    """Climb, and then combine the result with the mate, if there is one."""
    order = start.order.copy()
    chosen = climb(ranking, order, start.temperatures, start.luck, seen)
    score = int(ranking.scores[chosen].sum())
    climbed = _Member(score, order, chosen, ranking.parents[chosen])
    if start.mate is None:
        return climbed
    combined = _combine(ranking, climbed, start.mate)
    return climbed if combined is None else combined


def _on_ranking(ranking: Ranking, member: _Member) -> _Member:
    """Find a member's parent sets in another ranking, which must hold them all."""
    chosen = best_rows(ranking, member.order)
    return member._replace(chosen=chosen, parents=ranking.parents[chosen])


def _combine(ranking: Ranking, first: _Member, second: _Member) -> _Member | None:
    """Return a network that beats both, if the worse has a better part."""
    worse, better = sorted((first, second), key=_score)
    order = better.order.copy()
    adopted = reordering.adopt(ranking.parents, ranking.scores, order, better.chosen, worse.chosen)
    if not adopted:
        return None
    return _improve(ranking, _NO_FLAGS, _Start(order))


def _shortlist(ranking: Ranking, seen: np.ndarray) -> Candidates:
    """Flag the empty sets, which every order allows, and return all the flagged candidates."""
    empty_sets = ranking.starts[1:] - 1
    seen[empty_sets] = True
    rows = np.flatnonzero(seen)
    starts = np.searchsorted(rows, ranking.starts)
    return Candidates(starts, ranking.parents[rows], ranking.scores[rows])


def _skeleton(member: _Member) -> np.ndarray:
    """Return a network's edges without their directions, as packed bits, two for each edge."""
    width = len(member.order)
    children = np.arange(width)[:, None]
    with_padding = np.zeros((width, NONE + 1), bool)
    with_padding[children, member.parents] = True
    is_parent = with_padding[:, :width]
    return np.packbits(is_parent | is_parent.T)
