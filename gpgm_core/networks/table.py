"""A categorical table, reduced to its distinct rows and their weights."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import MAX_COLUMNS

MAX_STATES = 255


@dataclass(frozen=True, eq=False)
class Table:
    """``rows[row, column]`` is a state number below ``declared[column]``; ``weights`` counts each row.

    Rows are distinct and sorted, so nothing learned from a table depends on the order of its rows.
    """

    rows: np.ndarray
    weights: np.ndarray
    declared: np.ndarray

    @classmethod
    def of(
        cls, rows: np.ndarray, declared: Sequence[int], weights: np.ndarray | None = None
    ) -> Self:
        """Merge equal rows of state numbers."""
        packed = np.ascontiguousarray(rows, np.uint8)
        distinct, inverse = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True
        )
        merged = np.bincount(inverse, weights).astype(np.int64)
        return cls(
            distinct.view(np.uint8).reshape(len(merged), -1), merged, np.array(declared, np.int64)
        )

    @classmethod
    def from_labels(
        cls, columns: Any, states: Mapping[Hashable, Iterable[Hashable]] | None
    ) -> Self:
        """Check and encode a mapping (or DataFrame) of column names to labels."""
        if not hasattr(columns, "keys"):
            raise GpgmError(
                "The table should map each column's name to its labels, or be a DataFrame."
            )
        names = list(columns.keys())
        if not 1 <= len(names) <= MAX_COLUMNS:
            raise GpgmError(
                f"The table has {len(names)} columns. It should have 1 to {MAX_COLUMNS}."
            )
        if len(set(names)) < len(names):
            raise GpgmError(f"Two columns are called {excerpt(max(names, key=names.count))}.")
        states = states or {}
        if unknown := [name for name in states if name not in names]:
            raise GpgmError(
                f"States are declared for {excerpt(unknown[0])}, which is not a column."
            )
        codes, declared = zip(
            *(_encode(name, columns[name], states.get(name)) for name in names), strict=True
        )
        for name, column in zip(names, codes, strict=True):
            if len(column) != len(codes[0]):
                raise GpgmError(
                    f"Column {excerpt(name)} has {len(column)} rows, but {excerpt(names[0])} has {len(codes[0])}."
                )
        if not len(codes[0]):
            raise GpgmError("The table has no rows.")
        return cls.of(np.column_stack(codes), declared)

    @property
    def width(self) -> int:
        return self.rows.shape[1]

    @property
    def total(self) -> int:
        return int(self.weights.sum())

    def cell_counts(self, columns: Sequence[int]) -> np.ndarray:
        """Return the total weight of each combination of these columns' states that occurs."""
        cells = np.zeros(len(self.rows), np.int64)
        for column in columns:
            cells = cells * self.declared[column] + self.rows[:, column]
        if cells.max() > 8 * len(cells):
            cells = np.unique(cells, return_inverse=True)[1]
        counts = np.bincount(cells, self.weights)
        return counts[counts > 0]

    def information(self, first: int, second: int, given: Sequence[int]) -> float:
        """Return the mutual information of two columns given others, in bits."""
        total = 0.0
        for sign, extra in ((1, [first, second]), (1, []), (-1, [first]), (-1, [second])):
            counts = self.cell_counts([*given, *extra])
            total += sign * counts @ np.log2(counts)
        return max(0.0, round(float(total / self.total), 9))


def _encode(
    name: Hashable, labels: Any, declared: Iterable[Hashable] | None
) -> tuple[np.ndarray, int]:
    """Return a column's state numbers, and how many states it has."""
    where = f"Column {excerpt(name)}"
    try:
        if declared is None and hasattr(labels, "cat"):
            declared = labels.cat.categories
            if len(declared) <= MAX_STATES and not labels.hasnans:
                return labels.cat.codes.to_numpy(), len(declared)
        labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
        seen = dict.fromkeys(labels)
        states = sorted(seen, key=repr) if declared is None else list(declared)
        number = {state: index for index, state in enumerate(states)}
    except TypeError:
        raise GpgmError(
            f"{where} and its states should be lists of labels, such as text or integers."
        ) from None
    if len(number) < len(states):
        raise GpgmError(f"{where} has a state that is declared twice.")
    if len(states) > MAX_STATES:
        raise GpgmError(
            f"{where} has {len(states):,} states, and the limit is {MAX_STATES}. "
            "Drop it if it is an identifier, or bin it if it is a measurement."
        )
    for label in seen:
        missing = label is None or (
            not isinstance(label, str) and str(label) in ("nan", "<NA>", "NaT")
        )
        if missing or label not in number:
            row = next(row for row, other in enumerate(labels, 1) if other is label)
            if missing:
                raise GpgmError(
                    f"{where} has a missing value in row {row}. Give it a label of its own. "
                    "(pandas reads the text null as missing unless keep_default_na=False.)"
                )
            raise GpgmError(
                f"{where} has {excerpt(label)} in row {row}, which is not a declared state."
            )
    return np.fromiter(map(number.__getitem__, labels), np.uint8, len(labels)), len(states)
