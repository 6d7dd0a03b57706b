"""Which thresholds of a feature are valid at a node, and how one divides the node's rows.

A threshold is a code. A numeric feature sends left the rows whose code is at most the threshold,
and a categorical one those whose code equals it. A threshold is valid if it leaves ``min_leaf``
rows on both sides.

These kernels share their arrays:
    codes: One feature's code for each row of the whole table.
    rows: The numbers of the node's rows. They are unsigned, which spares Numba a check for
        negative indices in the inner loops.
    search: Working space, which also holds what ``count_valid`` found.
"""

from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import inlined_helper


class Search(NamedTuple):
    """The working space of a search for valid thresholds.

    Attributes:
        tally: The number of rows with each category. It is all zeros between searches.
        categories: The valid categories, in rising order.
        lowest: The ``min_leaf`` lowest codes of a numeric feature, in rising order.
        highest: The ``min_leaf`` highest codes, in falling order.
    """

    tally: np.ndarray
    categories: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


def new_search(n_rows: int, min_leaf: int) -> Search:
    return Search(
        tally=np.zeros(n_rows, np.int32),
        categories=np.zeros(n_rows, np.int32),
        lowest=np.zeros(min_leaf, np.int32),
        highest=np.zeros(min_leaf, np.int32),
    )


@inlined_helper
def any_valid(
    codes: np.ndarray, categorical: bool, rows: np.ndarray, min_leaf: int, search: Search
) -> bool:
    """Say whether the feature has a valid threshold.

    The middle row's code usually proves valid after a few rows, which saves counting them all.
    """
    threshold = codes[rows[len(rows) // 2]]
    n_left = 0
    for index in range(len(rows)):
        if goes_left(codes[rows[index]], categorical, threshold):
            n_left += 1
        n_right = index + 1 - n_left
        if n_left >= min_leaf and n_right >= min_leaf:
            return True
    return count_valid(codes, categorical, rows, min_leaf, search) > 0


@inlined_helper
def count_valid(
    codes: np.ndarray, categorical: bool, rows: np.ndarray, min_leaf: int, search: Search
) -> int:
    """Count the feature's valid thresholds, and leave in ``search`` what ``nth_valid`` needs."""
    if categorical:
        return _count_categories(codes, rows, min_leaf, search.tally, search.categories)
    return _count_numbers(codes, rows, search.lowest, search.highest)


@inlined_helper
def nth_valid(categorical: bool, index: int, search: Search) -> int:
    """Return one of the thresholds that were last counted."""
    if categorical:
        return search.categories[index]
    return search.lowest[-1] + index


@inlined_helper
def goes_left(code: int, categorical: bool, threshold: int) -> bool:
    """Say whether a rule sends a row with this code to the left."""
    if categorical:
        return code == threshold
    return code <= threshold


@inlined_helper
def partition(codes: np.ndarray, categorical: bool, rows: np.ndarray, threshold: int) -> int:
    """Move the rows that go left to the front of ``rows``, and return their number.

    Of the rows seen so far, the first ``n_left`` go left and the others right. Every row is
    swapped, whichever way it goes, because a branch here would often be mispredicted.
    """
    n_left = np.uint64(0)
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[n_left] = rows[n_left], row
        if goes_left(codes[row], categorical, threshold):
            n_left += np.uint64(1)
    return int(np.int64(n_left))


@inlined_helper
def _count_categories(
    codes: np.ndarray, rows: np.ndarray, min_leaf: int, tally: np.ndarray, categories: np.ndarray
) -> int:
    """List the valid categories in ``categories``, and return their number."""
    last_code = 0
    for row in rows:
        code = codes[row]
        tally[code] += 1
        if code > last_code:
            last_code = code
    n_valid = 0
    for code in range(last_code + 1):
        if min_leaf <= tally[code] <= len(rows) - min_leaf:
            categories[n_valid] = code
            n_valid += 1
        tally[code] = 0
    return n_valid


@inlined_helper
def _count_numbers(
    codes: np.ndarray, rows: np.ndarray, lowest: np.ndarray, highest: np.ndarray
) -> int:
    """Count a numeric feature's valid thresholds.

    They are all the codes from the last of ``lowest`` up to, but without, the last of ``highest``.
    """
    low = len(codes)  # This is above every code.
    high = -1
    for slot in range(len(lowest)):
        lowest[slot] = low
        highest[slot] = high
    for row in rows:
        code = codes[row]
        if code < low:
            low = _insert_low(lowest, code)
        if code > high:
            high = _insert_high(highest, code)
    return high - low if high > low else 0


@inlined_helper
def _insert_low(lowest: np.ndarray, code: int) -> int:
    """Sort a code into the rising ``lowest``, dropping its last one. Return the new last one."""
    slot = len(lowest) - 1
    while slot > 0 and lowest[slot - 1] > code:
        lowest[slot] = lowest[slot - 1]
        slot -= 1
    lowest[slot] = code
    return lowest[-1]


@inlined_helper
def _insert_high(highest: np.ndarray, code: int) -> int:
    """Sort a code into the falling ``highest``, dropping its last one. Return the new last one."""
    slot = len(highest) - 1
    while slot > 0 and highest[slot - 1] < code:
        highest[slot] = highest[slot - 1]
        slot -= 1
    highest[slot] = code
    return highest[-1]
