"""Measuring, wrapping and writing text on a sheet. Fonts are in points, and lengths in pixels."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure as Canvas

from gpgm_core.figures.marks import INK
from gpgm_core.figures.paper_fonts import letter_width
from gpgm_core.viewing.lengths import PIXELS_PER_POINT

# These are shares of the font's size.
_LINE_HEIGHT = 1.2
_BASELINE = 0.95  # below the top of the line

# These are control characters other than the line break, and what else XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Sheet(NamedTuple):
    """A canvas and its size. Places on it are measured from the top left."""

    canvas: Canvas
    width: float
    height: float

    def shares(self, x: float, y: float) -> tuple[float, float]:
        """Convert a place to shares of the sheet from the bottom left, as matplotlib has them."""
        return x / self.width, 1 - y / self.height

    def write(
        self,
        lines: Sequence[str],
        x: float,
        top: float,
        font: float,
        align: str = "center",
        ink: str = INK,
    ) -> None:
        for row, line in enumerate(lines):
            self._write_line(line, x, top + _baseline(row, font), size=font, ha=align, color=ink)

    def write_upwards(self, lines: Sequence[str], left: float, middle: float, font: float) -> None:
        turned = {"rotation": 90, "rotation_mode": "anchor"}
        for row, line in enumerate(lines):
            x = left + _baseline(row, font)
            self._write_line(line, x, middle, size=font, ha="center", color=INK, **turned)

    def _write_line(self, line: str, x: float, y: float, **style: Any) -> None:
        self.canvas.text(*self.shares(x, y), line, va="baseline", **style)


def printable(text: str) -> str:
    """Return a text with a visible stand-in for each character that cannot be drawn."""
    spaced = text.replace("\t", " ")
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", spaced)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def line_height(font: float) -> float:
    return _LINE_HEIGHT * font * PIXELS_PER_POINT


def text_width(line: str, font: float) -> float:
    return sum(map(letter_width, line)) * font * PIXELS_PER_POINT


def wrapped(text: str, width: float, font: float) -> list[str]:
    """Break a text into as few lines as fit a width, and make them about equally long."""
    lines: list[str] = []
    for paragraph in printable(text).splitlines():
        fewest = _filled(paragraph, width, font)
        if len(fewest) > 1:
            fewest = _evened(paragraph, fewest, width, font)
        lines += fewest
    return lines


def first_lines(lines: Sequence[str], most: int, width: float, font: float) -> list[str]:
    """Return at most this many lines. If there were more, the last ends in an ellipsis."""
    if len(lines) <= most:
        return list(lines)
    if most < 1:
        return []
    rest = " ".join(lines[most - 1 :])
    return [*lines[: most - 1], cut_to(f"{rest}…", width, font)]


def cut_to(line: str, width: float, font: float) -> str:
    """Return as much of a line as fits a width, with an ellipsis for the rest."""
    if text_width(line, font) <= width:
        return line
    letters = _letters_within(line, width - text_width("…", font), font)
    return line[:letters].rstrip() + "…"


def _baseline(row: int, font: float) -> float:
    return row * line_height(font) + _BASELINE * font * PIXELS_PER_POINT


def _filled(paragraph: str, width: float, font: float) -> list[str]:
    """Fill each line in turn. A word is broken only if it is longer than a line."""
    lines = []
    rest = paragraph
    while len(rest) > 1 and text_width(rest, font) > width:
        letters = max(_letters_within(rest, width, font), 1)
        end = _break_within(rest, letters)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, rest] if rest else lines


def _break_within(text: str, letters: int) -> int:
    """Return where to end a line. A number stays with the word before it, as in "program 7"."""
    spaces = [index for index, letter in enumerate(text[: letters + 1]) if index and letter == " "]
    for space in reversed(spaces[-2:]):
        if not (text[space - 1].isalpha() and text[space + 1 : space + 2].isdigit()):
            return space
    return spaces[-1] if spaces else letters


def _evened(paragraph: str, lines: list[str], width: float, font: float) -> list[str]:
    """Narrow the lines for as long as that adds no line and breaks no word."""
    longest_word = max(text_width(word, font) for word in paragraph.split(" "))
    for share in (0.6, 0.7, 0.8, 0.9):
        narrower = _filled(paragraph, share * width, font)
        if len(narrower) == len(lines) and longest_word <= share * width:
            return narrower
    return lines


def _letters_within(line: str, width: float, font: float) -> int:
    used = 0.0
    for count, letter in enumerate(line):
        used += text_width(letter, font)
        if used > width:
            return count
    return len(line)
