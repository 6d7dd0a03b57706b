"""Drawing figures to SVG, PDF or PNG with matplotlib. No browser is needed, and text stays text."""

import io
import math
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import style, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image

from gpgm_core.figures.marks import (
    GRID,
    INK,
    MUTED,
    Axis,
    Discs,
    Figure,
    Heat,
    Key,
    Mark,
    Size,
    Spots,
    Stroke,
)
from gpgm_core.figures.paper_marks import draw_mark, line_style
from gpgm_core.figures.paper_text import font_families, pdf_font_type, printable

_PIXELS_PER_INCH = 96

# These are in pixels.
_PADDING = 8
_TITLE_HEIGHT = 30
_KEY_HEIGHT = 17
_KEY_WIDTH = 135  # A key of a legend is about this wide.
_LEGEND_GAP = 4
_X_LABELS_HEIGHT = 44
_Y_LABELS_GAP = 4
_RIGHT_MARGIN = 16
_COLOUR_BAR_ROOM = 56
_TREE_BOTTOM_MARGIN = 2
_SMALLEST_AXES = 20
_LOWEST_DRAWING_AREA = 60
_NARROW_PANEL = 600

# These are in points.
_TITLE_FONT = 11
_KEY_FONT = 8
_NARROW_KEY_FONT = 6.5

_NETWORK_KEYS = 14  # A network's legend has about this many keys.

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gpgm",
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.size": 9,
    "lines.scale_dashes": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "grid.color": GRID,
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global, so threads must take turns.


class Panel(NamedTuple):
    """A figure's place on a sheet, in pixels from the top left."""

    figure: Figure
    left: float
    top: float
    size: Size


class _Sheet(NamedTuple):
    """A canvas and its size in pixels."""

    canvas: Canvas
    width: float
    height: float

    def shares(self, x: float, y: float) -> tuple[float, float]:
        """Convert pixels to shares of the sheet, in which matplotlib places things."""
        return x / self.width, y / self.height


class _Margins(NamedTuple):
    """The pixels that a panel keeps free around its axes, apart from its title and legend."""

    left: int
    right: int
    bottom: int


def drawing_area(size: Size) -> Size:
    """Return about how much of a panel a network gets, beside its title and legend."""
    width, height = size
    legend_rows = math.ceil(_NETWORK_KEYS * _KEY_WIDTH / width)
    free_height = height - _TITLE_HEIGHT - _KEY_HEIGHT * legend_rows - _PADDING
    return width - 2 * _PADDING, max(_LOWEST_DRAWING_AREA, free_height)


def area_beside(keys: Sequence[Key], size: Size) -> Size:
    """Return how much of a panel a figure without axes gets, beside its title and these keys."""
    width, height = size
    with _own_style(on_missing_glyph="ignore"):
        canvas = Canvas((width / _PIXELS_PER_INCH, 1), dpi=_PIXELS_PER_INCH)
        legend_height = _draw_legend(canvas, keys, (0.5, 0), width)
    free_height = round(height - _TITLE_HEIGHT - legend_height - _TREE_BOTTOM_MARGIN)
    return width - 2 * _PADDING, max(free_height, _SMALLEST_AXES)


def to_file(
    panels: Sequence[Panel],
    extension: str,
    dots: int = 2,
    title: str | None = None,
) -> bytes:
    """Return the content of a file with these panels.

    A PNG has ``dots`` dots to the pixel. If there is only one panel, ``title`` replaces its title.
    """
    if title is not None and len(panels) == 1:
        retitled = replace(panels[0].figure, title=title)
        panels = [panels[0]._replace(figure=retitled)]
    width = max(panel.left + panel.size[0] for panel in panels)
    height = max(panel.top + panel.size[1] for panel in panels)
    inches = width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH
    # An SVG is shown in its reader's fonts, which may well have a character that ours lack.
    on_missing_glyph = "ignore" if extension == "svg" else "default"

    content = io.BytesIO()
    with _own_style(on_missing_glyph):
        canvas = Canvas(inches, dpi=_PIXELS_PER_INCH)
        sheet = _Sheet(canvas, width, height)
        for panel in panels:
            _draw_title(sheet, panel)
            _draw_body(sheet, panel)
        texts = _make_printable(canvas)
        if extension == "pdf":
            letters = "".join(text.get_text() for text in texts)
            matplotlib.rcParams["pdf.fonttype"] = pdf_font_type(letters)
        canvas.savefig(content, format=extension, dpi=_PIXELS_PER_INCH * dots)
    return content.getvalue()


