"""The network on screen and, when comparing, its rival and their difference."""

from typing import Any

from dash import dcc, html

from gpgm_core.jobs.status import Status
from gpgm_core.viewing.view import View

from .. import controls, downloads
from ..components import attributes, heading, legend, plot, pop_up_menu, type_chips, view_button
from . import checks

_WAITING = "Waiting for the first {unit}. A new install compiles first…"
_BREEDING = "Waiting for every generation to be bred…"
_TYPING_PAUSE_SECONDS = 0.4


def layout(
    names: list[str], options: dict[str, str], view: View, status: Status, unit: str
) -> html.Section:
    """Return the card. ``names`` are the runs to compare with, and ``unit`` names a step."""
    difference = [_difference_heading(), legend("difference"), plot("difference", "network")]
    plots = [
        html.Div(_with_legend("network"), className="left"),
        html.Div([_rival_heading(names, options, unit), *_with_legend("rival")], className="right"),
        html.Div(difference, className="below"),
    ]
    parts = [
        _main_heading(view, status, unit),
        type_chips(),
        html.Div(plots, className="networks"),
    ]
    return html.Section(parts, className="card")


def _with_legend(name: str) -> list[html.Div]:
    return [plot(name, "network"), html.Div(legend(name), className="footing")]


def _first_title(status: Status, unit: str) -> str:
    """Say why there is no network yet. The browser replaces this when it draws one."""
    if status.bred is not None:
        return _BREEDING
    return "" if status.done else _WAITING.format(unit=unit)


def _main_heading(view: View, status: Status, unit: str) -> html.Div:
    return heading(
        html.H2(_first_title(status, unit), id="network-title"),
        controls.reset_zoom(),
        _followed_block(),
        view_button("Clear query", "when-querying", given=None),
        view_button(
            "Inspect",
            "inspect unless-selecting",
            "Open the root's panel. Or click any position or edge",
            position=1,
        ),
        controls.switch(
            "Changes",
            "changes",
            "true",
            f"Mark the edges gained and lost since the {unit} before",
        ),
        controls.switch(
            "Compare",
            "compare",
            "true",
            f"Set another {unit} or run beside this one",
        ),
        controls.edges(view),
        _options_menu(view),
    )


def _options_menu(view: View) -> html.Details:
    """Return what is seldom needed. The browser names on the summary whatever is in force."""
    switches = [
        controls.switch(
            "All arrows", "arrows", "all", "Also point the edges whose direction is arbitrary"
        ),
        controls.switch(
            "Numbers",
            "labels",
            "numbers",
            "Label positions by number, not by their typical symbol",
        ),
        controls.switch("Hide inert", "hide_inert", "true", "Do not shade the inert positions"),
        controls.loop(),
    ]
    parts = [
        html.H3("Show"),
        heading(*switches),
        html.H3("Leave out weak edges"),
        controls.strength(view),
        html.H3("Check this network"),
        checks.layout(),
    ]
    return pop_up_menu("Options", parts, id="options")


def _followed_block() -> html.Button:
    """The browser fills in the block."""
    parts: list[Any] = ["Block ", html.Code(), " ×"]
    return html.Button(
        parts,
        id="followed-block",
        className="when-block",
        title="Stop following this block (Escape)",
        **attributes(data_view={"block": None, "page": None}),
    )


def _rival_heading(names: list[str], options: dict[str, str], unit: str) -> html.Div:
    run = dcc.Dropdown(names, options.get("versus"), id="versus", placeholder="This run")
    generation = dcc.Input(
        id="versus_generation",
        value=options.get("versus_generation", ""),
        placeholder=unit.capitalize(),
        debounce=_TYPING_PAUSE_SECONDS,
    )
    return heading(
        html.H2(id="rival-title"),
        controls.labelled("Run to compare with", run),
        controls.labelled(f"{unit.capitalize()} to compare with", generation),
    )


def _difference_heading() -> html.Div:
    return heading(
        html.H2(id="difference-title"),
        downloads.menu("comparison"),
    )
