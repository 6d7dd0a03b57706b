"""Several networks at once: two with their difference, or a strip of generations."""

from dataclasses import replace

from gpgm_core.analysis import tables
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import BLUE, GREY, INK, MUTED, RED, Figure, Size, Stroke
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import edge_type
from gpgm_core.trees.paths import Path
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_SIDES = {
    "both": Stroke(GREY, 1),
    "only left": Stroke(BLUE, 1.4),
    "only right": Stroke(RED, 1.4, "dash"),
}


def named(run: Run, figure: Figure) -> Figure:
    """Put the run's name in the title, for a figure that stands alone."""
    return replace(figure, title=f"{run.name}, {figure.title[:1].lower()}{figure.title[1:]}")


def rival_figure(run: Run, view: View, size: Size) -> Figure:
    """The network on the right. The selection carries over only to a tree with the same positions."""
    other, result = selection.rival_of(run, view)
    changes: dict[str, object] = {"generation": result.generation, "program": ()}
    if other.prototype.paths != run.prototype.paths:
        changes |= {"position": None, "edge": ()}
    return named(other, network_figure(other, view.model_copy(update=changes), size))


def difference(run: Run, view: View, size: Size) -> Figure:
    """Edges by the side that has them, direction aside, on all the positions of both trees, numbered as the left is.

    A filter hides an edge only if no side has it strongly enough, so it never makes a difference appear.
    """
    found: list[set[tuple[Path, Path]]] = []
    shown: set[tuple[Path, Path]] = set()
    sides = [(run, run.result(view.generation)), selection.rival_of(run, view)]
    for side, result in sides:
        at = side.prototype.paths
        found.append({(at[a], at[b]) for a, b in result.pairs})
        shown |= {(at[a], at[b]) for a, b in selection.filtered(result, side.prototype, view).pairs}
    left, right = (pairs & shown for pairs in found)
    paths = tuple(sorted({path for side, _ in sides for path in side.prototype.paths}))
    number = {path: at for at, path in enumerate(paths)}
    groups = dict(zip(_SIDES, (left & right, left - right, right - left), strict=True))
    ours, theirs = (
        {path: at for at, path in enumerate(side.prototype.paths, 1)} for side, _ in sides
    )
    edges = [(a, b, edge_type(a, b), name) for name in groups for a, b in sorted(groups[name])]
    rows = [
        (ours.get(a), ours.get(b), theirs.get(a), theirs.get(b), kind, name)
        for a, b, kind, name in edges
    ]
    links = [
        Link(number[a], number[b], _SIDES[name], hover=f"{kind}, {name}")
        for a, b, kind, name in edges
    ]
    nodes = [
        Node(
            str(ours.get(path, "")),
            f"Left: {ours.get(path, 'none')}, right: {theirs.get(path, 'none')}",
            "#ffffff",
            Stroke(MUTED, 1),
            INK,
        )
        for path in paths
    ]
    return Figure(
        f"Difference: {len(left & right)} of {len(shown)} edges are in both",
        *draw_tree(geometry(paths, size), links, nodes, view.zoom),
        [(f"{name} ({len(pairs)})", _SIDES[name]) for name, pairs in groups.items()],
        tables.columns_of(("first", "second", "right_first", "right_second", "type", "side"), rows),
    )


def frames(run: Run, view: View, size: Size, generations: list[int]) -> list[Figure]:
    views = (view.model_copy(update={"generation": generation}) for generation in generations)
    return [named(run, network_figure(run, each, size)) for each in views]
