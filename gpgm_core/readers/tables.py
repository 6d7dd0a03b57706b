"""Tables of labels with their declared states, and tables of cases to fit or classify."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.delimited import Row
from gpgm_core.readers.numbers import decimal_mark, is_number, to_number
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.readers.text_tables import TextTable

LabelsByColumn = dict[str, list[str]]
"""A list of labels under each column's name: either its cells, or its possible states."""

_MISSING = {"", "na", "n/a", "#n/a", "nan", "?"}
_MAX_DECLARED_STATES = 999
_CLASSES_ALWAYS_ALLOWED = 10
_LEADING_ZERO = re.compile(r"0\d")


def read_table(path: Path) -> tuple[LabelsByColumn, LabelsByColumn]:
    """Return a table's columns, and the states that the file itself declares.

    Only a ``.dat`` file declares any. As in GOBNILP, its second row gives each column's number of
    states.
    """
    table = TextTable.read(path, advice_if_empty="give missing values a label of their own")
    declares_states = ".dat" in path.suffixes and bool(table.rows)
    rows = table.rows[1:] if declares_states else table.rows
    columns = {}
    for index, name in enumerate(table.names):
        columns[name] = [cells[index] for _, cells in rows]
    states = _declared_states(path, columns, table.rows[0]) if declares_states else {}
    return columns, states


def read_states(path: Path) -> LabelsByColumn:
    """Return the states in a JSON object of lists. Numbers are labels, spelled as in the file."""
    text = "".join(read_lines(path))
    try:
        states = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FileError(path, error.lineno, f"this is not JSON ({error.msg})") from None
    if not isinstance(states, dict) or not all(map(_is_list_of_labels, states.values())):
        cause = 'states should map column names to lists of labels, as in {"a": ["x", "y"]}'
        raise FileError(path, None, cause)
    return states


