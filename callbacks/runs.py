"""The runs page: the list with its live progress, and the form for a new run."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.create import create_evolved
from gpgm_core.jobs.queue import Queue, Status
from gpgm_core.settings import TREATMENTS
from gpgm_core.workspace.run import Run

from . import forms
from .components import explorer_address, progress

_PRESET = list(TREATMENTS["crossover"])
_MAIN = ["population", "generations", "seed", *_PRESET]
_TREATMENTS = {
    "crossover": "Tournaments, then subtree crossover",
    "mutation": "Tournaments, then subtree mutation",
    "no-operators": "Tournaments alone",
    "no-selection": "Crossover of random parents",
}


def layout(_queue: Queue, _query: dict[str, str]) -> html.Div:
    treatments: Any = [
        {"value": name, "label": html.Span([html.Strong(name), html.Small(text)])} for name, text in _TREATMENTS.items()
    ]
    form = [
        html.H2("New run"),
        html.P("GP on Pagie-2D, with the paper's settings unless you change them.", className="muted"),
        dcc.RadioItems(treatments, "crossover", id=forms.field_id("run", "treatment"), className="presets"),
        html.Label(
            [
                html.Span("Name"),
                dcc.Input(id="run-name", type="text", placeholder="From the treatment and seed"),
            ]
        ),
        forms.fields("run", _MAIN),
        html.Details(
            [
                html.Summary("More settings"),
                forms.fields("run", [k for k in forms.FIELDS if k not in ("treatment", *_MAIN)]),
            ]
        ),
        html.Button("Start run", id="start", className="primary"),
        html.P(id="form-message", role="status"),
    ]
    return html.Div(
        [
            html.Section([html.H2("Runs"), html.Div(id="run-list")], className="card"),
            html.Section(form, className="card form"),
            dcc.Interval(id="runs-poll", interval=1000),
            dcc.Store(id="runs-shown"),
            dcc.Store(id="runs-changed"),
            dcc.Store(id="doomed"),
            dcc.ConfirmDialog(id="confirm-delete"),
        ],
        className="runs-page",
    )


def _row(run: Run, status: Status) -> html.Div:
    def button(action: str, shown: bool) -> html.Button:
        return html.Button(action.title(), id={"action": action, "run": run.name}, className=action, hidden=not shown)

    about = f"{run.manifest.recipe.describe()} · {run.manifest.created.astimezone():%Y-%m-%d %H:%M}"
    return html.Div(
        [
            html.Div([html.A(run.name, href=explorer_address(run.name)), html.Small(about)], className="about"),
            progress(status),
            html.Div(
                [
                    button("cancel", status.state in ("queued", "running")),
                    button("resume", not status.active and status.state != "finished"),
                    button("delete", True),
                ],
                className="actions",
            ),
        ],
        className="run",
        key=run.id,
    )


def register(app: Dash, queue: Queue) -> None:
    workspace = queue.workspace

    @app.callback(
        Output("run-list", "children"),
        Output("runs-shown", "data"),
        Input("runs-poll", "n_intervals"),
        Input("runs-changed", "data"),
        State("runs-shown", "data"),
    )
    def list_runs(_tick: int, _changed: Any, shown: str | None) -> tuple[list[Any], str]:
        runs, problems = workspace.scan()
        statuses = [queue.status(run) for run in runs]
        if (state := repr(([run.id for run in runs], statuses, problems))) == shown:
            raise PreventUpdate
        rows: list[Any] = [
            *map(_row, runs, statuses),
            *(html.P(problem, className="error") for problem in problems),
        ]
        return rows or [
            html.P("No runs yet. Start one here, or bring your own with gpgm import.", className="muted")
        ], state

    @app.callback(
        [Output(forms.field_id("run", key), "value") for key in _PRESET],
        Input(forms.field_id("run", "treatment"), "value"),
        prevent_initial_call=True,
    )
    def apply_preset(treatment: str) -> list[str]:
        return [str(TREATMENTS[treatment][key]) for key in _PRESET]

    @app.callback(
        Output("form-message", "children"),
        Output("runs-changed", "data"),
        Input("start", "n_clicks"),
        State("run-name", "value"),
        State(forms.field_id("run", ALL), "value"),
        prevent_initial_call=True,
    )
    def start(clicks: int, name: str | None, _values: list[Any]) -> tuple[Any, Any]:
        try:
            run = create_evolved(workspace, (name or "").strip() or None, forms.values_of(ctx.states_list[1]))
        except (GpgmError, OSError) as error:
            return html.Span(describe(error), className="error"), no_update
        queue.submit(run)
        verb = " is already finished." if queue.status(run).state == "finished" else " has been started."
        return [html.A(run.name, href=explorer_address(run.name)), verb], ["start", clicks]

    @app.callback(
        Output("confirm-delete", "message"),
        Output("confirm-delete", "displayed"),
        Output("doomed", "data"),
        Output("runs-changed", "data", allow_duplicate=True),
        Input({"action": ALL, "run": ALL}, "n_clicks_timestamp"),
        prevent_initial_call=True,
    )
    def act(_clicks: list[int | None]) -> tuple[Any, ...]:
        if not ctx.triggered_id or not ctx.triggered[0]["value"]:  # the list was only redrawn
            raise PreventUpdate
        run, action = workspace.run(ctx.triggered_id["run"]), ctx.triggered_id["action"]
        if action == "delete":
            return (
                f"Delete “{run.name}” and all of its generations? This cannot be undone.",
                True,
                run.id,
                no_update,
            )
        (queue.cancel if action == "cancel" else queue.submit)(run)
        return no_update, no_update, no_update, ctx.triggered[0]["value"]

    @app.callback(
        Output("runs-changed", "data", allow_duplicate=True),
        Input("confirm-delete", "submit_n_clicks"),
        State("doomed", "data"),
        prevent_initial_call=True,
    )
    def delete(_clicks: int, doomed: str) -> str:
        for run in workspace.runs():
            if run.id == doomed:
                queue.delete(run)
        return doomed
