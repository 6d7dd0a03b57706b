"""The foot of a figure: its keys, then its remarks, and then its caption."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.lines import Line2D

from gpgm_core.figures.marks import INK, MUTED, REMARK, Key, Stroke
from gpgm_core.figures.paper_marks import line_style
from gpgm_core.figures.paper_text import Sheet, line_height, text_width, wrapped
from gpgm_core.viewing.lengths import PIXELS_PER_POINT

# These are shares of the font's size.
_LINE_SAMPLE = 2.1
_DOT_SAMPLE = 0.8
_SAMPLE_GAP = 0.45
_KEY_GAP = 1.1
_ROW_GAP = 0.15


class _Entry(NamedTuple):
    """A sample, if there is a ``look``, and the text that starts ``indent`` to the right of it."""

    look: Stroke | str | None
    lines: list[str]
    indent: float
    width: float
    ink: str


_Row = list[tuple[float, _Entry]]
"""Entries, each with its distance from the left of the legend."""


class Legend(NamedTuple):
    rows: list[_Row]
    font: float

    @property
    def height(self) -> float:
        return sum(_row_height(row, self.font) for row in self.rows)


def legend_of(keys: Sequence[Key], caption: str, width: float, font: float) -> Legend:
    """Set the entries in as few rows as fit the width."""
    gap = _KEY_GAP * font * PIXELS_PER_POINT
    samples = [_key(label, look, width, font) for label, look in keys if look != REMARK]
    remarks = [_text(label, MUTED, width, font) for label, look in keys if look == REMARK]
    captions = [_text(caption, INK, width, font)] if caption else []

    flowing = _flowing(samples, width, gap)
    rows = _centred(_in_columns(samples, len(flowing), width, gap) or flowing, width)
    for row in [*_flowing(remarks, width, 2 * gap), *_flowing(captions, width, gap)]:
        rows += _centred([row], width)
    return Legend(rows, font)


def draw_legend(sheet: Sheet, legend: Legend, left: float, top: float) -> None:
    font = legend.font
    for row in legend.rows:
        for offset, entry in row:
            x = left + offset
            if entry.look is None:
                sheet.write(entry.lines, x + entry.width / 2, top, font, ink=entry.ink)
            else:
                _draw_sample(sheet, entry.look, x, top + line_height(font) / 2, font)
                sheet.write(entry.lines, x + entry.indent, top, font, "left")
        top += _row_height(row, font)


def _key(label: str, look: Stroke | str, width: float, font: float) -> _Entry:
    sample = _LINE_SAMPLE if isinstance(look, Stroke) else _DOT_SAMPLE
    indent = (sample + _SAMPLE_GAP) * font * PIXELS_PER_POINT
    lines = wrapped(label, width - indent, font)
    return _Entry(look, lines, indent, indent + _widest(lines, font), INK)


def _text(text: str, ink: str, width: float, font: float) -> _Entry:
    lines = wrapped(text, width, font)
    return _Entry(None, lines, 0, _widest(lines, font), ink)


def _widest(lines: list[str], font: float) -> float:
    return max((text_width(line, font) for line in lines), default=0)


def _row_height(row: _Row, font: float) -> float:
    lines = max(len(entry.lines) or 1 for _, entry in row)
    return lines * line_height(font) + _ROW_GAP * font * PIXELS_PER_POINT


def _flowing(entries: list[_Entry], width: float, gap: float) -> list[_Row]:
    """Set the entries as words are set in a paragraph."""
    rows: list[_Row] = []
    x = math.inf
    for entry in entries:
        if x + entry.width > width:
            rows.append([])
            x = 0
        rows[-1].append((x, entry))
        x += entry.width + gap
    return rows


def _in_columns(entries: list[_Entry], row_count: int, width: float, gap: float) -> list[_Row]:
    """Line the entries up in columns, which is tidier. Return no rows if those are too wide."""
    if not entries:
        return []
    columns = math.ceil(len(entries) / row_count)
    starts = [0.0]
    for column in range(columns):
        widest = max(entry.width for entry in entries[column::columns])
        starts.append(starts[-1] + widest + gap)
    if starts[-1] - gap > width:
        return []
    firsts = range(0, len(entries), columns)
    return [list(zip(starts, entries[first : first + columns], strict=False)) for first in firsts]


def _centred(rows: list[_Row], width: float) -> list[_Row]:
    """Move some rows to the middle, as one block."""
    used = max((x + entry.width for row in rows for x, entry in row), default=0)
    shift = (width - used) / 2
    return [[(x + shift, entry) for x, entry in row] for row in rows]


def _draw_sample(sheet: Sheet, look: Stroke | str, left: float, y: float, font: float) -> None:
    """Draw a piece of line for a stroke, or a dot for a colour."""
    size = font * PIXELS_PER_POINT
    if isinstance(look, Stroke):
        start, height = sheet.shares(left, y)
        end, _ = sheet.shares(left + _LINE_SAMPLE * size, y)
        sample = Line2D([start, end], [height, height], **line_style(look))
    else:
        middle, height = sheet.shares(left + _DOT_SAMPLE * size / 2, y)
        sample = Line2D([middle], [height], color=look, marker="o", markersize=_DOT_SAMPLE * font)
        sample.set(markeredgecolor=MUTED, markeredgewidth=0.5)
    sheet.canvas.add_artist(sample)
