"""A table of data as text, checked to have a name for each column and a cell in each of them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gpgm_core.errors import counted, excerpt
from gpgm_core.readers import table_checks
from gpgm_core.readers.blank_rows import blank_rows
from gpgm_core.readers.column_names import no_such_column, spelling_in
from gpgm_core.readers.delimited import HEAD_LINES, Row, count_filled
from gpgm_core.readers.numbers import is_missing
from gpgm_core.readers.table_checks import Verdict
from gpgm_core.readers.table_formats import Declarations, rows_in
from gpgm_core.readers.text import FileError, read_lines
from gpgm_core.settings import TableReading, Warn

ROW_NAMES = "(row)"
"""The name of a first column that has none in the header."""

_ROWS_ABOVE_CASES = 2  # the header, and the numbers of states
_NO_CELL = ' \t\n,;|"-:'
_NO_ROW_STARTS = ("#", "%", "`", "~")
_SEPARATORS_IN_COMMENTS = (r"\t", ",", ";", r"\s+")


@dataclass(frozen=True)
class TextTable:
    """The cells of a file by column, the line of each row, and what the file declares."""

    path: Path
    cells: dict[str, list[str]]
    lines: list[int]
    declared: Declarations
    state_counts: dict[str, int]

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    def spelling_of(self, wanted: str) -> str:
        """Return a column's name as the header spells it, or refuse one that is not there."""
        name = spelling_in(self.names, wanted)
        if name is None:
            raise FileError(self.path, None, no_such_column(self.names, wanted))
        return name


def read_text_table(
    path: Path,
    reading: TableReading,
    note: Warn,
    max_cells: int | None = None,
    max_rows: int | None = None,
    keeps_blank_rows: bool = False,
) -> TextTable:
    """Read a table, and tell ``note`` of whatever had to be guessed.

    A table of more than ``max_cells`` is refused. Rows after ``max_rows`` are not read.
    With ``keeps_blank_rows``, a row of empty cells above the last case is a case too.
    """
    declared = Declarations()
    found = rows_in(path, read_lines(path, reading.encoding, note), declared)
    rows = _within_limit(path, islice(found, max_rows), max_cells, reading)
    if not rows:
        raise FileError(path, None, "the table needs a header and at least one row")
    if declared.names and reading.header == "none":
        raise FileError(path, None, "an ARFF file names its columns, so leave out --header")

    rows = _short_first_row(rows, declared) + rows
    if not declared.names:
        rows = _with_index_name(rows)
        rows = _without_size_row(rows, reading, note)
    header_line, first = rows[0]
    names = declared.names or _names_outside(rows, declared, reading, note)
    if names is None:
        rows = _without_repeated_headers(rows[1:], first)
        names = ["", *first] if _starts_with_row_names(first, rows) else first
    if not rows:
        raise FileError(path, None, "the table needs a header and at least one row")

    cells = _by_column(path, header_line, names, rows)
    lines = [line for line, _ in rows]
    if not declared.names and _has_units(cells, lines[0], reading, note):
        cells = {name: column[1:] for name, column in cells.items()}
        del lines[0]
    is_guessed = not declared.names and reading.header == "auto"
    if is_guessed and table_checks.is_prose(cells):
        note(
            f"This may be prose rather than a table: under the header on line {header_line}, no "
            "cell is a number and no label recurs. Give --header yes if it is a table."
        )
    state_counts = {}
    if _has_state_counts(path, cells, lines[0], reading, note):
        state_counts = {name: int(column.pop(0)) for name, column in cells.items()}
        del lines[0]
    if keeps_blank_rows and not declared.names:
        blank = blank_rows(read_lines(path, reading.encoding), [header_line, *lines], len(cells))
        all_lines = sorted(lines + blank)
        for name, column in cells.items():
            by_line = dict(zip(lines, column, strict=True))
            cells[name] = [by_line.get(line, "") for line in all_lines]
        lines = all_lines
    return TextTable(path, cells, lines, declared, state_counts)


