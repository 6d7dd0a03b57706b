"""The panel beside the network, about the chosen position or edge."""

from itertools import groupby
from typing import Any

from dash import Dash, Input, Output, html, no_update

from gpgm_core.analysis import queries, tables
from gpgm_core.analysis.generation import Result
from gpgm_core.errors import GpgmError
from gpgm_core.figures import models
from gpgm_core.figures.network import meaning
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from .. import downloads
from ..components import plot, table, view_button
from ..state import Options, view_at
from .programs import number

_MOST_ROWS, _MOST_STATES, _EXAMPLES = 12, 10, 4
_STEPS = (("←", "Previous position", -1), ("→", "Next position", 1))


def layout() -> html.Aside:
    close = view_button("✕", "close", "Close (Escape)", position=None, edge=None)
    return html.Aside(
        [
            html.Div([html.H2(id="detail-name"), close], className="heading"),
            html.Div(id="detail-above"),
            plot("detail", "curve timed"),
            html.Div(id="detail-legend", className="legend"),
            html.Div(id="detail-below"),
        ],
        className="card details",
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        [Output(f"detail-{part}", "children") for part in ("name", "above", "below")],
        Input("settled", "data"),
        Input("view", "data"),
    )
    def show(generation: int | None, options: Options | None) -> Any:
        run, view = view_at(workspace, options, generation)
        if not view.edge and view.position is None:
            return no_update
        what, describe = ("edge-history", _edge) if view.edge else ("symbols", _position)
        title, above, below = describe(run, run.result(generation), view)
        return title, [*above, _subheading("Over time", what)], below


def _subheading(text: str, what: str) -> html.Div:
    return html.Div([html.H3(text), downloads.menu(what)], className="heading")


def _shaded(text: str, share: float) -> html.Td:
    return html.Td(text, style={"background": f"rgb(0 114 178 / {0.55 * share:.2f})"})


def _position(run: Run, result: Result, view: View) -> tuple[str, list[Any], list[Any]]:
    position = selection.position_of(run, view.position)
    parents, sample = result.parents(position), selection.aligned(run, result.generation)
    neighbours = [
        view_button(
            str(sum(edge.pair) - position + 1),
            title=f"{edge.strength:.3f} bit",
            edge=f"{edge.source + 1},{edge.target + 1}",
            position=None,
        )
        for edge in sorted(result.edges, key=lambda edge: -edge.strength)
        if position in edge.pair
    ]
    columns = tables.probabilities(sample, selection.model(run, result.generation), position)
    *given, seen = list(columns.values())[: len(parents) + 1]
    states = _commonest(result.counts[position])
    chances = [list(columns.values())[len(parents) + 1 + state] for state in states]
    rows = [
        html.Tr(
            [
                *(html.Th(column[row]) for column in given),
                html.Td(f"{seen[row]:,}", className="muted"),
                *(
                    _shaded(f"{100 * column[row]:.0f}" * (column[row] >= 0.005), column[row])
                    for column in chances
                ),
            ]
        )
        for row in range(min(len(seen), _MOST_ROWS))
    ]
    header = [
        *(f"n{parent + 1}" for parent in parents),
        "count",
        *(run.prototype.labels[position][s] for s in states),
    ]
    count = len(run.prototype)
    steps = [
        view_button(sign, title=title, position=(position + step) % count + 1)
        for sign, title, step in _STEPS
    ]
    rest = f"The {_MOST_ROWS} commonest of {len(seen)} rows. The export has them all."
    return (
        f"Position {position + 1}, {run.outline.unit} {result.generation}",
        [
            html.Div(
                [
                    html.P(
                        ["Edges to ", *neighbours] if neighbours else "No edges.",
                        className="neighbours",
                    ),
                    *steps,
                ],
                className="heading",
            ),
            *_query(run, result, view, position),
        ],
        [
            _subheading(
                "Probability (%), given its network parents" if parents else "Probability (%)",
                "probabilities",
            ),
            table(header, rows),
            _omitted(result, position),
            html.Small(rest, hidden=len(seen) <= _MOST_ROWS),
        ],
    )


