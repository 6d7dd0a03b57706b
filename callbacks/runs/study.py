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
    warn_of_unused,
    worker_count,
)
from gpgm_core.workspace.study import Study

from .. import forms

_MAIN = ["runs", "population", "generations", "problem", "functions", "constants"]
_SET_BY_TREATMENTS = ["treatment", *TREATMENTS["crossover"]]
_MORE = [
    key
    for key in keys(Evolution, Alignment, Learning)
    if key not in _MAIN and key not in _SET_BY_TREATMENTS
]
_ABOUT = "Each treatment, with many seeds. The name of an existing study extends it."


def layout(_queue: Queue, _query: dict[str, str]) -> list[Any]:
    treatments = dcc.Checklist(
        list(TREATMENTS),
        list(PAPER_TREATMENTS),
        id="study-treatments",
        className="presets",
    )
    sweep_and_groups = [
        html.Summary("Sweep a setting, or group stored runs"),
        _lines_field("Settings to sweep, one on each line", "study-sweep", "tournament = 2, 4, 7"),
        _lines_field("Groups of stored runs, one on each line", "study-groups", "mine = my-run-*"),
    ]
    return [
        forms.introduction(_ABOUT),
        treatments,
        forms.name_field("study", "study"),
        forms.fields("study", _MAIN),
        html.Details(sweep_and_groups),
        forms.more_settings("study", _MORE),
        html.P(id="estimate", className="muted"),
        *forms.ending("study", "Start study"),
    ]


def _lines_field(label: str, name: str, example: str) -> html.Label:
    return html.Label([html.Span(label), dcc.Textarea(id=name, placeholder=example, rows=2)])


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("estimate", "children"),
        Input("study-name", "value"),
        Input(forms.field_id("study", ALL), "value"),
        Input("study-treatments", "value"),
        Input("study-sweep", "value"),
        Input("study-groups", "value"),
    )
    def show_estimate(
        name: str | None,
        _values: list[Any],
        treatments: list[str],
        sweep_text: str | None,
        groups_text: str | None,
    ) -> Any:
        _name_input, field_inputs, *_other_inputs = ctx.inputs_list
        try:
            values = forms.values_of(field_inputs)
            request = _request(forms.trimmed(name), values, treatments, sweep_text, groups_text)
            checked = studies.check_study(queue.workspace, request, forms.refuse)
            return estimates.in_words(checked.manifest, checked.existing, worker_count(None))
        except (GpgmError, OSError) as error:
            return html.Span(describe(error), className="error")

    @forms.on_submit(
        app,
        queue,
        "study",
        State("study-treatments", "value"),
        State("study-sweep", "value"),
        State("study-groups", "value"),
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        treatments: list[str],
        sweep_text: str | None,
        groups_text: str | None,
    ) -> Study:
        request = _request(name, values, treatments, sweep_text, groups_text)
        checked = studies.check_study(queue.workspace, request, forms.refuse)
        return studies.create_study(queue.workspace, checked)


def _request(
    name: str | None,
    values: dict[str, Any],
    treatments: list[str],
    sweep_text: str | None,
    groups_text: str | None,
) -> StudyRequest:
    """Return what the form asks for. Without a treatment, it may give only a name and groups."""
    sweep = lists_in(_filled_lines(sweep_text), "sweep")
    groups = lists_in(_filled_lines(groups_text), "group")
    if not treatments and not groups:
        raise GpgmError("Choose a treatment, or group some runs.")
    changed = forms.changed(values)
    if not treatments:
        because = "no treatment is chosen"
        warn_of_unused(changed | sweep, [*changed, *sweep], because, forms.refuse)
        return StudyRequest(name, groups=groups)

    # The checklist gives the treatments in the order in which they were ticked.
    in_usual_order = [treatment for treatment in TREATMENTS if treatment in treatments]
    # The seed counts as given even at its default, so that a study is extended from that seed.
    settings = changed | {"seed": values["seed"]}
    settings.pop("runs", None)
    return StudyRequest(
        name,
        runs=values["runs"],
        settings=settings,
        sweep={"treatment": in_usual_order} | sweep,
        groups=groups,
    )


def _filled_lines(text: str | None) -> list[str]:
    if text is None:
        return []
    return [line for line in text.splitlines() if line.strip()]
