"""The part of an edge's panel that gives the twins' verdict, and shows real twins."""

from typing import Any

from dash import html

from gpgm_core.analysis.result import Edge, Result
from gpgm_core.errors import shortened
from gpgm_core.twins.examples import Example, Twin
from gpgm_core.viewing import twins
from gpgm_core.viewing.favoured import about_edge
from gpgm_core.workspace.run import Run

from ..programs import fitness_text

_MOST_EXAMPLES = 2
_MOST_LETTERS = 90  # of the subtree, and of the text on either side of it


def twins_section(run: Run, result: Result, edge: Edge) -> list[Any]:
    verdict = html.P(about_edge(run, result.generation, edge), id="verdict")
    examples = twins.examples(run, result.generation, edge.pair, _MOST_EXAMPLES)
    remark = "Here the pairing does not win outright. It only lessens what its symbols cost."
    contradicted = any(example.contradicts for example in examples)
    pairs = [_side_by_side(example) for example in examples]
    return [verdict, *pairs, html.Small(remark, hidden=not contradicted)]


def _side_by_side(example: Example) -> html.Div:
    sides = [
        _twin(example.with_pairing, "With it", example.position),
        _twin(example.without, "Without", example.position),
    ]
    return html.Div(sides, className="twins")


def _twin(twin: Twin, caption: str, position: int) -> html.Div:
    """Show a program with its differing subtree marked. A long one is whole under the pointer."""
    before = twin.before
    if len(before) > _MOST_LETTERS:
        before = f"…{before[-_MOST_LETTERS:]}"
    subtree = html.Mark(shortened(twin.subtree, _MOST_LETTERS))
    code = html.Code([before, subtree, shortened(twin.after, _MOST_LETTERS)])
    heading = html.Small([f"{caption}: fitness ", html.B(fitness_text(twin.fitness))])
    hint = f"The subtree at {position + 1} differs in {twin.before}{twin.subtree}{twin.after}"
    return html.Div([heading, code], title=hint)
