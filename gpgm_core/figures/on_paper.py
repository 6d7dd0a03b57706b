"""Drawing a figure to SVG, PDF or PNG with matplotlib. No browser is needed, and text stays text."""

import io
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from gpgm_core.figures.marks import DASHES, GRID, INK, MUTED, Arrowheads, Discs, Figure, Line, Size, Stroke

_POINTS = 0.75  # per CSS pixel
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gpgm",
    "pdf.fonttype": 42,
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
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global


def to_file(figure: Figure, size: Size, extension: str) -> bytes:
    """Return the file's content. A PNG has two dots to the pixel."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas((size[0] / 96, size[1] / 96), layout="constrained")
        axes = canvas.add_subplot()
        canvas.suptitle(figure.title, fontsize=11)
        if figure.legend:
            handles = [Line2D([], [], label=label, **_style(stroke)) for label, stroke in figure.legend]
            canvas.legend(handles=handles, loc="outside lower center", frameon=False, ncols=max(1, size[0] // 150))
        _draw(axes, figure)
        canvas.draw_without_rendering()  # fixes the layout, on which the direction of an arrowhead depends
        for mark in figure.marks:
            if isinstance(mark, Arrowheads) and mark.tips:
                _draw_arrowheads(axes, mark)
        content = io.BytesIO()
        canvas.savefig(content, format=extension, dpi=192)
    return content.getvalue()


def _draw(axes: Axes, figure: Figure) -> None:
    for mark in figure.marks:
        match mark:
            case Line(x, y, stroke):
                axes.plot(
                    np.array(x, float),
                    np.array(y, float),
                    marker="o" if len(x) == 1 else "",
                    **_style(stroke),
                )
            case Discs(x, y, size, labels):
                axes.scatter(
                    x,
                    y,
                    (size * _POINTS) ** 2,
                    "white",
                    edgecolors=MUTED,
                    lw=_POINTS,
                    zorder=4,
                    clip_on=False,
                )
                for at_x, at_y, label in zip(x, y, labels, strict=True):
                    axes.text(
                        at_x,
                        at_y,
                        label,
                        size=0.45 * size * _POINTS,
                        ha="center",
                        va="center_baseline",
                        zorder=5,
                    )
    for name, axis, drawn in (("x", figure.x, axes.xaxis), ("y", figure.y, axes.yaxis)):
        axes.set(**{f"{name}label": axis.title, f"{name}scale": "log" if axis.log else "linear"})
        if axis.limits:
            axes.set(**{f"{name}lim": axis.limits})
        if axis.whole:
            drawn.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.grid()
    axes.text(0.5, 0.5, figure.note, transform=axes.transAxes, ha="center")
    if figure.x.hidden:
        axes.set_axis_off()


def _draw_arrowheads(axes: Axes, mark: Arrowheads) -> None:
    along = axes.transData.transform(mark.tips) - axes.transData.transform(mark.tails)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = along[:, ::-1] * [-0.4, 0.4] * mark.size
    base = -along * (mark.gap + mark.size)
    corners = np.stack([-along * mark.gap, base + across, base - across], axis=1)
    heads = PolyCollection(
        list(corners),
        offsets=mark.tips,
        offset_transform=axes.transData,
        facecolors=mark.colours,
        linewidths=0,
        zorder=3,
    )
    heads.set_transform(Affine2D().scale(1 / 96) + axes.figure.dpi_scale_trans)
    axes.add_collection(heads, autolim=False)


def _style(stroke: Stroke) -> dict:
    dashes = [length * _POINTS for length in DASHES[stroke.dash]]
    return {
        "color": stroke.colour,
        "linewidth": stroke.width * _POINTS,
        "linestyle": (0, dashes) if dashes else "-",
    }
