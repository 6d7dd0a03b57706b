"""The prior over classification trees as a program, with its likelihood.

It is the same prior as the compiled one in ``growing``, for ``sample`` and ``enumerate_exact``.
"""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.draws import Draws, LogLikelihood, Prior
from gpgm_core.settings import TreePrior

# The numbers of a node's rows.
Rows = tuple[int, ...]

# A leaf is None, and a split is (feature's name, threshold, left, right).
Tree = tuple[str, Any, Any, Any] | None

_CACHE_SIZE = 2**14


def tree_prior(cases: Cases, settings: TreePrior) -> tuple[Prior, LogLikelihood]:
    """Return the prior over classification trees for these cases, and their log-likelihood."""
    all_rows = tuple(range(len(cases.labels)))
    # A chain meets the same sets of rows again and again.
    cached = lru_cache(maxsize=_CACHE_SIZE)
    valid_rules = cached(partial(_valid_rules, cases, settings.min_leaf))
    partition = cached(partial(_partition, cases))
    leaf_log_likelihood = cached(partial(_leaf_log_likelihood, cases))

    def tree(g: Draws, rows: Rows = all_rows, depth: int = 0) -> Tree:
        rules = valid_rules(rows)
        if not rules:
            return None
        chance = settings.alpha * (1 + depth) ** -settings.beta
        if not g.flip(chance):
            return None
        feature = g.pick(tuple(rules))
        threshold = g.pick(rules[feature])
        left_rows, right_rows = partition(rows, feature, threshold)
        left = g.branch(tree, left_rows, depth + 1)
        right = g.branch(tree, right_rows, depth + 1)
        return feature, threshold, left, right

    def log_likelihood(model: Tree, rows: Rows = all_rows) -> float:
        if model is None:
            return leaf_log_likelihood(rows)
        feature, threshold, left, right = model
        left_rows, right_rows = partition(rows, feature, threshold)
        return log_likelihood(left, left_rows) + log_likelihood(right, right_rows)

    return tree, log_likelihood


def _valid_rules(cases: Cases, min_leaf: int, rows: Rows) -> dict[str, tuple[Any, ...]]:
    """Return the thresholds that leave enough rows on both sides, for each feature that has any."""
    rules = {}
    for feature, codes in zip(cases.features, cases.codes[:, rows], strict=True):
        counts = np.bincount(codes)
        n_left = counts if feature.is_categorical else counts.cumsum()
        n_right = len(rows) - n_left
        valid = (n_left >= min_leaf) & (n_right >= min_leaf)
        valid_codes = np.flatnonzero(valid).tolist()
        if valid_codes:
            rules[feature.name] = tuple(feature.values[code] for code in valid_codes)
    return rules


def _partition(cases: Cases, rows: Rows, feature: str, threshold: Any) -> tuple[Rows, Rows]:
    """Return the rows that a rule sends left, and those that it sends right."""
    row_numbers = np.array(rows)
    values = cases.columns[feature][list(rows)]
    goes_left = values == threshold if isinstance(threshold, str) else values <= threshold
    left_rows = row_numbers[goes_left].tolist()
    right_rows = row_numbers[~goes_left].tolist()
    return tuple(left_rows), tuple(right_rows)


def _leaf_log_likelihood(cases: Cases, rows: Rows) -> float:
    """Return the log-likelihood of a leaf's rows, with its class probabilities integrated out."""
    n_classes = len(cases.classes)
    class_counts = np.bincount(cases.labels[list(rows)]).tolist()
    log_factorials = sum(math.lgamma(count + 1) for count in class_counts)
    return math.lgamma(n_classes) - math.lgamma(len(rows) + n_classes) + log_factorials
