"""The card that compares one building block's share between treatments.

Counting reads every generation of every run. So each call counts for only a moment, and asks to
be called again.
"""

from typing import Any

from dash import Dash, Input, Output, dcc, html, no_update

from gpgm_core.errors import GpgmError, counted
from gpgm_core.exhibits.blocks import BLOCK_OPTIONS
from gpgm_core.viewing import studies, study_blocks
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

from .. import block_fields, browser, downloads
from ..components import heading, legend, plot
from ..state import Options, study_view
from ..wording import explain
from .pair_table import ABOUT_TESTS, pair_table
from .tabs import TABS

_SECONDS_AT_A_TIME = 1
_PAUSE_MS = 100
_CURVE_OPTIONS = ("study", "average", "singles", "align")
_INVITATION = (
    "Type a subtree to compare its share between the treatments. "
    "A run's page lists the blocks that spread in it."
)
_CAUTION = "Spreading is no proof of use, since drift spreads blocks too."


def layout(options: Options) -> html.Section:
    top = heading(
        html.H2("Building blocks"),
        *block_fields.tools(options),
        downloads.menu("blocks", "Export curves", "study"),
        downloads.menu("block-differences", "Export tests", "study"),
    )
    again = dcc.Interval(id="block-counting", interval=_PAUSE_MS, disabled=True)
    parts = [top, block_fields.complaint(), html.Div(id="block-comparison"), again]
    return html.Section(parts, className="card blocks")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("block-comparison", "children"),
        Output("block-counting", "disabled"),
        Input("settled", "data"),
        Input("view", "data"),
        Input("block-counting", "n_intervals"),
    )
    def show(step: int | None, options: Options | None, _tick: int | None) -> Any:
        """Return the card's contents, and whether the counting may rest."""
        if step is None or options is None or not TABS.is_open("blocks", options):
            return no_update, True
        study, view = study_view(workspace, options | {"generation": step})
        if view.block is None:
            return html.P(_INVITATION, className="muted"), True
        try:
            done = study_blocks.count_for(_SECONDS_AT_A_TIME, study, view)
            if done == len(study.finished):
                return _comparison(study, view, options), True
        except GpgmError as error:
            return html.P(explain(error), className="error"), True
        progress = f"Counted in {done:,} of {counted(len(study.finished), 'run')}…"
        return html.P(progress, className="muted"), False

    browser.call_on_change(app, "redraw", Input("block-comparison", "children"))


def _comparison(study: Study, view: View, options: Options) -> html.Div:
    """The plot keeps to the block that has been counted, and does not follow the view's."""
    tests, cautions = study_blocks.differences(study, view)
    step = studies.step_name(studies.ensemble(study, view), view)
    numbers = [
        html.H3(f"Differences at {step}"),
        *(html.P(caution) for caution in cautions),
        pair_table(tests),
        html.Small(ABOUT_TESTS.format(subject="block")),
        html.Small(_CAUTION),
    ]
    block = {name: options[name] for name in BLOCK_OPTIONS if name in options}
    curves = [
        html.H3(id="blocks-title"),
        plot("blocks", "curve timed", "blocks", _CURVE_OPTIONS, **block),
        legend("blocks"),
    ]
    return html.Div([html.Div(numbers), html.Div(curves)], className="block-panels")
