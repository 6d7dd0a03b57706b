"""Places for the boxes of a best tree, in which none overlap and text keeps its size.

A tree is drawn from the top down if that fits. Otherwise a tree of rules becomes a flow chart with
a row for each leaf: a split's smaller side goes to its right, and the larger one below it. So a
tree of n leaves is at most 1 + log2(n) boxes wide, however deep it is. If that does not fit either,
the deepest subtrees are folded into one box each.

Lengths are in pixels, and y grows downwards.
"""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from gpgm_core.figures.marks import Size
from gpgm_core.figures.tidy import tidy_places

FONT = 12
LINE_HEIGHT = 15

_MARGIN = 6
_PADDING = 5
_GAP = 10
_LEVEL_GAP = 22
_ROW_HEIGHT = 38
_DOWN_INSET = 12  # A branch goes down this far from the left edge of its box.
_MOST_SPLITS = 400  # No picture has room for more.

# No letter of its kind is much wider than this, in the usual fonts.
_NARROW_LETTER = 5
_PLAIN_LETTER = 7.7
_CAPITAL_LETTER = 9.5
_WIDE_LETTER = 12

Point = tuple[float, float]


class Wording(NamedTuple):
    """What can be written for a node.

    Attributes:
        children: Their indices in the tree, which is in prefix order.
        lines: Its text in a tree that is drawn from the top down.
        line: Its text in a flow chart.
        folded: Its text when it stands for its whole subtree.
        answer: The text on the branch that leads to it. Expressions have none.
    """

    children: Sequence[int]
    lines: Sequence[str]
    line: str
    folded: str
    answer: str


class Box(NamedTuple):
    """Lines of text that belong to a node, and the centre and size of the room that they take."""

    node: int
    lines: Sequence[str]
    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        return self.x + self.width / 2

    @property
    def top(self) -> float:
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height / 2


class Layout(NamedTuple):
    """The nodes' boxes, the texts on the branches, and the corners of each branch."""

    boxes: list[Box]
    answers: list[Box]
    branches: list[list[Point]]

    @property
    def size(self) -> Size:
        everything = self.boxes + self.answers
        width = max(box.right for box in everything) + _MARGIN
        height = max(box.bottom for box in everything) + _MARGIN
        return math.ceil(width), math.ceil(height)

    def fits(self, area: Size) -> bool:
        width, height = self.size
        return width <= area[0] and height <= area[1]


def layout_in(tree: Sequence[Wording], area: Size) -> Layout:
    """Lay out as much of a tree as fits the area. The root's box is always there."""
    splits = _splits_from_the_top(tree)[:_MOST_SPLITS]
    whole = _fitting(_with_only(tree, splits), area)
    if whole:
        return whole

    best = _top_down(_with_only(tree, []))
    enough = 0
    too_many = len(splits)
    while too_many - enough > 1:
        count = (enough + too_many) // 2
        layout = _fitting(_with_only(tree, splits[:count]), area)
        if layout:
            best = layout
            enough = count
        else:
            too_many = count
    return best


def area_for(tree: Sequence[Wording], least: Size, most: Size) -> Size:
    """Return an area between these two that holds the tree, or as much of it as can be."""
    shown = _with_only(tree, _splits_from_the_top(tree)[:_MOST_SPLITS])
    layout = _top_down(shown)
    is_compact = layout.fits((least[0], min(least[0], most[1])))
    if not is_compact and _has_rules(shown):
        layout = _flow_chart(shown)
    if not layout.fits(most):
        layout = layout_in(tree, most)
    width, height = layout.size
    return min(max(width, least[0]), most[0]), min(max(height, least[1]), most[1])


def _splits_from_the_top(tree: Sequence[Wording]) -> list[int]:
    """Return the nodes that have children, level by level."""
    splits = []
    level = [0]
    while level:
        splits += [node for node in level if tree[node].children]
        level = [child for node in level for child in tree[node].children]
    return splits


def _with_only(tree: Sequence[Wording], splits: list[int]) -> dict[int, Wording]:
    """Return the nodes that show, in prefix order, when all other splits are folded."""
    opened = set(splits)
    nodes = [0] + [child for split in splits for child in tree[split].children]
    shown = {}
    for node in sorted(nodes):
        wording = tree[node]
        if wording.children and node not in opened:
            wording = wording._replace(children=(), lines=[wording.folded], line=wording.folded)
        shown[node] = wording
    return shown


