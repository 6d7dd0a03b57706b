"""Where each set of columns is stored, and which parent sets are worth keeping.

A set is an ascending row of column numbers. Its *index* is its place in a list of all sets, sorted
by size (the combinatorial number system). ``place_values[k, column]`` is what a column adds to the
index of a set when it is the k-th member. To *extend* a set is to add one more column to it.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import inlined_helper, kernel

SLOTS = 4  # Every parent set is stored with this many members.
NONE = 255  # This fills the slots that a parent set does not use.
NO_DUPLICATE = -1


class Families(NamedTuple):
    """Scored families.

    Attributes:
        children: ``[family]``, the child.
        parents: ``[family, slot]``, the parents in ascending order, padded with NONE.
        scores: ``[family]``, the score.
    """

    children: np.ndarray
    parents: np.ndarray
    scores: np.ndarray


def list_place_values(width: int, largest: int) -> np.ndarray:
    """Return the place values for sets of up to ``largest`` columns."""
    place_values = np.empty((largest + 1, width), np.int64)
    for k in range(largest + 1):
        for column in range(width):
            place_values[k, column] = comb(width, k) + comb(column, k + 1)
    return place_values


def count_sets(width: int, largest: int) -> int:
    """Return how many sets there are of up to ``largest`` columns."""
    return sum(comb(width, size) for size in range(largest + 1))


@kernel
def unseen_extensions(sets: np.ndarray, place_values: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Say which extensions each set should score.

    Several sets extend to the same larger set. It falls to the one whose turn comes first, so
    every larger set is scored exactly once.

    Args:
        sets: ``[i, k]``, the k-th member of set i.
        place_values: ``[k, column]``, what a k-th member adds to a set's index.
        turns: ``[index]``, when that set is extended, counting from 1, or 0 if it is not.

    Returns:
        ``[i, column]``, whether ``sets[i]`` is the first to be extended to itself plus the column.
    """
    n_sets, size = sets.shape
    width = place_values.shape[1]
    wanted = np.empty((n_sets, width), np.bool_)
    members = np.empty(size + 1, np.int64)
    for i in range(n_sets):
        for column in range(width):
            wanted[i, column] = True
        index = 0
        for k in range(size):
            wanted[i, sets[i, k]] = False
            index += place_values[k, sets[i, k]]
        for column in range(width):
            if wanted[i, column]:
                _extend(sets, i, column, members)
                if _is_reached_earlier(members, place_values, turns, turns[index]):
                    wanted[i, column] = False
    return wanted


@inlined_helper
def _extend(sets: np.ndarray, i: int, column: int, members: np.ndarray) -> None:
    """Fill ``members`` with ``sets[i]`` and one more column, in ascending order."""
    k = sets.shape[1]
    while k > 0 and sets[i, k - 1] > column:
        members[k] = sets[i, k - 1]
        k -= 1
    members[k] = column
    for before in range(k):
        members[before] = sets[i, before]


@inlined_helper
def _is_reached_earlier(
    members: np.ndarray, place_values: np.ndarray, turns: np.ndarray, turn: int
) -> bool:
    """Say whether a set of all but one of ``members`` is extended before this turn."""
    for left_out in range(len(members)):
        index = 0
        for k in range(len(members) - 1):
            source = k if k < left_out else k + 1
            index += place_values[k, members[source]]
        if 0 < turns[index] < turn:
            return True
    return False


@kernel
def best_triples(
    order: np.ndarray,
    count: int,
    place_values: np.ndarray,
    set_scores: np.ndarray,
    turns: np.ndarray,
) -> np.ndarray:
    """Return each variable with the ``count`` pairs before it that score best as its parents.

    Sets of three that have been extended are passed over. The arrays are those of
    ``unseen_extensions`` and ``_prune``.
    """
    triples = np.empty((len(order) * count, 3), np.int64)
    scores = np.empty(count, np.int64)
    n_listed = 0
    for place in range(len(order)):
        child = order[place]
        n_best = 0
        worst = 0  # This is the slot that the next better pair takes.
        for second_place in range(place):
            for first_place in range(second_place):
                low = min(order[first_place], order[second_place])
                high = max(order[first_place], order[second_place])
                lowest = min(low, child)
                middle = min(max(child, low), high)
                highest = max(high, child)
                pair = place_values[0, low] + place_values[1, high]
                triple = (
                    place_values[0, lowest] + place_values[1, middle] + place_values[2, highest]
                )
                score = set_scores[triple] - set_scores[pair]
                if (n_best == count and score <= scores[worst]) or turns[triple] > 0:
                    continue
                slot = worst if n_best == count else n_best
                n_best = max(n_best, slot + 1)
                scores[slot] = score
                triples[n_listed + slot, 0] = lowest
                triples[n_listed + slot, 1] = middle
                triples[n_listed + slot, 2] = highest
                for other in range(n_best):
                    if scores[other] < scores[worst]:
                        worst = other
        n_listed += n_best
    return triples[:n_listed]


