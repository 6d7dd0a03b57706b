"""A sampling's best tree, with its rules and what its leaves hold."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import counted, shortened
from gpgm_core.figures.marks import (
    INK,
    MUTED,
    REMARK,
    WHITE,
    Axis,
    Figure,
    Key,
    Line,
    Numbers,
    Shapes,
    Size,
    Spot,
    Spots,
    Stroke,
    Texts,
)
from gpgm_core.figures.tree_boxes import (
    FONT,
    LINE_HEIGHT,
    Box,
    Point,
    Wording,
    area_for,
    layout_in,
)
from gpgm_core.mcmc.best_nodes import TreeNode
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.lengths import PIXELS_PER_POINT

LARGEST_AREA = (4_800, 4_800)

_CLASS_TINTS = ("#cfe5f3", "#f9dcc6", "#c9ece0", "#f9ebc4", "#ecd6e4", "#dfe2e6")
_PLAIN_TINT = _CLASS_TINTS[-1]
_MOST_CLASSES = len(_CLASS_TINTS)  # With more, a leaf is plain and names only its commonest class.
_MEAN_TINTS = ("#8fc1e3", "#cfe5f3", "#efeee8", "#f9dcc6", "#f3ab72")  # from low to high
_BRANCH = Stroke(MUTED, 1.2)
_ANSWER_FONT = 11
_SPOT_SPACING = 16  # in pixels
_NO_TARGET = ""
_CHILD_LETTERS = "LRT"  # A path is spelled with these: left, right and third.
_ANSWERS = {"left": "yes", "right": "no"}
_MOST_HOVER_CLASSES = 12

_LEAST_DIGITS = 3
_MOST_DIGITS = 15
_PLAIN_NUMBERS = (1e-4, 1e15)  # Others are written with an exponent.

# These are in letters.
_LONGEST_NAME = 36
_LONGEST_CLASS = 24
_LONGEST_RULE = 36  # Every number fits, so only a category can be cut.
_LONGEST_EQUATION = 160


def best_tree(
    summary: Summary, size: Size, sampler: str = "", font_size: float | None = None
) -> Figure:
    """Draw the tree of the highest likelihood in the middle of an area, as much of it as fits.

    With a ``font_size`` in points, the whole drawing is scaled so that its text has that size.
    """
    scale = _scale_for(font_size)
    size = _unscaled(size, scale)
    nodes = summary.best_tree
    tree = _wordings(summary)
    layout = layout_in(tree, size)
    drawn = {box.node for box in layout.boxes}
    folded = {node for node in drawn if not drawn.issuperset(tree[node].children)}

    hovers = {node: _hover(nodes[node], summary) for node in drawn}
    for node in folded:
        hovers[node] += f"\n{tree[node].folded}, which the CSV export lists"
    fills = _fills(summary)
    insides: dict[str, list[list[Point]]] = defaultdict(list)
    for box in layout.boxes:
        inside = box._replace(width=box.width - _BRANCH.width, height=box.height - _BRANCH.width)
        insides[fills[box.node]].append(_outline(inside))
    strokes = [*layout.branches, *map(_outline, layout.boxes)]

    whose = f" of {sampler}" if sampler else ""
    title = f"Best tree{whose}: log-likelihood {summary.best_log_likelihood:,.2f}"
    if folded:
        title += f" ({counted(len(folded), 'subtree')} folded)"
    width, height = layout.size
    spare_width = (size[0] - width) / 2
    spare_height = (size[1] - height) / 2
    return Figure(
        title=title,
        x=Axis(limits=(-spare_width, width + spare_width), hidden=True),
        y=Axis(limits=(height + spare_height, -spare_height), hidden=True),
        marks=[
            Line(*_joined(strokes), _BRANCH),
            _hover_spots(layout.boxes, hovers),
            *[Shapes(*_joined(shapes), fill) for fill, shapes in insides.items()],
            _texts(layout.boxes, hovers, scale * FONT, INK),
            _texts(layout.answers, hovers, scale * FONT if font_size else _ANSWER_FONT, MUTED),
        ],
        legend=legend_of(summary),
        table=_table(summary, tree),
    )


def grown_area(
    summary: Summary, least: Size, most: Size = LARGEST_AREA, font_size: float | None = None
) -> Size:
    """Return the area that the best tree needs, within these bounds."""
    scale = _scale_for(font_size)
    needed = area_for(_wordings(summary), _unscaled(least, scale), _unscaled(most, scale))
    width, height = (math.ceil(scale * side) for side in needed)
    return min(max(width, least[0]), most[0]), min(max(height, least[1]), most[1])


def fits_whole(summary: Summary, size: Size, font_size: float | None) -> bool:
    """Say whether the best tree fits an area with no subtree folded."""
    layout = layout_in(_wordings(summary), _unscaled(size, _scale_for(font_size)))
    return len(layout.boxes) == len(summary.best_tree)


def _scale_for(font_size: float | None) -> float:
    return font_size * PIXELS_PER_POINT / FONT if font_size else 1


def _unscaled(size: Size, scale: float) -> Size:
    width, height = size
    return math.floor(round(width / scale, 6)), math.floor(round(height / scale, 6))


def _wordings(summary: Summary) -> list[Wording]:
    nodes = summary.best_tree
    children: dict[int, list[int]] = {}
    leaves: dict[int, int] = {}
    subtrees: list[int] = []
    for index in reversed(range(len(nodes))):
        children[index] = [subtrees.pop() for _ in range(nodes[index].arity)]
        leaves[index] = sum(leaves[child] for child in children[index]) or 1
        subtrees.append(index)

    answers = {}
    wordings = []
    for index, node in enumerate(nodes):
        if node.rule:
            for child, (side, answer) in zip(children[index], _ANSWERS.items(), strict=True):
                answers[child] = f"{answer} or missing" if _missing_side(node) == side else answer
        lines, line = _labels(node, summary)
        folded = f"… {leaves[index]:,} leaves" if leaves[index] > 1 else "… 1 leaf"
        wordings.append(Wording(children[index], lines, line, folded, answers.get(index, "")))
    return wordings


def _missing_side(split: TreeNode) -> str:
    """Return where missing cells go. A rule without a threshold, "is missing", says so itself."""
    return "" if split.threshold is None else split.missing


def _labels(node: TreeNode, summary: Summary) -> tuple[list[str], str]:
    """Return a node's text as several short lines, and as one line."""
    if node.counts:
        names = [_brief(name, _LONGEST_CLASS) for name in summary.classes]
        commonest = names[_commonest_class(node)]
        share = f"{max(node.counts):,} of {sum(node.counts):,}"
        lines = [commonest, share]
        if len(names) <= _MOST_CLASSES:
            lines = [f"{name}: {count:,}" for name, count in zip(names, node.counts, strict=True)]
        return lines, f"{commonest}: {share}"
    if _holds_numbers(node, summary):
        mean, sd = _mean_and_sd(node)
        lines = [f"{mean} ± {sd}", counted(node.n_rows, "row")]
        return lines, ", ".join(lines)
    lines = [_brief(node.name, _LONGEST_NAME)]
    if node.rule:
        lines.append(_brief(node.rule, _LONGEST_RULE))
    return lines, " ".join(lines)


