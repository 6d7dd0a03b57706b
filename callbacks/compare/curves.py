"""A study's curves: two at the top of the page, and the others at its foot."""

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
from ..components import figure_card, plot
from ..exhibits import exhibit_card
from ..state import Options, study_view

_UPPER = ("edge-quantity", "fitness")
_BY_TYPE = "edge-types"  # This figure is drawn once for each edge type.
_MEASURED = [column.curve for column in ADDED_COLUMNS]
_POLL_MS = 2000


def upper_layout() -> html.Div:
    return html.Div([_card(what, what) for what in _UPPER], className="curves")


def lower_layout() -> list[Any]:
    """Return the places for the other curves, which are built once the top of the page is drawn."""
    return [
        html.Div(id="lower"),
        html.Div(id="measured"),
        dcc.Interval(id="measuring-poll", interval=_POLL_MS, disabled=True),
    ]


def _lower_curves(study: Study, view: View) -> list[html.Div]:
    type_cards = [
        _card(_BY_TYPE, f"type-{edge_type}", combine=edge_type)
        for edge_type in studies.edge_types(study, view)
    ]
    shown_elsewhere = (*_UPPER, _BY_TYPE, *_MEASURED)
    other_cards = [_card(what, what) for what in STUDY_CURVES if what not in shown_elsewhere]
    groups = [
        html.Div(type_cards, className="curves small"),
        html.Div(other_cards, className="curves"),
    ]
    kept_cards = _kept_cards(study)
    if kept_cards:
        groups.insert(0, html.Div(kept_cards, className="curves"))
    return groups


def _kept_cards(study: Study) -> list[html.Section]:
    """Users name these columns, so the plots' ids have numbers instead."""
    return [
        exhibit_card(what, "curve timed", of="study", name=f"{what}-{number}", column=column)
        for number, column in enumerate(kept.names_of(study), 1)
        for what in ("kept", "median-kept")
    ]


def _measured_curves() -> html.Div:
    return html.Div([_card(what, what) for what in _MEASURED], className="curves")


def _count_unmeasured(study: Study) -> int:
    """Count the runs that lack records. In a read-only workspace, figures compute their own."""
    if not os.access(study.folder, os.W_OK):
        return 0
    return sum(lacks_records(slot.run) for slot in study.finished)


def _waiting_note(unmeasured: int) -> html.P:
    titles = ", ".join(column.title.lower() for column in ADDED_COLUMNS)
    text = f"These curves appear once {counted(unmeasured, 'more run')} can be measured: {titles}."
    return html.P(text, className="card muted")


def _card(what: str, name: str, **options: str) -> html.Section:
    # A timed curve has the study's steps along its x axis, and so gets a cursor.
    class_name = "curve" if what == "node-degrees" else "curve timed"
    figure = plot(name, class_name, what, **options)
    return figure_card(figure, downloads.menu(what, catalogue="study", **options))


def register(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("lower", "children"),
        Input("settled", "data"),
        State("view", "data"),
        State("lower", "children"),
    )
    def show_lower(step: int | None, options: Options, already_shown: Any) -> Any:
        if step is None or already_shown:
            return no_update
        study, view = study_view(queue.workspace, options)
        return _lower_curves(study, view)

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
