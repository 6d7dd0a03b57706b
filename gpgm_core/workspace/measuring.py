"""Getting a measure from a stored run. What it lacks is computed, without learning it again.

A new record is saved with the run. Where that is impossible, as in a read-only workspace, this
process remembers it instead.
"""

from collections.abc import Sequence

from gpgm_core.analysis import tables
from gpgm_core.analysis.measure import Inputs, Measure, Options, R, Record, Report, ignore_progress
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.measures import ROUTINE
from gpgm_core.workspace.run import Run

_unsaved: dict[tuple[Run, str, int], Record] = {}


def known_record(run: Run, measure: Measure[R], generation: int) -> R | None:
    """Return a generation's record if it has been computed, and compute nothing."""
    remembered = _unsaved.get((run, measure.name, generation))
    if isinstance(remembered, measure.record):
        return remembered
    return run.record(measure, generation)


def record_of(
    run: Run,
    measure: Measure[R],
    generation: int,
    options: Options | None = None,
    report: Report = ignore_progress,
) -> R:
    """Return a finished generation's record, and compute it first if need be."""
    options = options or {}
    record = known_record(run, measure, generation)
    if record is not None and measure.satisfies(record, options):
        return record

    window = tuple(run.population(number) for number in run.window(generation, measure.window))
    result = run.result(generation) if measure.needs_network else None
    record = measure.compute(Inputs(run.analyser, window, result, options, report))
    try:
        run.save_record(measure, generation, record)
    except OSError:
        _unsaved[run, measure.name, generation] = record
    return record


def columns_from(run: Run, measure: Measure[R], generations: Sequence[int]) -> Columns:
    """Return the columns that one measure adds to the summary."""
    records = [record_of(run, measure, generation) for generation in generations]
    return {
        column.name: [getattr(record, column.name) for record in records]
        for column in measure.columns
    }


def summary_of(run: Run, results: Sequence[Result]) -> Columns:
    """Return the whole summary of these generations."""
    summary = tables.summary(results)
    for measure in ROUTINE:
        if measure.columns:
            summary |= columns_from(run, measure, summary["generation"])
    return summary
