"""How the compiled sampler holds a tree.

A tree is an array of ``NODE`` records in prefix order, with one permutation of the table's rows in
which every node's rows lie together. So a *span*, which is a slice of the nodes that is made of
whole subtrees, can be grown again without touching the rest of the tree.

Outside the sampler, a tree is only its *rules*: ``rules[node]`` is a feature and a threshold.
"""

import numpy as np

from gpgm_core.kernels import inlined_helper

_FIELDS = [
    ("feature", np.int32),  # The feature that the node splits on, or LEAF.
    ("threshold", np.int32),  # An index into that feature's values, or 0 for a leaf.
    ("start", np.int32),  # The node's rows are ``rows[start:end]`` of the tree's permutation.
    ("end", np.int32),
    ("depth", np.int32),
    ("draws", np.int32),  # How many random choices the prior makes at this node.
    ("log_likelihood", np.float64),  # That of a leaf's rows, or 0 for a split.
    ("log_prior", np.float64),  # That of the node's own choices.
]
NODE = np.dtype((np.record, _FIELDS), align=True)

# The columns of an array of rules.
FEATURE = 0
THRESHOLD = 1

# The feature of a leaf.
LEAF = -1


def rules_of(nodes: np.ndarray) -> np.ndarray:
    """Return the rules of these nodes."""
    return np.column_stack([nodes["feature"], nodes["threshold"]])


@inlined_helper
def subtree_end(nodes: np.ndarray, root: int) -> int:
    """Return the index that follows the last node of a subtree, in a tree or a span."""
    end = root + 1
    while end < len(nodes) and nodes[end].depth > nodes[root].depth:
        end += 1
    return end


@inlined_helper
def right_child(nodes: np.ndarray, split: int) -> int:
    """Return the index of a split's right child. Its left child is the next node."""
    return subtree_end(nodes, split + 1)


@inlined_helper
def place(node: np.record, start: int, end: int, depth: int) -> None:
    """Give a node its part of the rows, and its depth."""
    node.start = start
    node.end = end
    node.depth = depth


@inlined_helper
def total_draws(nodes: np.ndarray) -> int:
    """Return how many random choices the prior makes to grow these nodes."""
    total = 0
    for node in nodes:
        total += node.draws
    return total


@inlined_helper
def log_likelihood(nodes: np.ndarray) -> float:
    """Return the log-likelihood of the rows in the leaves among these nodes."""
    total = 0.0
    for node in nodes:
        total += node.log_likelihood
    return total


@inlined_helper
def log_prior(nodes: np.ndarray) -> float:
    """Return the logarithm of the chance that the prior makes these nodes' choices."""
    total = 0.0
    for node in nodes:
        total += node.log_prior
    return total


@inlined_helper
def same_rule(first: np.record, second: np.record) -> bool:
    """Say whether two nodes split in the same way, or are both leaves."""
    return first.feature == second.feature and first.threshold == second.threshold


@inlined_helper
def same_tree(first: np.ndarray, second: np.ndarray) -> bool:
    """Say whether two trees have the same rules at all their nodes."""
    if len(first) != len(second):
        return False
    index = 0
    while index < len(first) and same_rule(first[index], second[index]):
        index += 1
    return index == len(first)


@inlined_helper
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """Copy nodes or rows to the start of ``target``.

    Numba is much slower to compile an assignment to a slice than this loop.
    """
    for index in range(len(source)):
        target[index] = source[index]


@inlined_helper
def splice(nodes: np.ndarray, size: int, start: int, stop: int, new_span: np.ndarray) -> int:
    """Replace the span ``nodes[start:stop]``, and return the tree's new size.

    Args:
        nodes: A tree of ``size`` nodes, and after it room to grow.
        new_span: The nodes that take the span's place.
    """
    shift = len(new_span) - (stop - start)
    if shift > 0:
        for index in range(size - 1, stop - 1, -1):
            nodes[index + shift] = nodes[index]
    elif shift < 0:
        for index in range(stop, size):
            nodes[index + shift] = nodes[index]
    copy_into(nodes[start:], new_span)
    return size + shift
