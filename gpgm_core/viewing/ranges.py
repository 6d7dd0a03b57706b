"""Lists of generations, in which a range such as 0-5 stands for all from 0 to 5."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from gpgm_core.settings import MAX_GENERATIONS

_MOST_LISTED = MAX_GENERATIONS + 1
_RANGE = re.compile(r"(\d+) *[-–] *(\d+)")
_NUMBER = re.compile(r"[+-]?\d+(\.0*)?")


def spelled_out(given: Any) -> Any:
    """Replace each range in a list by its numbers. A minus sign before a number is no range.

    >>> spelled_out(["0-2", "10", "-1"])
    [0, 1, 2, '10', '-1']
    """
    if isinstance(given, range):
        given = [given]
    if not isinstance(given, list | tuple):
        return given
    numbers: list[Any] = []
    for part in given:
        numbers += _members(part)[: _MOST_LISTED + 1]  # A huge range would fill the memory.
        if len(numbers) > _MOST_LISTED:
            raise ValueError(f"should list at most {_MOST_LISTED:,}")
    return numbers


def without_gaps(listed: Sequence[int], stored: Collection[int]) -> list[int]:
    """Leave out what lies inside a range and was not stored, as when a log has every fifth.

    >>> without_gaps([0, 1, 2, 3, 7], stored={0, 3})
    [0, 3, 7]
    """
    known = set(stored)
    kept = []
    for index, generation in enumerate(listed):
        neighbours = list(listed[max(index - 1, 0) : index + 2])
        is_inside_range = neighbours == [generation - 1, generation, generation + 1]
        if generation in known or not is_inside_range:
            kept.append(generation)
    return kept


def _members(part: Any) -> Sequence[Any]:
    if isinstance(part, range):
        return part
    if not isinstance(part, str) or _NUMBER.fullmatch(part.strip()):
        return [part]
    ends = _RANGE.fullmatch(part.strip())
    if ends is None:
        raise ValueError("should be whole numbers or ranges, as in 0-5,10")
    first, last = map(int, ends.groups())
    if first > last:
        raise ValueError(f"should have a range's lower end first, as in {last}-{first}")
    return range(first, last + 1)
