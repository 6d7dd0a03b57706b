"""The prior over classification and regression trees as a program, with its likelihood.

It is the same prior as the compiled one in ``growing``, for ``sample`` and ``enumerate_exact``.
"""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gpgm_core.mcmc import columns, space
from gpgm_core.mcmc.cases import Cases, is_missing
from gpgm_core.mcmc.draws import Draws, LogLikelihood, Prior
from gpgm_core.settings import TreePrior

# The numbers of a node's rows.
Rows = tuple[int, ...]

# A leaf is None, and a split is (feature's name, threshold, left, right). The threshold of a
# numeric feature with missing cells is a pair: the value, and the side to which those go.
Tree = tuple[str, Any, Any, Any] | None

_CACHE_SIZE = 2**14


def tree_prior(cases: Cases, settings: TreePrior) -> tuple[Prior, LogLikelihood]:
    """Return the prior over trees for these cases, and their log-likelihood."""
    all_rows = tuple(range(len(cases.labels)))
    lot_counts = columns.lot_counts(cases).tolist()
    has_equal_lots = max(lot_counts) == 1
    names = [cases.features[feature].name for feature in columns.column_features(cases)]
    # A chain meets the same sets of rows again and again.
    cached = lru_cache(maxsize=_CACHE_SIZE)
    codes = columns.column_codes(cases)
    thresholds = [_all_thresholds(cases, column, codes[column]) for column in range(len(codes))]
    valid_thresholds = cached(
        partial(_valid_thresholds, cases, codes, thresholds, settings.min_leaf)
    )
    of_leaf = _of_numbers if cases.numeric_target else _of_classes
    leaf_log_likelihood = cached(partial(of_leaf, cases))
    partition = cached(partial(_partition, cases))

    def tree(g: Draws, rows: Rows = all_rows, depth: int = 0) -> Tree:
        valid = valid_thresholds(rows)
        if not valid:
            return None
        chance = settings.alpha * (1 + depth) ** -settings.beta
        if not g.flip(chance):
            return None
        weights = None if has_equal_lots else [lot_counts[column] for column in valid]
        column = g.pick(tuple(valid), weights)
        feature = names[column]
        threshold = g.pick(valid[column])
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


def _valid_thresholds(
    cases: Cases, codes: np.ndarray, by_code: list[list[Any]], min_leaf: int, rows: Rows
) -> dict[int, tuple[Any, ...]]:
    """Return the thresholds that leave enough rows on both sides, for each column that has any."""
    thresholds = {}
    for column, feature in enumerate(columns.column_features(cases)):
        counts = np.bincount(codes[column, rows])
        n_left = counts if cases.categorical[feature] else counts.cumsum()
        n_right = len(rows) - n_left
        valid = (n_left >= min_leaf) & (n_right >= min_leaf)
        if valid.any():
            valid_codes = np.flatnonzero(valid).tolist()
            thresholds[column] = tuple(by_code[column][code] for code in valid_codes)
    return thresholds


def _all_thresholds(cases: Cases, column: int, codes: np.ndarray) -> list[Any]:
    """Return a column's thresholds by their codes. No number is above the highest."""
    is_categorical = cases.categorical[columns.column_features(cases)[column]]
    n_thresholds = codes.max() + 1 if is_categorical else codes.max()
    return [_threshold(cases, column, code) for code in range(n_thresholds)]


def _threshold(cases: Cases, column: int, code: int) -> Any:
    rule = columns.rule_of(cases, column, code)
    if rule.missing and not rule.feature.is_categorical:
        return rule.value, rule.missing
    return rule.value


def _partition(cases: Cases, rows: Rows, feature: str, threshold: Any) -> tuple[Rows, Rows]:
    """Return the rows that a rule sends left, and those that it sends right."""
    row_numbers = np.array(rows)
    values = cases.columns[feature][list(rows)]
    missing_side = "right"
    if isinstance(threshold, tuple):
        threshold, missing_side = threshold
    if threshold is None:
        goes_left = is_missing(values)
    elif isinstance(threshold, str):
        goes_left = values == threshold
    else:
        goes_left = values.astype(float) <= threshold
    if missing_side == "left":
        goes_left |= is_missing(values)
    left_rows = row_numbers[goes_left].tolist()
    right_rows = row_numbers[~goes_left].tolist()
    return tuple(left_rows), tuple(right_rows)


def _of_numbers(cases: Cases, rows: Rows) -> float:
    """Return the log-likelihood of a leaf's rows, with its mean and variance integrated out."""
    targets = cases.targets[list(rows)]
    n_rows = len(rows)
    spread = space.leaf_spread(n_rows, targets.sum(), targets @ targets)
    size_term = space.number_size_terms(np.array(n_rows))
    return float(size_term - (n_rows + space.VARIANCE_WEIGHT) / 2 * math.log(spread))


def _of_classes(cases: Cases, rows: Rows) -> float:
    """Return the log-likelihood of a leaf's rows, with its class probabilities integrated out."""
    n_classes = len(cases.classes)
    class_counts = np.bincount(cases.labels[list(rows)]).tolist()
    log_factorials = sum(math.lgamma(count + 1) for count in class_counts)
    return math.lgamma(n_classes) - math.lgamma(len(rows) + n_classes) + log_factorials
