"""The nodes of the best tree, and what can be read from them alone."""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from gpgm_core.mcmc.space import MEAN_WEIGHT, PRIOR_SQUARES, VARIANCE_WEIGHT

_MOST_WIDENING = 2


class TreeNode(BaseModel):
    """A node of the best tree.

    Attributes:
        rule: For a split, the condition on which a row goes left.
        threshold: The number or category in that rule. A rule about missing cells has none.
        missing: The side to which a split sends a missing cell, if any training row lacks the
            feature and such a cell can arrive here. If no training row lacks it, such a cell goes
            to the side with more training rows.
        counts: For a leaf, how many of its rows each class has.
        n_rows, mean, sd: For a leaf of a regression tree, the number of its rows, and the mean and
            the standard deviation of their targets.
    """

    name: str
    arity: int
    rule: str = ""
    threshold: float | str | None = None
    missing: Literal["left", "right", ""] = ""
    counts: list[int] = []
    n_rows: int = 0
    mean: float | None = None
    sd: float | None = None


class _Reach(NamedTuple):
    """The cells of one feature that can arrive at a node."""

    above: float = -math.inf
    up_to: float = math.inf
    missing: bool = True


def plainly_worded(nodes: list[TreeNode]) -> list[TreeNode]:
    """Word each split for the cells that can arrive at it. Every row still goes the same way."""
    worded = []
    pending: list[dict[str, _Reach]] = [{}]
    for node in nodes:
        reaches = pending.pop()
        if not node.missing:
            worded.append(node)
            pending += [reaches] * node.arity
            continue
        reach = reaches.get(node.name, _Reach())
        worded.append(_worded(node, reach))
        left = reach._replace(missing=reach.missing and node.missing == "left")
        right = reach._replace(missing=reach.missing and node.missing == "right")
        if isinstance(node.threshold, float):
            left = left._replace(up_to=min(reach.up_to, node.threshold))
            right = right._replace(above=max(reach.above, node.threshold))
        pending.append(reaches | {node.name: right})
        pending.append(reaches | {node.name: left})
    return worded


def _worded(split: TreeNode, reach: _Reach) -> TreeNode:
    if not reach.missing:
        return split.model_copy(update={"missing": ""})
    if not isinstance(split.threshold, float) or reach.above < split.threshold < reach.up_to:
        return split
    rule = "is missing" if split.threshold <= reach.above else "is not missing"
    return split.model_copy(update={"rule": rule, "threshold": None})


def prior_dominates(nodes: list[TreeNode]) -> bool:
    """Say whether most rows are in regression leaves that predict over twice their own spread."""
    leaves = [node for node in nodes if not node.arity]
    sizes = np.array([leaf.n_rows for leaf in leaves])
    moments = np.array([(leaf.mean, leaf.sd) for leaf in leaves], float)
    unit = np.abs(moments).max() or 1  # so that no square overflows
    means, sds = moments.T / unit
    offsets = means - np.average(means, weights=sizes)
    target_variance = np.average(sds**2 + offsets**2, weights=sizes)

    weights = sizes + MEAN_WEIGHT
    from_prior = PRIOR_SQUARES * target_variance + MEAN_WEIGHT * sizes / weights * offsets**2
    variances = (sizes * sds**2 + from_prior) / (sizes + VARIANCE_WEIGHT)
    scales = np.sqrt(variances * (1 + 1 / weights))
    is_widened = scales > _MOST_WIDENING * sds
    return len(leaves) > 1 and bool(np.average(is_widened, weights=sizes) > 1 / 2)
