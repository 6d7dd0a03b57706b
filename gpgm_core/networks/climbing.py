"""Local search over node orders: one variable at a time moves to a better place.

Throughout, ``chosen[v]`` is the best parent set that the order allows v. Moving v changes only its own choice and
those of the variables that it passes, so all its possible places are scored in two sweeps outwards.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.networks.ranking import Ranking, first_before, follow, latest
from gpgm_core.networks.subsets import NONE, SLOTS


class _State(NamedTuple):
    order: np.ndarray
    place: np.ndarray
    chosen: np.ndarray
    unsettled: (
        np.ndarray
    )  # [variable] -> whether a family around it has changed since it last tried to move
    # If the mover went to a place: its parent set, that of the variable it passes there, and the gain in score.
    own: np.ndarray
    theirs: np.ndarray
    gain: np.ndarray


@njit(cache=True, nogil=True)
def climb(
    ranking: Ranking,
    order: np.ndarray,
    temperatures: np.ndarray,
    luck: np.ndarray,
    seen: np.ndarray,
) -> np.ndarray:
    """Improve ``order`` in place, and return the row of each variable's parent set.

    First comes a sweep at each temperature, in which places are drawn with Boltzmann odds by the uniform numbers
    in ``luck``. Then variables take their best place until none gains. Given a ``seen`` flag per row, the climb
    sets it for each row that a move could have used. Given none, it saves time by skipping settled variables.
    """
    width = len(order)
    place, chosen = follow(ranking, order)
    own, theirs, gain = (
        np.empty(width, np.int64),
        np.empty(width, np.int64),
        np.empty(width, np.int64),
    )
    state = _State(order, place, chosen, np.ones(NONE + 1, np.bool_), own, theirs, gain)
    step = idle = 0
    while idle < width:
        sweep, v = step // width, step % width
        step, idle = step + 1, idle + 1
        temperature = temperatures[sweep] if sweep < len(temperatures) else 0.0
        if not (len(seen) or state.unsettled[v]):
            continue
        state.unsettled[v] = temperature > 0
        if _overtake(ranking, state, v):
            idle = 0
        here, slack = np.int64(place[v]), int(6 * temperature)
        own[here] = theirs[here] = chosen[v]
        gain[here] = 0
        high = _try_later(ranking, state, v, here, slack)
        low = _try_earlier(ranking, state, v, here, slack)
        target = here
        for at in range(low, high + 1):
            if gain[at] > gain[target]:
                target = at
            if len(seen):
                seen[own[at]] = seen[theirs[at]] = True
        if temperature:
            target = _draw(gain, low, high, gain[target], temperature, luck[step - 1])
        if temperature or target != here:
            idle = 0
        _move(ranking, state, v, here, target)
    return chosen


@njit(cache=True, nogil=True, _nrt=False)
def _overtake(ranking: Ranking, state: _State, v: int) -> bool:
    """Give v its best parents outside its own descendants, if it lacks them, and say whether it did.

    Those parents move ahead of v and its descendants, which costs nobody a parent. No single move can do that.
    """
    parents, skips, starts = ranking.parents, ranking.skips, ranking.starts
    order, place, chosen, held = state.order, state.place, state.chosen, state.own
    if chosen[v] == starts[v]:
        return False
    width, here = len(order), np.int64(place[v])
    place[v] = width
    for at in range(here + 1, width):
        if latest(parents, chosen[order[at]], place) == width:
            place[order[at]] = width
    row = first_before(parents, skips, starts[v], place, width)
    end = np.int64(latest(parents, row, place)) + 1 if row < chosen[v] else here
    n_held = 0
    for at in range(here, end):
        u = order[at]
        held[n_held], order[at - n_held] = u, u
        n_held += place[u] == width
    for k in range(n_held):
        order[end - n_held + k] = held[k]
    for at in range(here, width):
        place[order[at]] = at
    for at in range(here, end):
        chosen[order[at]] = first_before(parents, skips, starts[order[at]], place, at)
    if end > here:
        for u in range(width):
            state.unsettled[u] = True
    return end > here


@njit(cache=True, nogil=True, _nrt=False)
def _try_later(ranking: Ranking, state: _State, v: int, here: int, slack: int) -> int:
    """Score later places, where v may gain and its children lose. Return the last that can come within ``slack``."""
    starts, parents, scores, skips, _, _ = ranking
    order, place, chosen, _, own, theirs, gain = state
    width, row = len(order), starts[v]
    at = width - 1
    while at > here:
        row = first_before(parents, skips, row, place, at + 1)
        earliest = max(latest(parents, row, place), here + 1)
        while at >= earliest:
            own[at] = row
            at -= 1
    place[v] = width
    total = -scores[chosen[v]]
    for at in range(here + 1, width):
        row = was = chosen[order[at]]
        if latest(parents, row, place) == width:
            row = first_before(parents, skips, row, place, at)
            total += scores[row] - scores[was]
            if total + scores[starts[v]] < -slack:
                return at - 1
        theirs[at], gain[at] = row, total + scores[own[at]]
    return width - 1


@njit(cache=True, nogil=True, _nrt=False)
def _try_earlier(ranking: Ranking, state: _State, v: int, here: int, slack: int) -> int:
    """Score earlier places, where v loses and others may gain. Return the first that can come within ``slack``."""
    _, parents, scores, skips, spans, rows = ranking
    order, place, chosen, _, own, theirs, gain = state
    place[v] = -1
    prize = 0
    for at in range(here):
        u = order[at]
        theirs[at] = was = chosen[u]
        for k in range(spans[u, v], spans[u, v + 1]):
            row = np.int64(rows[np.uint64(k)])
            if row >= was:
                break
            if latest(parents, row, place) < at:
                theirs[at] = row
                prize += scores[row] - scores[was]
                break
    row = chosen[v]
    total, last = -scores[row], latest(parents, row, place)
    for at in range(here - 1, -1, -1):
        if last >= at:
            row = first_before(parents, skips, row, place, at)
            last = latest(parents, row, place)
            if scores[row] - scores[chosen[v]] + prize < -slack:
                return at + 1
        total += scores[theirs[at]] - scores[chosen[order[at]]]
        own[at], gain[at] = row, total + scores[row]
    return 0


@njit(cache=True, nogil=True, _nrt=False)
def _draw(gain: np.ndarray, low: int, high: int, best: int, temperature: float, luck: float) -> int:
    """Draw a place in one pass: each replaces the choice so far with its share of the odds so far."""
    target, total, odds = low, 0.0, 0.0
    for at in range(low, high + 1):
        if at == low or gain[at] != gain[at - 1]:
            odds = math.exp(max((gain[at] - best) / temperature, -50.0))
        total += odds
        if luck * total < odds:
            target, luck = at, luck * total / odds
        else:
            luck = (luck * total - odds) / (total - odds) if total > odds else 0.5
    return target


@njit(cache=True, nogil=True, _nrt=False)
def _move(ranking: Ranking, state: _State, v: int, here: int, target: int) -> None:
    order, place, chosen, unsettled, own, theirs, _ = state
    step = 1 if target > here else -1
    for at in range(here, target + step, step):
        u, row = (order[at + step], theirs[at + step]) if at != target else (v, own[target])
        if row != chosen[u]:
            unsettled[u] = True
            for k in range(SLOTS):
                unsettled[ranking.parents[chosen[u], k]] = unsettled[ranking.parents[row, k]] = True
        order[at], place[u], chosen[u] = u, at, row
