"""Counting: the scores of a set of columns extended by every other column, in one pass over the rows.

Each state that occurs has a lane, and a row is a vector with its weight in the lanes of its states. Adding
up the vectors of the rows in one cell of a set gives that cell's counts for all extensions at once. The cell
in which every member has its commonest state is never added up: it is the total less the other cells.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.networks.scores import UNIT, CellScores
from gpgm_core.networks.table import Table
from gpgm_core.networks.vectors import LANES, add_lanes


class Layout(NamedTuple):
    """A table arranged for counting. The columns that vary in the fewest rows come first."""

    original: np.ndarray  # [column] -> its number in the table
    declared: np.ndarray  # [column] -> declared states
    observed: np.ndarray  # [column] -> states that occur
    states: np.ndarray  # [column, row] -> state, where 0 is the commonest
    owner: np.ndarray  # [lane] -> column
    blocks: np.ndarray  # [lane // LANES, row, lane % LANES] -> weight or 0
    totals: np.ndarray  # [lane] -> rows, in the narrowest type that holds any count


def lay_out(table: Table) -> Layout:
    """Arrange a table. A row whose weight does not fit a byte is split into several."""
    pieces = -(-table.weights // 255)
    weights = np.full(pieces.sum(), 255, np.uint8)
    weights[pieces.cumsum() - 1] = (table.weights - 1) % 255 + 1
    columns = np.ascontiguousarray(np.repeat(table.rows, pieces, axis=0).T)
    counts = [np.bincount(column) for column in columns]
    original = np.argsort([-count.max() for count in counts], kind="stable")
    ranks = [np.argsort(np.argsort(-count, kind="stable")).astype(np.uint8) for count in counts]
    states = np.array([ranks[column][columns[column]] for column in original])
    observed = states.max(axis=1).astype(np.int64) + 1
    blocks = np.zeros((-(-observed.sum() // LANES), len(weights), LANES), np.uint8)
    totals = np.zeros(len(blocks) * LANES, np.uint16 if table.weights.sum() < 2**16 else np.uint32)
    _fill(states, weights, observed, blocks, totals)
    owner = np.repeat(np.arange(table.width), observed)
    return Layout(original, table.declared[original], observed, states, owner, blocks, totals)


@njit(cache=True, nogil=True)
def _fill(
    states: np.ndarray, weights: np.ndarray, observed: np.ndarray, blocks: np.ndarray, totals: np.ndarray
) -> None:
    for row in range(len(weights)):
        first = 0
        for column in range(len(observed)):
            lane = first + states[column, row]
            blocks[lane // LANES, row, lane % LANES] = weights[row]
            totals[lane] += weights[row]
            first += observed[column]


@njit(cache=True, nogil=True)
def _refine(
    cells: np.ndarray,
    n_cells: int,
    states: np.ndarray,
    n_states: int,
    numbers: np.ndarray,
    refined: np.ndarray,
) -> int:
    """Split ``cells`` by one more column, and number the non-empty ones. Cell 0 stays the all-commonest."""
    numbers[: n_cells * n_states] = -1
    numbers[0] = 0
    found = 1
    for row in range(len(cells)):
        key = np.uint32(cells[row] * n_states + states[row])
        if numbers[key] < 0:
            numbers[key] = found
            found += 1
        refined[row] = numbers[key]
    return found


@njit(cache=True, nogil=True)
def _cell_score(scores: CellScores, product: int, count: int) -> int:
    prior = scores.sample_size / product
    return round((math.lgamma(prior + count) - math.lgamma(prior)) * UNIT) if count else 0


@njit(cache=True, nogil=True)
def score_extensions(layout: Layout, scores: CellScores, sets: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return ``found[i, d]``, the score of ``sets[i]`` plus column d, wherever ``wanted[i, d]``.

    Sets that follow one another with the same first members share the work of splitting the rows.
    """
    declared, observed, states, owner, blocks = (
        layout.declared,
        layout.observed,
        layout.states,
        layout.owner,
        layout.blocks,
    )
    totals, products, by_count = layout.totals, scores.products, scores.by_count
    width, n_rows = states.shape
    size = sets.shape[1]
    found = np.zeros((len(sets), width), np.int64)
    cells = np.zeros((size + 1, n_rows), np.int32)
    n_cells = np.ones(size + 1, np.int64)
    numbers = np.empty((n_rows + 1) * 255, np.int32)
    active_rows, active_cells = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    counts = np.empty((n_rows + 1, LANES), totals.dtype)
    listed = np.empty(width, np.int64)
    for i in range(len(sets)):
        same, product = i > 0, 1
        for level in range(size):
            column = sets[i, level]
            product *= declared[column]
            same = same and column == sets[i - 1, level]
            if not same:
                n_cells[level + 1] = _refine(
                    cells[level], n_cells[level], states[column], observed[column], numbers, cells[level + 1]
                )
        n_active, last = 0, cells[size]
        for row in range(n_rows):
            active_rows[np.uint32(n_active)], active_cells[np.uint32(n_active)] = row, last[row]
            n_active += last[row] != 0
        for column in range(width):
            if wanted[i, column]:
                listed[column] = _find(products, product * declared[column])
        used = n_cells[size]
        for first in range(0, len(owner), LANES):
            end = min(first + LANES, len(owner))
            needed = False
            for column in range(owner[first], owner[end - 1] + 1):
                needed |= wanted[i, column]
            if not needed:
                continue
            block = blocks[first // LANES]
            for cell in range(used):
                for lane in range(LANES):
                    counts[cell, lane] = 0
            for k in range(n_active):
                add_lanes(counts, active_cells[k], block, active_rows[k])
            for lane in range(end - first):
                column = owner[first + lane]
                if not wanted[i, column]:
                    continue
                entry = listed[column]
                known = by_count.shape[1] if entry >= 0 else 0
                total, rest = 0, np.int64(totals[first + lane])
                for cell in range(1, used + 1):  # the extra turn scores cell 0
                    count = np.int64(counts[cell, lane]) if cell < used else rest
                    rest -= count
                    if count < known:
                        total += by_count[entry, np.uint64(count)]
                    else:
                        total += _cell_score(scores, product * declared[column], count)
                found[i, column] += total
    return found


@njit(cache=True, nogil=True)
def _find(ascending: np.ndarray, value: int) -> int:
    low, high = 0, len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low if ascending[low] == value else -1
