"""The tests between treatments, with each run's value and the curve of what is tested."""

import math
from typing import Any, NamedTuple

from dash import Dash, Input, Output, State, html, no_update

from gpgm_core.measures import COMPARED
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import kept, studies
from gpgm_core.viewing.view import FILTERS, View
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

from .. import browser, controls, downloads
from ..components import NO_VALUE, address_of, attributes, definitions, figure_card, heading, plot
from ..exhibits import exhibit_plot
from ..state import Options, study_view
from .pair_table import ABOUT_TESTS, number_text, pair_table
from .tabs import TABS

_ABOUT_THIN_LINES = "The test counts the chosen edges, which are the thin lines below."
_ABOUT_VALUES = "Each run's value. Click one to open the run."


class _RunValue(NamedTuple):
    name: str
    treatment: str
    value: float  # It is NaN if the run has none at this step.
    generation: float  # This is the run's own at this step, or NaN if it does not reach it.


def layout(view: View) -> list[Any]:
    top = heading(
        html.H2(id="differences-title"),
        controls.choice("measure", _measure_labels(view, []), view.measure),
        downloads.menu("differences", catalogue="study"),
    )
    about = html.Small(ABOUT_TESTS.format(subject="measure"))
    tests = html.Div([html.Div(id="differences"), about])
    panels = html.Div([tests, html.Div(id="members")], className="panels")
    return [
        html.Section([top, panels], className="card"),
        html.Div(id="tested-card", className="curves"),
    ]


def _tested_curve(study: Study, measure: str) -> html.Div:
    """Return a plot of the measure over all steps."""
    of_kept = studies.kept_measure(study, measure)
    if of_kept:
        what = "kept" if of_kept.statistic == "best" else "median-kept"
        return exhibit_plot(what, "curve timed", "study", "tested", column=of_kept.column)
    if measure in COMPARED:
        return plot("tested", "curve timed", COMPARED[measure].curve)
    return plot("tested", "curve timed", "edge-types", combine=measure)


def _measure_labels(view: View, kept_columns: list[str]) -> dict[str, str]:
    """The view's own measure is always among them, or the chooser would drop it."""
    labels = {name: column.title for name, column in COMPARED.items()}
    for measure in kept.measures_of(kept_columns):
        labels[measure.name] = measure.title
    for edge_type in EDGE_TYPES:
        if edge_type != "fitness":
            labels[edge_type] = f"Ratio of {edge_type}"
    labels.setdefault(view.measure, view.measure)
    return labels


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("measure", "options"),
        Input("measure", "id"),
        State("opened", "data"),
        State("setup", "data"),
        prevent_initial_call=False,
    )
    def offer_kept_columns(_chooser: str, options: Options, setup: Options) -> list[dict[str, str]]:
        study, view = study_view(workspace, options | {"snapshot": setup["snapshot"]})
        labels = _measure_labels(view, kept.names_of(study))
        return [{"value": value, "label": label} for value, label in labels.items()]

    @app.callback(
        Output("tested-card", "children"),
        Input("measure", "value"),
        State("opened", "data"),
        State("setup", "data"),
        prevent_initial_call=False,
    )
    def show_curve(measure: str, options: Options, setup: Options) -> html.Section:
        study, _view = study_view(workspace, options | {"snapshot": setup["snapshot"]})
        return figure_card(_tested_curve(study, measure))

    browser.call_on_change(app, "redraw", Input("tested-card", "children"))

    @app.callback(
        Output("differences-title", "children"),
        Output("differences", "children"),
        Output("members", "children"),
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show(step: int | None, options: Options | None) -> Any:
        TABS.require_open("tests", options)
        if step is None or options is None:
            return no_update
        study, view = study_view(workspace, options | {"generation": step})
        ensemble = studies.ensemble(study, view)
        differences = studies.differences(study, view)
        cautions = [html.P(caution) for caution in differences.cautions]
        tests: list[Any] = [*cautions, pair_table(differences.table)]
        if view.measure == "edges" and view.edge_choice != view.but(edges="all").edge_choice:
            tests.append(html.Small(_ABOUT_THIN_LINES))

        link_options = {key: options[key] for key in FILTERS if key in options}
        links = _links_by_treatment(study, view, link_options)

        title = f"Differences at {studies.step_name(ensemble, view)}"
        if view.measure == "edges" or view.measure in EDGE_TYPES:
            title = view.titled(title)
        return title, tests, [html.Small(_ABOUT_VALUES), definitions(links)]


def _links_by_treatment(
    study: Study,
    view: View,
    link_options: Options,
) -> dict[str, list[html.A]]:
    """Return links to the finished runs of each treatment that has any, lowest value first."""
    runs = sorted(_run_values(study, view), key=_unknown_last)
    links = {}
    for treatment in study.manifest.labels:
        treated = [run for run in runs if run.treatment == treatment]
        if treated:
            links[treatment] = [_link(run, link_options) for run in treated]
    return links


def _run_values(study: Study, view: View) -> list[_RunValue]:
    """Return each finished run's value of the view's measure, at the view's step."""
    ensemble = studies.ensemble(study, view)
    step_index = ensemble.index(view.generation)
    values = studies.values_of(study, view, view.measure)[:, step_index]
    generations = ensemble.generations()[:, step_index]
    return [
        _RunValue(member.name, member.treatment, value, generation)
        for member, value, generation in zip(ensemble.members, values, generations, strict=True)
    ]


def _unknown_last(run: _RunValue) -> tuple[bool, float]:
    if math.isnan(run.value):
        return True, 0
    return False, run.value


def _link(run: _RunValue, link_options: Options) -> html.A:
    """Show a run's value, as a link to the generation that has this value, if there is one."""
    has_value = not math.isnan(run.value)
    if not math.isnan(run.generation):
        link_options = link_options | {"generation": int(run.generation)}
    return html.A(
        number_text(run.value, digits=3) if has_value else NO_VALUE,
        href=address_of(run=run.name, **link_options),
        title=run.name,
        **attributes(aria_label=run.name),
    )
