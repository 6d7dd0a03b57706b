"""Putting fitness on the log scale that a view asks for, even if some of it is not positive."""

from dataclasses import replace

from gpgm_core.figures.marks import REMARK, Figure, Line, Mark, Spots
from gpgm_core.viewing.view import View

_LEFT_OUT = "the log scale leaves out 0 or less"
_IMPOSSIBLE = "no log scale: no value is above 0"


def on_chosen_scale(figure: Figure, view: View) -> Figure:
    """Leave out what a log scale cannot show, and say so in the legend. The table keeps it."""
    if view.scale != "log" or figure.y.title != "Fitness":
        return figure
    lines = [mark for mark in figure.marks if isinstance(mark, Line)]
    values = [value for line in lines for value in line.y if value is not None]
    if not values:
        return figure
    if max(values) <= 0:
        linear_axis = figure.y._replace(log=False)
        return replace(figure, y=linear_axis, legend=[*figure.legend, (_IMPOSSIBLE, REMARK)])

    log_axis = figure.y._replace(log=True, limits=None)
    if min(values) > 0:
        return replace(figure, y=log_axis)
    marks = [_positive_part(mark) for mark in figure.marks]
    return replace(figure, y=log_axis, marks=marks, legend=[*figure.legend, (_LEFT_OUT, REMARK)])


def _positive_part(mark: Mark) -> Mark:
    if isinstance(mark, Line):
        heights = [None if y is None or y <= 0 else y for y in mark.y]
        return mark._replace(y=heights)
    if isinstance(mark, Spots):
        return Spots([spot for spot in mark.spots if spot.y > 0])
    return mark
