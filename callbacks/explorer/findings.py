"""The card that says what the run shows, and offers a control run to draw beside the curves."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from gpgm_core.creating.controls import can_have_control, create_control
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing import blocks
from gpgm_core.viewing.findings import main_findings, remarks
from gpgm_core.viewing.sentences import Evidence, Finding
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

from .. import browser, controls
from ..components import attributes, heading, progress
from ..state import Options, view_at
from .tabs import Tab

_POLL_MS = 1500
_COUNTING_SECONDS = 1.0  # Blocks are counted for this long at a time,
_COUNTING_PAUSE_MS = 100  # with this pause between.
# These would keep some of the edges that a finding counts out of the network.
_NO_FILTERS = dict.fromkeys(("hide", "min_strength", "beyond_shape", "program", "given", "zoom"))
_ABOUT_DRIFT = (
    "Run the same settings with selection on random numbers, and draw its curves dotted. "
    "What it shows too is due to ancestry"
)


def layout(run: Run, names: list[str], options: Options) -> html.Section:
    """Return the card. ``names`` are the workspace's runs."""
    others = [name for name in names if name != run.name]
    chooser = dcc.Dropdown(
        others, options.get("control"), id="control", placeholder="No control run"
    )
    lacks_control = not can_have_control(run)
    start = html.Button("Drift control", id="drift", title=_ABOUT_DRIFT, hidden=lacks_control)
    top = [
        html.H2("Findings"),
        html.Div(id="control-status"),
        start,
        controls.labelled("Run to draw dotted beside the curves", chooser),
    ]
    first_words = (
        "Reading the run…" if run.finished() else f"No {run.outline.unit} is finished yet."
    )
    parts = [
        heading(*top),
        html.Div(html.P(first_words, className="waiting"), id="findings"),
        html.P("The findings return when the slider rests.", className="while-stale"),
        dcc.Store(id="findings-shown"),
        # It ticks only when asked. assets/dash_requests.js knows it by the output max_intervals.
        dcc.Interval(id="findings-poll", interval=_COUNTING_PAUSE_MS, max_intervals=0),
        dcc.Interval(id="control-poll", interval=_POLL_MS, disabled=True),
        dcc.Store(id="control-progress"),
    ]
    return html.Section(parts, className="card findings")


def _sentences(run: Run, view: View, has_blocks: bool) -> html.Div:
    """Return the findings. That on blocks is left out until they have been counted."""
    result = run.result(view.generation)
    items = [_item(finding) for finding in main_findings(run, view, with_spread=has_blocks)]
    if not has_blocks:
        items.insert(0, html.Li("Counting the blocks that have spread…", className="waiting"))
    as_of = f"As of {run.outline.unit} {result.generation}."
    footnote = html.Small(" ".join([as_of, *remarks(run, result)]))
    return html.Div([html.Ul(items), footnote])


def _item(finding: Finding) -> html.Li:
    headline: list[Any] = [finding.headline]
    if finding.code:
        before, code, after = finding.headline.partition(finding.code)
        headline = [before, html.Code(code), after]
    return html.Li([html.Strong(headline), finding.detail, " ", _link(finding.evidence)])


def _link(evidence: Evidence) -> html.Button:
    """Return a button that sets the view, and brings the evidence's figure into sight."""
    changes: dict[str, Any]
    if evidence.figure == "network":
        # A block's shares would take the place of the symbols that the edges join.
        changes = _NO_FILTERS | {"block": None} | evidence.options
    elif evidence.figure == "blocks":
        changes = {"tab": Tab.PROGRAMS, "page": None, "block": None} | evidence.options
    else:
        changes = {"tab": Tab.CURVES} | evidence.options
    generation = str(changes.pop("generation", ""))
    for_script = attributes(
        data_view=changes, data_evidence=evidence.figure, data_move_to=generation
    )
    return html.Button(evidence.label, className="link", **for_script)


def register(app: Dash, queue: Queue) -> None:
    workspace = queue.workspace

    @app.callback(
        Output("findings", "children"),
        Output("findings-shown", "data"),
        Output("findings-poll", "max_intervals"),
        Input("settled", "data"),
        Input("view", "data"),
        Input("findings-poll", "n_intervals"),
        State("findings-shown", "data"),
    )
    def show(
        generation: int | None, options: Options | None, ticks: int | None, shown: Options | None
    ) -> tuple[Any, Any, Any]:
        run, view = view_at(workspace, options, generation)
        has_blocks = blocks.count_for_leader(run, view, _COUNTING_SECONDS)
        basis = {
            "generation": generation,
            "commutative": view.commutative,
            "pool_constants": view.pool_constants,
            "has_blocks": has_blocks,
        }
        # To allow the poll one more tick is to ask for one more call, which goes on counting.
        allowed_ticks = no_update if has_blocks else (ticks or 0) + 1
        if basis == shown:
            return no_update, no_update, allowed_ticks
        return _sentences(run, view, has_blocks), basis, allowed_ticks

    @app.callback(
        Input("drift", "n_clicks"),
        State("run", "value"),
        State("control", "options"),
        prevent_initial_call=True,
    )
    def start_control(_clicks: int, name: str, choices: list[str]) -> None:
        control = create_control(workspace.run(name))
        queue.submit(control)
        choices = list(dict.fromkeys([control.name, *choices]))
        set_props("control", {"options": choices, "value": control.name})

    @app.callback(
        Output("control-status", "children"),
        Output("control-progress", "data"),
        Output("control-poll", "disabled"),
        Input("control", "value"),
        Input("control-poll", "n_intervals"),
        State("control-progress", "data"),
    )
    def follow_control(name: str | None, _tick: int, shown: int | None) -> tuple[Any, Any, bool]:
        control = workspace.find(name) if name else None
        if control is None:
            return None, no_update, True
        status = queue.status(control)
        done = no_update if status.done == shown else status.done
        return None if status.finished else progress(status), done, not status.active

    browser.call_on_change(app, "extendControl", Input("control-progress", "data"))
