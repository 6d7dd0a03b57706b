"""Plotly's script, made quicker to start."""

import re
from functools import cache

import flask
from dash import Dash
from plotly.offline import get_plotlyjs

# The bundle ends by starting its 48 kinds of trace, maps and 3D included. This stops once it has ours.
_ALL_KINDS = re.compile(r"\.register\(\[((?:[\w$]+\(\),){20,}[\w$]+\(\))\]\)")
_OUR_KINDS = (
    ".register((lacking=>[%s].flatMap(start=>lacking.size?[start()].filter(kind=>lacking.delete(kind.name)):[]))"
    '(new Set(["bar","heatmap"])))'
)


@cache
def script() -> bytes:
    """A bundle that is built some other way is left as it is."""
    return _ALL_KINDS.sub(
        lambda found: _OUR_KINDS % found[1].replace("()", ""), get_plotlyjs()
    ).encode()


def register(app: Dash) -> None:
    script()

    @app.server.get("/plotly.js")
    def plotly() -> flask.Response:
        response = flask.Response(script(), mimetype="text/javascript")
        response.set_etag(str(len(script())))
        response.make_conditional(flask.request)
        return response