def pictures(figures: Iterable[Figure], size: Size, dots: int) -> Iterator[Image.Image]:
    """Yield each figure as an RGB picture, with ``dots`` dots to the pixel.

    They share a canvas. If a figure looks like the one before it, only its title is drawn.
    """
    width, height = size
    with _own_style():
        canvas = Canvas((width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH))
    raster: Any = FigureCanvasAgg(canvas)
    sheet = _Sheet(canvas, width, height)
    drawn = None
    for figure in figures:
        panel = Panel(figure, 0, 0, size)
        body = _body(figure)
        with _own_style():
            if body != drawn:
                canvas.clear()
                canvas.set_dpi(_PIXELS_PER_INCH)  # The legend is measured in pixels.
                _draw_body(sheet, panel)
                _make_printable(canvas)
                canvas.set_dpi(_PIXELS_PER_INCH * dots)
                raster.draw()
                untitled = raster.copy_from_bbox(canvas.bbox)
                drawn = body
            raster.restore_region(untitled)
            title = _draw_title(sheet, panel)
            title.set_text(printable(figure.title))
            canvas.draw_artist(title)
            title.remove()
        yield Image.fromarray(np.asarray(raster.buffer_rgba())).convert("RGB")


def _body(figure: Figure) -> Figure:
    """Return a figure without its title, and without the table and hovers that paper lacks."""
    marks: list[Mark] = []
    for mark in figure.marks:
        if isinstance(mark, Discs):
            discs = [disc._replace(spot=disc.spot._replace(hover="")) for disc in mark.discs]
            marks.append(mark._replace(discs=discs))
        elif not isinstance(mark, Spots):
            marks.append(mark)
    return replace(figure, title="", table={}, marks=marks)


@contextmanager
def _own_style(on_missing_glyph: Any = "default") -> Iterator[None]:
    own_style = _STYLE | {"font.family": font_families()}
    # Starting from the default style leaves out whatever the user has set.
    with _STYLE_LOCK, style.context(["default", own_style]), warnings.catch_warnings():
        warnings.filterwarnings(on_missing_glyph, "Glyph .* missing")
        yield


def _make_printable(canvas: Canvas) -> list[Text]:
    """Replace the characters that cannot be printed, and return all the canvas's texts."""
    texts = canvas.findobj(Text)
    for text in texts:
        text.set_text(printable(text.get_text()))
    return texts


def _draw_title(sheet: _Sheet, panel: Panel) -> Text:
    title = panel.figure.title
    width, _ = panel.size
    x, y = sheet.shares(panel.left + width / 2, sheet.height - panel.top - _PADDING)
    return sheet.canvas.text(x, y, title, size=_title_font(title, width), ha="center", va="top")


def _draw_body(sheet: _Sheet, panel: Panel) -> None:
    """Draw the legend at the bottom, and the axes in the room between it and the title."""
    figure = panel.figure
    width, height = panel.size
    centre = panel.left + width / 2
    bottom = sheet.height - panel.top - height  # matplotlib measures from the bottom up.

    keys = figure.whole_legend
    legend_height = _draw_legend(sheet.canvas, keys, sheet.shares(centre, bottom), width)

    margins = _margins(figure)
    axes_left = panel.left + margins.left
    axes_bottom = bottom + (legend_height + margins.bottom)
    axes_width = max(width - margins.left - margins.right, _SMALLEST_AXES)
    axes_height = max(height - _TITLE_HEIGHT - legend_height - margins.bottom, _SMALLEST_AXES)
    corner = sheet.shares(axes_left, axes_bottom)
    extent = sheet.shares(axes_width, axes_height)
    axes = sheet.canvas.add_axes((*corner, *extent))
    _draw_figure(axes, figure)


def _title_font(title: str, width: int) -> float:
    """Return the usual font size, or a smaller one at which a long title fits."""
    letters = max(len(title), 1)
    return min(_TITLE_FONT, 1.25 * width / letters)


