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
from gpgm_core.mcmc.diagnostics import LEAST_AGREEMENT, LEAST_EFFECTIVE, MOST_R_HAT
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling

from . import browser, controls, downloads
from .addresses import read_address
from .components import (
    NO_VALUE,
    address_of,
    figure_card,
    heading,
    legend,
    plot,
    pop_up_menu,
    progress,
    table,
)
from .descriptions import description_of
from .resuming import resume_jobs
from .state import Options
from .wording import for_page

_POLL_MS = 1000
_NO_SAMPLINGS = (
    "This workspace has no sampled trees yet. Start some under Sample trees on the runs page."
)
_WAITING = "The figures appear when the chains are finished. They go on if you leave."
_STOPPED = "The chains stopped before they were finished. Resume goes on from where they were."
_MOST_DECIMALS = 12


class _Diagnostic(NamedTuple):
    """A column in the table of diagnostics. A value on the wrong side of ``limit`` is warned of."""

    title: str
    decimals: int
    meaning: str
    limit: float | None = None
    is_share: bool = False

    def text(self, value: float | None) -> str:
        """Write a value, with more decimals if it would otherwise look like the limit."""
        if value is None:
            return NO_VALUE
        kind = "%" if self.is_share else "f"
        for decimals in range(self.decimals, _MOST_DECIMALS):
            spec = f",.{decimals}{kind}"
            text = format(value, spec)
            if self.limit is None or value == self.limit or text != format(self.limit, spec):
                break
        return text


_DIAGNOSTICS = {
    "r_hat": _Diagnostic(
        "R-hat",
        3,
        "Above 1.05, the chains disagree about the log-likelihood or the size of the tree",
        MOST_R_HAT,
    ),
    "effective_size": _Diagnostic(
        "Effective size",
        0,
        "How many independent trees the chains are worth",
        LEAST_EFFECTIVE,
    ),
    "root_agreement": _Diagnostic(
        "Root agreement",
        0,
        "How far the two least alike chains overlap in the root's feature",
        LEAST_AGREEMENT,
        is_share=True,
    ),
    "accepted": _Diagnostic(
        "Accepted",
        0,
        "Moves that were accepted, of which many give the same tree",
        is_share=True,
    ),
    "changed": _Diagnostic(
        "Tree changed",
        0,
        "Iterations that ended in another tree, by a move or a trade with a hotter chain",
        is_share=True,
    ),
    "longest_stay": _Diagnostic(
        "Longest stay",
        0,
        "Most iterations in a row in one tree",
    ),
    "best_log_likelihood": _Diagnostic(
        "Best log-likelihood",
        1,
        "Of one tree. The average over trees predicts better",
    ),
    "mean_log_likelihood": _Diagnostic(
        "Mean",
        1,
        "The mean log-likelihood after the burn-in",
    ),
}


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [sampling.name for sampling in queue.workspace.samplings()]
    options, notes = read_address(query, "sampling", names, _NO_SAMPLINGS)
    shown = _shown(queue, options)
    sampling = shown[0]
    ready = _all_finished(shown)
    status = _status(queue, shown)
    about = description_of(sampling)
    toolbar = controls.toolbar_start(sampling, names, about, status, "sampling-status")
    polling = [
        dcc.Store(id="stage", data=options),
        dcc.Interval(id="sampling-poll", interval=_POLL_MS, disabled=ready),
    ]
    if not ready:
        toolbar.append(html.Button("Resume", id="resume-sampling", hidden=status.active))
        waiting = html.P(_outlook(status), id="sampling-outlook", className="card muted")
        parts = [html.Div(toolbar, className="toolbar"), waiting, *polling]
        return html.Div(parts, className="trees")

    view = View.among(options)
    sides = chains.labelled(sampling, view)
    toolbar += _tools(sampling, sides)
    diagnostics = chains.diagnostics(sampling, view)
    parts = [
        html.Div(toolbar, className="toolbar"),
        browser.address_notes(notes),
        *_warnings(diagnostics),
        html.Section(_diagnostics_table(diagnostics), className="card", id="diagnostics"),
        html.Div([_curve("trajectory"), _curve("stays")], className="curves"),
        html.Div([_curve("tree-size"), _curve("feature-use")], className="curves tall"),
        *_best_trees(list(sides.values())),
        *browser.stores(options, timeline=[0]),  # There is nothing to play, so one step will do.
        *polling,
    ]
    return html.Div(parts, className="explorer trees", key=browser.fresh_key())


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