def _brief(text: str, letters: int) -> str:
    """Put a text on one line, and cut out its middle if it is long. Names often differ last."""
    text = " ".join(text.splitlines())
    if len(text) <= letters:
        return text
    ending = letters // 2
    return shortened(text, letters - ending) + text[-ending:]


def _holds_numbers(node: TreeNode, summary: Summary) -> bool:
    return summary.is_regression and not node.arity


def _mean_and_sd(leaf: TreeNode) -> tuple[str, str]:
    mean = leaf.mean or 0
    sd = leaf.sd or 0
    return _number(mean, sd), _number(sd, sd)


def _number(value: float, spread: float) -> str:
    """Write a number with enough digits to show a tenth of the spread."""
    digits = _LEAST_DIGITS if spread else _MOST_DIGITS
    if value and spread:
        needed = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(spread))
        digits = min(max(digits, needed), _MOST_DIGITS)
    rounded = f"{value:.{digits}g}"
    smallest, largest = _PLAIN_NUMBERS
    if smallest <= abs(value) < largest:
        return f"{float(rounded):,.{_MOST_DIGITS}g}"
    return rounded


def _hover(node: TreeNode, summary: Summary) -> str:
    if node.counts:
        return _class_hover(node, summary.classes)
    if _holds_numbers(node, summary):
        mean, sd = _mean_and_sd(node)
        return f"mean {mean}\nstandard deviation {sd}\n{counted(node.n_rows, 'row')}"
    text = f"{node.name} {node.rule}".strip()
    if _missing_side(node):
        text += f"\nA missing cell counts as {_ANSWERS[node.missing]}"
    return text


def _class_hover(leaf: TreeNode, classes: list[str]) -> str:
    """List the classes that a leaf has, from the commonest down."""
    present = [pair for pair in zip(classes, leaf.counts, strict=True) if pair[1]]
    present.sort(key=lambda pair: pair[1], reverse=True)
    lines = [f"{name}: {count:,}" for name, count in present[:_MOST_HOVER_CLASSES]]
    others = sum(count for _, count in present[_MOST_HOVER_CLASSES:])
    if others:
        lines.append(f"other classes: {others:,}")
    return "\n".join(lines)


