"""Drawing a control run's curves, dotted, beside those of the run on show."""

from collections.abc import Callable
from dataclasses import replace

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.lines import ASIDE
from gpgm_core.figures.marks import MUTED, REMARK, Axis, Figure, Line, Stroke
from gpgm_core.viewing.selection import control_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

Curve = Callable[[Run, View], Figure]

_DOTTED = Stroke(MUTED, 4, "dot", opacity=0.55)  # wide, so that it shows even behind an equal line
_HEADROOM = 1.08


def beside_control(curve: Curve, run: Run, view: View) -> Figure:
    """Describe a figure of lines over the generations, with the view's control if it has one."""
    figure = curve(run, view)
    if view.control is None:
        return figure
    control = control_of(run, view.control)
    legend = list(figure.legend or [(run.name, line.stroke) for line in _lines_of(figure)])
    if not control.finished():
        return replace(
            figure, legend=[*legend, (f"the control, {control.name}, has not begun", REMARK)]
        )

    theirs = curve(control, view)
    lines = [_dotted(line) for line in _lines_of(theirs) if line.stroke != ASIDE]
    if any(value is not None for line in lines for value in line.y):
        colour = lines[0].stroke.colour if len(lines) == 1 else MUTED
        legend.append((f"control: {control.name}", _DOTTED._replace(colour=colour)))
    else:
        legend.append((f"the control, {control.name}, has no such values", REMARK))
    return replace(
        figure,
        y=_wide_enough(figure.y, lines),
        marks=[*lines, *figure.marks],
        legend=legend,
        table=figure.table | _control_columns(figure.table["generation"], theirs.table),
    )


def _lines_of(figure: Figure) -> list[Line]:
    return [mark for mark in figure.marks if isinstance(mark, Line)]


def _dotted(line: Line) -> Line:
    stroke = _DOTTED._replace(colour=line.stroke.colour)
    return line._replace(stroke=stroke, name=f"control's {line.name}")


def _wide_enough(axis: Axis, lines: list[Line]) -> Axis:
    values = [value for line in lines for value in line.y if value is not None]
    if axis.log and min(values, default=1) <= 0:
        return axis._replace(log=False)
    if axis.limits is None:
        return axis
    low, high = axis.limits
    if max(values, default=high) > high:
        high = _HEADROOM * max(values)
    return axis._replace(limits=(min(low, *values, 0), high))


def _control_columns(generations: list[int], theirs: Columns) -> Columns:
    """Return the control's numbers in these generations, with None where it has none."""
    columns = {}
    for name, values in theirs.items():
        if name != "generation":
            by_generation = dict(zip(theirs["generation"], values, strict=True))
            columns[f"control_{name}"] = [by_generation.get(number) for number in generations]
    return columns
