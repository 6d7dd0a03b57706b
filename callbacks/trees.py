"""The trees page: one sampling's chains, perhaps beside another's. It keeps its view as the explorer does."""

import secrets
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from gpgm_core.creating.samplings import other_sampler
from gpgm_core.creating.windows import windows_of
from gpgm_core.figures import chains
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

from . import controls, downloads
from .components import address_of, figure_card, plot, progress, table
from .state import with_subject

_COLUMNS = {
    "r_hat": (
        "R-hat",
        ".3f",
        "Above 1.05, the chains disagree about the log-likelihood or the size of the tree",
    ),
    "effective_size": ("Effective size", ",.0f", "How many independent trees the chains are worth"),
    "root_agreement": (
        "Root agreement",
        ".0%",
        "How far the two least alike chains overlap in the root's feature",
    ),
    "accepted": ("Accepted", ".0%", "Moves that were accepted, of which many give the same tree"),
    "changed": (
        "Tree changed",
        ".0%",
        "Iterations that ended in another tree, by a move or a trade with a hotter chain",
    ),
    "longest_stay": ("Longest stay", ",", "Most iterations in a row in one tree"),
    "best_log_likelihood": (
        "Best log-likelihood",
        ",.1f",
        "Of one tree. The average over trees predicts better",
    ),
    "mean_log_likelihood": ("Mean", ",.1f", "The mean log-likelihood after the burn-in"),
}


def _shown(queue: Queue, options: dict[str, Any]) -> list[Sampling]:
    return [
        queue.workspace.sampling(options[key]) for key in ("sampling", "versus") if options.get(key)
    ]


def _status(queue: Queue, shown: list[Sampling]) -> html.Div:
    return progress(
        queue.status(next((each for each in shown if not each.is_finished()), shown[0]))
    )


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [each.name for each in queue.workspace.samplings()]
    none = "This workspace has no sampled trees yet. Start some on the runs page, or with gpgm mcmc wine."
    options = with_subject(query, "sampling", names, none)
    shown, view = _shown(queue, options), View.among(options)
    sampling, ready = shown[0], all(each.is_finished() for each in shown)
    status = _status(queue, shown)
    toolbar = controls.subject(
        "sampling", names, sampling.name, sampling.describe(), status, "sampling-status"
    )
    stores = [
        dcc.Store(id="stage", data=options),
        dcc.Interval(id="sampling-poll", interval=1000, disabled=ready),
    ]
    if not ready:
        waiting = html.P(
            "The figures appear when the chains are finished. They go on if you leave.",
            className="card muted",
        )
        return html.Div(
            [html.Div(toolbar, className="toolbar"), waiting, *stores], className="compare"
        )
    numbers = list(range(1, sampling.manifest.recipe.chains.chains + 1))
    windows = [html.Button(f"Chain {number}", id={"chain": number}) for number in numbers]
    toolbar += [
        html.Button(
            "Beside the other sampler",
            id="other-sampler",
            hidden=len(shown) > 1,
            title="Run the other proposal too, and draw both",
        ),
        html.A("Show alone", href=address_of(sampling=sampling.name), hidden=len(shown) == 1),
        html.Details(
            [html.Summary("Open in the explorer"), html.Div(windows, className="sheet")],
            className="menu",
        ),
        downloads.sampling_menu(bool(sampling.summary().classes)),
    ]
    found = chains.diagnostics(sampling, view)
    header = [
        "Sampler",
        *(html.Th(title, title=meaning) for title, _, meaning in _COLUMNS.values()),
    ]
    rows = [
        html.Tr(
            [
                html.Th(label),
                *(
                    html.Td("–" if (value := found[key][at]) is None else format(value, form))
                    for key, (_, form, _) in _COLUMNS.items()
                ),
            ]
        )
        for at, label in enumerate(found["sampler"])
    ]
    warnings = [
        html.P(f"{label}: {text}", className="warning")
        for label, text in zip(found["sampler"], found["warning"], strict=True)
        if text
    ]
    return html.Div(
        [
            html.Div(toolbar, className="toolbar"),
            *warnings,
            html.Section(table(header, rows), className="card", id="diagnostics"),
            html.Div(list(map(_card, ("trajectory", "stays"))), className="curves"),
            _card("best-tree", "network"),
            html.Div(list(map(_card, ("tree-size", "feature-use"))), className="curves tall"),
            *controls.stores(options, [0]),
            *stores,
        ],
        className="explorer compare trees",
        key=secrets.token_hex(4),
    )


def _card(what: str, kind: str = "curve") -> html.Section:
    figure = plot("network" if kind == "network" else what, kind, what)
    return figure_card(figure, downloads.menu(what, catalogue="sampling"))


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("sampling-status", "children"),
        Input("sampling-poll", "n_intervals"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def poll(_tick: int, options: dict[str, Any] | None) -> Any:
        if options is None:  # the page is being loaded afresh
            return no_update
        if all(each.is_finished() for each in _shown(queue, options)):
            controls.reopen()
        return _status(queue, _shown(queue, options))

    @app.callback(
        Input("other-sampler", "n_clicks"),
        Input({"chain": ALL}, "n_clicks"),
        State("sampling", "value"),
        prevent_initial_call=True,
    )
    def start(other: int | None, windows: list[int | None], name: str) -> None:
        if not other and not any(windows):
            return
        sampling = queue.workspace.sampling(name)
        if ctx.triggered_id == "other-sampler":
            queue.submit(twin := other_sampler(sampling))
            controls.leave(address_of(sampling=name, versus=twin.name))
        else:
            queue.submit(run := windows_of(queue.workspace, None, sampling, dict(ctx.triggered_id)))
            controls.leave(address_of(run=run.name))
