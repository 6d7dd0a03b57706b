"""A sampling's figures. With a second one to compare, each sampler has a colour; alone, each chain has."""

from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError, excerpt, shortened
from gpgm_core.figures.best_tree import best_tree
from gpgm_core.figures.marks import (
    BLUE,
    DASHES,
    LETTER,
    PALETTE,
    RED,
    Axis,
    Figure,
    Line,
    Size,
    Stroke,
)
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace

_MOST_FEATURES = 20


def sides(sampling: Sampling, view: View) -> dict[str, Summary]:
    """Return the summaries to show, by their samplers' names if those differ."""
    both = [sampling, *([Workspace.of(sampling).sampling(view.versus)] if view.versus else [])]
    distinct = len({each.manifest.recipe.label for each in both}) == len(both)
    distinct &= (
        len(
            {
                (
                    each.manifest.recipe.data,
                    each.manifest.recipe.problem,
                    each.manifest.recipe.prior,
                )
                for each in both
            }
        )
        == 1
    )
    return {each.manifest.recipe.label if distinct else each.name: each.summary() for each in both}


def _chains(sampling: Sampling, view: View) -> Iterator[tuple[str, int, Summary, str, Stroke]]:
    """Yield each chain's sampler, index and summary, with its key in the legend."""
    found = sides(sampling, view)
    for (label, summary), colour, dash in zip(found.items(), (BLUE, RED), DASHES, strict=False):
        for chain, own, own_dash in zip(range(len(summary.roots)), cycle(PALETTE), cycle(DASHES)):
            key = (
                (label, Stroke(colour, 1.1, dash, 0.8))
                if len(found) > 1
                else (f"chain {chain + 1}", Stroke(own, 1.1, own_dash))
            )
            yield label, chain, summary, *key


def _by_chain(
    sampling: Sampling,
    view: View,
    title: str,
    x: Axis,
    y: Axis,
    columns: tuple[str, str],
    points: Callable[[Summary, int], tuple[list, list]],
) -> Figure:
    lines, legend, rows = [], {}, []
    for label, chain, summary, key, stroke in _chains(sampling, view):
        xs, ys = points(summary, chain)
        lines.append(Line(xs, ys, stroke, key))
        legend[key] = stroke._replace(width=2)
        rows += [(label, chain + 1, *point) for point in zip(xs, ys, strict=True)]
    return Figure(
        title,
        x,
        y,
        lines,
        list(legend.items())[:16],
        columns_of(("sampler", "chain", *columns), rows),
    )


def trajectory(sampling: Sampling, view: View, _size: Size) -> Figure:
    """The axis leaves out the first climb, which would flatten the rest."""
    later = np.concatenate(
        [
            np.array(each.trajectories)[:, len(each.steps) // 50 :].ravel()
            for each in sides(sampling, view).values()
        ]
    )
    margin = 0.05 * np.ptp(later) or 1
    y = Axis("Log-likelihood", (later.min() - margin, later.max() + margin))
    return _by_chain(
        sampling,
        view,
        "Likelihood trajectory",
        Axis("Iteration"),
        y,
        ("iteration", "log_likelihood"),
        lambda s, c: (s.steps, s.trajectories[c]),
    )


def stays(sampling: Sampling, view: View, _size: Size) -> Figure:
    y = Axis("Longest stay, iterations", log=True)
    return _by_chain(
        sampling,
        view,
        "Stays in one tree",
        Axis("Iteration"),
        y,
        ("iteration", "longest_stay"),
        lambda s, c: (s.stay_steps, s.stays[c]),
    )


def tree_size(sampling: Sampling, view: View, _size: Size) -> Figure:
    def points(summary: Summary, chain: int) -> tuple[list, list]:
        sizes = list(range(min(map(min, summary.n_leaves)), max(map(max, summary.n_leaves)) + 1))
        return sizes, [summary.n_leaves[chain].get(size, 0) for size in sizes]

    return _by_chain(
        sampling,
        view,
        "Tree size",
        Axis("Leaves", whole=True),
        Axis("Share of trees"),
        ("leaves", "share"),
        points,
    )


def feature_use(sampling: Sampling, view: View, _size: Size) -> Figure:
    rows = [
        (label, name, use, root)
        for label, summary in sides(sampling, view).items()
        for name, use, root in zip(
            summary.symbols[: -1 if summary.classes else None],
            summary.uses,
            np.mean(summary.roots, axis=0).tolist(),
            strict=False,
        )
    ]
    labels, names = (
        list(dict.fromkeys(row[0] for row in rows)),
        list(dict.fromkeys(row[1] for row in sorted(rows, key=lambda row: -row[2])))[
            :_MOST_FEATURES
        ],
    )
    marks, legend = [], []
    for side, (label, colour) in enumerate(zip(labels, (BLUE, RED), strict=False)):
        own = [
            (names.index(row[1]) + 0.36 * (side - (len(labels) - 1) / 2), *row[2:])
            for row in rows
            if row[0] == label and row[1] in names
        ]
        for column, (part, opacity) in enumerate((("anywhere", 0.35), ("at the root", 1)), 1):
            stroke = Stroke(colour, min(14, 130 / len(names)) / len(labels), opacity=opacity)
            marks.append(
                Line(
                    [x for row in own for x in (0, row[column], None)],
                    [y for row in own for y in (row[0], row[0], None)],
                    stroke,
                )
            )
            legend.append(
                (f"{label}, {part}" if len(labels) > 1 else part, stroke._replace(width=6))
            )
    ticks = [(at, shortened(name, 22)) for at, name in enumerate(names)]
    y = Axis(
        "",
        (len(names) - 0.4, -0.6),
        ticks=ticks,
        room=round(20 + 1.15 * LETTER * max(len(text) for _, text in ticks)),
    )
    return Figure(
        "Feature use",
        Axis("Share of trees", (0, 1.02)),
        y,
        marks,
        legend,
        columns_of(("sampler", "feature", "anywhere", "root"), rows),
    )


def diagnostics(sampling: Sampling, view: View) -> Columns:
    names = (
        "r_hat",
        "effective_size",
        "root_agreement",
        "accepted",
        "changed",
        "longest_stay",
        "best_log_likelihood",
        "mean_log_likelihood",
    )
    rows = (
        (label, *(getattr(summary, name) for name in names), " ".join(summary.warnings))
        for label, summary in sides(sampling, view).items()
    )
    return columns_of(("sampler", *names, "warning"), rows)


FIGURES = {
    "trajectory": trajectory,
    "stays": stays,
    "best-tree": best_tree,
    "tree-size": tree_size,
    "feature-use": feature_use,
}


def figure_of(sampling: Sampling, what: str, view: View, size: Size) -> Figure:
    if what not in FIGURES:
        raise GpgmError(
            f"A sampling has no figure called {excerpt(what)}. Choose from {', '.join(FIGURES)}."
        )
    return FIGURES[what](sampling, view, size)
