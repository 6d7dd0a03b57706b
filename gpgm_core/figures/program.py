"""One program as a whole tree."""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from gpgm_core.errors import counted, shortened
from gpgm_core.figures.contrast import readable
from gpgm_core.figures.marks import (
    GREY,
    INK,
    MUTED,
    REMARK,
    Axis,
    Extent,
    Figure,
    Key,
    Line,
    Mark,
    Shapes,
    Size,
    Spot,
    Stroke,
    Texts,
)
from gpgm_core.figures.tidy import tidy_places
from gpgm_core.trees.population import Symbol, number_in
from gpgm_core.trees.spelling import arguments_of, depths_of
from gpgm_core.viewing.lengths import LEAST_FONT, PIXELS_PER_POINT
from gpgm_core.viewing.nodes import Nodes, nodes_of
from gpgm_core.viewing.programs import chosen_entry, title_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_NODE_BUDGETS = (1_000, 750, 550, 400, 300)
_MOST_LEVELS = 100
_LONGEST_LABEL = 16
_LONGEST_NUMBER = 5  # A longer one is rounded.
_NO_TARGET = ""

# These are in pixels.
_FONT = 12
_SMALLEST_FONT = 1.5
_LETTER = 7.4
_WIDE_LETTER = 12
_BOX_PADDING = 8
_BOX_HEIGHT = 18
_GAP = 5
_LEVEL_HEIGHT = 32
_LONGEST_SIDE = 5_000
_WIDEST_READABLE = 6_000  # A tree of this width can still be read when it is scaled to fit.
_LEAST_SHEET = (640, 200)
_SHEET_MARGINS = (16, 92)  # A sheet has this room for its edges, title and legend.

_FUNCTION_FILL = "#dcedf8"
_TERMINAL_FILL = "#e6e9ed"
_INERT_FILL = "#f6f1e4"
_BLOCK_FILL = "#74d9b6"
_INERT_INK = readable(MUTED, _BLOCK_FILL)  # That is the darkest fill.
_BRANCH = Stroke("#8a94a0", 1)
_INERT_BRANCH = Stroke(GREY, 1, "dot")


class _Box(NamedTuple):
    """A drawn node. ``above`` is the index of its tree parent's box, which the root lacks."""

    node: int
    above: int | None
    label: str
    x: float
    y: float
    is_cut: bool


def short_number(name: str) -> str:
    """Round a long number to three digits, and leave any other name as it is."""
    value = number_in(name)
    if value is None or len(name) <= _LONGEST_NUMBER:
        return name
    return f"{value:.3g}"


def tree_size(symbols: tuple[Symbol, ...]) -> Size:
    """Return the drawing area in which a program's labels have their full size, if any has."""
    width, height = _extent(_boxes(symbols))
    return min(width, _LONGEST_SIDE), min(height, _LONGEST_SIDE)


def sheet_size(run: Run, view: View) -> Size:
    """Return the usual size of an exported program."""
    _, scale = _printed_scales(view)
    full_size = tree_size(chosen_entry(run, view).symbols)
    width, height = (min(math.ceil(scale * side), _LONGEST_SIDE) for side in full_size)
    least_width, least_height = _LEAST_SHEET
    across, down = _SHEET_MARGINS
    return max(width + across, least_width), max(height + down, least_height)


def program_figure(run: Run, view: View, size: Size) -> Figure:
    """Draw the tree at its full size in the middle of the area, or smaller if it does not fit."""
    _, full_scale = _printed_scales(view)
    return _figure(run, view, _boxes(chosen_entry(run, view).symbols), size, full_scale)


def printed_program(run: Run, view: View, size: Size) -> Figure:
    """Paper cannot be zoomed, so leave out the deepest nodes rather than make the text tiny."""
    _, full_scale = _printed_scales(view)
    return _figure(run, view, _legible_boxes(run, view, size), size, full_scale)


def printed_height(run: Run, view: View, width: float) -> int:
    """Return the height that ``printed_program`` needs beside this width."""
    _, full_scale = _printed_scales(view)
    area = math.floor(width), _LONGEST_SIDE
    boxes = _legible_boxes(run, view, area)
    _, height = _extent(boxes)
    return math.ceil(_fitting_scale(boxes, area, full_scale) * height)


