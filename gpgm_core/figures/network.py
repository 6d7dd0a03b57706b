"""One generation's network on the prototype tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gpgm_core.analysis import tables
from gpgm_core.analysis.result import Edge, Result
from gpgm_core.blocks.reading import LackingSymbolError
from gpgm_core.errors import GpgmError, counted, shortened
from gpgm_core.figures import positions
from gpgm_core.figures.filters import filters_caption
from gpgm_core.figures.geometry import geometry
from gpgm_core.figures.marks import GREY, MUTED, REMARK, Figure, Key, Size, Stroke
from gpgm_core.figures.strokes import STROKES, WidthScale
from gpgm_core.figures.tree_drawing import Link, Node, draw_tree
from gpgm_core.measures.twins import Twins
from gpgm_core.trees.edge_types import possible_types
from gpgm_core.trees.paths import Pair
from gpgm_core.trees.population import Symbol
from gpgm_core.trees.prototype import Prototype
from gpgm_core.viewing import blocks, generations, selection
from gpgm_core.viewing.queries import query
from gpgm_core.viewing.twins import inert_positions, twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

Stability = dict[Pair, float] | None

_BY_STRENGTH = WidthScale(1.0, 0.3, 0.05)  # in bits
_BY_STABILITY = WidthScale(0.95, 0.8, 0.5)  # in shares of the resamples
_NEW = Stroke("#f2cd1f", 8, opacity=0.75)
_LOST = Stroke("#E0217D", 1.8, "sparse")
_FADED = 0.13  # the opacity of an edge that the selection does not touch
_FAINT = 0.35  # and of one that carries no information
_MOST_FILTERS_NAMED = 2
_LONGEST_BLOCK = 40  # in letters
_VERDICTS = {True: "favoured", False: "not favoured", None: "not enough evidence from twins"}


@dataclass(frozen=True)
class _Scene:
    """A generation as a view shows it."""

    run: Run
    view: View
    whole: Result
    shown: Result  # with only the edges that pass the filters
    chosen: set[int]  # the selected position, or the two ends of the selected edge
    stability: Stability
    twins: Twins

    @property
    def widths_show_stability(self) -> bool:
        return self.view.stability and self.stability is not None

    def touches_selection(self, pair: Pair) -> bool:
        """Without a selection, this holds for every pair."""
        return self.chosen <= set(pair)


def network_figure(run: Run, view: View, size: Size) -> Figure:
    """Describe the view's generation for a drawing area of about this size."""
    prototype = run.prototype
    scene = _scene(run, view)
    links = _links(scene)
    nodes = [
        positions.position_node(prototype, scene.whole, position, view)
        for position in range(len(prototype))
    ]

    legend = _width_keys(scene)
    if view.given and view.program:
        legend.append(("the query is hidden by the program", REMARK))
    elif view.given:
        nodes, keys = _apply_query(scene, nodes)
        legend += keys
    elif view.block is None and not view.program:
        legend += _occupancy_keys(view)
    shades_inert = not (view.hide_inert or view.given or view.program or view.block)
    if shades_inert and scene.twins.inert_by_position:
        nodes, branches = positions.with_inert(nodes, prototype, scene.twins.inert_by_position)
        links = branches + links
        legend += _inert_keys(scene.twins)
    legend += [(remark, REMARK) for remark in _remarks(scene)]

    earlier = run.before(scene.whole) if view.changes else None
    if earlier:
        new, lost = selection.changes(run, earlier, scene.whole, view)
        links = _new_links(scene, new) + links + _lost_links(scene, lost)
        legend += [(f"new ({len(new)})", _NEW), (f"lost ({len(lost)})", _LOST)]
    if view.program:
        nodes, branches, keys = _apply_program(scene, nodes)
        links = branches + links
        legend += keys
    if view.block is not None:
        nodes, keys = _apply_block(scene, nodes)
        legend = keys + legend
    if scene.chosen:
        nodes = positions.with_selection(nodes, scene.chosen, _near_selection(scene))
    legend += _bin_keys(prototype, nodes)

    layout = geometry(prototype.paths, size)
    needs_branches = view.edges == "favoured" or not scene.shown.edges  # to look like a tree
    x, y, marks = draw_tree(layout, links, nodes, view.zoom, needs_branches)
    return Figure(
        title=_title(scene),
        x=x,
        y=y,
        marks=marks,
        legend=legend,
        table=tables.edges(prototype, [scene.shown]),
        type_keys=_type_keys(scene),
        caption=filters_caption(view),
    )


