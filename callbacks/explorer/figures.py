"""Figures for assets/plots.js. They go by a plain route: through callbacks, a frame takes twice as long."""

import json
from importlib import resources
from typing import Any

import flask
from dash import Dash

from gpgm_core.errors import GpgmError, describe
from gpgm_core.figures import comparison
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.network import STROKES, network_figure, type_counts, type_keys
from gpgm_core.figures.on_screen import CONFIG, to_plotly
from gpgm_core.figures.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .state import read_view

_TREES = {"network": network_figure, "rival": comparison.rival_figure, "difference": comparison.difference}
_TREE_TOOLS = {"doubleClick": False, "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]]}


def _describe(run: Run, what: str, view: View) -> dict[str, Any]:
    """Return a figure for Plotly, with the title and the legend that the page sets around it."""
    size = view.width or 1200, view.height or 500
    figure = _TREES[what](run, view, size) if what in _TREES else CURVES[what](run, view)
    drawn: dict[str, Any] = to_plotly(figure) | {"title": figure.title, "legend": figure.legend}
    drawn["config"] = CONFIG | (_TREE_TOOLS if what in _TREES else {"displayModeBar": False})
    if what in _TREES:  # the view holds the zoom
        drawn["layout"] |= {"meta": {"size": size, "generation": view.generation}, "uirevision": str((view.zoom, size))}
    if what == "network":
        result = run.result(view.generation)
        counts = type_counts(run.prototype, result, view).items()
        drawn["types"] = [(f"{kind} ({count})", STROKES[kind], kind, kind in view.hide) for kind, count in counts]
        drawn["legend"] = list(figure.legend[len(type_keys(run.prototype, result, view)) :])
        if result.left_out:
            drawn["legend"].append((f"{result.left_out:.1%} of nodes lie outside these positions", None))
    return drawn


def register(app: Dash, workspace: Workspace) -> None:
    @app.server.get("/plotly.js")
    def plotly() -> flask.Response:
        return flask.send_file(str(resources.files("plotly") / "package_data" / "plotly.min.js"))

    @app.server.get("/figure/<what>")
    def figure(what: str) -> flask.Response:
        if what not in _TREES and what not in CURVES:
            flask.abort(404)
        try:
            run, view = read_view(workspace, flask.request.args)
            answer = _describe(run, what, view)
        except (GpgmError, OSError) as error:
            answer = {"error": describe(error)}
        return flask.Response(json.dumps(answer, separators=(",", ":")), mimetype="application/json")