def _within_limit(
    path: Path, rows: Iterator[Row], max_cells: int | None, reading: TableReading
) -> list[Row]:
    """List the rows, unless they have too many cells."""
    listed = list(islice(rows, HEAD_LINES))
    if max_cells is None or not listed:
        return [*listed, *rows]
    width = max(count_filled(listed[0][1]) - len(reading.ignored_columns), 1)
    most_rows = max_cells // width + _ROWS_ABOVE_CASES
    room = most_rows - len(listed)
    line = None
    if len(listed) == HEAD_LINES and room >= 0:
        line = _line_past_room(read_lines(path, reading.encoding), listed[-1][0], room)
    if line is None:
        listed += islice(rows, max(room + 1, 0))
        if len(listed) <= most_rows:
            return listed
        line = listed[most_rows][0]
    cause = (
        f"the table has more than {max_cells:,} cells, which is the limit; "
        "use fewer rows, or leave columns out with --ignore"
    )
    raise FileError(path, line, cause)


def _line_past_room(lines: Iterator[str], start: int, room: int) -> int | None:
    """Return a line by which more than ``room`` rows follow line ``start``, if that is sure.

    Counting lines is much faster than cutting them into cells.
    """
    for number, line in enumerate(islice(lines, start - 1, None), start):
        if '"' in line and line.count('"') % 2:
            return None  # A quoted cell may hold several lines.
        if number > start and line.strip(_NO_CELL) and not line.startswith(_NO_ROW_STARTS):
            room -= 1
            if room < 0:
                return number
    return None


def _with_index_name(rows: list[Row]) -> list[Row]:
    """Join the header to the name of the index, which pandas prints on a line of its own."""
    if len(rows) < 3:
        return rows
    (line, header), (_, index_name) = rows[:2]
    if len(index_name) != 1 or any(len(cells) != len(header) + 1 for _, cells in rows[2:]):
        return rows
    return [(line, index_name + header), *rows[2:]]


def _without_size_row(rows: list[Row], reading: TableReading, note: Warn) -> list[Row]:
    """Warn of the row that starts scikit-learn's files, or drop it if there is no header."""
    line, first = rows[0]
    if reading.header == "yes" or not table_checks.is_size_row(first, len(rows) - 1):
        return rows
    if reading.header == "none":
        return rows[1:]
    note(
        f"Line {line} was taken as the header, though it seems to give the table's size and its "
        "classes. Give --header none to skip it, or --header yes if it names the columns."
    )
    return rows


def _has_units(cells: dict[str, list[str]], line: int, reading: TableReading, note: Warn) -> bool:
    """Say whether the row under the header gives units, or is a second header."""
    labels = {spelling_in(list(cells), name) for name in reading.categorical_columns}
    columns = [column for name, column in cells.items() if name not in labels]
    if not table_checks.is_unit_row(columns):
        return False
    note(
        f"Line {line} is left out as a row of units, as it has words above columns of numbers. "
        "If it is a case, name those columns in --categorical."
    )
    return True


def _short_first_row(rows: list[Row], declared: Declarations) -> list[Row]:
    """Return the first line if it was taken for a title only because some cells are empty."""
    line, first = rows[0]
    if declared.names or line != declared.first_line + 1:
        return []
    below = [cells for _, cells in rows[:HEAD_LINES]]
    for separator in "\t,;":
        split = next(csv.reader([declared.first_text], delimiter=separator))
        cells = [cell.strip() for cell in split]
        if len(cells) != len(first) or not any(cells):
            continue
        names_a_series = len(cells) == 2 and not cells[0] and first[0].isdecimal()
        if names_a_series or table_checks.is_data_row(cells, below) is Verdict.YES:
            return [(declared.first_line, cells)]
    return []


def _names_outside(
    rows: list[Row], declared: Declarations, reading: TableReading, note: Warn
) -> list[str] | None:
    """Return the columns' names if the first row is a case, and None if it is the header."""
    line, first = rows[0]
    below = [cells for _, cells in rows[1:HEAD_LINES]]
    width = len(first)
    while not any(any(cells[width - 1 :]) for cells in [first, *below]):
        width -= 1
    numbered = [f"column{number}" for number in range(1, width + 1)]
    if reading.header == "none":
        _note_skipped(line, declared, note)
        return numbered

    verdict = table_checks.is_data_row(first, below)
    commented = _names_in_comment(declared.comment, width)
    if commented and verdict is not Verdict.NO:
        if reading.header == "auto" and table_checks.is_remark(declared.comment):
            note(
                f"The comment {excerpt(declared.comment)} was taken as the header. "
                "Give --header none if it is a remark, or --header yes if it is not."
            )
        return commented
    if reading.header == "yes" or verdict is Verdict.NO:
        return None
    if verdict is Verdict.PERHAPS:
        note(
            f"Line {line} was taken as the header, though it looks like the rows below it. "
            "Give --header none if it is a case, or --header yes if it is not."
        )
        return None
    note(
        f"The table seems to have no header, as line {line} looks like the rows below it. "
        f"Its columns are called column1 to column{width}. Give --header yes if that is wrong."
    )
    _note_skipped(line, declared, note)
    return numbered


