"""Ranked parent sets, and finding the best one that an order allows.

An order is given as ``place[variable]``. It has an extra entry of -1 for the padding in a parent set, so that
every set is checked in the same four steps.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.subsets import NONE, SLOTS


class Ranking(NamedTuple):
    """Candidates, with two indices into them."""

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray
    skips: np.ndarray  # [row, k] -> the next row without parents[row, k]
    spans: np.ndarray  # rows[spans[u, v]:spans[u, v + 1]] are u's sets that contain v, best first
    rows: np.ndarray


def rank(candidates: Candidates) -> Ranking:
    return Ranking(*candidates, *_index(candidates.starts, candidates.parents))


@njit(cache=True, nogil=True)
def _index(starts: np.ndarray, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    width = len(starts) - 1
    skips = np.zeros((len(parents), SLOTS), np.uint32)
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
                member = np.int64(parents[row, k])
                if member != NONE:
                    spans[child, member] -= 1
                    rows[spans[child, member]] = row
                    skips[row, k] = row + 1
                    for other in range(SLOTS):
                        if parents[row + 1, other] == member:
                            skips[row, k] = skips[row + 1, other]
    return skips, spans, rows


@njit(cache=True, nogil=True, _nrt=False)
def latest(parents: np.ndarray, row: int, place: np.ndarray) -> int:
    """Return the place of a set's last member, or -1 for the empty set."""
    at = np.uint64(row)
    return max(
        max(place[parents[at, 0]], place[parents[at, 1]]),
        max(place[parents[at, 2]], place[parents[at, 3]]),
    )


@njit(cache=True, nogil=True, _nrt=False)
def first_before(
    parents: np.ndarray, skips: np.ndarray, row: int, place: np.ndarray, bound: int
) -> int:
    """Return the first row from ``row`` on whose members all stand before ``bound``. The empty set always does."""
    at = np.uint32(row)
    while True:
        onward = np.uint32(0)
        for k in range(SLOTS):
            onward = max(onward, np.uint32(skips[at, k] * (place[parents[at, k]] >= bound)))
        if not onward:
            return np.int64(at)
        at = onward


@njit(cache=True, nogil=True)
def follow(ranking: Ranking, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each variable's place in an order, and the row of the best parent set that the order allows it."""
    place, chosen = np.empty(NONE + 1, np.int32), np.empty(len(order), np.int64)
    place[NONE] = -1
    for at in range(len(order)):
        place[order[at]] = at
    for v in range(len(order)):
        chosen[v] = first_before(
            ranking.parents, ranking.skips, ranking.starts[v], place, np.int64(place[v])
        )
    return place, chosen
