"""How the positions of a generation's network are drawn: plainly, or with something laid over."""

from collections.abc import Sequence

import numpy as np

from gpgm_core.analysis.result import Result
from gpgm_core.errors import counted
from gpgm_core.figures.marks import BLUE, GREEN, GREY, INK, MUTED, PINK, WHITE, Stroke
from gpgm_core.figures.strokes import tint
from gpgm_core.figures.tree_drawing import Link, Node, Weight
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing.queries import Query
from gpgm_core.viewing.sentences import brief_percent, rough_percent
from gpgm_core.viewing.view import View

PROGRAM_FILL = "#d9c2f0"
INERT_FILL = "#e3c98f"
BLOCK_RING = Stroke(GREEN, 3)
BLOCK_FILLS = {0: "#cdeee1", 0.01: "#9fdcc3", 0.1: "#5cc49d", 0.5: "#00664a"}
"""By the least share. A block is often spread thinly, so small shares must show."""

RARE = 0.1
"""A position that fewer of the individuals occupy is drawn as a dot."""

_USUAL = 0.5  # A position that more of them occupy has a dark label.
_CLEAR_SHIFT = 0.1  # A query that moves a position this far makes it a disc, even if it is empty.
_OCCUPIED = "#a3b8ce"
_LIGHT_INERT_FILL = tint(INERT_FILL, 0.6)
_MOVED = "#ec7f16"
_PLAIN_RING = Stroke(MUTED, 1)
_LIGHT_RING = Stroke(GREY, 0.8)
_FADED_RING = Stroke("#d5dae0", 1)
_CHOSEN_RING = Stroke(INK, 3)
_FITNESS_RING = Stroke(PINK, 3)
_GIVEN_RING = Stroke(BLUE, 3.5)
_PROGRAM_BRANCH = Stroke(PROGRAM_FILL, 11)
_INERT_BRANCH = Stroke(INERT_FILL, 13, opacity=0.45)
_FEW_WITH_BLOCK = 0.01
_STATES_ON_HOVER = 4


def occupancy_colour(share: float) -> str:
    return tint(_OCCUPIED, share)


def shift_colour(shift: float) -> str:
    return tint(_MOVED, shift**0.6)


def _block_colour(share: float) -> str:
    return BLOCK_FILLS[max(least for least in BLOCK_FILLS if least <= share)]


def numbered_node(number: int, label: str, depth: int | None) -> Node:
    """Return a position that belongs to no one generation. The fitness node has no depth."""
    hover = f"Fitness (number {number})" if depth is None else f"Position {number}, depth {depth}"
    return Node(label, hover, WHITE, _PLAIN_RING, INK)


def bin_labels(prototype: Prototype) -> dict[str, str]:
    """Number the bins of constants, whose names are too long for a disc."""
    bins = prototype.alphabet.bins
    if len(bins) < 2:
        return {}
    return {symbol.name: f"#{number}" for number, symbol in enumerate(bins, 1)}


def _disc_label(prototype: Prototype, position: int, state: int) -> str:
    label = prototype.labels[position][state]
    return bin_labels(prototype).get(label, label)


def _typical_state(prototype: Prototype, position: int, weights: Sequence[float]) -> int:
    """Return the commonest function if most nodes here are functions, else the commonest terminal.

    The commonest of all symbols can be a terminal even where most individuals have nodes below.
    """
    functions = []
    terminals = []
    for state, symbol in enumerate(prototype.states[position]):
        if symbol is not None and symbol.arity:
            functions.append(state)
        elif symbol is not None:
            terminals.append(state)
    function_weight = sum(weights[state] for state in functions)
    terminal_weight = sum(weights[state] for state in terminals)
    are_mostly_functions = function_weight > terminal_weight or not terminals
    return max(functions if are_mostly_functions else terminals, key=lambda state: weights[state])


def _weighted_node(label: str, hover: str, fill: str, occupied: float, view: View) -> Node:
    """Draw a position the more lightly the more often it is empty."""
    if occupied > _USUAL:
        return Node(label, hover, fill, _PLAIN_RING, INK)
    if view.labels == "numbers":
        return Node(label, hover, fill, _LIGHT_RING, MUTED)
    if occupied < RARE:
        return Node("", hover, fill, _LIGHT_RING, MUTED, weight=Weight.DOT)
    return Node(label, hover, fill, _LIGHT_RING, MUTED, weight=Weight.LIGHT)


def _shown(node: Node) -> Node:
    """Enlarge a dot, so that its fill or its ring can be seen."""
    return node._replace(weight=Weight.LIGHT) if node.weight is Weight.DOT else node


def position_node(prototype: Prototype, result: Result, position: int, view: View) -> Node:
    """Shade a position by how often it is occupied, and label it with its typical symbol."""
    number = position + 1
    if prototype.paths[position] == FITNESS:
        hover = f"Fitness, in {prototype.classes} classes (number {number})"
        return Node("fit", hover, WHITE, _FITNESS_RING, INK)

    counts = result.symbol_counts(position)
    occupied = result.occupied(position)
    hover = f"Position {number}, depth {len(prototype.paths[position])}\nOccupied in {occupied:.1%}"
    label = ""
    if occupied:
        names = prototype.labels[position]
        commonest = counts.index(max(counts))
        typical = _typical_state(prototype, position, counts)
        label = _disc_label(prototype, position, typical)
        hover += f"\nCommonest: {names[commonest]} ({max(counts) / sum(counts):.0%} of those)"
        if typical != commonest:
            symbol = prototype.states[position][typical]
            kind = "function" if symbol and symbol.arity else "terminal"
            share = counts[typical] / sum(counts)
            hover += f"\nMost are {kind}s, led by {names[typical]} ({share:.0%})"
    if view.labels == "numbers":
        label = str(number)
    return _weighted_node(label, hover, occupancy_colour(occupied), occupied, view)


