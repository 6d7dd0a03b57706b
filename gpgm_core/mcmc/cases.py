"""A table to classify.

A pickled classifier holds these classes, so their module, names and attributes must stay.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.population import number_in

MAX_CELLS = 5_000_000
MAX_CLASSES = 100

_UNSEEN = -1
_MOST_NAMES_LISTED = 15


class Feature(NamedTuple):
    """A column to split on. A rule is a feature and an index into its values.

    Attributes:
        values: The different values of the training rows, in rising order.
    """

    name: str
    values: tuple[float, ...] | tuple[str, ...]

    @property
    def is_categorical(self) -> bool:
        return isinstance(self.values[0], str)

    def encode(self, column: np.ndarray) -> np.ndarray:
        """Return codes on which a rule is ``code <= index``, or for categories ``code == index``.

        The category 2.0 is also 2, and one that was never seen is -1.
        """
        if not self.is_categorical:
            return np.searchsorted(self.values, column.astype(float))
        known = self._category_codes()
        codes = []
        for category in column.tolist():
            if category in known:
                codes.append(known[category])
            else:
                codes.append(known.get(number_in(category), _UNSEEN))
        return np.array(codes, int)

    def rule(self, index: int) -> str:
        """Return the condition on which a row goes left, as text."""
        value = self.values[index]
        return f"= {value}" if self.is_categorical else f"≤ {value:.7g}"

    def _category_codes(self) -> dict[object, int]:
        """Return each category's code, under its text and also under its number if it is one."""
        codes: dict[object, int] = {}
        for code, category in enumerate(self.values):
            codes[category] = code
            number = number_in(str(category))
            if number is not None:
                codes[number] = code
        return codes


@dataclass(frozen=True, eq=False)
class Cases:
    """The training rows. Each of the ``columns`` holds numbers or text, and the class is last."""

    columns: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        target = excerpt(self.target)
        n_classes = len(self.classes)
        if n_classes < 2:
            raise GpgmError(f"Column {target} has only one class, {excerpt(self.classes[0])}.")
        if n_classes > MAX_CLASSES:
            raise GpgmError(
                f"Column {target} has {n_classes:,} classes, and {MAX_CLASSES} is the limit."
            )
        if len(self.labels) * len(self.columns) > MAX_CELLS:
            raise GpgmError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")

    @property
    def target(self) -> str:
        """The name of the column that holds the class."""
        return list(self.columns)[-1]

    @cached_property
    def classes(self) -> list[str | float]:
        return np.unique(self.columns[self.target]).tolist()

    @property
    def class_names(self) -> list[str]:
        return [name if isinstance(name, str) else f"{name:.15g}" for name in self.classes]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's class, as an index into ``classes``."""
        return np.searchsorted(self.classes, self.columns[self.target]).astype(np.int32)

    @cached_property
    def features(self) -> list[Feature]:
        features = []
        for name in list(self.columns)[:-1]:
            values = np.unique(self.columns[name]).tolist()
            features.append(Feature(name, tuple(values)))
        return features

    @cached_property
    def categorical(self) -> np.ndarray:
        """Whether each feature is categorical."""
        return np.array([feature.is_categorical for feature in self.features])

    @cached_property
    def codes(self) -> np.ndarray:
        """The codes of the training rows, as ``[feature, row]``."""
        return self.encode(self.columns)

    def describe(self) -> str:
        """Return the table's size, and which of its features are of which kind."""
        numeric = [feature.name for feature in self.features if not feature.is_categorical]
        categorical = [feature.name for feature in self.features if feature.is_categorical]
        text = f"{len(self.labels):,} rows, and {len(self.classes)} classes of {self.target}."
        if numeric:
            text += f" Numeric: {_listed(numeric)}."
        if categorical:
            text += f" Categorical: {_listed(categorical)}."
        return text

    def encode(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Return the codes of any rows that have these features, as ``[feature, row]``."""
        codes = [feature.encode(columns[feature.name]) for feature in self.features]
        return np.array(codes, np.int32)


def _listed(names: list[str]) -> str:
    shown = names[:_MOST_NAMES_LISTED]
    if len(shown) < len(names):
        shown.append("…")
    return ", ".join(shown)
