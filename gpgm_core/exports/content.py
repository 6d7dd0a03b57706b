"""From anything stored, and a view, to the content of a file."""

import csv
import io
import math
import re

from gpgm_core.analysis import tables
from gpgm_core.analysis.checks import Report
from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.exports import CATALOGUES, MODELS, models, samplings, studies
from gpgm_core.exports.checks import checked
from gpgm_core.figures import comparison
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.models import query, query_table, samples_table
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study

_FORMULA = re.compile(r"[=@\t\r]|[+-](?!$|[\d.]+([eE][+-]?\d+)?$)")


def export(
    subject: Stored, what: str, extension: str, view: View, progress: Report = lambda _: None
) -> bytes:
    """Return a file's content. A slow one tells ``progress`` the share of it that is done."""
    require(subject, what, extension)
    if extension == "csv":
        return as_csv(numbers(subject, what, view, progress))
    if isinstance(subject, Sampling):
        return (
            samplings.posterior(subject)
            if what == "posterior"
            else samplings.picture(subject, what, view, extension)
        )
    if isinstance(subject, Run) and what == "network" and view.given:
        query(subject, view)  # refuses impossible evidence
    if extension in MODELS and isinstance(subject, Run):
        return models.write(subject, subject.result(view.generation), extension)
    from gpgm_core.exports import (  # matplotlib loads only when it is needed
        animation,
        report,
        sheets,
    )

    if what == "animation":
        return animation.animate(subject, view, extension, progress)
    if isinstance(subject, Run):
        return sheets.picture(subject, what, view, extension)
    return (
        report.report(subject, view, progress)
        if what == "report"
        else studies.picture(subject, what, view, extension)
    )


def require(subject: Stored, what: str, extension: str) -> None:
    catalogue = CATALOGUES[kind := type(subject).__name__.lower()]
    if what not in catalogue:
        raise GpgmError(
            f"A {kind} has no export called {excerpt(what)}. Choose from {', '.join(catalogue)}."
        )
    if extension not in (formats := catalogue[what].formats):
        raise GpgmError(
            f"The file for {what} should end in {' or '.join('.' + end for end in formats)}."
        )


def numbers(run: Stored, what: str, view: View, progress: Report = lambda _: None) -> Columns:
    """Return a table, or the numbers behind a figure."""
    if isinstance(run, Sampling):
        return samplings.numbers(run, what, view)
    if isinstance(run, Study):
        return studies.numbers(run, what, view)
    result, prototype = run.result(view.generation), run.prototype
    if what in ("stability", "held-out"):
        return checked(run, what, view, progress)
    if what in ("query", "samples"):
        return (query_table if what == "query" else samples_table)(run, view)
    if what in CURVES:
        return CURVES[what](run, view).table
    if what == "comparison":
        return comparison.difference(run, view, (1200, 600)).table
    if what in ("summary", "edges", "network", "strip"):
        results = run.results() if view.generation is None and what != "network" else [result]
        if what == "strip":
            results = list(map(run.result, selection.strip_of(run, view)))
        if what == "summary":
            return tables.summary(results)
        return tables.edges(
            prototype, [selection.filtered(result, prototype, view) for result in results]
        )
    sample = selection.aligned(run, result.generation)
    if what == "joint":
        return tables.joint(sample, selection.pair_of(run, view))
    if what == "programs":
        return tables.programs(sample, sample.ranked("fitness"))
    position = selection.position_of(run, view.position)
    return tables.probabilities(sample, selection.model(run, result.generation), position)


def as_csv(columns: Columns) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in (columns, *zip(*columns.values(), strict=True)))
    return text.getvalue().encode(
        "utf-8" if text.getvalue().isascii() else "utf-8-sig"
    )  # so Excel knows


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, float) and math.isnan(value):
        return None
    return str(value).lower() if isinstance(value, bool) else value