def keep_families(
    sets: np.ndarray,
    wanted: np.ndarray,
    extension_scores: np.ndarray,
    place_values: np.ndarray,
    set_scores: np.ndarray,
    duplicates: np.ndarray,
) -> Families:
    """Store the scores of extended sets, and return the families in them that survive pruning.

    The arguments are those of ``_prune``.
    """
    most = wanted.size * (sets.shape[1] + 1)
    room = Families(
        children=np.empty(most, np.uint8),
        parents=np.empty((most, SLOTS), np.uint8),
        scores=np.empty(most, np.int64),
    )
    n_kept = _prune(sets, wanted, extension_scores, place_values, set_scores, duplicates, room)
    return Families(
        children=room.children[:n_kept].copy(),
        parents=room.parents[:n_kept].copy(),
        scores=room.scores[:n_kept].copy(),
    )


@kernel
def _prune(
    sets: np.ndarray,
    wanted: np.ndarray,
    extension_scores: np.ndarray,
    place_values: np.ndarray,
    set_scores: np.ndarray,
    duplicates: np.ndarray,
    kept: Families,
) -> int:
    """List the families in extended sets that are worth keeping, and return how many there are.

    Any member of a set can be the child. A parent set that scores no more than one of its own
    subsets is in no best network, because the subset is allowed whenever it is.

    Args:
        sets: ``[i, k]``, the k-th member of set i.
        wanted: ``[i, column]``, whether set i was extended by that column.
        extension_scores: ``[i, column]``, the score of that extension.
        place_values: ``[k, column]``, what a k-th member adds to a set's index.
        set_scores: ``[index]``, the score of that set. It must hold every smaller subset of the
            extensions. The extensions are added to it, unless they are too large to be parents.
        duplicates: ``[column]``, the last earlier column that no score can tell from it, or
            NO_DUPLICATE.
        kept: Receives the families.
    """
    size = sets.shape[1] + 1
    members = np.empty(size, np.int64)
    # These three describe each subset of the members, and are indexed by its bit mask.
    subset_indices = np.empty(1 << size, np.int64)
    subset_sizes = np.empty(1 << size, np.int64)
    subset_scores = np.empty(1 << size, np.int64)
    whole = (1 << size) - 1
    n_kept = 0
    for i in range(len(sets)):
        for column in range(wanted.shape[1]):
            if not wanted[i, column]:
                continue
            _extend(sets, i, column, members)
            _index_subsets(members, place_values, subset_indices, subset_sizes)
            for subset in range(whole):
                subset_scores[subset] = set_scores[subset_indices[subset]]
            if subset_indices[whole] < len(set_scores):
                set_scores[subset_indices[whole]] = extension_scores[i, column]
            for child in range(size):
                if _skips_a_duplicate(members, child, duplicates):
                    continue
                child_bit = 1 << child
                parent_bits = whole ^ child_bit
                score = extension_scores[i, column] - subset_scores[parent_bits]
                if not _is_beaten(subset_scores, child_bit, parent_bits, score):
                    _write_family(kept, n_kept, members, child, score)
                    n_kept += 1
    return n_kept


@inlined_helper
def _index_subsets(
    members: np.ndarray, place_values: np.ndarray, indices: np.ndarray, sizes: np.ndarray
) -> None:
    """Fill ``indices[mask]`` and ``sizes[mask]`` for every subset of ``members``."""
    indices[0] = 0
    sizes[0] = 0
    for k in range(len(members)):
        bit = 1 << k
        for smaller in range(bit):
            larger = smaller | bit
            indices[larger] = indices[smaller] + place_values[sizes[smaller], members[k]]
            sizes[larger] = sizes[smaller] + 1


@inlined_helper
def _skips_a_duplicate(members: np.ndarray, child: int, duplicates: np.ndarray) -> bool:
    """Say whether some parent has an earlier duplicate that is not a parent too.

    The child is ``members[child]``, and the other members are its parents.
    """
    for k in range(len(members)):
        duplicate = duplicates[members[k]]
        if k == child or duplicate == NO_DUPLICATE:
            continue
        duplicate_is_parent = False
        for before in range(k):
            if before != child and members[before] == duplicate:
                duplicate_is_parent = True
        if not duplicate_is_parent:
            return True
    return False


@inlined_helper
def _is_beaten(subset_scores: np.ndarray, child_bit: int, parent_bits: int, score: int) -> bool:
    """Say whether the child scores at least as much with only some of these parents."""
    subset = parent_bits
    while subset != 0:
        subset = (subset - 1) & parent_bits  # This steps down through every subset of the mask.
        if subset_scores[subset | child_bit] - subset_scores[subset] >= score:
            return True
    return False


@inlined_helper
def _write_family(kept: Families, row: int, members: np.ndarray, child: int, score: int) -> None:
    """Write the family in which ``members[child]`` has the other members as its parents."""
    kept.children[row] = members[child]
    kept.scores[row] = score
    for slot in range(SLOTS):
        source = slot if slot < child else slot + 1
        kept.parents[row, slot] = members[source] if source < len(members) else NONE
