"""Rows whose cells are all empty, which keep their place in a table to predict for."""

from collections.abc import Iterable

_SEPARATORS = "\t,;|"


def blank_rows(lines: Iterable[str], filled: list[int], width: int) -> list[int]:
    """Return the lines of the blank rows between those that start on the ``filled`` lines.

    A line without separators is a row only in a table of one column.
    """
    starts = set(filled)
    blank = []
    quotes = 0
    for number, line in enumerate(lines, 1):
        if number in starts:
            quotes = 0
        is_in_cell = quotes % 2 == 1
        quotes += line.count('"')
        if is_in_cell or number in starts or not filled[0] < number < filled[-1]:
            continue
        is_row = width == 1 or any(separator in line for separator in _SEPARATORS)
        if is_row and not line.strip(_SEPARATORS + ' "\r\n'):
            blank.append(number)
    return blank
