"""The rows of a CSV file and its relatives, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from gpgm_core.readers.text import MAX_LINE, FileError

Row = tuple[int, list[str]]
"""A line number and the cells that start on that line. Plain pairs are the fastest to make."""

HEAD_LINES = 200
"""How many lines at the top of a file decide how all of it is read."""

_SEPARATORS = "\t;,| "  # In order of preference.
_SEPARATORS_INSIDE_PROGRAMS = (" ", ",")
_OPERATOR = re.compile(r"[-+*/%^<>=!&|]{1,2}|and|or")
_FENCE = "```"
_MARKDOWN_RULER_CELL = re.compile(r"\s*(:-+:?|-+:|-{3,})\s*")
_ONE_COLUMN_FROM_R = re.compile(r'"[^"]+"\n"1"[ \t,;]')

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


class _Shape(NamedTuple):
    """What separates the cells of a table, and how many cells most of its rows have."""

    separator: str
    width: int


def read_rows(name: object, lines: Iterable[str], holds_programs: bool = False) -> Iterator[Row]:
    """Yield the rows, header included, with stripped cells.

    Blank rows, Markdown's fences and ruler, and the titles above the table are skipped. If the
    table holds programs, they stay whole even where they were printed without quotes, and titles
    are left to the caller. A header may be one cell short, as R writes it above row names.
    """
    lines = iter(lines)
    head = ["\n" if line.startswith(_FENCE) else line for line in islice(lines, HEAD_LINES)]
    ruler = _find_markdown_ruler(head)
    separators = _SEPARATORS
    if ruler is not None:
        head[ruler] = "\n"
        head = [_without_borders(line) for line in head]
        lines = map(_without_borders, lines)
        separators = "|"
    separator, width = _find_shape(head, separators, holds_programs)
    starts_with_header = _ONE_COLUMN_FROM_R.match("".join(head[:2]))
    skipping_titles = not holds_programs and not starts_with_header
    for line, cells in _split(name, chain(head, lines), separator, strict=True):
        if len(cells) == 1 and cells[0] == _FENCE:
            continue
        if holds_programs and (len(cells) != width or line <= HEAD_LINES):
            cells = _rejoined(cells, separator)
        if skipping_titles and _is_title(cells, width):
            continue
        skipping_titles = False
        if any(cells):
            yield line, cells


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _find_markdown_ruler(head: list[str]) -> int | None:
    """Return the index of a line such as ``|---|--:|``, if it is the second line with bars."""
    with_bars = [index for index, line in enumerate(head) if "|" in line]
    if len(with_bars) < 2:
        return None
    cells = _without_borders(head[with_bars[1]]).split("|")
    if all(map(_MARKDOWN_RULER_CELL.fullmatch, cells)):
        return with_bars[1]
    return None


def _without_borders(line: str) -> str:
    return line.strip().removeprefix("|").removesuffix("|") + "\n"


def _split(
    name: object, lines: Iterable[str], separator: str, strict: bool = False
) -> Iterator[Row]:
    trimmed: Iterable[str]
    if separator == " ":
        trimmed = map(str.strip, lines)
    else:
        trimmed = (line.rstrip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=strict)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, [cell.strip() for cell in cells]
            line_number = reader.line_num + 1
    except csv.Error:
        cause = "a quoted cell is not closed, or text follows its closing quote"
        raise FileError(name, line_number, cause) from None


def _rejoined(cells: list[str], separator: str) -> list[str]:
    """Undo the cuts inside brackets and, for spaces, around operators."""
    if separator not in _SEPARATORS_INSIDE_PROGRAMS:
        return cells
    groups: list[list[str]] = []
    open_brackets = 0
    follows_operator = False
    for cell in cells:
        is_operator = separator == " " and bool(groups) and bool(_OPERATOR.fullmatch(cell))
        if open_brackets > 0 or is_operator or follows_operator:
            groups[-1].append(cell)
        else:
            groups.append([cell])
        open_brackets += cell.count("(") - cell.count(")")
        if open_brackets < 0:
            open_brackets = 0
        follows_operator = is_operator
    if len(groups) == len(cells):
        return cells
    return [separator.join(group) for group in groups]


def _used_width(cells: list[str]) -> int:
    """Count the cells up to the last that is not empty."""
    width = len(cells)
    while width > 0 and not cells[width - 1]:
        width -= 1
    return width


def _is_title(cells: list[str], width: int) -> bool:
    """Say whether a row above the table is a title or a remark, rather than the header."""
    if count_filled(cells) < min(width, 2):
        return True
    cells_short = width - _used_width(cells)
    if cells_short == 1:
        # This may be a header without a name for the row names, as R writes it.
        return cells[0].startswith("#") or not cells[-1]
    return cells_short > 1


def _find_shape(head: list[str], separators: str, holds_programs: bool) -> _Shape:
    """Find the separator that cuts the most lines into the same number of cells.

    Labels and programs hold spaces too. So if another separator fits at all, spaces win only by
    fitting every line, and more lines than it does.
    """
    separator_of_one_column = "," if "," in separators else separators[0]
    best = _Shape(separator_of_one_column, 1)
    best_rows = 0
    for separator in separators:
        rows_by_width = _count_widths(head, separator, holds_programs)
        if not rows_by_width:
            continue
        rows = max(rows_by_width.values())
        width = max(width for width, count in rows_by_width.items() if count == rows)
        fits_every_line = len(rows_by_width) == 1
        if separator == " " and best_rows > 0 and not fits_every_line:
            continue
        if width > 1 and rows > best_rows:
            best = _Shape(separator, width)
            best_rows = rows
    return best


def _count_widths(head: list[str], separator: str, holds_programs: bool) -> Counter[int]:
    """Count the rows of each width that a separator gives."""
    rows_by_width: Counter[int] = Counter()
    for _, cells in _split("", head, separator):
        if holds_programs:
            cells = _rejoined(cells, separator)
        if any(cells):
            rows_by_width[_used_width(cells)] += 1
    return rows_by_width
