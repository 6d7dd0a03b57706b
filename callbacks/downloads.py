"""Export menus. An export gets the same view as the screen, and a slow one is made by a job."""

from typing import Any

import flask
from dash import Dash, dcc, html

from gpgm_core.errors import GpgmError, describe
from gpgm_core.exports import CATALOGUES, FIGURE, MODELS, SLOW
from gpgm_core.exports.content import export, require
from gpgm_core.jobs.tasks import Task, Tasks
from gpgm_core.workspace.store import Workspace

from .components import attributes
from .state import subject_view

_FIELDS = {"width": "Width (px)", "height": "Height (px)", "generations": "Strip's generations"}


def _buttons(
    what: str, formats: tuple[str, ...] = (), catalogue: str = "run", **own: str
) -> html.Div:
    ends = formats or CATALOGUES[catalogue][what].formats
    buttons = [
        html.Button(end.upper(), **attributes(data_export=f"{what}.{end}", data_own=own))
        for end in ends
    ]
    return html.Div(buttons, className="formats")


def menu(what: str, label: str = "Export", catalogue: str = "run", **own: str) -> html.Details:
    """``own`` holds the options that this part of the page adds to the view."""
    return html.Details(
        [html.Summary(label), html.Div(_buttons(what, (), catalogue, **own), className="sheet")],
        className="menu",
    )


def main_menu() -> html.Details:
    rows = {
        "Network": _buttons("network", FIGURE),
        "Strip": _buttons("strip"),
        "Animation": _buttons("animation"),
        "Model": _buttons("network", MODELS),
        "Summary": _buttons("summary"),
        "All edges": _buttons("edges"),
        "Stability": _buttons("stability"),
        "Query": _buttons("query"),
    }
    return _large_menu(rows, list(_FIELDS), " Models ignore filters.")


def study_menu() -> html.Details:
    names = {
        "Report": "report",
        "Edge types": "edge-types",
        "Summary": "summary",
        "All edges": "edges",
    }
    return _large_menu(
        {label: _buttons(what, catalogue="study") for label, what in names.items()},
        ["width", "height"],
    )


def sampling_menu(classifies: bool) -> html.Details:
    names = ["posterior", "diagnostics", *["predictions"] * classifies]
    return _large_menu(
        {what.capitalize(): _buttons(what, catalogue="sampling") for what in names},
        ["width", "height"],
    )


def _large_menu(rows: dict[str, html.Div], options: list[str], remark: str = "") -> html.Details:
    fields = [
        html.Label([html.Span(_FIELDS[name]), dcc.Input(id=f"export-{name}", placeholder="auto")])
        for name in options
    ]
    sheet = [
        *(
            html.Div([html.Span(label), buttons], className="row")
            for label, buttons in rows.items()
        ),
        html.Div(fields, className="fields form"),
        html.Small(f"The size applies to every figure on this page. 96 px is an inch.{remark}"),
    ]
    return html.Details(
        [html.Summary("Export"), html.Div(sheet, className="sheet")], id="exports", className="menu"
    )


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)

    @app.server.post("/export/<what>.<extension>")
    def download(what: str, extension: str) -> Any:
        """Answer assets/downloads.js with the file, an error, or the share of it that is done."""
        try:
            run, view = subject_view(workspace, flask.request.args)
            require(run, what, extension)
            if what not in SLOW:
                content: bytes | float = export(run, what, extension, view)
            else:
                asked = {
                    "what": what,
                    "extension": extension,
                    "view": view.model_dump(exclude_defaults=True),
                }
                task = Task.on(run, "export", **asked, ticket=flask.request.args.get("ticket"))
                if not isinstance(content := tasks.collect(task), bytes):
                    return {"share": content}
        except (GpgmError, OSError) as error:
            return {"error": describe(error)}
        dated = "" if view.generation is None else f"-{view.generation}"
        name = f"{run.id.rpartition('-')[0]}-{what}{dated}.{extension}"
        return content, {"Content-Type": "application/octet-stream", "X-File-Name": name}
