"""Builds and serves the dashboard. The ``gpgm`` command starts here, and ``python app.py`` is ``gpgm serve``."""

import atexit
import errno
import gc
import logging
import os
import re
import socket
import sqlite3
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from gpgm_core.cli import gpgm, options
from gpgm_core.errors import GpgmError

if TYPE_CHECKING:
    from dash import Dash

    from gpgm_core.jobs.queue import Queue

HOST = "127.0.0.1"


def create_app(queue: "Queue") -> "Dash":
    """Return the dashboard for a workspace's queue."""
    import flask
    from dash import Dash

    server = flask.Flask(__name__)
    server.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    @server.before_request
    def refuse_other_sites() -> None:
        host = flask.request.host  # raises for a foreign one
        origin = flask.request.headers.get("Origin")
        if origin is not None and urlsplit(origin).netloc != host:
            flask.abort(403, "gpgm answers only its own pages.")

    @server.after_request
    def refuse_framing(response: flask.Response) -> flask.Response:
        response.headers["X-Frame-Options"] = "DENY"
        return response

    # Installed, this file and callbacks are inside a package. In a checkout they are at the top.
    shell = import_module(f"{__package__}.callbacks.shell" if __package__ else "callbacks.shell")

    class Dashboard(Dash):
        def interpolate_index(self, *arguments: Any, **parts: Any) -> str:
            """Leave out Dash's polyfills, whose slower string functions cost Plotly a tenth of each frame, and its
            table component, which no page uses."""
            parts["scripts"] = re.sub(
                r'<script src="[^"]*/(polyfill@|dash_table/)[^"]*"></script>', "", parts["scripts"]
            )
            return super().interpolate_index(*arguments, **parts)

    app = Dashboard(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(Path(__file__).with_name("assets")),
        title="gpgm",
        update_title="",
        suppress_callback_exceptions=True,
        on_error=shell.show_error,
    )
    shell.install(app, queue)
    return app


@gpgm.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8050,
    help="0 picks a free one.  [default: 8050]",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@options.workspace
def serve(port: int, no_browser: bool, workspace: Path | None) -> None:
    """Open the dashboard.

    On an empty workspace the paper's crossover run starts by itself.
    """
    import waitress

    from gpgm_core.creating.runs import create_evolved
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

    queue = Queue(Workspace(workspace))
    try:
        listening = socket.create_server(
            (HOST, port)
        )  # on Windows, waitress's own would share a port that is in use
    except OSError as error:
        cause = (
            "is already in use"
            if error.errno == errno.EADDRINUSE
            else f"cannot be used ({error.strerror})"
        )
        raise GpgmError(f"Port {port} {cause}. Choose another with --port.") from None
    server = waitress.create_server(create_app(queue).server, sockets=[listening], threads=8)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    if queue.workspace.scan() == ([], []) and not queue.workspace.everything():
        queue.submit(create_evolved(queue.workspace, None, {}))
    if os.access(queue.workspace.root, os.W_OK):
        queue.resume_interrupted()
        threading.Thread(target=_keep_worker_alive, args=[queue], daemon=True).start()
    address = f"http://{HOST}:{server.effective_port}/"
    click.echo(f"gpgm is at {address} with the workspace {queue.workspace.root}")
    click.echo("Ctrl-C stops the server. Jobs go on in the background until they finish.")
    if not no_browser:
        threading.Thread(
            target=webbrowser.open, args=[address], daemon=True
        ).start()  # some browsers block
    server.run()


def _keep_worker_alive(queue: "Queue") -> None:
    """While the server runs, queued jobs go on even if their worker is killed."""
    while True:
        with suppress(GpgmError, OSError, sqlite3.Error):  # the pages report such faults
            queue.revive_worker()
        time.sleep(1)


def main() -> None:
    atexit.register(gc.freeze)  # spares half a second of collecting Numba's objects on the way out
    gpgm(prog_name="gpgm")


if __name__ == "__main__":
    gpgm(["serve", *sys.argv[1:]], prog_name="gpgm")
