"""The frame around every page, and the routing between them."""

import logging
from typing import Any
from urllib.parse import parse_qsl

from dash import ClientsideFunction, Dash, Input, Output, dcc, html, set_props

from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.queue import Queue

from . import compare, controls, downloads, explorer, figures, runs, trees, views
from .components import notice

PAGES = {
    "/": ("Explorer", explorer),
    "/compare": ("Compare", compare),
    "/trees": ("Trees", trees),
    "/runs": ("Runs", runs),
}


def install(app: Dash, queue: Queue) -> None:
    app.layout = html.Div(
        [
            dcc.Store(id="address"),
            dcc.Store(id="leave"),
            html.Header([html.A("gpgm", href="/", className="brand"), html.Nav(id="tabs")]),
            html.Main(id="page"),
            html.Div(id="toast", role="alert"),
        ]
    )

    # The explorer writes its own history entries, which dcc.Location would not notice on the way back.
    app.clientside_callback(
        ClientsideFunction("shell", "address"), Output("address", "data"), Input("page", "id")
    )

    @app.callback(Output("page", "children"), Output("tabs", "children"), Input("address", "data"))
    def show_page(address: dict[str, str]) -> tuple[Any, list[html.A]]:
        path = address["path"].rstrip("/") or "/"
        tabs = [
            html.A(title, href=to, className="current" * (to == path))
            for to, (title, _) in PAGES.items()
        ]
        try:
            if path not in PAGES:
                raise GpgmError(f"There is no page at {path}.")
            return PAGES[path][1].layout(
                queue, dict(parse_qsl(address["search"].lstrip("?")))
            ), tabs
        except (GpgmError, OSError) as error:
            return notice(describe(error)), tabs

    controls.register(app)
    views.register(app, queue)
    figures.register(app, queue.workspace)
    downloads.register(app, queue.workspace)
    for _, page in PAGES.values():
        page.register(app, queue)


def show_error(error: Exception) -> None:
    """Put any callback's failure on the page, as one message."""
    if not isinstance(error, GpgmError | OSError):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
    set_props("toast", {"children": html.Div(describe(error), key=str(id(error)))})
