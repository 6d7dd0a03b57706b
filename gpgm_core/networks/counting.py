"""Counting: the scores of a set of columns extended by every other column, in one pass over the rows.

Each state that occurs has a lane, and a row is a bit in the lanes of its states. Adding up the weighted rows in
one cell of a set gives that cell's counts for all extensions at once. The cell in which every member has its
commonest state is never added up: it is the total less the other cells.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.networks.scores import UNIT, CellScores
from gpgm_core.networks.table import Table
from gpgm_core.networks.vectors import LANES, add_lanes

_FULL = 2**16 - 1


class Layout(NamedTuple):
    """A table arranged for counting. The columns that vary in the fewest rows come first."""

    original: np.ndarray  # [column] -> its number in the table
    declared: np.ndarray  # [column] -> declared states
    observed: np.ndarray  # [column] -> states that occur
    states: np.ndarray  # [column, row] -> state, where 0 is the commonest
    owner: np.ndarray  # [lane] -> column
    blocks: np.ndarray  # [lane // LANES, row] -> LANES bits, in 16-bit words
    weights: np.ndarray  # [row]
    totals: np.ndarray  # [lane] -> weight in all


def lay_out(table: Table) -> Layout:
    """Arrange a table. A row whose weight does not fit 16 bits is split into several."""
    pieces = -(-table.weights // _FULL)
    weights = np.full(pieces.sum(), _FULL, np.uint16)
    weights[pieces.cumsum() - 1] = (table.weights - 1) % _FULL + 1
    # Sorted rows would add to one cell many times running, each addition waiting for the last.
    mixed = np.random.default_rng(0).permutation(len(weights))
    weights, columns = (
        weights[mixed],
        np.ascontiguousarray(np.repeat(table.rows, pieces, axis=0)[mixed].T),
    )
    counts = [np.bincount(column) for column in columns]
    original = np.argsort([-count.max() for count in counts], kind="stable")
    ranks = [np.argsort(np.argsort(-count, kind="stable")).astype(np.uint8) for count in counts]
    states = np.array([ranks[column][columns[column]] for column in original])
    observed = states.max(axis=1).astype(np.int64) + 1
    blocks = np.zeros((-(-observed.sum() // LANES), len(weights), LANES // 16), np.uint16)
    totals = np.zeros(observed.sum(), np.int64)
    _fill(states, weights, observed, blocks, totals)
    owner = np.repeat(np.arange(table.width), observed)
    return Layout(
        original, table.declared[original], observed, states, owner, blocks, weights, totals
    )


@njit(cache=True, nogil=True)
def _fill(
    states: np.ndarray,
    weights: np.ndarray,
    observed: np.ndarray,
    blocks: np.ndarray,
    totals: np.ndarray,
) -> None:
    first = 0
    for column in range(len(observed)):
        for row in range(len(weights)):
            lane = first + states[column, row]
            blocks[lane // LANES, row, lane % LANES // 16] |= 1 << lane % 16
            totals[lane] += weights[row]
        first += observed[column]


@njit(cache=True, nogil=True, _nrt=False)
def _add_up(
    block: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    narrow: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count ``rows`` into ``counts[cell, lane]``. Sums run in 16 bits, and move on before they could overflow."""
    k, first = np.uint64(0), True
    while first or k < len(rows):
        room = _FULL
        while k < len(rows) and weights[rows[k]] <= room:
            room -= weights[rows[k]]
            add_lanes(narrow, cells[k], block, rows[k], weights[rows[k]])
            k += np.uint64(1)
        for cell in range(len(counts)):
            for lane in range(LANES):
                counts[cell, lane] = narrow[cell, lane] + (
                    np.uint32(0) if first else counts[cell, lane]
                )
                narrow[cell, lane] = 0
        first = False


