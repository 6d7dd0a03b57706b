"""A table to classify."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.population import number_in

MAX_CELLS, MAX_CLASSES = 5_000_000, 100


class Feature(NamedTuple):
    """``values`` are those in the training rows, in order. A rule is a feature and an index into them."""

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
        index: dict[object, int] = {value: at for at, value in enumerate(self.values)}
        index |= {
            number: at
            for at, value in enumerate(self.values)
            if (number := number_in(str(value))) is not None
        }
        return np.array(
            [index.get(value, index.get(number_in(value), -1)) for value in column.tolist()], int
        )

    def rule(self, index: int) -> str:
        return f"= {self.values[index]}" if self.is_categorical else f"≤ {self.values[index]:.7g}"


@dataclass(frozen=True, eq=False)
class Cases:
    """``columns`` holds numbers or text, with the class last."""

    columns: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        if len(self.classes) < 2:
            raise GpgmError(
                f"Column {excerpt(self.target)} has only one class, {excerpt(self.classes[0])}."
            )
        if len(self.classes) > MAX_CLASSES:
            raise GpgmError(
                f"Column {excerpt(self.target)} has {len(self.classes):,} classes, and {MAX_CLASSES} is the limit."
            )
        if len(self.labels) * len(self.columns) > MAX_CELLS:
            raise GpgmError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")

    @property
    def target(self) -> str:
        return list(self.columns)[-1]

    @cached_property
    def classes(self) -> list[str | float]:
        return np.unique(self.columns[self.target]).tolist()

    @property
    def class_names(self) -> list[str]:
        return [name if isinstance(name, str) else f"{name:.15g}" for name in self.classes]

    @cached_property
    def labels(self) -> np.ndarray:
        return np.searchsorted(self.classes, self.columns[self.target]).astype(np.int32)

    @cached_property
    def features(self) -> list[Feature]:
        return [
            Feature(name, tuple(np.unique(column).tolist()))
            for name, column in list(self.columns.items())[:-1]
        ]

    @cached_property
    def categorical(self) -> np.ndarray:
        return np.array([feature.is_categorical for feature in self.features])

    @cached_property
    def codes(self) -> np.ndarray:
        return self.encode(self.columns)

    def describe(self) -> str:
        kinds = {"Numeric": ~self.categorical, "Categorical": self.categorical}
        listed = {
            kind: [feature.name for feature, own in zip(self.features, chosen, strict=True) if own]
            for kind, chosen in kinds.items()
        }
        parts = (
            f" {kind}: {', '.join(names[:15])}{', …' * (len(names) > 15)}."
            for kind, names in listed.items()
            if names
        )
        return (
            f"{len(self.labels):,} rows, and {len(self.classes)} classes of {self.target}."
            + "".join(parts)
        )

    def encode(self, columns: dict[str, np.ndarray]) -> np.ndarray:
        """Return ``[feature, row]`` for any rows with these features."""
        return np.array(
            [feature.encode(columns[feature.name]) for feature in self.features], np.int32
        )
