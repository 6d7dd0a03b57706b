"""The switches, choosers and playback controls that several pages use.

assets/view_controls.js and assets/view_callbacks.js answer them, by changing the view.
"""

from typing import Any

from dash import ClientsideFunction, Dash, Input, dcc, html

from gpgm_core.jobs.status import Status
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Stored

from .components import attributes, progress, view_button

_STRENGTHS = (0, 0.01, 0.05, 0.1, 0.3, 1)  # in bits
_EDGE_CHOICES = {
    "all": "All edges",
    "informative": "Informative",
    "beyond-shape": "Beyond shape",
    "favoured": "Favoured",
}
_SPEEDS = (1, 2, 4, 10, 20)  # in frames a second


def switch(children: Any, option: str, value: str, title: str | None = None) -> html.Button:
    """Return a button that adds a value to an option, or takes it out again."""
    for_script = attributes(data_option=option, data_value=value)
    return html.Button(children, className="switch", title=title, **for_script)


def labelled(label: str, control: Any) -> html.Label:
    """Give a control a label that only screen readers and a hovering pointer find.

    This suits a control whose value shows what it is for.
    """
    return html.Label([html.Span(label, className="unseen"), control], title=label)


def toolbar_start(
    subject: Stored,
    names: list[str],
    about: str,
    status: Status,
    status_id: str,
) -> list[Any]:
    """Return a chooser of the run, study or sampling on show, a line about it and its progress."""
    chooser = dcc.Dropdown(names, subject.name, id=subject.kind, clearable=False)
    return [
        labelled(subject.kind.title(), chooser),
        html.Span(about, className="muted", title=about),
        html.Div(progress(status), id=status_id),
    ]


def choice(option: str, labels: dict[Any, str], chosen: Any) -> html.Label:
    """Return a drop-down list that sets an option of the view to one of these labelled values."""
    entries: Any = [{"value": value, "label": label} for value, label in labels.items()]
    dropdown = dcc.Dropdown(entries, chosen, id=option, clearable=False, searchable=False)
    title = str(View.model_fields[option].title)
    return labelled(title, dropdown)


def strength(view: View) -> html.Label:
    """Return the chooser of the least strength that an edge needs to be shown."""
    labels = {}
    for bits in sorted({*_STRENGTHS, view.min_strength}):
        labels[bits] = f"≥ {bits:g} bit" if bits else "Any strength"
    return choice("min_strength", labels, view.min_strength)


def edges(view: View) -> html.Label:
    """Return the chooser of which edges are drawn and counted."""
    return choice("edges", _EDGE_CHOICES, view.edge_choice)


def reset_zoom() -> html.Button:
    return view_button("Reset zoom", "when-zoomed", zoom=None)


def loop() -> html.Button:
    return switch("Loop", "loop", "true", "Play again from the start, on reaching the end")


def transport(view: View, unit: str = "generation", with_loop: bool = True) -> html.Div:
    """Return the bar that plays the generations. The browser gives the slider its range.

    Args:
        unit: What a step of the slider is, which becomes its name.
        with_loop: Whether the bar has the switch Loop, which a page may keep elsewhere.
    """
    play = html.Button(
        "Play",
        id="play",
        className="primary",
        title="Space plays and pauses, and the arrow keys step",
    )
    slider = dcc.Slider(
        min=0,
        max=0,
        step=1,
        value=0,
        id="slider",
        updatemode="drag",
        allow_direct_input=False,
    )
    speeds = sorted({*_SPEEDS, view.speed})
    speed_labels = {speed: f"{speed:g} per s" for speed in speeds}
    parts = [
        play,
        html.Div(slider, role="group", **attributes(aria_label=unit.capitalize())),
        loop() if with_loop else None,
        choice("speed", speed_labels, view.speed),
    ]
    return html.Div(parts, className="card transport")


def register(app: Dash) -> None:
    """Have assets/control_labels.js name the slider, and the options that are in force."""
    app.clientside_callback(
        ClientsideFunction("labels", "watch"),
        Input("view", "data"),
        Input("settled", "data"),
        prevent_initial_call=True,
    )
