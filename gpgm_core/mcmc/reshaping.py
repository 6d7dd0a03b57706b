"""The moves that shift or rearrange the rules which a tree already has.

Each is undone by a move of its own kind that is just as likely.

These kernels share their arrays:
    tree: The present tree's nodes, with no spare room after them.
    script: Receives the script, as the features and thresholds of its first nodes.
    rng: The state of the random numbers.

The move is made at ``tree[root]``, which is a split.
A(x, y) is the rule A over the subtrees x and y.
"""

import numpy as np

from gpgm_core.kernels import inlined_helper
from gpgm_core.mcmc.nodes import LEAF, right_child
from gpgm_core.mcmc.scripts import STAY, Span, put_subtree
from gpgm_core.mcmc.splitmix import flip, uniform

_LONGEST_NUDGE = 0.3  # as a share of the column's values


@inlined_helper
def nudge(tree: np.ndarray, root: int, n_values: int, script: np.ndarray, rng: np.ndarray) -> Span:
    """Shift the threshold. Each order of magnitude of the distance is as likely as another."""
    size = put_subtree(script, 0, tree, root)
    distance = int((2 + _LONGEST_NUDGE * n_values) ** uniform(rng))
    script[0].threshold += distance if flip(rng) else -distance
    if script[0].threshold < 0:
        return STAY
    return Span(root, root + size, size, 0.0)


@inlined_helper
def rotate(tree: np.ndarray, root: int, script: np.ndarray, rng: np.ndarray) -> Span:
    """Lift a child above its tree parent: A(B(x, y), z) becomes B(x, A(y, z)) or B(A(x, z), y)."""
    left = root + 1
    right = right_child(tree, root)
    lifts_left = flip(rng)
    lifted = left if lifts_left else right
    if tree[lifted].feature == LEAF:
        return STAY
    lifted_left = lifted + 1
    lifted_right = right_child(tree, lifted)
    keeps_left = flip(rng)
    given_up = lifted_right if keeps_left else lifted_left

    script[0] = tree[lifted]
    size = 1
    if keeps_left:
        size = put_subtree(script, size, tree, lifted_left)
    script[size] = tree[root]
    size = put_subtree(script, size + 1, tree, given_up if lifts_left else left)
    size = put_subtree(script, size, tree, right if lifts_left else given_up)
    if not keeps_left:
        size = put_subtree(script, size, tree, lifted_right)
    return Span(root, root + size, size, 0.0)


@inlined_helper
def transpose(tree: np.ndarray, root: int, script: np.ndarray) -> Span:
    """Where both children split on one feature, A(B(w, x), B(y, z)) becomes B(A(w, y), A(x, z)).

    The two copies of A differ in their thresholds by as much as those of B did.
    """
    left = root + 1
    right = right_child(tree, root)
    if tree[left].feature == LEAF or tree[left].feature != tree[right].feature:
        return STAY
    right_threshold = tree[root].threshold + tree[right].threshold - tree[left].threshold
    if right_threshold < 0:
        return STAY

    script[0] = tree[left]
    script[1] = tree[root]
    size = put_subtree(script, 2, tree, left + 1)
    size = put_subtree(script, size, tree, right + 1)
    script[size] = tree[root]
    script[size].threshold = right_threshold
    size = put_subtree(script, size + 1, tree, right_child(tree, left))
    size = put_subtree(script, size, tree, right_child(tree, right))
    return Span(root, root + size, size, 0.0)
