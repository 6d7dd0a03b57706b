"""The link between callbacks and the scripts in the browser.

The browser owns the view of the explorer, the compare page and the trees page (assets/view.js).
It fetches figures and files itself, and shares these stores with callbacks:

    opened    The options that the page was opened with.
    setup     What else the scripts need to know of the page.
    timeline  The finished generations, or a study's steps.
    view      The subject and all the options as the address spells them, without the generation.
    settled   The generation, once the slider has rested on it.
    stage     What the page was built from. Emptying it has the page loaded afresh.
    leave     An address to go to.
    derived   A run or a study to open with this view.

The functions that are called here are in assets/view_callbacks.js.
"""

import secrets
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props

# The id of each of these inputs is the option that it sets.
_SUBJECT_INPUTS = ("run", "study", "sampling")
_OPTION_INPUTS = (
    "edges",
    "control",
    "min_strength",
    "speed",
    "versus",
    "versus_generation",
    "min_share",
    "measure",
    "align",
)


def stores(
    opened: dict[str, Any], timeline: list[int], unit: str = "generation", **setup: Any
) -> list[Any]:
    """Return the stores of a page with a view, and what floats over it.

    Args:
        unit: What the timeline's steps are called.
        setup: What else ``open`` in assets/view_callbacks.js takes.
    """
    return [
        dcc.Store(id="opened", data=opened),
        dcc.Store(id="setup", data={"unit": unit, **setup}),
        dcc.Store(id="timeline", data=timeline),
        dcc.Store(id="view"),
        dcc.Store(id="settled"),
        dcc.Store(id="derived"),
        html.Div(id="export-status", role="status"),
    ]


def address_notes(notes: list[str]) -> html.Div:
    """The browser adds a note while it cannot show the generation that the address names."""
    sentences = [html.Span(id="awaited-note"), *(html.Span(note) for note in notes)]
    parts = [html.Div(sentences), html.Button("Dismiss", id="dismiss-notes")]
    return html.Div(parts, id="address-notes", role="status")


def fresh_key() -> str:
    """Return a new React key for a page, so that going Back builds it afresh."""
    return secrets.token_hex(4)


def reopen() -> None:
    """From a callback, have the page loaded afresh."""
    set_props("stage", {"data": None})


def leave(address: str) -> None:
    """From a callback, go to another page."""
    set_props("leave", {"data": address})


def open_derived(kind: str, name: str, same_steps: bool) -> None:
    """From a callback, open a run or a study with as much of the page's view as applies to it."""
    set_props("derived", {"data": {"kind": kind, "name": name, "sameSteps": same_steps}})


def call_on_change(app: Dash, function: str, *dependencies: Input | State) -> None:
    """Have a function in the browser called whenever one of these inputs changes."""
    app.clientside_callback(
        ClientsideFunction("explorer", function),
        *dependencies,
        prevent_initial_call=True,
    )


def register(app: Dash) -> None:
    # Dash makes the first call on a new page only for a callback with an output.
    app.clientside_callback(
        ClientsideFunction("explorer", "open"),
        Output("view", "data"),
        Input("opened", "data"),
        State("timeline", "data"),
        State("setup", "data"),
        prevent_initial_call=False,
    )
    call_on_change(app, "extend", Input("timeline", "data"))
    call_on_change(app, "reopen", Input("stage", "data"))
    call_on_change(app, "leave", Input("leave", "data"))
    call_on_change(app, "openDerived", Input("derived", "data"))
    call_on_change(app, "dismissNotes", Input("dismiss-notes", "n_clicks"))
    call_on_change(app, "slide", Input("slider", "value"))
    for name in _SUBJECT_INPUTS:
        call_on_change(app, "openOther", Input(name, "value"), State(name, "id"))
    for name in _OPTION_INPUTS:
        call_on_change(app, "choose", Input(name, "value"), State(name, "id"))
