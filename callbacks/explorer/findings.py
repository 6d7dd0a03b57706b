"""The card that says what the twins show, and offers a control run to draw beside the curves."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from gpgm_core.creating.controls import can_have_control, create_control
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing.findings import about_generation
from gpgm_core.workspace.run import Run

from .. import browser, controls
from ..components import progress
from ..state import Options, view_at

_POLL_MS = 1500
_ABOUT_DRIFT = (
    "Run the same settings with selection on random numbers, and draw its curves dotted. "
    "What it shows too is due to ancestry"
)


def layout(run: Run, names: list[str], options: Options) -> html.Section:
    """Return the card. ``names`` are the workspace's runs."""
    others = [name for name in names if name != run.name]
    chooser = dcc.Dropdown(others, options.get("control"), id="control", placeholder="No control")
    lacks_control = not can_have_control(run)
    start = html.Button("Drift control", id="drift", title=_ABOUT_DRIFT, hidden=lacks_control)
    tools = [
        html.Div(id="control-status"),
        controls.switch("Hide inert", "hide_inert", "true", "Do not shade the inert positions"),
        start,
        controls.labelled("Run to draw dotted beside the curves", chooser),
    ]
    parts = [
        html.P(id="findings"),
        html.Div(tools, className="heading"),
        dcc.Interval(id="control-poll", interval=_POLL_MS, disabled=True),
        dcc.Store(id="control-progress"),
    ]
    return html.Section(parts, className="card findings")


def register(app: Dash, queue: Queue) -> None:
    workspace = queue.workspace

    @app.callback(Output("findings", "children"), Input("settled", "data"), State("view", "data"))
    def show(generation: int | None, options: Options | None) -> list[Any]:
        run, view = view_at(workspace, options, generation)
        result = run.result(view.generation)
        title = html.Strong(f"{run.outline.title(result.generation)}. ")
        return [title, " ".join(about_generation(run, result))]

    @app.callback(
        Input("drift", "n_clicks"),
        State("run", "value"),
        State("control", "options"),
        prevent_initial_call=True,
    )
    def start_control(_clicks: int, name: str, choices: list[str]) -> None:
        control = create_control(workspace.run(name))
        queue.submit(control)
        choices = list(dict.fromkeys([control.name, *choices]))
        set_props("control", {"options": choices, "value": control.name})

    @app.callback(
        Output("control-status", "children"),
        Output("control-progress", "data"),
        Output("control-poll", "disabled"),
        Input("control", "value"),
        Input("control-poll", "n_intervals"),
        State("control-progress", "data"),
    )
    def follow_control(name: str | None, _tick: int, shown: int | None) -> tuple[Any, Any, bool]:
        control = workspace.find(name) if name else None
        if control is None:
            return None, no_update, True
        status = queue.status(control)
        done = no_update if status.done == shown else status.done
        return None if status.finished else progress(status), done, not status.active

    browser.call_on_change(app, "extendControl", Input("control-progress", "data"))
