"""From the browser's stores to what they name, and a view."""

from typing import Any

from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

Options = dict[str, Any]


def with_subject(
    query: dict[str, str], kind: str, names: list[str], otherwise: str
) -> dict[str, str]:
    """Return an address's options with the run, study or sampling that it names, or else the first of these."""
    if not (query.get(kind) or names):
        raise GpgmError(otherwise)
    switches = {
        key: value for key, value in View.among(query) if isinstance(value, bool)
    }  # however they are spelled
    query = {
        key: "true" if key in switches else text
        for key, text in query.items()
        if switches.get(key, True)
    }
    return query | {kind: query.get(kind) or names[0]}


def read_view(workspace: Workspace, options: Options) -> tuple[Run, View]:
    return workspace.run(options.get("run", "")), View.among(options)


def view_at(
    workspace: Workspace, options: Options | None, generation: int | None
) -> tuple[Run, View]:
    """Return the view of one generation, or skip the callback while there is none."""
    if options is None or generation is None:
        raise PreventUpdate
    return read_view(workspace, options | {"generation": generation})


def study_view(workspace: Workspace, options: Options) -> tuple[Study, View]:
    return workspace.study(options.get("study", "")), View.among(options)


def subject_view(workspace: Workspace, options: Options) -> tuple[Stored, View]:
    if "sampling" in options:
        return workspace.sampling(options["sampling"]), View.among(options)
    return study_view(workspace, options) if "study" in options else read_view(workspace, options)
