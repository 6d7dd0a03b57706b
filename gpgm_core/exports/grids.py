"""Sharing a sheet out among figures, their titles and their legends.

A sheet whose height the user has not given grows until everything fits. Otherwise the text gets
smaller, down to the least size, and only then are keys dropped. Lengths are in pixels.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gpgm_core.figures.adjusting import adjusted
from gpgm_core.figures.marks import Axis, Discs, Extent, Figure, Size
from gpgm_core.figures.on_paper import Panel
from gpgm_core.figures.paper_frame import (
    LEAST_PLOT,
    PADDING,
    SMALLEST_FONTS,
    Margins,
    fair_plot,
    fonts_for,
    frame_of,
    no_room,
    smallest_frame,
    whole_frame,
)
from gpgm_core.figures.paper_text import line_height
from gpgm_core.viewing.lengths import LEAST_HEIGHT
from gpgm_core.viewing.view import View

Drawing = Callable[[Size], Figure]
"""Describes a figure for a plot of this size."""

# On a sheet that may grow, plots keep these shares of its usual height.
_TREE_SHARE = 0.75
_CURVE_SHARE = 0.55
_LEAST_LINES = 8  # and are as high as this many lines of text
_LINES_PER_LEVEL = 1.8  # of a tree
_MOST_LEVELS = 18  # A deeper tree gets no more height.

_FOOT_SHARE = 0.25  # A shared legend takes at most this much of a sheet that is too low.
_COLUMN_FONT = 7  # The least widths of columns hold for fonts up to this size, in points.


class Row(NamedTuple):
    """Figures side by side, in a row of ``columns`` cells. Rows share the height by weight."""

    drawings: Sequence[Drawing]
    columns: int = 1
    weight: float = 1


class _Band(NamedTuple):
    """The height that a row gets, and the parts of it above and below its plots."""

    height: float
    margins: Margins

    @property
    def plot_height(self) -> int:
        return math.floor(round(self.height - sum(self.margins), 6))


def columns_for(view: View, width: float, count: int, least_width: float) -> int:
    """Put figures two abreast, unless they would be too narrow and there is height to spare."""
    needed = least_width * max((view.font_size or 0) / _COLUMN_FONT, 1)
    can_be_stacked = view.height is None or view.height >= count * LEAST_HEIGHT
    return 1 if count == 1 or (width < 2 * needed and can_be_stacked) else 2


def single_panel(
    drawing: Drawing, view: View, size: Extent, plot_height: float | None = None
) -> list[Panel]:
    return panels_of([Row([drawing])], view, size, plot_height)


def panels_of(
    rows: Sequence[Row], view: View, size: Extent, plot_height: float | None = None
) -> list[Panel]:
    """Lay figures out on a sheet. What all their legends have in common goes to its foot.

    Args:
        size: The sheet's size. Unless the view gives a height, that may change.
        plot_height: The height that the plots need, if they know it.
    """
    grid = _Grid(rows, view, size, plot_height)
    while grid.redraw_trees():
        grid.share_out()
    return grid.panels()


class _Grid:
    """A tree is drawn for the room that its legend leaves, and the legend depends on that room.

    So trees are drawn again until they fit. That ends, because their room only ever shrinks.
    """

    def __init__(
        self, rows: Sequence[Row], view: View, size: Extent, plot_height: float | None
    ) -> None:
        self._rows = rows
        self._view = view
        self._width, self._height = size
        self._plot_height = None if view.height else plot_height
        total_weight = sum(row.weight for row in rows)
        self._shares = [row.weight / total_weight for row in rows]
        self._widths = [self._width / row.columns for row in rows]
        self._fonts = fonts_for(min(self._widths), view.font_size)

        rough_height = math.ceil((self._plot_height or self._height) / len(rows))
        self._described = [self._describe(index, rough_height) for index in range(len(rows))]
        self._drawn_heights = [math.inf] * len(rows)  # So every tree is drawn at least once more.
        self.share_out()

    def share_out(self) -> None:
        """Decide each row's height, and the height of the foot."""
        self._figures, self._foot = _with_foot(self._described)
        if self._share_whole():
            return
        if self._view.font_size is None:
            self._fonts = SMALLEST_FONTS
        if not self._share_whole():
            self._share_too_little()

    def redraw_trees(self) -> bool:
        """Draw again the trees that have less room than they were drawn for, if there are any."""
        has_redrawn = False
        for index, band in enumerate(self._bands):
            is_of_trees = self._described[index][0].x.hidden
            if is_of_trees and band.plot_height < self._drawn_heights[index]:
                self._drawn_heights[index] = band.plot_height
                self._described[index] = self._describe(index, band.plot_height)
                has_redrawn = True
        return has_redrawn

    def panels(self) -> list[Panel]:
        panels = []
        top = 0.0
        for figures, width, band in zip(self._figures, self._widths, self._bands, strict=True):
            for column, figure in enumerate(figures):
                size = width, band.height
                panels.append(Panel(figure, column * width, top, size, self._fonts, band.margins))
            top += band.height
        if self._foot:
            panels.append(Panel(self._foot, 0, top, (self._width, self._foot_height), self._fonts))
        return panels

    def _describe(self, index: int, plot_height: int) -> list[Figure]:
        area = math.floor(self._widths[index] - 2 * PADDING), plot_height
        figures = [adjusted(draw(area), self._view) for draw in self._rows[index].drawings]
        if self._view.title is not None and len(self._rows) == len(figures) == 1:
            return [replace(figures[0], title=self._view.title)]
        return figures

    def _share_whole(self) -> bool:
        """Make room for every title and key, and say whether that leaves enough to the plots."""
        margins = []
        for figures, width in zip(self._figures, self._widths, strict=True):
            frames = [whole_frame(figure, width, self._fonts) for figure in figures]
            margins.append(_widest_margins([frame.margins for frame in frames]))
        self._foot_height: float = 0
        if self._foot:
            self._foot_height = sum(whole_frame(self._foot, self._width, self._fonts).margins)

        for_plots = self._height - self._foot_height - sum(map(sum, margins))
        if self._view.height is None:
            for_plots = self._plot_height or max(for_plots, self._least_for_plots())
        self._bands = [
            _Band(share * for_plots + sum(own), own)
            for share, own in zip(self._shares, margins, strict=True)
        ]
        is_fair = all(band.plot_height >= fair_plot(band.height) for band in self._bands)
        return is_fair or self._view.height is None

    def _share_too_little(self) -> None:
        """Give each row its share of the height, in which its frames drop what they must."""
        if self._foot:
            least = sum(smallest_frame(self._foot, self._width, self._fonts).margins)
            self._foot_height = max(min(self._foot_height, _FOOT_SHARE * self._height), least)
        self._bands = []
        for figures, width, share in zip(self._figures, self._widths, self._shares, strict=True):
            height = share * (self._height - self._foot_height)
            frames = [frame_of(figure, (width, height), self._fonts) for figure in figures]
            margins = _widest_margins([frame.margins for frame in frames])
            if height - sum(margins) < LEAST_PLOT:
                raise no_room((width, height), self._fonts)
            self._bands.append(_Band(height, margins))

    def _least_for_plots(self) -> float:
        first = self._figures[0][0]
        lines = max(_LEAST_LINES, _lines_needed(first))
        by_text = lines * line_height(self._fonts.text) / min(self._shares)
        by_sheet = (_TREE_SHARE if first.x.hidden else _CURVE_SHARE) * self._height
        return math.ceil(max(by_text, by_sheet))


