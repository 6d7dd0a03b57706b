"""Programs drawn from a network, beside the real ones: the percentiles of their size or fitness."""

from gpgm_core.analysis.tables import Columns
from gpgm_core.figures.log_scale import on_chosen_scale
from gpgm_core.figures.marks import BLUE, RED, Axis, Figure, Line, Stroke
from gpgm_core.viewing import drawn
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_REAL = Stroke(BLUE)
_DRAWN = Stroke(RED, dash="dash")


def drawn_sizes(run: Run, view: View) -> Figure:
    generation = run.result(view.generation).generation
    table = drawn.percentiles(run, generation, drawn.sizes_of)
    return _figure(run, generation, "Size", Axis("Nodes"), table)


def drawn_fitness(run: Run, view: View) -> Figure:
    generation = run.result(view.generation).generation
    table = drawn.percentiles(run, generation, drawn.known_fitness_of)
    known = [value for value in table["real"] + table["drawn"] if value is not None]
    figure = _figure(run, generation, "Fitness", Axis("Fitness", log=view.is_log(known)), table)
    return on_chosen_scale(figure, view)


def _figure(run: Run, generation: int, quantity: str, y: Axis, table: Columns) -> Figure:
    if any(value is not None for value in table["drawn"]):
        remark = f"{drawn.drawn(run, generation).mended_share:.1%} mended"
    else:
        remark = "no fitness: gpgm lacks this run's problem"
    percentiles = table["percentile"]
    return Figure(
        title=f"{quantity} of programs drawn from {run.outline.unit} {generation}",
        x=Axis("Percentile", (0, percentiles[-1] + 1)),
        y=y,
        marks=[
            Line(percentiles, table["real"], _REAL, "real"),
            Line(percentiles, table["drawn"], _DRAWN, "drawn"),
        ],
        legend=[("real", _REAL), (f"drawn ({remark})", _DRAWN)],
        table=table,
    )
