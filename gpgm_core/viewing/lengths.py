"""The units in which the size of a figure and of its text may be given."""

import re
from typing import Any

PIXELS_PER_INCH = 96
PIXELS_PER_POINT = PIXELS_PER_INCH / 72

LEAST_FONT = 6
"""No exported text is smaller, in points."""

# These are in pixels.
LEAST_WIDTH = 150
LEAST_HEIGHT = 110
LONGEST_SIDE = 5000

_PIXELS_PER_UNIT = {
    "cm": PIXELS_PER_INCH / 2.54,
    "mm": PIXELS_PER_INCH / 25.4,
    "in": PIXELS_PER_INCH,
    "pt": PIXELS_PER_POINT,
}
_LENGTH = re.compile(r"(\d+[.,]?\d*|\.\d+) *(cm|mm|in|pt)")


def side_in_pixels(least: int, given: Any) -> float | None:
    """Read a width or a height, which is a whole number of pixels or has a unit.

    >>> [side_in_pixels(150, given) for given in ("320", "2.5in", "180 pt")]
    [320, 240.0, 240.0]
    """
    if given is None:
        return None
    pixels = given if isinstance(given, float) else _pixels(str(given).strip().lower())
    if not least <= pixels <= LONGEST_SIDE:
        centimetre = _PIXELS_PER_UNIT["cm"]
        in_centimetres = f"{least / centimetre:.0f}cm to {LONGEST_SIDE / centimetre:.0f}cm"
        raise ValueError(
            f"should be from {least} to {LONGEST_SIDE:,} pixels, or from {in_centimetres}"
        )
    return pixels


def without_points(given: Any) -> Any:
    """Let a font's size be written as in 8pt."""
    return given.strip().removesuffix("pt") if isinstance(given, str) else given


def _pixels(text: str) -> float:
    length = _LENGTH.fullmatch(text)
    if length:
        number, unit = length.groups()
        return float(number.replace(",", ".")) * _PIXELS_PER_UNIT[unit]
    whole = re.fullmatch(r"([+-]?\d{1,18})(\.0*)? *(px)?", text)
    if whole:
        return int(whole[1])
    raise ValueError(
        "should be a whole number of pixels, or a length such as 8.5cm, 85mm, 3.3in or 240pt"
    )
