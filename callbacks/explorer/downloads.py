"""Export menus. An export gets the same view as the screen, and an animation is made by a job."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError
from gpgm_core.exports import CATALOGUE, FIGURE, MODELS
from gpgm_core.exports.content import export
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
        html.Small("The size applies to every figure on this page. 96 px is an inch."),
    ]
    return html.Details([html.Summary("Export"), html.Div(sheet, className="sheet")], id="exports", className="menu")


def plumbing() -> list[Any]:
    return [
        dcc.Store(id="wanted"),
        dcc.Store(id="pending", storage_type="session"),  # a reloaded page still gets its animation
        dcc.Interval(id="export-poll", interval=500),
        dcc.Download(id="file"),
        dcc.Download(id="film"),
        html.Div(id="export-status", role="status"),
    ]


def _file_name(run_id: str, what: str, extension: str, generation: int | None = None) -> str:
    return f"{run_id.rpartition('-')[0]}-{what}{'' if generation is None else f'-{generation}'}.{extension}"


def register(app: Dash, workspace: Workspace) -> None:
    tasks = Tasks(workspace)

    @app.callback(
        Output("file", "data"),
        Output("pending", "data"),
        Input("wanted", "data"),
        [State(f"export-{name}", "value") for name in _FIELDS],
        State("pending", "data"),
        prevent_initial_call=True,
    )
    def download(wanted: dict[str, Any] | None, *states: Any) -> tuple[Any, Any]:
        if not wanted:
            raise PreventUpdate
        *values, pending = states
        what, extension = wanted["export"].split(".")
        options = wanted["view"] | {name: value or None for name, value in zip(_FIELDS, values, strict=True)}
        if what != "strip":
            options["generations"] = None
        if what in ("summary", "edges", "animation"):
            options["generation"] = None
        run, view = read_view(workspace, options)
        if what == "animation":
            task = Task(
                "export", run.id, {"what": what, "extension": extension, "view": view.model_dump(exclude_defaults=True)}
            )
            tasks.start(task)
            return no_update, [*(other for other in pending or [] if Task(*other).key != task.key), task]
        dated = what in ("network", "comparison", "node-degrees", "probabilities", "joint", "programs")
        name = _file_name(run.id, what, extension, view.generation if dated else None)
        return dcc.send_bytes(export(run, what, extension, view), name), no_update

    @app.callback(
        Output("export-status", "children"),
        Output("export-poll", "disabled"),
        Output("film", "data"),
        Input("export-poll", "n_intervals"),
        Input("pending", "data"),
    )
    def follow(_tick: int, pending: list[Any] | None) -> tuple[Any, ...]:
        if not pending:
            return None, True, no_update
        task = Task(*pending[0])
        (running, error, share), extension = tasks.progress(task), task.arguments["extension"]
        if running:
            return f"Making the {extension.upper()}: {share:.0%}", False, no_update
        set_props("pending", {"data": pending[1:]})
        if error:
            raise GpgmError(error)
        if not (path := tasks.output(task)).exists():
            raise PreventUpdate
        content = path.read_bytes()
        path.unlink()
        return None, False, dcc.send_bytes(content, _file_name(task.run, "animation", extension))
