"""Whether a data table is plausible as it was read: its first rows, and each of its columns."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum, auto

from gpgm_core.errors import GpgmError
from gpgm_core.readers.numbers import is_missing, is_number, to_number

MAX_DECLARED_STATES = 999
FEW_VALUES = 10  # So many different numbers may always be labels.

_MANY_VALUES = 50
_SHARE_OF_NUMBERS = 0.9  # in a column of measurements
_FEWEST_ROWS_UNDER_COUNTS = 8
_FEWEST_NUMBERED_ROWS = 10  # unless the column's name says what it is
# Names of row numbers, such as rownames, No., patient_id and userID, or R's "...1".
_IDENTIFIER = re.compile(
    r"(?i:row[ ._]?(names?|num(ber)?|no)?|index|idx|obs|no\.?|nr\.?|#|(.*[ ._])?id|unnamed: 0)"
    r"|.*[a-z]I[dD]|\.\.\.1"
)
# Names of variables that may well count up.
_QUANTITY = re.compile(r"[a-z]_?\d*|time|step|year|month|week|day|hour|age|column\d+", re.I)
# Categories such as 4+, 5more and <3.
_OPEN_CATEGORY = re.compile(r"\d+[ -]?(\+|plus|(or[ -]?)?more)|[<>≤≥]=? ?\d+|more|none", re.I)


class Verdict(Enum):
    """How sure it is that a row or a column is what a check looks for."""

    NO = auto()
    PERHAPS = auto()
    YES = auto()


def is_data_row(first: Sequence[str], below: Sequence[Sequence[str]]) -> Verdict:
    """Judge whether a table's first row is a case like those below, rather than a header."""
    if _counts_up(first, 0) or (len(first) > 2 and _counts_up(first, 1)):
        return Verdict.NO  # These are the numbers that pandas and others give to unnamed columns.
    others = [row for row in below if row != first]
    alike = []
    unlike = []
    numeric_columns = 0
    for index, cell in enumerate(first):
        column = {row[index] for row in others if index < len(row)}
        known = [value for value in column if not is_missing(value, among_numbers=True)]
        holds_numbers = bool(known) and all(map(is_number, known))
        numeric_columns += holds_numbers
        if cell and cell in column:
            alike.append(cell)
        elif is_missing(cell):
            continue
        elif holds_numbers and not is_number(cell):
            return Verdict.NO
        elif holds_numbers and (not _is_whole(cell) or _is_near(cell, known)):
            alike.append(cell)
        else:
            unlike.append(cell)

    numbers = [cell for cell in first if is_number(cell)]
    only_numbers = len(numbers) == len(first) == numeric_columns
    if only_numbers and len(alike) < len(unlike):
        return Verdict.PERHAPS
    if not alike:
        return Verdict.NO
    if not unlike or (len(numbers) == len(first) and len(alike) >= len(unlike)):
        return Verdict.YES
    if len(numbers) > 1 and _counts_up(numbers, 0):
        return Verdict.NO
    has_repeats = len(set(alike)) < len(alike)
    if has_repeats or len(alike) > 2 * len(unlike):
        return Verdict.YES
    return Verdict.PERHAPS if len(alike) >= len(unlike) else Verdict.NO


def can_count_states(count: str, labels: Collection[str]) -> bool:
    """Say whether a cell could be the number of states of a column with these distinct labels."""
    is_small_number = count.isdecimal() and len(count) <= len(str(MAX_DECLARED_STATES))
    return is_small_number and max(len(labels), 1) <= int(count)


def is_count_row(
    counts: Sequence[str], labels: Sequence[set[str]], rows: int, is_expected: bool
) -> Verdict:
    """Judge whether a row gives each column's number of states, as GOBNILP's second row does.

    ``labels`` are those of the ``rows`` below it. A count of n is no label among 0 to n - 1.
    """
    if not rows or not all(map(can_count_states, counts, labels)):
        return Verdict.NO
    pairs = list(zip(counts, labels, strict=True))
    stands_out = [count not in seen for count, seen in pairs]
    if is_expected and all(stands_out):
        return Verdict.YES
    if is_expected:
        return Verdict.PERHAPS if any(stands_out) else Verdict.NO
    exact = sum(int(count) == len(seen) for count, seen in pairs)
    is_telling = rows >= _FEWEST_ROWS_UNDER_COUNTS and len(pairs) > 1
    fits = is_telling and all(stands_out) and exact > len(pairs) / 2
    return Verdict.PERHAPS if fits else Verdict.NO


def numbers_rows(name: str, cells: Sequence[str], is_first: bool) -> Verdict:
    """Judge whether a column only numbers the rows. A variable such as x may count up too."""
    if len(cells) < 3 or not cells[0].isdecimal():
        return Verdict.NO
    counts_up = _counts_up(cells, 0) or _counts_up(cells, 1)
    if _IDENTIFIER.fullmatch(name):
        is_distinct = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        is_long = len(cells) >= _FEWEST_NUMBERED_ROWS
        return Verdict.YES if counts_up or (is_distinct and is_long) else Verdict.NO
    if not counts_up or not is_first or len(cells) < _FEWEST_NUMBERED_ROWS:
        return Verdict.NO
    is_quantity = _QUANTITY.fullmatch(name) and name not in ("X", "column1")  # R's row names are X.
    return Verdict.NO if is_quantity else Verdict.PERHAPS


def are_measurements(cells: Sequence[str]) -> bool:
    """Say whether a column holds numbers that are too varied to be labels."""
    numbers = [cell for cell in set(cells) if is_number(cell)]
    if len(numbers) <= FEW_VALUES:
        return False
    counts = Counter(cells)
    known = [cell for cell in counts if not is_missing(cell, among_numbers=True)]
    rows = sum(counts[cell] for cell in known)
    if sum(counts[cell] for cell in numbers) < _SHARE_OF_NUMBERS * rows:
        return False
    return len(numbers) > min(rows / 2, _MANY_VALUES) or not all(map(_is_whole, numbers))


def are_categories(numbers: Collection[str], texts: Counter[str]) -> bool:
    """Say whether a few texts among numbers are categories, as in 2, 3, 5more, and not typos."""
    if not texts or len(numbers) > FEW_VALUES or not all(map(_is_whole, numbers)):
        return False
    return all(count > 1 or _OPEN_CATEGORY.fullmatch(text) for text, count in texts.items())


def _counts_up(cells: Sequence[str], start: int) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").removeprefix("-").isdecimal()


def _is_near(cell: str, column: Collection[str]) -> bool:
    """Say whether a whole number is no further from a column's numbers than they are spread."""
    values = []
    for value in column:
        with suppress(GpgmError):
            values.append(to_number(value, "," if "," in value else "."))
    low = min(values, default=-math.inf)
    high = max(values, default=math.inf)
    spread = max(high - low, 1)
    return low - spread <= float(cell) <= high + spread