def _lines_needed(figure: Figure) -> float:
    """Return the height that a plot's names or its tree's levels need, in lines of text."""
    if figure.y.is_nominal:
        return len(figure.y.ticks) + 1
    if not figure.x.hidden:
        return 0
    discs = [disc for mark in figure.marks if isinstance(mark, Discs) for disc in mark.discs]
    levels = len({disc.spot.y for disc in discs})
    return _LINES_PER_LEVEL * min(levels, _MOST_LEVELS)


def _widest_margins(margins: Sequence[Margins]) -> Margins:
    return max(above for above, _ in margins), max(below for _, below in margins)


def _with_foot(rows: list[list[Figure]]) -> tuple[list[list[Figure]], Figure | None]:
    """Move the keys and the caption that several figures all have into a figure of their own."""
    first, *others = [figure for row in rows for figure in row]
    if not others:
        return rows, None
    keys = [key for key in first.legend if all(key in other.legend for other in others)]
    has_same_types = all(other.type_keys == first.type_keys for other in others)
    has_same_caption = all(other.caption == first.caption for other in others)
    type_keys = first.type_keys if has_same_types else ()
    caption = first.caption if has_same_caption else ""
    if not (keys or type_keys or caption):
        return rows, None

    def without_shared(figure: Figure) -> Figure:
        return replace(
            figure,
            legend=[key for key in figure.legend if key not in keys],
            type_keys=() if has_same_types else figure.type_keys,
            caption="" if has_same_caption else figure.caption,
        )

    hidden = Axis(hidden=True)
    foot = Figure("", hidden, hidden, [], keys, type_keys=type_keys, caption=caption)
    return [[without_shared(figure) for figure in row] for row in rows], foot
