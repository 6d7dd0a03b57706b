"""A study's curves: those of its runs as a whole, and those that sum up their networks."""

import os
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from gpgm_core.errors import counted
from gpgm_core.figures.study_curves import STUDY_CURVES
from gpgm_core.jobs.queue import Queue
from gpgm_core.measures import ADDED_COLUMNS
from gpgm_core.viewing import kept, studies
from gpgm_core.viewing.view import View
from gpgm_core.workspace.measuring import lacks_records
from gpgm_core.workspace.study import Study

from .. import browser, downloads
from ..components import figure_card, heading, legend, plot
from ..exhibits import exhibit_card
from ..state import Options, study_view

_UPPER = ("edge-quantity", "fitness")
_BY_TYPE = "edge-types"  # This figure is drawn once for each edge type.
_BY_POSITION = "node-degrees"
_MEASURED = [column.curve for column in ADDED_COLUMNS]
_POLL_MS = 2000


def layout() -> list[Any]:
    """Return the first two curves, and places for the others, which are built after them."""
    return [
        html.Div([_card(what) for what in _UPPER], className="curves"),
        html.Div(id="lower", className="curves"),  # assets/staleness.js knows this id.
        html.Div(id="measured"),
        dcc.Interval(id="measuring-poll", interval=_POLL_MS, disabled=True),
    ]


def network_layout() -> html.Div:
    """Return the place for the curves that go below the consensus networks."""
    return html.Div(id="network-curves")  # assets/staleness.js knows this id.


def _lower_curves(study: Study) -> list[html.Section]:
    shown_elsewhere = (*_UPPER, _BY_TYPE, _BY_POSITION, *_MEASURED)
    cards = [_card(what) for what in STUDY_CURVES if what not in shown_elsewhere]
    return [*_kept_cards(study), *cards]


def _network_curves(study: Study, view: View) -> list[html.Div | html.Section]:
    by_position = html.Div(_card(_BY_POSITION), className="curves")
    edge_types = studies.edge_types(study, view)
    if not edge_types:
        return [by_position]
    panels = html.Div([_type_panel(edge_type) for edge_type in edge_types], className="types")
    shared_legend = legend(f"type-{edge_types[0]}")
    by_type = html.Section([panels, shared_legend], className="card")
    return [html.Div(by_type, className="curves"), by_position]


def _type_panel(edge_type: str) -> html.Div:
    name = f"type-{edge_type}"
    export = downloads.menu(_BY_TYPE, catalogue="study", combine=edge_type)
    figure = plot(name, "curve timed", _BY_TYPE, combine=edge_type)
    return html.Div([heading(html.H3(id=f"{name}-title"), export), figure])


def _kept_cards(study: Study) -> list[html.Section]:
    """Users name these columns, so the plots' ids have numbers instead."""
    return [
        exhibit_card(what, "curve timed", of="study", name=f"{what}-{number}", column=column)
        for number, column in enumerate(kept.names_of(study), 1)
        for what in ("kept", "median-kept")
    ]


def _measured_curves() -> html.Div:
    return html.Div([_card(what) for what in _MEASURED], className="curves")


def _count_unmeasured(study: Study) -> int:
    """Count the runs that lack records. In a read-only workspace, figures compute their own."""
    if not os.access(study.folder, os.W_OK):
        return 0
    return sum(lacks_records(slot.run) for slot in study.finished)


def _waiting_note(unmeasured: int) -> html.P:
    titles = ", ".join(column.title.lower() for column in ADDED_COLUMNS)
    text = f"These curves appear once {counted(unmeasured, 'more run')} can be measured: {titles}."
    return html.P(text, className="card muted")


def _card(what: str) -> html.Section:
    # A timed curve has the study's steps along its x axis, and so gets a cursor.
    class_name = "curve" if what == _BY_POSITION else "curve timed"
    return figure_card(plot(what, class_name), downloads.menu(what, catalogue="study"))


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("lower", "children"),
        Output("network-curves", "children"),
        Input("settled", "data"),
        State("view", "data"),
        State("lower", "children"),
    )
    def show_lower(step: int | None, options: Options, already_shown: Any) -> Any:
        if step is None or already_shown:
            return no_update
        study, view = study_view(queue.workspace, options)
        return _lower_curves(study), _network_curves(study, view)

    @app.callback(
        Output("measured", "children"),
        Output("measuring-poll", "disabled"),
        Input("lower", "children"),
        Input("measuring-poll", "n_intervals"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def show_measured(_lower: Any, tick: int | None, options: Options) -> tuple[Any, bool]:
        """Runs that an earlier version stored are measured in the background first."""
        study, _view = study_view(queue.workspace, options)
        unmeasured = _count_unmeasured(study)
        if not unmeasured:
            return _measured_curves(), True
        if not tick and queue.status(study).finished:
            queue.requeue(study, workers=None)
        return _waiting_note(unmeasured), False

    browser.call_on_change(app, "redraw", Input("lower", "children"), Input("measured", "children"))
