"""The list of runs, studies and samplings, with their live progress.

It has these stores:

    runs-shown    A fingerprint of the list on screen, which is redrawn only when that changes.
    runs-changed  Anything new in it has the list read again at once.
    asked         The last click on Cancel, Resume or Delete, from assets/runs.js.
    repair-asked  The last click on Repair. assets/dash_requests.js takes a store whose name
                  ends in "asked" for a click, and never sends it twice.
    doomed        The id of the job that will be deleted if the user confirms.
"""

from typing import Any
from urllib.parse import urlencode

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Job, Queue
from gpgm_core.jobs.status import State as JobState
from gpgm_core.jobs.status import Status
from gpgm_core.workspace.damage import stated_name
from gpgm_core.workspace.dependents import deletion_warnings
from gpgm_core.workspace.files import is_readable
from gpgm_core.workspace.manifest import RunManifest
from gpgm_core.workspace.store import Unreadable, Workspace

from ..components import attributes, heading, link_to, progress
from ..descriptions import description_of
from ..resuming import resume_jobs
from ..wording import for_page

_POLL_MS = 1000
_ABOUT_REPAIR = "Check its files, and make again any that are damaged"


def layout() -> html.Section:
    box = dcc.Input(id="runs-search", type="search", placeholder="Search")
    search = html.Label([html.Span("Search", className="unseen"), box], className="search")
    to_forms = html.A("New", href="/runs?form=run", className="to-forms")  # in a narrow window
    found = html.Small(id="runs-found", role="status")
    parts = [
        heading(html.H2("Runs, studies and samplings"), to_forms, found, search),
        html.P("Checking the files…", id="runs-checking", className="muted", hidden=True),
        html.P(id="runs-note", className="muted", role="status"),
        html.Div(id="run-list"),
        dcc.Interval(id="runs-poll", interval=_POLL_MS),
        dcc.Store(id="runs-shown"),
        dcc.Store(id="runs-changed"),
        dcc.Store(id="asked"),
        dcc.Store(id="repair-asked"),
        dcc.Store(id="doomed"),
        dcc.ConfirmDialog(id="confirm-delete"),
    ]
    return html.Section(parts, className="card")


def register(app: Dash, queue: Queue) -> None:
    _register_list(app, queue)
    _register_actions(app, queue)
    _register_repair(app, queue)
    _register_search(app)


def _register_search(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("runs", "search"),
        Output("runs-search", "value"),
        Input("runs-search", "value"),
    )


def _register_list(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("run-list", "children"),
        Output("runs-shown", "data"),
        Input("runs-poll", "n_intervals"),
        Input("runs-changed", "data"),
        State("runs-shown", "data"),
    )
    def list_jobs(_tick: int, _changed: Any, shown: str | None) -> tuple[list[Any], str]:
        jobs = _listed_jobs(queue.workspace)
        unreadable = queue.workspace.unreadable()
        statuses = [queue.status(job) for job in jobs]
        ids = [job.id for job in jobs]
        fingerprint = repr((ids, statuses, unreadable))
        if fingerprint == shown:
            raise PreventUpdate

        rows: list[Any] = [_row(job, status) for job, status in zip(jobs, statuses, strict=True)]
        rows += [_unreadable_row(found) for found in unreadable]
        if not rows:
            rows = [html.P("No runs yet. Start one here, or import your own.", className="muted")]
        return rows, fingerprint


def _listed_jobs(workspace: Workspace) -> list[Job]:
    """Return everything but the runs that a study made, which are on that study's own page."""
    jobs = workspace.everything()
    ids = {job.id for job in jobs}
    return [job for job in jobs if job.owner_id not in ids]


def _row(job: Job, status: Status) -> html.Div:
    created = html.Time(f"{job.created.astimezone():%Y-%m-%d %H:%M}")
    about: list[Any] = [f"{description_of(job)} · ", created]
    parts = [
        html.Div([link_to(job), html.Small(about)], className="about"),
        progress(status),
        html.Div(_actions(job, status), className="actions"),
    ]
    return html.Div(parts, className="run", key=job.id)


