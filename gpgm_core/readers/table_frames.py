"""A DataFrame, or columns by name, as the cells that a file of the same table would have."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gpgm_core.errors import GpgmError
from gpgm_core.readers.table_formats import Declarations
from gpgm_core.readers.text_tables import TextTable

_NAME = Path("the table")  # in messages
_MISSING_OBJECTS = {"None", "nan", "<NA>", "NaT"}  # as Python, NumPy and pandas print them


def text_table_of(columns: Mapping[str, Sequence[Any]]) -> TextTable:
    """Return the columns as text. A message calls the first row line 1."""
    try:
        cells = {str(name): list(map(_cell, column)) for name, column in columns.items()}
    except (AttributeError, TypeError):
        raise GpgmError("Give a file, a DataFrame, or a list under each column's name.") from None
    lengths = {len(column) for column in cells.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise GpgmError("The table's columns should have the same number of rows, at least one.")
    lines = list(range(1, lengths.pop() + 1))
    return TextTable(_NAME, cells, lines, Declarations(), state_counts={})


def _cell(value: object) -> str:
    text = str(value)
    is_missing = not isinstance(value, str) and text in _MISSING_OBJECTS
    return "" if is_missing else text
