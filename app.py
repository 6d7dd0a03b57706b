"""Builds and serves the dashboard.

The ``gpgm`` command starts here, and ``python app.py`` is ``gpgm serve``. The libraries that only
the dashboard needs are imported inside functions, so that the other commands start quickly.
"""

import atexit
import errno
import gc
import logging
import os
import socket
import sqlite3
import sys
import threading
import time
import warnings
import webbrowser
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from gpgm_core.cli import gpgm, options
from gpgm_core.cli.reporting import show_warnings
from gpgm_core.errors import DISK_IS_FULL, GpgmError, is_disk_full

if TYPE_CHECKING:
    from dash import Dash
    from flask import Flask

    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

HOST = "127.0.0.1"
_SERVER_THREADS = 8
_WORKER_CHECK_SECONDS = 1
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_BLAS_WAIT_EXPONENT = 20  # An idle thread of OpenBLAS spins for 2 to this power of CPU cycles.


def create_app(queue: "Queue") -> "Dash":
    """Return the dashboard for a workspace's queue."""
    from dash import Dash

    shell = _import_callbacks("shell")
    plotly_script = _import_callbacks("plotly_script")
    parameters = _import_callbacks("parameters")
    app = Dash(
        __name__,
        server=_create_server(),  # type: ignore[arg-type]
        assets_folder=str(Path(__file__).with_name("assets")),
        meta_tags=[plotly_script.META_TAG, parameters.META_TAG],
        title="gpgm",
        update_title="",
        suppress_callback_exceptions=True,
        on_error=shell.show_error,
    )
    plotly_script.register(app)
    parameters.register(app)
    shell.install(app, queue)
    return app


def _import_callbacks(module: str) -> ModuleType:
    """Import a module of callbacks/, which is inside a package only once gpgm is installed."""
    if __package__:
        return import_module(f"{__package__}.callbacks.{module}")
    return import_module(f"callbacks.{module}")


def _create_server() -> "Flask":
    """Return a Flask server that answers only its own pages, and lets no other site frame them."""
    import flask

    server = flask.Flask(__name__)
    server.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    @server.before_request
    def refuse_other_sites() -> None:
        host = flask.request.host  # Flask raises an error here if the host is not trusted.
        origin = flask.request.headers.get("Origin")
        if origin is None:
            return
        try:
            origin_host = urlsplit(origin).netloc
        except ValueError:
            flask.abort(400, "The Origin header is not an address.")
        if origin_host != host:
            flask.abort(403, "gpgm answers only its own pages.")

    @server.after_request
    def refuse_framing(response: flask.Response) -> flask.Response:
        response.headers["X-Frame-Options"] = "DENY"
        return response

    return server


@gpgm.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8050,
    help="The port to listen on. 0 picks a free one.  [default: 8050]",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@options.workspace
def serve(port: int, no_browser: bool, workspace: Path | None) -> None:
    """Open the dashboard.

    If the workspace is empty, gpgm starts an example: the crossover run of Hemberg et al.
    """
    import waitress

    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

    queue = Queue(Workspace(workspace))
    listener = _listen(port)
    app = create_app(queue)
    server = waitress.create_server(app.server, sockets=[listener], threads=_SERVER_THREADS)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    _start_jobs(queue)

    address = f"http://{HOST}:{server.effective_port}/"
    click.echo(f"gpgm is at {address} with the workspace {queue.workspace.root}")
    click.echo("Ctrl-C stops the server. Jobs go on in the background until they finish.")
    if not no_browser:
        # With some browsers, the call blocks.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()


def _listen(port: int) -> socket.socket:
    """Open the server's socket. On Windows, waitress's own would share a port that is in use."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = "is already in use"
        else:
            cause = f"cannot be used ({error.strerror})"
        raise GpgmError(f"Port {port} {cause}. Choose another with --port.") from None


def _start_jobs(queue: "Queue") -> None:
    """Start a first run in an empty workspace, and resume the jobs that were interrupted."""
    from gpgm_core.creating.runs import create_evolved

    try:
        if _is_empty(queue.workspace):
            first_run = create_evolved(queue.workspace, None, {})
            queue.submit(first_run)
        if os.access(queue.workspace.root, os.W_OK):
            queue.resume_interrupted()
    except (OSError, sqlite3.OperationalError) as error:
        if not is_disk_full(error):
            raise
        # The dashboard must still open, because its runs page is a way to free space.
        show_warnings([f"No job was started. {DISK_IS_FULL}"])
    if os.access(queue.workspace.root, os.W_OK):
        threading.Thread(target=_keep_worker_alive, args=[queue], daemon=True).start()


def _is_empty(workspace: "Workspace") -> bool:
    """Say whether a workspace holds nothing, not even something that cannot be read."""
    _runs, problems = workspace.scan()
    return not problems and not workspace.everything()


def _keep_worker_alive(queue: "Queue") -> None:
    """Replace the worker whenever it is killed, so that queued jobs go on while the server runs."""
    while True:
        with suppress(GpgmError, OSError, sqlite3.Error):  # The pages report such faults.
            queue.revive_worker()
        time.sleep(_WORKER_CHECK_SECONDS)


def _plain_warning(message: Warning | str, *_origin: object, **_more: object) -> str:
    """Format a warning for a command's user, who has no use for the line of code that gave it."""
    return f"Warning: {message}\n"


def main() -> None:
    warnings.formatwarning = _plain_warning
    # Imports and parsing make many lasting objects, which frequent collections would scan in vain.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Freezing spares half a second of collecting Numba's objects on the way out.
    atexit.register(gc.freeze)
    # NumPy and SciPy start a thread for each core, and each would spin for 0.1 s before it slept.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", str(_BLAS_WAIT_EXPONENT))
    gpgm(prog_name="gpgm")


if __name__ == "__main__":
    gpgm(["serve", *sys.argv[1:]], prog_name="gpgm")