def _unreadable_row(found: Unreadable) -> html.Div:
    stored = found.stored
    has_recipe = stored.kind == "run" and is_readable(RunManifest.read, stored.manifest_path)
    actions = [
        _action_button(stored, "resume", shown=has_recipe),
        _action_button(stored, "delete", shown=True),
    ]
    parts = [
        html.Div(html.Span(found.name), className="about"),
        html.P(for_page(found.problem), className="error"),
        html.Div(actions, className="actions"),
    ]
    return html.Div(parts, className="run", key=found.stored.id)


def _actions(job: Job, status: Status) -> list[Any]:
    can_cancel = status.state in (JobState.QUEUED, JobState.RUNNING)
    can_resume = not status.active and not status.finished
    can_analyse = status.finished and job.kind == "run"
    analysis_query = urlencode({"form": "analyse", "run": job.name})
    return [
        _action_button(job, "cancel", shown=can_cancel),
        _action_button(job, "resume", shown=can_resume),
        html.A("Analyse again", href=f"/runs?{analysis_query}", hidden=not can_analyse),
        _action_button(job, "repair", shown=status.finished),
        _action_button(job, "delete", shown=True),
    ]


def _action_button(job: Job, action: str, shown: bool) -> html.Button:
    for_script = attributes(data_action=action, data_run=job.id)  # assets/runs.js reads these.
    title = _ABOUT_REPAIR if action == "repair" else None
    return html.Button(
        action.title(), className=action, title=title, hidden=not shown, **for_script
    )


def _register_actions(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("confirm-delete", "message"),
        Output("confirm-delete", "displayed"),
        Output("doomed", "data"),
        Output("runs-changed", "data", allow_duplicate=True),
        Input("asked", "data"),
        prevent_initial_call=True,
    )
    def act(asked: dict[str, Any] | None) -> tuple[Any, ...]:
        if asked is None:
            raise PreventUpdate
        job = _asked_job(queue.workspace, asked)
        if asked["action"] == "delete":
            return _deletion_question(queue.workspace, job), True, job.id, no_update
        if asked["action"] == "cancel":
            queue.cancel(job)
        else:
            resume_jobs(queue, [job])
        return no_update, no_update, no_update, asked["time"]

    @app.callback(
        Output("runs-changed", "data", allow_duplicate=True),
        Input("confirm-delete", "submit_n_clicks"),
        State("doomed", "data"),
        prevent_initial_call=True,
    )
    def delete(_clicks: int, doomed_id: str) -> str:
        if job := _job_with_id(queue.workspace, doomed_id):
            queue.delete(job)
        return doomed_id


def _register_repair(app: Dash, queue: Queue) -> None:
    @app.callback(
        Output("runs-note", "children"),
        Output("runs-changed", "data", allow_duplicate=True),
        Input("repair-asked", "data"),
        running=[(Output("runs-checking", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def repair(asked: dict[str, Any] | None) -> tuple[str, float]:
        """Resume a job that looks finished, as only reading all its files can show damage."""
        if asked is None:
            raise PreventUpdate
        job = _asked_job(queue.workspace, asked)
        resume_jobs(queue, [job])
        if queue.status(job).finished:
            note = f"The files of “{job.name}” have been checked, and are whole."
        else:
            note = f"“{job.name}” had damaged files, which are made again."
        return note, asked["time"]


def _asked_job(workspace: Workspace, asked: dict[str, Any]) -> Job:
    job = _job_with_id(workspace, asked["run"])
    if job is None:
        raise GpgmError("That has been deleted already.")
    return job


def _job_with_id(workspace: Workspace, job_id: str) -> Job | None:
    unreadable = [found.stored for found in workspace.unreadable()]
    for job in (*workspace.everything(), *unreadable):
        if job.id == job_id:
            return job
    return None


def _deletion_question(workspace: Workspace, job: Job) -> str:
    if job not in workspace.everything():
        contents = "that is left of it"
    elif job.kind == "study":
        contents = "the runs that it made"
    else:
        contents = f"of its {job.progress_unit}"
    name = stated_name(job.manifest_path)
    question = f"Delete “{name}” and all {contents}? This cannot be undone."
    return "\n\n".join([question, *deletion_warnings(workspace, [job])])
