"""Several networks at once: two with their difference, or a strip of generations."""

from dataclasses import replace
from typing import NamedTuple

from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.figures.filters import filters_caption
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import (
    BLUE,
    GREY,
    INK,
    MUTED,
    RED,
    REMARK,
    WHITE,
    Figure,
    Key,
    Size,
    Stroke,
)
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import edge_type
from gpgm_core.trees.paths import Path
from gpgm_core.viewing import selection
from gpgm_core.viewing.rivals import rival_view
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_PathPairs = set[tuple[Path, Path]]


class _Group(NamedTuple):
    """Where some edges are drawn, and whether the other side has them too, but hides them."""

    side: str
    is_filtered_out: bool = False


_BOTH = _Group("both")
_STROKES = {
    _BOTH: Stroke(GREY, 1),
    _Group("only left"): Stroke(BLUE, 1.6),
    _Group("only left", is_filtered_out=True): Stroke(BLUE, 1.2, "dot"),
    _Group("only right"): Stroke(RED, 1.6, "dash"),
    _Group("only right", is_filtered_out=True): Stroke(RED, 1.2, "dot"),
}
_ON_SCREEN = ("left", "right")  # the places of the two networks


class _Side(NamedTuple):
    """One of two compared networks. It is given by paths, which mean the same in both trees."""

    numbers: dict[Path, int]  # each position's number in its own tree
    edges: _PathPairs  # all that its network has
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
    """Draw the network on the right of a comparison, and say where it cannot follow the left."""
    rival, its_view, remarks = rival_view(run, view)
    figure = network_figure(rival, its_view, size)
    legend = [*figure.legend, *((remark, REMARK) for remark in remarks)]
    return named(rival, replace(figure, legend=legend))


def difference(run: Run, view: View, size: Size, places: tuple[str, str] = _ON_SCREEN) -> Figure:
    """Draw each edge in the colour of the side that shows it, ignoring its direction.

    The figure has all the positions of both trees, and labels them with the left tree's numbers.
    An edge that the other network has too, but that the view's filters hide there, is dotted.
    The legend calls the two networks by their ``places``.
    """
    result = run.result(view.generation)
    rival, rival_result = selection.rival_of(run, view)
    left = _side(run, result, view)
    right = _side(rival, rival_result, view)

    shown = left.shown | right.shown
    only_left = left.shown - right.shown
    only_right = right.shown - left.shown
    groups = {
        _BOTH: left.shown & right.shown,
        _Group("only left"): only_left - right.edges,
        _Group("only left", is_filtered_out=True): only_left & right.edges,
        _Group("only right"): only_right - left.edges,
        _Group("only right", is_filtered_out=True): only_right & left.edges,
    }

    paths = tuple(sorted(left.numbers.keys() | right.numbers.keys()))
    nodes = [_node(path, left, right) for path in paths]
    links = _links(groups, paths)
    x, y, marks = draw_tree(
        geometry(paths, size), links, nodes, view.zoom, view.edges == "favoured"
    )
    title = f"{view.titled('Difference')}: {len(groups[_BOTH])} of {len(shown)} edges are in both"
    table = _table(groups, left, right)
    return Figure(title, x, y, marks, _legend(groups, places), table, caption=filters_caption(view))


def _legend(groups: dict[_Group, _PathPairs], places: tuple[str, str]) -> list[Key]:
    first, second = places
    sides = {"only left": f"only {first}", "only right": f"only {second}", "both": "both"}
    keys: list[Key] = []
    for group, pairs in groups.items():
        if not group.is_filtered_out:
            total = sum(len(groups[other]) for other in groups if other.side == group.side)
            keys.append((f"{sides[group.side]} ({total})", _STROKES[group]))
        elif pairs:
            label = f"of which {_filtered_out(group, places)} ({len(pairs)})"
            keys.append((label, _STROKES[group]))
    return keys


def _filtered_out(group: _Group, places: tuple[str, str]) -> str:
    """Say that the other network's filters hide this group's edges."""
    first, second = places
    other = second if group.side == "only left" else first
    return f"filtered out on the {other}"


def _side(run: Run, result: Result, view: View) -> _Side:
    paths = run.prototype.paths
    filtered = selection.filtered(run, result, view)
    return _Side(
        numbers={path: number for number, path in enumerate(paths, 1)},
        edges={(paths[first], paths[second]) for first, second in result.pairs},
        shown={(paths[first], paths[second]) for first, second in filtered.pairs},
    )


def _node(path: Path, left: _Side, right: _Side) -> Node:
    label = str(left.numbers.get(path, ""))
    left_number = left.numbers.get(path, "none")
    right_number = right.numbers.get(path, "none")
    hover = f"Left: {left_number}, right: {right_number}"
    return Node(label, hover, fill=WHITE, ring=Stroke(MUTED, 1), ink=INK)


def _links(groups: dict[_Group, _PathPairs], paths: tuple[Path, ...]) -> list[Link]:
    positions = {path: position for position, path in enumerate(paths)}
    links = []
    for group, pairs in groups.items():
        for first, second in sorted(pairs):
            hover = f"{edge_type(first, second)}, {group.side}"
            if group.is_filtered_out:
                hover += f": {_filtered_out(group, _ON_SCREEN)}"
            links.append(Link(positions[first], positions[second], _STROKES[group], hover=hover))
    return links


def _table(groups: dict[_Group, _PathPairs], left: _Side, right: _Side) -> Columns:
    rows = []
    for group, pairs in groups.items():
        for first, second in sorted(pairs):
            left_ends = left.numbers.get(first), left.numbers.get(second)
            right_ends = right.numbers.get(first), right.numbers.get(second)
            kind = edge_type(first, second)
            rows.append((*left_ends, *right_ends, kind, group.side, group.is_filtered_out))
    header = ("first", "second", "right_first", "right_second", "type", "side", "filtered_out")
    return columns_of(header, rows)
