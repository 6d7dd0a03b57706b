"""Hill climbing over node orders, by moving one variable to its best place.

Given an order, each variable takes the first of its ranked parent sets that lies wholly before it. The state is
``order``, its inverse ``place``, and ``chosen``, the row of each variable's parent set. ``place`` also has an
entry of -1 for the padding in a parent set, so that every set is checked in the same four steps.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.subsets import NONE, SLOTS


class Ranking(NamedTuple):
    """Candidates, and ``rows[spans[u, v]:spans[u, v + 1]]``: those of variable u that contain v, best first."""

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray
    spans: np.ndarray
    rows: np.ndarray


def rank(candidates: Candidates) -> Ranking:
    return Ranking(*candidates, *_index_by_member(candidates.starts, candidates.parents))


@njit(cache=True, nogil=True)
def _index_by_member(starts: np.ndarray, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = len(starts) - 1
    spans = np.zeros((width, width + 1), np.int64)
    rows = np.empty(parents.size, np.uint32)
    end = 0
    for child in range(width):
        for row in range(starts[child], starts[child + 1]):
            for k in range(SLOTS):
                if parents[row, k] != NONE:
                    spans[child, parents[row, k]] += 1
        for member in range(width + 1):
            end += spans[child, member]
            spans[child, member] = end
        for row in range(starts[child + 1] - 1, starts[child] - 1, -1):
            for k in range(SLOTS):
                if parents[row, k] != NONE:
                    spans[child, parents[row, k]] -= 1
                    rows[spans[child, parents[row, k]]] = row
    return spans, rows


@njit(cache=True, nogil=True, inline="always")
def _latest(parents: np.ndarray, row: int, place: np.ndarray) -> int:
    at = np.uint64(row)
    return max(max(place[parents[at, 0]], place[parents[at, 1]]), max(place[parents[at, 2]], place[parents[at, 3]]))


@njit(cache=True, nogil=True)
def climb(ranking: Ranking, order: np.ndarray, chosen: np.ndarray) -> int:
    """Improve ``order`` in place until no move helps. Fill ``chosen``, and return the network's score."""
    starts, parents, scores, spans, rows = ranking
    width = len(order)
    place = np.full(NONE + 1, -1, np.int32)
    for at in range(width):
        place[order[at]] = at
    for v in range(width):
        row = starts[v]
        while _latest(parents, row, place) >= place[v]:
            row += 1
        chosen[v] = row
    own = np.empty(width, np.int64)  # own[at]: the mover's parent set if it goes there
    theirs = np.empty(width, np.int64)  # theirs[at]: the parent set of the variable there, once passed
    v, idle = 0, 0
    while idle < width:
        v, idle = (v + 1) % width, idle + 1
        here, now = place[v], chosen[v]
        best, target = 0, here

        # Later: the mover may gain, and its children lose.
        for at in range(here, width):
            own[at] = now
        for row in range(now - 1, starts[v] - 1, -1):
            own[_latest(parents, row, place)] = row
        prize = scores[starts[v]] - scores[now]
        place[v] = width
        change = 0
        for at in range(here + 1, width):
            u = order[at]
            row = chosen[u]
            floor = scores[row] + best - change - prize
            while scores[row] > floor and _latest(parents, row, place) >= at:
                row += 1
            if scores[row] <= floor:
                break
            theirs[at], own[at] = row, min(own[at], own[at - 1])
            change += scores[row] - scores[chosen[u]]
            if change + scores[own[at]] - scores[now] > best:
                best, target = change + scores[own[at]] - scores[now], at

        # Earlier: those it passes may gain, and the mover loses.
        place[v] = -1
        prize = 0
        for at in range(here):
            u = order[at]
            theirs[at] = chosen[u]
            for k in range(spans[u, v], spans[u, v + 1]):
                if rows[k] >= chosen[u]:
                    break
                if _latest(parents, rows[k], place) < at:
                    theirs[at] = rows[k]
                    prize += scores[rows[k]] - scores[chosen[u]]
                    break
        change, row = 0, now
        for at in range(here - 1, -1, -1):
            floor = scores[now] + best - prize
            while scores[row] > floor and _latest(parents, row, place) >= at:
                row += 1
            if scores[row] <= floor:
                break
            own[at] = row
            change += scores[theirs[at]] - scores[chosen[order[at]]]
            if change + scores[row] - scores[now] > best:
                best, target = change + scores[row] - scores[now], at

        if target != here:
            step = 1 if target > here else -1
            for at in range(here + step, target + step, step):
                u = order[at]
                order[at - step], place[u], chosen[u] = u, at - step, theirs[at]
            order[target], chosen[v], idle = v, own[target], 0
        place[v] = target
    total = 0
    for v in range(width):
        total += scores[chosen[v]]
    return total
