"""The population table. Any of its programs can be laid over the prototype tree."""

import math
from typing import Any, NamedTuple

from dash import Dash, Input, Output, html

from gpgm_core.analysis import tables
from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import counted
from gpgm_core.viewing import generations
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace

from .. import downloads
from ..components import attributes, heading, table, view_button
from ..state import Options, view_at
from .tabs import Tab, require_open

_ROWS_PER_PAGE = 10
_LONGEST_PROGRAM = 2000  # in characters
_SORTABLE = ("fitness", "size", "copies")


class _Order(NamedTuple):
    """How the table is sorted. Unless reversed, the best, smallest or commonest comes first."""

    column: str
    reverse: bool


def fitness_text(fitness: float) -> str:
    return "unknown" if math.isnan(fitness) else f"{fitness:.5g}"


def program_code(text: str) -> html.Code:
    """Show a program, or the start of a very long one."""
    return html.Code(text[:_LONGEST_PROGRAM])


def layout() -> html.Section:
    top = heading(
        html.H2(id="programs-title"),
        html.Div(id="pager", className="heading"),
        downloads.menu("programs"),
    )
    return html.Section([top, html.Div(id="programs")], className="card")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("programs-title", "children"),
        Output("pager", "children"),
        Output("programs", "children"),
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show(generation: int, options: Options) -> tuple[str, list[Any], html.Div]:
        require_open(Tab.PROGRAMS, options)
        run, view = view_at(workspace, options, generation)
        aligned = generations.aligned(run, generation)
        order = _order_in(options)
        ranked = aligned.ranked(order.column, order.reverse)

        page_count = math.ceil(len(ranked) / _ROWS_PER_PAGE)
        page = _page_in(options, page_count)
        start = (page - 1) * _ROWS_PER_PAGE
        programs = tables.programs(aligned, ranked[start : start + _ROWS_PER_PAGE])

        distinct = counted(len(ranked), "distinct program")
        title = f"{run.outline.title(generation)}: {distinct} of {len(aligned.population):,}"
        header = _header(order, run.outline.higher_is_better)
        rows = _rows(programs, generation, view)
        return title, _pager(page, page_count), table(header, rows)


def _order_in(options: Options) -> _Order:
    """Read the option ``sort``: a column's name, with a minus sign before it for the reverse."""
    text = str(options.get("sort"))
    column = text.lstrip("-")
    if column not in _SORTABLE:
        column = "fitness"
    return _Order(column, reverse=text.startswith("-"))


def _page_in(options: Options, page_count: int) -> int:
    """Read the option ``page``, and return the nearest page that there is."""
    text = str(options.get("page"))
    if not text.isdecimal():
        return 1
    page = max(int(text), 1)
    return min(page, page_count)


def _pager(page: int, page_count: int) -> list[Any]:
    return [
        view_button("Previous", page=max(page - 1, 1)),
        html.Span(f"Page {page:,} of {page_count:,}", className="muted"),
        view_button("Next", page=min(page + 1, page_count)),
    ]


def _header(order: _Order, higher_is_better: bool) -> list[Any]:
    buttons = [_sort_button(column, order, higher_is_better) for column in _SORTABLE]
    return ["Number", *buttons, "Program"]


def _sort_button(column: str, order: _Order, higher_is_better: bool) -> html.Button:
    """Return a button that sorts by a column, or reverses the order if it is sorted already."""
    label = column.title()
    if column != order.column:
        return view_button(label, "sort", sort=column, page=None)
    arrow = "↓" if _descends(order, higher_is_better) else "↑"
    opposite = column if order.reverse else f"-{column}"
    return view_button(f"{label} {arrow}", "sort", sort=opposite, page=None)


def _descends(order: _Order, higher_is_better: bool) -> bool:
    """Say whether this order puts the highest numbers first."""
    usually_descends = {"fitness": higher_is_better, "size": False, "copies": True}[order.column]
    return not usually_descends if order.reverse else usually_descends


def _rows(programs: Columns, generation: int, view: View) -> list[html.Tr]:
    rows = []
    for row, number in enumerate(programs["number"]):
        code = program_code(programs["program"][row])
        cells = [
            html.Td(number),
            html.Td(fitness_text(programs["fitness"][row])),
            html.Td(programs["size"][row]),
            html.Td(f"{programs['copies'][row]:,}"),
            html.Td(html.Button(code, className="example")),
        ]
        rows.append(_clickable_row(cells, generation, number, view))
    return rows


def _clickable_row(cells: list[html.Td], generation: int, number: int, view: View) -> html.Tr:
    """Return a row that lays its program over the tree, or takes it off again."""
    if view.program == (generation, number):
        on_click = attributes(data_view={"program": None})
        return html.Tr(cells, className="chosen", title="Take it off the tree", **on_click)
    on_click = attributes(data_view={"program": f"{generation},{number}"})
    return html.Tr(cells, className="", title="Lay it over the tree", **on_click)
