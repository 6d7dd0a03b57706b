"""A data table's columns as numbers or as labels. A missing cell is NaN or None."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum

import numpy as np

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.labels import differing_in_case, merged_labels
from gpgm_core.readers.numbers import decimal_mark, is_missing, is_number, to_number
from gpgm_core.readers.text import FileError
from gpgm_core.readers.text_tables import TextTable
from gpgm_core.settings import Warn

Columns = dict[str, np.ndarray]

_REGION_CODE = re.compile(r"[A-Z]{2}")
_MOST_NAMES_LISTED = 5


class Kind(StrEnum):
    """How a column's cells are read."""

    NUMBERS = "numbers"
    LABELS = "labels"
    LITERAL = "literal"  # labels, of which only an empty one is missing


def kind_of(table: TextTable, name: str, note: Warn) -> Kind:
    """Return labels for a column that is mostly text, or has categories such as 2, 3, 5more."""
    counts = Counter(table.cells[name])
    known = [cell for cell in counts if not is_missing(cell)]
    texts = Counter({cell: counts[cell] for cell in known if not is_number(cell)})
    if texts.total() > sum(counts[cell] for cell in known) / 2:
        return Kind.LABELS
    numbers = [cell for cell in known if cell not in texts]
    words = Counter({text: texts[text] for text in texts if _may_be_category(text)})
    if not table_checks.are_categories(numbers, words):
        return Kind.NUMBERS
    note(
        f"Column {excerpt(name)} is read as categories, as it has {excerpt(min(words))} among its "
        "numbers. Naming it in --categorical confirms that."
    )
    return Kind.LABELS


def typed_columns(
    table: TextTable, kinds: Mapping[str, Kind], decimal: str, note: Warn, advice: str = ""
) -> Columns:
    """Return the columns in ``kinds``, in its order. ``advice`` is for text among numbers."""
    numeric = [table.cells[name] for name, kind in kinds.items() if kind is Kind.NUMBERS]
    try:
        mark = decimal_mark(_row_by_row(numeric), decimal)
    except GpgmError as error:
        raise FileError(table.path, None, error) from None

    columns = {}
    for name, kind in kinds.items():
        if kind is Kind.NUMBERS:
            columns[name] = _numbers(table, name, mark, advice)
        else:
            columns[name] = _labels(table.cells[name], name, kind, note)
    return columns


def missing_in(column: np.ndarray) -> np.ndarray:
    """Return whether each of a column's cells is missing."""
    if column.dtype == object:
        return np.equal(column, np.array(None))
    return np.isnan(column)


def incomplete_rows(columns: Columns) -> tuple[np.ndarray, str]:
    """Return whether each row lacks a value, and a phrase that says how many do and where."""
    missing = {name: missing_in(column) for name, column in columns.items()}
    is_incomplete = np.any(list(missing.values()), axis=0)
    names = listed([name for name, cells in missing.items() if cells.any()])
    rows = counted(len(is_incomplete), "row")
    return is_incomplete, f"Values of {names} are missing in {is_incomplete.sum():,} of {rows}"


def complete_rows(table: TextTable, columns: Columns, note: Warn) -> Columns:
    """Leave out the rows that lack a value, and say how many they are."""
    is_incomplete, phrase = incomplete_rows(columns)
    if not is_incomplete.any():
        return columns
    if is_incomplete.all():
        raise GpgmError(f"{phrase}, so no row is left. Leave out such columns with --ignore.")
    first_line = table.lines[is_incomplete.argmax()]
    note(
        f"{phrase}, first on line {first_line}. Those rows are left out. "
        "To keep them, leave out the columns with --ignore."
    )
    return {name: column[~is_incomplete] for name, column in columns.items()}


def rows_with_target(table: TextTable, columns: Columns, note: Warn) -> Columns:
    """Leave out the rows that lack the last column, and then any feature that has no value."""
    *features, target = columns
    lacks_target = missing_in(columns[target])
    if lacks_target.all():
        raise GpgmError(f"The target {excerpt(target)} is missing in every row. Check --target.")
    if lacks_target.any():
        note(
            f"The target {excerpt(target)} is missing in {lacks_target.sum():,} of "
            f"{counted(len(lacks_target), 'row')}, first on line "
            f"{table.lines[lacks_target.argmax()]}. Those rows are left out."
        )
        columns = {name: column[~lacks_target] for name, column in columns.items()}

    empty = [name for name in features if missing_in(columns[name]).all()]
    if empty == features:
        raise GpgmError(f"No row has a value of {listed(empty)}, so there is nothing to split on.")
    if empty:
        note(f"No row has a value of {listed(empty)}, so that is left out.")
    return {name: column for name, column in columns.items() if name not in empty}


def listed(names: Collection[str]) -> str:
    """Quote the first few of some columns' names."""
    text = ", ".join(excerpt(name) for name in list(names)[:_MOST_NAMES_LISTED])
    others = len(names) - _MOST_NAMES_LISTED
    return f"{text} and {others} more" if others > 0 else text


def _may_be_category(text: str) -> bool:
    """Of the words for a missing number, only "none" can be a category, as in none, 1, 2."""
    return text.casefold() == "none" or not is_missing(text, among_numbers=True)


def _row_by_row(columns: list[list[str]]) -> Iterator[str]:
    for row in zip(*columns, strict=True):
        yield from row


def _numbers(table: TextTable, name: str, mark: str, advice: str) -> np.ndarray:
    cells = table.cells[name]
    values = {}
    for cell in dict.fromkeys(cells):
        try:
            values[cell] = to_number(cell, mark)
        except GpgmError as error:
            fault = f"{error}; correct it, or leave the column out with --ignore{advice}"
        else:
            if not math.isinf(values[cell]):
                continue
            fault = f"{excerpt(cell)} is not finite; correct it, or delete the row"
        line = table.lines[cells.index(cell)]
        raise FileError(table.path, line, f"in column {excerpt(name)}, {fault}")
    return np.array([values[cell] for cell in cells])


def _labels(cells: list[str], name: str, kind: Kind, note: Warn) -> np.ndarray:
    """Return an array of objects, as one of text would pad every cell to the longest."""
    distinct = set(cells)
    # Among codes such as EU and AS, NA is North America or Namibia.
    codes = [cell for cell in distinct if _REGION_CODE.fullmatch(cell)]
    are_codes = len(codes) > 3 and len(codes) == len(distinct - {""})
    is_literal = kind is Kind.LITERAL or are_codes
    labels = merged_labels(
        cell for cell in sorted(distinct) if cell and (is_literal or not is_missing(cell))
    )
    pair = differing_in_case(labels)
    if pair and kind is not Kind.LITERAL:
        note(
            f"Column {excerpt(name)} has both {excerpt(pair[0])} and {excerpt(pair[1])}, which are "
            "kept apart. Spell them alike, or name the column in --categorical if they do differ."
        )
    return np.fromiter(map(labels.get, cells), object, len(cells))
