"""Scoring a set of columns extended by every other column, in one pass over the rows.

A *cell* of a set is one combination of its members' states. Adding up the weighted rows in a cell,
lane by lane (see layout.py), gives that cell's counts for all extensions at once. Cell 0, in which
every member has its commonest state, is never added up: it is the total less the other cells.

Hot loops index with unsigned integers, which spares Numba a check for negative indices.
"""

import math

import numpy as np

from gpgm_core.kernels import helper, inlined_helper, kernel
from gpgm_core.networks.layout import MAX_WEIGHT, Layout
from gpgm_core.networks.scores import UNIT, CellScores
from gpgm_core.networks.vectors import LANES, add_lanes

_BYTE_VALUES = 256  # A state is a byte, so no column has more states than this.
_NOT_LISTED = -1


@kernel
def score_extensions(
    layout: Layout, cell_scores: CellScores, sets: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Score sets of columns, each extended by one more column. No penalty is subtracted.

    Args:
        layout: The table.
        cell_scores: What a cell scores for each count.
        sets: ``[i, k]``, the k-th member of set i.
        wanted: ``[i, column]``, whether to score set i plus that column.

    Returns:
        ``[i, column]``, the score of that extension where it is wanted, and 0 elsewhere.
    """
    width, n_rows = layout.states.shape
    most_cells = n_rows + 1
    extension_scores = np.empty((len(sets), width), np.int64)
    # The helpers that fill these arrays say what they hold.
    keys = np.empty(n_rows, np.uint32)
    numbers = np.empty(most_cells * _BYTE_VALUES, np.uint32)
    rows = np.empty(n_rows, np.uint32)
    cells = np.empty(n_rows, np.uint32)
    sums = np.zeros((most_cells, LANES), np.uint16)
    counts = np.empty((most_cells, LANES), np.uint32)
    # For each extension, these hold its number of joint states and its row of the cell scores.
    products = np.empty(width, np.int64)
    entries = np.empty(width, np.int64)

    for i in range(len(sets)):
        n_keys = _key_rows(layout, sets[i], keys, numbers)
        n_listed = _list_rows(keys, rows, cells)
        n_cells = _renumber(cells, n_listed, n_keys, numbers)

        set_product = 1
        for k in range(sets.shape[1]):
            set_product *= layout.declared[sets[i, k]]
        for column in range(width):
            extension_scores[i, column] = 0
            if wanted[i, column]:
                products[column] = set_product * layout.declared[column]
                entries[column] = _find(cell_scores.products, products[column])

        for block in range(len(layout.blocks)):
            first_lane = block * LANES
            owners = layout.owner[first_lane : first_lane + LANES]
            if not _any_wanted(wanted[i], owners):
                continue
            _add_up(
                layout.blocks[block], layout.weights, rows, cells, n_listed, sums, counts[:n_cells]
            )
            for lane in range(len(owners)):
                column = owners[lane]
                if wanted[i, column]:
                    extension_scores[i, column] += _score_lane(
                        cell_scores,
                        entries[column],
                        products[column],
                        counts,
                        n_cells,
                        lane,
                        layout.totals[first_lane + lane],
                    )
    return extension_scores


@helper
def _key_rows(layout: Layout, columns: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> int:
    """Give each row a key for its cell, and return a number above all the keys.

    Two rows get the same key exactly when they are in the same cell. The key of cell 0 is 0.

    Args:
        layout: The table.
        columns: The members of the set.
        keys: ``[row]``, receives the key.
        numbers: Scratch space for ``_renumber``.
    """
    n_rows = len(keys)
    for row in range(n_rows):
        keys[row] = 0
    n_keys = 1
    for k in range(len(columns)):
        states = layout.states[columns[k]]
        n_states = np.uint32(layout.observed[columns[k]])
        if n_keys > n_rows:
            # Keeping only the keys that occur ensures that they always fit the scratch space.
            n_keys = _renumber(keys, n_rows, n_keys, numbers)
        for row in range(n_rows):
            keys[row] = keys[row] * n_states + states[row]
        n_keys *= n_states
    return n_keys


@helper
def _list_rows(keys: np.ndarray, rows: np.ndarray, cells: np.ndarray) -> int:
    """List the rows that are outside cell 0, and return how many there are.

    Args:
        keys: ``[row]``, the key of its cell.
        rows: Receives those rows.
        cells: Receives their keys.
    """
    n_listed = np.uint64(0)
    for row in range(len(keys)):
        # A row in cell 0 is written too, and then overwritten. A branch would be mispredicted.
        rows[n_listed] = row
        cells[n_listed] = keys[row]
        n_listed += np.uint64(keys[row] != 0)
    return np.int64(n_listed)


@helper
def _renumber(keys: np.ndarray, length: int, n_keys: int, numbers: np.ndarray) -> int:
    """Replace keys by consecutive numbers, keeping 0 as 0, and return one more than the highest.

    Args:
        keys: Holds ``length`` keys, all below ``n_keys``.
        numbers: ``[key]``, scratch space. It first says whether the key occurs, as 0 or 1, and then
            holds its new number.
    """
    for key in range(n_keys):
        numbers[key] = 0
    for k in range(length):
        numbers[keys[k]] = 1
    numbers[0] = 0
    next_number = 1
    for key in range(n_keys):
        occurs = numbers[key]
        numbers[key] = next_number * occurs  # A branch would be mispredicted.
        next_number += occurs
    for k in range(length):
        keys[k] = numbers[keys[k]]
    return next_number


@inlined_helper
def _find(ascending: np.ndarray, value: int) -> int:
    """Return the index of a value in a sorted array, or _NOT_LISTED."""
    low = 0
    high = len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low if ascending[low] == value else _NOT_LISTED


@inlined_helper
def _any_wanted(wanted: np.ndarray, owners: np.ndarray) -> bool:
    """Say whether ``wanted[column]`` holds for any of the columns that own a block's lanes."""
    is_wanted = False
    for column in range(owners[0], owners[-1] + 1):
        is_wanted |= wanted[column]
    return is_wanted


@helper
def _add_up(
    block: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    n_listed: int,
    sums: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count the listed rows in the lanes of one block.

    Rows are added in 16 bits, which is quick. Those sums move to ``counts`` before they could
    overflow.

    Args:
        block: ``[row, word]``, the row's bits.
        weights: ``[row]``, how often the row occurs.
        rows: Holds the ``n_listed`` rows to count.
        cells: Holds the cell of each of those rows.
        sums: ``[cell, lane]``, the 16-bit sums. They are all 0 before and after.
        counts: ``[cell, lane]``, receives the weight of the cell's rows that are in the lane.
    """
    k = np.uint64(0)
    end = np.uint64(n_listed)
    is_first_pass = True
    while is_first_pass or k < end:
        room = MAX_WEIGHT
        while k < end:
            row = rows[k]
            weight = weights[row]
            if weight > room:
                break
            room -= weight
            add_lanes(sums, cells[k], block, row, weight)
            k += np.uint64(1)
        for cell in range(len(counts)):
            for lane in range(LANES):
                earlier = np.uint32(0) if is_first_pass else counts[cell, lane]
                counts[cell, lane] = earlier + sums[cell, lane]
                sums[cell, lane] = 0
        is_first_pass = False


@inlined_helper
def _score_lane(
    cell_scores: CellScores,
    entry: int,
    product: int,
    counts: np.ndarray,
    n_cells: int,
    lane: int,
    lane_total: int,
) -> int:
    """Return what the rows in one lane add to the score of an extension.

    Args:
        cell_scores: What a cell scores for each count.
        entry: The row of ``cell_scores`` for the extension, or _NOT_LISTED.
        product: The extension's number of joint states.
        counts: ``[cell, lane]``, the counts in ``n_cells`` cells, with 0 in place of cell 0's.
        lane_total: The lane's count over all cells, including cell 0.
    """
    by_count = cell_scores.by_count
    score = 0
    rest = lane_total
    if entry != _NOT_LISTED and lane_total < by_count.shape[1]:
        for cell in range(n_cells):
            rest -= counts[cell, lane]
            score += by_count[np.uint64(entry), counts[cell, lane]]
        return score + by_count[entry, rest]
    for cell in range(n_cells):
        count = np.int64(counts[cell, lane])
        rest -= count
        score += _score_cell(cell_scores, entry, product, count)
    return score + _score_cell(cell_scores, entry, product, rest)


@inlined_helper
def _score_cell(cell_scores: CellScores, entry: int, product: int, count: int) -> int:
    """Score one cell, by its formula if the product or the count is not listed."""
    if entry != _NOT_LISTED and count < cell_scores.by_count.shape[1]:
        return cell_scores.by_count[entry, count]
    if count == 0:
        return 0
    prior = cell_scores.sample_size / product
    if prior == 0:
        return round(count * math.log(count) * UNIT)
    return round((math.lgamma(prior + count) - math.lgamma(prior)) * UNIT)
