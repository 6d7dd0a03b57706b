"""The network on screen and, when comparing, its rival and their difference."""

from dash import html

from gpgm_core.viewing.view import View

from .. import controls, downloads
from ..components import plot
from . import checks


def layout(names: list[str], options: dict[str, str], view: View, waiting: bool) -> html.Section:
    heading = [
        html.H2(
            "Waiting for the first generation. A new install compiles first…" * waiting,
            id="network-title",
        ),
        *controls.network_switches(view),
    ]
    rival = [html.H2(id="rival-title"), *controls.rival_inputs(names, options)]
    difference = [
        html.H2(id="difference-title"),
        html.Div(id="difference-legend", className="legend"),
        downloads.menu("comparison"),
    ]
    plots = [
        html.Div(plot("network", "network"), className="left"),
        html.Div(
            [html.Div(rival, className="heading"), plot("rival", "network")], className="right"
        ),
        html.Div(
            [html.Div(difference, className="heading"), plot("difference", "network")],
            className="below",
        ),
    ]
    return html.Section(
        [
            html.Div(heading, className="heading"),
            html.Div(id="types", className="legend"),
            html.Div(plots, className="networks"),
            html.Div(
                [html.Div(id="network-legend", className="legend"), checks.layout()],
                className="footing",
            ),
        ],
        className="card",
    )
