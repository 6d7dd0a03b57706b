"""A treatment's consensus network: the edges that many of its runs have, in either direction."""

from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.ensemble import Ensemble
from gpgm_core.analysis.tables import columns_of, depths_of
from gpgm_core.errors import counted
from gpgm_core.figures.filters import filters_caption
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import MUTED, Figure, Key, Size, Stroke
from gpgm_core.figures.positions import numbered_node
from gpgm_core.figures.strokes import STROKES, WidthScale
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import edge_type, possible_types
from gpgm_core.trees.paths import Path
from gpgm_core.viewing.studies import ensemble, require_treatment, step_name
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

_BY_SHARE_OF_RUNS = WidthScale(0.9, 0.7, 0.5)
_ROUNDING = 1e-9


class _SharedEdge(NamedTuple):
    first: int
    second: int
    kind: str
    runs: int


def consensus(study: Study, view: View, size: Size) -> Figure:
    """Each edge is as wide as the share of the treatment's runs that have it."""
    runs = ensemble(study, view)
    treatment = view.treatment or study.manifest.labels[0]
    require_treatment(study, treatment)
    index = runs.index(view.generation)
    paths = runs.paths

    counts, total = runs.consensus(treatment, index)
    edges = [
        _SharedEdge(first, second, edge_type(paths[first], paths[second]), count)
        for (first, second), count in sorted(counts.items())
        if count >= view.min_share * total - _ROUNDING
    ]
    back_to_front = sorted(edges, key=lambda edge: (edge.kind != "unclassified", edge.runs))
    links = [_link(edge, total) for edge in back_to_front]
    layout = geometry(paths, size)
    x, y, marks = draw_tree(layout, links, _nodes(paths), view.zoom, view.edges == "favoured")

    title = f"{treatment}, {step_name(runs, view)}: {len(edges)} edges from {counted(total, 'run')}"
    if converged := _converged(runs, treatment, index):
        title += f", {converged} converged"
    title = view.titled(title)
    if view.edges == "favoured":
        title += f", {_undecided(runs, treatment, index)}"
    if view.but(edges="all").is_filtered:
        title += ", filtered"

    step_column = "level" if runs.levels else "generation"
    header = ("treatment", step_column, "first", "second", "type", "runs", "share")
    rows = [
        (treatment, runs.steps[index], first + 1, second + 1, kind, count, count / total)
        for first, second, kind, count in edges
    ]
    type_keys = [(kind, STROKES[kind]) for kind in possible_types(paths) if kind not in view.hide]
    table = columns_of(header, rows)
    return Figure(title, x, y, marks, _width_keys(view), table, type_keys, caption=_caption(view))


def _caption(view: View) -> str:
    caption = filters_caption(view)
    if view.min_share:
        caption += f" Edges in fewer than {100 * view.min_share:g}% of the runs are left out."
    return caption.strip()


def _converged(runs: Ensemble, treatment: str, index: int) -> int:
    """Count the treatment's runs that have only one distinct program at a step."""
    distinct = runs.by_treatment(runs.values("distinct")[:, index])
    return int((distinct[treatment] == 1).sum()) if treatment in distinct else 0


def _undecided(runs: Ensemble, treatment: str, index: int) -> str:
    """An edge that is not favoured may only lack twins, so say how many do."""
    counts = runs.by_treatment(runs.values("undecided")[:, index]).get(treatment, np.array([]))
    known = counts[~np.isnan(counts)]
    if not len(known):
        return "no run has twins to compare"
    return f"{known.mean():.0f} undecided in a run"


def _link(edge: _SharedEdge, total: int) -> Link:
    stroke = STROKES[edge.kind]._replace(width=_BY_SHARE_OF_RUNS.width(edge.runs / total))
    hover = f"{edge.first + 1} – {edge.second + 1}: {edge.kind}, in {edge.runs} of {total} runs"
    return Link(edge.first, edge.second, stroke, hover=hover)


def _nodes(paths: tuple[Path, ...]) -> list[Node]:
    return [
        numbered_node(number, "fit" if depth is None else str(number), depth)
        for number, depth in enumerate(depths_of(paths), 1)
    ]


def _width_keys(view: View) -> list[Key]:
    """A width that the view's least share rules out has no key."""
    keys: dict[str, Stroke] = {}
    for least, width in _BY_SHARE_OF_RUNS.steps.items():
        label = f"in ≥ {max(least, view.min_share):.0%} of runs"
        keys.setdefault(label, Stroke(MUTED, width))
    return list(keys.items())
