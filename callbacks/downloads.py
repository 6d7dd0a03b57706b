"""Export menus, and the route that answers them.

An export gets the same view as the screen. A slow one is made by a job.
"""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import flask
from dash import Dash, html

from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import EXHIBITS
from gpgm_core.exports.catalogue import CATALOGUES, FIGURE, MODELS, require
from gpgm_core.exports.content import export
from gpgm_core.exports.used_options import used_options
from gpgm_core.jobs.tasks import Task, Tasks
from gpgm_core.viewing.view import View
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Stored, Workspace

from .components import attributes, pop_up_menu, text_field
from .state import refusal, subject_view

_FIELD_LABELS = {
    "width": "Width (px)",
    "height": "Height (px)",
    "generations": "Strip's frames",
}
_SIZE_FIELDS = ("width", "height")
_SIZE_REMARK = "The size applies to every figure on this page. 96 px is an inch."


def menu(what: str, label: str = "Export", catalogue: str = "run", **options: str) -> html.Details:
    """Return the menu of one export. ``options`` is what this part of the page adds to the view."""
    return pop_up_menu(label, _all_formats(what, catalogue, **options))


def menu_of_several(exports: dict[str, str]) -> html.Details:
    """Return one menu for these exports of a run, which are given by their labels."""
    rows = [_row(label, _all_formats(what, "run")) for label, what in exports.items()]
    return pop_up_menu("Export", rows)


def main_menu() -> html.Details:
    """Return the menu in the explorer's toolbar."""
    rows = {
        "Network": _format_buttons("network", FIGURE),
        "Strip": _all_formats("strip", "run"),
        "Animation": _all_formats("animation", "run"),
        "Model": _format_buttons("network", MODELS),
        "Summary": _all_formats("summary", "run"),
        "Edges": _all_formats("edges", "run"),
        "Positions": _all_formats("positions", "run"),
        "Twins": _all_formats("twins", "run"),
        "Stability": _all_formats("stability", "run"),
        "Query": _all_formats("query", "run"),
    }
    fields = (*_SIZE_FIELDS, "generations")
    return _toolbar_menu(rows, fields, f"{_SIZE_REMARK} Models ignore filters.")


def study_menu() -> html.Details:
    """Return the menu in the compare page's toolbar."""
    rows = {
        "Report": _all_formats("report", "study"),
        "Edge types": _all_formats("edge-types", "study"),
        "Summary": _all_formats("summary", "study"),
        "Edges": _all_formats("edges", "study"),
    }
    return _toolbar_menu(rows, _SIZE_FIELDS, _SIZE_REMARK)


def sampling_menu(sides: dict[str, Sampling]) -> html.Details:
    """Return the menu in the trees page's toolbar, for the samplings on show, by label."""
    rows = {"Diagnostics": _all_formats("diagnostics", "sampling")}
    for label, side in sides.items():
        whose = f" of {label}" if len(sides) > 1 else ""
        rows[f"Posterior{whose}"] = _all_formats("posterior", "sampling", sampling=side.name)
        rows[f"Predictions{whose}"] = _all_formats("predictions", "sampling", sampling=side.name)
    return _toolbar_menu(rows, _SIZE_FIELDS, _SIZE_REMARK)


def _all_formats(what: str, catalogue: str, **options: str) -> html.Div:
    formats = CATALOGUES[catalogue][what].formats
    exhibit = EXHIBITS[catalogue].get(what)
    follows_slider = exhibit is not None and "generation" in exhibit.uses.numbers
    return _format_buttons(what, formats, follows_slider, **options)


def _format_buttons(
    what: str, formats: Sequence[str], follows_slider: bool = False, /, **options: str
) -> html.Div:
    buttons = []
    for extension in formats:
        for_script = attributes(
            data_export=f"{what}.{extension}",
            data_own=options,
            data_settled=json.dumps(follows_slider),
        )
        buttons.append(html.Button(extension.upper(), **for_script))
    return html.Div(buttons, className="formats")


def _row(label: str, buttons: html.Div) -> html.Div:
    return html.Div([html.Span(label), buttons], className="row")


def _toolbar_menu(rows: dict[str, html.Div], fields: Sequence[str], remark: str) -> html.Details:
    """Return a menu of labelled rows of buttons, with fields that apply to all of the page."""
    contents: list[Any] = [_row(label, buttons) for label, buttons in rows.items()]
    inputs = [text_field(_FIELD_LABELS[name], f"export-{name}", "auto") for name in fields]
    contents.append(html.Div(inputs, className="fields"))
    contents.append(html.Small(remark))
    return pop_up_menu("Export", contents, id="exports")


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)

    @app.server.post("/export/<what>.<extension>")
    def download(what: str, extension: str) -> Any:
        """Answer assets/downloads.js with the file, an error, or the share of it that is done."""
        query = flask.request.args
        try:
            subject, view = subject_view(workspace, query)
            if require(subject, what, extension).slow:
                task = Task.exporting(subject, what, extension, view, query.get("ticket"))
                outcome = tasks.collect(task)
                if not isinstance(outcome, bytes):
                    return {"share": outcome}
                content = outcome
            else:
                content = export(subject, what, extension, view)
        except (GpgmError, OSError) as error:
            return refusal(error)
        headers = {
            "Content-Type": "application/octet-stream",
            "X-File-Name": _file_name(subject, what, extension, view),
        }
        return content, headers


def _file_name(subject: Stored, what: str, extension: str, view: View) -> str:
    # Without its random ending, an id is the subject's name in a form that is safe for files.
    safe_name, _, _ending = subject.id.rpartition("-")
    parts = [safe_name, what]
    if view.column is not None and "column" in used_options(subject.kind, what, extension):
        parts.append(quote(view.column.replace(" ", "_"), safe=""))
    if view.generation is not None:
        parts.append(str(view.generation))
    return f"{'-'.join(parts)}.{extension}"