def _margins(figure: Figure) -> _Margins:
    if figure.x.hidden:
        margins = _Margins(_PADDING, _PADDING, _TREE_BOTTOM_MARGIN)
    else:
        margins = _Margins(figure.y.room + _Y_LABELS_GAP, _RIGHT_MARGIN, _X_LABELS_HEIGHT)
    if figure.has(Heat):
        return margins._replace(right=margins.right + _COLOUR_BAR_ROOM)
    return margins


def _draw_figure(axes: Axes, figure: Figure) -> None:
    axes.set(xlabel=figure.x.title, xscale=_scale(figure.x))
    if figure.x.limits:
        axes.set_xlim(figure.x.limits)
    _set_ticks(axes.xaxis, figure.x)

    axes.set(ylabel=figure.y.title, yscale=_scale(figure.y))
    if figure.y.limits:
        axes.set_ylim(figure.y.limits)
    _set_ticks(axes.yaxis, figure.y)

    axes.grid()
    for mark in figure.marks:
        draw_mark(axes, mark)
    axes.text(0.5, 0.5, figure.note, transform=axes.transAxes, ha="center")
    if figure.x.hidden:
        axes.set_axis_off()


def _scale(axis: Axis) -> str:
    return "log" if axis.log else "linear"


def _set_ticks(drawn: DrawnAxis, axis: Axis) -> None:
    if axis.whole:
        locator = ticker.MaxNLocator(nbins=8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        drawn.set_major_locator(locator)
    if axis.ticks:
        places = [place for place, _ in axis.ticks]
        labels = [printable(label) for _, label in axis.ticks]
        drawn.set_ticks(places, labels)
    if axis.log and axis.ticks:
        drawn.set_minor_formatter(ticker.NullFormatter())
    elif axis.log:
        drawn.set_major_formatter(_PlainLogFormatter())
        drawn.set_minor_formatter(_PlainLogFormatter(minor_thresholds=(1.5, 0.5)))


class _PlainLogFormatter(ticker.LogFormatter):
    """Labels a logarithmic axis with plain numbers.

    matplotlib's usual labels are written as mathematics, which our style switches off.
    """

    def __call__(self, x: float, pos: int | None = None) -> str:
        is_labelled = bool(super().__call__(x, pos))
        return f"{x:g}" if is_labelled else ""


def _draw_legend(
    canvas: Canvas,
    keys: Sequence[Key],
    anchor: tuple[float, float],
    width: int,
) -> float:
    """Set the keys in as few rows as fit the width, and return the height that they take."""
    handles = [_legend_handle(look) for _, look in keys]
    labels = [printable(label) for label, _ in keys]
    font = _KEY_FONT if width >= _NARROW_PANEL else _NARROW_KEY_FONT
    for rows in range(1, len(keys) + 1):
        columns = math.ceil(len(keys) / rows)
        legend = _add_legend(canvas, handles, labels, anchor, columns, font)
        box = legend.get_window_extent()
        if box.width <= width - _PADDING or columns == 1:
            return box.height + _LEGEND_GAP
        legend.remove()
    return 0


def _legend_handle(look: Stroke | str) -> Line2D:
    """Return a piece of line for a stroke, or a dot for a colour."""
    if isinstance(look, Stroke):
        return Line2D([], [], **line_style(look))
    return Line2D(
        [],
        [],
        color=look,
        marker="o",
        linestyle="",
        markeredgecolor=MUTED,
        markeredgewidth=0.5,
    )


def _add_legend(
    canvas: Canvas,
    handles: list[Line2D],
    labels: list[str],
    anchor: tuple[float, float],
    columns: int,
    font: float,
) -> Legend:
    """Add a legend that reads row by row. matplotlib fills it column by column, so reorder it."""
    ordered_handles = []
    ordered_labels = []
    for column in range(columns):
        ordered_handles += handles[column::columns]
        ordered_labels += labels[column::columns]
    return canvas.legend(
        ordered_handles,
        ordered_labels,
        loc="lower center",
        bbox_to_anchor=anchor,
        frameon=False,
        ncols=columns,
        fontsize=font,
        columnspacing=1.1,
        handlelength=2.2,
        labelspacing=0.3,
    )
