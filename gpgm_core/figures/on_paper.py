"""Drawing figures to SVG, PDF or PNG with matplotlib. No browser is needed, and text stays text."""

import io
import math
import threading
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from gpgm_core.figures import marks
from gpgm_core.figures.marks import DASHES, GRID, INK, MUTED, Figure, Key, Mark, Size, Stroke

_POINTS = 0.75  # per CSS pixel
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)  # for what DejaVu lacks
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gpgm",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": [
        "DejaVu Sans",
        *(name for name in _WIDE_FONTS if name in font_manager.get_font_names()),
    ],
    "text.color": INK,
    "font.size": 9,
    "lines.scale_dashes": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "grid.color": GRID,
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global
_TITLE, _KEY_HEIGHT, _PADDING = 30, 17, 8


class Panel(NamedTuple):
    """A figure's place on a sheet, in pixels from the top left."""

    figure: Figure
    left: float
    top: float
    size: Size


def drawing_area(size: Size) -> Size:
    """Return about how much of a panel a network gets, beside its title and legend."""
    return size[0] - 2 * _PADDING, max(
        60, size[1] - _TITLE - _KEY_HEIGHT * math.ceil(14 * 135 / size[0]) - _PADDING
    )


def to_file(
    panels: Sequence[Panel], extension: str, dots: int = 2, title: str | None = None
) -> bytes:
    """Return the content of a file with these panels. A PNG has ``dots`` to the pixel."""
    if title is not None and len(panels) == 1:
        panels = [panels[0]._replace(figure=replace(panels[0].figure, title=title))]
    width = max(panel.left + panel.size[0] for panel in panels)
    height = max(panel.top + panel.size[1] for panel in panels)
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore" if extension == "svg" else "default", "Glyph .* missing")
        canvas = Canvas((width / 96, height / 96), dpi=96)
        for panel in panels:
            _draw_panel(canvas, panel, np.array([width, height]))
        content = io.BytesIO()
        canvas.savefig(content, format=extension, dpi=96 * dots)
    return content.getvalue()


def _draw_panel(canvas: Canvas, panel: Panel, sheet: np.ndarray) -> None:
    figure, (width, height) = panel.figure, panel.size
    corner = np.array([panel.left, sheet[1] - panel.top - height])
    font = min(11, 1.25 * width / max(len(figure.title), 1))
    x, y = (corner + np.array([width / 2, height - _PADDING])) / sheet
    canvas.text(x, y, figure.title, size=font, ha="center", va="top")
    below = _draw_legend(canvas, figure.keys, (corner + np.array([width / 2, 0])) / sheet, width)
    left, bottom, right = (
        (_PADDING, 2, _PADDING) if figure.x.hidden else (figure.y.room + 4, 44, 16)
    )
    right += 56 * any(isinstance(mark, marks.Heat) for mark in figure.marks)
    size = np.maximum([width - left - right, height - _TITLE - below - bottom], 20)
    axes = canvas.add_axes((*(corner + np.array([left, below + bottom])) / sheet, *size / sheet))
    for name, axis, drawn in (("x", figure.x, axes.xaxis), ("y", figure.y, axes.yaxis)):
        axes.set(**{f"{name}label": axis.title, f"{name}scale": "log" if axis.log else "linear"})
        if axis.limits:
            axes.set(**{f"{name}lim": axis.limits})
        if axis.whole:
            drawn.set_major_locator(
                ticker.MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
            )
        if axis.ticks:
            drawn.set_ticks(*zip(*axis.ticks, strict=True))
        if axis.log:  # the stock labels are mathematics, which is switched off
            drawn.set_major_formatter(_PlainLog())
            drawn.set_minor_formatter(_PlainLog(minor_thresholds=(1.5, 0.5)))
    axes.grid()
    for mark in figure.marks:
        _draw(axes, mark)
    axes.text(0.5, 0.5, figure.note, transform=axes.transAxes, ha="center")
    if figure.x.hidden:
        axes.set_axis_off()


class _PlainLog(ticker.LogFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos) and f"{x:g}"


