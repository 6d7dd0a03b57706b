"""The population table. Any of its programs can be laid over the prototype tree."""

import math
from typing import Any

from dash import Dash, Input, Output, html

from gpgm_core.analysis import tables
from gpgm_core.errors import counted
from gpgm_core.viewing import selection
from gpgm_core.workspace.store import Workspace

from .. import downloads
from ..components import attributes, table, view_button
from ..state import Options, view_at

_PAGE = 10
_SORTABLE = ("fitness", "size", "copies")


def number(value: float) -> str:
    return "unknown" if math.isnan(value) else f"{value:.5g}"


def layout() -> html.Section:
    heading = [
        html.H2(id="programs-title"),
        html.Div(id="pager", className="heading"),
        downloads.menu("programs"),
    ]
    return html.Section(
        [html.Div(heading, className="heading"), html.Div(id="programs")], className="card"
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        [Output(name, "children") for name in ("programs-title", "pager", "programs")],
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show(generation: int, options: Options) -> tuple[str, list[Any], Any]:
        run, view = view_at(workspace, options, generation)
        sample, sort = selection.aligned(run, generation), str(options.get("sort"))
        by = sort.lstrip("-") if sort.lstrip("-") in _SORTABLE else "fitness"
        ranked = sample.ranked(by, reverse := sort.startswith("-"))
        pages, asked = math.ceil(len(ranked) / _PAGE), str(options.get("page"))
        page = min(max(int(asked), 1), pages) if asked.isdecimal() else 1

        def header(name: str) -> html.Button:
            arrow = (
                " ↓"
                if reverse
                != {"copies": True, "fitness": run.outline.higher_is_better}.get(name, False)
                else " ↑"
            ) * (name == by)
            return view_button(
                name.title() + arrow,
                "sort",
                sort="-" * (name == by and not reverse) + name,
                page=None,
            )

        def row(program: int, fitness: float, size: int, copies: int, text: str) -> html.Tr:
            chosen = view.program == (generation, program)
            cells = [html.Td(value) for value in (program, number(fitness), size, f"{copies:,}")]
            return html.Tr(
                [*cells, html.Td(html.Button(html.Code(text[:2000]), className="example"))],
                className="chosen" * chosen,
                title="Take it off the tree" if chosen else "Lay it over the tree",
                **attributes(data_view={"program": None if chosen else f"{generation},{program}"}),
            )

        columns = tables.programs(sample, ranked[(page - 1) * _PAGE : page * _PAGE])
        pager = [
            view_button("Previous", page=max(page - 1, 1)),
            html.Span(f"Page {page:,} of {pages:,}", className="muted"),
            view_button("Next", page=min(page + 1, pages)),
        ]
        title = f"{run.outline.title(generation)}: {counted(len(ranked), 'distinct program')} of {len(sample.population):,}"
        return (
            title,
            pager,
            table(["Number", *map(header, _SORTABLE), "Program"], map(row, *columns.values())),
        )
