"""One generation's network on the prototype tree."""

import numpy as np

from gpgm_core.analysis.generation import Result
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import Arrowheads, Axis, Discs, Figure, Line, Mark, Size, Stroke
from gpgm_core.trees.ancestry import EDGE_TYPES, edge_type
from gpgm_core.workspace.run import Run

# These colours stay apart for colour-blind readers, helped by the dashes.
STROKES = {
    "parent": Stroke("#0072B2", 2),
    "sibling": Stroke("#000000", 1.4),
    "grandparent": Stroke("#D55E00", 1.4),
    "2x-grandparent": Stroke("#E69F00", 1.4, "dash"),
    "3x-grandparent": Stroke("#56B4E9", 1.4, "dash"),
    "4x-grandparent": Stroke("#882255", 1.4, "dot"),
    "uncle": Stroke("#009E73", 1.4),
    "unclassified": Stroke("#B0B0B0", 1.1),
}


def network_figure(run: Run, result: Result, size: Size) -> Figure:
    """Describe a network for a drawing area of about this size."""
    paths = run.prototype.paths
    layout = geometry(paths, size)
    routes: dict[str, list[np.ndarray]] = {kind: [] for kind in EDGE_TYPES}
    for edge in result.edges:
        routes[edge_type(paths[edge.source], paths[edge.target])].append(layout.route(edge.source, edge.target))
    marks: list[Mark] = []
    for kind in reversed(EDGE_TYPES):
        points = [point for route in routes[kind] for point in (*route.tolist(), (None, None))]
        marks.append(Line([x for x, _ in points], [y for _, y in points], STROKES[kind]))
    drawn = [(route, STROKES[kind].colour) for kind in reversed(EDGE_TYPES) for route in routes[kind]]
    head = max(4.0, 0.34 * layout.diameter)
    marks.append(
        Arrowheads(
            [_behind(route, layout.diameter / 2 + head / 2) for route, _ in drawn],
            [tuple(route[-1].tolist()) for route, _ in drawn],
            [colour for _, colour in drawn],
            head,
            layout.diameter / 2,
        )
    )
    numbers = [str(position + 1) for position in range(len(paths))]
    hover = [f"Position {number}, depth {len(path)}" for number, path in zip(numbers, paths, strict=True)]
    x, y = layout.points.T.tolist()
    marks.append(Discs(x, y, layout.diameter, numbers, hover))
    return Figure(
        f"{run.name}, generation {result.generation}: {len(result.edges)} edges",
        Axis(limits=(0, size[0]), hidden=True),
        Axis(limits=(0, size[1]), hidden=True),
        marks,
        [(f"{kind} ({len(routes[kind])})", STROKES[kind]) for kind in EDGE_TYPES],
    )


def _behind(route: np.ndarray, distance: float) -> tuple[float, float]:
    """Return the point of a curve at this distance from its end."""
    back = route[::-1]
    away = np.maximum.accumulate(np.hypot(*(back - back[0]).T))
    return round(float(np.interp(distance, away, back[:, 0])), 2), round(
        float(np.interp(distance, away, back[:, 1])), 2
    )
