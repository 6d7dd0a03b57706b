"""Merging kept trees into a forest that predicts without the training rows.

A *place* is a path of rules from the root, so it has the same rows in every tree that has it. Some
trees have a leaf there, and others one of several splits. Successive trees share most of their
places, and each place is counted only once, from the rows of the place above it.

Place 0 is the root. Split s leads to the places 2s + 1 on its left, and 2s + 2 on its right.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import types
from numba.typed import Dict

from gpgm_core.kernels import kernel
from gpgm_core.mcmc import columns, nodes
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.space import MEAN_WEIGHT, VARIANCE_WEIGHT, leaf_spread
from gpgm_core.mcmc.thresholds import partition

# The columns of a forest's splits.
FEATURE = 0
THRESHOLD = 1  # An index into the feature's values. It is -1 if no number goes left.
MISSING_GOES_LEFT = 2
NEXT = 3  # Another split at the same place, or NONE.

# The columns of a regression forest's leaves, each of which predicts a Student t.
CENTRE = 0
SCALE = 1
FREEDOM = 2

NONE = -1

# A split is known by its place, its column and its threshold.
_SPLIT_KEY = types.UniTuple(types.int64, 3)


class Forest(NamedTuple):
    """The kept trees of all chains, with what their leaves predict. All are plain arrays.

    Attributes:
        splits: ``[split, column]``.
        first_splits: For each place, the first of its splits, or NONE.
        place_leaves: For each place, its leaf, or NONE.
        weights: For each leaf, the share of the trees that have it.
        leaves: ``[leaf, class]`` probabilities, or ``[leaf, column]`` for the standardised target.
        categorical: Whether each feature is categorical.
        units: A numeric target's mean and standard deviation. It is empty for classes.
    """

    splits: np.ndarray
    first_splits: np.ndarray
    place_leaves: np.ndarray
    weights: np.ndarray
    leaves: np.ndarray
    categorical: np.ndarray
    units: np.ndarray


def forest_of(cases: Cases, chains: Iterable[tuple[np.ndarray, ...]]) -> Forest:
    """Merge trees. Each chain's are given as their rules, their starts and their copies."""
    rules, _, copies = (np.concatenate(part) for part in zip(*chains, strict=True))
    splits, first_splits, place_copies = _merge(rules, copies)
    has_leaf = place_copies > 0
    place_leaves = np.where(has_leaf, np.cumsum(has_leaf) - 1, NONE).astype(np.int32)

    width = len(cases.classes) or 3
    tallies = np.zeros((np.count_nonzero(has_leaf), width))
    codes = columns.column_codes(cases)
    categorical = cases.categorical[columns.column_features(cases)]
    rows = np.arange(len(cases.labels), dtype=np.uint32)
    _count(
        splits,
        first_splits,
        place_leaves,
        codes,
        categorical,
        cases.labels,
        cases.targets,
        rows,
        tallies,
    )
    _refer_to_features(splits, cases)
    return Forest(
        splits=splits,
        first_splits=first_splits,
        place_leaves=place_leaves,
        weights=place_copies[has_leaf] / copies.sum(),
        leaves=_student_ts(tallies) if cases.numeric_target else _probabilities(tallies),
        categorical=cases.categorical,
        units=np.array(cases.units if cases.numeric_target else ()),
    )


def _refer_to_features(splits: np.ndarray, cases: Cases) -> None:
    """Turn the splits' columns into features, and note where those with missing cells send them."""
    is_second_column = splits[:, FEATURE] >= len(cases.features)
    features = columns.column_features(cases)[splits[:, FEATURE]]
    n_values = np.array([len(feature.values) for feature in cases.features])[features]
    has_missing = np.array([feature.has_missing for feature in cases.features])[features]
    splits[:, FEATURE] = features
    splits[is_second_column, THRESHOLD] -= 1
    goes_left = is_second_column | (splits[:, THRESHOLD] == n_values)
    splits[has_missing, MISSING_GOES_LEFT] = goes_left[has_missing]


