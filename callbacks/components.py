"""Pieces that several pages use."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from dash import dcc, html

from gpgm_core.jobs.status import State, Status
from gpgm_core.workspace.store import Stored

from .wording import for_page

NO_VALUE = "–"  # A table shows this where it has no number.

_MINUTE = 60
_HOUR = 60 * _MINUTE
_MOST_OF_A_UNIT = 90  # From 90 s a duration is given in minutes, and from 90 min in hours.


def address_of(**options: Any) -> str:
    """Return the address of a view of a run, a study or a sampling."""
    if "study" in options:
        path = "/compare"
    elif "sampling" in options:
        path = "/trees"
    else:
        path = "/"
    return f"{path}?{urlencode(options)}"


def address_for(stored: Stored) -> str:
    """Return the address of the page that shows a run, a study or a sampling."""
    options = {stored.kind: stored.name}
    return address_of(**options)


def link_to(stored: Stored) -> html.A:
    return html.A(stored.name, href=address_for(stored))


def tab(title: str, address: str, is_current: bool) -> html.A:
    return html.A(title, href=address, className="current" if is_current else "")


def notice(message: str) -> html.Div:
    """Return a message that stands in place of a page which cannot be shown."""
    way_out = html.A("Go to the runs", href="/runs")
    return html.Div([html.P(message), way_out], className="card notice")


def attributes(**values: Any) -> Any:
    """Spell data and ARIA attributes for Dash's components. A dictionary becomes JSON."""
    spelled = {}
    for keyword, value in values.items():
        name = keyword.replace("_", "-")
        spelled[name] = json.dumps(value) if isinstance(value, dict) else value
    return spelled


def heading(*parts: Any) -> html.Div:
    """Return a row that holds a title and the tools beside it."""
    return html.Div(list(parts), className="heading")


def legend(name: str) -> html.Div:
    """Return an empty legend for the plot of this name, which assets/legends.js fills in."""
    return html.Div(id=f"{name}-legend", className="legend")


def type_chips() -> html.Div:
    """Return the row in which assets/legends.js puts a button for each edge type."""
    return html.Div(id="types", className="legend")


def plot(
    name: str,
    class_name: str,
    figure: str | None = None,
    uses: Sequence[str] = (),
    /,
    **options: str,
) -> html.Div:
    """Return a box, sized by the style sheet, in which assets/plots.js draws a figure.

    Args:
        name: The box's id.
        class_name: Its classes in the style sheet.
        figure: The figure to draw, if that is not ``name``.
        uses: The options of the view that it depends on, if not those of every curve.
        options: What this plot adds to the page's view.
    """
    for_script = attributes(data_figure=figure or name, data_own=options, data_uses=",".join(uses))
    return html.Div(id=name, className=f"plot {class_name}", **for_script)


def figure_card(
    figure: html.Div, *tools: Any, class_name: str = "", waiting: str | None = None
) -> html.Section:
    """Return a card of a plot and its tools. The browser fills in the title and the legend.

    Until then, the title is ``waiting``.
    """
    name = figure.id  # type: ignore[attr-defined]
    title = html.H2(waiting, id=f"{name}-title")
    parts = [heading(title, *tools), figure, legend(name)]
    return html.Section(parts, className=f"card {class_name}")


def view_button(
    children: Any,
    class_name: str = "",
    title: str | None = None,
    **change: Any,
) -> html.Button:
    """Return a button that changes the page's view. None puts an option back to its default."""
    return html.Button(children, className=class_name, title=title, **attributes(data_view=change))


def pop_up_menu(
    label: str, contents: Any, sheet_class: str = "sheet", **properties: Any
) -> html.Details:
    """Return a button that opens a sheet over the page. ``properties`` may give the menu an id."""
    sheet = html.Div(contents, className=sheet_class)
    return html.Details([html.Summary(label), sheet], className="menu", **properties)


def text_field(label: str, name: str, placeholder: str) -> html.Label:
    return html.Label([html.Span(label), dcc.Input(id=name, placeholder=placeholder)])


def definitions(entries: Mapping[str, Any]) -> html.Dl:
    """Return a list of terms, each with what belongs to it."""
    parts: list[Any] = []
    for term, definition in entries.items():
        parts.append(html.Dt(term))
        parts.append(html.Dd(definition))
    return html.Dl(parts)


def table(header: Sequence[Any], rows: Iterable[Any]) -> html.Div:
    """Return a table. A cell of the header may be its content, or a whole ``html.Th``."""
    cells = [cell if isinstance(cell, html.Th) else html.Th(cell) for cell in header]
    head = html.Thead(html.Tr(cells))
    body = html.Tbody(list(rows))
    return html.Div(html.Table([head, body]), className="table")


def progress(status: Status) -> html.Div:
    """Show a job's state, how far it has got, the time left and the cause of a failure."""
    count = status.done
    counted = status.unit
    left = "left"
    if status.bred is not None:
        count = status.bred
        counted = f"{status.unit} bred"
        left = "of breeding left"
    text = f"{count:,} of {status.total:,} {counted}"
    if status.state is State.RUNNING and status.seconds_left is not None:
        text += f", about {_duration(status.seconds_left)} {left}"
    parts = [
        html.Span(status.state, className=f"badge {status.state}"),
        html.Progress(value=str(count), max=str(status.total), hidden=status.finished),
        html.Span(text, className="muted"),
        html.Span(for_page(status.error or ""), className="error", hidden=not status.error),
    ]
    return html.Div(parts, className="progress")


def _duration(seconds: float) -> str:
    if seconds < _MOST_OF_A_UNIT:
        return f"{max(seconds, 1):.0f} s"
    if seconds < _MOST_OF_A_UNIT * _MINUTE:
        return f"{seconds / _MINUTE:.0f} min"
    return f"{seconds / _HOUR:.1f} h"
