"""Kernels that keep the books on sets of columns: where each is stored, and which parent sets are worth keeping.

A set is an ascending row of column numbers. ``places[k, c]`` is what its k-th member c adds to its index in
a flat array that lists all sets by size (the combinatorial number system).
"""

from math import comb

import numpy as np
from numba import njit

NONE = 255  # pads a parent set to SLOTS members
SLOTS = 4


def place_values(width: int, largest: int) -> tuple[np.ndarray, int]:
    """Return ``places`` for sets of up to ``largest`` columns, and how many such sets there are."""
    places = [
        [comb(width, k) + comb(column, k + 1) for column in range(width)]
        for k in range(largest + 1)
    ]
    return np.array(places, np.int64), sum(comb(width, size) for size in range(largest + 1))


@njit(cache=True, nogil=True, inline="always")
def _insert(sets: np.ndarray, i: int, column: int, members: np.ndarray) -> None:
    k = sets.shape[1]
    while k and sets[i, k - 1] > column:
        members[k] = sets[i, k - 1]
        k -= 1
    members[k] = column
    for before in range(k):
        members[before] = sets[i, before]


@njit(cache=True, nogil=True)
def unseen_extensions(sets: np.ndarray, places: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Return ``wanted[i, d]``: whether ``sets[i]`` is the first to be extended to itself plus column d.

    ``turns`` says when each set is extended, or 0 for never, so every larger set is scored exactly once.
    """
    size, width = sets.shape[1], places.shape[1]
    wanted = np.ones((len(sets), width), np.bool_)
    members = np.empty(size + 1, np.int64)
    for i in range(len(sets)):
        own = 0
        for k in range(size):
            wanted[i, sets[i, k]] = False
            own += places[k, sets[i, k]]
        for column in range(width):
            if not wanted[i, column]:
                continue
            _insert(sets, i, column, members)
            for without in range(size + 1):
                index = 0
                for k in range(size):
                    index += places[k, members[k + (k >= without)]]
                if 0 < turns[index] < turns[own]:
                    wanted[i, column] = False
                    break
    return wanted


@njit(cache=True, nogil=True)
def keep_families(
    sets: np.ndarray,
    wanted: np.ndarray,
    found: np.ndarray,
    places: np.ndarray,
    cache: np.ndarray,
    twins: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cache the scores ``found`` for extended sets, and return the families in them that no subset beats.

    Any member of a set can be the child. A parent set that scores no more than one of its own subsets is in
    no best network, because the subset is allowed whenever it is. Returns children, parents and scores.
    """
    size = sets.shape[1] + 1
    whole = (1 << size) - 1
    most = wanted.size * size
    children, parents, scores = (
        np.empty(most, np.uint8),
        np.empty((most, SLOTS), np.uint8),
        np.empty(most, np.int64),
    )
    members = np.empty(size, np.int64)
    index, count = np.zeros(whole + 1, np.int64), np.zeros(whole + 1, np.int64)
    value = np.empty(
        whole + 1, np.int64
    )  # these three describe each subset of the members, by its bit mask
    kept = 0
    for i in range(len(sets)):
        for column in range(wanted.shape[1]):
            if not wanted[i, column]:
                continue
            _insert(sets, i, column, members)
            for k in range(size):
                for lower in range(1 << k):
                    index[lower | 1 << k] = index[lower] + places[count[lower], members[k]]
                    count[lower | 1 << k] = count[lower] + 1
            for mask in range(whole):
                value[mask] = cache[index[mask]]
            if index[whole] < len(cache):
                cache[index[whole]] = found[i, column]
            for child in range(size):
                if _skips_a_twin(members, child, twins):
                    continue
                subset = others = whole ^ 1 << child
                score = found[i, column] - value[others]
                beaten = False
                while subset and not beaten:
                    subset = (subset - 1) & others
                    beaten = value[subset | 1 << child] - value[subset] >= score
                if not beaten:
                    children[kept], scores[kept] = members[child], score
                    for k in range(SLOTS):
                        parents[kept, k] = members[k + (k >= child)] if k < size - 1 else NONE
                    kept += 1
    return children[:kept].copy(), parents[:kept].copy(), scores[:kept].copy()


@njit(cache=True, nogil=True, inline="always")
def _skips_a_twin(members: np.ndarray, child: int, twins: np.ndarray) -> bool:
    """Say whether some parent's earlier twin is not a parent too."""
    skips = False
    for k in range(len(members)):
        if k != child and twins[members[k]] >= 0:
            present = False
            for before in range(k):
                present |= before != child and members[before] == twins[members[k]]
            skips |= not present
    return skips
