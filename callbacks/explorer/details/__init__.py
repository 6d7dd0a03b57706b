"""The panel beside the network, about the chosen position or edge."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace

from ...components import heading, legend, plot, view_button
from ...state import Options, view_at
from .edge import edge_panel, history_id, history_in_words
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

    @app.callback(
        Output(history_id(ALL), "children"),
        Input("timeline", "data"),
        State("run", "value"),
        prevent_initial_call=True,
    )
    def extend_history(_timeline: list[int], name: str) -> list[str]:
        """Only this line grows with a live run. Building the panel again would take its focus."""
        run = workspace.run(name)
        lines = []
        for output in ctx.outputs_list:
            view = View.of(edge=output["id"]["history_of"])
            lines.append(history_in_words(run, selection.pair_of(run, view)))
        return lines
