"""The network on screen and, when comparing, its rival and their difference."""

from typing import Any

from dash import Dash, Input, Output, dcc, html, no_update

from gpgm_core.figures import comparison
from gpgm_core.figures.marks import Figure, Size
from gpgm_core.figures.network import STROKES, network_figure, type_counts, type_keys
from gpgm_core.figures.on_screen import to_plotly
from gpgm_core.figures.view import View
from gpgm_core.workspace.store import Workspace

from ..components import graph, key, legend
from . import certify, controls, downloads
from .state import Options, view_at

_TOOLS = {"doubleClick": False, "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]]}


def layout(names: list[str], options: dict[str, str], view: View) -> html.Section:
    chips = [
        controls.switch(key(kind, stroke), "hide", kind, "Hide or show this type", "key chip")
        for kind, stroke in STROKES.items()
    ]
    caption = html.H2("Waiting for the first generation…", id="caption")
    rival = [html.H2(id="rival-caption"), *controls.rival_inputs(names, options)]
    difference = [html.H2(id="difference-caption"), html.Div(id="difference-legend", className="legend")]
    return html.Section(
        [
            html.Div([caption, *controls.network_switches(view)], className="heading"),
            html.Div(chips, id="legend", className="legend"),
            html.Div(
                [
                    html.Div(graph("network", "network", **_TOOLS), className="left"),
                    html.Div(
                        [html.Div(rival, className="heading"), graph("rival", "network", **_TOOLS)], className="right"
                    ),
                    html.Div(
                        [
                            html.Div([*difference, downloads.menu("comparison")], className="heading"),
                            graph("difference", "network", **_TOOLS),
                        ],
                        className="below",
                    ),
                ],
                className="networks",
            ),
            html.Div([html.Div(id="scales", className="legend"), certify.layout()], className="footing"),
            dcc.Store(id="compared"),
        ],
        className="card",
    )


def _drawn(figure: Figure, size: Size, **meta: Any) -> dict[str, Any]:
    """A figure that tells the browser what it shows, and in what size its coordinates are."""
    drawn = to_plotly(figure)
    drawn["layout"] |= {"meta": {"size": size, **meta}, "uirevision": str((figure.x.limits, figure.y.limits))}
    return drawn


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("network", "figure"), Input("frame", "data"), Input("view", "data"))
    def draw_network(frame: dict[str, Any] | None, options: Options | None) -> Any:
        """One output, because each costs the browser time. The caption and the counts travel in the figure."""
        run, view = view_at(workspace, options, frame["generation"] if frame else None)
        assert frame
        size, result = tuple(frame["sizes"]["network"]), run.result(view.generation)
        figure = network_figure(run, view, size)
        counts = type_counts(run.prototype, result, view)
        return _drawn(figure, size, generation=view.generation, caption=figure.title, counts=counts)

    @app.callback(Output("scales", "children"), Input("settled", "data"), Input("view", "data"))
    def explain(generation: int | None, options: Options | None) -> list[Any]:
        run, view = view_at(workspace, options, generation)
        result = run.result(generation)
        keys = network_figure(run, view, (1200, 600)).legend[len(type_keys(run.prototype, result, view)) :]
        outside = f"{result.left_out:.1%} of nodes lie outside these positions"
        return [*legend(keys), html.Span(outside, className="key error", hidden=not result.left_out)]

    @app.callback(
        [Output(name, "figure") for name in ("rival", "difference")],
        [Output(name, "children") for name in ("rival-caption", "difference-caption", "difference-legend")],
        Input("compared", "data"),
    )
    def compare(compared: dict[str, Any] | None) -> Any:
        if not compared:
            return no_update
        run, view = view_at(workspace, compared["view"], compared["generation"])
        sizes = {name: tuple(size) for name, size in compared["sizes"].items()}
        rival = comparison.rival_figure(run, view, sizes["rival"])
        difference = comparison.difference(run, view, sizes["difference"])
        drawn = [_drawn(rival, sizes["rival"]), _drawn(difference, sizes["difference"], generation=view.generation)]
        return *drawn, rival.title, difference.title, legend(difference.legend)
