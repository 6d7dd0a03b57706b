"""The switches and playback controls of the explorer and the compare page, which the browser keeps in step."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props

from gpgm_core.viewing.view import View

from .components import attributes, view_button

INPUTS = ("min_strength", "speed", "versus", "versus_generation", "min_share", "measure", "align")
"""Inputs whose id is the option that they set."""


def switch(children: Any, option: str, value: str, title: str | None = None) -> html.Button:
    """A button that adds a value to an option, or takes it out again."""
    return html.Button(
        children,
        className="switch",
        title=title,
        **attributes(data_option=option, data_value=value),
    )


def labelled(label: str, control: Any) -> html.Label:
    """Name a control for screen readers and on hover, where its value makes it plain to the eye."""
    return html.Label([html.Span(label, className="unseen"), control], title=label)


def subject(
    kind: str, names: list[str], name: str, about: str, status: html.Div, status_id: str
) -> list[Any]:
    """The start of a toolbar: the run, study or sampling on show, its description and its progress."""
    chooser = labelled(kind.title(), dcc.Dropdown(names, name, id=kind, clearable=False))
    return [
        chooser,
        html.Span(about, className="muted", title=about),
        html.Div(status, id=status_id),
    ]


def choice(name: str, labels: dict[Any, str], value: Any) -> html.Label:
    options: Any = [{"value": each, "label": label} for each, label in labels.items()]
    dropdown = dcc.Dropdown(options, value, id=name, clearable=False, searchable=False)
    return labelled(str(View.model_fields[name].title), dropdown)


def strength(view: View) -> html.Label:
    levels = sorted({0, 0.01, 0.05, 0.1, 0.3, 1, view.min_strength})
    return choice(
        "min_strength",
        {bits: f"≥ {bits:g} bit" if bits else "Any strength" for bits in levels},
        view.min_strength,
    )


def beyond_shape() -> html.Button:
    return switch(
        "Beyond shape",
        "beyond_shape",
        "true",
        "Hide the edges that tree shape or constant positions explain",
    )


def network_switches(view: View) -> list[Any]:
    return [
        view_button("Reset zoom", "when-zoomed", zoom=None),
        view_button("Clear query", "when-querying", given=None),
        view_button(
            "Inspect",
            "unless-selecting",
            "Open the root's panel. Or click any position or edge",
            position=1,
        ),
        beyond_shape(),
        switch("All arrows", "arrows", "all", "Also point the edges whose direction is arbitrary"),
        switch(
            "Numbers",
            "labels",
            "numbers",
            "Label positions by number, not by their commonest symbol",
        ),
        switch(
            "Changes",
            "changes",
            "true",
            "Mark the edges gained and lost since the generation before",
        ),
        switch("Compare", "compare", "true", "Set another generation or run beside this one"),
        strength(view),
    ]


def rival_inputs(names: list[str], options: dict[str, str]) -> list[Any]:
    run = dcc.Dropdown(names, options.get("versus"), id="versus", placeholder="This run")
    generation = dcc.Input(
        id="versus_generation",
        value=options.get("versus_generation", ""),
        placeholder="Generation",
        debounce=0.4,
    )
    return [
        labelled("Run to compare with", run),
        labelled("Generation to compare with", generation),
    ]


def transport(view: View) -> html.Div:
    slider = dcc.Slider(0, 0, 1, value=0, id="slider", updatemode="drag", allow_direct_input=False)
    speeds = {speed: f"{speed:g} per s" for speed in sorted({1, 2, 4, 10, 20, view.speed})}
    return html.Div(
        [
            html.Button(
                "Play",
                id="play",
                className="primary",
                title="Space plays and pauses, and the arrow keys step",
            ),
            html.Div(slider, role="group", **attributes(aria_label="Generation")),
            switch("Loop", "loop", "true"),
            choice("speed", speeds, view.speed),
        ],
        className="card transport",
    )


def stores(opened: dict[str, Any], timeline: list[int]) -> list[Any]:
    return [
        dcc.Store(id="opened", data=opened),
        dcc.Store(id="timeline", data=timeline),
        *(dcc.Store(id=name) for name in ("view", "settled")),
        html.Div(id="export-status", role="status"),
    ]


def reopen() -> None:
    """From a callback, have the page loaded afresh."""
    set_props("stage", {"data": None})


def leave(address: str) -> None:
    """From a callback, go to another page."""
    set_props("leave", {"data": address})


def register(app: Dash) -> None:
    def in_browser(function: str, *dependencies: Any, at_once: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("explorer", function),
            *dependencies,
            prevent_initial_call=not at_once,
        )

    # Dash makes the first call on a new page only for a callback with an output.
    in_browser(
        "open",
        Output("view", "data"),
        Input("opened", "data"),
        State("timeline", "data"),
        at_once=True,
    )
    in_browser("extend", Input("timeline", "data"))
    in_browser("reopen", Input("stage", "data"))
    in_browser("leave", Input("leave", "data"))
    in_browser("slide", Input("slider", "value"))
    for name in ("run", "study", "sampling"):
        in_browser("openOther", Input(name, "value"), State(name, "id"))
    for name in INPUTS:
        in_browser("choose", Input(name, "value"), State(name, "id"))
