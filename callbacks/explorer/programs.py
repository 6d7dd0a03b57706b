"""The population table. Any of its programs can be laid over the prototype tree."""

import math
from typing import Any, NamedTuple

import numpy as np
from dash import Dash, Input, Output, html

from gpgm_core.analysis import tables
from gpgm_core.analysis.tables import Columns
from gpgm_core.blocks.patterns import Pattern
from gpgm_core.blocks.subtrees import Subtrees
from gpgm_core.errors import counted, shortened
from gpgm_core.trees.population import Population, Symbol, lisp_around, to_lisp
from gpgm_core.viewing import blocks, generations
from gpgm_core.viewing.view import View
from gpgm_core.workspace.store import Workspace

from .. import downloads
from ..components import NO_VALUE, attributes, heading, table, view_button
from ..state import Options, view_at
from .tabs import TABS, Tab

_ROWS_PER_PAGE = 10
_LONGEST_PROGRAM = 2000  # in characters
_LONGEST_BLOCK = 40
_USUAL_COLUMNS = ("number", "fitness", "size", "copies", "program")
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
        TABS.require_open(Tab.PROGRAMS, options)
        run, view = view_at(workspace, options, generation)
        aligned = generations.aligned(run, generation)
        order = _order_in(options)
        ranked = aligned.ranked(order.column, order.reverse)
        population = aligned.population
        summary = f"{counted(len(ranked), 'distinct program')} of {len(population):,}"
        block = None if view.block is None else blocks.pattern_of(run, view)
        if block:
            holds = block.holders(population)
            ranked = [program for program in ranked if holds[program]]
            summary = _holders_summary(population, holds, str(view.block))

        page_count = max(1, math.ceil(len(ranked) / _ROWS_PER_PAGE))
        page = _page_in(options, page_count)
        start = (page - 1) * _ROWS_PER_PAGE
        shown = ranked[start : start + _ROWS_PER_PAGE]
        programs = tables.programs(aligned, shown)
        codes = [_marked_code(population.program(program), block) for program in shown]

        title = f"{run.outline.title(generation)}: {summary}"
        header = _header(order, run.outline.higher_is_better, _further_columns(programs))
        rows = _rows(programs, codes, generation, view)
        return title, _pager(page, page_count), table(header, rows)


def _holders_summary(population: Population, holds: np.ndarray, block: str) -> str:
    programs = f"{holds.sum():,} of {counted(len(holds), 'distinct program')}"
    individuals = f"{population.copies[holds].sum():,} of {counted(len(population), 'individual')}"
    return f"{shortened(block, _LONGEST_BLOCK)} is in {programs} ({individuals})"


def _marked_code(program: list[Symbol], block: Pattern | None) -> html.Code:
    """Show a program, with the outermost copies of a block marked."""
    text = to_lisp(program)
    if block is None:
        return program_code(text)
    subtrees = Subtrees.of_program(program, block.sameness)
    parts: list[Any] = []
    next_node = 0
    next_letter = 0
    for node in np.flatnonzero(block.matches_among(subtrees)).tolist():
        if node < next_node:
            continue
        before, copy, _after = lisp_around(program, node)
        if len(before) >= _LONGEST_PROGRAM:
            break
        parts += [before[next_letter:], html.Mark(copy[: _LONGEST_PROGRAM - len(before)])]
        next_node = node + subtrees.sizes[node]
        next_letter = len(before) + len(copy)
    return html.Code([*parts, text[next_letter:_LONGEST_PROGRAM]])


def _further_columns(programs: Columns) -> list[str]:
    return [name for name in programs if name not in _USUAL_COLUMNS]


def _further_text(value: float | None) -> str:
    if value is None or math.isnan(value):
        return NO_VALUE
    return str(value) if isinstance(value, int) else f"{value:.5g}"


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


def _header(order: _Order, higher_is_better: bool, further: list[str]) -> list[Any]:
    buttons = [_sort_button(column, order, higher_is_better) for column in _SORTABLE]
    return ["Number", *buttons, *further, "Program"]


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


def _rows(programs: Columns, codes: list[html.Code], generation: int, view: View) -> list[html.Tr]:
    rows = []
    for row, number in enumerate(programs["number"]):
        further = [_further_text(programs[name][row]) for name in _further_columns(programs)]
        cells = [
            html.Td(number),
            html.Td(fitness_text(programs["fitness"][row])),
            html.Td(programs["size"][row]),
            html.Td(f"{programs['copies'][row]:,}"),
            *(html.Td(text) for text in further),
            html.Td(html.Button(codes[row], className="example")),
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
