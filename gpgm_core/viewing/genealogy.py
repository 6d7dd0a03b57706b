"""Reading a run's genealogy. It concerns whole generations, whatever share of them is analysed."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.births import FIRST, UNKNOWN, Births
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Derived, Evolved, Imported, Recorded
from gpgm_core.workspace.run import Run

_INDEX_COLUMN = "individual"


class Generation(NamedTuple):
    """A whole generation.

    Attributes:
        births: Every parent is unknown here if the population has no births.
        numbers: The number by which a view names each individual's program. It is 0 for a program
            outside the share that the run analyses.
    """

    population: Population
    births: Births
    numbers: np.ndarray


@lru_cache(maxsize=4)
def generation_of(run: Run, generation: int) -> Generation:
    population = run.population(generation)
    births = population.births or _unknown_births(len(population))
    return Generation(population, births, _program_numbers(run, population))


def _unknown_births(count: int) -> Births:
    parents = np.full((count, 2), UNKNOWN)
    return Births(parents, np.zeros_like(parents), np.full(count, UNKNOWN))


def _program_numbers(run: Run, population: Population) -> np.ndarray:
    indexed = population.with_columns({_INDEX_COLUMN: np.arange(len(population))})
    analysed = run.analyser.focused(replace(indexed, births=None))
    numbers = np.zeros(len(population.sizes), np.int32)
    numbers[population.members[analysed.columns[_INDEX_COLUMN]]] = analysed.members + 1
    return numbers[population.members]


def by_parent_generation(births: Births) -> dict[int, np.ndarray]:
    """Return the individuals whose first parent is known, grouped by that parent's generation."""
    children = np.flatnonzero(births.parents[:, FIRST] >= 0)
    generations = births.generations[children, FIRST]
    return {number: children[generations == number] for number in np.unique(generations).tolist()}


def generations_so_far(run: Run) -> list[int]:
    """Return the generations up to the last that is finished."""
    last = run.result().generation
    return [generation for generation in run.generations if generation <= last]


def has_genealogy(run: Run) -> bool:
    """Say whether births were recorded, judging by the first and the last finished generation."""
    finished = run.finished()
    ends = finished[:1] + finished[-1:]
    return any(_has_births(run, generation) for generation in ends)


@lru_cache(maxsize=256)
def _has_births(run: Run, generation: int) -> bool:
    return run.population(generation).births is not None


def require_genealogy(run: Run) -> None:
    if not has_genealogy(run):
        raise GpgmError(what_to_record(run))


def what_to_record(run: Run) -> str:
    """Say that a run has no genealogy, and how a run of its kind gets one."""
    return f"Run {excerpt(run.name)} has no genealogy. {_advice(run)}"


def _advice(run: Run) -> str:
    origin = run.manifest.recipe.source
    match origin:
        case Evolved():
            return (
                "It was bred by a version of gpgm that kept no parents. Run it again under a new "
                f"name, with the same settings and seed {origin.settings.seed}: that breeds the "
                "same programs, with their parents."
            )
        case Imported():
            return (
                "Import a table that has the columns id and parent, or id, parent1 and parent2. "
                "A parent is the id of an individual in an earlier generation, and is empty for a "
                "founder. A column operator can say how each individual was made."
            )
        case Recorded():
            return (
                "Record it again with this version of gpgm, which follows parents in DEAP and "
                "gplearn. Give the recorder every generation, and the individuals themselves "
                "rather than their text. From another library, import a table that has the "
                "columns id and parent."
            )
        case Derived(bands=0):
            return (
                f"Its programs come from {excerpt(origin.run)}. Give that run a genealogy, as its "
                "own Descent tab explains, and derive this one again."
            )
        case Derived():
            return (
                "Fitness bands do not descend from one another. Descent can be shown only for a "
                "run of generations whose parents were recorded, as by the columns id and parent "
                "of an imported table."
            )
    return "The trees in a chain's windows are sampled, not bred, so they have no parents."
