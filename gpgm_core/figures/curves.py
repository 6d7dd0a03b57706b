"""The figures that show a whole run, generation by generation."""

from dataclasses import replace
from functools import partial
from itertools import cycle, pairwise
from typing import Any

import numpy as np

from gpgm_core.analysis import tables
from gpgm_core.analysis.measure import Column, Measure
from gpgm_core.analysis.result import Result
from gpgm_core.figures import twin_curves
from gpgm_core.figures.axes import position_axis
from gpgm_core.figures.control import Curve, beside_control
from gpgm_core.figures.drawn import drawn_fitness, drawn_sizes
from gpgm_core.figures.filters import filters_caption
from gpgm_core.figures.lines import generation_axis, lines_over_time
from gpgm_core.figures.log_scale import on_chosen_scale
from gpgm_core.figures.marks import (
    AREA_PALETTE,
    BLUE,
    GREEN,
    GREY,
    INK,
    LIGHT_GREY,
    PINK,
    RED,
    YELLOW,
    Axis,
    Bars,
    Figure,
    Heat,
    Key,
    Stack,
    Stroke,
)
from gpgm_core.figures.strokes import STROKES
from gpgm_core.measures import COMPARED, ROUTINE, fitness_values
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import selection
from gpgm_core.viewing.twins import twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.measuring import columns_from
from gpgm_core.workspace.run import Run

_FIRST = Stroke(BLUE)
_SECOND = Stroke(RED, dash="dash")
_THIRD = Stroke(GREEN)
_COMBINED = Stroke(PINK, 4)
_SYMBOL_COLOURS = (*AREA_PALETTE[:-1], "#4b5563", YELLOW)
_PADDING_COLOUR = "#eceff2"
_FITNESS_NODE_COLOUR = YELLOW


def edge_quantity(run: Run, view: View) -> Figure:
    """The paper's curve of all edges, whatever the filters, beside the edges that they leave."""
    results = run.results()
    table = tables.summary(results)
    strokes = {"edges": _FIRST, "beyond_shape": _SECOND}
    labels = {}
    if view.hides_types_or_weak_edges:
        strokes["edges"] = Stroke(GREY)
        strokes["shown"] = _FIRST
    elif view.edge_choice in ("informative", "favoured"):
        strokes["shown"] = _THIRD
        labels = {"edges": "all edges", "shown": view.edge_choice}
    if "shown" in strokes:
        table["shown"] = [_shown_count(run, result, view) for result in results]
    figure = lines_over_time(run, "Edge quantity", "Edges", table, strokes, labels=labels)
    filtered_line = labels.get("shown", "shown") if "shown" in strokes else "beyond shape"
    return replace(figure, caption=filters_caption(view, f"Filters of the line “{filtered_line}”"))


def _shown_count(run: Run, result: Result, view: View) -> int | None:
    """Where no twins can be compared, the number of favoured edges is unknown rather than 0."""
    if view.edges == "favoured" and twins_of(run, result.generation).favoured is None:
        return None
    return len(selection.filtered(run, result, view).edges)


def distinct_programs(run: Run, _view: View) -> Figure:
    """With the distinct fitness values, which fall far below the programs in a stall."""
    table = tables.summary(run.results())
    table |= columns_from(run, fitness_values.MEASURE, table["generation"])
    strokes = {"distinct": _FIRST, "distinct_fitness": _SECOND}
    labels = {"distinct": "programs", "distinct_fitness": "fitness values"}
    title = "Distinct programs and fitness values"
    return lines_over_time(run, title, "Number", table, strokes, labels=labels)


def fitness(run: Run, view: View) -> Figure:
    """The best and the median. The mean would be useless, as single errors reach 1e64."""
    table = tables.summary(run.results())
    strokes = {"best_fitness": _FIRST, "median_fitness": _SECOND}
    known = [value for name in strokes for value in table[name] if value is not None]
    title = "Fitness, higher is better" if run.outline.higher_is_better else "Fitness"
    if not known:
        note = "This run has no fitness values."
        return lines_over_time(run, title, Axis("Fitness", (0, 1)), table, strokes, note)
    return lines_over_time(run, title, Axis("Fitness", log=view.is_log(known)), table, strokes)


def edge_types(run: Run, view: View) -> Figure:
    """The ratio of each type that is not hidden, and of the combined types, hidden or not."""
    groups = [(kind,) for kind in EDGE_TYPES if kind not in view.hide]
    results = selection.history(run, view.but(hide=()))
    table = tables.ratios(run.prototype, results, [*groups, view.combine])
    strokes = {name: STROKES.get(name, _COMBINED) for name in table if name != "generation"}
    title = view.titled("Edge types")
    figure = lines_over_time(run, title, Axis("Ratio", (0, 1.04)), table, strokes)
    return replace(figure, caption=filters_caption(view))


def turnover(run: Run, view: View) -> Figure:
    """An edge that merely crosses a filter's threshold is neither gained nor lost."""
    rows = []
    for earlier, now in pairwise(run.results()):
        gained, lost = selection.changes(run, earlier, now, view)
        is_known = None not in (_shown_count(run, earlier, view), _shown_count(run, now, view))
        counts = (len(gained), len(lost)) if is_known else (None, None)
        rows.append((now.generation, *counts))
    table = tables.columns_of(("generation", "gained", "lost"), rows)
    title = view.titled("Edges gained and lost")
    figure = lines_over_time(run, title, "Edges", table, {"gained": _FIRST, "lost": _SECOND})
    return replace(figure, caption=filters_caption(view))


