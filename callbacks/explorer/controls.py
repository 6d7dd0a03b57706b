"""The explorer's switches and playback controls. The browser keeps them in step with the view."""

from typing import Any

from dash import dcc, html

from gpgm_core.figures.view import View

from ..components import attributes, view_button

INPUTS = ("min_strength", "speed", "versus", "versus_generation")
"""Inputs whose id is the option that they set."""


def switch(children: Any, option: str, value: str, title: str | None = None) -> html.Button:
    """A button that adds a value to an option, or takes it out again."""
    return html.Button(children, className="switch", title=title, **attributes(data_option=option, data_value=value))


def labelled(label: str, control: Any) -> html.Label:
    """Name a control for screen readers and on hover, where its value makes it plain to the eye."""
    return html.Label([html.Span(label, className="unseen"), control], title=label)


def _choice(name: str, labels: dict[float, str], value: float, otherwise: str) -> html.Label:
    options: Any = [{"value": v, "label": label} for v, label in sorted(({value: otherwise} | labels).items())]
    dropdown = dcc.Dropdown(options, value, id=name, clearable=False, searchable=False)
    return labelled(str(View.model_fields[name].title), dropdown)


def network_switches(view: View) -> list[Any]:
    strengths = {0: "Any strength"} | {bits: f"≥ {bits:g} bit" for bits in (0.01, 0.05, 0.1, 0.3, 1)}
    return [
        view_button("Reset zoom", "when-zoomed", zoom=None),
        view_button("Inspect", "unless-selecting", "Open the root's panel. Or click any position or edge", position=1),
        switch("All arrows", "arrows", "all", "Also point the edges whose direction is arbitrary"),
        switch("Numbers", "labels", "numbers", "Label positions by number, not by their commonest symbol"),
        switch("Changes", "changes", "true", "Mark the edges gained and lost since the generation before"),
        switch("Compare", "compare", "true", "Set another generation or run beside this one"),
        _choice("min_strength", strengths, view.min_strength, f"≥ {view.min_strength:g} bit"),
    ]


def rival_inputs(names: list[str], options: dict[str, str]) -> list[Any]:
    run = dcc.Dropdown(names, options.get("versus"), id="versus", placeholder="This run")
    generation = dcc.Input(
        id="versus_generation", value=options.get("versus_generation", ""), placeholder="Generation", debounce=0.4
    )
    return [labelled("Run to compare with", run), labelled("Generation to compare with", generation)]


def transport(view: View) -> html.Div:
    slider = dcc.Slider(0, 0, 1, value=0, id="slider", updatemode="drag", allow_direct_input=False)
    speeds: dict[float, str] = {speed: f"{speed} per s" for speed in (1, 2, 4, 10, 20)}
    return html.Div(
        [
            html.Button(
                "Play", id="play", className="primary", title="Space plays and pauses, and the arrow keys step"
            ),
            html.Div(slider, role="group", **attributes(aria_label="Generation")),
            switch("Loop", "loop", "true"),
            _choice("speed", speeds, view.speed, f"{view.speed:g} per s"),
        ],
        className="card transport",
    )
