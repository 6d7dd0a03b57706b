"""An account of what a data table holds, for `gpgm inspect --table` and the forms."""

from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.errors import counted, excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.numbers import is_missing, is_number
from gpgm_core.readers.table_columns import (
    Kind,
    missing_in,
    typed_columns,
)
from gpgm_core.readers.table_roles import OR_CATEGORICAL, kinds_of, used_names
from gpgm_core.readers.text_tables import read_text_table
from gpgm_core.settings import TableReading

_ABOUT_MISSING = (
    "Trees use such rows unless the target is missing, learn gives missing cells a state, "
    "and a fit of expressions leaves the rows out."
)


def inspect_table(path: Path, reading: TableReading) -> dict[str, Any]:
    """Return what a table holds, before any row is left out."""
    notes: list[str] = []
    table = read_text_table(path, reading, notes.append)
    names = used_names(table, reading, notes.append, notes.append)
    kinds = kinds_of(table, names, reading, notes.append)
    for name in names:
        cells = dict.fromkeys(table.cells[name]) if kinds[name] is Kind.NUMBERS else {}
        known = [cell for cell in cells if not is_missing(cell, among_numbers=True)]
        text = next((cell for cell in known if not is_number(cell)), None)
        if text is not None:
            kinds[name] = Kind.LABELS
            line = table.lines[table.cells[name].index(text)]
            notes.append(
                f"Column {excerpt(name)} has {excerpt(text)} among its numbers, on line {line}. "
                "So mcmc and run --data refuse it as a feature, and learn reads it as labels. "
                f"Correct it{OR_CATEGORICAL}."
            )
    columns = typed_columns(table, kinds, reading.decimal, notes.append)
    is_missing_by_name = {name: missing_in(column) for name, column in columns.items()}
    return {
        "rows": len(table.lines),
        "columns": names,
        "kinds": {name: "numbers" if kinds[name] is Kind.NUMBERS else "labels" for name in names},
        "missing": {name: int(is_missing_by_name[name].sum()) for name in names},
        "distinct": {name: len(set(columns[name][~is_missing_by_name[name]])) for name in names},
        "incomplete_rows": int(np.any(list(is_missing_by_name.values()), axis=0).sum()),
        "warnings": notes,
    }


def table_in_words(account: dict[str, Any], for_trees: bool = True) -> tuple[str, dict[str, str]]:
    """Return a sentence about an inspected table's size, and a phrase about each column.

    Args:
        for_trees: Whether to say how trees would take a column as their target.
    """
    size = f"{counted(account['rows'], 'row')} of {counted(len(account['columns']), 'column')}."
    if account["incomplete_rows"]:
        size += f" A value is missing in {counted(account['incomplete_rows'], 'row')}."
        size += f" {_ABOUT_MISSING}"
    last = account["columns"][-1]
    if for_trees and _is_numeric_target(account, last):
        size += f" As the target of trees, {excerpt(last)} is a number."
    phrases = {}
    for name in account["columns"]:
        phrases[name] = f"{account['kinds'][name]}, {account['distinct'][name]:,} distinct"
        if account["missing"][name]:
            phrases[name] += f", {account['missing'][name]:,} missing"
        is_varied = account["distinct"][name] > table_checks.FEW_VALUES
        holds_numbers = account["kinds"][name] == "numbers"
        if for_trees and holds_numbers and is_varied and not _is_numeric_target(account, name):
            phrases[name] += ", classes if it is the target of trees"
    return size, phrases


def _is_numeric_target(account: dict[str, Any], name: str) -> bool:
    """Say whether trees would by default predict this column as a number."""
    rows = account["rows"] - account["missing"][name]
    is_varied = table_checks.are_too_many_classes(account["distinct"][name], rows)
    return account["kinds"][name] == "numbers" and is_varied
