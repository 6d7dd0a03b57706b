"""The parameters that the routes for figures and exports take. Any other is refused."""

import flask
from dash import Dash

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.viewing.view import View

from .addresses import PAGE_OPTIONS
from .state import refusal

_ROUTES = ("/figure/", "/export/")
_SUBJECTS = ("run", "study", "sampling")
_OF_REQUESTS = ("dark", "sketch", "finished", "control_finished", "snapshot", "ticket")
# A page's own options change nothing, but are allowed so that its query can be used as it is.
_KNOWN = (*_SUBJECTS, *View.model_fields, *_OF_REQUESTS, *PAGE_OPTIONS)

# This tag in the head of every page tells assets/parameters.js what it may send.
META_TAG = {"name": "route-parameters", "content": ",".join(_KNOWN)}


def register(app: Dash) -> None:
    @app.server.before_request
    def refuse_unknown() -> flask.Response | None:
        if not flask.request.path.startswith(_ROUTES):
            return None
        for name in flask.request.args:
            if name not in _KNOWN:
                return refusal(GpgmError(f"There is no parameter called {excerpt(name)}."))
        return None