def _printed_scales(view: View) -> tuple[float, float]:
    """Return the least scale at which the text is large enough, and the scale to aim at."""
    least = (view.font_size or LEAST_FONT) * PIXELS_PER_POINT / _FONT
    aim = least if view.font_size else 1
    return least, aim


def _fitting_scale(boxes: list[_Box], size: Extent, most: float) -> float:
    width, height = _extent(boxes)
    return min(most, size[0] / width, size[1] / height)


def _legible_boxes(run: Run, view: View, size: Extent) -> list[_Box]:
    """Draw the arguments of as many functions as fit, from the top down. The root always shows."""
    symbols = chosen_entry(run, view).symbols
    least_scale, _ = _printed_scales(view)
    most = _boxes(symbols)
    if _fitting_scale(most, size, least_scale) == least_scale:
        return most
    from_the_top = sorted(most, key=lambda box: -box.y)
    functions = [box.node for box in from_the_top if symbols[box.node].arity and not box.is_cut]
    arguments = arguments_of(symbols)

    def opening(count: int) -> list[_Box]:
        shown = [argument for node in functions[:count] for argument in arguments[node]]
        return _boxes_of(symbols, sorted([0, *shown]))

    def is_too_large(count: int) -> bool:
        return _fitting_scale(opening(count), size, least_scale) < least_scale

    too_many = bisect_left(range(len(functions) + 1), True, key=is_too_large)
    return opening(max(too_many - 1, 0))


def _figure(run: Run, view: View, boxes: list[_Box], size: Size, full_scale: float) -> Figure:
    nodes = nodes_of(run, view)
    if view.hide_inert:
        nodes = nodes._replace(inert=[False] * nodes.entry.size)
    width, height = _extent(boxes)
    scale = _fitting_scale(boxes, size, full_scale)
    spare_width = (size[0] / scale - width) / 2
    spare_height = (size[1] / scale - height) / 2
    font = max(round(_FONT * scale, 3), _SMALLEST_FONT)
    return Figure(
        title=title_of(run, nodes.entry),
        x=Axis(limits=(-spare_width, width + spare_width), hidden=True),
        y=Axis(limits=(-height - spare_height, spare_height), hidden=True),
        marks=[*_branches(boxes, nodes), *_fills(boxes, nodes), *_labels(boxes, nodes, font)],
        legend=_legend(boxes, nodes, view),
    )


@lru_cache(maxsize=8)
def _boxes(symbols: tuple[Symbol, ...]) -> list[_Box]:
    """Lay out as many whole levels as the limits allow, and fewer if they would be too wide."""
    for most_nodes in _NODE_BUDGETS:
        boxes = _top_levels(symbols, most_nodes)
        width, _ = _extent(boxes)
        if width <= _WIDEST_READABLE:
            break
    return boxes


def _top_levels(symbols: tuple[Symbol, ...], most_nodes: int) -> list[_Box]:
    depths = depths_of(arguments_of(symbols))
    levels = _levels_drawn(depths, most_nodes)
    return _boxes_of(symbols, [node for node, depth in enumerate(depths) if depth < levels])


def _boxes_of(symbols: tuple[Symbol, ...], drawn: list[int]) -> list[_Box]:
    """Lay out some nodes, given in prefix order. Each has all its arguments among them, or none."""
    arguments = arguments_of(symbols)
    depths = depths_of(arguments)
    index_of = {node: index for index, node in enumerate(drawn)}
    below = [[index_of[each] for each in arguments[node] if each in index_of] for node in drawn]
    above = {child: index for index, children in enumerate(below) for child in children}
    cut = {node for node in drawn if arguments[node] and arguments[node][0] not in index_of}

    labels = [_label(symbols[node], node in cut) for node in drawn]
    places = tidy_places(below, [_box_width(label) + _GAP for label in labels])
    boxes = []
    for index, node in enumerate(drawn):
        x = round(places[index], 1)
        y = -(depths[node] + 0.5) * _LEVEL_HEIGHT
        boxes.append(_Box(node, above.get(index), labels[index], x, y, node in cut))
    return boxes


def _levels_drawn(depths: list[int], most_nodes: int) -> int:
    counts = Counter(depths)
    total = 0
    for level in range(_MOST_LEVELS):
        total += counts[level]
        if total > most_nodes:
            return level
    return _MOST_LEVELS


