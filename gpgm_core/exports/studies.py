"""A study's tables and files."""

from collections.abc import Iterable, Iterator
from typing import Any

from gpgm_core.analysis.measure import Report
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.cautions import caution
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exports.runs import ANY_SIZE, shown_edges
from gpgm_core.measures import ADDED_NAMES
from gpgm_core.viewing import kept
from gpgm_core.viewing.outcomes import outcomes
from gpgm_core.viewing.studies import (
    kept_measure,
    panel_views,
    treatment_tests,
    warn_of_mixed_problems,
)
from gpgm_core.viewing.view import View
from gpgm_core.workspace.measuring import summary_of
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Slot, Study

Part = dict[str, Any]
"""Some rows of a table. A value that is not a list fills its column."""


def file(study: Study, what: str, extension: str, view: View, report: Report) -> bytes:
    """Return the content of any export but a table."""
    # These load matplotlib, which a table does not need.
    from gpgm_core.exports import study_report
    from gpgm_core.exports.animation import animate
    from gpgm_core.exports.study_sheets import picture

    kept_measure(study, view.measure)  # refuses one that the study lacks
    if what == "animation":
        return animate(study, view, extension, report)
    if what == "report":
        return study_report.report(study, view, report)
    return picture(study, what, view, extension)


def numbers(study: Study, what: str, view: View) -> Columns:
    """Return a table, or a figure's numbers. ``summary`` and ``edges`` include unfinished runs."""
    kept_measure(study, view.measure)  # refuses one that the study lacks
    if what == "differences":
        return treatment_tests(study, view)
    if what == "outcomes":
        return _outcomes(study, view)
    if what not in ("summary", "edges"):
        warn_of_mixed_problems(study, what, view)
        return _stacked(_panel_numbers(study, what, view))

    table = _stacked(_summaries(study, view) if what == "summary" else _edges(study, view))
    if not table.get("run"):
        raise GpgmError(f"None of the study's finished {study.progress_unit} fits these options.")
    names = list(table)
    added = [name for name in names if name in ADDED_NAMES]
    of_kept_columns = names[names.index("run") + 1 :]
    for name in (*added, *of_kept_columns):  # after the run's name, which thus keeps its place
        table[name] = table.pop(name)
    return table


def _outcomes(study: Study, view: View) -> Columns:
    found = outcomes(study, view)
    for message in found.cautions:
        caution(message)
    return found.table


def _panel_numbers(study: Study, what: str, view: View) -> Iterator[Part]:
    for panel in panel_views(study, what, view):
        table = figure_of(study, what, panel, ANY_SIZE).table
        if what == "edge-types":
            yield {"type": " + ".join(panel.combine), **table}
        else:
            yield table


def _chosen(study: Study, view: View) -> Iterator[tuple[Slot, Run, list[Result]]]:
    """Yield the runs that the view asks for, each with the generations that it asks for."""
    for slot in study.slots():
        if slot.run and view.treatment in (None, slot.treatment):
            results = slot.run.results()
            if view.generation is not None:
                results = [result for result in results if result.generation == view.generation]
            yield slot, slot.run, results


def _summaries(study: Study, view: View) -> Iterator[Part]:
    for slot, run, results in _chosen(study, view):
        summary = summary_of(run, results)
        part = {"treatment": slot.treatment, "seed": slot.seed, **summary, "run": run.name}
        yield part | kept.summary_columns(run, summary["generation"])


def _edges(study: Study, view: View) -> Iterator[Part]:
    """Runs may have different trees, so positions are numbered as in the study's figures.

    A position that only an unfinished run has comes after the others.
    """
    paths = sorted({path for slot in study.finished for path in slot.run.prototype.paths})
    numbers = {path: number for number, path in enumerate(paths, 1)}
    for slot, run, results in _chosen(study, view):
        in_study = [numbers.setdefault(path, len(numbers) + 1) for path in run.prototype.paths]
        edges = shown_edges(run, results, view)
        for end in ("source", "target"):
            edges[f"run_{end}"] = edges[end]
            edges[end] = [in_study[number - 1] for number in edges[end]]
        yield {"treatment": slot.treatment, "seed": slot.seed, **edges, "run": run.name}


def _stacked(parts: Iterable[Part]) -> Columns:
    """Join tables end to end. A table that lacks a column has empty cells there."""
    joined: Columns = {}
    earlier_rows = 0
    for part in parts:
        rows = max(len(column) for column in part.values() if isinstance(column, list))
        for name in part:
            if name not in joined:
                joined[name] = [None] * earlier_rows
        for name, cells in joined.items():
            column = part.get(name)
            cells.extend(column if isinstance(column, list) else [column] * rows)
        earlier_rows += rows
    return joined
