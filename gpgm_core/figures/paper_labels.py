"""Writing the texts that lie inside a plot, so that none covers another or leaves the plot."""

import math

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from gpgm_core.cautions import caution
from gpgm_core.errors import counted, excerpt
from gpgm_core.figures.marks import INK, MUTED, Discs, Figure, Label, Labels, Texts
from gpgm_core.figures.paper_axes import Box
from gpgm_core.figures.paper_frame import MORE_ROOM, Fonts
from gpgm_core.figures.paper_text import (
    Sheet,
    first_lines,
    line_height,
    one_line,
    text_width,
    wrapped,
)
from gpgm_core.viewing.lengths import LEAST_FONT, PIXELS_PER_POINT

# These are in pixels.
_TAG_PADDING = 2
_OVERHANG = 2  # A text may reach this far beyond the plot.


class _Writer:
    """Writes texts at points of a plot, and counts those for which there is no room."""

    def __init__(self, sheet: Sheet, axes: Axes, plot: Box) -> None:
        self._sheet = sheet
        self._to_shares = axes.transScale + axes.transLimits
        self._plot = plot
        self._taken: list[Box] = []
        self.left_out = 0

    def write(self, text: str, x: float, y: float, font: float, ink: str) -> None:
        line = one_line(text)
        box = self._box(line, x, y, font, padding=0)
        if box and self._is_within_plot(box) and self._take(box):
            self._sheet.write([line], box.left + box.width / 2, box.top, font, ink=ink)

    def write_tag(self, label: Label, font: float) -> None:
        """Write a text in a rectangle, which moves inwards if it lies at an edge of the plot."""
        line = one_line(label.text)
        box = self._box(line, label.x, label.y, font, _TAG_PADDING)
        if box is None:
            return
        plot = self._plot
        left = min(max(box.left, plot.left), plot.right - box.width)
        top = min(max(box.top, plot.top), plot.bottom - box.height)
        box = Box(left, top, left + box.width, top + box.height)
        if self._is_within_plot(box) and self._take(box):
            x, y, width, height = box.on(self._sheet)
            rectangle = Rectangle((x, y), width, height, facecolor=label.fill)
            rectangle.set(edgecolor=MUTED, linewidth=0.6)
            self._sheet.canvas.add_artist(rectangle)
            self._sheet.write([line], left + box.width / 2, top + _TAG_PADDING, font)

    def _box(self, line: str, x: float, y: float, font: float, padding: float) -> Box | None:
        """Return the room for a text around a point, or None if the point is out of view."""
        across, up = self._to_shares.transform((x, y))
        if not (line and 0 <= across <= 1 and 0 <= up <= 1):
            return None
        middle = self._plot.left + across * self._plot.width
        level = self._plot.bottom - up * self._plot.height
        half_width = text_width(line, font) / 2 + padding
        half_height = line_height(font) / 2 + padding
        return Box(
            middle - half_width, level - half_height, middle + half_width, level + half_height
        )

    def _is_within_plot(self, box: Box) -> bool:
        plot = self._plot
        beyond_sides = max(plot.left - box.left, box.right - plot.right)
        beyond_ends = max(plot.top - box.top, box.bottom - plot.bottom)
        is_within = beyond_sides <= _OVERHANG and beyond_ends <= 0
        if not is_within and box.width > plot.width:  # Any other is just at the edge of a zoom.
            self.left_out += 1
        return is_within

    def _take(self, box: Box) -> bool:
        for other in self._taken:
            shares_columns = box.left < other.right and other.left < box.right
            if shares_columns and box.top < other.bottom and other.top < box.bottom:
                self.left_out += 1
                return False
        self._taken.append(box)
        return True


def write_labels(sheet: Sheet, axes: Axes, plot: Box, figure: Figure, fonts: Fonts) -> None:
    """Write the tags, the marks' labels and the note. Of two that collide, the first stays."""
    writer = _Writer(sheet, axes, plot)
    for mark in figure.marks:
        if isinstance(mark, Labels):
            for label in mark.labels:
                writer.write_tag(label, fonts.key)
    for mark in figure.marks:
        if isinstance(mark, Discs):
            for disc in mark.discs:
                font = _in_points(mark.font_size(disc))
                writer.write(disc.label, disc.spot.x, disc.spot.y, font, disc.ink)
        elif isinstance(mark, Texts):
            for spot, text in zip(mark.spots, mark.texts, strict=True):
                writer.write(text, spot.x, spot.y, _in_points(mark.size), mark.ink)
    if writer.left_out:
        caution(f"The plot has no room for {counted(writer.left_out, 'label')}. {MORE_ROOM}")
    _write_note(sheet, plot, figure.note, fonts.text)


def _in_points(pixels: float) -> float:
    return max(round(pixels / PIXELS_PER_POINT, 2), LEAST_FONT)


def _write_note(sheet: Sheet, plot: Box, note: str, font: float) -> None:
    whole = wrapped(note, plot.width, font)
    lines = first_lines(whole, math.floor(plot.height / line_height(font)), plot.width, font)
    if lines != whole:
        caution(f"The note {excerpt(note, len(note))} is cut short. {MORE_ROOM}")
    top = plot.top + (plot.height - len(lines) * line_height(font)) / 2
    sheet.write(lines, plot.left + plot.width / 2, top, font, ink=INK)
