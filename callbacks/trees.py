"""The trees page: one sampling's chains, perhaps beside another's.

The browser keeps its view (see browser.py).
"""

from typing import Any, NamedTuple

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from gpgm_core.analysis.tables import Columns
from gpgm_core.creating.samplings import other_sampler
from gpgm_core.creating.windows import windows_of
from gpgm_core.figures import chains
from gpgm_core.jobs.queue import Queue
from gpgm_core.jobs.status import Status
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

from . import browser, controls, downloads
from .components import NO_VALUE, address_of, figure_card, plot, pop_up_menu, progress, table
from .state import Options, opening_options

_POLL_MS = 1000
_NO_SAMPLINGS = (
    "This workspace has no sampled trees yet. Start some on the runs page, or with gpgm mcmc wine."
)
_WAITING = "The figures appear when the chains are finished. They go on if you leave."


class _Diagnostic(NamedTuple):
    """A column in the table of diagnostics."""

    title: str
    number_format: str
    meaning: str


_DIAGNOSTICS = {
    "r_hat": _Diagnostic(
        "R-hat",
        ".3f",
        "Above 1.05, the chains disagree about the log-likelihood or the size of the tree",
    ),
    "effective_size": _Diagnostic(
        "Effective size",
        ",.0f",
        "How many independent trees the chains are worth",
    ),
    "root_agreement": _Diagnostic(
        "Root agreement",
        ".0%",
        "How far the two least alike chains overlap in the root's feature",
    ),
    "accepted": _Diagnostic(
        "Accepted",
        ".0%",
        "Moves that were accepted, of which many give the same tree",
    ),
    "changed": _Diagnostic(
        "Tree changed",
        ".0%",
        "Iterations that ended in another tree, by a move or a trade with a hotter chain",
    ),
    "longest_stay": _Diagnostic(
        "Longest stay",
        ",",
        "Most iterations in a row in one tree",
    ),
    "best_log_likelihood": _Diagnostic(
        "Best log-likelihood",
        ",.1f",
        "Of one tree. The average over trees predicts better",
    ),
    "mean_log_likelihood": _Diagnostic(
        "Mean",
        ",.1f",
        "The mean log-likelihood after the burn-in",
    ),
}


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [sampling.name for sampling in queue.workspace.samplings()]
    options = opening_options(query, "sampling", names, _NO_SAMPLINGS)
    shown = _shown(queue, options)
    sampling = shown[0]
    ready = _all_finished(shown)
    status = _status(queue, shown)
    about = sampling.describe()
    toolbar = controls.toolbar_start(sampling, names, about, status, "sampling-status")
    polling = [
        dcc.Store(id="stage", data=options),
        dcc.Interval(id="sampling-poll", interval=_POLL_MS, disabled=ready),
    ]
    if not ready:
        waiting = html.P(_WAITING, className="card muted")
        parts = [html.Div(toolbar, className="toolbar"), waiting, *polling]
        return html.Div(parts, className="compare")

    toolbar += _tools(sampling, is_alone=len(shown) == 1)
    diagnostics = chains.diagnostics(sampling, View.among(options))
    best_tree = plot("network", "network", "best-tree")
    parts = [
        html.Div(toolbar, className="toolbar"),
        *_warnings(diagnostics),
        html.Section(_diagnostics_table(diagnostics), className="card", id="diagnostics"),
        html.Div([_curve("trajectory"), _curve("stays")], className="curves"),
        figure_card(best_tree, downloads.menu("best-tree", catalogue="sampling")),
        html.Div([_curve("tree-size"), _curve("feature-use")], className="curves tall"),
        *browser.stores(options, timeline=[0]),  # There is nothing to play, so one step will do.
        *polling,
    ]
    return html.Div(parts, className="explorer compare trees", key=browser.fresh_key())


def _shown(queue: Queue, options: Options) -> list[Sampling]:
    """Return the page's sampling, followed by the one that is set beside it, if any."""
    names = [options.get("sampling"), options.get("versus")]
    return [queue.workspace.sampling(name) for name in names if name]


def _all_finished(samplings: list[Sampling]) -> bool:
    return all(sampling.is_finished() for sampling in samplings)


def _status(queue: Queue, shown: list[Sampling]) -> Status:
    """Return the status of the first unfinished sampling, or else of the page's own."""
    for sampling in shown:
        if not sampling.is_finished():
            return queue.status(sampling)
    return queue.status(shown[0])


def _tools(sampling: Sampling, is_alone: bool) -> list[Any]:
    """Return the part of the toolbar that needs finished chains."""
    add_other = html.Button(
        "Beside the other sampler",
        id="other-sampler",
        hidden=not is_alone,
        title="Run the other proposal too, and draw both",
    )
    show_alone = html.A("Show alone", href=address_of(sampling=sampling.name), hidden=is_alone)
    chain_count = sampling.manifest.recipe.chains.chains
    chain_buttons = [
        html.Button(f"Chain {number}", id={"chain": number}) for number in range(1, chain_count + 1)
    ]
    classifies = bool(sampling.summary().classes)
    return [
        add_other,
        show_alone,
        pop_up_menu("Open in the explorer", chain_buttons),
        downloads.sampling_menu(classifies),
    ]


def _warnings(diagnostics: Columns) -> list[html.P]:
    paragraphs = []
    for sampler, warning in zip(diagnostics["sampler"], diagnostics["warning"], strict=True):
        if warning:
            paragraphs.append(html.P(f"{sampler}: {warning}", className="warning"))
    return paragraphs


def _diagnostics_table(diagnostics: Columns) -> html.Div:
    titles = [html.Th(column.title, title=column.meaning) for column in _DIAGNOSTICS.values()]
    rows = []
    for row, sampler in enumerate(diagnostics["sampler"]):
        cells: list[Any] = [html.Th(sampler)]
        for key, column in _DIAGNOSTICS.items():
            value = diagnostics[key][row]
            text = NO_VALUE if value is None else format(value, column.number_format)
            cells.append(html.Td(text))
        rows.append(html.Tr(cells))
    return table(["Sampler", *titles], rows)


def _curve(what: str) -> html.Section:
    return figure_card(plot(what, "curve"), downloads.menu(what, catalogue="sampling"))


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("sampling-status", "children"),
        Input("sampling-poll", "n_intervals"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def poll(_tick: int, options: Options | None) -> Any:
        if options is None:  # The page is being loaded afresh.
            return no_update
        shown = _shown(queue, options)
        if _all_finished(shown):
            browser.reopen()
        return progress(_status(queue, shown))

    @app.callback(
        Input("other-sampler", "n_clicks"),
        Input({"chain": ALL}, "n_clicks"),
        State("sampling", "value"),
        prevent_initial_call=True,
    )
    def start(other_clicks: int | None, chain_clicks: list[int | None], name: str) -> None:
        if not other_clicks and not any(chain_clicks):
            return
        sampling = queue.workspace.sampling(name)
        if ctx.triggered_id == "other-sampler":
            _open_beside_other_sampler(queue, sampling)
        else:
            _open_chain(queue, sampling, ctx.triggered_id["chain"])


def _open_beside_other_sampler(queue: Queue, sampling: Sampling) -> None:
    other = other_sampler(sampling)
    queue.submit(other)
    browser.leave(address_of(sampling=sampling.name, versus=other.name))


def _open_chain(queue: Queue, sampling: Sampling, chain: int) -> None:
    """Make a run of one chain's windows, and go to it in the explorer."""
    run = windows_of(queue.workspace, None, sampling, {"chain": chain})
    queue.submit(run)
    browser.leave(address_of(run=run.name))
