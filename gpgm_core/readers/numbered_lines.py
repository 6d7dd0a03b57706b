"""Lines that hold only words and a number, such as "Round 3" or "Run 2"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from gpgm_core.readers.birth_columns import role_of
from gpgm_core.readers.column_names import is_island, roles_named

_MAX_LENGTH = 120
_MIN_INDIVIDUALS = 2
_NUMBERED = re.compile(
    r"[^\w(]*+(?P<words>[^\W\d_]++(?:[ _][^\W\d_]++)*+)[\s:#=._]*+"
    r"(?P<number>\d{1,9})(?:\s*+(?:/|of)\s*+\d++)?[^\w()]*+"
)
_VARIABLE_OR_MEMBER = re.compile(
    r"(?i)[t-z]|arg|in|var|.*\b(?:rank|candidate|member|child|elite|best|no|nr|size|depth|line)"
)


class NumberedLine(NamedTuple):
    words: str
    number: int


def numbered(line: str) -> NumberedLine | None:
    """Return a line's words and number, if it holds nothing else but decoration."""
    match = _NUMBERED.fullmatch(line) if len(line) <= _MAX_LENGTH else None
    return NumberedLine(match["words"], int(match["number"])) if match else None


def opening_words(head: Sequence[str]) -> set[str]:
    """Return the words of the numbered lines above the first call that might be headings."""
    candidates = set()
    for line in head:
        found = numbered(line)
        if found is None and "(" in line and not line.startswith("#"):
            break
        if found is not None and _may_name_a_generation(found.words):
            candidates.add(found.words)
    return {words for words in candidates if not _is_in_a_program(words, head)}


def heading_words(lines: Iterable[str], candidates: set[str]) -> str | None:
    """Return the words that recur with an evenly rising number, and individuals between."""
    numbers = defaultdict(list)
    positions = defaultdict(list)
    other_lines = 0
    for line in lines:
        found = numbered(line)
        if found is None:
            other_lines += any(map(str.isalnum, line))
        elif found.words in candidates:
            numbers[found.words].append(found.number)
            positions[found.words].append(other_lines)
        else:
            other_lines += 1
    for words, values in numbers.items():
        gaps = [later - earlier for earlier, later in pairwise(positions[words])]
        if _rises_evenly(values) and min(gaps) >= _MIN_INDIVIDUALS:
            return words
    return None


def _rises_evenly(values: Sequence[int]) -> bool:
    """Allow the numbers to start again, and the last step to be short."""
    steps = [later - earlier for earlier, later in pairwise(values) if later != values[0]]
    return bool(steps) and min(steps) > 0 and len(set(steps[:-1])) <= 2


def _may_name_a_generation(words: str) -> bool:
    last = words.split()[-1]
    has_other_role = roles_named([last]) - {"generation"} or role_of(last) or is_island(last)
    return not has_other_role and not _VARIABLE_OR_MEMBER.fullmatch(words)


def _is_in_a_program(words: str, head: Sequence[str]) -> bool:
    """Say whether the words and a number are a variable, as "F1" is beside "add(F2, 1)"."""
    name = re.compile(rf"\b{re.escape(words)}[ _]?\d")
    return any(name.search(line) and numbered(line) is None for line in head)
