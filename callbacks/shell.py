"""The frame around every page, and the routing between them."""

import logging
from http import HTTPStatus
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from dash import ClientsideFunction, Dash, Input, Output, dcc, html, set_props

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Queue

from . import browser, compare, controls, derived_runs, downloads, explorer, figures, runs, trees
from .components import notice, tab
from .wording import explain


class Page(NamedTuple):
    title: str
    module: ModuleType  # It has the functions ``layout`` and ``register``.


PAGES = {
    "/": Page("Explorer", explorer),
    "/compare": Page("Compare", compare),
    "/trees": Page("Trees", trees),
    "/runs": Page("Runs", runs),
}

_SERVER_DOWN = (
    "The gpgm server does not answer, so this page may be out of date. "
    "It will catch up when the server is back."
)


def install(app: Dash, queue: Queue) -> None:
    """Give an app its frame, and every page's callbacks and routes."""
    app.layout = _frame()
    app.renderer = "var renderer = new DashRenderer(staleness.hooks);"  # See assets/staleness.js.
    app.server.add_url_rule("/alive", view_func=_alive)
    _register_routing(app, queue)
    browser.register(app)
    controls.register(app)
    derived_runs.register(app, queue)
    figures.register(app, queue.workspace)
    downloads.register(app, queue.workspace)
    for page in PAGES.values():
        page.module.register(app, queue)


def show_error(error: Exception) -> None:
    """Put any callback's failure on the page, as one message."""
    if not isinstance(error, GpgmError | OSError):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
    # A new key makes a new element, which is visible even if the last message has faded.
    message = html.Div(explain(error), key=str(id(error)))
    set_props("toast", {"children": message})


def _alive() -> tuple[str, HTTPStatus]:
    """Answer assets/connection.js, which shows a banner while it gets no answer."""
    return "", HTTPStatus.OK


def _frame() -> html.Div:
    brand = html.A("gpgm", href="/", className="brand")
    parts = [
        dcc.Store(id="address"),
        dcc.Store(id="leave"),
        html.Div(html.P(_SERVER_DOWN), id="connection", role="status"),
        html.Header([brand, html.Nav(id="tabs")]),
        html.Main(id="page"),
        html.Div(id="toast", role="alert"),
    ]
    return html.Div(parts)


def _register_routing(app: Dash, queue: Queue) -> None:
    # assets/shell.js reports the address. The explorer writes its own history entries, which
    # dcc.Location would not notice on the way back.
    app.clientside_callback(
        ClientsideFunction("shell", "address"),
        Output("address", "data"),
        Input("page", "id"),
    )

    @app.callback(
        Output("page", "children"),
        Output("tabs", "children"),
        Input("address", "data"),
    )
    def show_page(address: dict[str, str]) -> tuple[Any, list[html.A]]:
        path = address["path"].rstrip("/") or "/"
        query = dict(parse_qsl(address["search"].lstrip("?")))
        return _page_at(queue, path, query), _tabs(path)


def _page_at(queue: Queue, path: str, query: dict[str, str]) -> html.Div:
    """Return the page at an address, or a notice of why there is none."""
    try:
        if path not in PAGES:
            raise GpgmError(f"There is no page at {path}.")
        return PAGES[path].module.layout(queue, query)
    except (GpgmError, OSError) as error:
        return notice(explain(error))


def _tabs(current_path: str) -> list[html.A]:
    return [tab(page.title, path, path == current_path) for path, page in PAGES.items()]
