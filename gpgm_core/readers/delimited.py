"""The rows of a CSV file and its relatives, as people and spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from gpgm_core.readers.text import MAX_LINE, FileError

Row = tuple[int, list[str]]
"""A line number and the cells that start on that line."""

_SEPARATORS = "\t;,| "
_SAMPLE_LINES = 200

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read_rows(name: object, lines: Iterable[str]) -> Iterator[Row]:
    """Yield the rows, header included, with stripped cells. Titles above the table and blank rows are skipped."""
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator, width = _shape(sample)
    started = False
    for number, cells in _split(name, chain(sample, lines), separator, strict=True):
        filled = sum(map(bool, cells))
        started = started or (filled >= min(width, 2) and not _is_remark(cells, width))
        if started and filled:
            yield number, cells


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def _is_remark(cells: list[str], width: int) -> bool:
    """A row that is only one cell short may be a header without a name for row numbers. Its reader refuses it."""
    short = width - _width(cells)
    return short > 1 or (short > 0 and (cells[0].startswith("#") or not cells[-1]))


def _split(name: object, lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Row]:
    lines = map(str.strip, lines) if separator == " " else (line.rstrip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = reader.line_num + 1
    except csv.Error:
        raise FileError(name, number, "a quoted cell is not closed, or text follows its closing quote") from None


def _shape(sample: list[str]) -> tuple[str, int]:
    """Return the separator that cuts most lines into the same number of cells, and that number.

    Spaces come last, as labels and programs hold them too: they must fit every line, and no other as many.
    """
    fits: list[tuple[int, str, int]] = []
    for separator in _SEPARATORS:
        widths = Counter(_width(cells) for _, cells in _split("", sample, separator) if any(cells))
        width = max(widths, key=lambda width: (widths[width], width), default=1)
        if width > 1 and (separator != " " or not fits or len(widths) == 1):
            fits.append((widths[width], separator, width))
    return max(fits, key=lambda fit: fit[0], default=(0, ",", 1))[1:]
