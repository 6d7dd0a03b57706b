"""Drawing rules that fit the data, with the exact chance of each draw.

A rule is drawn in proportion to its prior times its weight (see ``gains``). That takes a *survey*
of the node, which weighs every column. A chain meets the same sets of rows again and again, so
surveys are remembered by a hash of 64 bits. No result depends on what is remembered.

These kernels share their arguments:
    rows: The node's rows, of which there are at least twice the least leaf size.
    slot: Where the guide holds the survey of those rows, until its next survey.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.hashing import STEP, mix
from gpgm_core.kernels import helper, inlined_helper
from gpgm_core.mcmc import gains
from gpgm_core.mcmc.nodes import NODE
from gpgm_core.mcmc.space import Space
from gpgm_core.mcmc.splitmix import below, uniform

_REMEMBERED_WEIGHTS = 2**21
_GREATEST_SPLIT_CHANCE = 0.99

# A child that gains nothing by splitting loses about this share of the prior's chance that it does.
_LOSS_BELOW = 0.8


class Guide(NamedTuple):
    """The surveys that are remembered, and the working space of the guided moves.

    Attributes:
        keys: The hash of the rows whose survey each slot holds.
        running_weights: ``[slot, column]``, the weight of the columns up to and with this one. A
            column's is the mean over its thresholds, times its number of lots.
        mean_weights: For each slot, the mean weight of a rule from the prior, or 0 if it has none.
        rows, pending: A permutation and a stack of nodes, for scripting a whole subtree.
    """

    keys: np.ndarray
    running_weights: np.ndarray
    mean_weights: np.ndarray
    sweep: gains.Sweep
    rows: np.ndarray
    pending: np.ndarray


def new_guide(space: Space) -> Guide:
    n_columns, n_rows = space.codes.shape
    n_slots = max(1, _REMEMBERED_WEIGHTS // n_columns)
    return Guide(
        keys=np.zeros(n_slots, np.uint64),
        running_weights=np.zeros((n_slots, n_columns)),
        mean_weights=np.zeros(n_slots),
        sweep=gains.new_sweep(space),
        rows=np.zeros(n_rows, np.uint32),
        pending=np.zeros(space.most_nodes + 1, NODE),
    )


@helper
def survey(space: Space, guide: Guide, rows: np.ndarray) -> int:
    """Weigh every column for these rows, unless that is remembered, and return the slot."""
    key = np.uint64(0)
    for row in rows:
        key += mix(np.uint64(row) + STEP)
    slot = np.int64(key % np.uint64(len(guide.keys)))
    if guide.keys[slot] == key:
        return slot

    total = 0.0
    n_lots = 0
    for column in range(len(space.codes)):
        n_cuts = gains.weigh(space, column, rows, guide.sweep)
        if n_cuts > 0:
            weight, n_thresholds = gains.totals(guide.sweep.cuts[:n_cuts])
            total += space.lot_counts[column] * weight / n_thresholds
            n_lots += space.lot_counts[column]
        guide.running_weights[slot, column] = total
    guide.keys[slot] = key
    guide.mean_weights[slot] = total / max(n_lots, 1)
    return slot


@inlined_helper
def split_chance(space: Space, guide: Guide, slot: int, depth: int, power: float) -> float:
    """Estimate the posterior chance that a node splits, with the likelihood at this power."""
    children = (1 - _LOSS_BELOW * space.splitting[depth + 1]) ** 2
    as_split = space.splitting[depth] * guide.mean_weights[slot] ** power * children
    as_leaf = 1 - space.splitting[depth]
    return min(as_split / (as_split + as_leaf), _GREATEST_SPLIT_CHANCE)


@helper
def draw_rule(
    space: Space, guide: Guide, slot: int, rows: np.ndarray, node: np.record, rng: np.ndarray
) -> float:
    """Give a node a rule, of which one must be valid. Return the logarithm of its chance."""
    running_weights = guide.running_weights[slot]
    drawn = uniform(rng) * running_weights[-1]
    column = 0
    while running_weights[column] <= drawn:
        column += 1

    cuts = guide.sweep.cuts[: gains.weigh(space, column, rows, guide.sweep)]
    weight, _ = gains.totals(cuts)
    drawn = uniform(rng) * weight
    index = 0
    for cut in cuts[:-1]:
        drawn -= cut.weight * cut.n_thresholds
        if drawn < 0:
            break
        index += 1

    node.feature = column
    node.threshold = cuts[index].first + below(rng, cuts[index].n_thresholds)
    return _log_chance(space, guide, slot, cuts, node)


@helper
def log_chance_of_rule(
    space: Space, guide: Guide, slot: int, rows: np.ndarray, node: np.record
) -> float:
    """Return the logarithm of the chance that ``draw_rule`` gives a node's rule."""
    cuts = guide.sweep.cuts[: gains.weigh(space, np.int64(node.feature), rows, guide.sweep)]
    return _log_chance(space, guide, slot, cuts, node)


@inlined_helper
def _log_chance(space: Space, guide: Guide, slot: int, cuts: np.ndarray, node: np.record) -> float:
    """``cuts`` are those of the node's column."""
    weight = 0.0
    n_thresholds = 0
    for cut in cuts:
        n_thresholds += cut.n_thresholds
        if cut.first <= node.threshold:
            weight = cut.weight
    prior = space.lot_counts[node.feature] / n_thresholds
    return math.log(prior * weight / guide.running_weights[slot, -1])
