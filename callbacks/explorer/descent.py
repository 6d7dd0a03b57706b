"""The Descent tab: founders, operators, and one program's line of descent.

Opening an ancestor changes the view's program. The page's own option ``line`` then names the
program whose line stays on show, for as long as the view's program is on it.
"""

import json
import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from dash import Dash, Input, Output, html

from gpgm_core.errors import GpgmError, counted, shortened
from gpgm_core.exhibits.catalogue import EXHIBITS
from gpgm_core.trees.notations import written
from gpgm_core.trees.population import Symbol
from gpgm_core.viewing import blocks, descent, founders, genealogy, offspring, origins
from gpgm_core.viewing.descent import Step
from gpgm_core.viewing.origins import Fate
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import downloads, wording
from ..components import NO_VALUE, attributes, figure_card, heading, plot, table, view_button
from ..exhibits import exhibit_plot
from ..state import Options, run_view
from .tabs import TABS, Tab

_WAITING = "This tab fills in once the run has its first network."
_ROWS_PER_PAGE = 50
_BLOCKS_SHOWN = 4
_LONGEST_PART = 240  # of a program, in characters
_LONGEST_BLOCK = 60
_HOLE = Symbol("gpgmChangedSubtree", 0)
_PROGRAM_OPTION = re.compile(r"(-?\d{1,9}),(\d{1,9})")


def layout(run: Run, _options: Options) -> list[Any]:
    if not _may_have_genealogy(run):
        parts = [heading(html.H2("No genealogy")), html.P(genealogy.what_to_record(run))]
        return [html.Section(parts, id="no-genealogy", className="card")]

    operators = _curve_card(run, "operators")
    operators.children.append(html.P(id="operator-cautions", className="muted"))
    cards = [_curve_card(run, "founders"), operators]
    return [
        html.Section(
            html.P(None if run.finished() else _WAITING, id="descent-summary"), className="card"
        ),
        html.Div(cards, className="curves"),
        _line_card(run),
    ]


def _may_have_genealogy(run: Run) -> bool:
    """A run without a finished generation may still turn out to have one."""
    return not run.finished() or genealogy.has_genealogy(run)


def _first_title(run: Run, title: str) -> str:
    return title if run.finished() else f"{title}: waiting for the first {run.outline.unit}"


def _curve_card(run: Run, what: str) -> html.Section:
    figure = exhibit_plot(what, "curve timed")
    return figure_card(figure, downloads.menu(what), waiting=_first_title(run, what.capitalize()))


def _line_card(run: Run) -> html.Section:
    """The plot gets its program from the callback, rather than from the view."""
    uses = EXHIBITS["run"]["descent"].uses
    followed = [name for name in ("run", *uses.numbers, *uses.picture) if name != "program"]
    figure = plot("descent", "curve timed", "descent", followed)
    tools = html.Div(downloads.menu("descent"), id="descent-tools", className="heading")
    card = figure_card(figure, tools, waiting=_first_title(run, "Line of descent"))
    card.children += [html.Div(id="descent-blocks"), html.Div(id="descent-steps")]
    return card


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("descent-summary", "children"),
        Output("operator-cautions", "children"),
        Output("descent", "data-own"),
        Output("descent-tools", "children"),
        Output("descent-steps", "children"),
        Input("view", "data"),
        Input("timeline", "data"),
    )
    def show_line(options: Options, timeline: list[int]) -> tuple[Any, ...]:
        TABS.require_open(Tab.DESCENT, options if timeline else None)
        run, view = run_view(workspace, options)
        if not genealogy.has_genealogy(run):
            return genealogy.what_to_record(run), "", "{}", downloads.menu("descent"), None
        line = _line_on_show(run, view, options)
        summary = f"{founders.about_founders(run)} {descent.about_line(run, line)}"
        cautions = " ".join(offspring.cautions(offspring.broods_of(run)))
        own = {"program": str(line[-1].individual.option)} if view.program else {}
        tools = [*_line_buttons(run, line, view), downloads.menu("descent", **own)]
        return summary, cautions, json.dumps(own), tools, _steps(run, view, line, options)

    # Finding the leading blocks may take a while, which should not hold up the line.
    @app.callback(
        Output("descent-blocks", "children"),
        Input("view", "data"),
        Input("timeline", "data"),
    )
    def show_blocks(options: Options, timeline: list[int]) -> list[html.P]:
        TABS.require_open(Tab.DESCENT, options if timeline else None)
        run, view = run_view(workspace, options)
        if not genealogy.has_genealogy(run):
            return []
        line = _line_on_show(run, view, options)
        if view.block is not None:
            return [_block_row(run, view, line, is_chosen=True)]
        leading = blocks.leading_blocks(run, view)[:_BLOCKS_SHOWN]
        views = [view.but(block=blocks.text_of(run, block, view)) for block in leading]
        return [_block_row(run, with_block, line, is_chosen=False) for with_block in views]


def _line_on_show(run: Run, view: View, options: Options) -> list[Step]:
    """Return the line that ``line`` names if the view's program is on it, else that program's."""
    named = _PROGRAM_OPTION.fullmatch(str(options.get("line")))
    if named and view.program:
        try:
            line = descent.line_of(run, view.but(program=tuple(map(int, named.groups()))))
        except GpgmError:  # The address may have kept it from another run.
            line = []
        if any(_is_open(step, view) for step in line):
            return line
    return descent.line_of(run, view)