def _note_skipped(line: int, declared: Declarations, note: Warn) -> None:
    if line > declared.first_line:
        note(f"What is above line {line} was skipped, as it is not like the rows below.")


def _names_in_comment(comment: str, width: int) -> list[str] | None:
    """Return the names in a header such as numpy.savetxt writes, if there is one per column."""
    for text in (comment.removeprefix("#").strip(), comment):
        for separator in _SEPARATORS_IN_COMMENTS:
            names = [name.strip() for name in re.split(separator, text)]
            if len(names) == width and all(names):
                return names
    return None


def _starts_with_row_names(header: list[str], rows: list[Row]) -> bool:
    """Say whether each row has a name of its own before its cells, as R and pandas print them."""
    if any(len(cells) != len(header) + 1 for _, cells in rows):
        return False
    names = {cells[0] for _, cells in rows}
    has_fractions = any(re.fullmatch(r"-?\d*[.,]\d+", name) for name in names)
    return len(names) == len(rows) and not has_fractions and any(cells[-1] for _, cells in rows)


def _by_column(
    path: Path, header_line: int, names: list[str], rows: list[Row]
) -> dict[str, list[str]]:
    """Return the named columns. Each row must have them all, and no other values."""
    for name, count in Counter(names).items():
        if name and count > 1:
            cause = (
                f"two columns are called {excerpt(name)}; "
                "rename one, or give --header none if the table has no header"
            )
            raise FileError(path, header_line, cause)
    named = [index for index, name in enumerate(names) if name]
    unnamed = [index for index in range(1, len(names)) if not names[index]]
    for line, cells in rows:
        if len(cells) <= named[-1] or any(cells[len(names) :]):
            cause = (
                f"the row has {counted(len(cells), 'cell')}, "
                f"but the header on line {header_line} has {len(names)}"
            )
            raise FileError(path, line, cause)
        if unnamed and any(cells[index] for index in unnamed if index < len(cells)):
            cause = f"a column that holds values has no name in the header on line {header_line}"
            raise FileError(path, line, cause)

    columns = {}
    if not names[0] and any(cells[0] for _, cells in rows):
        columns[ROW_NAMES] = [cells[0] for _, cells in rows]
    transposed = list(zip(*(cells for _, cells in rows), strict=False))
    for index in named:
        columns[names[index]] = list(transposed[index])
    return columns


def _has_state_counts(
    path: Path, cells: dict[str, list[str]], line: int, reading: TableReading, note: Warn
) -> bool:
    """Say whether the row under the header gives each column's number of states."""
    counts = [column[0] for column in cells.values()]
    if reading.state_counts == "none":
        return False
    if reading.state_counts == "auto" and not all(map(str.isdecimal, counts)):
        return False
    labels = []
    for column in cells.values():
        labels.append({cell for cell in set(column[1:]) if not is_missing(cell)})
    rows_below = len(next(iter(cells.values()))) - 1

    if reading.state_counts == "yes":
        for name, count, seen in zip(cells, counts, labels, strict=True):
            if not rows_below or not table_checks.can_count_states(count, seen):
                cause = (
                    "with --state-counts yes, this row should give each column's number of "
                    f"states, and {excerpt(name)} has {len(seen)} or more"
                )
                raise FileError(path, line, cause)
        return True

    is_expected = ".dat" in path.suffixes
    verdict = table_checks.is_count_row(counts, labels, rows_below, is_expected)
    if verdict is Verdict.PERHAPS:
        note(
            f"Line {line} was taken as each column's number of states. "
            "Give --state-counts none if it is a case."
        )
    elif verdict is Verdict.NO and is_expected and "0" not in counts:
        note(
            f"Line {line} was taken as a case. "
            "Give --state-counts yes if it holds each column's number of states."
        )
    return verdict is not Verdict.NO


def _without_repeated_headers(body: list[Row], header: list[str]) -> list[Row]:
    """Drop the copies of the header that files have when they are joined end to end.

    If a column's name is also a value in some other row, such a copy may be data, and it stays.
    """
    others = [(line, cells) for line, cells in body if cells != header]
    if len(others) == len(body):
        return body
    for _, cells in others:
        for name, cell in zip(header, cells, strict=False):
            if name and cell == name:
                return body
    return others
