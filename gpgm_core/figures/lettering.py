"""Fitting a label to a disc. A label is cut short rather than made too small to read."""

import unicodedata
from functools import lru_cache

from gpgm_core.errors import shortened

SMALLEST_FONT = 9  # in pixels

# These are shares of a disc's diameter.
_LARGEST_FONT = 0.56
_USUAL_WIDTH = 0.84
_GREATEST_WIDTH = 1.2  # A label may cross the rim, but must not reach the next disc.

_LONGEST_LABEL = 8
_SHORTEST_CUT_LABEL = 2  # with its ellipsis

# These are shares of the font's size.
_USUAL_LETTER = 0.62
_LETTER_WIDTHS = {
    **dict.fromkeys("fijlrtI.,:;'|!-()/ ", 0.35),
    **dict.fromkeys("cksvxyz*_", 0.54),
    **dict.fromkeys("#+<=>≥−", 0.8),
    **dict.fromkeys("mwMW%@…", 0.95),
}


@lru_cache(maxsize=4096)
def font_size(label: str, diameter: float, least_font: float = SMALLEST_FONT) -> float:
    """Return the size at which to write a label on a disc."""
    fitting = _USUAL_WIDTH * diameter / max(_width(label), _USUAL_LETTER)
    size = min(fitting, _LARGEST_FONT * diameter)
    return max(round(size, 1), least_font)


@lru_cache(maxsize=4096)
def fitted(label: str, diameter: float, least_font: float = SMALLEST_FONT) -> str:
    """Return as much of a label as can be read on a disc, which may be nothing.

    >>> [fitted("pressure", diameter) for diameter in (34, 20, 9)]
    ['pressure', 'pre…', '']
    """
    if diameter < least_font:
        return ""
    lengths = range(_LONGEST_LABEL, _SHORTEST_CUT_LABEL - 1, -1)
    candidates = [shortened(label, letters) for letters in lengths]
    if label.strip("#<>%").isdecimal():  # A part of a whole number would read as another one.
        candidates = [label]
    for candidate in candidates:
        if _width(candidate) * least_font <= _GREATEST_WIDTH * diameter:
            return candidate
    return ""


def _width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        return 1
    return _LETTER_WIDTHS.get(letter, _USUAL_LETTER)
