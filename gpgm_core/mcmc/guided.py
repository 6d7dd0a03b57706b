"""The moves whose new rules are drawn by the guide, so that they tend to fit.

These kernels share their arrays:
    tree: The present tree's nodes, with no spare room after them.
    rows: The rows of ``tree[root]``, where the move is made. That node has a valid rule.
    script: Receives the script, as the features and thresholds of its first nodes.
    rng: The state of the random numbers.
"""

import math

import numpy as np

from gpgm_core.kernels import helper
from gpgm_core.mcmc import thresholds
from gpgm_core.mcmc.guide import Guide, draw_rule, log_chance_of_rule, split_chance, survey
from gpgm_core.mcmc.nodes import LEAF, copy_into, place, right_child, subtree_end
from gpgm_core.mcmc.scripts import STAY, Span, put_subtree
from gpgm_core.mcmc.space import Space
from gpgm_core.mcmc.splitmix import flip, uniform

_MIRRORED_SHARE = 0.3


@helper
def change(
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    root: int,
    rows: np.ndarray,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    """Give a split a new rule. Its subtrees may trade sides, for a feature that runs opposite."""
    if tree[root].feature == LEAF:
        return STAY
    left = root + 1
    right = right_child(tree, root)
    is_mirrored = uniform(rng) < _MIRRORED_SHARE
    size = put_subtree(script, 1, tree, right if is_mirrored else left)
    size = put_subtree(script, size, tree, left if is_mirrored else right)
    slot = survey(space, guide, rows)
    there = draw_rule(space, guide, slot, rows, script[0], rng)
    back = log_chance_of_rule(space, guide, slot, rows, tree[root])
    return Span(root, root + size, size, back - there)


@helper
def insert(
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    root: int,
    rows: np.ndarray,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    """Put a new split above a subtree, with a leaf on its other side. ``remove`` undoes this."""
    there = draw_rule(space, guide, survey(space, guide, rows), rows, script[0], rng)
    if flip(rng):
        script[1].feature = LEAF
        size = put_subtree(script, 2, tree, root)
    else:
        size = put_subtree(script, 1, tree, root)
        script[size].feature = LEAF
        size += 1
    return Span(root, subtree_end(tree, root), size, -there)


@helper
def remove(
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    root: int,
    rows: np.ndarray,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    """Take out a split that has a leaf on one side, and keep its other side."""
    if tree[root].feature == LEAF:
        return STAY
    left = root + 1
    right = right_child(tree, root)
    drops_left = flip(rng)
    if tree[left if drops_left else right].feature != LEAF:
        return STAY
    size = put_subtree(script, 0, tree, right if drops_left else left)
    back = log_chance_of_rule(space, guide, survey(space, guide, rows), rows, tree[root])
    return Span(root, subtree_end(tree, root), size, back)


@helper
def rebuild(
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    root: int,
    all_rows: np.ndarray,
    power: float,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    """Draw a whole subtree afresh. ``all_rows`` is the tree's permutation of the table's rows."""
    top = tree[root]
    stop = subtree_end(tree, root)
    copy_into(guide.rows[top.start :], all_rows[top.start : top.end])
    size, there = _draw_subtree(space, guide, top, power, script, rng)
    back = _log_chance_of_subtree(space, guide, tree[root:stop], all_rows, power)
    return Span(root, stop, size, back - there)


@helper
def _draw_subtree(
    space: Space, guide: Guide, top: np.record, power: float, script: np.ndarray, rng: np.ndarray
) -> tuple[int, float]:
    """Script a subtree in a node's place. Return its size, and the logarithm of its chance."""
    pending = guide.pending
    pending[0] = top
    n_pending = 1
    size = 0
    log_chance = 0.0
    while n_pending > 0:
        n_pending -= 1
        script[size] = pending[n_pending]
        node = script[size]
        node.feature = LEAF
        size += 1
        rows = guide.rows[node.start : node.end]
        if len(rows) < 2 * space.min_leaf:
            continue

        slot = survey(space, guide, rows)
        chance = split_chance(space, guide, slot, node.depth, power)
        if uniform(rng) >= chance:
            log_chance += math.log(1 - chance)
            continue
        log_chance += math.log(chance) + draw_rule(space, guide, slot, rows, node, rng)

        codes = space.codes[node.feature]
        n_left = thresholds.partition(codes, space.categorical[node.feature], rows, node.threshold)
        middle = node.start + n_left
        place(pending[n_pending], middle, node.end, node.depth + 1)
        place(pending[n_pending + 1], node.start, middle, node.depth + 1)
        n_pending += 2
    return size, log_chance


@helper
def _log_chance_of_subtree(
    space: Space, guide: Guide, nodes: np.ndarray, all_rows: np.ndarray, power: float
) -> float:
    """Return the logarithm of the chance that ``_draw_subtree`` gives these nodes."""
    log_chance = 0.0
    for node in nodes:
        if node.draws == 0:  # It has no valid rule, so it could only be a leaf.
            continue
        rows = all_rows[node.start : node.end]
        slot = survey(space, guide, rows)
        chance = split_chance(space, guide, slot, node.depth, power)
        if node.feature == LEAF:
            log_chance += math.log(1 - chance)
        else:
            log_chance += math.log(chance) + log_chance_of_rule(space, guide, slot, rows, node)
    return log_chance
