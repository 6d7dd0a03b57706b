"""The explorer: one run, generation by generation.

The browser owns the view (assets/view.js). It fetches figures and files itself, and tells callbacks of it
through stores:

    view      the run and all the options as the address spells them, without the generation
    settled   the generation, once the slider has rested on it
    timeline  the finished generations
"""

import secrets
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing import selection

from .. import controls, downloads, glossary, views
from ..components import progress
from ..state import read_view, with_subject
from . import checks, curves, details, networks, programs

_PROVISIONAL = "The positions will be chosen, and every network learned on them, once all generations are there."


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [each.name for each in queue.workspace.runs()]
    options = with_subject(query, "run", names, "This workspace has no runs yet.")
    run, view = read_view(queue.workspace, options)
    timeline, status = run.finished(), queue.status(run)
    if view.generation not in timeline:  # as when it is kept from another run
        view = view.model_copy(update={"generation": None})
    if timeline:  # an address that names what the run lacks is refused here, once
        selection.check(run, view)
    warnings = [*run.outline.warnings, *[_PROVISIONAL] * (not run.settled)]
    toolbar = [
        *controls.subject("run", names, run.name, run.describe(), progress(status), "status"),
        views.menu(),
        glossary.layout(),
        downloads.main_menu(),
    ]
    return html.Div(
        [
            html.Div(toolbar, className="toolbar"),
            *(html.P(warning, className="warning") for warning in warnings),
            html.Div(
                [networks.layout(names, options, view, not timeline), details.layout()],
                className="stage",
            ),
            controls.transport(view),
            curves.layout(),
            curves.model_layout(checks.held_out()),
            programs.layout(),
            *controls.stores(options, timeline),
            dcc.Store(id="stage", data=[run.id, run.settled]),
            dcc.Interval(id="poll", interval=1000, disabled=status.state == "finished"),
        ],
        className="explorer",
        key=secrets.token_hex(4),  # going Back builds the page afresh
    )


def register(app: Dash, queue: Queue) -> None:
    for part in (checks, details, programs):
        part.register(app, queue.workspace)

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
    def poll(_tick: int, name: str, timeline: list[int], stage: list[Any]) -> tuple[Any, Any, bool]:
        if (run := queue.workspace.find(name)) is None:
            return html.Span("This run has been deleted.", className="error"), no_update, True
        if [run.id, run.settled] != stage and run.finished():
            controls.reopen()
        if [run.id, run.settled] != stage:  # its positions have changed under the page
            return progress(queue.status(run)), no_update, False
        status, finished = queue.status(run), run.finished()
        return (
            progress(status),
            no_update if finished == timeline else finished,
            status.state == "finished",
        )
