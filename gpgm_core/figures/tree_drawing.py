"""Edges and positions on a tree's layout, as marks. What they stand for is the caller's business."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.figures.geometry import Geometry
from gpgm_core.figures.marks import Arrowheads, Axis, Disc, Discs, Line, Mark, Spot, Spots, Stroke

_LARGEST = 34
_SPOT_SPACING = 22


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
    scale = np.array([1 / (right - left), 1 / (top - bottom)])
    diameter = min(layout.diameter * max(scale[0], 1), max(_LARGEST, layout.diameter))
    points: dict[Stroke, list[Sequence[float | None]]] = defaultdict(list)
    spots, tails, tips, colours = [], [], [], []
    head = max(5.0, 0.36 * diameter)
    for source, target, stroke, arrow, hover in links:
        route = layout.route(source, target)
        points[stroke] += [*route.tolist(), (None, None)]
        back = route[::-1]
        travelled = np.concatenate([[0], np.hypot(*(np.diff(back, axis=0) * scale).T).cumsum()])
        inner = travelled[-1] - 1.8 * diameter
        stops = (
            np.linspace(0.9 * diameter, 0.9 * diameter + inner, 2 + min(int(inner / _SPOT_SPACING), 40))
            if inner > 0
            else [travelled[-1] / 2]
        )
        x, y = (np.interp([(diameter + head) / 2, *stops], travelled, axis).round(1).tolist() for axis in back.T)
        if hover:
            spots += [Spot(*at, hover, f"{source + 1},{target + 1}") for at in zip(x[1:], y[1:], strict=True)]
        if arrow:
            tails.append((x[0], y[0]))
            tips.append(route[-1].tolist())
            colours.append(stroke.colour)
    discs = [
        Disc(Spot(x, y, node.hover, str(number)), _short(node.label), node.fill, node.ring, node.ink)
        for number, (node, (x, y)) in enumerate(zip(nodes, layout.points.round(1).tolist(), strict=True), 1)
    ]
    width, height = layout.size
    return (
        Axis(limits=(left * width, right * width), hidden=True),
        Axis(limits=(bottom * height, top * height), hidden=True),
        [
            *(Line([x for x, _ in found], [y for _, y in found], stroke) for stroke, found in points.items()),
            Arrowheads(tails, tips, colours, head, diameter / 2),
            Spots(spots),
            Discs(discs, diameter),
        ],
    )


def _short(label: str) -> str:
    return label if len(label) <= 5 else label[:4] + "…"