def _is_open(step: Step, view: View) -> bool:
    return view.program == (step.individual.generation, step.individual.number)


def _line_buttons(run: Run, line: Sequence[Step], view: View) -> list[html.Button]:
    if not view.program:
        return []
    buttons = []
    if not _is_open(line[-1], view):
        buttons.append(view_button("Trace the open program", line=None, line_page=None))
    if descent.best_place(run) not in (None, line[-1].individual.place):
        back = view_button("Back to the run's best", program=None, line=None, line_page=None)
        buttons.append(back)
    return buttons


def _block_row(run: Run, view: View, line: Sequence[Step], is_chosen: bool) -> html.P:
    name = html.Code(shortened(str(view.block), _LONGEST_BLOCK))
    if is_chosen:
        button = view_button([name, " ×"], "fixed", "Stop following this block", block=None)
    else:
        button = view_button(name, "", "Mark this block on the line", block=view.block)
    try:
        about = origins.about_block(run, view, line)
    except GpgmError as error:
        about = wording.explain(error)
    return html.P([button, " ", about])


def _steps(run: Run, view: View, line: Sequence[Step], options: Options) -> list[Any]:
    """Return a page of the table, with a row for each change and each stretch without one."""
    fates = [Fate.ABSENT] * len(line)
    if view.block is not None:
        fates = origins.fates_on(run, view, line)
    stretches = [[0]]
    for is_copy, indices in groupby(range(1, len(line)), lambda index: not line[index].change):
        if is_copy:
            stretches.append(list(indices))
        else:
            stretches += [[index] for index in indices]

    page_count = math.ceil(len(stretches) / _ROWS_PER_PAGE)
    asked = str(options.get("line_page"))
    if asked.isdecimal():
        page = min(max(int(asked), 1), page_count)
    else:
        page = _open_row(stretches, line, view) // _ROWS_PER_PAGE + 1
    rows = []
    for stretch in stretches[(page - 1) * _ROWS_PER_PAGE : page * _ROWS_PER_PAGE]:
        steps = [line[index] for index in stretch]
        rows.append(_row(steps, fates[stretch[-1]], line, view))
    header = ["Generation", "Fitness", "Size", "Made by", "Program, with what changed marked"]
    parts = [table(header, rows)]
    if page_count > 1:
        older = view_button("Older", line_page=max(page - 1, 1))
        newer = view_button("Newer", line_page=min(page + 1, page_count))
        parts.append(heading(older, html.Span(f"Page {page} of {page_count}"), newer))
    return parts


def _open_row(stretches: list[list[int]], line: Sequence[Step], view: View) -> int:
    """Return the row of the open program, or else that of the traced one."""
    for row, stretch in enumerate(stretches):
        if any(_is_open(line[index], view) for index in stretch):
            return row
    return len(stretches) - 1


def _row(steps: Sequence[Step], fate: Fate, line: Sequence[Step], view: View) -> html.Tr:
    """Return the row of one change, or of successive copies, of which it opens the last."""
    step = steps[-1]
    individual = step.individual
    generations = str(individual.generation)
    if len(steps) > 1:
        generations = f"{steps[0].individual.generation} to {generations}"

    made_by: list[Any] = []
    if step is line[0]:
        made_by.append("founder" if descent.reaches_founder(line) else "parent unknown")
        program = _program_cell(step, view)
    elif step.change:
        made_by.append(individual.operator or "not recorded")
        program = _program_cell(step, view)
    else:
        program = [html.Span(f"unchanged for {counted(len(steps), 'step')}", className="muted")]
    if fate not in (Fate.ABSENT, Fate.KEPT):
        made_by.append(html.Strong(f"block {fate}"))

    fitness = NO_VALUE if individual.fitness is None else f"{individual.fitness:.5g}"
    contents: list[Any] = [generations, fitness, len(individual.program), made_by, program]
    cells = [html.Td(content) for content in contents]
    if individual.option is None:
        return html.Tr(cells, title="It is outside the share that this run analyses")
    opening = {"program": individual.option, "line": line[-1].individual.option}
    class_name = "chosen" if any(_is_open(each, view) for each in steps) else ""
    on_click = attributes(data_view=opening)
    return html.Tr(cells, className=class_name, title="Open this program", **on_click)


def _program_cell(step: Step, view: View) -> list[Any]:
    """Write a program with its changed subtree marked. Long parts are cut far from the mark."""
    notation = "infix" if view.notation == "latex" else view.notation
    program = step.individual.program
    change = step.change
    if change is None:
        return [html.Button(html.Code(shortened(written(program, notation), _LONGEST_PART)))]

    end = change.node + len(change.inserted)
    with_hole = (*program[: change.node], _HOLE, *program[end:])
    before, _, after = written(with_hole, notation).partition(_HOLE.name)
    inserted = shortened(written(change.inserted, notation), _LONGEST_PART)
    if notation == "infix" and change.path and len(change.inserted) > 1:
        inserted = f"({inserted})"
    if len(before) > _LONGEST_PART:
        before = "…" + before[-_LONGEST_PART:]
    code = html.Code([before, html.Mark(inserted), shortened(after, _LONGEST_PART)])

    remark = f"was {shortened(written(change.removed, notation), _LONGEST_PART)}"
    if step.second_parent:
        remark += f"; second parent: {step.second_parent.title}"
    return [html.Button(code), html.Div(remark, className="muted")]
