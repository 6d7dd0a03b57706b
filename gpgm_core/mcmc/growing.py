"""Growing subtrees from the compiled prior, with their likelihood.

Growth can follow a *script*: nodes whose feature and threshold are already filled in, either with
a rule to keep or with a mark for what to draw. The nodes after the script are drawn whole.
"""

import math
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, inlined_helper
from gpgm_core.mcmc import leaves, thresholds
from gpgm_core.mcmc.nodes import LEAF, NODE, place, subtree_end
from gpgm_core.mcmc.space import Space  # A classifier that is pickled may look for it here.
from gpgm_core.mcmc.splitmix import below, uniform

# The marks of a script. Stored stretches hold DRAW_ALL, so its value must stay.
DRAW_ALL = -2  # As a feature: draw whether the node splits, and if so its rule.
DRAW_RULE = -3  # As a feature: the node splits, by a feature and a threshold that are drawn.
DRAW_THRESHOLD = -4  # As a threshold: the node keeps its feature, and draws a threshold.

# What ``grow`` returns for a script that asks for a split that is not valid.
INVALID = -1

# A split is three random choices: to split, the feature, and the threshold.
_DRAWS_OF_A_SPLIT = 3


class Scratch(NamedTuple):
    """The working space of ``grow``.

    Attributes:
        pending: A stack of the nodes that are yet to be grown, of which only the start, end and
            depth count. The next in prefix order is on top.
        features: The features that have a valid threshold at the node that is being grown.
        tally: That of a leaf's rows.
    """

    pending: np.ndarray
    features: np.ndarray
    tally: np.ndarray
    search: thresholds.Search


def new_scratch(space: Space) -> Scratch:
    return Scratch(
        pending=np.zeros(space.most_nodes + 1, NODE),
        features=np.zeros(len(space.lots), np.int32),
        tally=leaves.new_tally(space),
        search=thresholds.new_search(len(space.labels), space.min_leaf),
    )


@helper
def grow(
    space: Space,
    old_span: np.ndarray,
    nodes: np.ndarray,
    n_scripted: int,
    rows: np.ndarray,
    needs_prior: bool,
    scratch: Scratch,
    rng: np.ndarray,
) -> int:
    """Grow the subtrees of a span again. Return the number of new nodes, or INVALID.

    Args:
        old_span: The nodes whose subtrees give the rows and the depths to start from.
        nodes: Receives the new nodes. Its first ``n_scripted`` hold the script.
        rows: The permutation of the table's rows. Only the span's part is read and reordered.
        needs_prior: Whether the nodes' ``log_prior`` has to be right. Growth is quicker if not.
    """
    pending = scratch.pending
    n_pending = _stack_roots(old_span, pending)
    n_nodes = 0
    while n_pending > 0:
        n_pending -= 1
        node = nodes[n_nodes]
        awaited = pending[n_pending]
        place(node, awaited.start, awaited.end, awaited.depth)
        if n_nodes >= n_scripted:
            node.feature = DRAW_ALL
        n_nodes += 1

        node_rows = rows[node.start : node.end]
        must_split = node.feature != DRAW_ALL and node.feature != LEAF
        wants_split = must_split
        if node.feature == DRAW_ALL:
            wants_split = uniform(rng) < space.splitting[node.depth]
        n_features = _list_features(space, node, node_rows, wants_split, needs_prior, scratch, rng)

        if wants_split and n_features > 0:
            n_left = _make_split(space, node, node_rows, n_features, scratch, rng)
            if n_left < space.min_leaf or len(node_rows) - n_left < space.min_leaf:
                return INVALID
            middle = node.start + n_left
            place(pending[n_pending], middle, node.end, node.depth + 1)
            place(pending[n_pending + 1], node.start, middle, node.depth + 1)
            n_pending += 2
        elif must_split:
            return INVALID
        else:
            _make_leaf(space, node, node_rows, n_features > 0, scratch.tally)
    return n_nodes


@inlined_helper
def _stack_roots(span: np.ndarray, pending: np.ndarray) -> int:
    """Stack the roots of a span's subtrees, with the first on top, and return their number."""
    n_roots = 0
    root = 0
    while root < len(span):
        for slot in range(n_roots, 0, -1):
            pending[slot] = pending[slot - 1]
        pending[0] = span[root]
        n_roots += 1
        root = subtree_end(span, root)
    return n_roots


@inlined_helper
def _list_features(
    space: Space,
    node: np.record,
    rows: np.ndarray,
    wants_split: bool,
    needs_prior: bool,
    scratch: Scratch,
    rng: np.ndarray,
) -> int:
    """List in ``scratch.features`` those that can split the node's ``rows``, and count them.

    Only the prior of a split needs the whole list. A leaf needs to know of just one such feature.
    A split without its prior first tries one feature, which is drawn unless the script gives it.
    """
    if len(rows) < 2 * space.min_leaf:
        return 0
    if wants_split and not needs_prior:
        feature = node.feature if node.feature >= 0 else space.lots[below(rng, len(space.lots))]
        if _can_split(space, feature, rows, scratch.search):
            scratch.features[0] = feature
            return 1
    n_features = 0
    for feature in space.lots:
        if _can_split(space, feature, rows, scratch.search):
            scratch.features[n_features] = feature
            n_features += 1
            if not wants_split:
                break
    return n_features


@inlined_helper
def _can_split(space: Space, feature: int, rows: np.ndarray, search: thresholds.Search) -> bool:
    """Say whether a feature has a valid threshold for a node's ``rows``."""
    if len(rows) >= space.sure_sizes[feature]:
        return True
    codes = space.codes[feature]
    return thresholds.any_valid(codes, space.categorical[feature], rows, space.min_leaf, search)


@inlined_helper
def _make_split(
    space: Space,
    node: np.record,
    rows: np.ndarray,
    n_features: int,
    scratch: Scratch,
    rng: np.ndarray,
) -> int:
    """Draw what the script leaves open of a node's rule, and return how many rows go left.

    Args:
        rows: The node's rows, which are reordered so that those that go left come first.
        scratch: Its first ``n_features`` features are those to draw from.
    """
    if node.feature < 0:
        node.feature = scratch.features[below(rng, n_features)]
        node.threshold = DRAW_THRESHOLD
    codes = space.codes[node.feature]
    categorical = space.categorical[node.feature]
    n_thresholds = thresholds.count_valid(codes, categorical, rows, space.min_leaf, scratch.search)
    if n_thresholds == 0:  # The script gave a feature that cannot split these rows.
        return 0
    if node.threshold == DRAW_THRESHOLD:
        choice = below(rng, n_thresholds)
        node.threshold = thresholds.nth_valid(categorical, choice, scratch.search)
    node.draws = _DRAWS_OF_A_SPLIT
    node.log_likelihood = 0.0
    rule_chance = space.lot_counts[node.feature] / (n_features * n_thresholds)
    node.log_prior = math.log(space.splitting[node.depth] * rule_chance)
    return thresholds.partition(codes, categorical, rows, node.threshold)


@inlined_helper
def _make_leaf(
    space: Space, node: np.record, rows: np.ndarray, could_split: bool, tally: np.ndarray
) -> None:
    """Make a node the leaf of these ``rows``. That is a choice only if it could have split."""
    node.feature = LEAF
    node.threshold = 0
    leaves.count(space, rows, tally)
    node.log_likelihood = leaves.log_likelihood(space, len(rows), tally)
    if could_split:
        node.draws = 1
        node.log_prior = math.log(1 - space.splitting[node.depth])
    else:
        node.draws = 0
        node.log_prior = 0.0
