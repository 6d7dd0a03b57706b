"""The compare page: a study's treatments side by side. It keeps its view as the explorer does (see explorer/)."""

import secrets
from contextlib import suppress
from typing import Any

import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from gpgm_core.errors import GpgmError
from gpgm_core.figures import study as figures
from gpgm_core.jobs.queue import Queue
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing.view import MEASURES, View
from gpgm_core.workspace.study import Study

from . import controls, downloads, glossary, views
from .components import address_of, attributes, figure_card, plot, progress, table, view_button
from .state import Options, study_view, with_subject

_ALIGNMENTS = {
    "generation": "By generation",
    "best-fitness": "By best fitness",
    "median-fitness": "By median fitness",
}
_TESTS = (
    "A12 is the chance that a run of the first treatment exceeds one of the second: 0.5 is no difference. "
    "p is Mann and Whitney's, with Holm's correction for these pairs, but not for your choice of measure and step."
)


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    names = [each.name for each in queue.workspace.studies()]
    none = "This workspace has no studies yet. Start one on the runs page, or with gpgm study."
    options = with_subject(query, "study", names, none)
    study, view = study_view(queue.workspace, options)
    status, finished = queue.status(study), len(study.finished)
    toolbar = controls.subject(
        "study", names, study.name, study.manifest.describe(), progress(status), "study-status"
    )
    watching = [
        dcc.Store(id="stage", data=finished),
        dcc.Interval(id="study-poll", interval=2000, disabled=status.state == "finished"),
    ]
    if not finished:
        waiting = html.P(
            "The comparison appears when the first run is finished.", className="card muted"
        )
        return html.Div(
            [html.Div(toolbar, className="toolbar"), waiting, *watching], className="compare"
        )
    runs = figures.ensemble(study, view)
    toolbar += [
        controls.switch("Medians", "average", "median", "Medians across runs, instead of means"),
        controls.switch(
            "Single runs", "singles", "true", "Also draw each run. Click one to open it"
        ),
        controls.beyond_shape(),
        controls.choice("align", _ALIGNMENTS, view.align),
        views.menu(),
        glossary.layout(),
        downloads.study_menu(),
    ]
    return html.Div(
        [
            html.Div(toolbar, className="toolbar"),
            html.Div(
                [_curve(name, name) for name in ("edge-quantity", "fitness")], className="curves"
            ),
            controls.transport(view),
            _networks(study, view),
            _numbers(view),
            html.Div(id="lower"),
            *controls.stores(
                options
                | {
                    "finished": finished,
                    "start": runs.steps[runs.index(None)],
                    "marks": [f"{level:.2g}" for level in runs.levels],
                },
                runs.steps,
            ),
            *watching,
        ],
        className="explorer compare",
        key=secrets.token_hex(4),
    )


def _curve(what: str, name: str, **own: str) -> html.Section:
    figure = plot(name, "curve" if what == "node-degrees" else "curve timed", what, **own)
    return figure_card(figure, downloads.menu(what, catalogue="study", **own))


def _networks(study: Study, view: View) -> html.Section:
    shares = {
        share: f"In ≥ {share:.0%} of runs" for share in (0.1, 0.3, 0.5, 0.7, 0.9, view.min_share)
    } | {0: "In any run"}
    heading = [
        html.H2("Consensus networks"),
        view_button("Reset zoom", "when-zoomed", zoom=None),
        controls.choice("min_share", dict(sorted(shares.items())), view.min_share),
        controls.strength(view),
        downloads.menu("network", catalogue="study"),
    ]
    panels = []
    for at, label in enumerate(figures.labels(study)):
        name = f"network-{at}" if at else "network"
        title = [
            html.H3(id=f"{name}-title"),
            downloads.menu("animation", "Animation", catalogue="study", treatment=label),
        ]
        panels.append(
            html.Div(
                [
                    html.Div(title, className="heading"),
                    plot(name, "network", "network", treatment=label),
                ]
            )
        )
    keys = [
        html.Div(id="types", className="legend"),
        html.Div(id="network-legend", className="legend"),
    ]
    return html.Section(
        [html.Div(heading, className="heading"), *keys, html.Div(panels, className="panels")],
        className="card",
    )


