"""Export menus, and the route that answers them.

An export gets the same view as the screen. A slow one is made by a job.
"""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import flask
from dash import Dash, html

from gpgm_core.cautions import collecting_cautions
from gpgm_core.errors import GpgmError, counted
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
from .wording import for_page

# Each field of a toolbar's menu has a label, and a hint that shows while it is empty.
_FIGURE_FIELDS = {
    "width": ("Width", "auto, or 8.5cm"),
    "height": ("Height", "auto"),
    "font_size": ("Font size (pt)", "auto"),
    "x_label": ("X axis label", "auto"),
    "y_label": ("Y axis label", "auto"),
}
_STRIP_FIELD = {"generations": ("Strip's frames", "auto, or 0-5,10")}
_FIGURE_REMARK = (
    "These apply to every figure that you export from this page. "
    "A size is in pixels, or in cm, mm, in or pt."
)
_LATEX_OPTIONS = ("rows", "columns")  # These have no field, and are given in the address.
_MOST_CAUTIONS = 6  # A header has little room.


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
        "Report": _all_formats("report", "run"),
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
    fields = _FIGURE_FIELDS | _STRIP_FIELD
    return _toolbar_menu(rows, fields, f"{_FIGURE_REMARK} Models ignore filters.")


def study_menu() -> html.Details:
    """Return the menu in the compare page's toolbar."""
    rows = {
        "Report": _all_formats("report", "study"),
        "Edge types": _all_formats("edge-types", "study"),
        "Summary": _all_formats("summary", "study"),
        "Edges": _all_formats("edges", "study"),
    }
    return _toolbar_menu(rows, _FIGURE_FIELDS, _FIGURE_REMARK)


def sampling_menu(sides: dict[str, Sampling]) -> html.Details:
    """Return the menu in the trees page's toolbar, for the samplings on show, by label."""
    rows = {"Diagnostics": _all_formats("diagnostics", "sampling")}
    for label, side in sides.items():
        whose = f" of {label}" if len(sides) > 1 else ""
        rows[f"Posterior{whose}"] = _all_formats("posterior", "sampling", sampling=side.name)
        rows[f"Predictions{whose}"] = _all_formats("predictions", "sampling", sampling=side.name)
    return _toolbar_menu(rows, _FIGURE_FIELDS, _FIGURE_REMARK)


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


def _toolbar_menu(
    rows: dict[str, html.Div], fields: dict[str, tuple[str, str]], remark: str
) -> html.Details:
    """Return a menu of labelled rows of buttons, with fields that apply to all of the page."""
    contents: list[Any] = [_row(label, buttons) for label, buttons in rows.items()]
    inputs = [text_field(label, f"export-{name}", hint) for name, (label, hint) in fields.items()]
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
            with collecting_cautions() as cautions:
                if require(subject, what, extension).slow:
                    task = Task.exporting(subject, what, extension, view, query.get("ticket"))
                    outcome = tasks.collect(task)
                else:
                    outcome = export(subject, what, extension, view)
        except (GpgmError, OSError) as error:
            return refusal(error)
        if not isinstance(outcome, bytes):
            return {"share": outcome}

        told = [*_idle_fields(subject, what, extension, view), *map(for_page, cautions)]
        headers = {
            "Content-Type": "application/octet-stream",
            "X-File-Name": _file_name(subject, what, extension, view),
            "X-Cautions": json.dumps(_first_few(told)),
        }
        return outcome, headers


def _first_few(cautions: list[str]) -> list[str]:
    """Return the cautions that a header has room for, and a count of any others."""
    others = len(cautions) - _MOST_CAUTIONS
    if others <= 0:
        return cautions
    verb = "is" if others == 1 else "are"
    return [*cautions[:_MOST_CAUTIONS], f"There {verb} {counted(others, 'more warning')}."]


def _idle_fields(subject: Stored, what: str, extension: str, view: View) -> list[str]:
    """Return a sentence on the fields and table options that were given and have no effect."""
    idle = view.model_fields_set - set(used_options(subject.kind, what, extension))
    labels = [f"“{label}”" for name, (label, _) in _FIGURE_FIELDS.items() if name in idle]
    if extension == "tex":
        labels += [f"“{name}”" for name in _LATEX_OPTIONS if name in idle]
    if not labels:
        return []
    verb = "has" if len(labels) == 1 else "have"
    return [f"{', '.join(labels)} {verb} no effect on this file."]


def _file_name(subject: Stored, what: str, extension: str, view: View) -> str:
    # Without its random ending, an id is the subject's name in a form that is safe for files.
    safe_name, _, _ending = subject.id.rpartition("-")
    parts = [safe_name, what]
    used = used_options(subject.kind, what, extension)
    if view.column is not None and "column" in used:
        parts.append(quote(view.column.replace(" ", "_"), safe=""))
    if view.generation is not None and "generation" in used:
        parts.append(str(view.generation))
    return f"{'-'.join(parts)}.{extension}"
