"""A study's curves: each treatment's average over its runs, with a confidence band."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from gpgm_core.analysis import statistics
from gpgm_core.analysis.ensemble import Ensemble
from gpgm_core.analysis.measure import Column
from gpgm_core.analysis.possible import possible_values
from gpgm_core.analysis.tables import Columns, columns_of, depths_of
from gpgm_core.errors import counted
from gpgm_core.figures.axes import position_axis, step_axis
from gpgm_core.figures.filters import CHOICES, filters_caption
from gpgm_core.figures.log_scale import on_chosen_scale
from gpgm_core.figures.marks import (
    DASHES,
    MUTED,
    PALETTE,
    REMARK,
    Axis,
    Figure,
    Line,
    Mark,
    Shapes,
    Spot,
    Spots,
    Stroke,
)
from gpgm_core.measures import COMPARED
from gpgm_core.viewing.studies import ensemble, mixes_problems, require_treatment, values_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.study import Study

_LEVELS_PER_TICK = 10
_BAND_OPACITY = 0.2
_THIN = Stroke(MUTED, 0.9)


class _Treatment(NamedTuple):
    label: str
    stroke: Stroke
    run_names: list[str]
    values: np.ndarray  # [run, step]
    band: statistics.Band


def curve(column: Column, study: Study, view: View) -> Figure:
    """A column of the summary, over the study's steps."""
    return curve_of(study, view, column, values_of(study, view, column.name))


def curve_of(study: Study, view: View, column: Column, values: np.ndarray) -> Figure:
    """Draw ``values[run, step]`` by treatment. ``column`` gives the title and the unit.

    If the unit begins with "Share", no band reaches beyond 1.
    """
    runs = ensemble(study, view)
    if runs.levels:
        title = f"{view.align.replace('-', ' ').capitalize()} reached"
        ticks = [(step, f"{runs.levels[step]:.3g}") for step in runs.steps[::_LEVELS_PER_TICK]]
        x = step_axis(title, runs.steps)._replace(ticks=ticks)
        steps: Columns = {"level": runs.steps, "fitness": runs.levels}
    else:
        x = step_axis(runs.members[0].unit.capitalize(), runs.steps)
        steps = {"generation": runs.steps}
    return _by_treatment(study, view, column, values, steps, x)


def edge_quantity(study: Study, view: View) -> Figure:
    """The paper's curves, whichever edges are chosen. Each treatment's chosen ones are thin."""
    every_edge = view.but(edges="all")
    column = COMPARED["edges"]
    if every_edge.is_filtered:
        column = column._replace(title=f"{column.title} (filtered)")
    figure = replace(curve(column, study, every_edge), caption=filters_caption(every_edge))
    if view.edge_choice == every_edge.edge_choice:
        return figure

    chosen = curve(column, study, view.but(singles=False))
    label = view.edge_choice.replace("-", " ")
    thin_lines = [
        Line(mark.x, mark.y, _THIN._replace(colour=mark.stroke.colour), f"{mark.name}, {label}")
        for mark in chosen.marks
        if isinstance(mark, Line)
    ]
    return replace(
        figure,
        marks=[*thin_lines, *figure.marks],
        legend=[*figure.legend, (f"thin: {label} only", _THIN)],
        table=figure.table | {"shown": chosen.table[view.average]},
        caption=f"{figure.caption} Thin lines: {CHOICES[view.edge_choice]}.".strip(),
    )


def beyond_shape(study: Study, view: View) -> Figure:
    """These edges stay what they are, whichever are chosen. The other filters apply."""
    figure = curve(COMPARED["beyond_shape"], study, view)
    return replace(figure, caption=filters_caption(view.but(edges="all", beyond_shape=False)))


