"""A table's headers and numbers as a reader wants them, for LaTeX and for reports."""

import math
import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from gpgm_core.analysis.tables import UsersName

USUAL_DIGITS = 3  # significant ones
_WRITTEN_OUT = range(-3, 6)  # A number of another magnitude is given in powers of ten.
_LEAST_GROUPED = 10_000  # From here on, thousands are set apart.

_HEADERS = {
    "a12": "A12",
    "p": "p",
    "p_holm": "Holm's p",
    "z": "z",
    "sd": "SD",
    "id": "ID",
    "r_hat": "R-hat",
    "log_likelihood": "Log-likelihood",
    "best_log_likelihood": "Best log-likelihood",
    "mean_log_likelihood": "Mean log-likelihood",
}
_POSITION = re.compile(r"n(\d+)")
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]+")


class Rounded(NamedTuple):
    """A number as it is printed: its digits, with any sign, and any power of ten."""

    digits: str
    power: int | None = None

    def __str__(self) -> str:
        if self.power is None:
            return self.digits
        raised = str(self.power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{self.digits}×10{raised}"


def header_of(name: str) -> str:
    """Turn a column's name into words. A user's own name, symbol or label stays as it is.

    >>> [header_of(name) for name in ("best_fitness", "n7", "P(class_0)")]
    ['Best fitness', 'Position 7', 'P(class_0)']
    """
    if isinstance(name, UsersName):
        return name
    if name in _HEADERS:
        return _HEADERS[name]
    position = _POSITION.fullmatch(name)
    if position:
        return f"Position {position[1]}"
    if _PLAIN_NAME.fullmatch(name):
        return name.replace("_", " ").capitalize()
    return name


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def readable(column: Sequence[Any], digits: int = USUAL_DIGITS) -> list[Rounded | str]:
    """Round a column's numbers, and turn its other cells into text. A missing one is empty.

    >>> [str(cell) for cell in readable([0.23034, -2.1172, None, True])]
    ['0.230', '−2.117', '', 'yes']
    >>> [str(cell) for cell in readable([0.5, 0.000012345, 123456.7, math.inf])]
    ['0.500', '1.23×10⁻⁵', '123,457', '∞']
    """
    decimals = _shared_decimals([value for value in column if is_number(value)], digits)
    return [_cell(value, decimals, digits) for value in column]


def _shared_decimals(numbers: list[Any], digits: int) -> int | None:
    """Return the decimals that suit all these numbers, or None if each needs its own."""
    finite = [number for number in numbers if math.isfinite(number)]
    if all(number == round(number) for number in finite):
        return 0
    magnitudes = [_magnitude(number, digits) for number in finite if number]
    if max(magnitudes) - min(magnitudes) > 1 or min(magnitudes) not in _WRITTEN_OUT:
        return None
    return _decimals_at(min(magnitudes), digits)


def _cell(value: Any, decimals: int | None, digits: int) -> Rounded | str:
    if value is None:
        return ""
    if isinstance(value, Rounded | str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not is_number(value):
        return str(value)
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return Rounded("∞" if value > 0 else "−∞")
    if value == 0:
        return Rounded(f"{0:.{decimals or 0}f}")
    return _rounded(value, decimals, digits)


def _rounded(value: Any, decimals: int | None, digits: int) -> Rounded:
    magnitude = _magnitude(value, digits)
    if magnitude not in _WRITTEN_OUT and not isinstance(value, Integral):
        text, _, _power = f"{value:.{digits - 1}e}".partition("e")
        return Rounded(text.replace("-", "−"), magnitude)

    if decimals is None:
        decimals = 0 if isinstance(value, Integral) else _decimals_at(magnitude, digits)
    grouping = "," if abs(value) >= _LEAST_GROUPED else ""
    is_count = isinstance(value, Integral) and not decimals  # A float could not hold every one.
    text = format(value, f"{grouping}d" if is_count else f"{grouping}.{decimals}f")
    return Rounded(text.replace("-", "−"))


def _magnitude(number: float, digits: int) -> int:
    """Return the power of ten of a number's first digit, once it is rounded."""
    _, _, power = f"{number:.{digits - 1}e}".partition("e")
    return int(power)


def _decimals_at(magnitude: int, digits: int) -> int:
    return max(0, digits - 1 - magnitude)
