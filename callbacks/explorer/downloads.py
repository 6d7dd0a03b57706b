"""Export menus. An export gets the same view as the screen, and an animation is made by a job."""

from typing import Any

import flask
from dash import Dash, dcc, html

from gpgm_core.errors import GpgmError, describe
from gpgm_core.exports import CATALOGUE, FIGURE, MODELS
from gpgm_core.exports.content import export, require
from gpgm_core.jobs.tasks import Task, Tasks
from gpgm_core.workspace.store import Workspace

from ..components import attributes
from .state import read_view

_FIELDS = {"width": "Width (px)", "height": "Height (px)", "generations": "Strip's generations"}


def _buttons(what: str, formats: tuple[str, ...] = ()) -> html.Div:
    ends = formats or CATALOGUE[what].formats
    return html.Div(
        [html.Button(end.upper(), **attributes(data_export=f"{what}.{end}")) for end in ends], className="formats"
    )


def menu(what: str) -> html.Details:
    return html.Details([html.Summary("Export"), html.Div(_buttons(what), className="sheet")], className="menu")


def main_menu() -> html.Details:
    rows = {
        "Network": _buttons("network", FIGURE),
        "Strip": _buttons("strip"),
        "Animation": _buttons("animation"),
        "Model": _buttons("network", MODELS),
        "Summary": _buttons("summary"),
        "All edges": _buttons("edges"),
    }
    fields = [
        html.Label([html.Span(label), dcc.Input(id=f"export-{name}", placeholder="auto")])
        for name, label in _FIELDS.items()
    ]
    sheet = [
        *(html.Div([html.Span(label), buttons], className="row") for label, buttons in rows.items()),
        html.Div(fields, className="fields form"),
        html.Small("The size applies to every figure on this page. 96 px is an inch. Models ignore filters."),
    ]
    return html.Details([html.Summary("Export"), html.Div(sheet, className="sheet")], id="exports", className="menu")


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)

    @app.server.post("/export/<what>.<extension>")
    def download(what: str, extension: str) -> Any:
        """Answer assets/downloads.js with the file, an error, or the share of an animation that is done."""
        try:
            require(what, extension)
            run, view = read_view(workspace, flask.request.args)
            if what != "animation":
                content: bytes | float = export(run, what, extension, view)
            else:
                asked = {"what": what, "extension": extension, "view": view.model_dump(exclude_defaults=True)}
                task = Task("export", run.id, asked | {"ticket": flask.request.args.get("ticket")})
                if not isinstance(content := tasks.collect(task), bytes):
                    return {"share": content}
        except (GpgmError, OSError) as error:
            return {"error": describe(error)}
        dated = "" if view.generation is None else f"-{view.generation}"
        name = f"{run.id.rpartition('-')[0]}-{what}{dated}.{extension}"
        return content, {"Content-Type": "application/octet-stream", "X-File-Name": name}
