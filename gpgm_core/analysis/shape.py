"""Whether an edge is more than tree shape explains.

Shuffling each position's symbols among those of the same arity and types keeps shapes, and destroys all else.
An edge is beyond shape if, among the distinct programs, it is clearly stronger than it is after such shuffles.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype

SHUFFLES, LEAST_BITS, LEAST_DEVIATIONS = 20, 0.01, 4


def beyond_shape(
    rows: np.ndarray, prototype: Prototype, edges: Sequence[tuple[int, int]], seed: int
) -> list[bool]:
    """Judge each edge of a network on ``rows[program, position]``, which are distinct."""
    strengths = shuffled_strengths(rows, prototype, edges, seed, SHUFFLES)
    excess = strengths[0] - strengths[1:].mean(axis=0)
    return (
        (excess > LEAST_BITS) & (excess > LEAST_DEVIATIONS * strengths[1:].std(axis=0, ddof=1))
    ).tolist()


def shuffled_strengths(
    rows: np.ndarray,
    prototype: Prototype,
    edges: Sequence[tuple[int, int]],
    seed: int,
    shuffles: int,
) -> np.ndarray:
    """Return ``[round, edge]``, in bits. Round 0 is not shuffled."""
    columns, groups = np.array(rows.T, np.uint8, order="C"), []
    signature = dict(zip(prototype.symbols, prototype.signatures, strict=False))
    for position, (column, states) in enumerate(zip(columns, prototype.states, strict=True)):
        kinds = np.array(
            [state.arity << 8 | signature.get(state, 0) if state else -1 for state in states]
        )
        shuffled = prototype.paths[position] != FITNESS  # fitness stays with its shape
        for kind in np.unique(kinds[kinds >= 0]) if shuffled else ():
            groups.append(position * len(rows) + np.flatnonzero(kinds[column] == kind))
    family = np.full((len(columns), 5), -1)  # a target, then its network parents
    family[:, 0] = np.arange(len(columns))
    slots = []
    for source, target in edges:
        slots.append(slot := int((family[target] >= 0).sum()))
        family[target, slot] = source
    ends = np.cumsum([0, *map(len, groups)])
    found = _rounds(
        columns,
        np.concatenate(groups),
        ends,
        family,
        shuffles,
        np.random.default_rng(seed).integers(1, 2**62),
    )
    return found[:, [target for _, target in edges], slots]


@njit(cache=True, nogil=True)
def _rounds(
    columns: np.ndarray,
    places: np.ndarray,
    ends: np.ndarray,
    family: np.ndarray,
    shuffles: int,
    seed: int,
) -> np.ndarray:
    """Return ``[round, target, slot]``. ``places[ends[g]:ends[g + 1]]`` are cells that may swap their symbols.

    A row's states in a family are the bytes of one key. The rows are counted once, and the margins from those cells.
    """
    rows, cells, state = columns.shape[1], columns.reshape(-1), np.uint64(seed)
    found = np.zeros((shuffles + 1, len(family), family.shape[1]))
    slots = np.zeros(1 << int(np.log2(rows) + 2), np.int32)
    keys, ones = np.empty(rows, np.int64), np.ones(rows, np.int64)
    joint, spare = np.empty((3, rows), np.int64), np.empty((3, rows), np.int64)
    terms = np.arange(rows + 1) * np.log2(np.maximum(np.arange(rows + 1), 1)) / rows
    for round_ in range(shuffles + 1):
        for group in range(len(ends) - 1 if round_ else 0):
            for at in range(ends[group] + 1, ends[group + 1]):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = places[
                    ends[group] + (np.int64(state >> np.uint64(33)) * (at - ends[group] + 1) >> 31)
                ]
                cells[places[at]], cells[other] = cells[other], cells[places[at]]
        for target in range(len(family)):
            size = (family[target] >= 0).sum()
            if size > 1:
                keys[:] = 0
                for slot in range(size):
                    column = columns[family[target, slot]]
                    for row in range(rows):
                        keys[row] |= np.int64(column[row]) << 8 * slot
                count, whole = _count(keys, ones, -1, slots, joint, terms)
                seen, weights = joint[0, :count], joint[1, :count]
                whole -= _count(seen, weights, ~255, slots, spare, terms)[1]
                for slot in range(1, size):
                    rest = ~(255 << 8 * slot)
                    without = _count(seen, weights, rest, slots, spare, terms)[1]
                    found[round_, target, slot] = (
                        whole - without + _count(seen, weights, rest & ~255, slots, spare, terms)[1]
                    )
    return found


@njit(cache=True, nogil=True)
def _count(
    keys: np.ndarray,
    weights: np.ndarray,
    mask: int,
    slots: np.ndarray,
    cells: np.ndarray,
    terms: np.ndarray,
) -> tuple[int, float]:
    """Sum the weights by masked key, into ``cells``. Return how many there are, and the sum of their terms.

    ``slots`` is a hash table of cell numbers, from 1, and is left empty.
    """
    count, last = 0, len(slots) - 1
    for row in range(len(keys)):
        key = keys[row] & mask
        slot = (key * 0x1E3779B97F4A7C15 >> 40) & last
        while slots[slot] and cells[0, slots[slot] - 1] != key:
            slot = (slot + 1) & last
        if not slots[slot]:
            cells[0, count], cells[1, count], cells[2, count] = key, 0, slot
            count += 1
            slots[slot] = count
        cells[1, slots[slot] - 1] += weights[row]
    total = 0.0
    for cell in range(count):
        slots[cells[2, cell]] = 0
        total += terms[cells[1, cell]]
    return count, total
