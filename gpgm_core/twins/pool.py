"""The programs of a generation and of those just before it, with their twin sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gpgm_core.trees import walks
from gpgm_core.trees.population import FITNESS_COLUMN, Population, Symbol, as_errors
from gpgm_core.trees.prototype import Prototype
from gpgm_core.twins.fitness import levels_of
from gpgm_core.twins.limits import Limit, limit_from_clones
from gpgm_core.twins.sets import ALONE, Nodes, hash_programs, twin_sets

MOST_GENERATIONS = 8
ENOUGH_PROGRAMS = 8000
"""Earlier generations are added until there are about this many programs."""

_AGE = "age"  # This column says how many generations ago an individual lived.
_LEVEL = "level"  # This one numbers the fitness values, from 0 for the best.


@dataclass(frozen=True, eq=False)
class Pool:
    """The individuals that have a fitness, from a few successive generations.

    Attributes:
        population: All of them, with each program held once, however long it lived.
        limit: What their clones show to be amiss with their fitness, if anything.
    """

    population: Population
    prototype: Prototype
    limit: Limit | None

    @classmethod
    def of(cls, window: Sequence[Population], prototype: Prototype, higher_is_better: bool) -> Self:
        """Pool the last generation of a window, which has fitness, with enough earlier ones."""
        newest_first = _enough_of(window)
        population = _joined(newest_first, higher_is_better)
        columns = population.columns
        limit = limit_from_clones(population.members, columns[_AGE], columns[_LEVEL])
        if limit is Limit.CHANGING_CASES:
            population = _joined(newest_first[:1], higher_is_better)
        return cls(population, prototype, limit)

    # What is known of each program.

    @cached_property
    def is_current(self) -> np.ndarray:
        """Whether each program is in the newest generation."""
        population = self.population
        is_current = np.zeros(len(population.sizes), bool)
        is_current[population.members[population.columns[_AGE] == 0]] = True
        return is_current

    @cached_property
    def timings(self) -> tuple[np.ndarray, np.ndarray]:
        """When each program's copies lived: their mean age, and their share in the newest."""
        ages = self.population.columns[_AGE]
        return self._mean_over_copies(ages), self._mean_over_copies(ages == 0)

    @cached_property
    def fitness(self) -> np.ndarray:
        """Each program's mean fitness over its copies."""
        return self._mean_over_copies(self.population.fitness)

    @cached_property
    def levels(self) -> np.ndarray:
        """A number for each program's fitness, from 0 for the best. Ties have the same number."""
        levels = np.zeros(len(self.population.sizes), np.int64)
        np.maximum.at(levels, self.population.members, self._individual_levels)
        return levels

    @cached_property
    def merits(self) -> np.ndarray:
        """The share of the programs that each one beats, with ties counted as half.

        Copies that differ in fitness give their mean.
        """
        population = self.population
        weights = 1 / population.copies[population.members]
        programs_at_level = np.bincount(self._individual_levels, weights)
        better_programs = programs_at_level.cumsum() - programs_at_level / 2
        merit_of_level = 1 - better_programs / len(population.sizes)
        return self._mean_over_copies(merit_of_level[self._individual_levels])

    @cached_property
    def rows(self) -> np.ndarray:
        """``rows[program, position]``, the program's state there."""
        return self.prototype.align(self.population)

    @cached_property
    def current_columns(self) -> np.ndarray:
        """``[position, program]``, the states of the newest generation's programs."""
        return np.ascontiguousarray(self.rows[self.is_current].T)

    @property
    def _individual_levels(self) -> np.ndarray:
        return self.population.columns[_LEVEL]

    def _mean_over_copies(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.population.members, values) / self.population.copies

    # What is known of each node.

    @property
    def sets(self) -> np.ndarray:
        """Each node's twin set, or ``ALONE``."""
        return self.nodes.sets

    @cached_property
    def nodes(self) -> Nodes:
        return twin_sets(self.population.nodes, self.population.arities)

    @cached_property
    def programs(self) -> np.ndarray:
        """The program that each node is in."""
        sizes = self.population.sizes
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each node's position, or -1 outside the prototype tree."""
        return walks.locate(self.population.arities, self.prototype.children)

    @cached_property
    def twin_nodes(self) -> np.ndarray:
        """The nodes that have a twin."""
        return np.flatnonzero(self.sets != ALONE)

    def twins_at(self, position: int) -> np.ndarray:
        """Return the nodes at a position that have a twin."""
        nodes, positions = self._twins_by_position
        start, end = np.searchsorted(positions, np.array([position, position + 1], np.int16))
        return nodes[start:end]

    def nodes_of(self, program: Sequence[Symbol]) -> np.ndarray:
        """Return the nodes of a program. One that has no fitness is not here, and has none."""
        population = self.population
        code_of = {symbol: code for code, symbol in enumerate(population.symbols)}
        codes = [code_of[symbol] for symbol in program]
        for start in population.starts[:-1][population.sizes == len(codes)]:
            nodes = np.arange(start, start + len(codes))
            if np.array_equal(population.nodes[nodes], codes):
                return nodes
        return np.arange(0)

    @cached_property
    def _twins_by_position(self) -> tuple[np.ndarray, np.ndarray]:
        positions = self.positions[self.twin_nodes].astype(np.int16)  # which sort fast
        order = np.argsort(positions, kind="stable")
        return self.twin_nodes[order], positions[order]


