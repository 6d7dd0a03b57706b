"""From anything stored, and a view, to the content of a file."""

from gpgm_core.analysis.measure import Report, ignore_progress
from gpgm_core.analysis.tables import Columns
from gpgm_core.exhibits.catalogue import EXHIBITS, require_results
from gpgm_core.exhibits.exhibit import Exhibit
from gpgm_core.exports import outcome_tables, runs, samplings, studies
from gpgm_core.exports.catalogue import require
from gpgm_core.exports.latex_tables import as_latex, formula_file
from gpgm_core.exports.spreadsheets import as_csv
from gpgm_core.viewing.outcomes import outcomes
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study


def export(
    subject: Stored, what: str, extension: str, view: View, report: Report = ignore_progress
) -> bytes:
    """Return a file's content. A slow export tells ``report`` the share of it that is done."""
    require(subject, what, extension)
    if extension == "csv":
        return as_csv(numbers(subject, what, view, report))
    if extension == "tex":
        return _latex_file(subject, what, view, report)
    if what in EXHIBITS[subject.kind]:
        return _exhibit_file(subject, EXHIBITS[subject.kind][what], extension, view)
    if isinstance(subject, Run):
        return runs.file(subject, what, extension, view, report)
    if isinstance(subject, Study):
        return studies.file(subject, what, extension, view, report)
    if what == "posterior":
        return samplings.posterior(subject)
    return samplings.picture(subject, what, view, extension)


def numbers(subject: Stored, what: str, view: View, report: Report = ignore_progress) -> Columns:
    """Return a table, or the numbers behind a figure."""
    require(subject, what, "csv")
    if what in EXHIBITS[subject.kind]:
        require_results(subject, view)
        return EXHIBITS[subject.kind][what].numbers(subject, view)
    if isinstance(subject, Run):
        return runs.numbers(subject, what, view, report)
    if isinstance(subject, Study):
        return studies.numbers(subject, what, view)
    return samplings.numbers(subject, what, view)


def _latex_file(subject: Stored, what: str, view: View, report: Report) -> bytes:
    if isinstance(subject, Study) and what == "outcomes":
        return outcome_tables.as_latex(outcomes(subject, view), view)
    exhibit = EXHIBITS[subject.kind].get(what)
    if exhibit and "tex" in exhibit.texts:
        require_results(subject, view)
        return formula_file(exhibit.texts["tex"](subject, view))
    return as_latex(numbers(subject, what, view, report), view)


def _exhibit_file(subject: Stored, exhibit: Exhibit, extension: str, view: View) -> bytes:
    require_results(subject, view)
    if extension in exhibit.texts:
        return exhibit.texts[extension](subject, view).encode()

    from gpgm_core.exports import sheets  # matplotlib loads only when it is needed

    return sheets.exhibit_picture(subject, exhibit, view, extension)
