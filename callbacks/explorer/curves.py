"""The curves under the network."""

from dash import html

from gpgm_core.figures.curves import CURVES
from gpgm_core.trees.edge_types import EDGE_TYPES

from .. import controls, downloads
from ..components import figure_card, plot

_SAMPLES = ("sample-sizes", "sample-fitness")
_SHOWN = [
    name for name in CURVES if name not in ("symbols", "edge-history", *_SAMPLES)
]  # two belong to a selection


def layout() -> html.Div:
    return html.Div(list(map(_card, _SHOWN)), className="curves")


def model_layout(held_out: html.Section) -> html.Div:
    heading = [
        html.H2("Programs drawn from the network"),
        controls.switch(
            "Draw",
            "draw",
            "true",
            "Compare programs drawn from this generation's network with the real ones",
        ),
        downloads.menu("samples"),
    ]
    about = html.P(
        "If the network has caught the population, its programs match the real ones.",
        className="muted",
    )
    first = html.Section([html.Div(heading, className="heading"), about], className="card")
    return html.Div(
        [held_out, first, *(_card(name, "when-drawing") for name in _SAMPLES)],
        className="curves model",
    )


def _card(name: str, class_name: str = "") -> html.Section:
    choices = html.Div(
        [controls.switch(kind, "combine", kind) for kind in EDGE_TYPES[:-1]], className="sheet"
    )
    combine = html.Details([html.Summary("Combine"), choices], className="menu")
    figure = plot(name, "curve" if name in ("node-degrees", *_SAMPLES) else "curve timed")
    return figure_card(
        figure, *[combine] * (name == "edge-types"), downloads.menu(name), class_name=class_name
    )
