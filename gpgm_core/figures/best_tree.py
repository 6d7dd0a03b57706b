"""A sampling's best tree, with its rules and class counts."""

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import shortened
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import (
    GREY,
    LETTER,
    MUTED,
    WHITE,
    Axis,
    Figure,
    Key,
    Label,
    Labels,
    Line,
    Size,
    Stroke,
)
from gpgm_core.mcmc.summary import Summary, TreeNode
from gpgm_core.trees.paths import Path
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

_CLASS_TINTS = ("#cfe5f3", "#f9dcc6", "#c9ece0", "#f9ebc4", "#ecd6e4", "#dfe2e6")
_PLAIN_TINT = _CLASS_TINTS[-1]
_MOST_CLASSES = len(_CLASS_TINTS)  # With more, a leaf is plain and names only its commonest class.
_BRANCH = Stroke(MUTED, 1.2)
_CHILD_LETTERS = "LRT"  # A path is spelled with these: left, right and third.

# These are in pixels.
_MARGIN = 24
_LINE_HEIGHT = 15
_LEAF_CLEARANCE = 12
_WIDEST_LABEL = 400

# These are in letters.
_SHORTEST_LABEL = 3
_LONGEST_EQUATION = 160


def best_tree(sampling: Sampling, _view: View, size: Size) -> Figure:
    """Draw the tree of the highest likelihood.

    Rows that meet a rule go left. A leaf counts its rows by class, and has the colour of the
    commonest class.
    """
    summary = sampling.summary()
    width, height = size
    paths = _paths_of(summary.best_tree)
    layout = geometry(tuple(paths), size)
    xs = layout.points[:, 0].tolist()
    ys = _heights(paths, len(summary.classes), height)

    labels = []
    for index, node in enumerate(summary.best_tree):
        letters = _letters_that_fit(index, paths, xs, width)
        text = "\n".join(_label_lines(node, summary.classes, letters))
        hover = _hover(node, summary.classes)
        labels.append(Label(xs[index], ys[index], text, _fill(node), hover))

    return Figure(
        title=f"Best tree: log-likelihood {summary.best_log_likelihood:,.2f}",
        x=Axis(limits=(0, width), hidden=True),
        y=Axis(limits=(0, height), hidden=True),
        marks=[_branch_line(layout.branches, xs, ys), Labels(labels)],
        legend=_legend(summary),
        table=_table(summary, paths),
    )


def _paths_of(nodes: list[TreeNode]) -> list[Path]:
    """Return the path of each node of a tree that is listed in prefix order."""
    paths = []
    waiting: list[Path] = [()]
    for node in nodes:
        path = waiting.pop()
        paths.append(path)
        for child in reversed(range(node.arity)):
            waiting.append((*path, child))
    return paths


def _heights(paths: list[Path], class_count: int, height: int) -> list[float]:
    """Return each node's y. The rows are evenly spaced, with room for the lowest leaves' lines."""
    leaf_height = _LINE_HEIGHT * min(class_count, _MOST_CLASSES)
    top = height - _MARGIN
    bottom = max(leaf_height / 2 + _LEAF_CLEARANCE, _MARGIN)
    depths = [len(path) for path in paths]
    deepest = max(1, *depths)
    return np.interp(depths, [0, deepest], [top, bottom]).tolist()


def _letters_that_fit(index: int, paths: list[Path], xs: list[float], width: int) -> int:
    """Return how long a node's label can be, between the other nodes of its row and the frame."""
    x = xs[index]
    depth = len(paths[index])
    room = min(2 * x, 2 * (width - x), _WIDEST_LABEL)
    for other, path in enumerate(paths):
        if other != index and len(path) == depth:
            room = min(room, abs(xs[other] - x))
    return max(_SHORTEST_LABEL, int(room / LETTER) - 1)


def _label_lines(node: TreeNode, classes: list[str], letters: int) -> list[str]:
    """Return a node's symbol and rule, or as much of a leaf's class counts as fits."""
    if not node.counts:
        name = shortened(node.name, letters)
        return [name, node.rule] if node.rule else [name]
    if len(node.counts) > _MOST_CLASSES:
        commonest = classes[_commonest_class(node)]
        return [shortened(commonest, letters), f"{max(node.counts)} of {sum(node.counts)}"]
    named_counts = _named_counts(node, classes)
    if all(len(line) <= letters for line in named_counts):
        return named_counts
    return [str(count) for count in node.counts]


def _hover(node: TreeNode, classes: list[str]) -> str:
    if node.counts:
        return "\n".join(_named_counts(node, classes))
    return f"{node.name} {node.rule}"


def _named_counts(leaf: TreeNode, classes: list[str]) -> list[str]:
    return [f"{name}: {count}" for name, count in zip(classes, leaf.counts, strict=False)]


def _commonest_class(leaf: TreeNode) -> int:
    return int(np.argmax(leaf.counts))


def _fill(node: TreeNode) -> str:
    if not node.counts:
        return WHITE
    if len(node.counts) > _MOST_CLASSES:
        return _PLAIN_TINT
    return _CLASS_TINTS[_commonest_class(node)]


def _branch_line(branches: list[tuple[int, int]], xs: list[float], ys: list[float]) -> Line:
    """Return all the branches as one line, with a break after each."""
    line_xs: list[float | None] = []
    line_ys: list[float | None] = []
    for tree_parent, child in branches:
        line_xs += [xs[tree_parent], xs[child], None]
        line_ys += [ys[tree_parent], ys[child], None]
    return Line(line_xs, line_ys, _BRANCH)


def _legend(summary: Summary) -> list[Key]:
    """Return the classes' colours, and then the equation or a note on how to read the tree."""
    keys: list[Key] = []
    if len(summary.classes) <= _MOST_CLASSES:
        keys += zip(summary.classes, _CLASS_TINTS, strict=False)
        about_leaves = "leaves count the classes in this order"
    else:
        about_leaves = "leaves show their commonest class"
    if summary.equation:
        note = shortened(summary.equation, _LONGEST_EQUATION)
    else:
        note = f"rows that meet a rule go left; {about_leaves}"
    keys.append((note, Stroke(GREY, opacity=0)))
    return keys


def _table(summary: Summary, paths: list[Path]) -> Columns:
    class_columns = [f"class {name}" for name in summary.classes]
    no_counts = [None] * len(summary.classes)
    rows = []
    for path, node in zip(paths, summary.best_tree, strict=True):
        spelled_path = "".join(_CHILD_LETTERS[child] for child in path)
        counts = node.counts or no_counts
        rows.append((spelled_path, node.name, node.rule, *counts))
    return columns_of(("path", "symbol", "rule", *class_columns), rows)
