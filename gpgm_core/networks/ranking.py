"""Ranked parent sets, and finding the best one that an order allows.

An order allows a parent set if all its members stand before the child. Kernels take an order as
``place[variable]``. That array also has ``place[NONE] == -1`` for the padding in a parent set, so
that every set is checked in the same four steps.

Hot loops index with unsigned integers, which spares Numba a check for negative indices.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from gpgm_core.kernels import helper, inlined_helper, kernel
from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.subsets import NONE, SLOTS

BEFORE_ALL = -1  # This place is ahead of every variable.

_WORD_ROWS = np.uint64(64)
_VECTOR_LENGTH = 32
_NO_ROWS = np.uint64(0)
_FIRST_ROW = np.uint64(1)


class Ranking(NamedTuple):
    """Candidates, with two indices into them. A *row* is one parent set of one child.

    Attributes:
        starts: ``[child]``, its first row. One more entry ends the last child's rows.
        parents: ``[row, slot]``, the members of the set, padded with NONE.
        scores: ``[row]``, the score. Each child's rows run from its best set to the empty set.
        holders: ``[word, variable]``, a bit for each of 64 successive rows, which is set if the row
            has the variable. The variables are padded to fill whole vectors.
        spans: ``[child, member]``, where the child's rows with that member start in ``by_member``.
            They end at ``spans[child, member + 1]``.
        by_member: Rows, grouped by child and then by member, with the best first in each group.
    """

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray
    holders: np.ndarray
    spans: np.ndarray
    by_member: np.ndarray


def rank(candidates: Candidates) -> Ranking:
    """Index the candidates for searching."""
    width = len(candidates.starts) - 1
    n_words = math.ceil(len(candidates.scores) / int(_WORD_ROWS))
    padded_width = math.ceil(width / _VECTOR_LENGTH) * _VECTOR_LENGTH
    ranking = Ranking(
        starts=candidates.starts,
        parents=candidates.parents,
        scores=candidates.scores,
        holders=np.zeros((n_words, padded_width), np.uint64),
        spans=np.zeros((width, width + 1), np.int64),
        by_member=np.empty(candidates.parents.size, np.uint32),
    )
    _fill_indices(ranking)
    return ranking


@kernel
def _fill_indices(ranking: Ranking) -> None:
    """Fill a ranking's ``by_member``, and its ``holders`` and ``spans``, which start as zeros.

    This is a counting sort. A span first holds the size of its group and then the group's end. It
    comes down to the group's start as the rows are filed, from the last to the first.
    """
    starts = ranking.starts
    parents = ranking.parents
    spans = ranking.spans
    width = len(spans)
    end = 0
    for child in range(width):
        for row in range(starts[child], starts[child + 1]):
            for slot in range(SLOTS):
                if parents[row, slot] != NONE:
                    spans[child, parents[row, slot]] += 1
        for member in range(width + 1):
            end += spans[child, member]
            spans[child, member] = end
        for row in range(starts[child + 1] - 1, starts[child] - 1, -1):
            for slot in range(SLOTS):
                member = np.int64(parents[row, slot])
                if member != NONE:
                    spans[child, member] -= 1
                    ranking.by_member[spans[child, member]] = row
                    word, bit = divmod(np.uint64(row), _WORD_ROWS)
                    ranking.holders[word, member] |= _FIRST_ROW << bit


@inlined_helper
def latest(parents: np.ndarray, row: int, place: np.ndarray) -> int:
    """Return the place of a set's last member, or BEFORE_ALL for the empty set.

    Args:
        parents: ``[row, slot]``, the members of each set.
        place: ``[variable]``, its place in the order.
    """
    index = np.uint64(row)
    first_pair = max(place[parents[index, 0]], place[parents[index, 1]])
    second_pair = max(place[parents[index, 2]], place[parents[index, 3]])
    return max(first_pair, second_pair)


@inlined_helper
def first_before(ranking: Ranking, row: int, place: np.ndarray, bound: int) -> int:
    """Return the first row from ``row`` on whose members all stand before the place ``bound``.

    The variables that stand too late rule out their rows a word at a time. The search always ends
    within the child's rows, because the last of them is the empty set.

    Args:
        place: ``[variable]``, its place in the order. It has room for an entry at NONE. The entries
            of the padding variables may hold anything, because no row has those variables.
    """
    holders = ranking.holders
    word = np.uint64(row) // _WORD_ROWS
    ruled_out = (_FIRST_ROW << (np.uint64(row) % _WORD_ROWS)) - _FIRST_ROW  # the earlier rows
    least_late = np.int32(bound)
    while True:
        for variable in range(np.uint64(holders.shape[1])):
            is_late = place[variable] >= least_late
            ruled_out |= holders[word, variable] & np.uint64(-np.int64(is_late))
        if ~ruled_out != _NO_ROWS:
            return np.int64(word * _WORD_ROWS + trailing_zeros(~ruled_out))
        word += np.uint64(1)
        ruled_out = _NO_ROWS


@helper
def follow(ranking: Ranking, order: np.ndarray, place: np.ndarray, chosen: np.ndarray) -> None:
    """Give each variable the best parent set that an order allows it.

    Args:
        ranking: The candidates.
        order: ``[place]``, the variable there.
        place: ``[variable]``, receives its place. It has room for an entry at NONE.
        chosen: ``[variable]``, receives the row of its parent set.
    """
    place[NONE] = BEFORE_ALL
    for spot in range(len(order)):
        place[order[spot]] = spot
    for child in range(len(order)):
        best_row = ranking.starts[child]
        bound = np.int64(place[child])
        chosen[child] = first_before(ranking, best_row, place, bound)


@kernel
def best_rows(ranking: Ranking, order: np.ndarray) -> np.ndarray:
    """Return ``[variable]``, the row of the best parent set that ``order[place]`` allows it."""
    place = np.empty(NONE + 1, np.int32)
    chosen = np.empty(len(order), np.int64)
    follow(ranking, order, place, chosen)
    return chosen
