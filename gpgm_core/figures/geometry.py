"""Where positions and edges go.

Both depend only on the prototype tree and the size, so the frames of a run line up. All lengths
are in pixels.
"""

from functools import lru_cache

import numpy as np

from gpgm_core.figures.marks import Size
from gpgm_core.trees.paths import FITNESS, Path

_TOP_MARGIN = 20
_BOTTOM_MARGIN = 6
_FITNESS_DEPTH = -1  # Fitness is in no row of the tree.

_SMALLEST_DIAMETER = 5
_LEGIBLE_DIAMETER = 22
_ROOMY_DIAMETER = 26
_LARGEST_DIAMETER = 30

# Every curve is a line through this many points. _STEPS is a column that runs from 0 to 1.
_CURVE_POINTS = 25
_STEPS = np.linspace(0, 1, _CURVE_POINTS)[:, None]
# Each row has the weights of a cubic Bézier curve's four control points at one step.
_BEZIER_WEIGHTS = np.hstack(
    [
        (1 - _STEPS) ** 3,
        3 * (1 - _STEPS) ** 2 * _STEPS,
        3 * (1 - _STEPS) * _STEPS**2,
        _STEPS**3,
    ]
)

# A bend is how far the middle of a curve lies to one side of its chord, as a share of the chord.
_BENDS = np.array([0, 0.04, -0.04, 0.08, -0.08, 0.13, -0.13, 0.19, -0.19, 0.26, -0.26, 0.34, -0.34])
# For each bend and step, this is how far the curve lies to the side. Each curve is a parabola.
_BULGES = _BENDS[:, None, None] * 4 * _STEPS * (1 - _STEPS)
_CLEARANCE = 4  # A curve should stay this far from the rim of a position that it passes.
_OUTSIDE_COST = 10  # Leaving the frame is as bad as running through this many positions.
_TO_COMPLEX = np.array([1, 1j])


class Geometry:
    """A tree laid out in pixels, with y upwards.

    Leaves are evenly spaced, and every other position is centred over its children.

    Attributes:
        size: The width and height of the frame.
        points: The x and y of each position. Fitness, if it is there, comes last.
        diameter: The diameter of a disc in the most crowded row.
        diameters: That of each position's disc, which is greater if it is small and has room.
        branches: Each pair of a tree parent and its child.
        is_ragged: Whether the leaves are at different depths.
    """

    def __init__(self, paths: tuple[Path, ...], size: Size) -> None:
        width, height = size
        tree = [path for path in paths if path != FITNESS]
        tree_parents = {path[:-1] for path in tree if path}
        leaves = sorted(set(tree) - tree_parents)
        xs = _horizontal_places(tree, leaves, width)

        self.size = size
        self.branches = _branches(tree)
        self._depths = [len(path) for path in tree]
        self._deepest = max(self._depths)
        lowest_xs = [xs[leaf] for leaf in leaves if len(leaf) == self._deepest]
        self.is_ragged = len(lowest_xs) < len(leaves)

        # The arcs under the lowest row need more room the further that row spreads.
        spread = (max(lowest_xs) - min(lowest_xs)) / width if self.is_ragged else 1
        self._room_below = max(0.2 * height * spread, 0.07 * height)
        self._row_height = (height - self._room_below - _TOP_MARGIN) / max(self._deepest, 1)
        self.diameter = _diameter(width, len(leaves), self._row_height)

        top = height - _TOP_MARGIN
        points = [(xs[path], top - self._row_height * len(path)) for path in tree]
        if FITNESS in paths:
            points.append((_fitness_x(xs[tree[0]], width), top))
            self._depths.append(_FITNESS_DEPTH)
        self.points = np.array(points)
        self.diameters = self._diameters_by_row()
        self._routes: dict[tuple[int, int], np.ndarray] = {}

    def route(self, source: int, target: int) -> np.ndarray:
        """Return the points of the curve from one position's centre to another's."""
        first, second = sorted((source, target))
        if (first, second) not in self._routes:
            if self._depths[first] == self._depths[second]:
                curve = self._arc(first, second)
            else:
                curve = self._bend(first, second)
            self._routes[first, second] = curve.round(1)
        route = self._routes[first, second]
        return route if source < target else route[::-1]

    def _diameters_by_row(self) -> np.ndarray:
        depths = np.array(self._depths)
        diameters = np.empty(len(depths))
        for depth in set(self._depths):
            xs = np.sort(self.points[depths == depth, 0])
            to_frame = min(xs[0], self.size[0] - xs[-1])
            spacing = np.diff(xs).min(initial=2 * to_frame)
            roomy = min(0.72 * spacing, 0.7 * self._row_height, _ROOMY_DIAMETER)
            diameters[depths == depth] = max(self.diameter, roomy)
        return diameters

    def _arc(self, first: int, second: int) -> np.ndarray:
        """Join two positions of one row by an arc that hangs below it.

        The sag grows with the square root of the span, so that arcs nest instead of merging.
        """
        start = self.points[first]
        end = self.points[second]
        span = end[0] - start[0]
        if self._depths[first] == self._deepest:
            room = self._room_below - _BOTTOM_MARGIN
        else:
            room = 0.75 * self._row_height
        least_sag = 0.85 * self.diameters[first]
        sag = max(room * np.sqrt(span / self.size[0]), least_sag)

        drop = sag * 4 / 3  # The curve sinks three quarters as far as its control points.
        inset = min(0.2 * span, 1.2 * drop)
        after_start = start + np.array([inset, -drop])
        before_end = end - np.array([inset, drop])
        return _BEZIER_WEIGHTS @ np.array([start, after_start, before_end, end])

    def _bend(self, first: int, second: int) -> np.ndarray:
        """Return the least bent curve that stays clear of other positions and inside the frame."""
        start = self.points[first]
        chord = self.points[second] - start
        sideways = np.array([-chord[1], chord[0]])
        curves = start + _STEPS * chord + _BULGES * sideways  # by bend, step and coordinate

        others = np.delete(self.points, [first, second], axis=0)
        radii = np.delete(self.diameters, [first, second]) / 2
        lower_left = curves.min(axis=(0, 1)) - _LARGEST_DIAMETER
        upper_right = curves.max(axis=(0, 1)) + _LARGEST_DIAMETER
        is_near = ((others >= lower_left) & (others <= upper_right)).all(axis=1)
        distances = _distances(others[is_near], curves)

        # An overlap is 1 if the curve hits a position's centre, and 0 if it is clear of it.
        clear_distance = radii[is_near, None] + _CLEARANCE
        overlaps = (1 - distances / clear_distance).clip(0)
        is_outside = ((curves < 0) | (curves > self.size)).any(axis=(1, 2))
        costs = overlaps.sum(axis=0) + np.where(is_outside, _OUTSIDE_COST, 0) + np.abs(_BENDS)
        return curves[np.argmin(costs)]


