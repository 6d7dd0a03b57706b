"""Arranging a table for counting.

Each state that occurs in a column has a *lane*, and a row is a bit in the lanes of its states.
Lanes are grouped into *blocks*, whose lanes are all added at once.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import kernel
from gpgm_core.networks.table import Table
from gpgm_core.networks.vectors import LANES, WORD_BITS, WORDS

MAX_WEIGHT = 2**WORD_BITS - 1


class Layout(NamedTuple):
    """A table arranged for counting. The columns that vary in the fewest rows come first.

    Attributes:
        original: ``[column]``, its number in the table.
        declared: ``[column]``, how many states it declares.
        observed: ``[column]``, how many of its states occur.
        states: ``[column, row]``, the state, renumbered so that 0 is the commonest.
        owner: ``[lane]``, the column that the lane belongs to.
        blocks: ``[block, row, word]``, a bit for each lane, which is set if the row has its state.
        weights: ``[row]``, how often the row occurs, up to MAX_WEIGHT.
        totals: ``[lane]``, the weight of all the rows that have its state.
    """

    original: np.ndarray
    declared: np.ndarray
    observed: np.ndarray
    states: np.ndarray
    owner: np.ndarray
    blocks: np.ndarray
    weights: np.ndarray
    totals: np.ndarray


def lay_out(table: Table) -> Layout:
    """Arrange a table for counting."""
    rows, weights = _split_heavy_rows(table)
    # Sorted rows would add to one cell many times running, each addition waiting for the last.
    mixed = np.random.default_rng(0).permutation(len(weights))
    weights = weights[mixed]
    columns = np.ascontiguousarray(rows[mixed].T)

    counts = [np.bincount(column) for column in columns]
    original = np.argsort([-count.max() for count in counts], kind="stable")
    states = np.array([_commonest_first(columns[column], counts[column]) for column in original])
    observed = states.max(axis=1).astype(np.int64) + 1

    n_lanes = observed.sum()
    n_blocks = math.ceil(n_lanes / LANES)
    blocks = np.zeros((n_blocks, len(weights), WORDS), np.uint16)
    totals = np.zeros(n_lanes, np.int64)
    _fill_lanes(states, weights, observed, blocks, totals)
    return Layout(
        original=original,
        declared=table.declared[original],
        observed=observed,
        states=states,
        owner=np.repeat(np.arange(table.width), observed),
        blocks=blocks,
        weights=weights,
        totals=totals,
    )


def _split_heavy_rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and their weights, with any row above MAX_WEIGHT split into several."""
    pieces = (table.weights + MAX_WEIGHT - 1) // MAX_WEIGHT
    weights = np.full(pieces.sum(), MAX_WEIGHT, np.uint16)
    last_pieces = pieces.cumsum() - 1
    weights[last_pieces] = (table.weights - 1) % MAX_WEIGHT + 1
    return np.repeat(table.rows, pieces, axis=0), weights


def _commonest_first(column: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Renumber a column's states from the commonest to the rarest."""
    by_frequency = np.argsort(-counts, kind="stable")
    ranks = np.argsort(by_frequency).astype(np.uint8)
    return ranks[column]


@kernel
def _fill_lanes(
    states: np.ndarray,
    weights: np.ndarray,
    observed: np.ndarray,
    blocks: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Set each row's bit, and add its weight, in one lane of every column.

    Args:
        states: ``[column, row]``, the state.
        weights: ``[row]``, how often the row occurs.
        observed: ``[column]``, how many lanes it has.
        blocks: ``[block, row, word]``, zeros that receive the bits.
        totals: ``[lane]``, zeros that receive the weights.
    """
    first_lane = 0
    for column in range(len(observed)):
        for row in range(len(weights)):
            lane = first_lane + states[column, row]
            block = lane // LANES
            word = (lane % LANES) // WORD_BITS
            bit = lane % WORD_BITS
            blocks[block, row, word] |= 1 << bit
            totals[lane] += weights[row]
        first_lane += observed[column]
