"""Several networks at once: two with their difference, or a strip of generations."""

from dataclasses import replace
from typing import NamedTuple

from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import BLUE, GREY, INK, MUTED, RED, WHITE, Figure, Size, Stroke
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import edge_type
from gpgm_core.trees.paths import Path
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_PathPairs = set[tuple[Path, Path]]

_STROKES = {
    "both": Stroke(GREY, 1),
    "only left": Stroke(BLUE, 1.4),
    "only right": Stroke(RED, 1.4, "dash"),
}


class _Side(NamedTuple):
    """One of two compared networks. It is given by paths, which mean the same in both trees."""

    numbers: dict[Path, int]  # each position's number in its own tree
    edges: _PathPairs  # those of the view's choice
    shown: _PathPairs  # the edges that pass the view's filters


def named(run: Run, figure: Figure) -> Figure:
    """Put the run's name in the title, for a figure that stands alone."""
    continued = figure.title[:1].lower() + figure.title[1:]
    return replace(figure, title=f"{run.name}, {continued}")


def frames(run: Run, view: View, size: Size, generations: list[int]) -> list[Figure]:
    """Draw the networks of these generations, each with the run's name."""
    figures = []
    for generation in generations:
        frame_view = view.but(generation=generation)
        figures.append(named(run, network_figure(run, frame_view, size)))
    return figures


def rival_figure(run: Run, view: View, size: Size) -> Figure:
    """Draw the network on the right of a comparison.

    A selected position or edge carries over only to a tree with the same positions.
    """
    rival, result = selection.rival_of(run, view)
    changes: dict[str, object] = {"generation": result.generation, "program": ()}
    if rival.prototype.paths != run.prototype.paths:
        changes |= {"position": None, "edge": ()}
    rival_view = view.but(**changes)
    return named(rival, network_figure(rival, rival_view, size))


def difference(run: Run, view: View, size: Size) -> Figure:
    """Draw each edge in the colour of the side that has it, ignoring its direction.

    The figure has all the positions of both trees, and labels them with the left tree's numbers.
    It compares the view's choice of edges. Any other filter hides an edge only if it hides it on
    both sides, so it never makes a difference appear.
    """
    result = run.result(view.generation)
    rival, rival_result = selection.rival_of(run, view)
    left = _side(run, result, view)
    right = _side(rival, rival_result, view)

    shown = left.shown | right.shown
    in_left = left.edges & shown
    in_right = right.edges & shown
    groups = {
        "both": in_left & in_right,
        "only left": in_left - in_right,
        "only right": in_right - in_left,
    }

    paths = tuple(sorted(left.numbers.keys() | right.numbers.keys()))
    nodes = [_node(path, left, right) for path in paths]
    links = _links(groups, paths)
    x, y, marks = draw_tree(
        geometry(paths, size), links, nodes, view.zoom, view.edges == "favoured"
    )
    title = f"{view.titled('Difference')}: {len(groups['both'])} of {len(shown)} edges are in both"
    legend = [(f"{group} ({len(pairs)})", _STROKES[group]) for group, pairs in groups.items()]
    return Figure(title, x, y, marks, legend, _table(groups, left, right))


def _side(run: Run, result: Result, view: View) -> _Side:
    paths = run.prototype.paths
    chosen = selection.chosen(run, result, view)
    filtered = selection.filtered(run, result, view)
    return _Side(
        numbers={path: number for number, path in enumerate(paths, 1)},
        edges={(paths[first], paths[second]) for first, second in chosen.pairs},
        shown={(paths[first], paths[second]) for first, second in filtered.pairs},
    )


def _node(path: Path, left: _Side, right: _Side) -> Node:
    label = str(left.numbers.get(path, ""))
    left_number = left.numbers.get(path, "none")
    right_number = right.numbers.get(path, "none")
    hover = f"Left: {left_number}, right: {right_number}"
    return Node(label, hover, fill=WHITE, ring=Stroke(MUTED, 1), ink=INK)


def _links(groups: dict[str, _PathPairs], paths: tuple[Path, ...]) -> list[Link]:
    positions = {path: position for position, path in enumerate(paths)}
    links = []
    for group, pairs in groups.items():
        for first, second in sorted(pairs):
            hover = f"{edge_type(first, second)}, {group}"
            links.append(Link(positions[first], positions[second], _STROKES[group], hover=hover))
    return links


def _table(groups: dict[str, _PathPairs], left: _Side, right: _Side) -> Columns:
    rows = []
    for group, pairs in groups.items():
        for first, second in sorted(pairs):
            left_ends = left.numbers.get(first), left.numbers.get(second)
            right_ends = right.numbers.get(first), right.numbers.get(second)
            rows.append((*left_ends, *right_ends, edge_type(first, second), group))
    return columns_of(("first", "second", "right_first", "right_second", "type", "side"), rows)
