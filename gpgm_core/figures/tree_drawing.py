"""Turning links and nodes on a tree's layout into marks. The caller decides what they stand for."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.figures.contrast import readable
from gpgm_core.figures.geometry import Geometry
from gpgm_core.figures.lettering import fitted
from gpgm_core.figures.marks import (
    WHITE,
    Axis,
    Disc,
    Discs,
    Label,
    Labels,
    Line,
    Mark,
    Numbers,
    Shapes,
    Spot,
    Spots,
    Stroke,
)

Point = Sequence[float | None]

_BREAK = (None, None)  # This point ends a curve or a polygon.
_BRANCH = Stroke("#eef1f4", 7)
_NO_ZOOM = (0, 1, 0, 1)
_LIGHT_SHARE = 0.78  # of a full disc's diameter
_DOT_SHARE = 0.3
_MOST_SPOTS = 32  # along one link
# A tag goes the first of these ways from its disc that covers no other disc or tag.
_TAG_DIRECTIONS = np.array([(0, -1), (1, 0), (-1, 0), (0.8, -0.8), (-0.8, -0.8), (0, 1)])

# These are in pixels.
_LARGEST_ZOOMED_DIAMETER = 34
_SMALLEST_DOT = 4
_FULL_STROKE_DIAMETER = 13  # Between smaller discs, links get thinner in proportion.
_TAG_HALF_SIZE = np.array([14, 10])
_SPOT_SPACING = 26
_LEAST_SPOT_MARGIN = 14  # so that a dot is easy to point at
_SHORT_ARROWHEAD = 5.5
_STRAIGHT_TOLERANCE = 0.5


class Link(NamedTuple):
    """A curve between two positions. Without ``hover``, it ignores the pointer."""

    source: int
    target: int
    stroke: Stroke
    arrow: bool = False
    hover: str = ""


class Weight(Enum):
    """How much of a position is drawn. A light one is a little smaller, and a dot has no label."""

    FULL = auto()
    LIGHT = auto()
    DOT = auto()


class Node(NamedTuple):
    """How a position looks. ``ink`` is the colour of its label, and ``tag`` lies next to it."""

    label: str
    hover: str
    fill: str
    ring: Stroke
    ink: str
    tag: str = ""
    weight: Weight = Weight.FULL


class _Outline(NamedTuple):
    """The points of one link. The curve and the arrowhead each end with a break."""

    curve: list[Point]
    arrowhead: list[Point]
    spots: list[list[float]]


def draw_tree(
    layout: Geometry,
    links: Sequence[Link],
    nodes: Sequence[Node],
    zoom: Sequence[float],
    with_branches: bool = False,
) -> tuple[Axis, Axis, list[Mark]]:
    """Return the x axis, the y axis and the marks of a tree's figure.

    Links are drawn in the order in which their strokes are first used, and the nodes over them.
    Zooming in enlarges small nodes. ``with_branches`` draws the tree itself, under a few links.
    """
    left, right, bottom, top = zoom or _NO_ZOOM
    x_scale = 1 / (right - left)
    y_scale = 1 / (top - bottom)
    diameters = _diameters(layout, nodes, x_scale)

    marks: list[Mark] = []
    if with_branches or layout.is_ragged:  # Its positions alone do not show a ragged tree's shape.
        marks.append(_branch_line(layout))
    marks += _link_marks(layout, links, (x_scale, y_scale), diameters)
    marks.append(_discs(layout, nodes, diameters))
    has_tags = any(node.tag for node in nodes)
    if has_tags:
        marks.append(_tags(layout, nodes, (x_scale, y_scale), max(diameters)))

    width, height = layout.size
    x_axis = Axis(limits=(left * width, right * width), hidden=True)
    room_for_tags = 2 * int(_TAG_HALF_SIZE[1]) if has_tags and not zoom else 0
    y_axis = Axis(limits=(bottom * height - room_for_tags, top * height), hidden=True)
    return x_axis, y_axis, marks


def _diameters(layout: Geometry, nodes: Sequence[Node], x_scale: float) -> list[float]:
    enlarged = np.minimum(layout.diameters * max(x_scale, 1), _LARGEST_ZOOMED_DIAMETER)
    dot = max(round(_DOT_SHARE * float(enlarged.min()), 1), _SMALLEST_DOT)
    diameters = []
    for node, full in zip(nodes, enlarged.round(1).tolist(), strict=True):
        if node.weight is Weight.DOT:
            diameters.append(dot)
        elif node.weight is Weight.LIGHT:
            diameters.append(_light_diameter(node.label, full))
        else:
            diameters.append(full)
    return diameters


def _light_diameter(label: str, full: float) -> float:
    """Make a disc smaller, unless that would cost it a part of its label."""
    smaller = round(_LIGHT_SHARE * full, 1)
    return smaller if fitted(label, smaller) == fitted(label, full) else full


def _branch_line(layout: Geometry) -> Line:
    centres = layout.points.round(1).tolist()
    points: list[Point] = []
    for tree_parent, child in layout.branches:
        points += [centres[tree_parent], centres[child], _BREAK]
    xs, ys = _coordinates(points)
    return Line(xs, ys, _BRANCH)


def _link_marks(
    layout: Geometry,
    links: Sequence[Link],
    scale: tuple[float, float],
    diameters: Sequence[float],
) -> list[Mark]:
    """Return the links' curves, arrowheads and spots. Those that look alike share one mark."""
    thinning = min(1, layout.diameter / _FULL_STROKE_DIAMETER)
    curves: dict[Stroke, list[Point]] = defaultdict(list)
    arrowheads: dict[tuple[str, float], list[Point]] = defaultdict(list)
    spots = []
    for source, target, stroke, arrow, hover in links:
        outline = _outline(layout, source, target, scale, diameters[source], diameters[target])
        thinned = stroke._replace(width=stroke.width * thinning)
        curves[thinned] += outline.curve
        if arrow:
            arrowheads[stroke.colour, stroke.opacity] += outline.arrowhead
        if hover:
            numbers = f"{source + 1},{target + 1}"
            spots += [Spot(x, y, hover, numbers) for x, y in outline.spots]

    marks: list[Mark] = []
    for stroke, points in curves.items():
        xs, ys = _coordinates(points)
        marks.append(Line(xs, ys, stroke))
    for (colour, opacity), points in arrowheads.items():
        xs, ys = _coordinates(points)
        marks.append(Shapes(xs, ys, colour, opacity))
    marks.append(Spots(spots))
    return marks


