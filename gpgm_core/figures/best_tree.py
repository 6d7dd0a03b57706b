"""A sampling's best tree, with its rules and class counts."""

import numpy as np

from gpgm_core.analysis.tables import columns_of
from gpgm_core.errors import shortened
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import (
    GREY,
    LETTER,
    MUTED,
    Axis,
    Figure,
    Label,
    Labels,
    Line,
    Size,
    Stroke,
)
from gpgm_core.trees.paths import Path
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

_TINTS = ("#cfe5f3", "#f9dcc6", "#c9ece0", "#f9ebc4", "#ecd6e4", "#dfe2e6")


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
        np.interp(
            list(map(len, paths)), [0, max(1, *map(len, paths))], [size[1] - 24, max(tallest, 24)]
        ),
    )
    labels = []
    for at, node in enumerate(summary.best_tree):
        beside = [
            abs(xs[other] - xs[at])
            for other, path in enumerate(paths)
            if len(path) == len(paths[at]) and other != at
        ]
        room = max(3, int(min(*beside, 2 * xs[at], 2 * (size[0] - xs[at]), 400) / LETTER) - 1)
        counts = [
            f"{name}: {count}" for name, count in zip(summary.classes, node.counts, strict=False)
        ]
        if not node.counts:
            lines = [shortened(node.name, room), *filter(None, [node.rule])]
        elif len(node.counts) > 6:
            commonest = shortened(summary.classes[int(np.argmax(node.counts))], room)
            lines = [commonest, f"{max(node.counts)} of {sum(node.counts)}"]
        else:
            lines = counts if max(map(len, counts)) <= room else list(map(str, node.counts))
        fill = (
            _TINTS[np.argmax(node.counts) if len(node.counts) <= len(_TINTS) else -1]
            if node.counts
            else "#ffffff"
        )
        labels.append(
            Label(
                float(xs[at]),
                float(ys[at]),
                "\n".join(lines),
                fill,
                "\n".join(counts) or f"{node.name} {node.rule}",
            )
        )
    branches = [
        [value for pair in layout.branches for value in (*axis[list(pair)].tolist(), None)]
        for axis in (xs, ys)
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
    note = shortened(summary.equation, 160) or f"rows that meet a rule go left; {note}"
    return Figure(
        f"Best tree: log-likelihood {summary.best_log_likelihood:,.2f}",
        Axis(limits=(0, size[0]), hidden=True),
        Axis(limits=(0, size[1]), hidden=True),
        [Line(branches[0], branches[1], Stroke(MUTED, 1.2)), Labels(labels)],
        [
            *zip(
                summary.classes if len(summary.classes) <= len(_TINTS) else (), _TINTS, strict=False
            ),
            (note, Stroke(GREY, opacity=0)),
        ],
        columns_of(
            ("path", "symbol", "rule", *(f"class {name}" for name in summary.classes)), rows
        ),
    )