def without_absent_types(figure: Figure) -> Figure:
    """Drop the keys of types with no edges."""
    drawn = {STROKES[kind] for kind in figure.table["type"]}
    present = [(label, stroke) for label, stroke in figure.type_keys if stroke in drawn]
    return replace(figure, type_keys=present)


def hidden_keys(view: View, prototype: Prototype) -> list[Key]:
    """Name the hidden edges briefly, for a page. Its controls show the filters in full."""
    hidden = list(view.hide)
    if view.min_strength:
        hidden.append(f"under {view.min_strength:g} bit")
    if view.edge_choice == "beyond-shape":
        hidden.append("edges from shape and types" if prototype.signatures else "edges from shape")
    if len(hidden) > _MOST_FILTERS_NAMED:
        return [(f"hidden: {len(hidden)} kinds", REMARK)]
    return [(f"hidden: {', '.join(hidden)}", REMARK)] if hidden else []


def type_counts(run: Run, result: Result, view: View) -> dict[str, int]:
    """Count the edges that are strong enough, hidden or not, for each type that is possible."""
    strong = selection.filtered(run, result, view.but(hide=()))
    counts = tables.type_counts(run.prototype, strong)
    return {kind: counts[kind] for kind in possible_types(run.prototype.paths)}


def meaning(edge: Edge, result: Result, stability: Stability) -> str:
    """Say in a few words how far an edge can be trusted."""
    at_constant = result.touches_constant(edge)
    if edge.beyond_shape:
        verdict = "beyond shape"
    elif at_constant:
        verdict = "at a constant position"
    else:
        verdict = "not beyond shape"
    if stability is None or at_constant:
        return verdict
    return f"{verdict}, returns in {stability.get(edge.pair, 0):.0%} of resamples"


def _scene(run: Run, view: View) -> _Scene:
    whole = run.result(view.generation)
    if view.edge:
        chosen = set(selection.pair_of(run, view))
    elif view.position is not None:
        chosen = {selection.position_of(run, view.position)}
    else:
        chosen = set()
    shown = selection.filtered(run, whole, view)
    stability = generations.stability(run, whole.generation)
    return _Scene(run, view, whole, shown, chosen, stability, twins_of(run, whole.generation))


def _title(scene: _Scene) -> str:
    shown = len(scene.shown.edges)
    total = len(scene.whole.edges)
    count = f"{shown} of {total}" if shown < total else str(total)
    return f"{scene.run.outline.title(scene.whole.generation)}: {count} edges"


def _links(scene: _Scene) -> list[Link]:
    """Return the edges in the order to draw them: the faint, the grey and the thin ones first."""

    def prominence(link: Link) -> tuple[float, bool, float]:
        return link.stroke.opacity, link.stroke.colour != GREY, link.stroke.width

    return sorted((_link(scene, edge) for edge in scene.shown.edges), key=prominence)


def _link(scene: _Scene, edge: Edge) -> Link:
    kind = scene.run.prototype.edge_type(*edge.pair)
    if scene.stability is not None and scene.widths_show_stability:
        width = _BY_STABILITY.width(scene.stability.get(edge.pair, 0))
    else:
        width = _BY_STRENGTH.width(edge.strength)

    faded = not scene.touches_selection(edge.pair)
    opacity = 1 if edge.strength else _FAINT
    stroke = STROKES[kind]._replace(width=width, opacity=_FADED if faded else opacity)
    has_arrow = (edge.compelled or scene.view.arrows == "all") and not faded

    sign = "→" if edge.compelled else "–"
    hover = (
        f"{edge.source + 1} {sign} {edge.target + 1}: {kind}, {edge.strength:.3f} bit\n"
        f"{meaning(edge, scene.whole, scene.stability)}"
    )
    if verdict := scene.twins.verdict_on(edge.pair):
        hover += f"\n{_VERDICTS[verdict.favoured]}"
    return Link(edge.source, edge.target, stroke, has_arrow, hover)