def edge_types(study: Study, view: View) -> Figure:
    """The ratio of the combined types, or else of parent edges."""
    kinds = " + ".join(view.combine or ("parent",))
    ratio = Column(kinds, view.titled(f"{kinds.capitalize()} edges"), "Ratio", "edge-types")
    figure = curve(ratio, study, view.but(hide=()))
    hidden = tuple(kind for kind in view.hide if kind not in (view.combine or ("parent",)))
    return replace(figure, caption=filters_caption(view.but(hide=hidden)))


def node_degrees(study: Study, view: View) -> Figure:
    runs = ensemble(study, view)
    positions: Columns = {
        "position": list(range(1, len(runs.paths) + 1)),
        "depth": depths_of(runs.paths),
    }
    degree = Column(
        "degree", view.titled("Edges per position"), "Edges, over the run", "node-degrees"
    )
    x = position_axis(len(runs.paths))
    figure = _by_treatment(study, view, degree, runs.degrees(), positions, x)
    return replace(figure, caption=filters_caption(view))


def _by_treatment(
    study: Study, view: View, column: Column, values: np.ndarray, steps: Columns, x: Axis
) -> Figure:
    """Plot ``values[run, step]`` against the first column of ``steps``."""
    runs = ensemble(study, view)
    treatments = _treatments(study, view, runs, column, values)
    xs = next(iter(steps.values()))
    known = values[np.isfinite(values)]
    y, floor = _vertical_axis(column, view, treatments, known)

    marks: list[Mark] = []
    for treatment in treatments:
        marks.append(_band_area(treatment, xs, floor))
        if view.singles:
            marks.append(_single_runs(treatment, xs))
    for treatment in treatments:
        marks.append(Line(xs, _plain(treatment.band.centre), treatment.stroke, treatment.label))
    if view.singles:
        is_over_time = "position" not in steps
        marks.append(_run_spots(runs, treatments, xs, is_over_time))

    legend = [(_legend_label(treatment), treatment.stroke) for treatment in treatments]
    if (column.is_fitness or runs.levels) and mixes_problems(study, view.treatment):
        legend.append(("caution: fitness of different problems", REMARK))
    if y.log and any((treatment.band.low < floor).any() for treatment in treatments):
        legend.append(("the log scale cuts bands off below", REMARK))
    figure = Figure(
        title=f"{column.title}, {view.average} (95% CI)",
        x=x,
        y=y,
        marks=marks,
        legend=legend,
        table=_table(treatments, steps, view.average),
        note="" if len(known) else "These runs have no such values.",
    )
    return on_chosen_scale(figure, view)


def _treatments(
    study: Study, view: View, runs: Ensemble, column: Column, values: np.ndarray
) -> list[_Treatment]:
    """Return the treatments that the view shows. Each has the same stroke in every figure."""
    if view.treatment:
        require_treatment(study, view.treatment)
    looks = zip(study.manifest.labels, cycle(PALETTE), cycle(DASHES))
    strokes = {label: Stroke(colour, dash=dash) for label, colour, dash in looks}
    names = runs.by_treatment(np.array([member.name for member in runs.members]))
    possible = possible_values(runs, column, values)
    most_by_treatment = runs.by_treatment(possible.most)

    treatments = []
    for label, own in runs.by_treatment(values).items():
        if not view.treatment or label == view.treatment:
            most = np.fmax.reduce(most_by_treatment[label])
            band = statistics.band(own, view.average).within(possible.least, most)
            treatments.append(_Treatment(label, strokes[label], names[label].tolist(), own, band))
    return treatments


def _vertical_axis(
    column: Column, view: View, treatments: list[_Treatment], known: np.ndarray
) -> tuple[Axis, float]:
    """Return the axis, and the value at which a band is cut off below."""
    if column.is_fitness and view.is_log(known.tolist()):
        return Axis(column.unit, log=True), known.min() / 2
    if column.is_fitness and view.scale == "log":
        drawn = [treatment.band.centre for treatment in treatments]
        if view.singles:
            drawn += [treatment.values.ravel() for treatment in treatments]
        positive = [value for values in drawn for value in values if value > 0]
        if positive:
            return Axis(column.unit, log=True), min(positive) / 2
    if column.is_fitness or known.min(initial=0) < 0:
        return Axis(column.unit), -np.inf
    top = max((_highest_point(treatment, view.singles) for treatment in treatments), default=0)
    if not top:  # Curves that stay at 0 would hide behind the axis.
        return Axis(column.unit, (-0.05, 1), whole=True), 0
    return Axis(column.unit, (0, 1.05 * top)), 0


