"""One generation's network on the prototype tree."""

from collections import Counter
from collections.abc import Iterator

from gpgm_core.analysis import tables
from gpgm_core.analysis.generation import Edge, Result
from gpgm_core.errors import GpgmError
from gpgm_core.figures import marks, models
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import GREY, INK, MUTED, Figure, Key, Size, Stroke
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.trees.edge_types import EDGE_TYPES, possible_pairs
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

Stability = dict[tuple[int, int], float] | None

# Colour is never the only cue: the three solid types differ in lightness and in where they run.
STROKES = {
    "parent": Stroke(marks.BLUE),
    "sibling": Stroke("#000000"),
    "grandparent": Stroke(marks.RED, dash="long"),
    "2x-grandparent": Stroke(marks.ORANGE, dash="dash"),
    "3x-grandparent": Stroke(marks.SKY, dash="dash-dot-dot"),
    "4x-grandparent": Stroke(marks.WINE, dash="dot"),
    "uncle": Stroke(marks.GREEN, dash="dash-dot"),
    "unclassified": Stroke(GREY),
    "fitness": Stroke(marks.PINK),
}
_WIDTHS = {
    1.0: 3.4,
    0.3: 2.3,
    0.05: 1.4,
    0.0: 0.7,
}  # by least strength; Plotly has one width to a trace
_STABLE = {0.95: 3.4, 0.8: 2.3, 0.5: 1.4, 0.0: 0.7}  # by least share of the resamples
_NEW, _LOST = Stroke("#F0E442", 8, opacity=0.75), Stroke("#E0217D", 1.8, "sparse")
_PROGRAM, _PROGRAM_FILL = Stroke("#d9c2f0", 11), "#d9c2f0"
_REMARK = Stroke(GREY, 1, opacity=0)
_FADED, _FAINT = 0.13, 0.35


def network_figure(run: Run, view: View, size: Size) -> Figure:
    """Describe the view's generation for a drawing area of about this size."""
    prototype, whole = run.prototype, run.result(view.generation)
    result = selection.filtered(whole, prototype, view)
    chosen = set(selection.pair_of(run, view)) if view.edge else set()
    if view.position is not None and not chosen:
        chosen = {selection.position_of(run, view.position)}
    stable = selection.stability(run, result.generation)
    links = [
        _link(edge, whole, prototype, view, stable, faded=not chosen <= set(edge.pair))
        for edge in result.edges
    ]
    links.sort(
        key=lambda link: (link.stroke.opacity, link.stroke.colour != GREY, link.stroke.width)
    )
    near = chosen.union(*(pair for pair in result.pairs if chosen <= set(pair)))
    nodes = [
        _node(prototype, result, at, view, at in chosen, bool(chosen) and at not in near)
        for at in range(len(prototype))
    ]
    counts = type_counts(prototype, whole, view).items()
    types = [
        (f"{kind} ({count})", STROKES[kind]) for kind, count in counts if kind not in view.hide
    ]
    legend = _scale_keys(view.stability and stable is not None)
    if view.given:
        try:
            models.mark_query(run, found := models.query(run, view), nodes)
            legend[-2:] = [
                ("moved most", models.shift_colour(1)),
                ("grey symbols: likelier empty", _REMARK),
                (f"given {view.given} ({found.remark})", _REMARK),
            ]
        except GpgmError as error:  # it may be possible in the next generation
            legend.append((str(error), _REMARK))
    legend += [(remark, _REMARK) for remark in _remarks(whole, result, view, stable is not None)]

    if hidden := [
        *view.hide,
        *[f"under {view.min_strength:g} bit"] * bool(view.min_strength),
        *["edges from shape" + " and types" * bool(prototype.signatures)] * view.beyond_shape,
    ]:
        legend.append(
            (f"hidden: {', '.join(hidden) if len(hidden) < 3 else f'{len(hidden)} kinds'}", _REMARK)
        )
    if run.prototype.is_partial:
        legend.append((f"{_percent(whole.left_out)} of nodes left out", _REMARK))
    if view.changes and (earlier := run.before(whole)):
        new, lost = selection.changes(earlier, whole, prototype, view)
        links[:0] = [Link(*pair, _NEW) for pair in sorted(new) if chosen <= set(pair)]
        links += [
            Link(a, b, _LOST, hover=f"{a + 1} – {b + 1}: lost")
            for a, b in sorted(lost)
            if chosen <= {a, b}
        ]
        legend += [(f"new ({len(new)})", _NEW), (f"lost ({len(lost)})", _LOST)]
    if view.program:
        links[:0] = _overlay(prototype, selection.program_of(run, view), nodes)
        legend.append((f"program {view.program[1]} of generation {view.program[0]}", _PROGRAM_FILL))

    count = f"{len(result.edges)} of " * (len(result.edges) < len(whole.edges)) + str(
        len(whole.edges)
    )
    title = f"{run.outline.title(result.generation)}: {count} edges"
    drawing = draw_tree(geometry(prototype.paths, size), links, nodes, view.zoom)
    return Figure(title, *drawing, legend, tables.edges(prototype, [result]), types)


