"""A sampling's figures. With a second one to compare, each sampler has a colour; alone, each chain has."""

from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import (
    BLUE,
    DASHES,
    GREY,
    MUTED,
    PALETTE,
    RED,
    Axis,
    Figure,
    Label,
    Labels,
    Line,
    Size,
    Stroke,
)
from gpgm_core.figures.view import View
from gpgm_core.mcmc.summary import Summary
from gpgm_core.trees.ancestry import Path
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace

_MOST_FEATURES = 20
_TINTS = ("#cfe5f3", "#f9dcc6", "#c9ece0", "#f9ebc4", "#ecd6e4", "#dfe2e6")
_LETTER = 6.4  # pixels, about


def sides(sampling: Sampling, view: View) -> dict[str, Summary]:
    """Return the summaries to show, by their samplers' names if those differ."""
    both = [sampling, *([Workspace.of(sampling).sampling(view.versus)] if view.versus else [])]
    distinct = len({each.plan.model.label for each in both}) == len(both)
    distinct &= len({(each.plan.model.data, each.plan.model.problem, each.plan.model.prior) for each in both}) == 1
    return {each.plan.model.label if distinct else each.name: each.summary() for each in both}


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
    return Figure(title, x, y, lines, list(legend.items())[:16], columns_of(("sampler", "chain", *columns), rows))


def trajectory(sampling: Sampling, view: View, _size: Size) -> Figure:
    """The axis leaves out the first climb, which would flatten the rest."""
    later = np.concatenate(
        [np.array(each.trajectories)[:, len(each.steps) // 50 :].ravel() for each in sides(sampling, view).values()]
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
        sampling, view, "Tree size", Axis("Leaves", whole=True), Axis("Share of trees"), ("leaves", "share"), points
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
        list(dict.fromkeys(row[1] for row in sorted(rows, key=lambda row: -row[2])))[:_MOST_FEATURES],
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
            legend.append((f"{label}, {part}" if len(labels) > 1 else part, stroke._replace(width=6)))
    ticks = [(at, _short(name, 22)) for at, name in enumerate(names)]
    y = Axis(
        "", (len(names) - 0.4, -0.6), ticks=ticks, room=round(20 + 1.15 * _LETTER * max(len(text) for _, text in ticks))
    )
    return Figure(
        "Feature use",
        Axis("Share of trees", (0, 1.02)),
        y,
        marks,
        legend,
        columns_of(("sampler", "feature", "anywhere", "root"), rows),
    )


def best_tree(sampling: Sampling, _view: View, size: Size) -> Figure:
    """Rows that meet a rule go left. A leaf lists its rows by class, and has the colour of the commonest."""
    summary, paths = sampling.summary(), []
    waiting: list[Path] = [()]
    for node in summary.best_tree:
        paths.append(waiting.pop())
        waiting += [(*paths[-1], k) for k in reversed(range(node.arity))]
    layout = geometry(tuple(paths), size)
    tallest = 15 * min(len(summary.classes), 6) / 2 + 12
    xs, ys = (
        layout.points[:, 0],
        np.interp(list(map(len, paths)), [0, max(1, *map(len, paths))], [size[1] - 24, max(tallest, 24)]),
    )
    labels = []
    for at, node in enumerate(summary.best_tree):
        beside = [
            abs(xs[other] - xs[at]) for other, path in enumerate(paths) if len(path) == len(paths[at]) and other != at
        ]
        room = max(3, int(min(*beside, 2 * xs[at], 2 * (size[0] - xs[at]), 400) / _LETTER) - 1)
        counts = [f"{name}: {count}" for name, count in zip(summary.classes, node.counts, strict=False)]
        lines = (
            list(map(str, node.counts))
            if 0 < len(node.counts) <= 6
            else [_short(node.name, room), *filter(None, [node.rule])]
        )
        if 0 < len(node.counts) <= 6 and max(map(len, counts)) <= room:
            lines = counts
        if len(node.counts) > 6:
            lines = [
                _short(summary.classes[int(np.argmax(node.counts))], room),
                f"{max(node.counts)} of {sum(node.counts)}",
            ]
        fill = _TINTS[np.argmax(node.counts) if len(node.counts) <= len(_TINTS) else -1] if node.counts else "#ffffff"
        labels.append(
            Label(float(xs[at]), float(ys[at]), "\n".join(lines), fill, "\n".join(counts) or f"{node.name} {node.rule}")
        )
    branches = [
        [value for pair in layout.branches for value in (*axis[list(pair)].tolist(), None)] for axis in (xs, ys)
    ]
    rows = (
        (
            "".join("LRT"[k] for k in path),
            node.name,
            node.rule,
            *node.counts,
            *[None] * (len(summary.classes) - len(node.counts)),
        )
        for path, node in zip(paths, summary.best_tree, strict=True)
    )
    note = (
        "leaves count the classes in this order"
        if len(summary.classes) <= len(_TINTS)
        else "leaves show their commonest class"
    )
    note = _short(summary.equation, 160) or f"rows that meet a rule go left; {note}"
    return Figure(
        f"Best tree: log-likelihood {summary.best_log_likelihood:,.2f}",
        Axis(limits=(0, size[0]), hidden=True),
        Axis(limits=(0, size[1]), hidden=True),
        [Line(branches[0], branches[1], Stroke(MUTED, 1.2)), Labels(labels)],
        [
            *zip(summary.classes if len(summary.classes) <= len(_TINTS) else (), _TINTS, strict=False),
            (note, Stroke(GREY, opacity=0)),
        ],
        columns_of(("path", "symbol", "rule", *(f"class {name}" for name in summary.classes)), rows),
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


def _short(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


FIGURES = {
    "trajectory": trajectory,
    "stays": stays,
    "best-tree": best_tree,
    "tree-size": tree_size,
    "feature-use": feature_use,
}


def figure_of(sampling: Sampling, what: str, view: View, size: Size) -> Figure:
    if what not in FIGURES:
        raise GpgmError(f"A sampling has no figure called {excerpt(what)}. Choose from {', '.join(FIGURES)}.")
    return FIGURES[what](sampling, view, size)
