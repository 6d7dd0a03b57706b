"""The panel about a position: its edges, a query on it, and its probability table.

Positions count from 0 here, and from 1 on the page and in the view.
"""

from collections.abc import Sequence
from typing import Any

from dash import html

from gpgm_core.analysis import queries, tables
from gpgm_core.analysis.result import Result
from gpgm_core.errors import GpgmError
from gpgm_core.viewing import generations, selection
from gpgm_core.viewing.queries import query
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

from ...components import heading, table, view_button
from ...wording import explain
from .panel import Panel, omission_note, shaded_cell, shown_states, subheading

_MOST_ROWS = 12
_LEAST_SHOWN_PROBABILITY = 0.005  # A smaller one would be shown as 0%, so its cell stays empty.


def position_panel(run: Run, result: Result, view: View) -> Panel:
    position = selection.position_of(run, view.position)
    return Panel(
        title=f"Position {position + 1}, {run.outline.unit} {result.generation}",
        above=[
            heading(_neighbours(result, position), *_step_buttons(run, position)),
            *_query_section(run, result, view, position),
            subheading("Over time", "symbols"),
        ],
        below=_probability_section(run, result, position),
    )


def _neighbours(result: Result, position: int) -> html.P:
    """Return a line with a button for each of the position's edges, strongest first."""
    edges = [edge for edge in result.edges if position in edge.pair]
    if not edges:
        return html.P("No edges.", className="neighbours")
    buttons = []
    for edge in sorted(edges, key=lambda edge: -edge.strength):
        neighbour = edge.target if edge.source == position else edge.source
        button = view_button(
            str(neighbour + 1),
            title=f"{edge.strength:.3f} bit",
            edge=f"{edge.source + 1},{edge.target + 1}",
            position=None,
        )
        buttons.append(button)
    return html.P(["Edges to ", *buttons], className="neighbours")


def _step_buttons(run: Run, position: int) -> list[html.Button]:
    """Return buttons to the positions before and after this one. The first follows the last."""
    previous = (position - 1) % len(run.prototype)
    following = (position + 1) % len(run.prototype)
    return [
        view_button("←", title="Previous position", position=previous + 1),
        view_button("→", title="Next position", position=following + 1),
    ]


def _query_section(run: Run, result: Result, view: View, position: int) -> list[Any]:
    """Return buttons that fix this position's symbol, and its distribution under the query."""
    states = shown_states(result, position)
    buttons = [_fixing_button(run, view, position, state) for state in states]
    section: list[Any] = [html.P(["Fix it as ", *buttons], className="fixing")]
    if not view.given:
        return section
    section.append(_given_terms(view.given))
    try:
        section += _query_answer(run, view, position, states)
    except GpgmError as error:
        section.append(html.P(explain(error), className="error"))
    return section


def _given_terms(given: str) -> html.P:
    """Return a line with all that is fixed, as buttons that each free one position."""
    terms = queries.terms_in(given)
    buttons = []
    for term in terms:
        others = ",".join(other for other in terms if other != term)
        buttons.append(view_button(f"{term} ×", title="Free this position", given=others or None))
    return html.P(["Given ", *buttons], className="neighbours given")


def _query_answer(run: Run, view: View, position: int, states: list[int]) -> list[Any]:
    """Return a table of the position's distribution, without the evidence and with it."""
    answered = query(run, view)
    rows = []
    for name, answer in (("before", answered.before), ("given", answered.after)):
        probabilities = answer.marginals[position][states]
        cells = [shaded_cell(f"{probability:.0%}", probability) for probability in probabilities]
        rows.append(html.Tr([html.Th(name), *cells]))
    symbols = [run.prototype.labels[position][state] for state in states]
    return [table(["", *symbols], rows), html.Small(answered.remark)]


def _fixing_button(run: Run, view: View, position: int, state: int) -> html.Button:
    """Return a button that adds a state to the evidence, or takes it out if it is there."""
    label = run.prototype.labels[position][state]
    is_fixed = label in queries.labels_given(view.given, run.prototype, position)
    return view_button(
        label,
        "fixed" if is_fixed else "",
        "Fix this symbol, or free it again",
        given=queries.toggled(view.given, run.prototype, position, state) or None,
    )


def _probability_section(run: Run, result: Result, position: int) -> list[Any]:
    """Return the position's probability table, with its heading and notes."""
    network_parents = result.parents(position)
    states = shown_states(result, position)
    aligned = generations.aligned(run, result.generation)
    model = generations.model(run, result.generation)
    columns = tables.probabilities(aligned, model, position)
    all_rows = list(zip(*columns.values(), strict=True))

    parent_names = [f"n{parent + 1}" for parent in network_parents]
    symbols = [run.prototype.labels[position][state] for state in states]
    rows = [_probability_row(row, len(network_parents), states) for row in all_rows[:_MOST_ROWS]]
    title = "Probability (%), given its network parents" if network_parents else "Probability (%)"
    rows_note = f"The {_MOST_ROWS} commonest of {len(all_rows)} rows. The export has them all."
    return [
        subheading(title, "probabilities"),
        table([*parent_names, "count", *symbols], rows),
        omission_note(result, position),
        html.Small(rows_note, hidden=len(all_rows) <= _MOST_ROWS),
    ]


def _probability_row(row: Sequence[Any], parent_count: int, states: list[int]) -> html.Tr:
    """Show a row of ``tables.probabilities``, for these states only."""
    parent_symbols = row[:parent_count]
    individuals = row[parent_count]
    probabilities = row[parent_count + 1 :]

    cells: list[Any] = [html.Th(symbol) for symbol in parent_symbols]
    cells.append(html.Td(f"{individuals:,}", className="muted"))
    for state in states:
        probability = probabilities[state]
        text = f"{100 * probability:.0f}" if probability >= _LEAST_SHOWN_PROBABILITY else ""
        cells.append(shaded_cell(text, probability))
    return html.Tr(cells)
