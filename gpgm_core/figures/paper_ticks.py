"""Choosing as many ticks for an axis as there is room to label."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from gpgm_core.figures.marks import Axis
from gpgm_core.figures.paper_text import one_line

_MOST_TICKS = 9
_TOLERANCE = 1e-9  # as a share of the axis
_PLAIN_NUMBERS = (1e-4, 1e7)  # Others are written with an exponent.
_MOST_DIGITS = 16
_LOG_DIGITS = ((1, 2, 5), (1, 3), (1,))
_LEAST_LOG_TICKS = 3  # An axis too short for these gets evenly spaced values.

_Marks = Sequence[tuple[float, str]]


class Tick(NamedTuple):
    """A value, its label, and its share of the way along the axis."""

    value: float
    label: str
    share: float


def ticks_for(
    axis: Axis, limits: tuple[float, float], length: float, room: Callable[[str], float]
) -> list[Tick]:
    """Return the most ticks whose labels keep apart. ``room`` is what a label takes of the axis."""
    ticks: list[Tick] = []
    for marks in _choices(axis, min(limits), max(limits)):
        ticks = visible_ticks(marks, axis, limits) or ticks
        if ticks and _keep_apart(ticks, length, room):
            return ticks
    for stride in range(2, len(ticks) + 1):
        if _keep_apart(ticks[::stride], length, room):
            return ticks[::stride]
    return ticks


def visible_ticks(marks: _Marks, axis: Axis, limits: tuple[float, float]) -> list[Tick]:
    scaled = math.log10 if axis.log else float
    start, end = map(scaled, limits)
    ticks = []
    for value, label in marks:
        share = (scaled(value) - start) / (end - start)
        if -_TOLERANCE <= share <= 1 + _TOLERANCE:
            ticks.append(Tick(value, one_line(label), share))
    return ticks


def _keep_apart(ticks: list[Tick], length: float, room: Callable[[str], float]) -> bool:
    return all(
        abs(second.share - first.share) * length >= (room(first.label) + room(second.label)) / 2
        for first, second in pairwise(ticks)
    )


def _choices(axis: Axis, low: float, high: float) -> Iterator[_Marks]:
    """Yield ever fewer places for ticks, with their labels."""
    if any(low <= place <= high for place, _ in axis.ticks) or axis.is_nominal:
        yield axis.ticks
    elif axis.log and len(_round_values(low, high, _LOG_DIGITS[0])) >= _LEAST_LOG_TICKS:
        for values in _log_choices(low, high):
            yield [(value, _round_label(value)) for value in values]
    else:
        for bins in range(_MOST_TICKS - 1, 1, -1):
            least = 1 if axis.whole else 2
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=axis.whole, min_n_ticks=least)
            even = [float(value) for value in locator.tick_values(low, high)]
            yield [mark for mark in _labelled(even) if mark[0] > 0 or not axis.log]


def _log_choices(low: float, high: float) -> Iterator[list[float]]:
    for digits in _LOG_DIGITS:
        values = _round_values(low, high, digits)
        if 2 <= len(values) <= _MOST_TICKS:
            yield values
    powers = _round_values(low, high, (1,))
    for stride in (2, 3, 5, 10, 20, 50, 100):
        values = [power for power in powers if round(math.log10(power)) % stride == 0]
        if 2 <= len(values) <= _MOST_TICKS:
            yield values


def _round_values(low: float, high: float, digits: Sequence[int]) -> list[float]:
    """Return those of these digits times a power of ten that lie in a range."""
    exponents = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    values = [float(f"{digit}e{exponent}") for exponent in exponents for digit in digits]
    return [value for value in values if low <= value <= high]


def _labelled(values: list[float]) -> _Marks:
    """Write evenly spaced values with just the digits that tell them apart."""
    step = values[1] - values[0]
    last_digit = math.floor(math.log10(step) + 0.01)
    largest = max(map(abs, values))
    least, most = _PLAIN_NUMBERS
    marks = []
    for value in values:
        if abs(value) < step / 2:
            marks.append((0.0, "0"))
        elif least <= largest < most:
            marks.append((value, f"{value:,.{max(-last_digit, 0)}f}".replace("-", "−")))
        else:
            decimals = math.floor(math.log10(abs(value))) - last_digit
            marks.append((value, _with_exponent(value, decimals)))
    return marks


def _round_label(value: float) -> str:
    least, most = _PLAIN_NUMBERS
    return f"{value:,.10g}" if least <= value < most else _with_exponent(value, 0)


def _with_exponent(value: float, decimals: int) -> str:
    digits, exponent = f"{value:.{min(max(decimals, 0), _MOST_DIGITS)}e}".split("e")
    return f"{digits}e{int(exponent)}".replace("-", "−")
