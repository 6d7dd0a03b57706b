"""Drawing figures to SVG, PDF or PNG with matplotlib. No browser is needed, and text stays text.

matplotlib draws the marks. All text is measured and placed by the modules named ``paper_*``, so
that it can be wrapped or thinned to fit.
"""

import io
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from PIL import Image

from gpgm_core.cautions import caution, collecting_cautions
from gpgm_core.figures import paper_fonts
from gpgm_core.figures.marks import GRID, MUTED, Axis, Discs, Extent, Figure, Mark, Size, Spots
from gpgm_core.figures.paper_axes import Box, dress_axes
from gpgm_core.figures.paper_frame import (
    LEAST_PLOT,
    PADDING,
    Fonts,
    Frame,
    Margins,
    frame_of,
)
from gpgm_core.figures.paper_labels import write_labels
from gpgm_core.figures.paper_legend import draw_legend
from gpgm_core.figures.paper_marks import draw_mark
from gpgm_core.figures.paper_text import Sheet
from gpgm_core.viewing.lengths import PIXELS_PER_INCH

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gpgm",
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",  # Hinting would make a text wider than it was measured to be.
    "lines.scale_dashes": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "grid.color": GRID,
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global, so threads must take turns.


class Panel(NamedTuple):
    """A figure's place on a sheet, in pixels from the top left.

    Attributes:
        margins: The least heights above and below its plot, which line it up with other panels.
    """

    figure: Figure
    left: float
    top: float
    size: Extent
    fonts: Fonts
    margins: Margins = (0, 0)


def to_file(panels: Sequence[Panel], extension: str, dots: int = 2) -> bytes:
    """Return the content of a file with these panels. A PNG has ``dots`` dots to the pixel."""
    width = max(panel.left + panel.size[0] for panel in panels)
    height = max(panel.top + panel.size[1] for panel in panels)
    content = io.BytesIO()
    with _own_style(), collecting_cautions() as losses:
        sheet = _new_sheet((width, height))
        for panel in panels:
            frame = _frame_of(panel)
            _draw_title(sheet, panel, frame)
            _draw_body(sheet, panel, frame)
        letters = _choose_fonts(sheet.canvas)
        matplotlib.rcParams["pdf.fonttype"] = paper_fonts.pdf_font_type(letters)
        sheet.canvas.savefig(content, format=extension, dpi=PIXELS_PER_INCH * dots)

    missing = paper_fonts.missing_letters(letters)
    if missing and extension != "svg":  # Its reader's fonts may well have what ours lack.
        caution(paper_fonts.about_missing(missing, instead="SVG"))
    for loss in losses:  # These come last, because a page shows only the first few cautions.
        caution(loss)
    return content.getvalue()


def pictures(
    figures: Iterable[Figure],
    size: Size,
    dots: int,
    fonts: Fonts,
    margins: Margins,
) -> Iterator[Image.Image]:
    """Yield each figure as an RGB picture, with ``dots`` dots to the pixel.

    They share a canvas. If a figure looks like the one before it, only its title is drawn.
    """
    with _own_style():
        sheet = _new_sheet(size)
    canvas = sheet.canvas
    canvas.set_dpi(PIXELS_PER_INCH * dots)
    raster: Any = FigureCanvasAgg(canvas)
    drawn = None
    missing: set[str] = set()
    first_losses: list[str] = []  # Later frames would say much the same.
    for figure in figures:
        panel = Panel(figure, 0, 0, size, fonts, margins)
        with _own_style(), collecting_cautions() as losses:
            frame = _frame_of(panel)
            body = _body(figure), frame._replace(title=[])
            if body != drawn:
                canvas.clear()
                _draw_body(sheet, panel, frame)
                _choose_fonts(canvas)
                raster.draw()
                untitled = raster.copy_from_bbox(canvas.bbox)
                drawn = body
            raster.restore_region(untitled)
            body_texts = len(canvas.texts)
            _draw_title(sheet, panel, frame)
            missing |= paper_fonts.missing_letters(_choose_fonts(canvas))
            for line in canvas.texts[body_texts:]:
                canvas.draw_artist(line)
                line.remove()
        first_losses = first_losses or losses
        yield Image.fromarray(np.asarray(raster.buffer_rgba())).convert("RGB")
    if missing:
        caution(paper_fonts.about_missing(missing, instead="HTML"))
    for loss in first_losses:
        caution(loss)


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
def _own_style() -> Iterator[None]:
    # Starting from the default style leaves out whatever the user has set.
    with _STYLE_LOCK, style.context(["default", _STYLE]), warnings.catch_warnings():
        # These two come once for each character, and name no remedy.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def _new_sheet(size: Extent) -> Sheet:
    width, height = size
    inches = width / PIXELS_PER_INCH, height / PIXELS_PER_INCH
    return Sheet(Canvas(inches, dpi=PIXELS_PER_INCH), width, height)


def _choose_fonts(canvas: Canvas) -> str:
    """Give each text the fonts that it needs, and return all their characters."""
    for text in canvas.texts:
        text.set_fontfamily(paper_fonts.families_for(text.get_text()))
    return "".join(text.get_text() for text in canvas.texts)


def _frame_of(panel: Panel) -> Frame:
    frame = frame_of(panel.figure, panel.size, panel.fonts, panel.margins)
    for loss in frame.losses:
        caution(loss)
    return frame


def _draw_title(sheet: Sheet, panel: Panel, frame: Frame) -> None:
    middle = panel.left + panel.size[0] / 2
    sheet.write(frame.title, middle, panel.top + PADDING, panel.fonts.title)


def _margins(panel: Panel, frame: Frame) -> Margins:
    """Line the plot up as the panel asks, unless that would leave too little of it."""
    above, below = map(max, frame.margins, panel.margins)
    if panel.size[1] - above - below < LEAST_PLOT:
        return frame.margins
    return above, below


def _draw_body(sheet: Sheet, panel: Panel, frame: Frame) -> None:
    """Draw the legend at the bottom, and the plot in the room between it and the title."""
    figure = panel.figure
    width, height = panel.size
    above, below = _margins(panel, frame)
    bottom = panel.top + height
    room = Box(
        panel.left + PADDING, panel.top + above, panel.left + width - PADDING, bottom - below
    )
    spare = below - frame.below
    draw_legend(sheet, frame.legend, room.left, bottom - spare - PADDING - frame.legend.height)
    if not figure.has_plot:
        return

    axes = sheet.canvas.add_axes(room.on(sheet))
    axes.set(xscale=_scale(figure.x), yscale=_scale(figure.y))
    if figure.x.limits:
        axes.set_xlim(figure.x.limits)
    if figure.y.limits:
        axes.set_ylim(figure.y.limits)
    for mark in figure.marks:
        draw_mark(axes, mark)

    if figure.x.hidden:
        axes.set_axis_off()
        plot = room
    else:
        axes.grid()
        plot = dress_axes(sheet, axes, figure, room, frame.x_label, panel.fonts)
        axes.set_position(plot.on(sheet))
    write_labels(sheet, axes, plot, figure, panel.fonts)


def _scale(axis: Axis) -> str:
    return "log" if axis.log else "linear"
