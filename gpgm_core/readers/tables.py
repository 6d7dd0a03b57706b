"""Tables of labels with their declared states, and tables of cases to fit or classify."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.delimited import Row, read_rows
from gpgm_core.readers.numbers import decimal_mark, is_number, to_number
from gpgm_core.readers.text import FileError, read_lines

Columns = dict[str, list[str]]

_MISSING = {"", "na", "n/a", "#n/a", "nan", "?"}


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
    names, rows = _cases(path)
    return _typed(
        path, names, rows, dict.fromkeys(_target_last(path, names, target), False), decimal
    )


def read_cases(
    path: Path, target: str | None, categorical: Sequence[str], ignored: Sequence[str], decimal: str
) -> dict[str, np.ndarray]:
    """The same for a table to classify. A feature that is mostly text is categorical, and so is a class with any."""
    names, rows = _cases(path)
    ordered, labels = (
        _target_last(path, names, target),
        {_column(path, names, name) for name in categorical},
    )
    left_out = {_column(path, names, name) for name in ignored} - {ordered[-1]}
    if len(kinds := {name: False for name in ordered if name not in left_out}) < 2:
        raise FileError(path, None, "every feature is ignored")
    for at, name in ((at, name) for at, name in enumerate(names) if name in kinds):
        counts = Counter(cells[at] for _, cells in rows if not is_missing(cells[at]))
        texts = sum(count for cell, count in counts.items() if not is_number(cell))
        kinds[name] = name in labels or texts > counts.total() / 2
        if name == ordered[-1]:
            kinds[name] |= texts > 0 or any(re.match(r"0\d", cell) for cell in counts)
            if not kinds[name] and len(counts) > max(10, len(rows) / 2):
                raise FileError(
                    path,
                    None,
                    f"{excerpt(name)} holds measurements, not classes; check --target, or give --regression",
                )
    return _typed(path, names, rows, kinds, decimal, labels)


def read_features(
    path: Path, kinds: dict[str, bool], decimal: str, literal: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return these columns, as text if their kind is True and else as numbers. The others may hold anything."""
    names, rows = _body(path, None)
    spelled = {name: _column(path, names, name) for name in kinds}
    found = _typed(
        path,
        names,
        rows,
        {spelled[name]: kind for name, kind in kinds.items()},
        decimal,
        {spelled[name] for name in literal},
    )
    return {name: found[spelled[name]] for name in kinds}


def is_missing(value: object) -> bool:
    return isinstance(value, str) and value.casefold() in _MISSING


def _cases(path: Path) -> tuple[list[str], list[Row]]:
    names, rows = _body(path, None)
    if len(names) < 2 or not rows:
        raise FileError(
            path,
            None,
            "the table needs a header, and a column to predict beside one to predict it from",
        )
    if all(map(is_number, names)) and names != list(map(str, range(len(names)))):
        raise FileError(
            path, None, "the first row holds numbers; add a header that names the columns"
        )
    return names, rows


def _column(path: Path, names: list[str], wanted: str) -> str:
    if not (
        matches := [name for name in names if name == wanted]
        or [name for name in names if name.casefold() == wanted.strip().casefold()]
    ):
        raise FileError(
            path,
            None,
            f"there is no column {excerpt(wanted)}; it has {', '.join(map(excerpt, names[:20]))}",
        )
    return matches[0]


def _target_last(path: Path, names: list[str], target: str | None) -> list[str]:
    last = names[-1] if target is None else _column(path, names, target)
    return [*(name for name in names if name != last), last]


def _typed(
    path: Path,
    names: list[str],
    rows: list[Row],
    kinds: dict[str, bool],
    decimal: str,
    literal: Container[str] = (),
) -> dict[str, np.ndarray]:
    """In the ``literal`` columns, only an empty cell is missing."""
    index = {name: at for at, name in enumerate(names)}
    places, columns = {name: index[name] for name in kinds}, {}
    try:
        mark = decimal_mark(
            (cells[at] for _, cells in rows for name, at in places.items() if not kinds[name]),
            decimal,
        )
    except GpgmError as error:
        raise FileError(path, None, error) from None
    for name, at in places.items():
        values: list[str | float] = []
        for line, cells in rows:
            try:
                if cells[at].casefold() in ({""} if name in literal else _MISSING) or not (
                    kinds[name] or math.isfinite(value := to_number(cells[at], mark))
                ):
                    raise GpgmError(
                        f"{excerpt(cells[at])} is missing or not finite; fill it in, or delete the row"
                    )
                values.append(unicodedata.normalize("NFC", cells[at]) if kinds[name] else value)
            except GpgmError as error:
                raise FileError(path, line, f"in column {excerpt(name)}, {error}") from None
        columns[name] = np.array(values)
    return columns


def _body(path: Path, advice: str | None) -> tuple[list[str], list[Row]]:
    """Return the names of the columns, and the rows, which are checked to have a cell in each.

    With advice to give, an empty cell is refused.
    """
    rows = list(read_rows(path, read_lines(path)))
    if len(rows) < 2:
        raise FileError(path, None, "the table needs a header and at least one row")
    (first, header), *body = rows
    others = [cells for _, cells in body if cells != header]
    if not any(
        cell == name for cells in others for cell, name in zip(cells, header, strict=False) if name
    ):
        body = [
            row for row in body if row[1] != header
        ]  # files joined end to end repeat their header
    named = [index for index, name in enumerate(header) if name]
    unnamed = [
        index for index, name in enumerate(header) if index and not name
    ]  # the first may number the rows
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise FileError(path, first, f"two columns are called {excerpt(twice[0])}")
    for line, cells in body:
        if len(cells) <= named[-1] or any(cells[len(header) :]):
            raise FileError(
                path,
                line,
                f"the row has {len(cells)} cells, but the header on line {first} has {len(header)}",
            )
        if any(cells[index] for index in unnamed if index < len(cells)):
            raise FileError(
                path, line, f"a column that holds values has no name in the header on line {first}"
            )
        for index in named:
            if advice and not cells[index]:
                cause = f"column {excerpt(header[index])} is empty; {advice}"
                raise FileError(path, line, cause)
    return [header[index] for index in named], [
        (line, [cells[index] for index in named]) for line, cells in body
    ]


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
        isinstance(labels, list) and all(isinstance(label, str) for label in labels)
        for labels in states.values()
    ):
        raise FileError(
            path, None, 'states should map column names to lists of labels, as in {"a": ["x", "y"]}'
        )
    return states
