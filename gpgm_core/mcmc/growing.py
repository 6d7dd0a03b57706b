"""The compiled tree prior and likelihood.

A tree is its nodes in prefix order, with one permutation of the rows in which every node's rows lie together. So a
span of whole subtrees can be grown again without touching the rest.

The inner loops index by unsigned integers, which spares Numba a check for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from gpgm_core.mcmc.cases import Cases
from gpgm_core.settings import TreePrior

FEATURE, THRESHOLD, START, END, DEPTH, POINTS = range(6)  # a node's columns
LEAF, DRAW_ALL, DRAW_RULE, DRAW_THRESHOLD = (
    -1,
    -2,
    -3,
    -4,
)  # a script's features, or for the last its threshold
LIKELIHOOD, PRIOR = range(2)  # a node's logarithms


class Space(NamedTuple):
    codes: np.ndarray
    categorical: np.ndarray
    labels: np.ndarray
    n_classes: int
    min_leaf: int
    splitting: np.ndarray  # the chance of a split, by depth
    log_factorials: np.ndarray


def space_of(cases: Cases, prior: TreePrior) -> Space:
    rows, n_classes = len(cases.labels), len(cases.classes)
    splitting = prior.alpha * (1.0 + np.arange(rows + 1)) ** -prior.beta
    log_factorials = np.array([math.lgamma(n + 1) for n in range(rows + n_classes)])
    return Space(
        cases.codes,
        cases.categorical,
        cases.labels.astype(np.uint32),
        n_classes,
        min(prior.min_leaf, rows),
        splitting,
        log_factorials,
    )


@njit(cache=True, nogil=True, inline="always")
def uniform(rng: np.ndarray) -> float:
    """SplitMix64, whose whole state is ``rng[0]``."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (rng[0] ^ (rng[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@njit(cache=True, nogil=True)
def grow(
    space: Space,
    script: np.ndarray,
    scripted: int,
    pending: np.ndarray,
    top: int,
    rows: np.ndarray,
    nodes: np.ndarray,
    logs: np.ndarray,
    work: np.ndarray,
    rng: np.ndarray,
    weigh: bool,
) -> int:
    """Grow the ``top`` subtrees on the stack ``pending`` into ``nodes``, and return how many nodes that makes.

    The first ``scripted`` nodes follow the script, and the rest the prior. A rule that is not valid gives -1.
    The logarithms of the prior are right only with ``weigh``.
    """
    codes, categorical, labels, n_classes, least, splitting, log_factorials = space
    count = 0
    while top:
        top -= 1
        start, end, depth = pending[top, 0], pending[top, 1], pending[top, 2]
        feature, threshold = (
            (script[count, 0], script[count, 1]) if count < scripted else (DRAW_ALL, 0)
        )
        wanted = uniform(rng) < splitting[depth] if feature == DRAW_ALL else feature != LEAF
        available, possible = 0, end - start >= 2 * least
        if (
            wanted and possible and not weigh
        ):  # without the prior to work out, try one feature before listing all
            each = int(uniform(rng) * len(codes)) if feature < 0 else feature
            work[0, 0], available = (
                each,
                min(
                    1,
                    _thresholds(
                        codes, each, categorical[each], rows, start, end, least, work, True
                    ),
                ),
            )
        for each in range(len(codes) if possible and not available else 0):
            if _thresholds(codes, each, categorical[each], rows, start, end, least, work, True):
                work[0, available] = each
                available += 1
                if not wanted:
                    break
        if wanted and available:
            drawn = feature < 0 or threshold == DRAW_THRESHOLD
            feature = work[0, int(uniform(rng) * available)] if feature < 0 else feature
            valid = _thresholds(
                codes, feature, categorical[feature], rows, start, end, least, work, False
            )
            if drawn:
                choice = int(uniform(rng) * valid)
                threshold = work[1, choice] if categorical[feature] else work[1, least - 1] + choice
            low, cut, column = (
                threshold if categorical[feature] else 0,
                np.uint64(start),
                np.uint64(feature),
            )
            for at in range(np.uint64(start), np.uint64(end)):
                row, code = rows[at], codes[column, rows[at]]
                rows[at], rows[cut] = rows[cut], row
                cut += np.uint64((low <= code) & (code <= threshold))
            middle = np.int64(cut)
            if min(middle - start, end - middle) < least:
                return -1
            pending[top, 0], pending[top, 1], pending[top, 2] = middle, end, depth + 1
            pending[top + 1, 0], pending[top + 1, 1], pending[top + 1, 2] = start, middle, depth + 1
            top += 2
            points, likelihood, prior = 3, 0.0, math.log(splitting[depth] / (available * valid))
        elif wanted and feature != DRAW_ALL:
            return -1
        else:
            for label in range(n_classes):
                work[1, label] = 0
            for at in range(np.uint64(start), np.uint64(end)):
                work[1, labels[rows[at]]] += 1
            likelihood = log_factorials[n_classes - 1] - log_factorials[end - start + n_classes - 1]
            for label in range(n_classes):
                likelihood += log_factorials[work[1, label]]
            feature, threshold, points, prior = (
                LEAF,
                0,
                min(available, 1),
                math.log(1 - splitting[depth]) * min(available, 1),
            )
        nodes[count, FEATURE], nodes[count, THRESHOLD], nodes[count, POINTS] = (
            feature,
            threshold,
            points,
        )
        nodes[count, START], nodes[count, END], nodes[count, DEPTH] = start, end, depth
        logs[count, LIKELIHOOD], logs[count, PRIOR] = likelihood, prior
        count += 1
    return count


