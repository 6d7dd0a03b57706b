"""The panel beside the network, about the chosen position or edge."""

from typing import Any

from dash import Dash, Input, Output, html, no_update

from gpgm_core.workspace.store import Workspace

from ...components import heading, legend, plot, view_button
from ...state import Options, view_at
from .edge import edge_panel
from .position import position_panel


def layout() -> html.Aside:
    close = view_button("✕", "close", "Close (Escape)", position=None, edge=None)
    parts = [
        heading(html.H2(id="detail-name"), close),
        html.Div(id="detail-above"),
        plot("detail", "curve timed"),
        legend("detail"),
        html.Div(id="detail-below"),
    ]
    return html.Aside(parts, className="card details")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("detail-name", "children"),
        Output("detail-above", "children"),
        Output("detail-below", "children"),
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show(generation: int | None, options: Options | None) -> Any:
        run, view = view_at(workspace, options, generation)
        if view.edge:
            panel = edge_panel(run, run.result(generation), view)
        elif view.position is not None:
            panel = position_panel(run, run.result(generation), view)
        else:
            return no_update
        return panel.title, panel.above, panel.below