def _new_links(scene: _Scene, pairs: set[Pair]) -> list[Link]:
    return [Link(*pair, _NEW) for pair in sorted(pairs) if scene.touches_selection(pair)]


def _lost_links(scene: _Scene, pairs: set[Pair]) -> list[Link]:
    return [
        Link(first, second, _LOST, hover=f"{first + 1} – {second + 1}: lost")
        for first, second in sorted(pairs)
        if scene.touches_selection((first, second))
    ]


def _near_selection(scene: _Scene) -> set[int]:
    """Return the selected positions, and those that the selection has an edge to."""
    near = set(scene.chosen)
    for pair in scene.shown.pairs:
        if scene.touches_selection(pair):
            near.update(pair)
    return near


def _apply_query(scene: _Scene, nodes: list[Node]) -> tuple[list[Node], list[Key]]:
    """Return the positions under the view's evidence, and the keys that explain them."""
    try:
        answered = query(scene.run, scene.view)
    except GpgmError as error:  # the evidence may be possible in the next generation
        return nodes, [*_occupancy_keys(scene.view), (str(error), REMARK)]
    keys: list[Key] = [
        ("moved most", positions.shift_colour(1)),
        ("grey or no symbol: likelier empty", REMARK),
        (f"given {scene.view.given} ({answered.remark})", REMARK),
    ]
    return positions.with_query(nodes, scene.run.prototype, answered, scene.view), keys


def _apply_program(scene: _Scene, nodes: list[Node]) -> tuple[list[Node], list[Link], list[Key]]:
    """Return the positions under the view's program, its branches, and their keys."""
    run = scene.run
    generation, number = scene.view.program
    states = selection.program_of(run, scene.view)
    inert = set() if scene.view.hide_inert else inert_positions(run, generation, number - 1)
    nodes, branches = positions.with_program(nodes, run.prototype, states, inert)
    name = f"program {number} of {run.outline.unit} {generation}"
    keys: list[Key] = [(name, positions.PROGRAM_FILL)]
    if inert:
        keys.append(("probably inert in it: its twins tie", positions.INERT_FILL))
    cuts = blocks.cuts_in(run, _program_symbols(scene))
    if cuts:
        missing = counted(sum(cuts.values()), "node")
        keys.append((f"+n: cut here, with {missing} missing in all", REMARK))
    return positions.with_cuts(nodes, cuts), branches, keys


def _program_symbols(scene: _Scene) -> list[Symbol]:
    generation, number = scene.view.program
    return generations.aligned(scene.run, generation).population.program(number - 1)


def _apply_block(scene: _Scene, nodes: list[Node]) -> tuple[list[Node], list[Key]]:
    """Return the positions with the view's block lit up, and the keys that explain them."""
    run = scene.run
    view = scene.view
    try:
        block = blocks.pattern_of(run, view)
    except LackingSymbolError as error:
        if view.versus is None:  # Only of two runs that are compared may one lack the block.
            raise
        return nodes, [(str(error), REMARK)]
    name = shortened(str(view.block), _LONGEST_BLOCK)
    if view.program:
        rooted_at = blocks.positions_in(run, _program_symbols(scene), block)
        key = (f"ringed: {name} starts here in the program", positions.BLOCK_RING)
        return positions.with_block_rings(nodes, rooted_at), [key]

    placed = blocks.placement(run, scene.whole.generation, block)
    keys: list[Key] = [(f"{name} is in {_percent(placed.share)} of individuals", REMARK)]
    if view.given:
        rooted_at = {position for position, share in enumerate(placed.by_position) if share}
        nodes = positions.with_block_rings(nodes, rooted_at)
        keys.append(("ringed: it starts here in some", positions.BLOCK_RING))
    else:
        nodes = positions.with_block(nodes, placed.by_position, view)
        for least, fill in positions.BLOCK_FILLS.items():
            keys.append((f"in ≥ {least:.0%}" if least else "it starts here in a few", fill))
    if placed.share and run.prototype.is_partial:
        outside = _percent(placed.outside)
        keys.append((f"{outside} of its copies start outside these positions", REMARK))
    return nodes, keys