def _enough_of(window: Sequence[Population]) -> list[Population]:
    """Return the newest generations first. Two are needed to see whether fitness changes."""
    newest_first = []
    programs = 0
    for population in reversed(window):
        newest_first.append(population)
        programs += len(population.sizes)
        has_enough = len(newest_first) > 1 and programs >= ENOUGH_PROGRAMS
        if has_enough or len(newest_first) == MOST_GENERATIONS:
            break
    return newest_first


def _joined(newest_first: Sequence[Population], higher_is_better: bool) -> Population:
    """Return the individuals that have a fitness as one population, with their ages.

    Its symbols are sorted, and its programs are in the order of their hashes. So nothing depends on
    the order of the individuals, and the first programs of any list are a random choice.
    """
    symbols = sorted({symbol for population in newest_first for symbol in population.used_symbols})
    code_of = {symbol: code for code, symbol in enumerate(symbols)}
    nodes = []
    members = []
    ages = []
    programs_so_far = 0
    for age, population in enumerate(newest_first):
        codes = [code_of.get(symbol, -1) for symbol in population.symbols]
        nodes.append(np.array(codes, np.int32)[population.nodes])
        members.append(population.members + programs_so_far)
        ages.append(np.full(len(population), age))
        programs_so_far += len(population.sizes)
    all_nodes = np.concatenate(nodes)
    sizes = np.concatenate([population.sizes for population in newest_first])
    starts = np.concatenate([[0], sizes.cumsum()])
    fitness = np.concatenate([population.fitness for population in newest_first])

    is_known = ~np.isnan(fitness)
    programs = np.concatenate(members)[is_known]
    hashes = hash_programs(all_nodes, starts)[programs]
    _, first_individuals, new_members = np.unique(hashes, return_index=True, return_inverse=True)
    kept = programs[first_individuals]
    new_starts = np.concatenate([[0], sizes[kept].cumsum()])
    shifts = np.repeat(starts[kept] - new_starts[:-1], sizes[kept])
    return Population(
        symbols=tuple(symbols),
        nodes=all_nodes[np.arange(len(shifts)) + shifts],
        starts=new_starts,
        members=new_members.astype(np.int32),
        columns={
            FITNESS_COLUMN: fitness[is_known],
            _LEVEL: levels_of(as_errors(fitness[is_known], higher_is_better)),
            _AGE: np.concatenate(ages)[is_known],
        },
    )
