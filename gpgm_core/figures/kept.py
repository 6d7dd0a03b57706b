"""The curves of a kept column: in a run, and by treatment in a study."""

from dataclasses import replace
from functools import partial

import numpy as np

from gpgm_core.analysis.measure import Column
from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.control import beside_control
from gpgm_core.figures.lines import lines_over_time
from gpgm_core.figures.log_scale import on_chosen_scale
from gpgm_core.figures.marks import BLUE, RED, Axis, Figure, Size, Stroke
from gpgm_core.figures.study_curves import curve_of
from gpgm_core.viewing import kept, studies
from gpgm_core.viewing.kept import KeptMeasure
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

# A kept column is scaled as fitness is, so its axis has this title until the figure is finished.
_LIKE_FITNESS = "Fitness"
_TITLE_WITHOUT_COLUMN = "Kept numbers"


def of_run(run: Run, view: View, _size: Size) -> Figure:
    """The value of each generation's best individual, and the median."""
    column = kept.chosen_column(run, view)
    if column is None:
        table = {"generation": run.finished()}
        axis = Axis("", (0, 1))
        return lines_over_time(run, _TITLE_WITHOUT_COLUMN, axis, table, {}, kept.HOW_TO_KEEP)
    figure = beside_control(partial(_lines, column), run, view)
    return _with_axis_title(on_chosen_scale(figure, view), column)


def _lines(column: str, run: Run, view: View) -> Figure:
    """Draw empty lines for a run that lacks the column, as a control may."""
    generations = run.finished()
    best, median = (measure.name for measure in kept.measures_of([column]))
    unknown = [None] * len(generations)
    table: Columns = {"generation": generations, best: unknown, median: unknown}
    table |= kept.summary_columns(run, generations)
    strokes = {best: Stroke(BLUE), median: Stroke(RED, dash="dash")}
    labels = {best: "of the best by fitness", median: "median"}
    if all(result.best_fitness is None for result in run.results()):
        labels[best] = "of the best: record fitness to see it"

    title = f"Kept column {column}"
    known = [value for name in strokes for value in table[name] if value is not None]
    if not known:
        note = "This column has no finite values."
        return lines_over_time(run, title, Axis("", (0, 1)), table, strokes, note, labels)
    axis = Axis(_LIKE_FITNESS, log=view.is_log(known))
    return lines_over_time(run, title, axis, table, strokes, labels=labels)


def of_study(statistic: str, study: Study, view: View, _size: Size) -> Figure:
    """Each treatment's average of the runs' "best" or "median" values."""
    runs = studies.ensemble(study, view)
    column = kept.chosen_column(study, view)
    if column is None:
        unknown = np.full((len(runs.members), len(runs.steps)), np.nan)
        figure = curve_of(study, view, Column("kept", _TITLE_WITHOUT_COLUMN, "", "kept"), unknown)
        return replace(figure, note=kept.HOW_TO_KEEP)
    measure = KeptMeasure(statistic, column)
    values = studies.values_from(study, view, measure.of_finished)
    described = Column(measure.name, measure.title, _LIKE_FITNESS, "kept")
    return _with_axis_title(curve_of(study, view, described, values), column)


def _with_axis_title(figure: Figure, title: str) -> Figure:
    return replace(figure, y=figure.y._replace(title=title))
