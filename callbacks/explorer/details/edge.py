"""The panel about an edge: what it means, when it is there, and which programs show it.

The chosen pair of positions need not be an edge of the generation on screen. Positions and
programs count from 0 here, and from 1 on the page and in the view.
"""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from dash import html

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.analysis.result import Edge, Result
from gpgm_core.figures.network import meaning
from gpgm_core.trees.paths import Pair
from gpgm_core.viewing import generations, selection
from gpgm_core.viewing.twins import twins_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

from ...components import table, view_button
from ..programs import fitness_text, program_code
from .panel import Panel, omission_note, shaded_cell, shown_states, subheading
from .twins import twins_section

_MOST_EXAMPLES = 4


def edge_panel(run: Run, result: Result, view: View) -> Panel:
    pair = selection.pair_of(run, view)
    first, second = pair
    aligned = generations.aligned(run, result.generation)
    edge = result.edge_between(first, second)
    if edge is None:
        other_parents = []
        edge_type = run.prototype.edge_type(first, second)
        about = f"Type {edge_type}. Not in this {run.outline.unit}'s network."
        evidence = []
    else:
        other_parents = _other_network_parents(result, edge)
        about = _in_words(run, result, edge)
        evidence = twins_section(run, result, edge)
    return Panel(
        title=f"Edge {first + 1} – {second + 1}, {run.outline.unit} {result.generation}",
        above=[
            html.P(about),
            html.P(history_in_words(run, pair), id=history_id(f"{first + 1},{second + 1}")),
            *evidence,
            subheading("Over time", "edge-history"),
        ],
        below=[
            subheading("Individuals by their symbols", "joint"),
            _joint_table(aligned, result, pair),
            omission_note(result, first, second),
            html.H3("Programs that show it"),
            *_examples(aligned, result.generation, pair, other_parents),
        ],
    )


def _other_network_parents(result: Result, edge: Edge) -> list[int]:
    """Return the network parents of an edge's target, apart from the edge's source."""
    return [parent for parent in result.parents(edge.target) if parent != edge.source]


def _in_words(run: Run, result: Result, edge: Edge) -> str:
    """Give an edge's type, strength, direction and meaning."""
    edge_type = run.prototype.edge_type(*edge.pair)

    strength = f"{edge.strength:.3f} bit"
    if other_parents := _other_network_parents(result, edge):
        numbers = [str(parent + 1) for parent in other_parents]
        strength += " given " + " and ".join(numbers)

    if edge.compelled:
        direction = f"Compelled from {edge.source + 1} to {edge.target + 1}"
    else:
        direction = "Its direction is arbitrary"

    stability = generations.stability(run, result.generation)
    return f"Type {edge_type}, {strength}. {direction}. It is {meaning(edge, result, stability)}."


def history_id(edge: Any) -> dict[str, Any]:
    """Return the id of the line that lists an edge's generations. The edge is spelled as 2,3."""
    return {"history_of": edge}


def history_in_words(run: Run, pair: Pair) -> str:
    present = _spans(run, lambda result: pair in result.pairs)
    if all(twins_of(run, generation).verdicts is None for generation in run.finished()):
        return f"In {run.progress_unit}: {present}."
    favoured = _spans(run, lambda result: bool(twins_of(run, result.generation).is_favoured(pair)))
    return f"In {run.progress_unit}: {present}. Favoured in: {favoured}."


def _spans(run: Run, holds: Callable[[Result], bool]) -> str:
    """List the generations of which something holds, as in ``0–3, 7``."""
    spans = []
    for is_so, results in groupby(run.results(), key=holds):
        if not is_so:
            continue
        numbers = [result.generation for result in results]
        if len(numbers) == 1:
            spans.append(str(numbers[0]))
        else:
            spans.append(f"{numbers[0]}–{numbers[-1]}")
    return ", ".join(spans) or "none"


def _joint_table(aligned: AlignedPopulation, result: Result, pair: Pair) -> html.Div:
    """Count individuals by their two symbols. A cell is shaded by its share of its row."""
    first, second = pair
    labels = aligned.prototype.labels
    counts = aligned.counts(pair)
    column_states = shown_states(result, second)
    rows = []
    for row_state in shown_states(result, first):
        row_total = counts[row_state].sum()
        cells: list[Any] = [html.Th(labels[first][row_state])]
        for column_state in column_states:
            count = counts[row_state, column_state]
            text = str(count) if count else ""
            cells.append(shaded_cell(text, count / row_total))
        rows.append(html.Tr(cells))
    corner = f"{first + 1} \\ {second + 1}"
    symbols = [labels[second][state] for state in column_states]
    return table([corner, *symbols], rows)


def _examples(
    aligned: AlignedPopulation,
    generation: int,
    pair: Pair,
    other_parents: list[int],
) -> list[Any]:
    """Return a button for each of a few programs that show the dependency."""
    first, second = pair
    programs = aligned.witnesses(first, second, other_parents, _MOST_EXAMPLES)
    buttons = [_example_button(aligned, generation, pair, program) for program in programs]
    if not buttons:
        return [html.P("None: neither position says anything about the other.")]
    return buttons


def _example_button(
    aligned: AlignedPopulation,
    generation: int,
    pair: Pair,
    program: int,
) -> html.Button:
    places = []
    for position in pair:
        state = aligned.rows[program, position]
        symbol = aligned.prototype.labels[position][state]
        places.append(f"{symbol} at {position + 1}")
    fitness = fitness_text(aligned.fitness[program])
    caption = f"{', '.join(places)}; fitness {fitness}"
    return view_button(
        [html.Small(caption), program_code(aligned.text(program))],
        "example",
        "Lay this program over the tree",
        program=f"{generation},{program + 1}",
    )
