"""Getting a measure from a stored run. What it lacks is computed, without learning it again.

A new record is saved with the run. Where that is impossible, as in a read-only workspace, this
process remembers it instead.
"""

import errno
import math
from collections.abc import Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import Any

from gpgm_core.analysis import tables
from gpgm_core.analysis.measure import Inputs, Measure, Options, R, Record, Report, ignore_progress
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.analysis.window import Window
from gpgm_core.measures import ROUTINE
from gpgm_core.workspace.run import Run

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)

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
    with _lock_for(run, measure.name, generation):
        record = known_record(run, measure, generation)
        if record is not None and record.is_complete and measure.satisfies(record, options):
            return record

        window = window_of(run, measure, generation)
        result = run.result(generation) if measure.needs_network else None
        record = measure.compute(Inputs(run.analyser, window, result, options, report))
        try:
            run.save_record(measure, generation, record)
        except OSError as error:
            if measure.on_demand and error.errno not in _READ_ONLY:  # a task's memory ends with it
                raise
            whole = measure.record.model_validate(dict(record))  # with its defaults set
            _unsaved[run, measure.name, generation] = whole
        return record


@lru_cache(maxsize=256)
def _lock_for(_run: Run, _measure: str, _generation: int) -> Lock:
    """A page asks for several figures at once, and only one of them need compute a record."""
    return Lock()


def window_of(run: Run, measure: Measure[Any], generation: int) -> Window:
    numbers = run.window(generation, measure.window)
    return Window(partial(run.population, number) for number in numbers)


def lacks_records(run: Run) -> bool:
    """Say whether a finished run has generations without a routine measure's record."""
    return any(len(run.measured(measure)) < len(run.generations) for measure in ROUTINE)


def columns_from(run: Run, measure: Measure[R], generations: Sequence[int]) -> Columns:
    """Return the columns that one measure adds to the summary."""
    if not measure.summary_names:
        return {}
    records = [record_of(run, measure, generation) for generation in generations]
    return {name: [_cell(record, name) for record in records] for name in measure.summary_names}


def _cell(record: Record, name: str) -> Any:
    """A number that is not finite makes an empty cell, as an unknown fitness does."""
    value = getattr(record, name)
    is_unknown = isinstance(value, float) and not math.isfinite(value)
    return None if is_unknown else value


def edge_columns_from(run: Run, measure: Measure[R], results: Sequence[Result]) -> Columns:
    """Return the columns that one measure adds to the table of these results' edges."""
    columns: Columns = {name: [] for name in measure.edge_columns}
    for name, value_of in measure.edge_columns.items():
        for result in results:
            record = record_of(run, measure, result.generation)
            columns[name] += [value_of(record, edge.pair) for edge in result.edges]
    return columns


def summary_of(run: Run, results: Sequence[Result]) -> Columns:
    """Return the whole summary of these generations."""
    summary = tables.summary(results)
    for measure in ROUTINE:
        summary |= columns_from(run, measure, summary["generation"])
    return summary


def edges_of(run: Run, results: Sequence[Result]) -> Columns:
    """Return the whole table of these results' edges."""
    edges = tables.edges(run.prototype, results)
    for measure in ROUTINE:
        edges |= edge_columns_from(run, measure, results)
    return edges


def positions_of(run: Run, results: Sequence[Result]) -> Columns:
    """Return the whole table of positions, in these generations."""
    table = tables.positions(run.prototype, results)
    positions = range(run.prototype.tree_size)
    for measure in ROUTINE:
        for name, value_of in measure.position_columns.items():
            records = [record_of(run, measure, result.generation) for result in results]
            table[name] = [value_of(record, at) for record in records for at in positions]
    return table
