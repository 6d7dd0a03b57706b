"""How the sampler's rules say where missing cells go.

A stored rule is a *column* and a threshold, which is one of that column's codes. Each feature has
the column of its own index, in which a missing cell has the code after those of the values. So it
goes right, or for categories it is one more category. A numeric feature with missing cells has a
second column after all of those. There a missing cell has code 0 and goes left, and the values'
codes are one higher. On a complete table, columns and features are the same.
"""

from typing import Literal, NamedTuple

import numpy as np

from gpgm_core.mcmc.cases import MISSING, Cases, Feature


class Rule(NamedTuple):
    """A stored rule in the table's own terms.

    Attributes:
        value: The rows up to this number, or of this category, go left. With None, only those that
            lack the feature do.
        missing: The side to which missing cells go, if the training rows have any.
    """

    feature: Feature
    value: float | str | None
    missing: Literal["left", "right", ""]

    @property
    def text(self) -> str:
        """The condition on which a row goes left. A number reads back as exactly itself."""
        if self.value is None:
            return "is missing"
        if isinstance(self.value, str):
            return f"= {self.value}"
        return f"≤ {self.value!r}".removesuffix(".0")


def column_features(cases: Cases) -> np.ndarray:
    """Return the index of each column's feature."""
    return np.array([*range(len(cases.features)), *cases.two_sided])


def column_codes(cases: Cases) -> np.ndarray:
    """Return the codes of the training rows, as ``[column, row]``."""
    n_values = np.array([len(feature.values) for feature in cases.features], np.int32)
    missing_last = np.minimum(cases.codes, n_values[:, None])
    two_sided = cases.codes[cases.two_sided]
    missing_first = np.where(two_sided == MISSING, -1, two_sided) + 1
    return np.concatenate([missing_last, missing_first], dtype=np.int32)


def lot_counts(cases: Cases) -> np.ndarray:
    """Return each column's weight in the prior. Every feature's columns weigh the same in all."""
    features = column_features(cases)
    n_columns = np.bincount(features)
    return n_columns.max() // n_columns[features]


def rule_of(cases: Cases, column: int, threshold: int) -> Rule:
    n_features = len(cases.features)
    if column >= n_features:
        feature = cases.features[cases.two_sided[column - n_features]]
        value = feature.values[threshold - 1] if threshold > 0 else None
        return Rule(feature, value, "left")
    feature = cases.features[column]
    if threshold == len(feature.values):
        return Rule(feature, None, "left")
    return Rule(feature, feature.values[threshold], "right" if feature.has_missing else "")


def sends_left(feature: Feature, codes: np.ndarray, threshold: int) -> np.ndarray:
    """Say of each of a column's codes whether this threshold sends it left."""
    return codes == threshold if feature.is_categorical else codes <= threshold
