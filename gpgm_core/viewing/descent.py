"""A program's line of descent by first parents, and what changed at each step."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError, counted
from gpgm_core.trees.births import FIRST, NO_PARENT, SECOND, UNKNOWN
from gpgm_core.trees.paths import Path
from gpgm_core.trees.population import Symbol, as_errors
from gpgm_core.trees.spelling import arguments_of, ends_of
from gpgm_core.viewing import genealogy
from gpgm_core.viewing.programs import best_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

Program = tuple[Symbol, ...]


class Place(NamedTuple):
    """Where an individual is. In a parent's place, it may be ``NO_PARENT`` or ``UNKNOWN``."""

    generation: int
    individual: int


class Individual(NamedTuple):
    """One member of a generation.

    Attributes:
        number: That of its program in a view, or None if the run does not analyse the program.
        best_fitness: The best in its whole generation.
    """

    place: Place
    number: int | None
    program: Program
    fitness: float | None
    best_fitness: float | None
    operator: str | None
    id: str | None
    first_parent: Place
    second_parent: Place

    @property
    def generation(self) -> int:
        return self.place.generation

    @property
    def option(self) -> str | None:
        """The value of the option ``program`` that opens it."""
        return f"{self.generation},{self.number}" if self.number else None

    @property
    def title(self) -> str:
        if self.number:
            return f"program {self.number} of generation {self.generation}"
        return f"a program of generation {self.generation}"


class Change(NamedTuple):
    """The smallest subtree that covers all differences. It starts at ``node`` in both programs."""

    node: int
    path: Path
    removed: Program
    inserted: Program


class Step(NamedTuple):
    """An individual on a line. The oldest has no change, nor has a copy of its parent."""

    individual: Individual
    change: Change | None
    second_parent: Individual | None


def change_between(parent: Program, child: Program) -> Change | None:
    """Find what changed, without recursion.

    The programs agree before their first difference, so the subtree is rooted there or at a node
    above. It is the lowest of those after whose subtree the programs agree again.
    """
    if parent == child:
        return None
    first = _shared_length(parent, child)
    shared_tail = _shared_length(parent[::-1], child[::-1])
    parent_ends = ends_of(arguments_of(parent))
    child_ends = ends_of(arguments_of(child))

    node = 0
    path = []
    while node < first:
        argument = 0
        below = node + 1
        while child_ends[below] <= first:
            below = child_ends[below]
            argument += 1
        tail = len(child) - child_ends[below]
        if tail > shared_tail or tail != len(parent) - parent_ends[below]:
            break
        node = below
        path.append(argument)
    removed = parent[node : parent_ends[node]]
    inserted = child[node : child_ends[node]]
    return Change(node, tuple(path), removed, inserted)


def _shared_length(first: Program, second: Program) -> int:
    """Return the number of symbols with which both begin."""
    for index, (ours, theirs) in enumerate(zip(first, second, strict=False)):
        if ours != theirs:
            return index
    return min(len(first), len(second))


def _known(fitness: float) -> float | None:
    return None if np.isnan(fitness) else float(fitness)


def _individual_at(run: Run, place: Place) -> Individual:
    population, births, numbers = genealogy.generation_of(run, place.generation)
    index = place.individual
    better_of = np.fmax if run.outline.higher_is_better else np.fmin
    operator = int(births.operators[index])
    generations = births.generations[index].tolist()
    parents = births.parents[index].tolist()
    return Individual(
        place=place,
        number=int(numbers[index]) or None,
        program=tuple(population.program(population.members[index])),
        fitness=_known(population.fitness[index]),
        best_fitness=_known(better_of.reduce(population.fitness)),
        operator=None if operator == UNKNOWN else births.operator_names[operator],
        id=births.ids[index] if births.ids else None,
        first_parent=Place(generations[FIRST], parents[FIRST]),
        second_parent=Place(generations[SECOND], parents[SECOND]),
    )


@lru_cache(maxsize=16384)
def _step_at(run: Run, place: Place) -> Step:
    """Steps are kept, because the lines of a run share most of theirs."""
    individual = _individual_at(run, place)
    change = None
    if individual.first_parent.individual >= 0:
        parent = _individual_at(run, individual.first_parent)
        change = change_between(parent.program, individual.program)
    second_parent = None
    if individual.second_parent.individual >= 0:
        second_parent = _individual_at(run, individual.second_parent)
    return Step(individual, change, second_parent)


@lru_cache(maxsize=256)
def _place_of(run: Run, generation: int, number: int) -> Place:
    """Choose among the individuals that have a program: the fittest, and of those the first."""
    run.result(generation)  # refuses a generation that is not finished
    population, _, numbers = genealogy.generation_of(run, generation)
    if not 1 <= number <= numbers.max():
        raise GpgmError(
            f"Generation {generation} has programs 1 to {numbers.max()}, and no program {number}."
        )
    copies = np.flatnonzero(numbers == number)
    errors = as_errors(population.fitness[copies], run.outline.higher_is_better)
    fittest = np.argsort(errors, kind="stable")[0]
    return Place(generation, int(copies[fittest]))


def best_place(run: Run) -> Place | None:
    best = best_of(run)
    if best is None:
        return None
    genealogy.require_genealogy(run)
    return _place_of(run, *best)


def line_of(run: Run, view: View) -> list[Step]:
    """Return the line of the view's program, oldest first.

    By default it is the run's best, or without fitness the last generation's first program.
    """
    genealogy.require_genealogy(run)
    generation, number = view.program or best_of(run) or (run.result().generation, 1)
    place = _place_of(run, generation, number)
    steps = []
    while place.individual >= 0:
        steps.append(_step_at(run, place))
        place = steps[-1].individual.first_parent
    return steps[::-1]


def reaches_founder(line: Sequence[Step]) -> bool:
    return line[0].individual.first_parent.individual == NO_PARENT


def path_text(path: Path) -> str:
    """Write a path as its argument numbers from the root, from 0."""
    return ".".join(map(str, path)) or "root"


def about_line(run: Run, line: Sequence[Step]) -> str:
    """Say whose line this is, how far back it goes and how often it changed."""
    oldest = line[0].individual
    newest = line[-1].individual
    subject = newest.title.capitalize()
    if newest.place == best_place(run):
        subject = f"The run's best, {newest.title},"
    if len(line) == 1 and reaches_founder(line):
        return f"{subject} is a founder."
    if len(line) == 1:
        return f"{subject} has no recorded parent."

    changes = counted(sum(step.change is not None for step in line), "change")
    course = f"{changes} in {counted(len(line) - 1, 'step')}"
    if reaches_founder(line):
        return f"{subject} descends from a founder in generation {oldest.generation}, by {course}."
    return (
        f"{subject} goes back to generation {oldest.generation}, by {course}. "
        "The parent before that was not recorded."
    )
