"""A categorical table, reduced to its distinct rows and their weights."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import MAX_COLUMNS

MAX_STATES = 255
_MOST_CELLS_PER_ROW = 8  # With more, the cells that occur are renumbered before they are counted.
_INFORMATION_DECIMALS = 9
_MISSING_AS_TEXT = ("nan", "<NA>", "NaT")


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct, sorted rows, so that nothing learned depends on the order they came in.

    Attributes:
        rows: ``[row, column]``, a state number below ``declared[column]``.
        weights: ``[row]``, how often the row occurs.
        declared: ``[column]``, how many states it has, whether they occur or not.
    """

    rows: np.ndarray
    weights: np.ndarray
    declared: np.ndarray

    @classmethod
    def of(
        cls, rows: np.ndarray, declared: Sequence[int], weights: np.ndarray | None = None
    ) -> Self:
        """Merge equal rows of state numbers."""
        states = np.ascontiguousarray(rows, np.uint8)
        # A row that is viewed as one string of bytes sorts much faster.
        strings = states.view(f"V{states.shape[1]}").ravel()
        distinct, inverse = np.unique(strings, return_inverse=True)
        return cls(
            rows=distinct.view(np.uint8).reshape(len(distinct), -1),
            weights=np.bincount(inverse, weights).astype(np.int64),
            declared=np.array(declared, np.int64),
        )

    @classmethod
    def from_labels(
        cls, columns: Any, states: Mapping[Hashable, Iterable[Hashable]] | None
    ) -> Self:
        """Check and encode a mapping (or DataFrame) of column names to labels."""
        names = _column_names(columns)
        states = states or {}
        for name in states:
            if name not in names:
                raise GpgmError(f"States are declared for {excerpt(name)}, which is not a column.")
        encoded = [_encode(name, columns[name], states.get(name)) for name in names]

        n_rows = len(encoded[0].codes)
        for name, column in zip(names, encoded, strict=True):
            if len(column.codes) != n_rows:
                raise GpgmError(
                    f"Column {excerpt(name)} has {len(column.codes)} rows, "
                    f"but {excerpt(names[0])} has {n_rows}."
                )
        if n_rows == 0:
            raise GpgmError("The table has no rows.")
        rows = np.column_stack([column.codes for column in encoded])
        return cls.of(rows, [column.n_states for column in encoded])

    def reweighted(self, weights: np.ndarray) -> Self:
        """Return the same rows with other weights. A row of weight 0 is left out."""
        occurs = weights > 0
        return type(self)(self.rows[occurs], weights[occurs], self.declared)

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
        if cells.max() > _MOST_CELLS_PER_ROW * len(cells):
            _, cells = np.unique(cells, return_inverse=True)
        counts = np.bincount(cells, self.weights)
        return counts[counts > 0]

    def information(self, first: int, second: int, given: Sequence[int]) -> float:
        """Return the mutual information of two columns given others, in bits."""
        with_both = self._sum_n_log_n([*given, first, second])
        with_neither = self._sum_n_log_n(given)
        with_first = self._sum_n_log_n([*given, first])
        with_second = self._sum_n_log_n([*given, second])
        bits = (with_both + with_neither - with_first - with_second) / self.total
        return max(0.0, round(bits, _INFORMATION_DECIMALS))

    def _sum_n_log_n(self, columns: Sequence[int]) -> float:
        counts = self.cell_counts(columns)
        return float(counts @ np.log2(counts))


class _Encoded(NamedTuple):
    """A column's state number in each row, and how many states it has."""

    codes: np.ndarray
    n_states: int


def _column_names(columns: Any) -> list[Hashable]:
    """Return the names of a user's columns, after checking that they can be used."""
    if not hasattr(columns, "keys"):
        raise GpgmError("The table should map each column's name to its labels, or be a DataFrame.")
    names = list(columns.keys())
    if not 1 <= len(names) <= MAX_COLUMNS:
        raise GpgmError(f"The table has {len(names)} columns. It should have 1 to {MAX_COLUMNS}.")
    if len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise GpgmError(f"Two columns are called {excerpt(repeated)}.")
    return names


def _encode(name: Hashable, labels: Any, declared: Iterable[Hashable] | None) -> _Encoded:
    """Check a column's labels, and number them by their place among its states."""
    subject = f"Column {excerpt(name)}"
    try:
        if declared is None and hasattr(labels, "cat"):  # This is a categorical column of pandas.
            declared = labels.cat.categories
            if len(declared) <= MAX_STATES and not labels.hasnans:
                return _Encoded(labels.cat.codes.to_numpy(), len(declared))
        labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
        distinct = dict.fromkeys(labels)
        states = sorted(distinct, key=repr) if declared is None else list(declared)
        numbers = {state: number for number, state in enumerate(states)}
    except TypeError:
        raise GpgmError(
            f"{subject} and its states should be lists of labels, such as text or integers."
        ) from None
    if len(numbers) < len(states):
        raise GpgmError(f"{subject} has a state that is declared twice.")
    if len(states) > MAX_STATES:
        raise GpgmError(
            f"{subject} has {len(states):,} states, and the limit is {MAX_STATES}. "
            "Drop it if it is an identifier, or bin it if it is a measurement."
        )
    for label in distinct:
        if _is_missing(label):
            raise GpgmError(
                f"{subject} has a missing value in row {_first_row(labels, label)}. "
                "Give it a label of its own. "
                "(pandas reads the text null as missing unless keep_default_na=False.)"
            )
        if label not in numbers:
            raise GpgmError(
                f"{subject} has {excerpt(label)} in row {_first_row(labels, label)}, "
                "which is not a declared state."
            )
    codes = np.fromiter(map(numbers.__getitem__, labels), np.uint8, len(labels))
    return _Encoded(codes, len(states))


def _is_missing(label: Hashable) -> bool:
    if label is None:
        return True
    return not isinstance(label, str) and str(label) in _MISSING_AS_TEXT


def _first_row(labels: list[Hashable], label: Hashable) -> int:
    """Return the first row, from 1, that holds this very object. A NaN would equal nothing."""
    return next(row for row, other in enumerate(labels, 1) if other is label)
