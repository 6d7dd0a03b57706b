"""The curves under the network."""

from typing import Any

from dash import Dash, Input, Output, html

from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.marks import Figure
from gpgm_core.figures.on_screen import to_plotly
from gpgm_core.trees.ancestry import EDGE_TYPES
from gpgm_core.workspace.store import Workspace

from ..components import graph, legend
from . import controls, downloads
from .state import Options, view_at

_SHOWN = [name for name in CURVES if name not in ("symbols", "edge-history")]  # those belong to a selection
_BY_GENERATION = [name for name in _SHOWN if name != "node-degrees"]


def card(name: str, *extra: Any) -> list[Any]:
    heading = html.Div([html.H2(id=f"{name}-title"), *extra, downloads.menu(name)], className="heading")
    plot = graph(name, "curve" if name == "node-degrees" else "curve timed", displayModeBar=False)
    return [heading, plot, html.Div(id=f"{name}-legend", className="legend")]


def outputs(name: str) -> list[Output]:
    return [Output(name, "figure"), Output(f"{name}-title", "children"), Output(f"{name}-legend", "children")]


def contents(figure: Figure) -> list[Any]:
    return [to_plotly(figure), figure.title, legend(figure.legend)]


def layout() -> html.Div:
    choices = html.Div([controls.switch(kind, "combine", kind) for kind in EDGE_TYPES], className="sheet stay")
    combine = html.Details([html.Summary("Combine"), choices], className="menu")
    cards = [card(name, *[combine] * (name == "edge-types")) for name in _SHOWN]
    return html.Div([html.Section(parts, className="card") for parts in cards], className="curves")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback([output for name in _BY_GENERATION for output in outputs(name)], Input("filters", "data"))
    def draw_curves(filters: Options | None) -> list[Any]:
        run, view = view_at(workspace, filters, filters["generation"] if filters else None)
        return [part for name in _BY_GENERATION for part in contents(CURVES[name](run, view))]

    @app.callback(outputs("node-degrees"), Input("filters", "data"), Input("settled", "data"))
    def draw_degrees(filters: Options | None, generation: int | None) -> list[Any]:
        return contents(CURVES["node-degrees"](*view_at(workspace, filters, generation)))
