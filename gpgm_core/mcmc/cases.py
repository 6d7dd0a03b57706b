"""A table with a class or a number to predict.

A pickled classifier holds these classes, so their module, names and attributes must stay.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import MAX_CLASSES
from gpgm_core.trees.population import number_in

MAX_CELLS = 5_000_000

# The codes of a category that no training row has, and of a missing cell.
UNSEEN = -1
MISSING = 2**31 - 1

# NumPy's kinds of booleans, integers, unsigned integers and floats.
NUMERIC_KINDS = "biuf"

_MOST_NAMES_LISTED = 15


class Feature(NamedTuple):
    """A column of the table to split on.

    Attributes:
        values: The different values of the training rows, in rising order.
        has_missing: Whether any training row lacks a value.
    """

    name: str
    values: tuple[float, ...] | tuple[str, ...]
    has_missing: bool = False

    @property
    def is_categorical(self) -> bool:
        return bool(self.values) and isinstance(self.values[0], str)

    def encode(self, column: np.ndarray) -> np.ndarray:
        """Return codes on which a rule is ``code <= index``, or for categories ``code == index``.

        The index is one into ``values``. The category 2.0 is also 2.
        """
        codes = np.full(len(column), MISSING)
        if not self.values:  # No rule uses this feature.
            return codes
        is_present = ~is_missing(column)
        present = column[is_present]
        if self.is_categorical:
            codes[is_present] = self._encode_categories(present)
        else:
            codes[is_present] = np.searchsorted(self.values, present.astype(float))
        return codes

    def _encode_categories(self, column: np.ndarray) -> list[int]:
        known = self._category_codes()
        codes = []
        for category in column.tolist():
            if category in known:
                codes.append(known[category])
            else:
                codes.append(known.get(number_in(category), UNSEEN))
        return codes

    def _category_codes(self) -> dict[object, int]:
        """Return each category's code, under its text and also under its number if it is one."""
        codes: dict[object, int] = {}
        for code, category in enumerate(self.values):
            codes[category] = code
            number = number_in(str(category))
            if number is not None:
                codes[number] = code
        return codes


class Units(NamedTuple):
    """The mean and the standard deviation of a numeric target."""

    mean: float
    sd: float


@dataclass(frozen=True, eq=False)
class Cases:
    """The training rows.

    Attributes:
        columns: Each holds numbers or text, and the target is last. A feature's missing cell is
            NaN or None. The target has none.
        numeric_target: Whether the target is a number to predict, rather than a class.
    """

    columns: dict[str, np.ndarray]
    numeric_target: bool = False

    def __post_init__(self) -> None:
        if self.numeric_target:
            self._check_numbers()
        else:
            self._check_classes()
        if len(self.labels) * len(self.columns) > MAX_CELLS:
            raise GpgmError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")

    def _check_numbers(self) -> None:
        column = self.columns[self.target]
        if column.dtype.kind not in NUMERIC_KINDS or not np.isfinite(column).all():
            raise GpgmError(
                f"Column {excerpt(self.target)} should hold only finite numbers, "
                "to be the target of regression trees."
            )

    def _check_classes(self) -> None:
        target = excerpt(self.target)
        n_classes = len(self.classes)
        if n_classes < 2:
            raise GpgmError(f"Column {target} has only one class, {excerpt(self.classes[0])}.")
        if n_classes > MAX_CLASSES:
            raise GpgmError(
                f"Column {target} has {n_classes:,} classes, and {MAX_CLASSES} is the limit."
            )

    @property
    def target(self) -> str:
        """The name of the column to predict."""
        return list(self.columns)[-1]

    @cached_property
    def classes(self) -> list[str | float]:
        """The different classes, in rising order. A numeric target has none."""
        if self.numeric_target:
            return []
        return np.unique(self.columns[self.target]).tolist()

    @property
    def class_names(self) -> list[str]:
        return [name if isinstance(name, str) else f"{name:.15g}" for name in self.classes]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's class, as an index into ``classes``. For a numeric target they are all 0."""
        if self.numeric_target:
            return np.zeros(len(self.columns[self.target]), np.int32)
        return np.searchsorted(self.classes, self.columns[self.target]).astype(np.int32)

    @cached_property
    def units(self) -> Units:
        return units_of(self.columns[self.target])

    @cached_property
    def targets(self) -> np.ndarray:
        """Each row's standardised target. There are none for classes."""
        if not self.numeric_target:
            return np.zeros(0)
        mean, sd = self.units
        if sd == 0:
            return np.zeros(len(self.labels))
        return self.columns[self.target].astype(float) / sd - mean / sd

    @cached_property
    def features(self) -> list[Feature]:
        features = []
        for name in list(self.columns)[:-1]:
            column = self.columns[name]
            present = column[~is_missing(column)]
            values = np.unique(present).tolist()
            features.append(Feature(name, tuple(values), len(present) < len(column)))
        return features

    @cached_property
    def categorical(self) -> np.ndarray:
        """Whether each feature is categorical."""
        return np.array([feature.is_categorical for feature in self.features])

    @cached_property
    def two_sided(self) -> list[int]:
        """The numeric features with some missing cells, which a rule may send to either side."""
        return [
            index
            for index, feature in enumerate(self.features)
            if feature.has_missing and feature.values and not feature.is_categorical
        ]

    @cached_property
    def codes(self) -> np.ndarray:
        """The codes of the training rows, as ``[feature, row]``."""
        return self.encode(self.columns)

    def describe(self) -> str:
        """Return the table's size, and which of its features are of which kind."""
        numeric = [feature.name for feature in self.features if not feature.is_categorical]
        categorical = [feature.name for feature in self.features if feature.is_categorical]
        kind = "the number" if self.numeric_target else f"{len(self.classes)} classes of"
        text = f"{len(self.labels):,} rows, and {kind} {self.target}."
        if numeric:
            text += f" Numeric: {_listed(numeric)}."
        if categorical:
            text += f" Categorical: {_listed(categorical)}."
        return text

    def encode(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Return the codes of any rows that have these features, as ``[feature, row]``."""
        codes = [feature.encode(columns[feature.name]) for feature in self.features]
        return np.array(codes, np.int32)


def is_missing(column: np.ndarray) -> np.ndarray:
    """Say of each cell whether it is NaN or None."""
    is_nan = column != column
    if column.dtype == object:
        return is_nan | np.array([cell is None for cell in column], bool)
    return is_nan


def units_of(numbers: np.ndarray) -> Units:
    """Return the numbers' mean and deviation, even if their squares are too large or too small."""
    numbers = numbers.astype(float)
    if numbers.min() == numbers.max():
        return Units(float(numbers[0]), 0.0)
    _, exponent = np.frexp(np.abs(numbers).max())
    scaled = np.ldexp(numbers, -exponent)
    mean, sd = np.ldexp([scaled.mean(), scaled.std()], exponent).tolist()
    return Units(mean, sd)


def _listed(names: list[str]) -> str:
    shown = names[:_MOST_NAMES_LISTED]
    if len(shown) < len(names):
        shown.append("…")
    return ", ".join(shown)
