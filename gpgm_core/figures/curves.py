"""Measures of a whole run."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, pairwise

import numpy as np

from gpgm_core.analysis import tables
from gpgm_core.analysis.tables import Columns
from gpgm_core.figures import models
from gpgm_core.figures.marks import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    PINK,
    RED,
    Axis,
    Bars,
    Figure,
    Heat,
    Line,
    Stack,
    Stroke,
)
from gpgm_core.figures.network import STROKES
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_FIRST, _SECOND = Stroke(BLUE), Stroke(RED, dash="dash")


def edge_quantity(run: Run, view: View) -> Figure:
    table = tables.summary(run.results())
    strokes = {"edges": _FIRST, "beyond_shape": _SECOND}
    if view.hide or view.min_strength:
        table["shown"] = [len(result.edges) for result in selection.history(run, view)]
        strokes |= {"edges": Stroke(GREY), "shown": _FIRST}
    return _lines(run, "Edge quantity", "Edges", table, strokes)


def fitness(run: Run, view: View) -> Figure:
    """Best and median, never the mean: single errors reach 1e64."""
    table, strokes = (
        tables.summary(run.results()),
        {"best_fitness": _FIRST, "median_fitness": _SECOND},
    )
    known = [value for name in strokes for value in table[name] if value is not None]
    axis = Axis("Fitness", None if known else (0, 1), log=view.is_log(known))
    title = "Fitness" + ", higher is better" * run.outline.higher_is_better
    return _lines(
        run, title, axis, table, strokes, "" if known else "This run has no fitness values."
    )


def edge_types(run: Run, view: View) -> Figure:
    """The ratio of each type that is not hidden, and of the combined types whether hidden or not."""
    groups = [(kind,) for kind in EDGE_TYPES if kind not in view.hide] + [view.combine]
    results = selection.history(run, view.model_copy(update={"hide": ()}))
    table = tables.ratios(run.prototype, results, groups)
    strokes = {name: STROKES.get(name, Stroke(PINK, 4)) for name in list(table)[1:]}
    return _lines(run, "Edge types", Axis("Ratio", (0, 1.04)), table, strokes)


def turnover(run: Run, view: View) -> Figure:
    """An edge that merely crosses a filter's threshold is neither gained nor lost."""
    pairs = pairwise(run.results())
    rows = (
        (now.generation, *map(len, selection.changes(earlier, now, run.prototype, view)))
        for earlier, now in pairs
    )
    table = tables.columns_of(("generation", "gained", "lost"), rows)
    return _lines(run, "Edges gained and lost", "Edges", table, {"gained": _FIRST, "lost": _SECOND})


def program_size(run: Run, _view: View) -> Figure:
    return _lines(
        run, "Program size", "Mean nodes", tables.summary(run.results()), {"mean_size": _FIRST}
    )


def distinct_programs(run: Run, _view: View) -> Figure:
    return _lines(
        run, "Distinct programs", "Programs", tables.summary(run.results()), {"distinct": _FIRST}
    )


def node_degrees(run: Run, view: View) -> Figure:
    current = selection.filtered(run.result(view.generation), run.prototype, view)
    table = tables.degrees(run.prototype, selection.history(run, view), current)
    colours = dict(zip(range(max(table["depth"]) + 1), cycle(PALETTE)))
    bars = Bars(
        table["position"],
        table["mean"],
        [colours[d] for d in table["depth"]],
        table["sd"],
        table["in_generation"],
    )
    top = max(1, *np.add(table["mean"], table["sd"]), *table["in_generation"])
    return Figure(
        "Edges per position",
        Axis("Position, depth-first", (0.3, len(run.prototype) + 0.7), whole=True),
        Axis("Edges, mean ± SD", (0, 1.06 * top)),
        [bars],
        [
            *((f"depth {depth}", colour) for depth, colour in colours.items()),
            (f"{run.outline.unit} {current.generation}", INK),
        ],
        table,
    )


