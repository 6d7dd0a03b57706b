"""Figures for assets/plots.js. They go by a plain route: through callbacks, a frame takes twice as long."""

import json
from typing import Any

import flask
from dash import Dash

from gpgm_core.errors import GpgmError, describe
from gpgm_core.figures import study
from gpgm_core.figures.catalogue import TREES, figure_of
from gpgm_core.figures.dark import darken_plotly, darkened
from gpgm_core.figures.marks import DASHES, Stroke
from gpgm_core.figures.network import STROKES, type_counts
from gpgm_core.figures.on_screen import CONFIG, to_plotly
from gpgm_core.viewing.selection import rival_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

from .glossary import TYPES
from .state import subject_view

_TREE_TOOLS = {
    "doubleClick": False,
    "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]],
}


def _describe(run: Stored, what: str, view: View, dark: bool) -> dict[str, Any]:
    """Return a figure for Plotly, with the title and the legend that the page sets around it."""

    def look(key: Stroke | str) -> dict[str, Any] | None:
        if isinstance(key, Stroke) and not key.opacity:
            return None
        colour = key if isinstance(key, str) else key.colour
        line = (
            {}
            if isinstance(key, str)
            else {"width": key.width, "dashes": DASHES[key.dash], "opacity": key.opacity}
        )
        return {"colour": darkened(colour) if dark else colour, **line}

    size = view.width or 1200, view.height or 500
    figure = figure_of(run, what, view, size)
    drawn = to_plotly(figure)
    for part in [drawn["layout"], *drawn["data"]] * dark:
        darken_plotly(part)
    drawn["title"], drawn["legend"] = (
        figure.title,
        [(label, look(key)) for label, key in figure.legend],
    )
    drawn["config"] = CONFIG | (_TREE_TOOLS if what in TREES else {"displayModeBar": False})
    if isinstance(run, Sampling):
        drawn["layout"] |= {
            "meta": {"foreign": True},
            "dragmode": "zoom" if what != "best-tree" else False,
        }
    elif what in TREES:  # the view holds the zoom, and selects by the left tree's numbers
        foreign = isinstance(run, Study) or (
            what != "network" and rival_of(run, view)[0].prototype.paths != run.prototype.paths
        )
        meta = {"size": size, "generation": view.generation, "foreign": foreign}
        drawn["layout"] |= {"meta": meta, "uirevision": str((view.zoom, size))}
    if what == "network" and isinstance(run, Study):
        drawn["types"] = [
            (kind, look(STROKES[kind]), kind, kind in view.hide, TYPES[kind])
            for kind in study.kinds(run, view)
        ]
    if what == "network" and isinstance(run, Run):
        result = run.result(view.generation)
        drawn["types"] = [
            (f"{kind} ({count})", look(STROKES[kind]), kind, kind in view.hide, TYPES[kind])
            for kind, count in type_counts(run.prototype, result, view).items()
        ]
    return drawn


def register(app: Dash, workspace: Workspace) -> None:
    @app.server.get("/figure/<what>")
    def figure(what: str) -> flask.Response:
        try:
            run, view = subject_view(workspace, flask.request.args)
            answer = _describe(run, what, view, flask.request.args.get("dark") == "true")
        except (GpgmError, OSError) as error:
            answer = {"error": describe(error)}
        return flask.Response(
            json.dumps(answer, separators=(",", ":")), mimetype="application/json"
        )
