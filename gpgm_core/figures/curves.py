"""Measures of a run, against the generation."""

from gpgm_core.analysis.tables import summary_table
from gpgm_core.figures.marks import Axis, Figure, Line, Stroke
from gpgm_core.workspace.run import Run

_FIRST, _SECOND = Stroke("#0072B2"), Stroke("#D55E00", dash="dash")


def edge_quantity(run: Run) -> Figure:
    table = summary_table(run.results())
    lines = [Line(table["generation"], table["edges"], _FIRST, "edges")]
    return Figure("Edge quantity", _generations(run), Axis("Edges", (0, 1.08 * max([1, *table["edges"]]))), lines)


def fitness(run: Run) -> Figure:
    """Best and median, never the mean: single errors reach 1e64. The axis is logarithmic if all are positive."""
    table = summary_table(run.results())
    lines = [
        Line(table["generation"], table["best_fitness"], _FIRST, "best"),
        Line(table["generation"], table["median_fitness"], _SECOND, "median"),
    ]
    known = [value for line in lines for value in line.y if value is not None]
    return Figure(
        "Fitness",
        _generations(run),
        Axis("Fitness", log=bool(known) and min(known) > 0),
        lines,
        [(line.name, line.stroke) for line in lines],
        "This run has no fitness values." if table["generation"] and not known else "",
    )


def _generations(run: Run) -> Axis:
    first, last = run.manifest.generations[0], run.manifest.generations[-1]
    margin = max(0.01 * (last - first), 0.5 * (first == last))
    return Axis("Generation", (first - margin, last + margin), whole=True)