geometry = lru_cache(maxsize=16)(Geometry)


def _horizontal_places(tree: list[Path], leaves: list[Path], width: int) -> dict[Path, float]:
    """Return the x of each position of a tree that is listed in prefix order."""
    xs = {leaf: (index + 0.5) * width / len(leaves) for index, leaf in enumerate(leaves)}
    children_xs: dict[Path, list[float]] = {path: [] for path in tree}
    for path in reversed(tree):  # Children are placed before their tree parent.
        below = children_xs[path]
        if below:
            xs[path] = (below[0] + below[-1]) / 2
        if path:
            children_xs[path[:-1]].append(xs[path])
    return xs


def _branches(tree: list[Path]) -> list[tuple[int, int]]:
    positions = {path: position for position, path in enumerate(tree)}
    return [(positions[path[:-1]], positions[path]) for path in tree if path]


def _diameter(width: int, leaf_count: int, row_height: float) -> float:
    """Return a diameter that leaves gaps between the leaves and between the rows.

    A disc takes about half of a row's height, or up to three quarters if that keeps it legible.
    """
    by_width = 0.72 * width / leaf_count
    legible = min(0.76 * row_height, _LEGIBLE_DIAMETER)
    by_height = max(0.52 * row_height, legible)
    fitting = min(by_width, by_height)
    return float(np.clip(fitting, _SMALLEST_DIAMETER, _LARGEST_DIAMETER))


def _fitness_x(root_x: float, width: int) -> float:
    """Put fitness in the upper left corner, or in the right one if the root is well to the left."""
    if root_x > 0.4 * width:
        return 0.06 * width
    return 0.94 * width


def _distances(points: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Return the least distance from each point to each curve, by point and curve.

    As complex numbers, a point's offset divided by a segment has as its real part the share of the
    segment at which the point is nearest.
    """
    complex_points = points @ _TO_COMPLEX
    complex_curves = curves @ _TO_COMPLEX
    segment_starts = complex_curves[:, :-1]
    segments = np.diff(complex_curves)
    offsets = complex_points[:, None, None] - segment_starts  # by point, curve and segment
    nearest_shares = (offsets / segments).real.clip(0, 1)
    return np.abs(offsets - nearest_shares * segments).min(axis=-1)
