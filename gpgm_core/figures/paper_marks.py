"""Drawing each kind of mark on matplotlib's axes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gpgm_core.figures import marks
from gpgm_core.figures.marks import DASHES, INK, MUTED, Mark, Stroke

_POINTS_PER_PIXEL = 0.75

# These are in pixels.
_COLOUR_BAR_GAP = 10
_COLOUR_BAR_WIDTH = 12
_LABEL_FONT = 11
_FULL_RING_DIAMETER = 20  # The rings of smaller discs get thinner in proportion.

# Higher layers cover lower ones. matplotlib puts lines in layer 2.
_BELOW_LINES = 1
_ABOVE_LINES = 3
_DISC_LAYER = 4
_TEXT_LAYER = 5

_FURTHEST_TEXT = 100  # in widths or heights of the axes


def draw_mark(axes: Axes, mark: Mark) -> None:
    """Draw a mark. Spots are left out, because paper has no pointer."""
    match mark:
        case marks.Line():
            _draw_line(axes, mark)
        case marks.Stack():
            _draw_stack(axes, mark)
        case marks.Bars():
            _draw_bars(axes, mark)
        case marks.Heat():
            _draw_heat(axes, mark)
        case marks.Shapes():
            _draw_shapes(axes, mark)
        case marks.Labels():
            _draw_labels(axes, mark)
        case marks.Discs():
            _draw_discs(axes, mark)
        case marks.Texts():
            _draw_texts(axes, mark)
        case marks.Dots():
            _draw_dots(axes, mark)


def line_style(stroke: Stroke) -> dict[str, Any]:
    """Return a stroke as the keyword arguments of a matplotlib line."""
    dashes = [length * _POINTS_PER_PIXEL for length in DASHES[stroke.dash]]
    return {
        "color": stroke.colour,
        "linewidth": stroke.width * _POINTS_PER_PIXEL,
        "linestyle": (0, dashes) if dashes else "-",
        "solid_capstyle": "butt",
        "alpha": stroke.opacity,
    }


def _draw_line(axes: Axes, line: marks.Line) -> None:
    # None becomes NaN, at which matplotlib breaks a line.
    xs = np.array(line.x, float)
    ys = np.array(line.y, float)
    marker = "o" if line.name and line.is_broken else ""
    axes.plot(xs, ys, marker=marker, markersize=3, **line_style(line.stroke))


def _draw_stack(axes: Axes, stack: marks.Stack) -> None:
    colours = [colour for _, colour, _ in stack.layers]
    thicknesses = [thickness for _, _, thickness in stack.layers]
    axes.stackplot(stack.x, thicknesses, colors=colours, linewidth=0)


def _draw_bars(axes: Axes, bars: marks.Bars) -> None:
    error_style = {"ecolor": MUTED, "elinewidth": _POINTS_PER_PIXEL}
    axes.bar(bars.x, bars.y, color=bars.colours, yerr=bars.errors, error_kw=error_style)
    axes.plot(bars.x, bars.dots, "o", color=INK, markersize=2.5, clip_on=False, zorder=_ABOVE_LINES)


def _draw_heat(axes: Axes, heat: marks.Heat) -> None:
    mesh = axes.pcolormesh(
        _cell_edges(heat.x),
        _cell_edges(heat.y),
        heat.values,
        vmin=0,
        vmax=heat.top,
        linewidth=0.2,
        edgecolors="face",
    )
    axes_width = axes.get_window_extent().width
    bar_left = 1 + _COLOUR_BAR_GAP / axes_width
    bar_width = _COLOUR_BAR_WIDTH / axes_width
    bar_axes = axes.inset_axes((bar_left, 0, bar_width, 1))
    axes.figure.colorbar(mesh, bar_axes, label=heat.unit)


def _cell_edges(centres: Sequence[float]) -> list[float]:
    between = [(before + after) / 2 for before, after in pairwise(centres)]
    return [centres[0] - 0.5, *between, centres[-1] + 0.5]


def _draw_shapes(axes: Axes, shapes: marks.Shapes) -> None:
    axes.fill(
        np.array(shapes.x, float),
        np.array(shapes.y, float),
        color=shapes.colour,
        alpha=shapes.opacity,
        linewidth=0,
        zorder=_ABOVE_LINES if shapes.opacity == 1 else _BELOW_LINES,
    )


def _draw_labels(axes: Axes, mark: marks.Labels) -> None:
    box = {"edgecolor": MUTED, "linewidth": _POINTS_PER_PIXEL, "pad": 2.5}
    for label in mark.labels:
        axes.text(
            label.x,
            label.y,
            label.text,
            size=_LABEL_FONT * _POINTS_PER_PIXEL,
            ha="center",
            va="center",
            bbox={"facecolor": label.fill, **box},
            zorder=_TEXT_LAYER,
        )


def _draw_texts(axes: Axes, mark: marks.Texts) -> None:
    font = {"size": mark.size * _POINTS_PER_PIXEL, "color": mark.ink, "zorder": _TEXT_LAYER}
    for spot, text in zip(mark.spots, mark.texts, strict=True):
        axes.text(spot.x, spot.y, text, font, ha="center", va="center_baseline")


def _draw_dots(axes: Axes, mark: marks.Dots) -> None:
    axes.scatter(
        x=[spot.x for spot in mark.spots],
        y=[spot.y for spot in mark.spots],
        s=(mark.size * _POINTS_PER_PIXEL) ** 2,
        color=mark.colour,
        linewidths=0,
        zorder=_ABOVE_LINES,
    )


def _is_near_window(axes: Axes, x: float, y: float) -> bool:
    """Say whether text at a point could show. FreeType fails on text that a zoom puts far away."""
    shares = axes.transLimits.transform((x, y))
    return bool(abs(shares).max() < _FURTHEST_TEXT)


def _draw_discs(axes: Axes, mark: marks.Discs) -> None:
    discs = mark.discs
    thinning = min(1, mark.size / _FULL_RING_DIAMETER)
    axes.scatter(
        x=[disc.spot.x for disc in discs],
        y=[disc.spot.y for disc in discs],
        s=[(mark.diameter(disc) * _POINTS_PER_PIXEL) ** 2 for disc in discs],
        c=[disc.fill for disc in discs],
        edgecolors=[disc.ring.colour for disc in discs],
        linewidths=[disc.ring.width * _POINTS_PER_PIXEL * thinning for disc in discs],
        zorder=_DISC_LAYER,
    )
    for disc in discs:
        if not disc.label or not _is_near_window(axes, disc.spot.x, disc.spot.y):
            continue
        font = {
            "size": mark.font_size(disc) * _POINTS_PER_PIXEL,
            "color": disc.ink,
            "zorder": _TEXT_LAYER,
            "clip_on": True,
        }
        axes.text(disc.spot.x, disc.spot.y, disc.label, font, ha="center", va="center_baseline")