def _numbers(view: View) -> html.Section:
    measures = {name: title for name, (title, _) in MEASURES.items()} | {
        kind: f"Ratio of {kind}" for kind in EDGE_TYPES[:-1]
    }
    heading = [
        html.H2(id="differences-title"),
        controls.choice("measure", measures, view.measure),
        downloads.menu("differences", catalogue="study"),
    ]
    parts = [html.Div([html.Div(id="differences"), html.Small(_TESTS)]), html.Div(id="members")]
    return html.Section(
        [html.Div(heading, className="heading"), html.Div(parts, className="panels")],
        className="card",
    )


def _prepare(queue: Queue) -> None:
    """Read the newest study before the first visit needs it."""
    with suppress(GpgmError, OSError):
        for study in queue.workspace.studies()[:1]:
            figures.ensemble(study, View())


def register(app: Dash, queue: Queue) -> None:
    _prepare(queue)

    @app.callback(
        Output("lower", "children"),
        Input("settled", "data"),
        State("view", "data"),
        State("lower", "children"),
    )
    def show_lower(step: int | None, options: Options, shown: Any) -> Any:
        """The curves further down are built once the top of the page is drawn."""
        if step is None or shown:
            return no_update
        kinds = figures.kinds(*study_view(queue.workspace, options))
        others = [
            name
            for name in figures.CURVES
            if name not in ("edge-quantity", "fitness", "edge-types")
        ]
        return [
            html.Div(
                [_curve("edge-types", f"type-{kind}", combine=kind) for kind in kinds],
                className="curves small",
            ),
            html.Div([_curve(name, name) for name in others], className="curves"),
        ]

    app.clientside_callback(
        ClientsideFunction("explorer", "redraw"),
        Input("lower", "children"),
        prevent_initial_call=True,
    )

    @app.callback(
        [Output(name, "children") for name in ("differences-title", "differences", "members")],
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show_numbers(step: int | None, options: Options | None) -> Any:
        if step is None or options is None:
            return no_update
        study, view = study_view(queue.workspace, options | {"generation": step})
        runs, found = figures.ensemble(study, view), figures.differences(study, view)
        rows = [
            html.Tr(
                [
                    html.Td(cell)
                    for cell in (a, b, f"{x:.4g}", f"{y:.4g}", f"{effect:.2f}", f"{p:.2g}")
                ],
                className="significant" * (p < 0.05),
            )
            for a, b, x, y, effect, p in zip(
                *(
                    found[key]
                    for key in ("first", "second", "first_median", "second_median", "a12", "p_holm")
                ),
                strict=True,
            )
        ]
        tests = (
            table(["First", "Second", "First's median", "Second's", "A12", "p"], rows)
            if rows
            else html.P("A test needs two treatments.")
        )
        values = runs.values(view.measure)[:, runs.index(step)]
        dated = {} if runs.levels else {"generation": step}
        filters = {
            key: options[key] for key in ("hide", "min_strength", "beyond_shape") if key in options
        }
        links: dict[str, list[Any]] = {}
        for member, value in sorted(
            zip(runs.members, values.tolist(), strict=True),
            key=lambda pair: np.nan_to_num(pair[1], nan=np.inf),
        ):
            link = html.A(
                "–" if np.isnan(value) else f"{value:.3g}",
                href=address_of(run=member.name, **filters, **{} if np.isnan(value) else dated),
                title=member.name,
                **attributes(aria_label=member.name),
            )
            links.setdefault(member.treatment, []).append(link)
        listed = [
            part
            for label in figures.labels(study)
            if label in links
            for part in (html.Dt(label), html.Dd(links[label]))
        ]
        return (
            f"Differences at {figures.step_name(runs, view)}",
            tests,
            [html.Small("Each run's value. Click one to open the run."), html.Dl(listed)],
        )

    @app.callback(
        Output("study-status", "children"),
        Output("study-poll", "disabled"),
        Input("study-poll", "n_intervals"),
        State("study", "value"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def poll(_tick: int, name: str, shown: int) -> tuple[Any, bool]:
        if (study := queue.workspace.find_study(name)) is None:
            return html.Span("This study has been deleted.", className="error"), True
        status, more = queue.status(study), len(study.finished) - shown
        if more and not shown:
            controls.reopen()
        again = html.A(f"Show {more} more run{'s' * (more > 1)}", href="", hidden=more <= 0)
        return html.Div([progress(status), again], className="progress"), status.state == "finished"
