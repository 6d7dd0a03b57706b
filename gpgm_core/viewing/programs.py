"""Single programs of a run: its best, any chosen one, and the front of size against fitness.

Programs are those that the run analyses, and have the numbers of the population table, from 1.
As in the curve of fitness, only a finite fitness counts.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.trees.population import Population, Symbol, as_errors
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sweeps import sweep_cache

WHAT_TO_RECORD = "Record each individual's fitness, or import it in a column called fitness."

_CACHED_GENERATIONS = 16_384


class Entry(NamedTuple):
    """A program and its place in a run. Its fitness is the best among its copies, or NaN."""

    generation: int
    number: int
    fitness: float
    symbols: tuple[Symbol, ...]

    @property
    def size(self) -> int:
        return len(self.symbols)

    @property
    def address(self) -> str:
        """The value of the option ``program`` that chooses it."""
        return f"{self.generation},{self.number}"

    @property
    def facts(self) -> str:
        """Its fitness, if that is known, and its size."""
        nodes = counted(self.size, "node")
        return nodes if math.isnan(self.fitness) else f"fitness {self.fitness:.5g}, {nodes}"


@lru_cache(maxsize=4)
def _analysed(run: Run, generation: int) -> tuple[Population, np.ndarray]:
    """Return the individuals that are analysed, and each distinct program's fitness."""
    population = run.analyser.focused(run.population(generation))
    return population, population.best_fitness(run.outline.higher_is_better)


def sizes_and_fitness(run: Run, generation: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the size and the fitness of each distinct program of a generation."""
    population, fitness = _analysed(run, generation)
    return population.sizes, fitness


def entry_of(run: Run, generation: int | None = None, number: int | None = None) -> Entry:
    """Return a program. By default it is the last generation's, and that generation's fittest."""
    generation = run.result(generation).generation
    population, fitness = _analysed(run, generation)
    if number is None:
        number = _fittest_number(run, generation)
    if not isinstance(number, int | np.integer):
        raise GpgmError(f"A program's number should be a whole number (got {number!r}).")
    if not 1 <= number <= len(fitness):
        raise GpgmError(
            f"{run.outline.title(generation)} has no program {number}. "
            f"It has {counted(len(fitness), 'distinct program')}, numbered from 1."
        )
    symbols = tuple(population.program(number - 1))
    return Entry(generation, int(number), float(fitness[number - 1]), symbols)


def _fittest_number(run: Run, generation: int) -> int:
    """Return the number of a generation's first fittest program, or 1 if none has a fitness."""
    _, fitness = _analysed(run, generation)
    errors = as_errors(fitness, run.outline.higher_is_better)
    return int(np.where(np.isfinite(errors), errors, np.inf).argmin()) + 1


@lru_cache(maxsize=64)
def _fittest(run: Run, generation: int) -> Entry:
    return entry_of(run, generation)


def best_generation(
    generations: np.ndarray, best_fitness: np.ndarray, higher_is_better: bool
) -> int | None:
    """Return the first of these generations to reach their best finite fitness, if any has one."""
    errors = as_errors(best_fitness, higher_is_better)
    is_finite = np.isfinite(errors)
    if not is_finite.any():
        return None
    row = np.where(is_finite, errors, np.inf).argmin()
    return int(generations[row])


def best_entry(run: Run) -> Entry | None:
    """Return the best program so far, from the earliest generation that reached its fitness."""
    results = [result for result in run.results() if result.best_fitness is not None]
    generations = np.array([result.generation for result in results])
    best_fitness = np.array([result.best_fitness for result in results])
    generation = best_generation(generations, best_fitness, run.outline.higher_is_better)
    return None if generation is None else _fittest(run, generation)


def best_of(run: Run) -> tuple[int, int] | None:
    """Return the generation and the number of the run's best program, if it has one."""
    best = best_entry(run)
    return (best.generation, best.number) if best else None


def require_best(run: Run) -> Entry:
    run.result()  # This refuses a run with no finished generation.
    best = best_entry(run)
    if best is None:
        raise GpgmError(
            f"Run {excerpt(run.name)} has no finite fitness, so it has no best program. "
            f"{WHAT_TO_RECORD} Any program can still be chosen by its generation and number."
        )
    return best


def chosen_entry(run: Run, view: View) -> Entry:
    """Return the view's program, or else the run's best."""
    if view.program:
        return entry_of(run, *view.program)
    return require_best(run)


def scope_of(run: Run) -> str:
    """Name the programs among which the run's best and its front are found."""
    focus = run.manifest.recipe.focus
    if run.outline.unit == "band":
        return "the bands' samples"
    if min(focus.best, focus.worst) < 1:
        return "those analysed"
    return "the whole run"


def title_of(run: Run, entry: Entry) -> str:
    return f"{run.outline.title(entry.generation)}, program {entry.number}: {entry.facts}"


@sweep_cache(entries=_CACHED_GENERATIONS)
def generation_front(run: Run, generation: int) -> tuple[Entry, ...]:
    """Return the programs of a generation that none beats in both size and fitness."""
    sizes, fitness = sizes_and_fitness(run, generation)
    errors = as_errors(fitness, run.outline.higher_is_better)
    return tuple(entry_of(run, generation, index + 1) for index in _undominated(sizes, errors))


def run_front(run: Run) -> list[Entry]:
    """Return the front of all finished generations. Of equal programs, the earliest is kept."""
    fronts = [generation_front(run, generation) for generation in run.finished()]
    entries = [entry for front in fronts for entry in front]
    sizes = np.array([entry.size for entry in entries])
    fitness = np.array([entry.fitness for entry in entries])
    errors = as_errors(fitness, run.outline.higher_is_better)
    return [entries[index] for index in _undominated(sizes, errors)]


def _undominated(sizes: np.ndarray, errors: np.ndarray) -> list[int]:
    """Return, smallest first, the indices of those that are better than all that are no larger."""
    known = np.flatnonzero(np.isfinite(errors))
    ranked = known[np.lexsort((errors[known], sizes[known]))]
    best_before = np.minimum.accumulate(np.concatenate([[np.inf], errors[ranked]]))[:-1]
    return ranked[errors[ranked] < best_before].tolist()
