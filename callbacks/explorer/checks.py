"""The jobs that check the generation on screen: a bound on its score, its edges' stability, and its predictions."""

from collections.abc import Callable
from typing import Any

from dash import (
    ClientsideFunction,
    Dash,
    Input,
    Output,
    State,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)

from gpgm_core.analysis.checks import FOLDS, RESAMPLES
from gpgm_core.jobs.tasks import Task, Tasks
from gpgm_core.networks.network import verdict
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import controls, downloads
from ..components import table

SECONDS = 30
_SCORES = {"bdeu": "BDeu", "bic": "BIC", "qnml": "qNML"}


def _job(kind: str, label: str, hint: str) -> list[Any]:
    button = html.Button(label, id=kind, title=hint, disabled=True)
    return [
        html.Span(id=f"{kind}-state", className="muted"),
        button,
        dcc.Interval(id=f"{kind}-poll", interval=700, disabled=True),
    ]


def layout() -> html.Div:
    parts = [
        html.Span(id="certify-result", className="muted"),
        *_job(
            "certify",
            "Certify",
            f"Score every parent set, then spend up to {SECONDS} s on an upper bound for this score",
        ),
        *_job(
            "stability",
            "Bootstrap",
            f"Learn this network again from {RESAMPLES} resamples, to see which edges return",
        ),
        html.Span(id="stability-result", hidden=True),
        controls.switch(
            "Stability",
            "stability",
            "true",
            "Draw each edge as wide as it is stable, once bootstrapped",
        ),
        dcc.Store(id="bootstrapped"),
    ]
    return html.Div(parts, className="certify")


def held_out() -> html.Section:
    button = _job(
        "held-out",
        "Cross-validate",
        f"Learn from {FOLDS - 1} parts in {FOLDS} of this generation, and predict the rest",
    )
    return html.Section(
        [
            html.Div(
                [html.H2("Is the network worth having?"), *button, downloads.menu("held-out")],
                className="heading",
            ),
            html.Div(id="held-out-result"),
        ],
        className="card",
    )


def _score(run: Run, generation: int) -> tuple[bool, Any]:
    result, bound = run.result(generation), run.bound(generation)
    remark = (
        ", screened" * result.screened if bound is None else f", {verdict(result.score, bound)}"
    )
    return (
        bound is not None,
        f"{_SCORES[run.manifest.recipe.learning.score]} {result.score:,.1f}{remark}",
    )


def _predictions(run: Run, generation: int) -> tuple[bool, Any]:
    if (found := run.check("held-out", generation)) is None:
        return False, html.P(
            "Compare its predictions of unseen programs with those of two simpler models.",
            className="muted",
        )
    rows: dict[str, list[Any]] = {}
    for among, bits, error in zip(found["among"], found["bits"], found["error"], strict=True):
        best = bits == max(
            other
            for each, other in zip(found["among"], found["bits"], strict=True)
            if each == among
        )
        rows.setdefault(among, [html.Th(among)]).append(
            html.Td(f"{bits:.2f} ± {error:.2f}", className="best" * best)
        )
    about = f"Log-likelihood in {run.outline.unit} {generation}, in bits per program. Nearer to 0 is better."
    about += " Individuals include clones of what was learned from."
    return True, [
        table(["Held out", *dict.fromkeys(found["model"])], map(html.Tr, rows.values())),
        html.Small(about if rows else "There are too few programs."),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)
    app.clientside_callback(
        ClientsideFunction("explorer", "showStability"),
        Input("bootstrapped", "data"),
        prevent_initial_call=True,
    )

    def watch(kind: str, outcome: Callable[[Run, int], tuple[bool, Any]], **arguments: Any) -> None:
        """``outcome`` says whether the job is done for a generation, and gives what to show."""

        @app.callback(
            Output(f"{kind}-result", "children"),
            Output(f"{kind}-state", "children"),
            Output(kind, "disabled"),
            Output(f"{kind}-poll", "disabled"),
            Input(kind, "n_clicks"),
            Input(f"{kind}-poll", "n_intervals"),
            Input("settled", "data"),
            State("run", "value"),
        )
        def follow(_clicks: int, tick: int, generation: int | None, name: str) -> Any:
            if generation is None:
                return no_update
            run = workspace.run(name)
            task = Task.on(run, kind, generation=generation, **arguments)
            if f"{kind}.n_clicks" in ctx.triggered_prop_ids:
                tasks.start(task)
            (running, error, share), (done, shown) = tasks.progress(task), outcome(run, generation)
            if (
                done
                and kind == "stability"
                and f"{kind}-poll.n_intervals" in ctx.triggered_prop_ids
            ):
                set_props("bootstrapped", {"data": tick})
            state = "working…" + f" {share:.0%}" * bool(share) if running and not done else error
            return shown, state, running or done, done or not running

    watch("certify", _score, seconds=SECONDS)
    watch(
        "stability", lambda run, generation: (run.check("stability", generation) is not None, None)
    )
    watch("held-out", _predictions)