def type_counts(prototype: Prototype, result: Result, view: View) -> dict[str, int]:
    """Count the edges that are strong enough, hidden or not, for each type that the tree can have."""
    counts = Counter(
        prototype.edge_type(*edge.pair)
        for edge in result.edges
        if view.is_strong(edge.strength, edge.beyond_shape)
    )
    return {kind: counts[kind] for kind in EDGE_TYPES if possible_pairs(prototype.paths)[kind]}


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def _remarks(result: Result, shown: Result, view: View, bootstrapped: bool) -> Iterator[str]:
    empty = sum(not edge.strength for edge in shown.edges)
    if all(map(result.is_constant, range(len(result.counts)))):
        yield "Converged: all programs are the same here, so these edges are ties that mean nothing"
    elif empty:
        yield (
            f"{empty} faint edges carry no information"
            if empty > 1
            else "1 faint edge carries no information"
        )
    if not result.generation and view.beyond_shape and 2 * result.beyond_shape > len(result.edges):
        yield "before any selection, so a grammar or seeding may explain them"
    if view.stability and not bootstrapped:
        yield "not bootstrapped yet"


def _scale_keys(stable: bool) -> list[Key]:
    widths = [
        (f"≥ {least:g} bit" if least else "weaker", Stroke(MUTED, width))
        for least, width in _WIDTHS.items()
    ]
    if stable:
        widths = [
            (f"returns ≥ {least:.0%}" if least else "less", Stroke(MUTED, width))
            for least, width in _STABLE.items()
        ]
    return [*widths, ("always occupied", _shade(1)), ("rarely", _shade(0.05))]


def meaning(edge: Edge, result: Result, stable: Stability) -> str:
    said = (
        "beyond shape"
        if edge.beyond_shape
        else "at a constant position"
        if result.touches_constant(edge)
        else "not beyond shape"
    )
    return (
        said
        if stable is None or result.touches_constant(edge)
        else f"{said}, returns in {stable.get(edge.pair, 0):.0%} of resamples"
    )


def _link(
    edge: Edge, result: Result, prototype: Prototype, view: View, stable: Stability, faded: bool
) -> Link:
    kind = prototype.edge_type(*edge.pair)
    value, widths = (
        (stable.get(edge.pair, 0), _STABLE)
        if view.stability and stable is not None
        else (edge.strength, _WIDTHS)
    )
    width = next(width for least, width in widths.items() if value >= least)
    stroke = STROKES[kind]._replace(
        width=width, opacity=_FADED if faded else 1 if edge.strength else _FAINT
    )
    hover = f"{edge.source + 1} {'→' if edge.compelled else '–'} {edge.target + 1}: {kind}, {edge.strength:.3f} bit"
    arrow = (edge.compelled or view.arrows == "all") and not faded
    return Link(
        edge.source, edge.target, stroke, arrow, f"{hover}\n{meaning(edge, result, stable)}"
    )


def _node(
    prototype: Prototype, result: Result, position: int, view: View, chosen: bool, faded: bool
) -> Node:
    counts = result.counts[position][: -1 if position else None]  # without the padding
    occupied, symbol = (
        sum(counts) / result.individuals,
        prototype.labels[position][counts.index(max(counts))],
    )
    hover = f"Position {position + 1}, depth {len(prototype.paths[position])}\nOccupied in {occupied:.1%}"
    if occupied:
        hover += f"\nCommonest: {symbol} ({max(counts) / sum(counts):.0%} of those)"
    label = str(position + 1) if view.labels == "numbers" else symbol * bool(occupied)
    if prototype.paths[position] == FITNESS:
        label, hover = "fit", f"Fitness, in {prototype.classes} classes (number {position + 1})"
        return Node(label, hover, "#ffffff", Stroke(INK if chosen else marks.PINK, 3), INK)
    if faded:
        return Node(label, hover, _shade(occupied), Stroke("#d5dae0", 1), MUTED)
    return Node(label, hover, _shade(occupied), Stroke(INK, 3) if chosen else Stroke(MUTED, 1), INK)


def _shade(occupied: float) -> str:
    return "#" + "".join(
        f"{round(255 + (full - 255) * occupied):02x}" for full in (0xA3, 0xB8, 0xCE)
    )


def _overlay(prototype: Prototype, states: list[int], nodes: list[Node]) -> list[Link]:
    """Write a program's symbols on the nodes, and return the links of its tree."""
    held = [prototype.states[position][state] is not None for position, state in enumerate(states)]
    for position, state in enumerate(states):
        label, fill = (
            (prototype.labels[position][state], _PROGRAM_FILL)
            if held[position]
            else ("", "#ffffff")
        )
        nodes[position] = nodes[position]._replace(label=label, fill=fill, ink=INK)
    below = enumerate(prototype.children.tolist())
    return [
        Link(above, child, _PROGRAM)
        for above, children in below
        for child in children
        if child >= 0 and held[child]
    ]
