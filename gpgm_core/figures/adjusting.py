"""What a view changes in a figure that stands alone: its axes' labels and ranges, and its font."""

from dataclasses import replace

from gpgm_core.errors import GpgmError
from gpgm_core.figures.lettering import fitted
from gpgm_core.figures.marks import REMARK, Axis, Discs, Figure, Mark
from gpgm_core.viewing.lengths import PIXELS_PER_POINT
from gpgm_core.viewing.view import View

_UNLABELLED = "some positions are too small for their labels"


def adjusted(figure: Figure, view: View) -> Figure:
    if not figure.x.hidden:
        x = _adjusted_axis(figure.x, view.x_label, view.x_range)
        y = _adjusted_axis(figure.y, view.y_label, view.y_range)
        figure = replace(figure, x=x, y=y)
    if view.font_size:
        least_font = view.font_size * PIXELS_PER_POINT
        figure = replace(figure, marks=[_relabelled(mark, least_font) for mark in figure.marks])
    if _has_lost_labels(figure):
        figure = replace(figure, legend=[*figure.legend, (_UNLABELLED, REMARK)])
    return figure


def _adjusted_axis(axis: Axis, label: str | None, ends: tuple[float, ...]) -> Axis:
    if ends:
        low, high = ends
        if axis.log and low <= 0:
            raise GpgmError(
                f"The axis {axis.title!r} is logarithmic, so its range must start above 0."
            )
        runs_backwards = axis.limits is not None and axis.limits[0] > axis.limits[1]
        axis = axis._replace(limits=(high, low) if runs_backwards else (low, high))
    return axis if label is None else axis._replace(title=label)


def _relabelled(mark: Mark, least_font: float) -> Mark:
    if not isinstance(mark, Discs):
        return mark
    discs = []
    for disc in mark.discs:
        if disc.whole_label:
            disc = disc._replace(label=fitted(disc.whole_label, mark.diameter(disc), least_font))
        discs.append(disc)
    return mark._replace(discs=discs, least_font=least_font)


def _has_lost_labels(figure: Figure) -> bool:
    discs = [disc for mark in figure.marks if isinstance(mark, Discs) for disc in mark.discs]
    return any(disc.whole_label and not disc.label for disc in discs)