def _query(run: Run, result: Result, view: View, position: int) -> list[Any]:
    """Buttons that fix this position's symbol, and its distribution under what is fixed elsewhere."""
    labels, states, given, shown = run.prototype.labels, _commonest(result.counts[position]), {}, []
    try:
        if view.given:
            given = queries.evidence_in(view.given, run.prototype)
            found = models.query(run, view)
            rows = [
                html.Tr(
                    [
                        html.Th(name),
                        *(
                            _shaded(f"{chance:.0%}", chance)
                            for chance in answer.marginals[position][states]
                        ),
                    ]
                )
                for name, answer in (("before", found.before), ("given", found.after))
            ]
            shown = [
                table(["", *(labels[position][state] for state in states)], rows),
                html.Small(found.remark),
            ]
    except GpgmError as error:
        shown = [html.P(str(error), className="error")]

    def button(state: int) -> html.Button:
        chosen = given.get(position) == state
        changed = {
            at: held
            for at, held in (given | {position: state}).items()
            if at != position or not chosen
        }
        text = ",".join(f"{at + 1}={labels[at][held]}" for at, held in sorted(changed.items()))
        return view_button(
            labels[position][state],
            "fixed" * chosen,
            "Fix this symbol, or free it again",
            given=text or None,
        )

    return [html.P(["Fix it as ", *map(button, states)], className="fixing"), *shown]


def _edge(run: Run, result: Result, view: View) -> tuple[str, list[Any], list[Any]]:
    first, second = pair = selection.pair_of(run, view)
    sample, labels = selection.aligned(run, result.generation), run.prototype.labels
    edge = next((edge for edge in result.edges if edge.pair == pair), None)
    given = [other for other in result.parents(edge.target) if other != edge.source] if edge else []
    about = f"Type {run.prototype.edge_type(*pair)}. Not in this generation's network."
    if edge:
        direction = (
            f"Compelled from {edge.source + 1} to {edge.target + 1}"
            if edge.compelled
            else "Its direction is arbitrary"
        )
        context = " given " * bool(given) + " and ".join(str(other + 1) for other in given)
        about = (
            f"Type {run.prototype.edge_type(*pair)}, {edge.strength:.3f} bit{context}. {direction}."
        )
        about += f" It is {meaning(edge, result, selection.stability(run, result.generation))}."

    counts, across = sample.counts(pair), _commonest(result.counts[second])
    rows = [
        html.Tr(
            [
                html.Th(labels[first][a]),
                *(_shaded(str(counts[a, b] or ""), counts[a, b] / counts[a].sum()) for b in across),
            ]
        )
        for a in _commonest(result.counts[first])
    ]
    examples: list[Any] = [
        view_button(
            [
                html.Small(
                    f"{labels[first][sample.rows[program, first]]} at {first + 1}, "
                    f"{labels[second][sample.rows[program, second]]} at {second + 1}; "
                    f"fitness {number(sample.fitness[program])}"
                ),
                html.Code(sample.text(program)[:2000]),
            ],
            "example",
            "Lay this program over the tree",
            program=f"{result.generation},{program + 1}",
        )
        for program in sample.witnesses(first, second, given, _EXAMPLES)
    ]
    return (
        f"Edge {first + 1} – {second + 1}, {run.outline.unit} {result.generation}",
        [html.P(about), html.P(f"In generations: {_presence(run.results(), pair)}.")],
        [
            _subheading("Individuals by their symbols", "joint"),
            table([f"{first + 1} \\ {second + 1}", *(labels[second][b] for b in across)], rows),
            _omitted(result, *pair),
            html.H3("Programs that show it"),
            *(examples or [html.P("None: neither position says anything about the other.")]),
        ],
    )


def _commonest(counts: tuple[int, ...]) -> list[int]:
    """Return the states that occur, or as many as fit, in their declared order."""
    occurring = [state for state, count in enumerate(counts) if count]
    return sorted(sorted(occurring, key=lambda state: -counts[state])[:_MOST_STATES])


def _omitted(result: Result, *positions: int) -> html.Small:
    cut = any(sum(map(bool, result.counts[position])) > _MOST_STATES for position in positions)
    return html.Small(
        f"Only the {_MOST_STATES} commonest symbols fit here. The export has them all. ",
        hidden=not cut,
    )


def _presence(results: list[Result], pair: tuple[int, int]) -> str:
    spans = [
        [r.generation for r in span]
        for present, span in groupby(results, lambda r: pair in r.pairs)
        if present
    ]
    return (
        ", ".join(f"{span[0]}–{span[-1]}" if span[1:] else str(span[0]) for span in spans) or "none"
    )
