"""The measures that are computed on demand, for the generation on screen.

Each gets a button, and a card with its table. The bound and the stability are shown beside the
network instead, and the held-out likelihood has a table of its own.
"""

from collections.abc import Callable
from functools import partial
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

from gpgm_core.analysis.measure import Measure
from gpgm_core.jobs.tasks import Progress, Task, Tasks
from gpgm_core.measures import MEASURES, bounds, held_out, stability
from gpgm_core.networks.network import verdict
from gpgm_core.workspace.measuring import known_record
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import controls, downloads
from ..components import heading, table
from ..wording import for_page

Presenter = Callable[[Run, int, Any], Any]
"""Shows a generation's record, which is None until it has been computed."""

_SCORES = {"bdeu": "BDeu", "bic": "BIC", "qnml": "qNML"}
_POLL_MILLISECONDS = 700


def layout() -> html.Div:
    """Return the part of the Options menu that checks the network on screen."""
    certify_hint = (
        f"Score every parent set, then spend up to {bounds.SECONDS} s "
        "on an upper bound for this score"
    )
    bootstrap_hint = (
        f"Learn this network again from {stability.RESAMPLES} resamples, to see which edges return"
    )
    switch_hint = "Draw each edge as wide as it is stable, once bootstrapped"
    parts = [
        html.Span(id="bounds-result", className="muted"),
        *_starter(bounds.MEASURE, "Certify", certify_hint),
        *_starter(stability.MEASURE, "Bootstrap", bootstrap_hint),
        html.Span(id="stability-result", hidden=True),
        controls.switch("Stability", "stability", "true", switch_hint),
        dcc.Store(id="bootstrapped"),
    ]
    return html.Div(parts, className="certify")


def cards() -> list[html.Section]:
    folds = held_out.FOLDS
    hint = f"Learn from {folds - 1} parts in {folds} of these programs, and predict the rest"
    first = _card(held_out.MEASURE, "Is the network worth having?", "Cross-validate", hint)
    others = [
        _card(
            measure, for_page(measure.about).capitalize(), "Compute", "For the programs on screen"
        )
        for measure in _on_demand()
        if measure.name not in _PRESENTERS
    ]
    return [first, *others]


def _on_demand() -> list[Measure[Any]]:
    return [measure for measure in MEASURES.values() if measure.on_demand]


def _card(measure: Measure[Any], title: str, action: str, hint: str) -> html.Section:
    top = [html.H2(title), *_starter(measure, action, hint)]
    if measure.table:
        top.append(downloads.menu(measure.name))
    result = html.Div(id=f"{measure.name}-result")
    return html.Section([heading(*top), result], className="card")


def _starter(measure: Measure[Any], action: str, hint: str) -> list[Any]:
    """The button that starts a measure's task, with that task's progress."""
    return [
        html.Span(id=f"{measure.name}-state", className="muted"),
        html.Button(action, id=measure.name, title=hint, disabled=True),
        dcc.Interval(id=f"{measure.name}-poll", interval=_POLL_MILLISECONDS, disabled=True),
    ]


def _score(run: Run, generation: int, record: bounds.Bound | None) -> str:
    result = run.result(generation)
    score = f"{_SCORES[run.manifest.recipe.learning.score]} {result.score:,.1f}"
    if record:
        return f"{score}, {verdict(result.score, record.bound)}"
    return f"{score}, screened" if result.screened else score


def _predictions(run: Run, generation: int, record: held_out.HeldOut | None) -> Any:
    if record is None:
        invitation = "Compare its predictions of unseen programs with those of two simpler models."
        return html.P(invitation, className="muted")

    scores: dict[str, list[tuple[float, float]]] = {}
    for among, bits, error in zip(record.among, record.bits, record.error, strict=True):
        scores.setdefault(among, []).append((bits, error))
    rows = []
    for among, by_model in scores.items():
        best = max(bits for bits, _ in by_model)
        cells = [
            html.Td(f"{bits:.2f} ± {error:.2f}", className="best" if bits == best else "")
            for bits, error in by_model
        ]
        rows.append(html.Tr([html.Th(among), *cells]))

    about = (
        f"Log-likelihood in {run.outline.unit} {generation}, in bits per program. "
        "Nearer to 0 is better. Individuals include clones of what was learned from."
    )
    return [
        table(["Held out", *dict.fromkeys(record.model)], rows),
        html.Small(about if rows else "There are too few programs."),
    ]


def _plain_table(measure: Measure[Any], _run: Run, _generation: int, record: Any) -> Any:
    if record is None or measure.table is None:
        return None
    columns = measure.table(record)
    rows = zip(*columns.values(), strict=True)
    return table(list(columns), [html.Tr([_cell(value) for value in row]) for row in rows])


def _cell(value: Any) -> html.Td:
    return html.Td(f"{value:.4g}" if isinstance(value, float) else str(value))


_PRESENTERS: dict[str, Presenter] = {
    bounds.MEASURE.name: _score,
    stability.MEASURE.name: lambda *_: None,  # the edges' widths show it
    held_out.MEASURE.name: _predictions,
}


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)
    for measure in _on_demand():
        _follow(app, workspace, tasks, measure)
    app.clientside_callback(
        ClientsideFunction("explorer", "showStability"),
        Input("bootstrapped", "data"),
        prevent_initial_call=True,
    )


def _follow(app: Dash, workspace: Workspace, tasks: Tasks, measure: Measure[Any]) -> None:
    """Start a measure's task on a click, poll it while it runs, and show its record."""
    name = measure.name
    present = _PRESENTERS.get(name, partial(_plain_table, measure))

    @app.callback(
        Output(f"{name}-result", "children"),
        Output(f"{name}-state", "children"),
        Output(name, "disabled"),
        Output(f"{name}-poll", "disabled"),
        Input(name, "n_clicks"),
        Input(f"{name}-poll", "n_intervals"),
        Input("settled", "data"),
        State("run", "value"),
    )
    def follow(_clicks: int, tick: int, generation: int | None, run_name: str) -> Any:
        if generation is None:
            return no_update
        run = workspace.run(run_name)
        task = Task.measuring(run, measure, generation)
        if f"{name}.n_clicks" in ctx.triggered_prop_ids:
            tasks.start(task)

        progress = tasks.progress(task)
        record = known_record(run, measure, generation)
        is_done = record is not None and measure.satisfies(record, {})
        is_awaited = progress.running and not is_done
        just_done = is_done and f"{name}-poll.n_intervals" in ctx.triggered_prop_ids
        if just_done and measure is stability.MEASURE:
            set_props("bootstrapped", {"data": tick})

        state = _working(progress) if is_awaited else for_page(progress.error or "")
        cannot_start = progress.running or is_done
        return present(run, generation, record), state, cannot_start, not is_awaited


def _working(progress: Progress) -> str:
    return f"working… {progress.share:.0%}" if progress.share else "working…"
