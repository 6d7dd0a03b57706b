"""Where positions and edges go. Both depend on the prototype tree and the size alone, so frames line up."""

from functools import lru_cache

import numpy as np

from gpgm_core.figures.marks import Size
from gpgm_core.trees.paths import FITNESS, Path

_STEPS = np.linspace(0, 1, 25)[:, None]
_BEZIER = np.hstack(
    [(1 - _STEPS) ** 3, 3 * (1 - _STEPS) ** 2 * _STEPS, 3 * (1 - _STEPS) * _STEPS**2, _STEPS**3]
)
_BENDS = np.array(
    [0, *(sign * bend for bend in (0.04, 0.08, 0.13, 0.19, 0.26, 0.34) for sign in (1, -1))]
)


class Geometry:
    """The tree in pixels, with y upwards. Leaves are evenly spaced, and the rest centred over their children."""

    def __init__(self, paths: tuple[Path, ...], size: Size) -> None:
        self.size = size
        width, height = size
        beside, paths = FITNESS in paths, tuple(path for path in paths if path != FITNESS)
        below: dict[Path, list[float]] = {path: [] for path in paths}
        leaves = sorted(set(paths) - {path[:-1] for path in paths if path})
        x = {leaf: (index + 0.5) * width / len(leaves) for index, leaf in enumerate(leaves)}
        for path in reversed(paths):
            if below[path]:
                x[path] = (below[path][0] + below[path][-1]) / 2
            if path:
                below[path[:-1]].append(x[path])
        self._depths = [len(path) for path in paths]
        lowest = [x[leaf] for leaf in leaves if len(leaf) == max(self._depths)]
        self.is_ragged = len(lowest) < len(leaves)
        spread = (max(lowest) - min(lowest)) / width if self.is_ragged else 1
        self._hang = max(0.2 * height * spread, 0.07 * height)  # room for arcs under the lowest row
        self._row = (height - self._hang - 20) / max(*self._depths, 1)
        self.diameter = float(
            np.clip(
                min(0.72 * width / len(leaves), max(0.52 * self._row, min(0.76 * self._row, 22))),
                5,
                30,
            )
        )
        self.points = np.array([(x[path], height - 20 - self._row * len(path)) for path in paths])
        if beside:  # in the upper corner that is further from the root
            self.points = np.vstack(
                [
                    self.points,
                    [width * (0.06 if self.points[0, 0] > 0.4 * width else 0.94), height - 20],
                ]
            )
            self._depths.append(-1)
        self.branches = [(paths.index(path[:-1]), at) for at, path in enumerate(paths) if path]
        self._routes: dict[tuple[int, int], np.ndarray] = {}

    def route(self, source: int, target: int) -> np.ndarray:
        """Return the points of the curve from one position's centre to another's."""
        pair = (min(source, target), max(source, target))
        if pair not in self._routes:
            level = self._depths[source] == self._depths[target]
            self._routes[pair] = (self._arc(*pair) if level else self._bend(*pair)).round(1)
        return self._routes[pair][:: 1 if source < target else -1]

    def _arc(self, first: int, second: int) -> np.ndarray:
        """Hang below the row, by the square root of the span, so that arcs nest instead of merging."""
        start, end = self.points[first], self.points[second]
        span = end[0] - start[0]
        room = self._hang - 6 if self._depths[first] == max(self._depths) else 0.75 * self._row
        drop = max(room * np.sqrt(span / self.size[0]), 0.85 * self.diameter) * 4 / 3
        inset = min(0.2 * span, 1.2 * drop)
        return _BEZIER @ np.array(
            [start, start + np.array([inset, -drop]), end - np.array([inset, drop]), end]
        )

    def _bend(self, first: int, second: int) -> np.ndarray:
        """Take the slightest bend that stays clear of other positions and inside the frame."""
        start, end = self.points[first], self.points[second]
        chord = end - start
        bulges = _BENDS[:, None, None] * 4 * _STEPS * (1 - _STEPS) * np.array([-chord[1], chord[0]])
        curves = start + _STEPS * chord + bulges
        others = np.delete(self.points, [first, second], axis=0)
        within = (others >= curves.min(axis=(0, 1)) - self.diameter) & (
            others <= curves.max(axis=(0, 1)) + self.diameter
        )
        # As complex numbers, the nearest point of each segment is one division away.
        others, plane = (
            points @ np.array([1, 1j]) for points in (others[within.all(axis=1)], curves)
        )
        offsets, segments = others[:, None, None] - plane[:, :-1], np.diff(plane)
        clearance = np.abs(offsets - (offsets / segments).real.clip(0, 1) * segments).min(axis=-1)
        overlap = (1 - clearance / (self.diameter / 2 + 4)).clip(0).sum(axis=0)
        outside = ((curves < 0) | (curves > self.size)).any(axis=(1, 2))
        return curves[np.argmin(overlap + 10 * outside + np.abs(_BENDS))]


geometry = lru_cache(maxsize=16)(Geometry)
