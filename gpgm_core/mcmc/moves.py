"""The moves from one classification tree to the next.

Each move picks a span of the tree, and writes a script for growing that span again:

- *Regrow*, the paper's move, picks one of the prior's draws and grows afresh from there.
- *Change* draws a new rule for one split.
- *Nudge* shifts one split's threshold a little.
- *Swap* exchanges the rules of a split and its tree parent.

The last three are *local*: they keep the other rules of the subtree.

These kernels share their arrays:
    tree: The present tree's nodes, with no spare room after them.
    script: Receives the script, as the features and thresholds of its first nodes.
    rng: The state of the random numbers.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import inlined_helper
from gpgm_core.mcmc.growing import DRAW_ALL, DRAW_RULE, DRAW_THRESHOLD
from gpgm_core.mcmc.nodes import (
    LEAF,
    copy_into,
    log_likelihood,
    log_prior,
    same_rule,
    subtree_end,
    total_draws,
    tree_parent,
)
from gpgm_core.mcmc.splitmix import below, uniform

_REGROW = 0
_CHANGE = 1
_NUDGE = 2
_SWAP = 3
_N_LOCAL_MOVES = 3

_LOCAL_SHARE = 0.5
_LONGEST_NUDGE = 5


class Moves(NamedTuple):
    """How a chain moves.

    Attributes:
        sequential: Whether to regrow all that was grown after a draw, rather than its branch.
        local: Whether to make local moves too.
        powers: The power of the likelihood at each temperature, from the cold one up.
        correction: The power of N(T)/N(T'), where N counts a tree's draws. Any value but 1 gives
            the wrong posterior.
    """

    sequential: bool
    local: bool
    powers: np.ndarray
    correction: float = 1.0


class Span(NamedTuple):
    """The nodes ``tree[start:stop]`` that a move replaces, and the length of its script."""

    start: int
    stop: int
    n_scripted: int


# A move that cannot be made returns this empty span, and the tree stays as it is.
STAY = Span(0, 0, 0)


@inlined_helper
def pick_move(local: bool, rng: np.ndarray) -> int:
    """Return the move to try next."""
    if local and uniform(rng) < _LOCAL_SHARE:
        return _CHANGE + below(rng, _N_LOCAL_MOVES)
    return _REGROW


@inlined_helper
def write_script(
    move: int, sequential: bool, tree: np.ndarray, script: np.ndarray, rng: np.ndarray
) -> Span:
    """Write a move's script, and return the span that it is for, or STAY."""
    if move == _REGROW:
        return _regrow(tree, sequential, script, rng)
    split = _pick_split(tree, rng)
    if split == len(tree):
        return STAY
    if move == _CHANGE:
        return _change(tree, split, script)
    if move == _NUDGE:
        return _nudge(tree, split, script, rng)
    return _swap(tree, split, script)


@inlined_helper
def log_odds(
    move: int,
    power: float,
    correction: float,
    tree: np.ndarray,
    old_span: np.ndarray,
    new_span: np.ndarray,
) -> float:
    """Return the logarithm of a move's Metropolis-Hastings ratio.

    Whatever a move draws from the prior cancels against the prior. So a regrowth leaves only the
    chances of picking its draw, there and back, and a change leaves out the rule that it drew.

    Args:
        power: That of the likelihood, at the tree's temperature.
        old_span: The nodes of ``tree`` that the move would replace.
        new_span: The nodes that were grown to replace them.
    """
    gain = power * (log_likelihood(new_span) - log_likelihood(old_span))
    if move == _REGROW:
        old_draws = total_draws(tree)
        new_draws = old_draws - total_draws(old_span) + total_draws(new_span)
        return gain + correction * math.log(old_draws / new_draws)
    first_kept = 1 if move == _CHANGE else 0
    prior_gain = log_prior(new_span[first_kept:]) - log_prior(old_span[first_kept:])
    return gain + prior_gain


@inlined_helper
def _regrow(tree: np.ndarray, sequential: bool, script: np.ndarray, rng: np.ndarray) -> Span:
    """Pick one of the tree's draws, and script its node to keep only the draws before that one."""
    n_draws = total_draws(tree)
    if n_draws == 0:
        return STAY
    draw = below(rng, n_draws)
    root = 0
    while draw >= tree[root].draws:
        draw -= tree[root].draws
        root += 1
    if draw == 0:
        script[0].feature = DRAW_ALL
    elif draw == 1:
        script[0].feature = DRAW_RULE
    else:
        script[0].feature = tree[root].feature
        script[0].threshold = DRAW_THRESHOLD
    stop = len(tree) if sequential else subtree_end(tree, root)
    return Span(root, stop, 1)


@inlined_helper
def _change(tree: np.ndarray, split: int, script: np.ndarray) -> Span:
    """Script a new rule for a split."""
    span = _copy_subtree(tree, split, script)
    script[0].feature = DRAW_RULE
    return span


@inlined_helper
def _nudge(tree: np.ndarray, split: int, script: np.ndarray, rng: np.ndarray) -> Span:
    """Script a split's threshold a few values higher or lower."""
    span = _copy_subtree(tree, split, script)
    distance = 1 + below(rng, _LONGEST_NUDGE)
    if uniform(rng) < 0.5:
        script[0].threshold += distance
    else:
        script[0].threshold -= distance
    if script[0].threshold < 0:
        return STAY
    return span


@inlined_helper
def _swap(tree: np.ndarray, split: int, script: np.ndarray) -> Span:
    """Script the exchange of a split's rule with its tree parent's.

    A sibling that has the same rule as the split takes the tree parent's rule too.
    """
    if split == 0:
        return STAY
    root = tree_parent(tree, split)
    span = _copy_subtree(tree, root, script)
    left = root + 1
    right = subtree_end(tree, left)
    for child in (left, right):
        if same_rule(tree[child], tree[split]):
            script[child - root] = tree[root]
    script[0] = tree[split]
    return span


@inlined_helper
def _pick_split(tree: np.ndarray, rng: np.ndarray) -> int:
    """Return the index of a random split, or the tree's size if it is only a leaf."""
    n_splits = len(tree) // 2
    to_skip = below(rng, n_splits)
    for index in range(len(tree)):
        if tree[index].feature != LEAF:
            if to_skip == 0:
                return index
            to_skip -= 1
    return len(tree)


@inlined_helper
def _copy_subtree(tree: np.ndarray, root: int, script: np.ndarray) -> Span:
    """Script a subtree just as it is."""
    stop = subtree_end(tree, root)
    copy_into(script, tree[root:stop])
    return Span(root, stop, stop - root)
