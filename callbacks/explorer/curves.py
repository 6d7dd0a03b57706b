"""The curves under the network."""

from dash import html

from gpgm_core.figures.curves import CURVES
from gpgm_core.trees.ancestry import EDGE_TYPES

from .. import controls, downloads
from ..components import plot

_SHOWN = [name for name in CURVES if name not in ("symbols", "edge-history")]  # those belong to a selection


def layout() -> html.Div:
    choices = html.Div([controls.switch(kind, "combine", kind) for kind in EDGE_TYPES], className="sheet")
    combine = html.Details([html.Summary("Combine"), choices], className="menu")

    def card(name: str) -> html.Section:
        heading = [html.H2(id=f"{name}-title"), *[combine] * (name == "edge-types"), downloads.menu(name)]
        figure = plot(name, "curve" if name == "node-degrees" else "curve timed")
        keys = html.Div(id=f"{name}-legend", className="legend")
        return html.Section([html.Div(heading, className="heading"), figure, keys], className="card")

    return html.Div(list(map(card, _SHOWN)), className="curves")
