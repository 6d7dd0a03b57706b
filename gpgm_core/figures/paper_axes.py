"""Setting the ticks and labels around a plot, which gets the width that they leave."""

from typing import NamedTuple

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis

from gpgm_core.cautions import caution
from gpgm_core.figures.marks import Axis, Figure, Heat
from gpgm_core.figures.paper_frame import (
    LEAST_PLOT,
    MORE_ROOM,
    PADDING,
    Fonts,
    axis_label,
    no_room,
    tick_gap,
)
from gpgm_core.figures.paper_text import Sheet, cut_to, line_height, text_width
from gpgm_core.figures.paper_ticks import Tick, ticks_for, visible_ticks

# These are in pixels.
_LABEL_GAP = 3
_RIGHT_MARGIN = 6
_COLOUR_BAR_GAP = 6
_COLOUR_BAR_WIDTH = 9

_TICK_LENGTH = 0.33  # as a share of the font's size
_NUMBER_SPACING = 1.5  # Numbers up an axis are at least this many lines apart.
# The label of the vertical axis, and names along it, take at most these shares of the width.
_LABEL_SHARE = 0.16
_NAMES_SHARE = 0.42


class Box(NamedTuple):
    """A rectangle, in pixels from the top left of the sheet."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def on(self, sheet: Sheet) -> tuple[float, float, float, float]:
        """Return the rectangle as matplotlib takes it."""
        left, bottom = sheet.shares(self.left, self.bottom)
        return left, bottom, self.width / sheet.width, self.height / sheet.height


def dress_axes(
    sheet: Sheet, axes: Axes, figure: Figure, room: Box, x_label: list[str], fonts: Fonts
) -> Box:
    """Label axes whose marks are drawn, and return the part of the room that they then get."""
    axes.tick_params(which="both", labelbottom=False, labelleft=False)
    axes.tick_params(length=_TICK_LENGTH * fonts.text)
    left = _dress_left(sheet, axes, figure.y, room, fonts)
    right = room.right - _RIGHT_MARGIN
    for mark in figure.marks:
        if isinstance(mark, Heat):
            right = _add_colour_bar(sheet, axes, mark, room, fonts)
    if right - left < LEAST_PLOT:
        raise no_room((room.width + 2 * PADDING, room.height), fonts)

    plot = room._replace(left=left, right=right)
    plot = _dress_bottom(sheet, axes, figure.x, plot, room, fonts)
    widest = max((text_width(line, fonts.text) for line in x_label), default=0)
    middle = min(plot.left + plot.width / 2, room.right - widest / 2)
    top = plot.bottom + tick_gap(fonts) + line_height(fonts.text) + _LABEL_GAP
    sheet.write(x_label, middle, top, fonts.text)
    return plot


def _dress_left(sheet: Sheet, axes: Axes, axis: Axis, room: Box, fonts: Fonts) -> float:
    """Write the vertical axis's label and ticks, and return where the plot can begin."""
    font = fonts.text
    line = line_height(font)
    most_lines = max(int(_LABEL_SHARE * room.width / line), 1)
    label, cuts = axis_label(axis.title, room.height + line, font, most_lines)
    for cut in cuts:
        caution(cut)
    sheet.write_upwards(label, room.left, room.top + room.height / 2, font)

    limits = axes.get_ylim()
    spacing = line if axis.is_nominal else _NUMBER_SPACING * line
    ticks = ticks_for(axis, limits, room.height, lambda _label: spacing)
    _set_ticks(axes.yaxis, ticks)
    labels = [tick.label for tick in ticks]
    if axis.is_nominal:
        labels = [cut_to(name, _NAMES_SHARE * room.width, font) for name in labels]
        if len(ticks) < len(visible_ticks(axis.ticks, axis, limits)):
            caution(f"Only some of the rows have room for their names. {MORE_ROOM}")

    widest = max((text_width(text, font) for text in labels), default=0)
    end = room.left + len(label) * line + _LABEL_GAP + widest
    for tick, text in zip(ticks, labels, strict=True):
        sheet.write([text], end, room.bottom - tick.share * room.height - line / 2, font, "right")
    return end + tick_gap(fonts)


def _dress_bottom(sheet: Sheet, axes: Axes, axis: Axis, plot: Box, room: Box, fonts: Fonts) -> Box:
    """Write the horizontal axis's ticks. The plot gets narrower if the last one needs that."""
    font = fonts.text

    def ticks_along(width: float) -> list[Tick]:
        gap = line_height(font)
        return ticks_for(axis, axes.get_xlim(), width, lambda text: text_width(text, font) + gap)

    def span(tick: Tick) -> tuple[float, float]:
        middle = plot.left + tick.share * plot.width
        half = text_width(tick.label, font) / 2
        return middle - half, middle + half

    ends = [span(tick)[1] for tick in ticks_along(plot.width)]
    overhang = max([room.right, *ends]) - room.right
    plot = plot._replace(right=max(plot.right - overhang, plot.left + LEAST_PLOT))

    ticks = ticks_along(plot.width)
    _set_ticks(axes.xaxis, ticks)
    for tick in ticks:
        start, end = span(tick)
        if start >= room.left and end <= room.right + PADDING / 2:
            sheet.write([tick.label], (start + end) / 2, plot.bottom + tick_gap(fonts), font)
    return plot


def _add_colour_bar(sheet: Sheet, axes: Axes, heat: Heat, room: Box, fonts: Fonts) -> float:
    """Draw a heat map's scale at the right of the room, and return where the plot can end."""
    font = fonts.text
    line = line_height(font)
    sheet.write_upwards([heat.unit], room.right - line, room.top + room.height / 2, font)

    ticks = ticks_for(Axis(), (0, heat.top), room.height, lambda _label: _NUMBER_SPACING * line)
    start = room.right - line - _LABEL_GAP - max(text_width(tick.label, font) for tick in ticks)
    for tick in ticks:
        top = room.bottom - tick.share * room.height - line / 2
        sheet.write([tick.label], start, top, font, "left")

    right = start - tick_gap(fonts)
    bar = room._replace(left=right - _COLOUR_BAR_WIDTH, right=right)
    bar_axes = sheet.canvas.add_axes(bar.on(sheet))
    sheet.canvas.colorbar(axes.collections[0], bar_axes, ticks=[tick.value for tick in ticks])
    bar_axes.tick_params(labelright=False, length=_TICK_LENGTH * font)
    return bar.left - _COLOUR_BAR_GAP


def _set_ticks(drawn: DrawnAxis, ticks: list[Tick]) -> None:
    drawn.set_major_locator(ticker.FixedLocator([tick.value for tick in ticks]))
    drawn.set_major_formatter(ticker.NullFormatter())
    drawn.set_minor_formatter(ticker.NullFormatter())
