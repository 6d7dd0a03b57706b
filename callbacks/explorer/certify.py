"""The score of the generation on screen, and the button that bounds it."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from gpgm_core.jobs.tasks import Task, Tasks
from gpgm_core.networks.network import verdict
from gpgm_core.workspace.store import Workspace

SECONDS = 30
_SCORES = {"bdeu": "BDeu", "bic": "BIC", "qnml": "qNML"}


def layout() -> html.Div:
    hint = f"Score every parent set, then spend up to {SECONDS} s on an upper bound for this generation's score"
    return html.Div(
        [
            html.Span(id="verdict", className="muted"),
            html.Button("Certify", id="certify", title=hint, disabled=True),
            dcc.Interval(id="certify-poll", interval=700, disabled=True),
        ],
        className="certify",
    )


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)

    @app.callback(
        Output("verdict", "children"),
        Output("certify", "disabled"),
        Output("certify-poll", "disabled"),
        Input("certify", "n_clicks"),
        Input("certify-poll", "n_intervals"),
        Input("settled", "data"),
        State("run", "value"),
    )
    def certify(_clicks: int, _tick: int, generation: int | None, name: str) -> Any:
        if generation is None:
            return no_update
        run = workspace.run(name)
        task = Task.on(run, "certify", generation=generation, seconds=SECONDS)
        if "certify.n_clicks" in ctx.triggered_prop_ids:
            tasks.start(task)
        (running, error, _), result, bound = tasks.progress(task), run.result(generation), run.bound(generation)
        if running:
            remark = ", certifying…"
        elif bound is not None:
            remark = f", {verdict(result.score, bound)}"
        else:
            remark = f". {error}" if error else ", screened" * result.screened
        score = f"Generation {generation}: {_SCORES[run.manifest.recipe.learning.score]} {result.score:,.1f}"
        return score + remark, running or bound is not None, not running
