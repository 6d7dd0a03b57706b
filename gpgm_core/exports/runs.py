"""A run's tables and files."""

from collections.abc import Callable

from gpgm_core.analysis import tables
from gpgm_core.analysis.measure import Report
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.tables import Columns
from gpgm_core.exports import models
from gpgm_core.exports.catalogue import MODELS
from gpgm_core.figures import comparison
from gpgm_core.figures.curves import CURVES
from gpgm_core.measures import MEASURES
from gpgm_core.viewing import generations, kept, selection
from gpgm_core.viewing.drawn import drawn_table
from gpgm_core.viewing.queries import query, query_table
from gpgm_core.viewing.view import View
from gpgm_core.workspace.measuring import edges_of, positions_of, record_of, summary_of
from gpgm_core.workspace.run import Run

ANY_SIZE = (1200, 600)
"""For describing a figure of which only the numbers are wanted."""


def file(run: Run, what: str, extension: str, view: View, report: Report) -> bytes:
    """Return the content of any export but a table."""
    if what == "network" and view.given:
        query(run, view)  # refuses impossible evidence
    if extension in MODELS:
        return models.write(run, run.result(view.generation), extension)

    # These load matplotlib, which a table or a model does not need.
    from gpgm_core.exports import animation, run_report, sheets

    if what == "report":
        return run_report.report(run, view, report)
    if what == "animation":
        return animation.animate(run, view, extension, report)
    return sheets.picture(run, what, view, extension)


def numbers(run: Run, what: str, view: View, report: Report) -> Columns:
    generation = _generation(run, view)  # refuses one that is not finished
    if what in CURVES:
        return CURVES[what](run, view).table
    measure = MEASURES.get(what)
    if measure and measure.table:
        return measure.table(record_of(run, measure, generation, dict(view), report))
    return _TABLES[what](run, view)


def shown_edges(run: Run, results: list[Result], view: View) -> Columns:
    return edges_of(run, [selection.filtered(run, result, view) for result in results])


def _generation(run: Run, view: View) -> int:
    return run.result(view.generation).generation


def _one_or_all(run: Run, view: View) -> list[Result]:
    return run.results() if view.generation is None else [run.result(view.generation)]


def _summary(run: Run, view: View) -> Columns:
    summary = summary_of(run, _one_or_all(run, view))
    return summary | kept.summary_columns(run, summary["generation"])


def _edges(run: Run, view: View) -> Columns:
    return shown_edges(run, _one_or_all(run, view), view)


def _positions(run: Run, view: View) -> Columns:
    return positions_of(run, _one_or_all(run, view))


def _network(run: Run, view: View) -> Columns:
    return shown_edges(run, [run.result(view.generation)], view)


def _strip(run: Run, view: View) -> Columns:
    results = [run.result(generation) for generation in selection.strip_of(run, view)]
    return shown_edges(run, results, view)


def _comparison(run: Run, view: View) -> Columns:
    return comparison.difference(run, view, ANY_SIZE).table


def _probabilities(run: Run, view: View) -> Columns:
    generation = _generation(run, view)
    position = selection.position_of(run, view.position)
    aligned = generations.aligned(run, generation)
    return tables.probabilities(aligned, generations.model(run, generation), position)


def _joint(run: Run, view: View) -> Columns:
    aligned = generations.aligned(run, _generation(run, view))
    return tables.joint(aligned, selection.pair_of(run, view))


_TABLES: dict[str, Callable[[Run, View], Columns]] = {
    "summary": _summary,
    "edges": _edges,
    "positions": _positions,
    "network": _network,
    "strip": _strip,
    "comparison": _comparison,
    "probabilities": _probabilities,
    "joint": _joint,
    "query": query_table,
    "samples": drawn_table,
}
