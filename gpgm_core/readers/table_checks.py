"""Whether a data table is plausible as it was read: its first rows, and each of its columns."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise

from gpgm_core.errors import GpgmError
from gpgm_core.readers.numbers import is_missing, is_number, to_number
from gpgm_core.settings import MAX_CLASSES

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
# Names that say so only above a first column that counts up. R calls its row names X.
_COUNTER = re.compile(r"(?i:n|num(ber)?|case|observation|record)|X|column1")
# Words that a remark has, and a list of names seldom does.
_PROSE = re.compile(r"\b(an?|the|by|of|for|from|with|on|at|in|is|are|and) \w\w|[:.!]( |$)| \d+\b")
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
    others = [row for row in below if row != first]
    if _counts_up(first, 0) or (len(first) > 2 and _counts_up(first, 1)):
        # These are the numbers that pandas and others give to unnamed columns.
        recur = [cell in _column(others, index) for index, cell in enumerate(first)]
        return Verdict.PERHAPS if all(recur) else Verdict.NO
    alike = []
    unlike = []
    numeric_columns = 0
    has_new_label = False
    for index, cell in enumerate(first):
        column = _column(others, index)
        known = [value for value in column if not is_missing(value, among_numbers=True)]
        holds_numbers = bool(known) and all(map(is_number, known))
        numeric_columns += holds_numbers
        if cell and cell in column:
            alike.append(cell)
        elif is_missing(cell):
            continue
        elif holds_numbers and not is_number(cell):
            return Verdict.NO
        elif holds_numbers and _is_near(cell, known):
            alike.append(cell)
        else:
            unlike.append(cell)
            labels_recur = min(column.values(), default=0) > 1
            has_new_label = has_new_label or (labels_recur and not holds_numbers)

    numbers = [cell for cell in first if is_number(cell)]
    only_numbers = len(numbers) == len(first) == numeric_columns
    if only_numbers and len(alike) < len(unlike):
        return Verdict.PERHAPS
    if not alike:
        return Verdict.NO
    may_be_names = has_new_label or _is_series(numbers or first)
    if not unlike or (len(numbers) == len(first) and len(alike) >= len(unlike)):
        return Verdict.PERHAPS if may_be_names else Verdict.YES
    if len(numbers) > 1 and _counts_up(numbers, 0):
        return Verdict.NO
    has_repeats = len(set(alike)) < len(alike)
    if has_repeats or (len(alike) > 2 * len(unlike) and not may_be_names):
        return Verdict.YES
    return Verdict.PERHAPS if len(alike) >= len(unlike) else Verdict.NO


def is_remark(comment: str) -> bool:
    """Say whether a comment reads like a phrase, rather than like the names of columns."""
    return bool(_PROSE.search(comment))


def is_prose(columns: Mapping[str, Sequence[str]]) -> bool:
    """Say whether a table is only phrases: it has no number, and no column repeats a label."""
    for cells in columns.values():
        if len(set(cells)) < len(cells) or any(map(is_number, cells)):
            return False
    return any(" " in text for name, cells in columns.items() for text in (name, *cells))


def is_size_row(first: Sequence[str], rows: int) -> bool:
    """Say whether a row gives the numbers of cases and features, and then the classes' names."""
    sizes = [str(rows), str(len(first) - 1)]
    return len(first) > 2 and list(first[:2]) == sizes and not any(map(is_number, first[2:]))


def is_unit_row(columns: Collection[Sequence[str]]) -> bool:
    """Say whether the first cells hold no number, and several are words above only numbers."""
    if any(is_number(cells[0]) for cells in columns):
        return False
    units = 0
    for cells in columns:
        if is_missing(cells[0], among_numbers=True) or _OPEN_CATEGORY.fullmatch(cells[0]):
            continue
        known = {cell for cell in set(cells[1:]) if not is_missing(cell, among_numbers=True)}
        units += len(known) > 1 and all(map(is_number, known))
    return units > 1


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


def numbers_rows(name: str, cells: Sequence[str], is_first: bool, is_fitted: bool) -> Verdict:
    """Judge whether a column only numbers the rows. A formula's variable may count up too."""
    if len(cells) < 3 or not cells[0].isdecimal():
        return Verdict.NO
    counts_up = _counts_up(cells, 0) or _counts_up(cells, 1)
    if _IDENTIFIER.fullmatch(name):
        is_distinct = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        is_long = len(cells) >= _FEWEST_NUMBERED_ROWS
        return Verdict.YES if counts_up or (is_distinct and is_long) else Verdict.NO
    if not counts_up or not is_first or len(cells) < _FEWEST_NUMBERED_ROWS:
        return Verdict.NO
    if _COUNTER.fullmatch(name) and not is_fitted:
        return Verdict.YES
    is_variable = is_fitted and _QUANTITY.fullmatch(name) and name not in ("X", "column1")
    return Verdict.NO if is_variable else Verdict.PERHAPS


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


def are_too_many_classes(distinct: int, rows: int) -> bool:
    """Say whether a target with so many different numbers is taken for a number."""
    return distinct > MAX_CLASSES or distinct > max(FEW_VALUES, rows / 2)


def are_categories(numbers: Collection[str], texts: Counter[str]) -> bool:
    """Say whether a few texts among numbers are categories, as in 2, 3, 5more, and not typos."""
    if not texts or len(numbers) > FEW_VALUES or not all(map(_is_whole, numbers)):
        return False
    return all(count > 1 or _OPEN_CATEGORY.fullmatch(text) for text, count in texts.items())


def _column(rows: Sequence[Sequence[str]], index: int) -> Counter[str]:
    return Counter(row[index] for row in rows if index < len(row))


def _is_series(cells: Sequence[str]) -> bool:
    """Say whether three or more cells rise evenly, as 2019, 2020, 2021 and A, B, C do."""
    if all(len(cell) == 1 and cell.isalpha() for cell in cells):
        return len(cells) > 2 and all(ord(b) - ord(a) == 1 for a, b in pairwise(cells))
    values = _values(cells)
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return len(values) > 2 and len(steps) == 1 and min(steps) > 0


def _values(cells: Collection[str]) -> list[float]:
    """Return the numbers among some cells, whichever their decimal mark."""
    values = []
    for cell in cells:
        with suppress(GpgmError):
            values.append(to_number(cell, "," if "," in cell else "."))
    return values


def _counts_up(cells: Sequence[str], start: int) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").removeprefix("-").isdecimal()


def _is_near(cell: str, column: Collection[str]) -> bool:
    """Say whether a number is no further from a column's numbers than they are spread."""
    values = _values(column)
    low = min(values, default=-math.inf)
    high = max(values, default=math.inf)
    spread = max(high - low, 1)
    return all(low - spread <= value <= high + spread for value in _values([cell]))