def read_numbers(
    path: Path, target: str | None, decimal: str = "auto", ignored: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return a table's columns as numbers, with the target last. By default it is the last."""
    table = _read_case_table(path)
    is_categorical = dict.fromkeys(_target_last(table, target, ignored), False)
    return _typed_columns(table, is_categorical, decimal)


def read_cases(
    path: Path, target: str | None, categorical: Sequence[str], ignored: Sequence[str], decimal: str
) -> dict[str, np.ndarray]:
    """Return the columns of a table to classify, with the target last.

    Besides those that the user names, a feature is categorical if it is mostly text, and the target
    is if it holds any text.
    """
    table = _read_case_table(path)
    *features, target = _target_last(table, target, ignored)
    declared = {table.spelling_of(name) for name in categorical}

    is_categorical = {}
    for name in features:
        is_categorical[name] = name in declared or _is_mostly_text(table, name)
    is_categorical[target] = target in declared or _target_is_text(table, target)
    return _typed_columns(table, is_categorical, decimal, literal=declared)


def read_features(
    path: Path, kinds: dict[str, bool], decimal: str, literal: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return the columns in ``kinds``, as text where it says True and otherwise as numbers.

    The file's other columns may hold anything. In the ``literal`` columns, only an empty cell is
    missing.
    """
    table = TextTable.read(path)
    spellings = {name: table.spelling_of(name) for name in kinds}
    is_categorical = {spellings[name]: is_text for name, is_text in kinds.items()}
    spelled_literal = {spellings[name] for name in literal}
    columns = _typed_columns(table, is_categorical, decimal, spelled_literal)
    return {name: columns[spellings[name]] for name in kinds}


def is_missing(value: object) -> bool:
    """Say whether a value is one of the usual ways to write that it is not known."""
    return isinstance(value, str) and value.casefold() in _MISSING


def _is_list_of_labels(labels: object) -> bool:
    return isinstance(labels, list) and all(isinstance(label, str) for label in labels)


def _declared_states(path: Path, columns: LabelsByColumn, count_row: Row) -> LabelsByColumn:
    """Return each column's labels, with as many unseen states as make up its declared number."""
    line, counts = count_row
    states = {}
    for (name, labels), count in zip(columns.items(), counts, strict=False):
        seen = sorted(set(labels))
        if not count.isdecimal() or not len(seen) <= int(count) <= _MAX_DECLARED_STATES:
            cause = (
                "this row should give each column's number of states, "
                f"and {excerpt(name)} has {len(seen)} or more"
            )
            raise FileError(path, line, cause)
        unseen = [f"unseen {number}" for number in range(int(count) - len(seen))]
        states[name] = seen + unseen
    return states


def _read_case_table(path: Path) -> TextTable:
    table = TextTable.read(path)
    if len(table.names) < 2 or not table.rows:
        cause = "the table needs a header, and a column to predict beside one to predict it from"
        raise FileError(path, None, cause)
    # pandas calls unnamed columns 0, 1, 2 and so on.
    numbered_names = [str(number) for number in range(len(table.names))]
    if all(map(is_number, table.names)) and table.names != numbered_names:
        cause = "the first row holds numbers; add a header that names the columns"
        raise FileError(path, None, cause)
    return table


def _target_last(table: TextTable, target: str | None, ignored: Sequence[str]) -> list[str]:
    """Return the names of the features that are not ignored, and then the target's."""
    last = table.names[-1] if target is None else table.spelling_of(target)
    left_out = {table.spelling_of(name) for name in ignored}
    features = [name for name in table.names if name != last and name not in left_out]
    if not features:
        raise FileError(table.path, None, "every feature is ignored")
    return [*features, last]


def _count_cells(table: TextTable, name: str) -> Counter[str]:
    """Count each value of a column, apart from the missing ones."""
    index = table.index_of[name]
    return Counter(cells[index] for _, cells in table.rows if not is_missing(cells[index]))


def _is_mostly_text(table: TextTable, name: str) -> bool:
    counts = _count_cells(table, name)
    texts = sum(count for cell, count in counts.items() if not is_number(cell))
    return texts > counts.total() / 2


def _target_is_text(table: TextTable, target: str) -> bool:
    """Say whether the classes include text, or codes such as 01. Refuse too many numbers."""
    counts = _count_cells(table, target)
    if any(not is_number(cell) or _LEADING_ZERO.match(cell) for cell in counts):
        return True
    if len(counts) > max(_CLASSES_ALWAYS_ALLOWED, len(table.rows) / 2):
        cause = (
            f"{excerpt(target)} holds measurements, not classes; "
            "check --target, or give --regression"
        )
        raise FileError(table.path, None, cause)
    return False


def _typed_columns(
    table: TextTable, is_categorical: dict[str, bool], decimal: str, literal: Container[str] = ()
) -> dict[str, np.ndarray]:
    """Return the columns in ``is_categorical``, in its order, as labels or as numbers.

    No cell may be missing. In the ``literal`` columns, only an empty cell counts as missing.
    """
    numeric = [table.index_of[name] for name, is_text in is_categorical.items() if not is_text]
    try:
        mark = decimal_mark(_cells_by_row(table, numeric), decimal)
    except GpgmError as error:
        raise FileError(table.path, None, error) from None

    columns = {}
    for name, is_text in is_categorical.items():
        index = table.index_of[name]
        missing = {""} if name in literal else _MISSING
        values: list[str | float] = []
        for line, cells in table.rows:
            cell = cells[index]
            try:
                if cell.casefold() in missing:
                    raise _missing_value(cell)
                if is_text:
                    values.append(unicodedata.normalize("NFC", cell))
                    continue
                number = to_number(cell, mark)
                if not math.isfinite(number):
                    raise _missing_value(cell)
                values.append(number)
            except GpgmError as error:
                raise FileError(table.path, line, f"in column {excerpt(name)}, {error}") from None
        columns[name] = np.array(values)
    return columns


def _cells_by_row(table: TextTable, columns: Sequence[int]) -> Iterator[str]:
    for _, cells in table.rows:
        for column in columns:
            yield cells[column]


def _missing_value(cell: str) -> GpgmError:
    return GpgmError(f"{excerpt(cell)} is missing or not finite; fill it in, or delete the row")
