"""Turns the options in an address or a store into a view, and the subject that they name.

A page's subject is the run, study or sampling that it shows. A route that cannot serve its options
answers with a refusal.
"""

from http import HTTPStatus
from typing import Any

import flask
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError
from gpgm_core.viewing.from_the_end import without_negative_generations
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

from .wording import explain

Options = dict[str, Any]


def with_chosen_edges(options: dict[str, str]) -> dict[str, str]:
    """Open on the edges that carry information, unless the address chooses others."""
    if "edges" in options or "beyond_shape" in options:
        return options
    return options | {"edges": "informative"}


def run_view(workspace: Workspace, options: Options) -> tuple[Run, View]:
    run = workspace.run(options.get("run", ""))
    return run, without_negative_generations(run, View.among(options))


def view_at(
    workspace: Workspace,
    options: Options | None,
    generation: int | None,
) -> tuple[Run, View]:
    """Return a run and the view of one generation, or skip the callback while there is none."""
    if options is None or generation is None:
        raise PreventUpdate
    return run_view(workspace, options | {"generation": generation})


def study_view(workspace: Workspace, options: Options) -> tuple[Study, View]:
    """The option ``snapshot`` keeps all parts of a page to the same runs while others finish."""
    study = workspace.study(options.get("study", ""))
    if "snapshot" in options:
        study = Study(study.folder, options["snapshot"])
    return study, without_negative_generations(study, View.among(options))


def subject_view(workspace: Workspace, options: Options) -> tuple[Stored, View]:
    """Return the sampling, study or run that the options name, and the view."""
    if "sampling" in options:
        sampling = workspace.sampling(options["sampling"])
        return sampling, View.among(options)
    if "study" in options:
        return study_view(workspace, options)
    return run_view(workspace, options)


def refusal(error: GpgmError | OSError) -> flask.Response:
    """Return a route's answer to a failure, with the message that the page's scripts show."""
    if isinstance(error, GpgmError):
        status = HTTPStatus.BAD_REQUEST
    elif isinstance(error, FileNotFoundError):  # the subject has just been deleted
        status = HTTPStatus.NOT_FOUND
    else:
        status = HTTPStatus.INTERNAL_SERVER_ERROR
    return flask.make_response({"error": explain(error)}, status)
