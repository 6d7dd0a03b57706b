"""The card with each treatment's best fitness and size, as a paper would print them."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from gpgm_core.errors import GpgmError
from gpgm_core.exports.outcome_tables import compact
from gpgm_core.viewing.outcomes import about_outcomes, outcomes
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

from .. import controls, downloads, wording
from ..components import heading, table
from ..state import Options, study_view
from .tabs import TABS


def layout(study: Study) -> html.Section:
    target = dcc.Input(id="outcomes-target", placeholder="none", debounce=0.4)
    baselines: Any = [
        {"value": label, "label": f"Against {label}"} for label in study.manifest.labels
    ]
    baseline = dcc.Dropdown(
        baselines, id="outcomes-baseline", placeholder="Baseline", searchable=False
    )
    top = heading(
        html.H2("Outcomes of the whole runs"),
        html.Label([html.Span("Target fitness", className="muted"), target], className="target"),
        controls.labelled("Baseline treatment", baseline),
        html.Div(_menu({}), id="outcomes-menu"),
    )
    return html.Section([top, html.Div(id="outcomes")], className="card outcomes")


def _menu(options: dict[str, str]) -> html.Details:
    return downloads.menu("outcomes", catalogue="study", **options)


def _contents(study: Study, view: View) -> list[Any]:
    found = outcomes(study, view)
    columns = compact(found, view)
    rows = [html.Tr([html.Td(cell) for cell in row]) for row in zip(*columns.values(), strict=True)]
    cautions = [html.P(caution) for caution in found.cautions]
    return [*cautions, table(list(columns), rows), html.Small(about_outcomes(found, view))]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("outcomes", "children"),
        Output("outcomes-menu", "children"),
        Input("outcomes-target", "value"),
        Input("outcomes-baseline", "value"),
        Input("view", "data"),
        State("setup", "data"),
    )
    def show(
        target: str | None, baseline: str | None, options: Options | None, setup: Options
    ) -> tuple[Any, html.Details]:
        TABS.require_open("tests", options)
        study, _view = study_view(workspace, (options or {}) | {"snapshot": setup["snapshot"]})
        fields = {"target": target, "baseline": baseline}
        chosen = {name: text for name, text in fields.items() if text}
        try:
            contents = _contents(study, View.of(**chosen))
        except GpgmError as error:
            contents = [html.P(wording.explain(error), className="error")]
        return contents, _menu(chosen)
