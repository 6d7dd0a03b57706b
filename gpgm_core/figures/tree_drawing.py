"""Edges and positions on a tree's layout, as marks. What they stand for is the caller's business."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import shortened
from gpgm_core.figures.geometry import Geometry
from gpgm_core.figures.marks import Axis, Disc, Discs, Line, Mark, Shapes, Spot, Spots, Stroke

Point = Sequence[float | None]

_LARGEST, _FULL_STROKES = (
    34,
    13,
)  # diameters: zooming stops at the first, and lines get thinner below the second
_SPOT_SPACING = 26
_BRANCH = Stroke("#eef1f4", 7)
_BREAK = (None, None)


class Link(NamedTuple):
    source: int
    target: int
    stroke: Stroke
    arrow: bool = False
    hover: str = ""  # without it, the link ignores the pointer


class Node(NamedTuple):
    label: str
    hover: str
    fill: str
    ring: Stroke
    ink: str


def draw_tree(
    layout: Geometry, links: Sequence[Link], nodes: Sequence[Node], zoom: Sequence[float]
) -> tuple[Axis, Axis, list[Mark]]:
    """Draw links in the order of their strokes' first use, then nodes. Zooming in enlarges small nodes."""
    left, right, bottom, top = zoom or (0, 1, 0, 1)
    scale = 1 / (right - left), 1 / (top - bottom)
    diameter = min(layout.diameter * max(scale[0], 1), max(_LARGEST, layout.diameter))
    lines: dict[Stroke, list[Point]] = defaultdict(list)
    heads: dict[tuple[str, float], list[Point]] = defaultdict(list)
    spots = []
    for ends in (
        layout.branches * layout.is_ragged
    ):  # its shape cannot be told from the positions alone
        lines[_BRANCH] += [*layout.points[list(ends)].round(1).tolist(), _BREAK]
    for source, target, stroke, arrow, hover in links:
        curve, head, stops = _trace(layout, source, target, scale, diameter)
        lines[stroke._replace(width=stroke.width * min(1, layout.diameter / _FULL_STROKES))] += (
            curve
        )
        if arrow:
            heads[stroke.colour, stroke.opacity] += head
        if hover:
            spots += [Spot(x, y, hover, f"{source + 1},{target + 1}") for x, y in stops]
    discs = [
        Disc(
            Spot(x, y, node.hover, str(number)),
            shortened(node.label, 5),
            node.fill,
            node.ring,
            node.ink,
        )
        for number, (node, (x, y)) in enumerate(
            zip(nodes, layout.points.round(1).tolist(), strict=True), 1
        )
    ]
    width, height = layout.size
    return (
        Axis(limits=(left * width, right * width), hidden=True),
        Axis(limits=(bottom * height, top * height), hidden=True),
        [
            *(
                Line([x for x, _ in found], [y for _, y in found], stroke)
                for stroke, found in lines.items()
            ),
            *(
                Shapes([x for x, _ in found], [y for _, y in found], *look)
                for look, found in heads.items()
            ),
            Spots(spots),
            Discs(discs, diameter),
        ],
    )


@lru_cache(maxsize=4096)
def _trace(
    layout: Geometry, source: int, target: int, scale: tuple[float, float], diameter: float
) -> tuple[list[Point], list[Point], list[list[float]]]:
    """Return an edge's curve, its arrowhead, and places along it for the pointer. ``scale`` is the zoom's."""
    route = layout.route(source, target)
    back = route[::-1] * scale
    travelled = np.concatenate([[0], np.hypot(*np.diff(back, axis=0).T).cumsum()])

    def from_the_end(distances: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(distances, travelled, axis) for axis in back.T])

    tip, base = from_the_end(
        diameter / 2 + np.array([0, max(min(5.5, diameter / 2), 0.34 * diameter)])
    )
    across = (tip - base)[::-1] * [-0.4, 0.4]
    margin = min(0.9 * diameter, travelled[-1] / 2)
    stops = from_the_end(
        np.linspace(margin, travelled[-1] - margin, 2 + min(int(travelled[-1] / _SPOT_SPACING), 30))
    )
    straight = np.abs(route[0] + route[-1] - 2 * route[len(route) // 2]).max() < 0.5
    head = np.array([tip, base + across, base - across]) / scale
    curve = route[[0, -1]] if straight else route
    return (
        [*curve.tolist(), _BREAK],
        [*head.round(2).tolist(), _BREAK],
        (stops / scale).round(1).tolist(),
    )
