"""The list of runs, with their live progress."""

from typing import Any
from urllib.parse import urlencode

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.jobs.status import Status
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

from ..components import attributes, link_to, progress


def layout() -> html.Section:
    return html.Section(
        [
            html.H2("Runs, studies and samplings"),
            html.Div(id="run-list"),
            dcc.Interval(id="runs-poll", interval=1000),
            *(dcc.Store(id=name) for name in ("runs-shown", "runs-changed", "asked", "doomed")),
            dcc.ConfirmDialog(id="confirm-delete"),
        ],
        className="card",
    )


def _row(run: Job, status: Status) -> html.Div:
    def button(action: str, shown: bool) -> html.Button:
        asks = attributes(data_action=action, data_run=run.id)  # for assets/runs.js
        return html.Button(action.title(), className=action, hidden=not shown, **asks)

    about = f"{run.describe()} · {run.created.astimezone():%Y-%m-%d %H:%M}"
    return html.Div(
        [
            html.Div([link_to(run), html.Small(about)], className="about"),
            progress(status),
            html.Div(
                [
                    button("cancel", status.state in ("queued", "running")),
                    button("resume", not status.active and status.state != "finished"),
                    html.A(
                        "Analyse again",
                        href="/runs?" + urlencode({"form": "analyse", "run": run.name}),
                        hidden=status.state != "finished" or not isinstance(run, Run),
                    ),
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

    def with_id(wanted: str) -> Job | None:
        return next((each for each in workspace.everything() if each.id == wanted), None)

    @app.callback(
        Output("run-list", "children"),
        Output("runs-shown", "data"),
        Input("runs-poll", "n_intervals"),
        Input("runs-changed", "data"),
        State("runs-shown", "data"),
    )
    def list_runs(_tick: int, _changed: Any, shown: str | None) -> tuple[list[Any], str]:
        found, problems = workspace.everything(), workspace.scan()[1]
        ids = {each.id for each in found}  # the runs that a study made are on its own page
        runs = [
            each
            for each in found
            if not (
                isinstance(each, Run) and each.manifest.member and each.manifest.member.study in ids
            )
        ]
        statuses = [queue.status(run) for run in runs]
        if (state := repr(([run.id for run in runs], statuses, problems))) == shown:
            raise PreventUpdate
        rows: list[Any] = [
            *map(_row, runs, statuses),
            *(html.P(problem, className="error") for problem in problems),
        ]
        return rows or [
            html.P("No runs yet. Start one here, or import your own.", className="muted")
        ], state

    @app.callback(
        Output("confirm-delete", "message"),
        Output("confirm-delete", "displayed"),
        Output("doomed", "data"),
        Output("runs-changed", "data", allow_duplicate=True),
        Input("asked", "data"),
        prevent_initial_call=True,
    )
    def act(asked: dict[str, Any] | None) -> tuple[Any, ...]:
        if asked is None:
            raise PreventUpdate
        action, run = asked["action"], with_id(asked["run"])
        if run is None:
            raise GpgmError("That has been deleted already.")
        if action == "delete":
            parts = (
                "the runs that it made" if isinstance(run, Study) else f"of its {run.progress_unit}"
            )
            return (
                f"Delete “{run.name}” and all {parts}? This cannot be undone.",
                True,
                run.id,
                no_update,
            )
        (queue.cancel if action == "cancel" else queue.submit)(run)
        return no_update, no_update, no_update, asked["at"]

    @app.callback(
        Output("runs-changed", "data", allow_duplicate=True),
        Input("confirm-delete", "submit_n_clicks"),
        State("doomed", "data"),
        prevent_initial_call=True,
    )
    def delete(_clicks: int, doomed: str) -> str:
        if run := with_id(doomed):
            queue.delete(run)
        return doomed
