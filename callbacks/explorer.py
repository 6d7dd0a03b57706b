"""The explorer: one run's networks, generation by generation."""

from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update

from gpgm_core import exports
from gpgm_core.errors import GpgmError
from gpgm_core.figures import curves
from gpgm_core.figures.network import network_figure
from gpgm_core.figures.on_screen import to_plotly
from gpgm_core.jobs.queue import Queue

from . import certify
from .components import graph, legend, progress

_CURVES = {"edge-quantity": curves.edge_quantity, "fitness": curves.fitness}


def layout(queue: Queue, query: dict[str, str]) -> html.Div:
    runs = queue.workspace.runs()
    if not runs and "run" not in query:
        raise GpgmError("This workspace has no runs yet.")
    run = queue.workspace.run(query["run"]) if "run" in query else runs[0]
    downloads = [html.Button(end.upper(), id={"download": end}) for end in exports.FORMATS["network"]]
    return html.Div(
        [
            html.Div(
                [
                    dcc.Dropdown([other.name for other in runs], run.name, id="run", clearable=False),
                    html.Span(run.manifest.recipe.source.describe(), className="muted"),
                    html.Div(id="status"),
                ],
                className="toolbar",
            ),
            html.Section(
                [
                    html.Div(
                        [html.H2("Waiting for the first generation…", id="caption"), *downloads],
                        className="heading",
                    ),
                    certify.layout(),
                    html.Div(id="legend", className="legend"),
                    graph("network", "network"),
                    html.Div(
                        [
                            html.Button("Play", id="play", className="primary"),
                            dcc.Slider(0, 0, 1, value=0, id="slider", updatemode="drag", allow_direct_input=False),
                        ],
                        className="transport",
                    ),
                ],
                className="card",
            ),
            html.Div([_curve_card(name) for name in _CURVES], className="curves"),
            dcc.Store(id="timeline", data=[]),
            dcc.Store(id="shown"),
            dcc.Interval(id="poll", interval=1000),
            dcc.Download(id="file"),
        ],
        className="explorer",
    )


def _curve_card(name: str) -> html.Section:
    heading = html.Div(id=f"{name}-heading", className="heading")
    return html.Section([heading, graph(name, "curve", displayModeBar=False)], className="card")


def register(app: Dash, queue: Queue) -> None:
    workspace = queue.workspace
    certify.register(app, workspace)

    def in_browser(function: str, *dependencies: Any, **options: Any) -> None:
        app.clientside_callback(ClientsideFunction("explorer", function), *dependencies, **options)

    in_browser("openRun", Input("run", "value"), prevent_initial_call=True)
    in_browser("togglePlay", Input("play", "n_clicks"), prevent_initial_call=True)
    in_browser("extendSlider", Input("timeline", "data"), State("slider", "value"), State("slider", "max"))
    in_browser("track", Input("slider", "value"), Input("timeline", "data"), Input("shown", "data"))

    @app.callback(
        Output("status", "children"),
        Output("timeline", "data"),
        Output("poll", "disabled"),
        Input("poll", "n_intervals"),
        State("run", "value"),
        State("timeline", "data"),
    )
    def poll(_tick: int, name: str, timeline: list[int]) -> tuple[Any, Any, bool]:
        run = workspace.run(name)
        status, finished = queue.status(run), run.finished()
        return progress(status), no_update if finished == timeline else finished, status.state == "finished"

    @app.callback(
        [Output(name, "figure") for name in _CURVES],
        [Output(f"{name}-heading", "children") for name in _CURVES],
        Input("timeline", "data"),
        State("run", "value"),
    )
    def draw_curves(_timeline: list[int], name: str) -> list[Any]:
        figures = [describe(workspace.run(name)) for describe in _CURVES.values()]
        return [
            *map(to_plotly, figures),
            *([html.H2(figure.title), *legend(figure.legend)] for figure in figures),
        ]

    @app.callback(
        Output("network", "figure"),
        Output("caption", "children"),
        Output("legend", "children"),
        Output("shown", "data"),
        Input("slider", "value"),
        Input("timeline", "data"),
        State("run", "value"),
    )
    def draw_network(index: int, timeline: list[int], name: str) -> Any:
        if not timeline:
            return no_update
        run = workspace.run(name)
        result = run.result(timeline[index])
        figure = network_figure(run, result, (1280, 480))
        caption = f"Generation {result.generation}: {len(result.edges)} edges"
        return to_plotly(figure), caption, legend(figure.legend), result.generation

    @app.callback(
        Output("file", "data"),
        Input({"download": ALL}, "n_clicks"),
        State("run", "value"),
        State("shown", "data"),
        prevent_initial_call=True,
    )
    def download(_clicks: list[int], name: str, generation: int | None) -> dict[str, Any]:
        run, extension = workspace.run(name), ctx.triggered_id["download"]
        content = exports.export(run, "network", extension, generation)
        return dcc.send_bytes(content, f"{run.id.rpartition('-')[0]}-network-{generation}.{extension}")
