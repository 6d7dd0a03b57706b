"""What surrounds a figure's plot on paper, and what gives way when there is too little room.

Fonts are in points, and lengths in pixels.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.figures.marks import REMARK, Extent, Figure, Key
from gpgm_core.figures.paper_legend import Legend, legend_of
from gpgm_core.figures.paper_text import first_lines, line_height, wrapped
from gpgm_core.viewing.lengths import LEAST_FONT, PIXELS_PER_POINT

PADDING = 4
"""This much stays free at each edge of a panel."""

LEAST_PLOT = 36
MORE_ROOM = "Choose a larger size, or a smaller font."

_GAP = 3
_TICK_GAP = 0.7  # Labels are this share of the font's size away from their axis.
_PLOT_SHARE = 0.33  # Keys are dropped rather than leave the plot less of the height.
_MOST_LABEL_LINES = 3
_SHORT_TITLE_LINES = 2
_LONGEST_KEY_LIST = 300  # in letters
_TITLE_FACTOR = 1.15


Margins = tuple[float, float]
"""The heights above and below a plot."""


class Fonts(NamedTuple):
    """The sizes of a title, of the text at the axes, and of the legend."""

    title: float
    text: float
    key: float


SMALLEST_FONTS = Fonts(7, LEAST_FONT, LEAST_FONT)
_FONTS_BY_LEAST_WIDTH = {600: Fonts(11, 9, 8), 280: Fonts(9, 8, 7), 0: Fonts(7.5, 7, 6.5)}


class Frame(NamedTuple):
    """The texts above and below a plot, and the height that they take.

    Attributes:
        losses: A sentence on each thing that was left out for lack of room.
    """

    title: list[str]
    x_label: list[str]
    legend: Legend
    above: float
    below: float
    losses: list[str]

    @property
    def margins(self) -> Margins:
        return self.above, self.below


def fonts_for(width: float, font_size: float | None = None) -> Fonts:
    """Return the fonts that the user asks for, or else those that suit a panel's width."""
    if font_size:
        return Fonts(round(_TITLE_FACTOR * font_size, 1), font_size, font_size)
    return next(fonts for least, fonts in _FONTS_BY_LEAST_WIDTH.items() if width >= least)


def tick_gap(fonts: Fonts) -> float:
    return _TICK_GAP * fonts.text * PIXELS_PER_POINT


def axis_label(
    text: str, length: float, font: float, most_lines: int
) -> tuple[list[str], list[str]]:
    """Return the lines of an axis's label, and a sentence if it had to be cut short."""
    whole = wrapped(text, length, font)
    lines = first_lines(whole, min(most_lines, _MOST_LABEL_LINES), length, font)
    if lines == whole:
        return lines, []
    return lines, [f"The axis label {excerpt(text)} is cut short. {MORE_ROOM}"]


def whole_frame(figure: Figure, width: float, fonts: Fonts) -> Frame:
    """Return the frame that a figure has if its height is no object."""
    return _frame(figure, width, fonts, most_lines=None, key_count=len(figure.whole_legend))


def smallest_frame(figure: Figure, width: float, fonts: Fonts) -> Frame:
    """Even this one has the caption, because that names the filters."""
    return _frame(figure, width, fonts, most_lines=1, key_count=0)


def fair_plot(height: float) -> float:
    """Return the part of a panel's height that its plot keeps, even if keys must be dropped."""
    return max(_PLOT_SHARE * height, LEAST_PLOT)


def frame_of(figure: Figure, size: Extent, fonts: Fonts, margins: Margins = (0, 0)) -> Frame:
    """Return the fullest frame that fits these margins, or that leaves enough to the plot."""
    width, height = size
    for_plot = (fair_plot(height), LEAST_PLOT) if figure.has_plot else (0,)
    for plot in for_plot:
        most = max(height - plot, sum(margins))
        for frame in _frames(figure, width, fonts):
            if sum(frame.margins) <= most:
                return frame
    raise no_room(size, fonts)


def no_room(size: Extent, fonts: Fonts) -> GpgmError:
    width, height = size
    return GpgmError(
        f"A panel of {width:.0f} by {height:.0f} pixels has no room for its plot "
        f"beside text of {fonts.text:g} pt. {MORE_ROOM}"
    )


def _frames(figure: Figure, width: float, fonts: Fonts) -> Iterator[Frame]:
    """Yield ever smaller frames."""
    yield whole_frame(figure, width, fonts)
    for kept in range(len(figure.whole_legend), -1, -1):
        yield _frame(figure, width, fonts, most_lines=_SHORT_TITLE_LINES, key_count=kept)
    yield smallest_frame(figure, width, fonts)


def _frame(
    figure: Figure, width: float, fonts: Fonts, most_lines: int | None, key_count: int
) -> Frame:
    """Return a frame with at most this many keys, and lines in its title and axis label."""
    inner = width - 2 * PADDING
    losses = []
    title = wrapped(figure.title, inner, fonts.title)
    if most_lines is not None and len(title) > most_lines:
        title = first_lines(title, most_lines, inner, fonts.title)
        losses.append(f"The title {excerpt(figure.title)} is cut short. {MORE_ROOM}")

    keys = figure.whole_legend[:key_count]
    dropped = figure.whole_legend[key_count:]
    if dropped:
        keys.append((f"{counted(len(dropped), 'key')} left out", REMARK))
        losses.append(_about_dropped(dropped))
    legend = legend_of(keys, figure.caption, inner, fonts.key)

    above = PADDING + len(title) * line_height(fonts.title) + (_GAP if title else 0)
    below = PADDING + legend.height + (_GAP if legend.rows else 0)
    x_label: list[str] = []
    if not figure.x.hidden:
        label_lines = most_lines or _MOST_LABEL_LINES
        x_label, cuts = axis_label(figure.x.title, inner, fonts.text, label_lines)
        losses += cuts
        line = line_height(fonts.text)
        above += line / 2  # The highest tick's label may reach above the plot.
        below += tick_gap(fonts) + line + len(x_label) * line + (2 * _GAP if x_label else 0)
    return Frame(title, x_label, legend, math.ceil(above), math.ceil(below), losses)


def _about_dropped(keys: list[Key]) -> str:
    labels = "; ".join(label for label, _ in keys)

    return f"The legend has no room for {excerpt(labels, _LONGEST_KEY_LIST)}. {MORE_ROOM}"
