"""The form for a study."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html

from gpgm_core.creating import estimates, studies
from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.study_requests import StudyRequest, lists_in
from gpgm_core.settings import (
    PAPER_TREATMENTS,
    TREATMENTS,
    Alignment,
    Evolution,
    Learning,
    keys,
    worker_count,
)
from gpgm_core.workspace.study import Study

from .. import forms

_MAIN = ["runs", "population", "generations", "problem", "functions", "constants"]
_MORE = [
    key
    for key in keys(Evolution, Alignment, Learning)
    if key not in ("treatment", *TREATMENTS["crossover"], *_MAIN)
]
_EXTRAS = ("study-treatments", "study-sweep", "study-groups")


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    def lines(label: str, name: str, example: str) -> html.Label:
        return html.Label([html.Span(label), dcc.Textarea(id=name, placeholder=example, rows=2)])

    return [
        html.P(
            "Each treatment, with many seeds. The name of an existing study extends it.",
            className="muted",
        ),
        dcc.Checklist(
            list(TREATMENTS), list(PAPER_TREATMENTS), id="study-treatments", className="presets"
        ),
        forms.name_field("study", "study"),
        forms.fields("study", _MAIN),
        html.Details(
            [
                html.Summary("Sweep a setting, or group stored runs"),
                lines("Settings to sweep, one on each line", "study-sweep", "tournament = 2, 4, 7"),
                lines("Groups of stored runs, one on each line", "study-groups", "mine = my-run-*"),
            ]
        ),
        html.Details([html.Summary("More settings"), forms.fields("study", _MORE)]),
        html.P(id="estimate", className="muted"),
        *forms.ending("study", "Start study"),
    ]


def register(app: Dash, queue: Queue) -> None:
    def propose(
        name: str | None,
        values: dict[str, Any],
        treatments: list[str],
        sweep: str | None,
        groups: str | None,
    ) -> studies.CheckedStudy:
        swept, grouped = (
            lists_in([line for line in (text or "").splitlines() if line.strip()], what)
            for text, what in ((sweep, "sweep"), (groups, "group"))
        )
        if not treatments and not grouped:
            raise GpgmError("Choose a treatment, or group some runs.")
        if not treatments:
            return studies.check_study(queue.workspace, StudyRequest(name, groups=grouped))
        chosen = {"treatment": [each for each in TREATMENTS if each in treatments]}
        return studies.check_study(
            queue.workspace,
            StudyRequest(name, values.pop("runs"), values, chosen | swept, groups=grouped),
        )

    @app.callback(
        Output("estimate", "children"),
        Input("study-name", "value"),
        Input(forms.field_id("study", ALL), "value"),
        *(Input(name, "value") for name in _EXTRAS),
    )
    def show_estimate(name: str | None, _values: list[Any], *extras: Any) -> Any:
        try:
            design, existing, _ = propose(
                (name or "").strip() or None, forms.values_of(ctx.inputs_list[1]), *extras
            )
            return estimates.in_words(design, existing, worker_count(None))
        except (GpgmError, OSError) as error:
            return html.Span(describe(error), className="error")

    @forms.on_submit(app, queue, "study", *(State(name, "value") for name in _EXTRAS))
    def start(*asked: Any) -> Study:
        return studies.create_study(queue.workspace, propose(*asked))