def _probabilities(counts: np.ndarray) -> np.ndarray:
    """A leaf's probabilities are in proportion to its training rows of each class, plus one."""
    counts += 1
    counts /= counts.sum(axis=1, keepdims=True)
    return counts


def _student_ts(tallies: np.ndarray) -> np.ndarray:
    n_rows, total, squares = tallies.T
    weight = n_rows + MEAN_WEIGHT
    freedom = n_rows + VARIANCE_WEIGHT
    scale = np.sqrt(leaf_spread(n_rows, total, squares) / freedom * (1 + 1 / weight))
    return np.column_stack([total / weight, scale, freedom])


@kernel
def _merge(rules: np.ndarray, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the splits, and each place's first split and copies of a leaf.

    Args:
        rules: The trees, end to end.
        copies: How often each tree was kept.
    """
    # These have room for trees that share nothing. Only the part that is used takes up memory.
    splits = np.empty((len(rules) // 2, NEXT + 1), np.int32)
    first_splits = np.empty(len(rules), np.int32)
    place_copies = np.empty(len(rules))
    first_splits[0] = NONE
    place_copies[0] = 0.0
    known = Dict.empty(_SPLIT_KEY, types.int64)
    node = 0
    for tree_copies in copies:
        pending = [0]
        while pending:
            place = pending.pop()
            column = rules[node, nodes.FEATURE]
            threshold = rules[node, nodes.THRESHOLD]
            node += 1
            if column == nodes.LEAF:
                place_copies[place] += tree_copies
                continue
            key = (place, np.int64(column), np.int64(threshold))
            if key not in known:
                split = len(known)
                known[key] = split
                splits[split, FEATURE] = column
                splits[split, THRESHOLD] = threshold
                splits[split, NEXT] = first_splits[place]
                first_splits[place] = split
                for child in (2 * split + 1, 2 * split + 2):
                    first_splits[child] = NONE
                    place_copies[child] = 0.0
            split = known[key]
            pending.append(2 * split + 2)
            pending.append(2 * split + 1)
    n_places = 2 * len(known) + 1
    return splits[: len(known)].copy(), first_splits[:n_places].copy(), place_copies[:n_places]


@kernel
def _count(
    splits: np.ndarray,
    first_splits: np.ndarray,
    place_leaves: np.ndarray,
    codes: np.ndarray,
    categorical: np.ndarray,
    labels: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Tally each leaf's rows, and send missing cells to each split's larger side.

    A place's rows lie together in ``rows``. All that is below one of its splits is done before the
    next split reorders them.

    Args:
        codes: ``[column, row]``, for the columns that ``splits`` still refers to.
        tallies: ``[leaf, class]``, or for each leaf its rows, their targets' sum and their squares.
    """
    # An entry is a place, the split to make there, and the start and the end of its rows.
    pending = [(np.int64(0), np.int64(first_splits[0]), 0, len(rows))]
    while pending:
        place, split, start, end = pending.pop()
        if split != NONE:
            column = splits[split, FEATURE]
            threshold = splits[split, THRESHOLD]
            middle = start + partition(
                codes[column], categorical[column], rows[start:end], threshold
            )
            splits[split, MISSING_GOES_LEFT] = middle - start >= end - middle
            left = 2 * split + 1
            right = left + 1
            pending.append((place, np.int64(splits[split, NEXT]), start, end))
            pending.append((left, np.int64(first_splits[left]), start, middle))
            pending.append((right, np.int64(first_splits[right]), middle, end))
        elif place_leaves[place] != NONE:
            tally = tallies[place_leaves[place]]
            for row in rows[start:end]:
                tally[labels[row]] += 1.0  # A regression's labels are all 0.
                if len(targets):
                    tally[1] += targets[row]
                    tally[2] += targets[row] ** 2
