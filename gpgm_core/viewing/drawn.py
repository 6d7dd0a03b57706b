"""Programs drawn from a generation's network, beside the real ones."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from gpgm_core.analysis.tables import Columns
from gpgm_core.evolution.drawing import DrawnPrograms, programs_from
from gpgm_core.evolution.problems import problem_of
from gpgm_core.trees.population import FITNESS_COLUMN, Population, to_lisp
from gpgm_core.viewing.generations import aligned, model
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

_FEWEST = 1000
_MOST = 10_000
_PERCENTILES = list(range(1, 96))  # the extremes would hide the rest


@lru_cache(maxsize=4)
def drawn(run: Run, generation: int) -> DrawnPrograms:
    """Draw programs from a network. They get a fitness only if gpgm has the run's problem."""
    real = aligned(run, generation).population
    rng = np.random.default_rng(run.analyser.seed)
    count = min(max(len(real), _FEWEST), _MOST)
    rows = model(run, generation).draw(count, rng)
    programs, mended = programs_from(rows, run.prototype, real, rng)
    if choice := run.manifest.recipe.source.fitness_problem:
        fitness = problem_of(choice, run.data()).evaluate(programs)
        programs = programs.with_columns({FITNESS_COLUMN: fitness})
    return DrawnPrograms(programs, mended)


def drawn_table(run: Run, view: View) -> Columns:
    generation = run.result(view.generation).generation
    programs = drawn(run, generation).population
    texts = [to_lisp(programs.program(number)) for number in range(len(programs.sizes))]
    return {
        "generation": [generation] * len(programs),
        "fitness": programs.fitness.tolist(),
        "size": sizes_of(programs).tolist(),
        "program": [texts[program] for program in programs.members],
    }


def sizes_of(population: Population) -> np.ndarray:
    return population.sizes[population.members]


def known_fitness_of(population: Population) -> np.ndarray:
    return population.fitness[~np.isnan(population.fitness)]


def percentiles(
    run: Run, generation: int, values_of: Callable[[Population], np.ndarray]
) -> Columns:
    """Return the percentiles of a quantity, among the real programs and among drawn ones."""
    return {
        "percentile": list(_PERCENTILES),
        "real": _finite_percentiles(values_of(aligned(run, generation).population)),
        "drawn": _finite_percentiles(values_of(drawn(run, generation).population)),
    }


def _finite_percentiles(values: np.ndarray) -> list[float | None]:
    if not len(values):
        return [None] * len(_PERCENTILES)
    levels = np.percentile(values, _PERCENTILES, method="lower")
    return [float(level) if np.isfinite(level) else None for level in levels]
