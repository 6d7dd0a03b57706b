"""Tables of labels with their declared states, and tables of numbers."""

import json
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.delimited import Row, read_rows
from gpgm_core.readers.numbers import decimal_mark, is_number, to_number
from gpgm_core.readers.text import FileError, read_lines

Columns = dict[str, list[str]]


def read_table(path: Path) -> tuple[Columns, Columns]:
    """Return a table's columns, and the states that the file itself declares.

    Only a ``.dat`` file declares any: as in GOBNILP, its second row gives each column's number of states.
    """
    names, rows = _body(path, "give missing values a label of their own")
    counts = rows.pop(0) if ".dat" in path.suffixes and rows else None
    columns = {name: [cells[index] for _, cells in rows] for index, name in enumerate(names)}
    return columns, _counted_states(path, columns, counts) if counts else {}


def read_numbers(path: Path, target: str | None, decimal: str = "auto") -> dict[str, np.ndarray]:
    """Return a table's columns with the target, by default the last of them, at the end."""
    names, rows = _body(path, "fill it in, or delete the row")
    if len(names) < 2 or not rows:
        raise FileError(path, None, "the table needs a header, and a column to predict beside one to predict it from")
    if all(map(is_number, names)) and names != list(map(str, range(len(names)))):
        raise FileError(path, None, "the first row holds numbers; add a header that names the columns")
    matches = [name for name in names if name == target] or [
        name for name in names if name.casefold() == str(target).casefold()
    ]
    if target is not None and not matches:
        raise FileError(
            path, None, f"there is no column {excerpt(target)}; it has {', '.join(map(excerpt, names[:20]))}"
        )
    line, name, values = None, "", np.empty((len(names), len(rows)))
    try:
        mark = decimal_mark((cell for _, cells in rows for cell in cells), decimal)
        for row, (line, cells) in enumerate(rows):  # noqa: B007
            for at, name in enumerate(names):  # noqa: B007
                values[at, row] = to_number(cells[at], mark)
                if not np.isfinite(values[at, row]):
                    raise GpgmError(f"{excerpt(cells[at])} is missing or not finite")
    except GpgmError as error:
        raise FileError(
            path, line, f"in column {excerpt(name)}, {error}; every column must hold numbers" if name else error
        ) from None
    columns, last = dict(zip(names, values, strict=True)), matches[0] if target is not None else names[-1]
    columns[last] = columns.pop(last)
    return columns


def _body(path: Path, advice: str) -> tuple[list[str], list[Row]]:
    """Return the names of the columns, and the rows, which are checked to have a cell in each."""
    rows = list(read_rows(path, read_lines(path)))
    if len(rows) < 2:
        raise FileError(path, None, "the table needs a header and at least one row")
    (first, header), *body = rows
    others = [cells for _, cells in body if cells != header]
    if not any(cell == name for cells in others for cell, name in zip(cells, header, strict=False) if name):
        body = [row for row in body if row[1] != header]  # files joined end to end repeat their header
    named = [index for index, name in enumerate(header) if name]
    unnamed = [index for index, name in enumerate(header) if index and not name]  # the first may number the rows
    for index in named:
        if header.count(header[index]) > 1:
            raise FileError(path, first, f"two columns are called {excerpt(header[index])}")
    for line, cells in body:
        if len(cells) <= named[-1] or any(cells[len(header) :]):
            raise FileError(
                path, line, f"the row has {len(cells)} cells, but the header on line {first} has {len(header)}"
            )
        if any(cells[index] for index in unnamed if index < len(cells)):
            raise FileError(path, line, f"a column that holds values has no name in the header on line {first}")
        for index in named:
            if not cells[index]:
                cause = f"column {excerpt(header[index])} is empty; {advice}"
                raise FileError(path, line, cause)
    return [header[index] for index in named], [(line, [cells[index] for index in named]) for line, cells in body]


def _counted_states(path: Path, columns: Columns, row: Row) -> Columns:
    line, counts = row
    states = {}
    for (name, labels), count in zip(columns.items(), counts, strict=False):
        seen = sorted(set(labels))
        if not (count.isdecimal() and len(seen) <= int(count) < 1000):
            cause = f"this row should give each column's number of states, and {excerpt(name)} has {len(seen)} or more"
            raise FileError(path, line, cause)
        states[name] = seen + [f"unseen {number}" for number in range(int(count) - len(seen))]
    return states


def read_states(path: Path) -> Columns:
    """Return the states in a JSON object of lists. Numbers are labels, spelled as in the file."""
    try:
        states = json.loads("".join(read_lines(path)), parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FileError(path, error.lineno, f"this is not JSON ({error.msg})") from None
    if not isinstance(states, dict) or not all(
        isinstance(labels, list) and all(isinstance(label, str) for label in labels) for labels in states.values()
    ):
        raise FileError(path, None, 'states should map column names to lists of labels, as in {"a": ["x", "y"]}')
    return states