def entropy(run: Run, _view: View) -> Figure:
    table, width = tables.entropies(run.results()), len(run.prototype)
    values = np.reshape(table["entropy"], (-1, width)).T.round(3).tolist()
    heat = Heat(table["generation"][::width], table["position"][:width], values, "bits")
    axis = Axis("Position", (width + 0.5, 0.5), whole=True)
    return Figure("Entropy of each position", _generations(run, 0.5), axis, [heat], table=table)


def symbols(run: Run, view: View) -> Figure:
    """A position's states over time. Beyond as many as there are colours, the rarest are pooled."""
    position = selection.position_of(run, view.position)
    table, labels = (
        tables.symbols(run.prototype, run.results(), position),
        run.prototype.labels[position],
    )
    shares = np.reshape(table["share"], (-1, len(labels))).T
    held = range(len(labels) - bool(position))
    colours = (*PALETTE[:-1], "#4b5563", "#F0E442")
    common = sorted(sorted(held, key=lambda state: -shares[state].sum())[: len(colours)])
    layers = [
        (labels[state], colour, shares[state].tolist())
        for state, colour in zip(common, colours, strict=False)
    ]
    if rare := [state for state in held if state not in common]:
        layers.append((f"{len(rare)} others", GREY, shares[rare].sum(axis=0).tolist()))
    if position:
        layers.append((labels[-1], "#eceff2", shares[-1].tolist()))
    x = table["generation"][:: len(labels)]
    if len(x) == 1:  # an area needs a width
        x, layers = [x[0] - 0.5, x[0] + 0.5], [(name, colour, y * 2) for name, colour, y in layers]
    return Figure(
        f"Symbols at position {position + 1}",
        _generations(run),
        Axis("Share", (0, 1)),
        [Stack(x, layers)],
        [(name, colour) for name, colour, _ in layers],
        table,
    )


def edge_history(run: Run, view: View) -> Figure:
    """An edge's strength in the generations that have it."""
    pair, results = selection.pair_of(run, view), run.results()
    strengths = [
        next((edge.strength for edge in result.edges if edge.pair == pair), None)
        for result in results
    ]
    table: Columns = {
        "generation": [result.generation for result in results],
        "strength": strengths,
    }
    return _lines(
        run, f"Strength of edge {pair[0] + 1} – {pair[1] + 1}", "Bits", table, {"strength": _FIRST}
    )


def _lines(
    run: Run, title: str, y: Axis | str, table: Columns, strokes: dict[str, Stroke], note: str = ""
) -> Figure:
    """Plot columns against the generation. An axis given by its title starts at 0."""
    lines = [
        Line(table["generation"], table[name], stroke, name.replace("_", " "))
        for name, stroke in strokes.items()
    ]
    if isinstance(y, str):
        y = Axis(
            y, (0, 1.08 * max((value for line in lines for value in line.y if value), default=1))
        )
    legend = [(line.name, line.stroke) for line in lines if len(lines) > 1 or line.name in STROKES]
    return Figure(
        title,
        _generations(run),
        y,
        lines,
        legend,
        {n: table[n] for n in ("generation", *strokes)},
        note=note,
    )


def _generations(run: Run, least_margin: float = 0) -> Axis:
    first, last = run.generations[0], run.generations[-1]
    margin = max(0.01 * (last - first), 0.5 * (first == last), least_margin)
    return Axis(run.outline.unit.capitalize(), (first - margin, last + margin), whole=True)


CURVES: dict[str, Callable[[Run, View], Figure]] = {
    "edge-quantity": edge_quantity,
    "fitness": fitness,
    "edge-types": edge_types,
    "node-degrees": node_degrees,
    "turnover": turnover,
    "entropy": entropy,
    "program-size": program_size,
    "distinct-programs": distinct_programs,
    "sample-sizes": partial(models.sample_figure, "size"),
    "sample-fitness": partial(models.sample_figure, "fitness"),
    "symbols": symbols,
    "edge-history": edge_history,
}
