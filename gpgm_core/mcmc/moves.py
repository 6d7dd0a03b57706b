"""Choosing the move from one tree to the next, and the odds of accepting it.

Each move picks a span of the tree, and writes a script for growing that span again. *Regrow*, the
paper's move, picks one of the prior's draws and grows afresh from there. The others are *local*:
they pick one of the tree's nodes, and are described in ``reshaping`` and ``guided``.

These kernels share their arrays:
    tree: The present tree's nodes, with no spare room after them.
    all_rows: Its permutation of the table's rows.
    script: Receives the script, as the features and thresholds of its first nodes.
    rng: The state of the random numbers.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, inlined_helper
from gpgm_core.mcmc import guided, reshaping
from gpgm_core.mcmc.growing import DRAW_ALL, DRAW_RULE, DRAW_THRESHOLD
from gpgm_core.mcmc.guide import Guide
from gpgm_core.mcmc.nodes import LEAF, log_likelihood, log_prior, subtree_end, total_draws
from gpgm_core.mcmc.scripts import STAY, Span
from gpgm_core.mcmc.space import Space
from gpgm_core.mcmc.splitmix import below, flip, uniform

REGROW = 0
NUDGE = 1
ROTATE = 2
TRANSPOSE = 3
CHANGE = 4
INSERT_OR_REMOVE = 5
REBUILD = 6

_LOT_COUNTS = {
    REGROW: 1,
    NUDGE: 4,
    ROTATE: 4,
    TRANSPOSE: 4,
    CHANGE: 2,
    INSERT_OR_REMOVE: 2,
    REBUILD: 1,
}
USUAL_LOTS = tuple(Counter(_LOT_COUNTS).elements())

# A guided move costs in proportion to its node's rows. So at a node with more rows than this, it is
# tried only so often as to cost the same, though never less often than the least share.
_ROWS_ALWAYS_GUIDED = 50
_LEAST_GUIDED_SHARE = 0.03


class Moves(NamedTuple):
    """How a chain moves.

    Attributes:
        sequential: Whether to regrow all that was grown after a draw, rather than its branch.
        local: Whether to make local moves too.
        lots: If so, the moves to draw from. A move's number of lots decides how often it is tried.
        powers: The power of the likelihood at each temperature, from the cold one up.
        correction: The power of the ratio between the chances of undoing a move and of making it.
            Any value but 1 gives the wrong posterior.
    """

    sequential: bool
    local: bool
    lots: np.ndarray
    powers: np.ndarray
    correction: float = 1.0


@inlined_helper
def pick_move(moves: Moves, rng: np.ndarray) -> int:
    """Return the move to try next."""
    if moves.local:
        return moves.lots[below(rng, len(moves.lots))]
    return REGROW


@helper
def write_script(
    move: int,
    sequential: bool,
    power: float,
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    all_rows: np.ndarray,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    """Write a move's script, and return the span that it is for, or STAY."""
    if move == REGROW:
        return _regrow(tree, sequential, script, rng)
    root = below(rng, len(tree))
    node = tree[root]
    if move >= CHANGE:
        share = max(_ROWS_ALWAYS_GUIDED / (node.end - node.start), _LEAST_GUIDED_SHARE)
        if node.draws == 0 or uniform(rng) >= share:
            return STAY
        return _guided(move, power, space, guide, tree, root, all_rows, script, rng)
    if node.feature == LEAF:
        return STAY
    if move == NUDGE:
        return reshaping.nudge(tree, root, space.n_values[node.feature], script, rng)
    if move == ROTATE:
        return reshaping.rotate(tree, root, script, rng)
    return reshaping.transpose(tree, root, script)


@inlined_helper
def log_odds(
    move: int, power: float, correction: float, tree: np.ndarray, span: Span, new_span: np.ndarray
) -> float:
    """Return the logarithm of a move's Metropolis-Hastings ratio.

    What a regrowth draws from the prior cancels against the prior, which leaves only the chances of
    picking its draw, there and back. A local move has those of picking its node and its script.

    Args:
        power: That of the likelihood, at the tree's temperature.
        new_span: The nodes that were grown to replace the span.
    """
    old_span = tree[span.start : span.stop]
    gain = power * (log_likelihood(new_span) - log_likelihood(old_span))
    if move == REGROW:
        old_draws = total_draws(tree)
        new_draws = old_draws - total_draws(old_span) + total_draws(new_span)
        return gain + correction * math.log(old_draws / new_draws)
    new_size = len(tree) - len(old_span) + len(new_span)
    log_return = span.log_return + math.log(len(tree) / new_size)
    return gain + log_prior(new_span) - log_prior(old_span) + correction * log_return


@helper
def _guided(
    move: int,
    power: float,
    space: Space,
    guide: Guide,
    tree: np.ndarray,
    root: int,
    all_rows: np.ndarray,
    script: np.ndarray,
    rng: np.ndarray,
) -> Span:
    if move == REBUILD:
        return guided.rebuild(space, guide, tree, root, all_rows, power, script, rng)
    rows = all_rows[tree[root].start : tree[root].end]
    if move == CHANGE:
        return guided.change(space, guide, tree, root, rows, script, rng)
    if flip(rng):
        return guided.insert(space, guide, tree, root, rows, script, rng)
    return guided.remove(space, guide, tree, root, rows, script, rng)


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
    return Span(root, stop, 1, 0.0)
