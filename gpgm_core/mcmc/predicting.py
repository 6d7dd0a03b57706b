"""The compiled predictions of classification trees.

These kernels share their arrays:
    rules: ``[node, column]``, each node's feature and threshold, in prefix order.
    codes: ``[feature, row]``, the rows as ``Cases.encode`` gives them.
    categorical: Whether each feature is categorical.
"""

import numpy as np

from gpgm_core.kernels import kernel
from gpgm_core.mcmc.growing import Space
from gpgm_core.mcmc.nodes import FEATURE, LEAF, THRESHOLD
from gpgm_core.mcmc.thresholds import goes_left


@kernel
def weighted_probabilities(
    rules: np.ndarray, starts: np.ndarray, weights: np.ndarray, space: Space, codes: np.ndarray
) -> np.ndarray:
    """Return ``[row, class]``, the weighted sum of several trees' class probabilities.

    A leaf's probabilities are in proportion to its training rows of each class, plus one.

    Args:
        rules: The trees, end to end.
        starts: Where each tree starts in ``rules``, and where the last one ends.
        weights: The weight of each tree.
        space: Holds the training rows.
        codes: The rows to predict.
    """
    total = np.zeros((codes.shape[1], space.n_classes))
    for tree in range(len(weights)):
        tree_rules = rules[starts[tree] : starts[tree + 1]]
        shares = class_counts(tree_rules, space) + 1
        for node in range(len(tree_rules)):
            scale = weights[tree] / shares[node].sum()
            for label in range(space.n_classes):
                shares[node, label] *= scale
        leaves = _leaves(tree_rules, codes, space.categorical)
        for row, leaf in enumerate(leaves):
            for label in range(space.n_classes):
                total[row, label] += shares[leaf, label]
    return total


@kernel
def class_counts(rules: np.ndarray, space: Space) -> np.ndarray:
    """Return ``[node, class]``, the training rows that end in each node of one tree."""
    counts = np.zeros((len(rules), space.n_classes))
    leaves = _leaves(rules, space.codes, space.categorical)
    labels = space.labels
    for row in range(len(labels)):
        counts[leaves[row], labels[row]] += 1
    return counts


@kernel
def _leaves(rules: np.ndarray, codes: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Return the leaf of one tree in which each row ends."""
    # A split's left child is the next node, and its right child follows the left one's subtree.
    subtree_ends = np.empty(len(rules), np.int64)
    for node in range(len(rules) - 1, -1, -1):
        if rules[node, FEATURE] == LEAF:
            subtree_ends[node] = node + 1
        else:
            right_child = subtree_ends[node + 1]
            subtree_ends[node] = subtree_ends[right_child]
    leaves = np.empty(codes.shape[1], np.int64)
    for row in range(len(leaves)):
        node = 0
        while rules[node, FEATURE] != LEAF:
            feature = rules[node, FEATURE]
            left = goes_left(codes[feature, row], categorical[feature], rules[node, THRESHOLD])
            node = node + 1 if left else subtree_ends[node + 1]
        leaves[row] = node
    return leaves
