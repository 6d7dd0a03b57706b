"""What a generation's network can answer: queries, and programs drawn from it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis import queries
from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.errors import GpgmError
from gpgm_core.evolution.drawing import programs_from
from gpgm_core.evolution.problems import problem_of
from gpgm_core.figures.marks import BLUE, GREY, INK, RED, Axis, Figure, Line, Stroke
from gpgm_core.figures.tree_drawing import Node
from gpgm_core.networks.inference import Answer, infer
from gpgm_core.trees.population import Population, to_lisp
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

MOST_DRAWN = 10_000


class Query(NamedTuple):
    given: dict[int, int]
    before: Answer
    after: Answer
    individuals: int

    @property
    def remark(self) -> str:
        return f"{queries.how(self.before, self.after)}; {self.individuals:,} real individuals fit"


def query(run: Run, view: View) -> Query:
    if not view.given:
        raise GpgmError("Fix some positions with --given, as in 2=+,3=x.")
    generation, given = (
        run.result(view.generation).generation,
        queries.evidence_in(view.given, run.prototype),
    )
    individuals = queries.matching(selection.aligned(run, generation), given)
    return Query(
        given,
        _answer(run, generation, ()),
        _answer(run, generation, tuple(sorted(given.items()))),
        individuals,
    )


@lru_cache(maxsize=256)
def _answer(run: Run, generation: int, given: tuple[tuple[int, int], ...]) -> Answer:
    return infer(selection.model(run, generation), dict(given))


def query_table(run: Run, view: View) -> Columns:
    found = query(run, view)
    rows = (
        (position, label, *chances, queries.how(found.before, found.after), found.individuals)
        for position, (labels, *both) in enumerate(
            zip(run.prototype.labels, found.before.marginals, found.after.marginals, strict=True), 1
        )
        for label, *chances in zip(labels, *(each.tolist() for each in both), strict=True)
    )
    return columns_of(("position", "symbol", "before", "after", "method", "individuals"), rows)


def shift_colour(shift: float) -> str:
    return "#" + "".join(
        f"{round(255 + (full - 255) * shift**0.6):02x}" for full in (0xF5, 0x9E, 0x42)
    )


def mark_query(run: Run, found: Query, nodes: list[Node]) -> None:
    """Give each position its likeliest symbol under the evidence, and a shade for how far its distribution moves."""
    for at, (labels, before, after) in enumerate(
        zip(run.prototype.labels, found.before.marginals, found.after.marginals, strict=True)
    ):
        held = after[: -1 if at else None]  # without the padding
        likeliest, shift = int(held.argmax()), min(1.0, float(np.abs(after - before).sum() / 2))
        moves = [
            f"{labels[state]}: {before[state]:.0%} → {after[state]:.0%}"
            for state in np.argsort(-np.maximum(before, after))[:4]
        ]
        nodes[at] = nodes[at]._replace(
            label=labels[likeliest]
            if held.sum() >= 0.02
            else "",  # smoothing leaves a little everywhere
            hover="\n".join([nodes[at].hover.partition("\n")[0], *moves]),
            fill=shift_colour(shift),
            ring=Stroke(BLUE, 3.5) if at in found.given else nodes[at].ring,
            ink=INK if held.sum() >= 0.5 else GREY,
        )


@lru_cache(maxsize=4)
def drawn(run: Run, generation: int) -> tuple[Population, float]:
    """Return programs drawn from a network, and the share that needed mending. Only our own problems give a fitness."""
    real, rng = (
        selection.aligned(run, generation).population,
        np.random.default_rng(run.analyser.seed),
    )
    rows = selection.model(run, generation).draw(min(max(len(real), 1000), MOST_DRAWN), rng)
    programs, mended = programs_from(rows, run.prototype, real, rng)
    if settings := run.manifest.recipe.source.fitness_problem:
        programs.fitness[:] = problem_of(settings, run.data()).evaluate(programs)
    return programs, mended


def samples_table(run: Run, view: View) -> Columns:
    generation = run.result(view.generation).generation
    programs = drawn(run, generation)[0]
    texts = [to_lisp(programs.program(number)) for number in range(len(programs.sizes))]
    rows = (
        (generation, fitness, int(programs.sizes[m]), texts[m])
        for m, fitness in zip(programs.members, programs.fitness.tolist(), strict=True)
    )
    return columns_of(("generation", "fitness", "size", "program"), rows)


def sample_figure(measure: str, run: Run, view: View) -> Figure:
    """The percentiles of size or fitness, among real and drawn programs. The extremes would hide the rest."""
    generation, percents = run.result(view.generation).generation, list(range(1, 96))
    programs, mended = drawn(run, generation)
    table: Columns = {"percentile": percents}
    for name, population in (
        ("real", selection.aligned(run, generation).population),
        ("drawn", programs),
    ):
        values = (
            population.sizes[population.members]
            if measure == "size"
            else population.fitness[~np.isnan(population.fitness)]
        )
        found = (
            np.percentile(values, percents, method="lower")
            if len(values)
            else np.full(len(percents), np.nan)
        )
        table[name] = [float(value) if np.isfinite(value) else None for value in found]
    lines = [
        Line(percents, table["real"], Stroke(BLUE), "real"),
        Line(percents, table["drawn"], Stroke(RED, dash="dash"), "drawn"),
    ]
    known = [value for line in lines for value in line.y if value is not None]
    remark = (
        f"{mended:.1%} mended"
        if any(value is not None for value in table["drawn"])
        else "no fitness: gpgm lacks this run's problem"
    )
    return Figure(
        f"{measure.capitalize()} of programs drawn from {run.outline.unit} {generation}",
        Axis("Percentile", (0, 96)),
        Axis(
            "Nodes" if measure == "size" else "Fitness",
            log=measure != "size" and view.is_log(known),
        ),
        lines,
        [("real", lines[0].stroke), (f"drawn ({remark})", lines[1].stroke)],
        table,
    )