def _label(symbol: Symbol, is_cut: bool) -> str:
    label = shortened(short_number(symbol.name), _LONGEST_LABEL)
    return f"{label}(…)" if is_cut else label


def _box_width(label: str) -> float:
    letters = sum(_WIDE_LETTER if _is_wide(letter) else _LETTER for letter in label)
    return max(letters + _BOX_PADDING, _BOX_HEIGHT)


def _is_wide(letter: str) -> bool:
    return letter in "mwMW%@…" or unicodedata.east_asian_width(letter) in ("W", "F")


def _extent(boxes: list[_Box]) -> Size:
    width = max(box.x + (_box_width(box.label) + _GAP) / 2 for box in boxes)
    height = max(_LEVEL_HEIGHT / 2 - box.y for box in boxes)
    return math.ceil(width), math.ceil(height)


def _branches(boxes: list[_Box], nodes: Nodes) -> list[Mark]:
    xs: dict[Stroke, list[float | None]] = defaultdict(list)
    ys: dict[Stroke, list[float | None]] = defaultdict(list)
    for box in boxes:
        if box.above is None:
            continue
        above = boxes[box.above]
        stroke = _INERT_BRANCH if nodes.inert[box.node] else _BRANCH
        xs[stroke] += [above.x, box.x, None]
        ys[stroke] += [above.y - _BOX_HEIGHT / 2, box.y + _BOX_HEIGHT / 2, None]
    return [Line(xs[stroke], ys[stroke], stroke) for stroke in xs]


def _fills(boxes: list[_Box], nodes: Nodes) -> list[Mark]:
    xs: dict[str, list[float | None]] = defaultdict(list)
    ys: dict[str, list[float | None]] = defaultdict(list)
    for box in boxes:
        half = _box_width(box.label) / 2
        left = round(box.x - half, 1)
        right = round(box.x + half, 1)
        top = box.y + _BOX_HEIGHT / 2
        bottom = box.y - _BOX_HEIGHT / 2
        fill = _fill(box.node, nodes)
        xs[fill] += [left, right, right, left, left, None]
        ys[fill] += [top, top, bottom, bottom, top, None]
    return [Shapes(xs[fill], ys[fill], fill) for fill in xs]


def _fill(node: int, nodes: Nodes) -> str:
    if nodes.in_block[node]:
        return _BLOCK_FILL
    if nodes.inert[node]:
        return _INERT_FILL
    return _FUNCTION_FILL if nodes.entry.symbols[node].arity else _TERMINAL_FILL


def _labels(boxes: list[_Box], nodes: Nodes, font: float) -> list[Mark]:
    by_ink: dict[str, list[_Box]] = defaultdict(list)
    for box in boxes:
        by_ink[_INERT_INK if nodes.inert[box.node] else INK].append(box)
    marks: list[Mark] = []
    for ink, group in by_ink.items():
        spots = [Spot(box.x, box.y, _hover(box, nodes), _NO_TARGET) for box in group]
        marks.append(Texts(spots, [box.label for box in group], font, ink))
    return marks


def _hover(box: _Box, nodes: Nodes) -> str:
    lines = [nodes.entry.symbols[box.node].name]
    if nodes.inert[box.node]:
        lines.append("probably inert: twins tie here or above")
    if nodes.in_block[box.node]:
        lines.append("in the chosen block")
    if box.is_cut:
        lines.append("its arguments are not drawn")
    return "\n".join(lines)


def _legend(boxes: list[_Box], nodes: Nodes, view: View) -> list[Key]:
    keys: list[Key] = []
    if any(nodes.inert):
        count = counted(sum(nodes.inert), "node")
        keys.append((f"probably inert: twins tie here or above ({count})", _INERT_FILL))
    if view.block:
        block = shortened(view.block, 40)
        if any(nodes.in_block):
            keys.append((f"copies of {block}", _BLOCK_FILL))
        else:
            keys.append((f"no copy of {block}", REMARK))
    left_out = nodes.entry.size - len(boxes)
    if left_out:
        keys.append(
            (f"{counted(left_out, 'deeper node')} not drawn: the tree is too large", REMARK)
        )
    return keys
