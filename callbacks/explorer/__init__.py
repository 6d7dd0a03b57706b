"""The explorer: one run, generation by generation.

The browser keeps its view (see ../browser.py).
"""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing import selection
from gpgm_core.workspace.run import Run

from .. import browser, controls, derived_runs, downloads, glossary, wording
from ..addresses import read_address
from ..components import progress
from ..descriptions import description_of
from ..state import run_view, with_chosen_edges
from . import (
    blocks,
    checks,
    curves,
    descent,
    details,
    findings,
    networks,
    programs,
    whole_program,
)
from .tabs import TABS, Tab

_POLL_MS = 1000
_PROVISIONAL = (
    "The positions will be chosen, and every network learned on them, once all {unit}s are there."
)


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [run.name for run in queue.workspace.runs()]
    options, notes = read_address(query, "run", names, "This workspace has no runs yet.")
    options = TABS.with_tab(with_chosen_edges(options))
    run, view = run_view(queue.workspace, options)
    timeline = run.finished()
    status = queue.status(run)
    if view.generation not in timeline:  # The address may have kept it from another run.
        view = view.but(generation=None)
    if timeline:  # An address that names what the run lacks is refused here, once.
        selection.check(run, view)

    toolbar = [
        *controls.toolbar_start(run, names, description_of(run), status, "status"),
        derived_runs.menu(),
        glossary.layout(),
        downloads.main_menu(),
    ]
    network_card = networks.layout(names, options, view, status, run.outline.unit)
    overview = [
        findings.layout(run, names, options),
        curves.edge_quantity(),
        whole_program.best_card(run),
    ]
    questions = {
        Tab.CURVES: [curves.layout(run)],
        Tab.PROGRAMS: [
            *blocks.layout(run, options),
            programs.layout(),
            *whole_program.front_cards(run),
        ],
        Tab.DESCENT: descent.layout(run, options),
        Tab.CHECKS: [curves.model_layout(checks.cards(), run.outline.unit)],
    }
    parts = [
        html.Div(toolbar, className="toolbar"),
        browser.address_notes(notes),
        *_warnings(run),
        html.Div([network_card, details.layout()], className="stage"),
        controls.transport(view, run.outline.unit, with_loop=False),
        html.Div(overview, className="curves overview"),
        whole_program.layout(),
        TABS.row(),
        *(TABS.panel(tab, cards) for tab, cards in questions.items()),
        *browser.stores(options, timeline, run.outline.unit),
        dcc.Store(id="stage", data=_stage_of(run)),
        dcc.Interval(id="poll", interval=_POLL_MS, disabled=status.finished),
    ]
    return html.Div(parts, className="explorer one-run", key=browser.fresh_key())


def _warnings(run: Run) -> list[html.P]:
    warnings = [wording.stored_warning(warning) for warning in run.outline.warnings]
    if not run.settled:
        warnings.append(_PROVISIONAL.format(unit=run.outline.unit))
    return [html.P(warning, className="warning") for warning in warnings]


def _stage_of(run: Run) -> dict[str, Any]:
    """Return what fixes a run's positions. When this changes, the page must be built again."""
    return {"id": run.id, "settled": run.settled}


def register(app: Dash, queue: Queue) -> None:
    for part in (blocks, checks, descent, details, programs, whole_program):
        part.register(app, queue.workspace)
    findings.register(app, queue)

    @app.callback(
        Output("status", "children"),
        Output("timeline", "data"),
        Output("poll", "disabled"),
        Input("poll", "n_intervals"),
        State("run", "value"),
        State("timeline", "data"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def poll(
        _tick: int,
        name: str,
        shown_timeline: list[int],
        shown_stage: dict[str, Any] | None,
    ) -> tuple[Any, Any, bool]:
        run = queue.workspace.find(name)
        if run is None:
            return html.Span("This run has been deleted.", className="error"), no_update, True
        status = queue.status(run)
        timeline = run.finished()
        if _stage_of(run) != shown_stage:
            # Its positions have changed. The page stays until there is a network on the new ones.
            if timeline:
                browser.reopen()
            return progress(status), no_update, False
        new_timeline = no_update if timeline == shown_timeline else timeline
        return progress(status), new_timeline, status.finished
