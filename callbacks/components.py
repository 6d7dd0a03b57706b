"""Pieces that several pages use."""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlencode

from dash import dcc, html

from gpgm_core.figures.marks import Key, Stroke
from gpgm_core.figures.on_screen import CONFIG
from gpgm_core.jobs.queue import Status

_BORDERS = {"solid": "solid", "dash": "dashed", "dot": "dotted"}
_BLANK = {"layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}}}


def explorer_address(name: str) -> str:
    return "/?" + urlencode({"run": name})


def notice(message: str) -> html.Div:
    return html.Div([html.P(message), html.A("Go to the runs", href="/runs")], className="card notice")


def graph(name: str, class_name: str, **config: Any) -> html.Div:
    """A plot that fills a box, whose size the style sheet sets."""
    options: Any = CONFIG | config
    return html.Div(dcc.Graph(id=name, figure=_BLANK, config=options, responsive=True), className=class_name)


def attributes(**values: Any) -> Any:
    """Spell data and ARIA attributes for Dash's components. A dictionary becomes JSON."""
    return {k.replace("_", "-"): json.dumps(v) if isinstance(v, dict) else v for k, v in values.items()}


def view_button(children: Any, class_name: str = "", title: str | None = None, **change: Any) -> html.Button:
    """A button that changes the explorer's view. None puts a setting back to its default."""
    return html.Button(children, className=class_name, title=title, **attributes(data_view=change))


def key(label: str, look: Stroke | str) -> list[Any]:
    if isinstance(look, str):
        return [html.Span(className="dot", style={"background": look}), label]
    line = f"{min(look.width, 6)}px {_BORDERS[look.dash]} {look.colour}"
    bar = {"height": min(look.width, 6), "background": look.colour}  # a border's width would be rounded
    return [html.Span(className="swatch", style=bar if look.dash == "solid" else {"borderTop": line}), label]


def legend(entries: Sequence[Key]) -> list[html.Span]:
    return [html.Span(key(*entry), className="key") for entry in entries]


def table(header: Sequence[Any], rows: Iterable[Any]) -> html.Div:
    head = html.Thead(html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in header]))
    return html.Div(html.Table([head, html.Tbody(list(rows))]), className="table")


def progress(status: Status) -> html.Div:
    """A job's state, how far it has got, the time left and the cause of a failure."""
    text = f"{status.done} of {status.total} generations"
    if status.state == "running" and status.seconds_left is not None:
        text += f", about {_duration(status.seconds_left)} left"
    return html.Div(
        [
            html.Span(status.state, className=f"badge {status.state}"),
            html.Progress(value=str(status.done), max=str(status.total), hidden=status.state == "finished"),
            html.Span(text, className="muted"),
            html.Span(status.error, className="error", hidden=not status.error),
        ],
        className="progress",
    )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
