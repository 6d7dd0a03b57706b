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
_FULL_RING_DIAMETER = 20  # The rings of smaller discs get thinner in proportion.

# Higher layers cover lower ones. matplotlib puts lines in layer 2.
_BELOW_LINES = 1
_ABOVE_LINES = 3
_DISC_LAYER = 4


def draw_mark(axes: Axes, mark: Mark) -> None:
    """Draw a mark, without its text. Spots are left out, because paper has no pointer."""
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
        case marks.Discs():
            _draw_discs(axes, mark)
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

    # Dots are not clipped, so that one at 0 shows whole. Those out of view are left out instead.
    left, right = axes.get_xlim()
    bottom, top = axes.get_ylim()
    dots = zip(bars.x, bars.dots, strict=True)
    shown = [(x, y) for x, y in dots if left <= x <= right and bottom <= y <= top]
    xs = [x for x, _ in shown]
    ys = [y for _, y in shown]
    axes.plot(xs, ys, "o", color=INK, markersize=2.5, clip_on=False, zorder=_ABOVE_LINES)


def _draw_heat(axes: Axes, heat: marks.Heat) -> None:
    axes.pcolormesh(
        _cell_edges(heat.x),
        _cell_edges(heat.y),
        heat.values,
        vmin=0,
        vmax=heat.top,
        linewidth=0.2,
        edgecolors="face",
    )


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


def _draw_dots(axes: Axes, mark: marks.Dots) -> None:
    axes.scatter(
        x=[spot.x for spot in mark.spots],
        y=[spot.y for spot in mark.spots],
        s=(mark.size * _POINTS_PER_PIXEL) ** 2,
        color=mark.colour,
        linewidths=0,
        zorder=_ABOVE_LINES,
    )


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
