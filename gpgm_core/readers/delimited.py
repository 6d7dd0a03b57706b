"""The rows of a CSV file and its relatives, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from gpgm_core.readers.text import MAX_LINE, FileError

Row = tuple[int, list[str]]
"""A line number and the cells that start on that line."""

_SEPARATORS = "\t;,| "
SAMPLE_LINES = 200
_OPERATOR = re.compile(r"[-+*/%^<>=!&|]{1,2}|and|or")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read_rows(name: object, lines: Iterable[str], brackets: bool = False) -> Iterator[Row]:
    """Yield the rows, header included, with stripped cells. Titles above the table and blank rows are skipped.

    With ``brackets``, cells hold programs, which stay whole even if they were printed without quotes,
    and titles are left to the caller.
    """
    lines = iter(lines)
    sample = list(islice(lines, SAMPLE_LINES))
    separator, width = _shape(sample, brackets)
    started = brackets
    for number, cells in _split(name, chain(sample, lines), separator, strict=True):
        if brackets and (len(cells) != width or number <= SAMPLE_LINES):
            cells = _rejoined(cells, separator)
        started = started or (
            sum(map(bool, cells)) >= min(width, 2) and not _is_remark(cells, width)
        )
        if started and any(cells):
            yield number, cells


def _rejoined(cells: list[str], separator: str) -> list[str]:
    """Undo the cuts inside brackets and, for spaces, around operators."""
    if separator not in " ,":
        return cells
    groups: list[list[str]] = []
    unclosed, joining = 0, False
    for cell in cells:
        operator = separator == " " and bool(groups) and bool(_OPERATOR.fullmatch(cell))
        if unclosed > 0 or joining or operator:
            groups[-1].append(cell)
        else:
            groups.append([cell])
        unclosed, joining = max(0, unclosed + cell.count("(") - cell.count(")")), operator
    return cells if len(groups) == len(cells) else list(map(separator.join, groups))


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def _is_remark(cells: list[str], width: int) -> bool:
    """A row that is only one cell short may be a header without a name for row numbers. Its reader refuses it."""
    short = width - _width(cells)
    return short > 1 or (short > 0 and (cells[0].startswith("#") or not cells[-1]))


def _split(
    name: object, lines: Iterable[str], separator: str, strict: bool = False
) -> Iterator[Row]:
    lines = (
        map(str.strip, lines)
        if separator == " "
        else (line.rstrip(" \r\n") + "\n" for line in lines)
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error:
        raise FileError(
            name, number, "a quoted cell is not closed, or text follows its closing quote"
        ) from None


def _shape(sample: list[str], brackets: bool) -> tuple[str, int]:
    """Return the separator that cuts most lines into the same number of cells, and that number.

    Spaces come last, as labels and programs hold them too: they must fit every line, and no other as many.
    """
    fits: list[tuple[int, str, int]] = []
    for separator in _SEPARATORS:
        rows = (
            _rejoined(cells, separator) if brackets else cells
            for _, cells in _split("", sample, separator)
        )
        widths = Counter(_width(cells) for cells in rows if any(cells))
        width = max(widths, key=lambda width: (widths[width], width), default=1)
        if width > 1 and (separator != " " or not fits or len(widths) == 1):
            fits.append((widths[width], separator, width))
    return max(fits, key=lambda fit: fit[0], default=(0, ",", 1))[1:]
