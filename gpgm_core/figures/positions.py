"""How the positions of a generation's network are drawn: plainly, or with something laid over."""

import numpy as np

from gpgm_core.analysis.result import Result
from gpgm_core.errors import counted
from gpgm_core.figures.marks import BLUE, GREEN, GREY, INK, MUTED, PINK, Stroke
from gpgm_core.figures.strokes import tint
from gpgm_core.figures.tree_drawing import Link, Node
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing.queries import Query
from gpgm_core.viewing.view import View

PROGRAM_FILL = "#d9c2f0"
INERT_FILL = "#e3c98f"
BLOCK_RING = Stroke(GREEN, 3)
BLOCK_FILLS = {0: "#e0f4ec", 0.01: "#b4e2d0", 0.1: "#6fcfab", 0.5: "#00664a"}
"""By the least share. A block is often spread thinly, so small shares must show."""

_WHITE = "#ffffff"
_OCCUPIED = "#a3b8ce"
_MOVED = "#f59e42"
_PLAIN_RING = Stroke(MUTED, 1)
_FADED_RING = Stroke("#d5dae0", 1)
_CHOSEN_RING = Stroke(INK, 3)
_FITNESS_RING = Stroke(PINK, 3)
_GIVEN_RING = Stroke(BLUE, 3.5)
_PROGRAM_BRANCH = Stroke(PROGRAM_FILL, 11)
_INERT_BRANCH = Stroke(INERT_FILL, 13, opacity=0.45)
_LEAST_LABELLED = 0.02  # under a query; smoothing leaves a little chance of a node everywhere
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
    return Node(label, hover, _WHITE, _PLAIN_RING, INK)


def position_node(
    prototype: Prototype, result: Result, position: int, view: View, chosen: bool, faded: bool
) -> Node:
    """Shade a position by how often it is occupied, and label it with its commonest symbol."""
    number = position + 1
    if prototype.paths[position] == FITNESS:
        hover = f"Fitness, in {prototype.classes} classes (number {number})"
        return Node("fit", hover, _WHITE, _CHOSEN_RING if chosen else _FITNESS_RING, INK)

    counts = result.symbol_counts(position)
    occupied = result.occupied(position)
    hover = f"Position {number}, depth {len(prototype.paths[position])}\nOccupied in {occupied:.1%}"
    commonest = ""
    if occupied:
        commonest = prototype.labels[position][counts.index(max(counts))]
        hover += f"\nCommonest: {commonest} ({max(counts) / sum(counts):.0%} of those)"

    label = str(number) if view.labels == "numbers" else commonest
    fill = occupancy_colour(occupied)
    if faded:
        return Node(label, hover, fill, _FADED_RING, MUTED)
    return Node(label, hover, fill, _CHOSEN_RING if chosen else _PLAIN_RING, INK)


def with_query(nodes: list[Node], prototype: Prototype, query: Query) -> list[Node]:
    """Label each position with its likeliest symbol, and shade it by how far the query moves it."""
    marked = []
    for position, node in enumerate(nodes):
        labels = prototype.labels[position]
        before = query.before.marginals[position]
        after = query.after.marginals[position]
        of_symbols = after[:-1] if position else after  # without the padding
        occupied = of_symbols.sum()
        shift = min(1.0, float(np.abs(after - before).sum() / 2))

        likely_states = np.argsort(-np.maximum(before, after))[:_STATES_ON_HOVER]
        moves = [f"{labels[s]}: {before[s]:.0%} → {after[s]:.0%}" for s in likely_states]
        heading = node.hover.partition("\n")[0]
        marked.append(
            Node(
                label=labels[of_symbols.argmax()] if occupied >= _LEAST_LABELLED else "",
                hover="\n".join([heading, *moves]),
                fill=shift_colour(shift),
                ring=_GIVEN_RING if position in query.given else node.ring,
                ink=INK if occupied >= 0.5 else GREY,
            )
        )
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
            node = node._replace(hover=f"{node.hover}\nInert in about {share:.0%} of those")
        if is_mostly_inert(share):
            node = node._replace(fill=INERT_FILL)
        marked.append(node)
    branches = [
        Link(above, below, _INERT_BRANCH)
        for above, below in prototype.branches
        if is_mostly_inert(shares[above]) and is_mostly_inert(shares[below])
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
            marked.append(node._replace(label="", fill=_WHITE, ink=INK))
        else:
            label = prototype.labels[position][state]
            fill = INERT_FILL if position in inert else PROGRAM_FILL
            marked.append(node._replace(label=label, fill=fill, ink=INK))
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
            if view.labels != "numbers":
                node = node._replace(label="<1%" if share < 0.01 else f"{share:.0%}")
            hover = f"{node.hover}\nThe block starts here in {share:.2%} of the individuals"
            ink = _WHITE if share >= max(BLOCK_FILLS) else INK
            marked.append(node._replace(hover=hover, fill=_block_colour(share), ink=ink))
        else:
            marked.append(node._replace(fill=_WHITE, ink=MUTED))
    return marked


def with_block_rings(nodes: list[Node], rooted_at: set[int]) -> list[Node]:
    """Ring the positions of a block, where their fill shows something else."""
    return [
        node._replace(ring=BLOCK_RING) if position in rooted_at else node
        for position, node in enumerate(nodes)
    ]
