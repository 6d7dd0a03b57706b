"""The route from which assets/plots.js fetches its figures.

It is a plain route, because a frame takes twice as long through callbacks.
"""

import json
from typing import Any

import flask
from dash import Dash

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import TREES, figure_of
from gpgm_core.figures.best_tree import best_tree, grown_area
from gpgm_core.figures.chains import labelled
from gpgm_core.figures.dark import darken_plotly, darkened
from gpgm_core.figures.marks import DASHES, REMARK, Figure, Key, Size, Stroke
from gpgm_core.figures.network import hidden_keys, type_counts, without_absent_types
from gpgm_core.figures.on_canvas import can_sketch, to_sketch
from gpgm_core.figures.on_screen import CONFIG, tighten, to_plotly
from gpgm_core.figures.strokes import STROKES
from gpgm_core.viewing import studies
from gpgm_core.viewing.selection import rival_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

from .glossary import TYPES
from .state import refusal, subject_view
from .wording import for_page

_DEFAULT_WIDTH = 1200
_DEFAULT_HEIGHT = 500
_LEAST_TREE_HEIGHT = 240
_TREE_TOOLS = {
    "doubleClick": False,
    "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]],
}
_NO_TOOLS = {"displayModeBar": False}


def register(app: Dash, workspace: Workspace) -> None:
    @app.server.get("/figure/<what>")
    def figure(what: str) -> flask.Response:
        query = flask.request.args
        dark = query.get("dark") == "true"
        sketch = query.get("sketch") == "true"
        try:
            subject, view = subject_view(workspace, query)
            answer = _drawing(subject, what, view, dark=dark, sketch=sketch)
        except (GpgmError, OSError) as error:
            return refusal(error)
        text = json.dumps(answer, separators=(",", ":"))
        return flask.Response(text, mimetype="application/json")


def _drawing(subject: Stored, what: str, view: View, dark: bool, sketch: bool) -> dict[str, Any]:
    """Return a figure, with the title and the legends that the page sets around it.

    It is for Plotly, unless a sketch is asked for and can show all of it.
    """
    size = round(view.width or _DEFAULT_WIDTH), round(view.height or _DEFAULT_HEIGHT)
    own_size = {}
    if isinstance(subject, Sampling) and what == "best-tree":
        size = grown_area(subject.summary(), (size[0], _LEAST_TREE_HEIGHT))
        own_size = {"width": size[0], "height": size[1]}
        own_label, *others = labelled(subject, view)
        figure = best_tree(subject.summary(), size, own_label if others else "")
    else:
        figure = figure_of(subject, what, view, size)

    drawing: dict[str, Any]
    if sketch and can_sketch(figure):
        drawing = {"sketch": to_sketch(figure, size, dark)}
    else:
        drawing = _for_plotly(figure, size, dark)
        drawing["layout"] |= own_size
        drawing["layout"] |= _interaction(subject, what, view, size)
        tools = _TREE_TOOLS if what in TREES else _NO_TOOLS
        drawing["config"] = CONFIG | tools

    drawing["title"] = figure.title
    # The buttons above the networks count the left one's types, so the right one lists its own.
    keys = without_absent_types(figure).whole_legend if what == "rival" else figure.legend
    if isinstance(subject, Run) and what in ("network", "rival"):
        keys = [*keys, *hidden_keys(view, subject.prototype)]
    drawing["legend"] = [_legend_entry(key, dark) for key in keys]
    if what == "network" and not isinstance(subject, Sampling):
        drawing["types"] = _type_chips(subject, view, dark)
    return drawing


def _for_plotly(figure: Figure, size: Size, dark: bool) -> dict[str, Any]:
    drawing = to_plotly(figure)
    tighten(drawing["layout"], figure, size[1])
    if dark:
        darken_plotly(drawing["layout"])
        for trace in drawing["data"]:
            darken_plotly(trace)
    return drawing


def _interaction(subject: Stored, what: str, view: View, size: Size) -> dict[str, Any]:
    """Return the part of Plotly's layout that decides what dragging and clicking do.

    A click on a ``foreign`` figure selects nothing.
    """
    if isinstance(subject, Sampling):
        drag_mode = False if what == "best-tree" else "zoom"
        return {"meta": {"foreign": True}, "dragmode": drag_mode}
    if what not in TREES:
        return {}
    meta = {
        "size": size,
        "generation": view.generation,
        "foreign": _is_foreign(subject, what, view),
    }
    # The view holds the zoom. Plotly drops its own whenever the revision changes.
    revision = str((view.zoom, size))
    chosen_tool = {"uirevision": "keep"}
    return {"meta": meta, "uirevision": revision, "modebar": chosen_tool}


def _is_foreign(subject: Run | Study, what: str, view: View) -> bool:
    """Say whether a tree's positions are not those of the run on show, which the view selects."""
    if isinstance(subject, Study):
        return True
    if what == "network":
        return False
    rival, _result = rival_of(subject, view)
    return rival.prototype.paths != subject.prototype.paths


def _type_chips(subject: Run | Study, view: View, dark: bool) -> list[dict[str, Any]]:
    """Return the buttons above a network, each of which hides or shows one edge type."""
    if isinstance(subject, Study):
        labels = {edge_type: edge_type for edge_type in studies.edge_types(subject, view)}
    else:
        result = subject.result(view.generation)
        counts = type_counts(subject, result, view)
        labels = {edge_type: f"{edge_type} ({count})" for edge_type, count in counts.items()}
    return [
        {
            "type": edge_type,
            "label": label,
            "look": _look(STROKES[edge_type], dark),
            "hidden": edge_type in view.hide,
            "meaning": TYPES[edge_type],
        }
        for edge_type, label in labels.items()
    ]


def _legend_entry(key: Key, dark: bool) -> dict[str, Any]:
    """A remark may be a message from the core, which names flags."""
    label, look = key
    return {"label": for_page(label) if look == REMARK else label, "look": _look(look, dark)}


def _look(key: Stroke | str, dark: bool) -> dict[str, Any] | None:
    """Say how a legend shows a line, or a dot of one colour. An invisible line has no look."""
    if isinstance(key, str):
        return {"colour": darkened(key) if dark else key}
    if not key.opacity:
        return None
    return {
        "colour": darkened(key.colour) if dark else key.colour,
        "width": key.width,
        "dashes": DASHES[key.dash],
        "opacity": key.opacity,
    }