@njit(cache=True, nogil=True, inline="always")
def _thresholds(
    codes: np.ndarray,
    feature: int,
    categorical: bool,
    rows: np.ndarray,
    start: int,
    end: int,
    least: int,
    work: np.ndarray,
    any_will_do: bool,
) -> int:
    """Count a feature's valid thresholds at a node. Categories are listed in ``work[1]``; numbers follow one another,
    from ``work[1, least - 1]``, which is the node's least-th smallest."""
    column = np.uint64(feature)
    if any_will_do:  # usually one row's value soon shows itself valid
        pivot = codes[column, rows[(start + end) // 2]]
        low, left = pivot if categorical else 0, 0
        for at in range(np.uint64(start), np.uint64(end)):
            left += (low <= codes[column, rows[at]]) & (codes[column, rows[at]] <= pivot)
            if left >= least and np.int64(at) - start + 1 - left >= least:
                return 1
    if categorical:
        valid = largest = 0
        for at in range(np.uint64(start), np.uint64(end)):
            work[3, codes[column, rows[at]]] += 1
            largest = max(largest, codes[column, rows[at]])
        for code in range(largest + 1):
            work[1, valid] = code
            valid += least <= work[3, code] <= end - start - least
            work[3, code] = 0
        return valid
    for slot in range(least):
        work[1, slot], work[2, slot] = len(rows), -1
    low, high = len(rows), -1
    for at in range(np.uint64(start), np.uint64(end)):
        code = codes[column, rows[at]]
        if code < low:
            slot = least - 1
            while slot and work[1, slot - 1] > code:
                work[1, slot] = work[1, slot - 1]
                slot -= 1
            work[1, slot] = code
            low = work[1, least - 1]
        if code > high:
            slot = least - 1
            while slot and work[2, slot - 1] < code:
                work[2, slot] = work[2, slot - 1]
                slot -= 1
            work[2, slot] = code
            high = work[2, least - 1]
    return max(high - low, 0)


@njit(cache=True, nogil=True)
def class_counts(
    rules: np.ndarray,
    codes: np.ndarray,
    categorical: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
) -> np.ndarray:
    """Return ``[node, class]`` for one tree's leaves."""
    counts, leaves = np.zeros((len(rules), n_classes)), _leaves(rules, codes, categorical)
    for row in range(len(labels)):
        counts[leaves[row], labels[row]] += 1
    return counts


@njit(cache=True, nogil=True)
def average(
    rules: np.ndarray, starts: np.ndarray, weights: np.ndarray, space: Space, new: np.ndarray
) -> np.ndarray:
    """Return the weighted sum of these trees' class probabilities for the rows ``new[feature, row]``."""
    total = np.zeros((new.shape[1], space.n_classes))
    for tree in range(len(weights)):
        own = rules[starts[tree] : starts[tree + 1]]
        chances = (
            class_counts(own, space.codes, space.categorical, space.labels, space.n_classes) + 1
        )
        for node in range(len(own)):
            scale = weights[tree] / chances[node].sum()
            for label in range(space.n_classes):
                chances[node, label] *= scale
        for row, leaf in enumerate(_leaves(own, new, space.categorical)):
            for label in range(space.n_classes):
                total[row, label] += chances[leaf, label]
    return total


@njit(cache=True, nogil=True)
def _leaves(rules: np.ndarray, codes: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    after = np.empty(len(rules), np.int64)  # the node that follows each subtree
    for node in range(len(rules) - 1, -1, -1):
        after[node] = node + 1 if rules[node, FEATURE] == LEAF else after[after[node + 1]]
    found = np.empty(codes.shape[1], np.int64)
    for row in range(len(found)):
        node = 0
        while rules[node, FEATURE] != LEAF:
            code, threshold = codes[rules[node, FEATURE], row], rules[node, THRESHOLD]
            left = code == threshold if categorical[rules[node, FEATURE]] else code <= threshold
            node = node + 1 if left else after[node + 1]
        found[row] = node
    return found
