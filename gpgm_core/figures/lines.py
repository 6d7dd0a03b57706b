"""Plotting columns of a run's table against its generations."""

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.axes import step_axis
from gpgm_core.figures.marks import GREY, Axis, Figure, Line, Stroke
from gpgm_core.figures.strokes import STROKES
from gpgm_core.workspace.run import Run

ASIDE = Stroke(GREY, 1.5, "dash")
"""The stroke of a line that only qualifies another. A control's is not drawn."""


def lines_over_time(
    run: Run,
    title: str,
    y: Axis | str,
    table: Columns,
    strokes: dict[str, Stroke],
    note: str = "",
    labels: dict[str, str] | None = None,
) -> Figure:
    """Plot columns against the generation. An axis that is given as a title reaches to 0."""
    labels = {name: name.replace("_", " ") for name in strokes} | (labels or {})
    lines = [
        Line(table["generation"], table[name], stroke, labels[name])
        for name, stroke in strokes.items()
    ]
    if isinstance(y, str):
        values = [value for line in lines for value in line.y if value] or [1]
        y = Axis(y, (1.08 * min(0, *values), 1.08 * max(0, *values)))
    legend = [(line.name, line.stroke) for line in lines if len(lines) > 1 or line.name in STROKES]
    plotted = {name: table[name] for name in ("generation", *strokes)}
    return Figure(title, generation_axis(run), y, lines, legend, plotted, note=note)


def generation_axis(run: Run, least_margin: float = 0) -> Axis:
    return step_axis(run.outline.unit.capitalize(), run.generations, least_margin)