def _highest_point(treatment: _Treatment, with_single_runs: bool) -> float:
    """Two runs can give a huge interval, so a band counts only up to twice the highest value."""
    highest_value = np.nanmax(treatment.values, initial=0)
    highest_average = np.nanmax(treatment.band.centre, initial=0)
    highest_band = min(np.nanmax(treatment.band.high, initial=0), 2 * highest_value)
    return max(highest_band, highest_value if with_single_runs else highest_average)


def _band_area(treatment: _Treatment, xs: Sequence[int], floor: float) -> Shapes:
    """Return one polygon: along the band's upper edge, and back along its lower."""
    band = treatment.band
    there = np.flatnonzero(np.isfinite(band.high))
    back = there[::-1]
    heights = np.concatenate([band.high[there], band.low[back]]).clip(min=floor)
    places = [xs[step] for step in (*there, *back)]
    return Shapes(places, _plain(heights), treatment.stroke.colour, _BAND_OPACITY)


def _single_runs(treatment: _Treatment, xs: Sequence[int]) -> Line:
    """Return one line for all the runs, with a break after each."""
    places: list[float | None] = []
    heights: list[float | None] = []
    for values in treatment.values:
        places += [*xs, None]
        heights += [*_plain(values), None]
    return Line(places, heights, Stroke(treatment.stroke.colour, 0.7, opacity=0.45))


def _run_spots(
    runs: Ensemble, treatments: list[_Treatment], xs: Sequence[int], is_over_time: bool
) -> Spots:
    """Return the places where a click opens a run, at the generation that has the value."""
    names = [member.name for member in runs.members]
    generations = dict(zip(names, runs.generations(), strict=True))
    spots = []
    for treatment in treatments:
        for name, values in zip(treatment.run_names, treatment.values, strict=True):
            run_option = urlencode({"run": name})
            for step in np.flatnonzero(np.isfinite(values)).tolist():
                options = run_option
                if is_over_time:
                    options += f"&generation={generations[name][step]:.0f}"
                spots.append(Spot(xs[step], float(values[step]), name, options))
    return Spots(spots)


def _legend_label(treatment: _Treatment) -> str:
    """Give the number of runs, as a range if some steps have fewer."""
    total = len(treatment.values)
    at_each_step = treatment.band.runs
    fewest = at_each_step[at_each_step > 0].min(initial=total)
    runs = counted(total, "run")
    if fewest < total:
        runs = f"{fewest} to {runs}"
    return f"{treatment.label} ({runs})"


def _table(treatments: list[_Treatment], steps: Columns, average: str) -> Columns:
    rows = []
    for treatment in treatments:
        band = treatment.band
        numbers = [band.runs.tolist(), _plain(band.centre), _plain(band.low), _plain(band.high)]
        rows += [(treatment.label, *row) for row in zip(*steps.values(), *numbers, strict=True)]
    return columns_of(("treatment", *steps, "runs", average, "low", "high"), rows)


def _plain(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


STUDY_CURVES: dict[str, Callable[[Study, View], Figure]] = {
    "edge-quantity": edge_quantity,
    "fitness": partial(curve, COMPARED["best_fitness"]),
    "beyond-shape": beyond_shape,
    "node-degrees": node_degrees,
}
"""In the order of the compare page and the report: these first, and then every other column."""
for _column in COMPARED.values():
    STUDY_CURVES.setdefault(_column.curve, partial(curve, _column))
STUDY_CURVES["edge-types"] = edge_types