def _coordinates(points: list[Point]) -> tuple[Numbers, Numbers]:
    xs = [x for x, _ in points]
    ys = [y for _, y in points]
    return xs, ys


def _discs(layout: Geometry, nodes: Sequence[Node], diameters: Sequence[float]) -> Discs:
    largest = max(diameters)
    centres = layout.points.round(1).tolist()
    discs = []
    for position, (node, centre) in enumerate(zip(nodes, centres, strict=True)):
        x, y = centre
        spot = Spot(x, y, node.hover, str(position + 1))
        diameter = diameters[position]
        whole_label = "" if node.weight is Weight.DOT else node.label
        label = fitted(whole_label, diameter)
        ink = readable(node.ink, node.fill)
        discs.append(Disc(spot, label, node.fill, node.ring, ink, diameter / largest, whole_label))
    return Discs(discs, largest)


def _tags(
    layout: Geometry, nodes: Sequence[Node], scale: tuple[float, float], diameter: float
) -> Labels:
    """Put each tag where it covers least of the other discs and tags."""
    reach = _TAG_HALF_SIZE + diameter / 2
    taken = layout.points * scale
    labels = []
    for position, node in enumerate(nodes):
        if not node.tag:
            continue
        places = taken[position] + _TAG_DIRECTIONS * reach
        others = np.delete(taken, position, axis=0)
        overlaps = np.maximum(reach - np.abs(places[:, None] - others), 0)
        covered = overlaps.prod(axis=2).sum(axis=1)
        place = places[covered.round().argmin()]
        taken = np.vstack([taken, place])
        x, y = (place / scale).tolist()
        labels.append(Label(x, y, node.tag, WHITE, node.hover))
    return Labels(labels)


@lru_cache(maxsize=4096)
def _outline(
    layout: Geometry,
    source: int,
    target: int,
    scale: tuple[float, float],
    source_diameter: float,
    target_diameter: float,
) -> _Outline:
    """Return a link's points. ``scale`` is how much the zoom magnifies x and y.

    The arrowhead and the spots are placed on the magnified route, so that zooming does not stretch
    them, and are then scaled back.
    """
    route = layout.route(source, target)
    curve = route[[0, -1]] if _is_straight(route) else route
    from_target = _Ruler(route[::-1] * scale)
    arrowhead = _arrowhead(from_target, target_diameter) / scale
    spots = _spot_places(from_target, max(source_diameter, target_diameter)) / scale
    return _Outline(
        curve=[*curve.tolist(), _BREAK],
        arrowhead=[*arrowhead.round(2).tolist(), _BREAK],
        spots=spots.round(1).tolist(),
    )


class _Ruler:
    """Finds points on a curve by their distance from its start."""

    def __init__(self, curve: np.ndarray) -> None:
        self._xs, self._ys = curve.T
        steps = np.diff(curve, axis=0)
        step_lengths = np.hypot(steps[:, 0], steps[:, 1])
        self._travelled = np.concatenate([[0], step_lengths.cumsum()])
        self.length = self._travelled[-1]

    def points_at(self, distances: np.ndarray) -> np.ndarray:
        xs = np.interp(distances, self._travelled, self._xs)
        ys = np.interp(distances, self._travelled, self._ys)
        return np.column_stack([xs, ys])


def _is_straight(route: np.ndarray) -> bool:
    """Say whether a route's middle point lies halfway between its ends."""
    middle = route[len(route) // 2]
    bulge = route[0] + route[-1] - 2 * middle
    return np.abs(bulge).max() < _STRAIGHT_TOLERANCE


def _arrowhead(from_target: _Ruler, diameter: float) -> np.ndarray:
    """Return the corners of a triangle whose tip touches the rim of the target's disc."""
    radius = diameter / 2
    shortest = min(_SHORT_ARROWHEAD, 0.75 * diameter)
    length = max(shortest, 0.31 * diameter)
    tip, base = from_target.points_at(np.array([radius, radius + length]))
    along_x, along_y = tip - base
    half_base = 0.4 * np.array([-along_y, along_x])
    return np.array([tip, base + half_base, base - half_base])


def _spot_places(from_target: _Ruler, diameter: float) -> np.ndarray:
    """Return evenly spaced points for the pointer, which keep clear of the discs at both ends."""
    length = from_target.length
    margin = min(max(0.9 * diameter, _LEAST_SPOT_MARGIN), length / 2)
    count = min(2 + int(length / _SPOT_SPACING), _MOST_SPOTS)
    return from_target.points_at(np.linspace(margin, length - margin, count))