def _commonest_class(leaf: TreeNode) -> int:
    return int(np.argmax(leaf.counts))


def _fills(summary: Summary) -> list[str]:
    edges = _mean_edges(summary)
    fills = []
    for node in summary.best_tree:
        if node.counts and len(node.counts) <= _MOST_CLASSES:
            fills.append(_CLASS_TINTS[_commonest_class(node)])
        elif node.arity or summary.equation:
            fills.append(WHITE)
        elif edges:
            step = np.searchsorted(edges[1:-1], node.mean or 0, side="right")
            fills.append(_MEAN_TINTS[step])
        else:
            fills.append(_PLAIN_TINT)
    return fills


def _mean_edges(summary: Summary) -> list[float]:
    """Return the bounds of the colours' equal ranges, or none if the leaves have no two means."""
    means = {node.mean or 0 for node in summary.best_tree if _holds_numbers(node, summary)}
    if len(means) <= 1:
        return []
    return np.linspace(min(means), max(means), len(_MEAN_TINTS) + 1).tolist()


def _outline(box: Box) -> list[Point]:
    start = (box.left, box.top)
    return [start, (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom), start]


def _joined(pieces: Iterable[list[Point]]) -> tuple[Numbers, Numbers]:
    """Return the coordinates of all the pieces, with a break after each."""
    xs: list[float | None] = []
    ys: list[float | None] = []
    for piece in pieces:
        xs += [x for x, _ in piece] + [None]
        ys += [y for _, y in piece] + [None]
    return xs, ys


def _hover_spots(boxes: list[Box], hovers: dict[int, str]) -> Spots:
    """Spread spots along each box, so that the nearest one to a pointer in it is its own."""
    spots = []
    for box in boxes:
        for x in np.arange(box.left + _SPOT_SPACING / 2, box.right, _SPOT_SPACING).tolist():
            spots.append(Spot(x, box.y, hovers[box.node], _NO_TARGET))
    return Spots(spots)


def _texts(boxes: list[Box], hovers: dict[int, str], font: float, ink: str) -> Texts:
    spots = []
    texts = []
    for box in boxes:
        first_y = box.y - LINE_HEIGHT * (len(box.lines) - 1) / 2
        for row, line in enumerate(box.lines):
            spots.append(Spot(box.x, first_y + row * LINE_HEIGHT, hovers[box.node], _NO_TARGET))
            texts.append(line)
    return Texts(spots, texts, font, ink)


def legend_of(summary: Summary) -> list[Key]:
    """Return the leaves' colours and a note on what they show, or an expression's equation."""
    if summary.equation:
        return [(shortened(summary.equation, _LONGEST_EQUATION), REMARK)]
    keys: list[Key] = []
    if summary.is_regression:
        for (low, high), tint in zip(pairwise(_mean_edges(summary)), _MEAN_TINTS, strict=False):
            keys.append((f"{_number(low, high - low)} to {_number(high, high - low)}", tint))
        note = "leaves show mean ± standard deviation"
    elif len(summary.classes) <= _MOST_CLASSES:
        for name, tint in zip(summary.classes, _CLASS_TINTS, strict=False):
            keys.append((_brief(name, _LONGEST_CLASS), tint))
        note = "a leaf has the colour of its commonest class"
    else:
        note = "leaves show their commonest class"
    return [*keys, (note, REMARK)]


def _table(summary: Summary, tree: list[Wording]) -> Columns:
    """Return a row for each node. Only a tree that has met missing cells has a column for them."""
    nodes = summary.best_tree
    paths = {0: ""}
    for index, wording in enumerate(tree):
        for place, child in enumerate(wording.children):
            paths[child] = paths[index] + _CHILD_LETTERS[place]
    rows = [(paths[index], node.name, node.rule) for index, node in enumerate(nodes)]
    table = columns_of(("path", "symbol", "rule"), rows)

    for index, name in enumerate(summary.classes):
        table[f"class {name}"] = [node.counts[index] if node.counts else None for node in nodes]
    if summary.is_regression:
        table["rows"] = [None if node.arity else node.n_rows for node in nodes]
        table["mean"] = [None if node.arity else node.mean for node in nodes]
        table["sd"] = [None if node.arity else node.sd for node in nodes]
    if any(node.missing for node in nodes):
        table["missing"] = [node.missing for node in nodes]
    return table
