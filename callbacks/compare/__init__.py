"""The compare page: a study's treatments side by side.

The browser keeps its view (see ../browser.py).
"""

from contextlib import suppress
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from gpgm_core.analysis.ensemble import Ensemble
from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing import studies
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

from .. import browser, controls, derived_runs, downloads, glossary
from ..addresses import read_address
from ..components import pop_up_menu, progress
from ..state import Options, study_view, with_chosen_edges
from . import blocks, curves, differences, networks, outcomes
from .tabs import TABS

_POLL_MS = 2000
_NO_STUDIES = "This workspace has no studies yet. Start one on the runs page."
_WAITING = "The comparison appears when the first run is finished."


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [study.name for study in queue.workspace.studies()]
    options, notes = read_address(query, "study", names, _NO_STUDIES)
    options = TABS.with_tab(with_chosen_edges(options))
    study, view = study_view(queue.workspace, options)
    status = queue.status(study)
    finished_runs = len(study.finished)
    about = study.manifest.describe()
    toolbar = controls.toolbar_start(study, names, about, status, "study-status")
    polling = [
        dcc.Store(id="stage", data=finished_runs),
        dcc.Interval(id="study-poll", interval=_POLL_MS, disabled=status.finished),
    ]
    if not finished_runs:
        waiting = html.P(_WAITING, className="card muted")
        parts = [html.Div(toolbar, className="toolbar"), waiting, *polling]
        return html.Div(parts, className="study")

    runs = studies.ensemble(study, view)
    toolbar += [derived_runs.menu(), glossary.layout(), downloads.study_menu()]
    limits = [html.P(limit, className="warning") for limit in studies.twin_limits(study)]
    parts = [
        html.Div(toolbar, className="toolbar"),
        browser.address_notes(notes),
        controls.transport(view, runs.unit),
        html.Div([TABS.row(), _tools(runs, view)], className="questions"),
        TABS.panel("curves", curves.layout()),
        TABS.panel("networks", [networks.layout(study, view), curves.network_layout()]),
        TABS.panel("tests", [*differences.layout(view), outcomes.layout(study)]),
        TABS.panel("blocks", [blocks.layout(options)]),
        *limits,
        *_stores(study, runs, options),
        *polling,
    ]
    return html.Div(parts, className="explorer study", key=browser.fresh_key())


def _tools(runs: Ensemble, view: View) -> html.Div:
    """Return the controls that apply to every tab."""
    alignments = {
        "generation": f"By {runs.members[0].unit}",
        "best-fitness": "By best fitness",
        "median-fitness": "By median fitness",
    }
    switches = [
        controls.switch("Medians", "average", "median", "Medians across runs, instead of means"),
        controls.switch("Single runs", "singles", "true", "Draw each run. Click one to open it"),
    ]
    tools = [
        controls.edges(view),
        controls.choice("align", alignments, view.align),
        pop_up_menu("Display", switches),
    ]
    return html.Div(tools, className="tools")


def _stores(study: Study, runs: Ensemble, options: Options) -> list[Any]:
    """Return the browser's stores, which also tell it how to set the slider up for this study."""
    return browser.stores(
        options,
        runs.steps,
        runs.unit,
        start=runs.steps[runs.index(None)],
        marks=[f"{level:.2g}" for level in runs.levels],
        finished=len(study.finished),
        snapshot=study.take_snapshot(),
    )


def register(app: Dash, queue: Queue) -> None:
    _read_newest_study(queue.workspace)
    blocks.register(app, queue.workspace)
    curves.register(app, queue)
    differences.register(app, queue.workspace)
    outcomes.register(app, queue.workspace)

    @app.callback(
        Output("study-status", "children"),
        Output("study-poll", "disabled"),
        Input("study-poll", "n_intervals"),
        State("study", "value"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def poll(_tick: int, name: str, shown_runs: int) -> tuple[Any, bool]:
        study = queue.workspace.find_study(name)
        if study is None:
            return html.Span("This study has been deleted.", className="error"), True
        status = queue.status(study)
        new_runs = len(study.finished) - shown_runs
        if new_runs and not shown_runs:
            browser.reopen()
        report = html.Div([progress(status), _reload_link(new_runs)], className="progress")
        return report, status.finished


def _reload_link(new_runs: int) -> html.A:
    """Offer to show the runs that have finished since the page was built."""
    noun = "runs" if new_runs > 1 else "run"
    return html.A(f"Show {new_runs} more {noun}", href="", hidden=new_runs <= 0)


def _read_newest_study(workspace: Workspace) -> None:
    """Fill the cache with the newest study, so that the first visit need not wait for it."""
    with suppress(GpgmError, OSError):
        newest_first = workspace.studies()
        if newest_first:
            studies.ensemble(newest_first[0], View())
