"""The curves under the network."""

from typing import Any

from dash import html

from gpgm_core.figures.curves import CURVES
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.viewing import kept
from gpgm_core.workspace.run import Run

from .. import controls, downloads
from ..components import figure_card, heading, plot, pop_up_menu
from ..exhibits import exhibit_card

_ON_FIRST_SCREEN = "edge-quantity"
_OF_DRAWN_PROGRAMS = ("sample-sizes", "sample-fitness")
_OF_A_SELECTION = ("symbols", "edge-history")
# Each of these cards has a second curve, which can also be exported alone.
_WITHIN = {"distinct-programs": "distinct-fitness", "favoured": "undecided"}
_ALONE_LABELS = {"distinct-fitness": "Fitness values", "undecided": "Undecided"}
_NOT_OVER_TIME = ("node-degrees", *_OF_DRAWN_PROGRAMS)


def edge_quantity() -> html.Section:
    return _card(_ON_FIRST_SCREEN)


def layout(run: Run) -> html.Div:
    elsewhere = (_ON_FIRST_SCREEN, *_OF_A_SELECTION, *_OF_DRAWN_PROGRAMS, *_WITHIN.values())
    cards = []
    for name in CURVES:
        if name not in elsewhere:
            cards.append(_card(name))
        if name == "fitness":
            cards += _kept_cards(run)
    return html.Div(cards, className="curves")


def _kept_cards(run: Run) -> list[html.Section]:
    """Users name these columns, so the plots' ids have numbers instead."""
    return [
        exhibit_card("kept", "curve timed", name=f"kept-{number}", column=column)
        for number, column in enumerate(kept.names_of(run), 1)
    ]


def model_layout(checks: list[html.Section], unit: str) -> html.Div:
    """The cards that check the model: these, and then the programs drawn from it."""
    hint = f"Compare programs drawn from this {unit}'s network with the real ones"
    top = heading(
        html.H2("Programs drawn from the network"),
        controls.switch("Draw", "draw", "true", hint),
        downloads.menu("samples"),
    )
    about = "If the network has caught the population, its programs match the real ones."
    drawing = html.Section([top, html.P(about, className="muted")], className="card")
    figures = [_card(name, "when-drawing") for name in _OF_DRAWN_PROGRAMS]
    return html.Div([*checks, drawing, *figures], className="curves model")


def _card(name: str, class_name: str = "") -> html.Section:
    figure = plot(name, "curve" if name in _NOT_OVER_TIME else "curve timed")
    tools: list[Any] = [_export_menu(name)]
    if name == "edge-types":
        tools.insert(0, _combine_menu())
    return figure_card(figure, *tools, class_name=class_name)


def _export_menu(name: str) -> html.Details:
    if name not in _WITHIN:
        return downloads.menu(name)
    second = _WITHIN[name]
    return downloads.menu_of_several({"Both curves": name, _ALONE_LABELS[second]: second})


def _combine_menu() -> html.Details:
    switches = [controls.switch(kind, "combine", kind) for kind in EDGE_TYPES if kind != "fitness"]
    return pop_up_menu("Combine", switches)