def _inert_keys(twins: Twins) -> list[Key]:
    judged = [share for share in twins.inert_by_position if share is not None]
    inert = sum(positions.is_mostly_inert(share) for share in judged)
    if not inert:
        return []
    return [(f"mostly inert ({inert} of {len(judged)} judged)", positions.INERT_FILL)]


def _type_keys(scene: _Scene) -> list[Key]:
    counts = type_counts(scene.run, scene.whole, scene.view)
    shown_types = [kind for kind in counts if kind not in scene.view.hide]
    return [(f"{kind} ({counts[kind]})", STROKES[kind]) for kind in shown_types]


def _width_keys(scene: _Scene) -> list[Key]:
    by_stability = scene.widths_show_stability
    scale = _BY_STABILITY if by_stability else _BY_STRENGTH
    wording = "returns ≥ {:.0%}" if by_stability else "≥ {:g} bit"
    thinnest = "less" if by_stability else "weaker"
    return [
        (wording.format(least) if least else thinnest, Stroke(MUTED, width))
        for least, width in scale.steps.items()
    ]


def _occupancy_keys(view: View) -> list[Key]:
    keys: list[Key] = [
        ("always occupied", positions.occupancy_colour(1)),
        ("sometimes", positions.occupancy_colour(0.3)),
    ]
    if view.labels != "numbers":
        keys.append((f"dots: occupied under {positions.RARE:.0%}", REMARK))
    return keys


def _bin_keys(prototype: Prototype, nodes: list[Node]) -> list[Key]:
    """Give the range of each bin of constants that labels a position."""
    drawn = {node.label for node in nodes}
    labels = positions.bin_labels(prototype)
    return [(f"{label}: {name}", REMARK) for name, label in labels.items() if label in drawn]


def _remarks(scene: _Scene) -> Iterator[str]:
    """Yield whatever a reader should know so as not to be misled by the picture."""
    whole = scene.whole
    view = scene.view
    prototype = scene.run.prototype

    empty = sum(not edge.strength for edge in scene.shown.edges)
    if all(whole.is_constant(position) for position in range(len(prototype))):
        yield "Converged: all programs are the same here, so all edges are ties that mean nothing"
    elif empty == 1:
        yield "1 faint edge carries no information"
    elif empty:
        yield f"{empty} faint edges carry no information"

    yield from _left_out(scene)

    mostly_beyond_shape = 2 * whole.beyond_shape > len(whole.edges)
    if whole.generation == 0 and view.edge_choice == "beyond-shape" and mostly_beyond_shape:
        yield "before any selection, so a grammar or seeding may explain them"
    if view.stability and scene.stability is None:
        yield "not bootstrapped yet, so widths show strength"

    if prototype.is_partial and whole.left_out > 0:
        yield f"{_percent(whole.left_out)} of nodes left out"


def _left_out(scene: _Scene) -> Iterator[str]:
    """Say what the choice of informative or favoured edges leaves out."""
    choice = scene.view.edge_choice
    twins = scene.twins
    empty = sum(not edge.strength for edge in scene.whole.edges)
    if choice == "informative" and empty:
        yield f"{counted(empty, 'edge')} without information left out"
    elif choice == "favoured" and twins.verdicts is None:
        yield from (limit.explanation for limit in twins.limits)
    elif choice == "favoured":
        yield "only favoured edges"
        if twins.undecided:
            yield f"not enough evidence on {twins.undecided} more"


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