def _outlook(status: Status) -> str:
    return _WAITING if status.active or status.finished else _STOPPED


def _tools(sampling: Sampling, sides: dict[str, Sampling]) -> list[Any]:
    """Return the part of the toolbar that needs finished chains."""
    is_alone = len(sides) == 1
    add_other = html.Button(
        "Beside the other sampler",
        id="other-sampler",
        hidden=not is_alone,
        title="Run the other proposal too, and draw both",
    )
    show_alone = html.A("Show alone", href=address_of(sampling=sampling.name), hidden=is_alone)
    chain_buttons = []
    for label, side in sides.items():
        whose = "" if is_alone else f" of {label}"
        for number in range(1, side.manifest.recipe.chains.chains + 1):
            identity = {"chain": number, "of": side.name}
            chain_buttons.append(html.Button(f"Chain {number}{whose}", id=identity))
    return [
        add_other,
        show_alone,
        pop_up_menu("Open in the explorer", chain_buttons),
        downloads.sampling_menu(sides),
    ]


def _warnings(diagnostics: Columns) -> list[html.P]:
    paragraphs = []
    for sampler, warning in zip(diagnostics["sampler"], diagnostics["warning"], strict=True):
        if warning:
            paragraphs.append(html.P(f"{sampler}: {for_page(warning)}", className="warning"))
    return paragraphs


def _diagnostics_table(diagnostics: Columns) -> html.Div:
    titles = [html.Th(column.title, title=column.meaning) for column in _DIAGNOSTICS.values()]
    rows = []
    for row, sampler in enumerate(diagnostics["sampler"]):
        cells: list[Any] = [html.Th(sampler)]
        for key, column in _DIAGNOSTICS.items():
            cells.append(html.Td(column.text(diagnostics[key][row])))
        rows.append(html.Tr(cells))
    return table(["Sampler", *titles], rows)


def _curve(what: str) -> html.Section:
    return figure_card(plot(what, "curve"), downloads.menu(what, catalogue="sampling"))


def _best_trees(shown: list[Sampling]) -> list[html.Section]:
    cards = [_best_tree("network")]
    if len(shown) > 1:
        own, other = shown
        cards.append(_best_tree("other-network", sampling=other.name, versus=own.name))
    return cards


def _best_tree(name: str, **options: str) -> html.Section:
    """Return a card that grows with its tree. The legend is on top, since a tree can be long."""
    menu = downloads.menu("best-tree", "Export", "sampling", **options)
    parts = [
        heading(html.H2(id=f"{name}-title"), menu),
        legend(name),
        plot(name, "network", "best-tree", (), **options),
    ]
    return html.Section(parts, className="card best-tree-card")


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("sampling-status", "children"),
        Output("sampling-outlook", "children"),
        Output("resume-sampling", "hidden"),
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
        status = _status(queue, shown)
        return progress(status), _outlook(status), status.active or status.finished

    @app.callback(
        Input("resume-sampling", "n_clicks"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def resume(clicks: int | None, options: Options | None) -> None:
        if clicks and options:
            stopped = [each for each in _shown(queue, options) if _is_stopped(queue, each)]
            resume_jobs(queue, stopped)

    @app.callback(
        Input("other-sampler", "n_clicks"),
        Input({"chain": ALL, "of": ALL}, "n_clicks"),
        State("sampling", "value"),
        prevent_initial_call=True,
    )
    def start(other_clicks: int | None, chain_clicks: list[int | None], name: str) -> None:
        if not other_clicks and not any(chain_clicks):
            return
        if ctx.triggered_id == "other-sampler":
            _open_beside_other_sampler(queue, queue.workspace.sampling(name))
        else:
            sampling = queue.workspace.sampling(ctx.triggered_id["of"])
            _open_chain(queue, sampling, ctx.triggered_id["chain"])


def _is_stopped(queue: Queue, sampling: Sampling) -> bool:
    return not sampling.is_finished() and not queue.status(sampling).active


def _open_beside_other_sampler(queue: Queue, sampling: Sampling) -> None:
    other = other_sampler(sampling)
    queue.submit(other)
    browser.leave(address_of(sampling=sampling.name, versus=other.name))


def _open_chain(queue: Queue, sampling: Sampling, chain: int) -> None:
    """Make a run of one chain's windows, and go to it in the explorer."""
    run = windows_of(queue.workspace, None, sampling, {"chain": chain})
    queue.submit(run)
    browser.leave(address_of(run=run.name))
