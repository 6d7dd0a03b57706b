"""The curves of what twins show: favoured edges, and inert code."""

import textwrap
from collections import Counter
from collections.abc import Container
from dataclasses import replace

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.lines import ASIDE, lines_over_time
from gpgm_core.figures.marks import GREEN, ORANGE, REMARK, Axis, Figure, Stroke
from gpgm_core.measures.twins import FAVOURED, INERT, Twins
from gpgm_core.twins.limits import FAVOURED_LIMITS, Limit
from gpgm_core.viewing.twins import twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_MARGIN = 0.04  # These curves are often 0, where the axis would hide them.
_NOTE_LETTERS = 50  # in a line


def favoured(run: Run, _view: View) -> Figure:
    """The favoured edges, beside those on which twins are too few to tell."""
    strokes = {"favoured": Stroke(GREEN), "undecided": ASIDE}
    table, records = _table(run, list(strokes))
    labels = {"undecided": "not enough evidence"}
    top = max(count or 1 for count in table["favoured"] + table["undecided"])
    axis = Axis(FAVOURED.unit, (-_MARGIN * top, (1 + _MARGIN) * top), whole=True)
    figure = lines_over_time(run, FAVOURED.title, axis, table, strokes, labels=labels)
    return _with_limits(figure, "favoured", records, FAVOURED_LIMITS)


def inert(run: Run, _view: View) -> Figure:
    table, records = _table(run, ["inert"])
    axis = Axis(INERT.unit, (-_MARGIN, 1))
    figure = lines_over_time(run, INERT.title, axis, table, {"inert": Stroke(ORANGE)})
    return _with_limits(figure, "inert", records, set(Limit))


def _table(run: Run, names: list[str]) -> tuple[Columns, list[Twins]]:
    generations = run.finished()
    records = [twins_of(run, generation) for generation in generations]
    table: Columns = {"generation": generations}
    for name in names:
        table[name] = [getattr(record, name) for record in records]
    return table, records


def _with_limits(
    figure: Figure, column: str, records: list[Twins], relevant: Container[Limit]
) -> Figure:
    """Say why a curve has gaps, or rests on less than usual."""
    limits = Counter(limit for record in records for limit in record.limits if limit in relevant)
    if all(value is None for value in figure.table[column]):
        cause = limits.most_common(1)[0][0].explanation if limits else "There are too few twins"
        return replace(figure, legend=[], note=textwrap.fill(f"{cause}.", _NOTE_LETTERS))
    remarks = [
        (f"{limit.explanation} ({count} of {len(records)})", REMARK)
        for limit, count in limits.most_common()
    ]
    return replace(figure, legend=[*figure.legend, *remarks])
