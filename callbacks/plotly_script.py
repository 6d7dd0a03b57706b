"""Serves Plotly's script as its Python package ships it, for assets/plots.js to load."""

from pathlib import Path

import flask
import plotly
from dash import Dash

_FILE = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_YEAR_IN_SECONDS = 365 * 24 * 60 * 60

# The address changes with the version, so a browser can keep the script without asking again.
ADDRESS = f"/plotly-{plotly.__version__}.js"

# This tag in the head of every page tells assets/plots.js the address.
META_TAG = {"name": "plotly-script", "content": ADDRESS}


def register(app: Dash) -> None:
    @app.server.get(ADDRESS)
    def plotly_script() -> flask.Response:
        return flask.send_file(_FILE, mimetype="text/javascript", max_age=_YEAR_IN_SECONDS)
