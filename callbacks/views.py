"""The menu of other views of the same programs. Each is a run or a study of its own, made on first use."""

from typing import Any

from dash import ALL, Dash, Input, State, ctx, html
from dash.exceptions import PreventUpdate

from gpgm_core.creating.deriving import derive
from gpgm_core.jobs.queue import Queue

from .components import address_for
from .controls import leave
from .state import Options, subject_view

_VIEWS: dict[str, tuple[dict[str, Any], str]] = {
    "Each program once": ({"distinct": True}, "Clones no longer count as evidence"),
    "Best 10%": ({"best": 0.1}, "Only the fittest of each generation"),
    "Worst 10%": ({"worst": 0.1}, "Only the least fit of each generation"),
    "Fitness bands": (
        {"bands": 10},
        "All generations pooled, with the slider running from worst to best",
    ),
    "Fitness as a node": ({"fitness_classes": 4}, "Shows which positions bear on fitness"),
}


def menu() -> html.Details:
    buttons = [
        html.Button([name, html.Small(about)], id={"view": name}, className="example")
        for name, (_, about) in _VIEWS.items()
    ]
    remark = html.Small("Each learns new networks in the background, and is kept on the runs page.")
    return html.Details(
        [html.Summary("Views"), html.Div([*buttons, remark], className="sheet")], className="menu"
    )


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Input({"view": ALL}, "n_clicks"), State("view", "data"), prevent_initial_call=True
    )
    def open_view(clicks: list[int | None], options: Options) -> None:
        if not any(clicks):
            raise PreventUpdate
        job = derive(
            queue.workspace,
            None,
            [subject_view(queue.workspace, options)[0]],
            _VIEWS[ctx.triggered_id["view"]][0],
        )
        queue.submit(job)
        leave(address_for(job))
