"""Size against fitness: the programs that no other beats in both."""

import math
import sys
from collections.abc import Sequence

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import shortened
from gpgm_core.figures.marks import (
    BLUE,
    GREY,
    RED,
    REMARK,
    Axis,
    Dots,
    Figure,
    Key,
    Line,
    Mark,
    Size,
    Spot,
    Stroke,
)
from gpgm_core.trees.notations import written
from gpgm_core.viewing import programs
from gpgm_core.viewing.programs import Entry
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_TITLE = "Size against fitness"
_MOST_OTHERS = 1_000
_LONGEST_HOVER = 70
_MARGIN = 0.05  # of the vertical axis
_FURTHEST = 1e300  # Beyond this, the arithmetic of an axis overflows.
_LEAST_SHARE_SHOWN = 0.9  # The worst of the other programs may be too far off to show.


def front_table(run: Run, view: View) -> Columns:
    """Return a row for each program on the run's front, and then on the generation's."""
    generation = run.result(view.generation).generation
    fronts = {
        "run": programs.run_front(run),
        "generation": programs.generation_front(run, generation),
    }
    entries = [entry for front in fronts.values() for entry in front]
    return {
        "front": [name for name, front in fronts.items() for _ in front],
        "generation": [entry.generation for entry in entries],
        "number": [entry.number for entry in entries],
        "size": [entry.size for entry in entries],
        "fitness": [entry.fitness for entry in entries],
        "program": [written(entry.symbols, view.notation) for entry in entries],
    }


def front_figure(run: Run, view: View, _size: Size) -> Figure:
    generation = run.result(view.generation).generation
    whole_front = programs.run_front(run)
    if not whole_front:
        note = f"No program has a finite fitness.\n{programs.WHAT_TO_RECORD}"
        return Figure(_TITLE, Axis(hidden=True), Axis(hidden=True), [], note=note)

    own_front = programs.generation_front(run, generation)
    of_run = [_spot(run, entry) for entry in whole_front]
    of_generation = [_spot(run, entry) for entry in own_front]
    others, other_count = _other_spots(run, generation, {entry.number for entry in own_front})
    y_axis = _fitness_axis([*of_run, *of_generation], others, run, view)

    marks: list[Mark] = [Dots(_shown(others, y_axis), 4, GREY)]
    for spots, colour, diameter in ((of_run, RED, 11), (of_generation, BLUE, 6)):
        shown = _shown(spots, y_axis)
        marks += [_steps(shown, colour), Dots(shown, diameter, colour)]

    step = run.outline.title(generation).lower()
    others_shown = len(_shown(others, y_axis))
    legend: list[Key] = [
        (f"front of {programs.scope_of(run)}", RED),
        (f"front of {step}", BLUE),
        (f"its other programs ({others_shown:,} of {other_count:,})", GREY),
    ]
    off_scale = {spot for spot in (*of_run, *of_generation) if not _shown([spot], y_axis)}
    if off_scale:
        legend.append((f"{len(off_scale)} on a front cannot be shown on this scale", REMARK))
    if view.scale == "log" and not y_axis.log:
        legend.append(("no log scale: no value is above 0", REMARK))
    return Figure(_TITLE, Axis("Nodes", whole=True), y_axis, marks, legend)


def _spot(run: Run, entry: Entry) -> Spot:
    formula = shortened(written(entry.symbols, "infix"), _LONGEST_HOVER)
    hover = f"{programs.title_of(run, entry)}\n{formula}"
    return Spot(entry.size, entry.fitness, hover, f"program={entry.address}")


def _other_spots(run: Run, generation: int, on_front: set[int]) -> tuple[list[Spot], int]:
    """Return an even sample of the programs that are not on the front, and how many those are."""
    sizes, fitness = programs.sizes_and_fitness(run, generation)
    numbers = [number for number in range(1, len(sizes) + 1) if number not in on_front]
    stride = max(1, math.ceil(len(numbers) / _MOST_OTHERS))
    spots = []
    for number in numbers[::stride]:
        size = int(sizes[number - 1])
        value = float(fitness[number - 1])
        hover = f"Program {number}: fitness {value:.5g}, size {size:,}"
        spots.append(Spot(size, value, hover, f"program={generation},{number}"))
    return spots, len(numbers)


def _fitness_axis(on_fronts: list[Spot], others: list[Spot], run: Run, view: View) -> Axis:
    """Span the fronts, and those other programs that would not squash them."""
    title = f"Fitness ({run.outline.better} is better)"
    values = [spot.y for spot in on_fronts]
    rest = [spot.y for spot in others if math.isfinite(spot.y)]
    positive = [value for value in values if value > 0]
    is_log = view.is_log(values) or (view.scale == "log" and bool(positive))
    if is_log:
        values = np.log10(positive).tolist()
        rest = [math.log10(value) for value in rest if value > 0]

    low = min(values)
    high = max(values)
    if rest:
        reach = high - low or math.inf
        shares = [1 - _LEAST_SHARE_SHOWN, _LEAST_SHARE_SHOWN]
        rest_low, rest_high = np.quantile(rest, shares, method="nearest").tolist()
        low = min(low, max(rest_low, low - reach / 2))
        high = max(high, min(rest_high, high + reach / 2))
    margin = (_MARGIN * high - _MARGIN * low) or _MARGIN * max(abs(high), 1)
    if is_log:
        top = min(high + margin, sys.float_info.max_10_exp)
        bottom = max(low - margin, sys.float_info.min_10_exp)
        return Axis(title, (10**bottom, 10**top), log=True)
    return Axis(title, (max(low - margin, -_FURTHEST), min(high + margin, _FURTHEST)))


def _shown(spots: Sequence[Spot], axis: Axis) -> list[Spot]:
    assert axis.limits is not None
    low, high = axis.limits
    return [spot for spot in spots if low <= spot.y <= high]


def _steps(front: Sequence[Spot], colour: str) -> Line:
    """Return the line of the best fitness that each size allows."""
    xs = [spot.x for spot in front for _ in range(2)]
    ys = [spot.y for spot in front for _ in range(2)]
    return Line(xs[1:], ys[:-1], Stroke(colour, 1.5))
