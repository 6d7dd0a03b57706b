"""Pieces that several pages use."""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlencode

from dash import html

from gpgm_core.jobs.queue import Job
from gpgm_core.jobs.status import Status


def address_of(**options: Any) -> str:
    """Return the address of a view of a run, a study or a sampling."""
    page = "compare" if "study" in options else "trees" if "sampling" in options else ""
    return f"/{page}?{urlencode(options)}"


def address_for(job: Job) -> str:
    return address_of(**{type(job).__name__.lower(): job.name})


def link_to(job: Job) -> html.A:
    return html.A(job.name, href=address_for(job))


def notice(message: str) -> html.Div:
    return html.Div(
        [html.P(message), html.A("Go to the runs", href="/runs")], className="card notice"
    )


def plot(name: str, class_name: str, figure: str | None = None, **own: str) -> html.Div:
    """A box, sized by the style sheet, in which assets/plots.js draws a figure, with any options of its own."""
    return html.Div(
        id=name,
        className=f"plot {class_name}",
        **attributes(data_figure=figure or name, data_own=own),
    )


def figure_card(figure: html.Div, *tools: Any, class_name: str = "") -> html.Section:
    """A plot with these tools above it, and the title and the legend that assets/plots.js fills in."""
    name = figure.id  # type: ignore[attr-defined]
    heading = html.Div([html.H2(id=f"{name}-title"), *tools], className="heading")
    legend = html.Div(id=f"{name}-legend", className="legend")
    return html.Section([heading, figure, legend], className=f"card {class_name}")


def attributes(**values: Any) -> Any:
    """Spell data and ARIA attributes for Dash's components. A dictionary becomes JSON."""
    return {
        k.replace("_", "-"): json.dumps(v) if isinstance(v, dict) else v for k, v in values.items()
    }


def view_button(
    children: Any, class_name: str = "", title: str | None = None, **change: Any
) -> html.Button:
    """A button that changes the explorer's view. None puts a setting back to its default."""
    return html.Button(children, className=class_name, title=title, **attributes(data_view=change))


def table(header: Sequence[Any], rows: Iterable[Any]) -> html.Div:
    head = html.Thead(
        html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in header])
    )
    return html.Div(html.Table([head, html.Tbody(list(rows))]), className="table")


def progress(status: Status) -> html.Div:
    """A job's state, how far it has got, the time left and the cause of a failure."""
    text = f"{status.done:,} of {status.total:,} {status.unit}"
    if status.state == "running" and status.seconds_left is not None:
        text += f", about {_duration(status.seconds_left)} left"
    return html.Div(
        [
            html.Span(status.state, className=f"badge {status.state}"),
            html.Progress(
                value=str(status.done), max=str(status.total), hidden=status.state == "finished"
            ),
            html.Span(text, className="muted"),
            html.Span(status.error, className="error", hidden=not status.error),
        ],
        className="progress",
    )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