def _has_rules(shown: dict[int, Wording]) -> bool:
    return any(wording.answer for wording in shown.values())


def _fitting(shown: dict[int, Wording], area: Size) -> Layout | None:
    layout = _top_down(shown)
    if not layout.fits(area) and _has_rules(shown):
        layout = _flow_chart(shown)
    return layout if layout.fits(area) else None


def _top_down(shown: dict[int, Wording]) -> Layout:
    index_of = {node: index for index, node in enumerate(shown)}
    children = [[index_of[child] for child in wording.children] for wording in shown.values()]
    widths = [_box_width([*wording.lines, wording.answer]) + _GAP for wording in shown.values()]
    places = tidy_places(children, widths)
    answer_height = LINE_HEIGHT if _has_rules(shown) else 0

    boxes = {}
    forks: dict[int, float] = {}  # This is the y at which each node's branches part.
    level = [0]
    top: float = _MARGIN
    while level:
        for node in level:
            lines = shown[node].lines
            height = _box_height(lines)
            x = _MARGIN + places[index_of[node]]
            boxes[node] = Box(node, lines, x, top + height / 2, _box_width(lines), height)
        bottom = max(boxes[node].bottom for node in level)
        forks |= dict.fromkeys(level, bottom + _LEVEL_GAP / 2)
        top = bottom + _LEVEL_GAP + answer_height
        level = [child for node in level for child in shown[node].children]

    answers = []
    branches = []
    for node, box in boxes.items():
        for child in shown[node].children:
            below = boxes[child]
            fork = forks[node]
            end = below.top - answer_height
            branches.append([(box.x, box.bottom), (box.x, fork), (below.x, fork), (below.x, end)])
            if answer_height:
                answers.append(_answer(node, shown[child].answer, below.x, end + LINE_HEIGHT / 2))
    return Layout(list(boxes.values()), answers, branches)


def _flow_chart(shown: dict[int, Wording]) -> Layout:
    leaves: dict[int, int] = {}
    for node in reversed(shown):
        leaves[node] = sum(leaves[child] for child in shown[node].children) or 1

    layout = Layout([], [], [])
    height = _box_height([""])
    starts: dict[int, Point] = {0: (_MARGIN, _MARGIN + height / 2)}  # the middles of left edges
    for node, wording in shown.items():
        left, y = starts[node]
        width = _box_width([wording.line])
        for child in wording.children:  # The text on the branch down must stay under this box.
            width = max(width, _DOWN_INSET + _box_width([shown[child].answer]))
        box = Box(node, [wording.line], left + width / 2, y, width, height)
        layout.boxes.append(box)
        if not wording.children:
            continue
        beside, below = sorted(wording.children, key=leaves.__getitem__)

        answer = shown[beside].answer
        end = box.right + _box_width([answer])
        starts[beside] = (end, y)
        layout.branches.append([(box.right, y), (end, y)])
        layout.answers.append(_answer(node, answer, (box.right + end) / 2, y - LINE_HEIGHT / 2))

        answer = shown[below].answer
        x = left + _DOWN_INSET
        below_y = y + leaves[beside] * _ROW_HEIGHT
        starts[below] = (left, below_y)
        layout.branches.append([(x, box.bottom), (x, below_y - height / 2)])
        answer_x = x + _box_width([answer]) / 2
        layout.answers.append(_answer(node, answer, answer_x, y + _ROW_HEIGHT / 2))
    return layout


def _answer(split: int, text: str, x: float, y: float) -> Box:
    return Box(split, [text], x, y, _text_width(text), LINE_HEIGHT)


def _box_height(lines: Sequence[str]) -> float:
    return len(lines) * LINE_HEIGHT + _PADDING


def _box_width(lines: Sequence[str]) -> float:
    return max(map(_text_width, lines)) + 2 * _PADDING


def _text_width(text: str) -> int:
    return math.ceil(sum(map(_letter_width, text)))


def _letter_width(letter: str) -> float:
    if letter in " .,:;'()/-Ifijlrt":
        return _NARROW_LETTER
    if letter in "mwMW%@" or unicodedata.east_asian_width(letter) in ("W", "F", "A"):
        return _WIDE_LETTER
    if letter.islower() or letter.isdigit() or letter == "_":
        return _PLAIN_LETTER
    return _CAPITAL_LETTER