def with_selection(nodes: list[Node], chosen: set[int], near: set[int]) -> list[Node]:
    """Ring the chosen positions, and fade all that are not near them. Other rings stay."""
    marked = []
    for position, node in enumerate(nodes):
        if position in chosen and node.ring not in (_GIVEN_RING, BLOCK_RING):
            node = _shown(node)._replace(ring=_CHOSEN_RING)
        elif position not in near and node.ring in (_PLAIN_RING, _LIGHT_RING):
            ink = MUTED if node.ink == INK else node.ink
            node = node._replace(ring=_FADED_RING, ink=ink)
        marked.append(node)
    return marked


def with_query(nodes: list[Node], prototype: Prototype, query: Query, view: View) -> list[Node]:
    """Draw each position as the query leaves it, and shade it by how far the query moves it."""
    marked = []
    for position, node in enumerate(nodes):
        labels = prototype.labels[position]
        before = query.before.marginals[position]
        after = query.after.marginals[position]
        occupied = 1 - after[-1] if position else 1  # The last state is the padding.
        shift = min(1.0, float(np.abs(after - before).sum() / 2))

        likely_states = np.argsort(-np.maximum(before, after))[:_STATES_ON_HOVER]
        moves = [f"{labels[s]}: {before[s]:.0%} → {after[s]:.0%}" for s in likely_states]
        heading = node.hover.partition("\n")[0]
        hover = "\n".join([heading, *moves])
        typical = _typical_state(prototype, position, after.tolist())
        label = _disc_label(prototype, position, typical)
        if view.labels == "numbers":
            label = node.label

        queried = _weighted_node(label, hover, shift_colour(shift), occupied, view)
        if position in query.given:
            queried = queried._replace(ring=_GIVEN_RING, weight=Weight.FULL)
        elif prototype.paths[position] == FITNESS:
            queried = queried._replace(ring=_FITNESS_RING)
        elif shift >= _CLEAR_SHIFT:
            queried = _shown(queried)
        marked.append(queried)
    return marked


def is_mostly_inert(share: float | None) -> bool:
    return share is not None and share > 0.5


def with_inert(
    nodes: list[Node], prototype: Prototype, shares: list[float | None]
) -> tuple[list[Node], list[Link]]:
    """Shade the positions that are mostly inert. Also return the branches between them."""
    marked = []
    for node, share in zip(nodes, shares, strict=True):
        if share is not None:
            node = node._replace(hover=f"{node.hover}\nInert in {rough_percent(share)} of those")
        if is_mostly_inert(share):
            fill = INERT_FILL if node.weight is Weight.FULL else _LIGHT_INERT_FILL
            node = node._replace(fill=fill)
        marked.append(node)
    branches = [
        Link(above, below, _INERT_BRANCH)
        for above, below in prototype.branches
        if is_mostly_inert(shares[above]) and is_mostly_inert(shares[below])
        if nodes[below].weight is not Weight.DOT
    ]
    return marked, branches


def with_program(
    nodes: list[Node], prototype: Prototype, states: list[int], inert: set[int]
) -> tuple[list[Node], list[Link]]:
    """Write a program's symbols on the positions. Also return the branches of its tree."""
    marked = []
    occupied = set()
    for position, (node, state) in enumerate(zip(nodes, states, strict=True)):
        if prototype.states[position][state] is None:
            marked.append(Node("", node.hover, WHITE, _LIGHT_RING, MUTED, weight=Weight.DOT))
        else:
            label = _disc_label(prototype, position, state)
            ring = _FITNESS_RING if prototype.paths[position] == FITNESS else _PLAIN_RING
            fill = INERT_FILL if position in inert else PROGRAM_FILL
            marked.append(Node(label, node.hover, fill, ring, INK))
            occupied.add(position)
    branches = [
        Link(above, below, _PROGRAM_BRANCH)
        for above, below in prototype.branches
        if below in occupied
    ]
    return marked, branches


def with_cuts(nodes: list[Node], cuts: dict[int, int]) -> list[Node]:
    """Tag the positions below which a program has nodes that the prototype tree lacks."""
    marked = list(nodes)
    for position, missing in cuts.items():
        hover = f"{nodes[position].hover}\nThe program has {counted(missing, 'more node')} here"
        marked[position] = nodes[position]._replace(tag=f"+{missing}", hover=hover)
    return marked


def with_block(nodes: list[Node], shares: list[float], view: View) -> list[Node]:
    """Shade and label each position by the share of the individuals with a block rooted there."""
    marked = []
    for node, share in zip(nodes, shares, strict=True):
        if share:
            marked.append(_block_node(node, share, view))
        else:
            marked.append(node._replace(fill=WHITE, ink=MUTED))
    return marked


def _block_node(node: Node, share: float, view: View) -> Node:
    hover = f"{node.hover}\nThe block starts here in {share:.2%} of the individuals"
    lit = node._replace(label=brief_percent(share), hover=hover, fill=_block_colour(share))
    if share < _FEW_WITH_BLOCK:
        lit = lit._replace(ink=MUTED, weight=Weight.LIGHT)
    else:
        ink = WHITE if share >= max(BLOCK_FILLS) else INK
        lit = lit._replace(ink=ink, weight=Weight.FULL)
    return lit._replace(label=node.label) if view.labels == "numbers" else lit


def with_block_rings(nodes: list[Node], rooted_at: set[int]) -> list[Node]:
    """Ring the positions of a block, where their fill shows something else."""
    return [
        node._replace(ring=BLOCK_RING) if position in rooted_at else node
        for position, node in enumerate(nodes)
    ]
