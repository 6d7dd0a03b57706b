"""The table, the prior and the leaves' model, as the compiled sampler reads them."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from gpgm_core.mcmc import columns
from gpgm_core.mcmc.cases import Cases
from gpgm_core.settings import TreePrior

# The prior of a regression leaf, for a standardised target. Its mean is worth a third of a row,
# and its variance is worth three rows that have a variance of 0.2.
MEAN_WEIGHT = 1 / 3
VARIANCE_WEIGHT = 3.0
PRIOR_SQUARES = 0.2 * VARIANCE_WEIGHT

_NONE = np.zeros(0)


class Space(NamedTuple):
    """A pickled classifier holds one of these, so fields may be added only at the end.

    A *column* is a feature as a rule reads it, which ``columns`` describes.

    Attributes:
        codes: ``[column, row]``, the index of the row's value among the column's values.
        categorical: Whether each column is categorical.
        labels: Each row's class, as an unsigned integer. For a regression they are all 0.
        n_classes: The number of classes, or 0 for a regression.
        splitting: The chance of a split at each depth.
        log_factorials: The logarithm of n! at each index n.
        targets: Each row's standardised target, for a regression.
        size_terms: By size, the part of a leaf's log-likelihood that depends only on its size.
        lots: The columns that the prior draws from, with the same number of lots for each feature.
        lot_counts: How many of the lots each column has.
        sure_sizes: For each column, a number of rows from which it always has a valid threshold.
        n_values: The number of codes that each column has.
        orders: ``[column, rank]``, the rows in the order of their codes.
        ranks: ``[column, row]``, each row's place in that order.
    """

    codes: np.ndarray
    categorical: np.ndarray
    labels: np.ndarray
    n_classes: int
    min_leaf: int
    splitting: np.ndarray
    log_factorials: np.ndarray
    targets: np.ndarray = _NONE
    size_terms: np.ndarray = _NONE
    lots: np.ndarray = _NONE
    lot_counts: np.ndarray = _NONE
    sure_sizes: np.ndarray = _NONE
    n_values: np.ndarray = _NONE
    orders: np.ndarray = _NONE
    ranks: np.ndarray = _NONE

    @property
    def most_nodes(self) -> int:
        """No tree has more nodes than this."""
        most_leaves = len(self.labels) // self.min_leaf
        return 2 * most_leaves + 1


def space_of(cases: Cases, prior: TreePrior) -> Space:
    n_rows = len(cases.labels)
    n_classes = len(cases.classes)
    min_leaf = min(prior.min_leaf, n_rows)
    depths = np.arange(n_rows + 1)
    log_factorials = np.array([math.lgamma(n + 1) for n in range(n_rows + n_classes)])
    if cases.numeric_target:
        size_terms = number_size_terms(np.arange(n_rows + 1))
    else:
        size_terms = class_size_terms(log_factorials, n_classes)
    features = columns.column_features(cases)
    codes = columns.column_codes(cases)
    categorical = cases.categorical[features]
    lot_counts = columns.lot_counts(cases)
    orders = np.argsort(codes, axis=1, kind="stable")
    return Space(
        codes=codes,
        categorical=categorical,
        labels=cases.labels.astype(np.uint32),
        n_classes=n_classes,
        min_leaf=min_leaf,
        splitting=prior.alpha * (1.0 + depths) ** -prior.beta,
        log_factorials=log_factorials,
        targets=cases.targets,
        size_terms=size_terms,
        lots=np.repeat(np.arange(len(codes)), lot_counts),
        orders=orders.astype(np.uint32),
        ranks=np.argsort(orders, axis=1).astype(np.uint32),
        n_values=codes.max(axis=1) + 1,
        lot_counts=lot_counts,
        sure_sizes=_sure_sizes(codes, categorical, min_leaf),
    )


def class_size_terms(log_factorials: np.ndarray, n_classes: int) -> np.ndarray:
    return log_factorials[n_classes - 1] - log_factorials[n_classes - 1 :]


def leaf_spread(n_rows: Any, total: Any, squares: Any) -> Any:
    """Return a regression leaf's posterior sum of squares, for one leaf or an array of them."""
    return squares - total * total / (n_rows + MEAN_WEIGHT) + PRIOR_SQUARES


def number_size_terms(sizes: np.ndarray) -> np.ndarray:
    return (
        -sizes / 2 * math.log(math.pi)
        + VARIANCE_WEIGHT / 2 * math.log(PRIOR_SQUARES)
        + np.log(MEAN_WEIGHT / (sizes + MEAN_WEIGHT)) / 2
        + gammaln((sizes + VARIANCE_WEIGHT) / 2)
        - gammaln(VARIANCE_WEIGHT / 2)
    )


def _sure_sizes(codes: np.ndarray, categorical: np.ndarray, min_leaf: int) -> np.ndarray:
    """A numeric column fails only if one value fills the middle of a node's sorted rows."""
    most_ties = np.array([np.bincount(column).max() for column in codes])
    never = codes.shape[1] + 1
    return np.where(categorical, never, 2 * min_leaf - 1 + most_ties)