def _draw_legend(canvas: Canvas, keys: Sequence[Key], anchor: np.ndarray, width: int) -> float:
    """Set the keys in rows, as many across as fit, and return the height that takes."""
    dot: dict[str, Any] = {
        "marker": "o",
        "linestyle": "",
        "markeredgecolor": MUTED,
        "markeredgewidth": 0.5,
    }
    handles = [
        Line2D([], [], **(_style(key) if isinstance(key, Stroke) else {"color": key, **dot}))
        for _, key in keys
    ]
    for rows in range(1, len(keys) + 1):
        across = math.ceil(len(keys) / rows)
        order = [
            at for column in range(across) for at in range(column, len(keys), across)
        ]  # it fills by column
        legend = canvas.legend(
            [handles[at] for at in order], [keys[at][0] for at in order],
            loc="lower center", bbox_to_anchor=tuple(anchor), frameon=False, ncols=across,
            fontsize=8 if width >= 600 else 6.5, columnspacing=1.1, handlelength=2.2, labelspacing=0.3,
        )  # fmt: skip
        box = legend.get_window_extent()
        if box.width <= width - _PADDING or across == 1:
            return box.height + 4
        legend.remove()
    return 0


def _cell_edges(centres: Sequence[float]) -> list[float]:
    return [centres[0] - 0.5, *((a + b) / 2 for a, b in pairwise(centres)), centres[-1] + 0.5]


def _draw(axes: Axes, mark: Mark) -> None:
    match mark:
        case marks.Line(x, y, stroke, name):
            marker = "o" if name and mark.is_broken else ""
            axes.plot(
                np.array(x, float),
                np.array(y, float),
                marker=marker,
                markersize=3,
                **_style(stroke),
            )
        case marks.Stack(x, layers):
            axes.stackplot(
                x, [y for *_, y in layers], colors=[colour for _, colour, _ in layers], linewidth=0
            )
        case marks.Bars(x, y, colours, errors, dots):
            axes.bar(
                x, y, color=colours, yerr=errors, error_kw={"ecolor": MUTED, "elinewidth": _POINTS}
            )
            axes.plot(x, dots, "o", color=INK, markersize=2.5, clip_on=False, zorder=3)
        case marks.Heat(x, y, values, unit):
            mesh = axes.pcolormesh(
                _cell_edges(x),
                _cell_edges(y),
                values,
                vmin=0,
                vmax=mark.top,
                linewidth=0.2,
                edgecolors="face",
            )
            across = axes.get_window_extent().width
            axes.figure.colorbar(
                mesh, axes.inset_axes((1 + 10 / across, 0, 12 / across, 1)), label=unit
            )
        case marks.Shapes(x, y, colour, opacity):
            axes.fill(
                np.array(x, float),
                np.array(y, float),
                color=colour,
                alpha=opacity,
                linewidth=0,
                zorder=3 if opacity == 1 else 1,
            )
        case marks.Labels(labels):
            for across, up, text, fill, _ in labels:
                box = {"facecolor": fill, "edgecolor": MUTED, "linewidth": _POINTS, "pad": 2.5}
                axes.text(
                    across,
                    up,
                    text,
                    size=11 * _POINTS,
                    ha="center",
                    va="center",
                    bbox=box,
                    zorder=5,
                )
        case marks.Discs(discs, size):
            axes.scatter(
                [disc.spot.x for disc in discs], [disc.spot.y for disc in discs], (size * _POINTS) ** 2,
                [disc.fill for disc in discs], edgecolors=[disc.ring.colour for disc in discs],
                linewidths=[disc.ring.width * _POINTS * min(1, size / 20) for disc in discs], zorder=4,
            )  # fmt: skip
            for disc in discs:
                look = {
                    "size": mark.font_size(disc) * _POINTS,
                    "color": disc.ink,
                    "zorder": 5,
                    "clip_on": True,
                }
                axes.text(
                    disc.spot.x, disc.spot.y, disc.label, look, ha="center", va="center_baseline"
                )


def _style(stroke: Stroke) -> dict[str, Any]:
    dashes = [length * _POINTS for length in DASHES[stroke.dash]]
    linestyle = (0, dashes) if dashes else "-"
    return {
        "color": stroke.colour,
        "linewidth": stroke.width * _POINTS,
        "linestyle": linestyle,
        "solid_capstyle": "butt",
        "alpha": stroke.opacity,
    }