def basic_curve(column: Column, run: Run, _view: View) -> Figure:
    """The curve of a column that comes with the networks."""
    table = tables.summary(run.results())
    return lines_over_time(run, column.title, column.unit, table, {column.name: _FIRST})


def measure_curve(measure: Measure[Any], column: Column, run: Run, _view: View) -> Figure:
    """The curve of a column that a measure adds."""
    generations = run.finished()
    table = {"generation": generations} | columns_from(run, measure, generations)
    return lines_over_time(run, column.title, column.unit, table, {column.name: _FIRST})


def node_degrees(run: Run, view: View) -> Figure:
    current = selection.filtered(run, run.result(view.generation), view)
    table = tables.degrees(run.prototype, selection.history(run, view), current)
    depths = sorted(set(table["depth"]) - {None})
    colour_at = dict(zip(depths, cycle(AREA_PALETTE)))
    colour_at[None] = _FITNESS_NODE_COLOUR
    bars = Bars(
        x=table["position"],
        y=table["mean"],
        colours=[colour_at[depth] for depth in table["depth"]],
        errors=table["sd"],
        dots=table["in_generation"],
    )
    top = max(1, *np.add(bars.y, bars.errors), *bars.dots)
    legend: list[Key] = [(f"depth {depth}", colour_at[depth]) for depth in depths]
    if None in table["depth"]:
        legend.append(("fitness", _FITNESS_NODE_COLOUR))
    legend.append((f"{run.outline.unit} {current.generation}", INK))
    return Figure(
        title=view.titled("Edges per position"),
        x=position_axis(len(run.prototype)),
        y=Axis("Edges, mean ± SD", (0, 1.06 * top)),
        marks=[bars],
        legend=legend,
        table=table,
        caption=filters_caption(view),
    )


def entropy(run: Run, _view: View) -> Figure:
    table = tables.entropies(run.results())
    positions = len(run.prototype)
    by_position = np.reshape(table["entropy"], (-1, positions)).T
    heat = Heat(
        x=table["generation"][::positions],
        y=table["position"][:positions],
        values=by_position.round(3).tolist(),
        unit="bits",
    )
    return Figure(
        title="Entropy of each position",
        x=generation_axis(run, least_margin=0.5),
        y=Axis("Position", (positions + 0.5, 0.5), whole=True),
        marks=[heat],
        table=table,
    )


def symbols(run: Run, view: View) -> Figure:
    """A position's states over time."""
    position = selection.position_of(run, view.position)
    labels = run.prototype.labels[position]
    table = tables.symbols(run.prototype, run.results(), position)
    shares = np.reshape(table["share"], (-1, len(labels))).T  # [state, generation]
    generations = table["generation"][:: len(labels)]
    if len(generations) == 1:  # an area needs a width
        generations = [generations[0] - 0.5, generations[0] + 0.5]
        shares = shares.repeat(2, axis=1)

    if position == 0:
        layers = _symbol_layers(labels, shares)
    else:
        layers = _symbol_layers(labels[:-1], shares[:-1])
        layers.append((labels[-1], _PADDING_COLOUR, shares[-1].tolist()))
    return Figure(
        title=f"Symbols at position {position + 1}",
        x=generation_axis(run),
        y=Axis("Share", (0, 1)),
        marks=[Stack(generations, layers)],
        legend=[(name, colour) for name, colour, _ in layers],
        table=table,
    )


def _symbol_layers(
    labels: tuple[str, ...], shares: np.ndarray
) -> list[tuple[str, str, list[float]]]:
    """Give each of the commonest symbols a colour, in their declared order, and pool the rest."""
    commonest_first = sorted(range(len(labels)), key=lambda state: -shares[state].sum())
    common = sorted(commonest_first[: len(_SYMBOL_COLOURS)])
    rare = sorted(commonest_first[len(_SYMBOL_COLOURS) :])
    layers = [
        (labels[state], colour, shares[state].tolist())
        for state, colour in zip(common, _SYMBOL_COLOURS, strict=False)
    ]
    if rare:
        layers.append((f"{len(rare)} others", LIGHT_GREY, shares[rare].sum(axis=0).tolist()))
    return layers


def edge_history(run: Run, view: View) -> Figure:
    """An edge's strength in the generations that have it."""
    first, second = selection.pair_of(run, view)
    rows = []
    for result in run.results():
        edge = result.edge_between(first, second)
        rows.append((result.generation, edge.strength if edge else None))
    table = tables.columns_of(("generation", "strength"), rows)
    title = f"Strength of edge {first + 1} – {second + 1}"
    return lines_over_time(run, title, "Bits", table, {"strength": _FIRST})


def _finished_curve(curve: Curve, run: Run, view: View) -> Figure:
    """Add the view's control, and then its scale, which must suit the control's values too."""
    return on_chosen_scale(beside_control(curve, run, view), view)


_LINES: dict[str, Curve] = {
    "edge-quantity": edge_quantity,
    "fitness": fitness,
    "favoured": twin_curves.favoured,
    "inert": twin_curves.inert,
    "distinct-programs": distinct_programs,
    "program-size": partial(basic_curve, COMPARED["mean_size"]),
    "edge-types": edge_types,
    "turnover": turnover,
}
for _measure in ROUTINE:
    for _column in _measure.columns:
        _LINES.setdefault(_column.curve, partial(measure_curve, _measure, _column))

CURVES: dict[str, Curve] = {
    **{name: partial(_finished_curve, curve) for name, curve in _LINES.items()},
    "node-degrees": node_degrees,
    "entropy": entropy,
    "sample-sizes": drawn_sizes,
    "sample-fitness": drawn_fitness,
    "symbols": symbols,
    "edge-history": edge_history,
}
