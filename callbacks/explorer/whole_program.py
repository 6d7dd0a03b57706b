"""The best program of the run, and any program in full."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.exceptions import PreventUpdate

from gpgm_core.errors import shortened
from gpgm_core.figures.program import short_number, tree_size
from gpgm_core.settings import Focus
from gpgm_core.trees.arithmetic import about_protection, has_arithmetic
from gpgm_core.trees.notations import written
from gpgm_core.viewing import programs
from gpgm_core.viewing.programs import Entry
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import browser, downloads, formulas
from ..components import attributes, heading, legend, view_button
from ..exhibits import exhibit_card, exhibit_plot
from ..state import Options, run_view
from .tabs import Tab

_NOTATIONS = {"infix": "Infix", "call": "Call style", "lisp": "Lisp", "latex": "LaTeX"}
_LONGEST_LINE = 400  # in characters
_LARGEST_BRIEF_FORMULA = 35  # in nodes
_LONGEST_TEXT = 3000
_LEAST_TREE_HEIGHT = 200  # in pixels
_SMALLEST_TREE_SCALE = 0.8  # A tree that would have to be smaller scrolls instead.


def best_card(run: Run) -> html.Section:
    return html.Section(_about_best(run), id="best-program", className="card")


def layout() -> html.Section:
    """Return the card that shows while a program is chosen."""
    top = heading(
        html.H2(id="program-title"),
        html.Span("Copy", className="muted"),
        *(_copy_button(notation) for notation in _NOTATIONS),
        view_button("Descent", "to-descent", "Show where it came from", tab=Tab.DESCENT),
        downloads.menu("program"),
        view_button("Close", program=None),
    )
    tree = html.Div(exhibit_plot("program", "program-tree"), id="program-area")
    parts = [
        top,
        html.Div(id="program-formula"),
        html.Div(tree, className="program-scroll", tabIndex=0),
        legend("program"),
        dcc.Store(id="program-shown"),
    ]
    return html.Section(parts, id="program-card", className="card")


def front_cards(_run: Run) -> list[Any]:
    hint = html.Span("Click a point to open its program.", className="muted")
    return [exhibit_card("front", "front-plot", hint)]


def _copy_button(notation: str) -> html.Span:
    """Return a label with an invisible clipboard over it, which shows a tick once it has copied."""
    name = _NOTATIONS[notation]
    clipboard = dcc.Clipboard(id=f"copy-{notation}", title=f"Copy as {name}")
    return html.Span([name, clipboard], className="copy", **attributes(data_notation=notation))


def _about_best(run: Run) -> list[Any]:
    title = html.H2(_best_title(run))
    if not run.finished():
        return [
            heading(title),
            html.P(f"No {run.outline.unit} is finished yet.", className="muted"),
        ]
    best = programs.best_entry(run)
    if best is None:
        advice = f"No program has a finite fitness. {programs.WHAT_TO_RECORD}"
        return [heading(title), html.P(advice, className="muted")]
    top = heading(
        title,
        view_button("Open", title="Show the best program in full", program=best.address),
        # With no program chosen, the line of descent is that of the best.
        view_button(
            "Descent", "to-descent", "Show where it came from", tab=Tab.DESCENT, program=None
        ),
    )
    facts = html.Small(f"{run.outline.title(best.generation)}, {best.facts}")
    return [top, facts, _in_brief(best)]


def _in_brief(entry: Entry) -> Any:
    """Return a small program's formula, and a larger one's text."""
    formula = formulas.typeset(entry.symbols) if entry.size <= _LARGEST_BRIEF_FORMULA else None
    if formula is not None:
        return html.Div(formula, className="brief", title=" ".join(about_protection(entry.symbols)))
    rounded = [symbol._replace(name=short_number(symbol.name)) for symbol in entry.symbols]
    return html.Code(shortened(written(rounded, "infix"), _LONGEST_LINE))


def _best_title(run: Run) -> str:
    if run.outline.unit == "band" or run.manifest.recipe.focus.worst < Focus().worst:
        return f"Best of {programs.scope_of(run)}"
    return "Best overall" if run.is_finished() else "Best so far"


def _formula(entry: Entry) -> list[Any]:
    """Return the typeset formula or else the text, with what a reader should know about it."""
    formula = formulas.typeset(entry.symbols)
    remarks = []
    if formula is None and has_arithmetic(entry.symbols):
        remarks.append(
            f"Formulas are typeset up to {formulas.MAX_NODES} nodes "
            f"and a depth of {formulas.MAX_DEPTH}."
        )
    remarks += about_protection(entry.symbols)
    text = html.Code(shortened(written(entry.symbols, "infix"), _LONGEST_TEXT))
    return [text if formula is None else formula, html.Small(" ".join(remarks))]


def _tree_area(entry: Entry) -> dict[str, int]:
    width, height = tree_size(entry.symbols)
    return {
        "minWidth": round(width * _SMALLEST_TREE_SCALE),
        "height": max(height, _LEAST_TREE_HEIGHT),
    }


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("best-program", "children"),
        Input("timeline", "data"),
        Input("poll", "disabled"),
        State("run", "value"),
        prevent_initial_call=True,
    )
    def follow_best(_timeline: list[int], _finished: bool, name: str) -> list[Any]:
        run = workspace.find(name)
        if run is None:
            raise PreventUpdate
        return _about_best(run)

    @app.callback(
        Output("program-shown", "data"),
        Output("program-formula", "children"),
        Output("program-area", "style"),
        *(Output(f"copy-{notation}", "content") for notation in _NOTATIONS),
        Input("view", "data"),
        State("program-shown", "data"),
    )
    def show(options: Options | None, shown: str | None) -> tuple[Any, ...]:
        if not options or options.get("program", shown) == shown:
            raise PreventUpdate
        run, view = run_view(workspace, options)
        entry = programs.chosen_entry(run, view)
        texts = [written(entry.symbols, notation) for notation in _NOTATIONS]
        return options["program"], _formula(entry), _tree_area(entry), *texts

    browser.call_on_change(app, "redraw", Input("program-shown", "data"))