@njit(cache=True, nogil=True)
def _find_cells(
    layout: Layout, columns: np.ndarray, scratch: np.ndarray, rows: np.ndarray, cells: np.ndarray
) -> tuple[int, int]:
    """List the ``rows`` outside the all-commonest cell of ``columns``, and number the ``cells`` they are in.

    Returns how many such rows and cells there are.
    """
    n_rows = len(rows)
    keys, numbers = scratch[:n_rows], scratch[n_rows:]
    for row in range(n_rows):
        keys[row] = 0
    n_keys = 1
    for level in range(len(columns)):
        states, n_states = layout.states[columns[level]], np.uint32(layout.observed[columns[level]])
        if n_keys > n_rows:  # number the keys that occur, so that they always fit the scratch
            n_keys = _renumber(keys, n_rows, n_keys, numbers)
        for row in range(n_rows):
            keys[row] = keys[row] * n_states + states[row]
        n_keys *= n_states
    found = np.uint64(0)
    for row in range(n_rows):
        rows[found], cells[found] = row, keys[row]
        found += np.uint64(keys[row] != 0)
    return np.int64(found), _renumber(cells, np.int64(found), n_keys, numbers)


@njit(cache=True, nogil=True)
def _renumber(keys: np.ndarray, length: int, n_keys: int, numbers: np.ndarray) -> int:
    """Replace keys by consecutive numbers, keeping 0 as 0, and return one more than the highest."""
    for key in range(n_keys):
        numbers[key] = 0
    for k in range(length):
        numbers[keys[k]] = 1
    numbers[0], used = 0, 1
    for key in range(n_keys):
        present = numbers[key]
        numbers[key] = used * present
        used += present
    for k in range(length):
        keys[k] = numbers[keys[k]]
    return used


@njit(cache=True, nogil=True)
def _score_slowly(
    scores: CellScores, entry: int, product: int, counts: np.ndarray, rest: int
) -> int:
    """Score one lane whose counts may not all be listed. ``rest`` less ``counts`` is the count in cell 0."""
    prior, total = scores.sample_size / product, 0
    for cell in range(len(counts) + 1):
        count = np.int64(counts[cell]) if cell < len(counts) else rest
        rest -= count
        if entry >= 0 and count < scores.by_count.shape[1]:
            total += scores.by_count[entry, count]
        elif count and not prior:
            total += round(count * math.log(count) * UNIT)
        elif count:
            total += round((math.lgamma(prior + count) - math.lgamma(prior)) * UNIT)
    return total


@njit(cache=True, nogil=True)
def score_extensions(
    layout: Layout, scores: CellScores, sets: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Return ``found[i, d]``, the score of ``sets[i]`` plus column d, wherever ``wanted[i, d]``."""
    declared, owner, totals, by_count = (
        layout.declared,
        layout.owner,
        layout.totals,
        scores.by_count,
    )
    width, n_rows = layout.states.shape
    found = np.zeros((len(sets), width), np.int64)
    scratch = np.empty((n_rows + 1) * 256, np.uint32)
    rows, cells = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    narrow, counts = (
        np.zeros((n_rows + 1, LANES), np.uint16),
        np.empty((n_rows + 1, LANES), np.uint32),
    )
    entries = np.empty(width, np.int64)
    for i in range(len(sets)):
        n_active, n_cells = _find_cells(layout, sets[i], scratch, rows, cells)
        product = 1
        for column in sets[i]:
            product *= declared[column]
        for column in range(width):
            if wanted[i, column]:
                entries[column] = _find(scores.products, product * declared[column])
        for first in range(0, len(owner), LANES):
            end = min(first + LANES, len(owner))
            needed = False
            for column in range(owner[first], owner[end - 1] + 1):
                needed |= wanted[i, column]
            if not needed:
                continue
            block = layout.blocks[first // LANES]
            _add_up(
                block, layout.weights, rows[:n_active], cells[:n_active], narrow, counts[:n_cells]
            )
            for lane in range(end - first):
                column = owner[first + lane]
                if not wanted[i, column]:
                    continue
                entry, rest, total = entries[column], totals[first + lane], 0
                if entry >= 0 and rest < by_count.shape[1]:
                    for cell in range(n_cells):
                        rest -= counts[cell, lane]
                        total += by_count[np.uint64(entry), counts[cell, lane]]
                    total += by_count[entry, rest]
                else:
                    total = _score_slowly(
                        scores, entry, product * declared[column], counts[:n_cells, lane], rest
                    )
                found[i, column] += total
    return found


@njit(cache=True, nogil=True)
def _find(ascending: np.ndarray, value: int) -> int:
    low, high = 0, len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low if ascending[low] == value else -1
