"""The form for a study."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html

from gpgm_core.creating import estimates, studies
from gpgm_core.errors import GpgmError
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
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

from .. import forms
from ..descriptions import description_of_study
from ..wording import explain
from .sweeps import sweep_in

_MAIN = ["population", "generations", "problem", "functions", "constants"]
_SET_BY_TREATMENTS = ["treatment", *TREATMENTS["crossover"]]
_MORE = [
    key
    for key in keys(Evolution, Alignment, Learning)
    if key not in _MAIN and key not in _SET_BY_TREATMENTS
]
_ABOUT = "Each treatment, with many seeds. To add seeds to a study, type its name and raise Runs."


def layout(queue: Queue, _query: dict[str, str]) -> list[Any]:
    treatments = dcc.Checklist(
        list(TREATMENTS),
        list(PAPER_TREATMENTS),
        id="study-treatments",
        className="presets",
    )
    runs = forms.labelled("study", "runs", id="runs-field")
    main = [_breeding_field(key) for key in _MAIN]
    sweep = _lines_field(
        "Settings to sweep, one on each line",
        "study-sweep",
        "Depth limit = 3, 4, 5",
        id=_for_breeding("sweep"),
    )
    groups = _lines_field(
        "Groups of stored runs, one on each line", "study-groups", "mine = my-run-*"
    )
    facts = {
        "studies": [study.name for study in queue.workspace.studies()],
        "paper": PAPER_TREATMENTS,
    }
    return [
        forms.introduction(_ABOUT),
        treatments,
        forms.name_field("study", "Chosen for you"),
        forms.grid([runs, *main]),
        html.Details([html.Summary("Sweep a setting, or group stored runs"), sweep, groups]),
        forms.more_settings("study", _MORE, id=_for_breeding("more")),
        dcc.Store(id="study-facts", data=facts),
        dcc.Store(id="study-builds", data=False),  # whether it names a study or groups runs
        *forms.ending("study", "Start study", html.P(id="estimate", className="muted")),
    ]


def _breeding_field(key: str) -> html.Label:
    class_name = "wide" if key == "problem" else ""
    return forms.labelled("study", key, id=_for_breeding(key), className=class_name)


def _for_breeding(part: Any) -> dict[str, Any]:
    """Return the id of a part that is shown, and used, only while a treatment is ticked."""
    return {"breeding": part}


def _lines_field(label: str, name: str, example: str, **properties: Any) -> html.Label:
    lines = dcc.Textarea(id=name, placeholder=example, rows=2)
    return html.Label([html.Span(label), lines], **properties)


def register(app: Dash, queue: Queue) -> None:
    _register_treatments(app)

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
            hidden = _hidden_keys(treatments, sweep_text, groups_text)
            values = forms.values_of(field_inputs, hidden)
            entries = (forms.trimmed(name), values, treatments, sweep_text, groups_text)
            request = _request(queue.workspace, *entries)
            checked = studies.check_study(queue.workspace, request, forms.refuse)
            return _estimate(checked)
        except (GpgmError, OSError) as error:
            return html.Span(explain(error), className="error")

    @forms.on_submit(
        app,
        queue,
        "study",
        State("study-treatments", "value"),
        State("study-sweep", "value"),
        State("study-groups", "value"),
        also_remembered=[State("study-builds", "data")],
        hidden_keys=_hidden_keys,
    )
    def start(
        name: str | None,
        values: dict[str, Any],
        treatments: list[str],
        sweep_text: str | None,
        groups_text: str | None,
    ) -> Study:
        request = _request(queue.workspace, name, values, treatments, sweep_text, groups_text)
        checked = studies.check_study(queue.workspace, request, forms.refuse)
        return studies.create_study(queue.workspace, checked)


def _register_treatments(app: Dash) -> None:
    forms.in_browser(
        app,
        "suggestTreatments",
        Output("study-treatments", "value"),
        Output("study-builds", "data"),
        Input("study-name", "value"),
        Input("study-groups", "value"),
        State("study-treatments", "value"),
        State("study-builds", "data"),
        State("study-facts", "data"),
    )
    forms.in_browser(
        app,
        "showBreeding",
        Output("runs-field", "hidden"),
        Output(_for_breeding(ALL), "hidden"),
        Input("study-treatments", "value"),
        Input("study-groups", "value"),
    )


def _hidden_keys(
    treatments: list[str], _sweep_text: str | None, groups_text: str | None
) -> list[str]:
    """Return the settings whose fields ``showBreeding`` in assets/forms.js hides."""
    if treatments:
        return []
    for_breeding = [*_MAIN, *_MORE]
    return [*for_breeding, "runs"] if _filled_lines(groups_text) else for_breeding


def _estimate(checked: studies.CheckedStudy) -> str:
    manifest = checked.manifest
    cost = estimates.cost_in_words(manifest, checked.existing, worker_count(None))
    return f"Study {manifest.name!r}: {description_of_study(manifest)}. {cost}"


def _request(
    workspace: Workspace,
    name: str | None,
    values: dict[str, Any],
    treatments: list[str],
    sweep_text: str | None,
    groups_text: str | None,
) -> StudyRequest:
    """Return what the form shows. Without a treatment, that is a name with groups or more runs."""
    groups = lists_in(_filled_lines(groups_text), "group")
    if not treatments:
        if groups:
            return StudyRequest(name, groups=groups)
        existing = workspace.find_study(name) if name else None
        if existing is None or not existing.manifest.treatments:
            raise GpgmError("Choose a treatment, or group some runs.")
        return StudyRequest(name, runs=values["runs"])

    # The checklist gives the treatments in the order in which they were ticked.
    in_usual_order = [treatment for treatment in TREATMENTS if treatment in treatments]
    # The seed counts as given even at its default, so that a study is extended from that seed.
    settings = forms.changed(values) | {"seed": values["seed"]}
    settings.pop("runs", None)
    return StudyRequest(
        name,
        runs=values["runs"],
        settings=settings,
        sweep={"treatment": in_usual_order} | sweep_in(_filled_lines(sweep_text)),
        groups=groups,
    )


def _filled_lines(text: str | None) -> list[str]:
    if text is None:
        return []
    return [line for line in text.splitlines() if line.strip()]
