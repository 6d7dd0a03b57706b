"""Everything that is learned and measured on one generation."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from gpgm_core.analysis.focus import focused
from gpgm_core.analysis.shape import beyond_shape
from gpgm_core.networks.learn import learn
from gpgm_core.networks.table import Table
from gpgm_core.settings import Focus, Learning
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype


class Analyser(NamedTuple):
    """All that decides a generation's result, beside its programs."""

    prototype: Prototype
    learning: Learning
    seed: int
    higher_is_better: bool = False
    focus: Focus = Focus()

    def focused(self, population: Population) -> Population:
        return focused(population, self.focus, self.higher_is_better)


class Edge(NamedTuple):
    """An arrow between two positions. Its strength is their mutual information, in bits, given the
    target's other network parents."""

    source: int
    target: int
    strength: float
    compelled: bool
    beyond_shape: bool

    @property
    def pair(self) -> tuple[int, int]:
        """The two positions, whichever way the arrow points. Edges are compared by this."""
        return min(self.source, self.target), max(self.source, self.target)


class Result(BaseModel):
    """A generation's network and summary. A fitness is None where it is missing or not finite."""

    model_config = ConfigDict(frozen=True)

    generation: int
    score: float
    edges: tuple[Edge, ...]
    screened: bool
    individuals: int
    distinct: int
    mean_size: float
    best_fitness: float | None
    median_fitness: float | None
    left_out: float  # the share of nodes that lie outside the prototype tree
    counts: tuple[tuple[int, ...], ...]  # individuals, by position and declared state

    @property
    def pairs(self) -> set[tuple[int, int]]:
        return {edge.pair for edge in self.edges}

    @property
    def beyond_shape(self) -> int:
        return sum(edge.beyond_shape for edge in self.edges)

    def is_constant(self, position: int) -> bool:
        return self.individuals in self.counts[position]

    def touches_constant(self, edge: Edge) -> bool:
        return self.is_constant(edge.source) or self.is_constant(edge.target)

    def parents(self, position: int) -> list[int]:
        return [edge.source for edge in self.edges if edge.target == position]


def tabulate(population: Population, prototype: Prototype) -> Table:
    """Align a population: one column per position, and one row per individual."""
    return Table.of(
        prototype.align(population), list(map(len, prototype.states)), population.copies
    )


def analyse(generation: int, population: Population, method: Analyser) -> Result:
    """Learn a generation's network. The result depends on the programs, but not on their order."""
    prototype, population = method.prototype, method.focused(population)
    table = tabulate(population, prototype)
    network = learn(table, method.learning, method.seed, list(map(len, prototype.paths)))
    edges = []
    beyond = beyond_shape(table.rows, prototype, network.edges, method.seed)
    for (source, target), *flags in zip(network.edges, network.compelled, beyond, strict=True):
        others = [other for other, child in network.edges if child == target and other != source]
        edges.append(Edge(source, target, table.information(source, target, others), *flags))
    counts = [
        np.bincount(column, table.weights, states).astype(int).tolist()
        for column, states in zip(table.rows.T, table.declared, strict=True)
    ]
    nodes = int(population.sizes @ population.copies)
    inside = len(population) + sum(
        sum(count[:-1]) for count in counts[1 : len(counts) - bool(prototype.classes)]
    )
    fitness = population.fitness[~np.isnan(population.fitness)]
    best = max if method.higher_is_better else min
    return Result(
        generation=generation,
        score=network.score,
        edges=tuple(edges),
        screened=network.screened,
        individuals=len(population),
        distinct=len(population.sizes),
        mean_size=nodes / len(population),
        best_fitness=best(fitness[np.isfinite(fitness)].tolist(), default=None),
        median_fitness=_finite(np.median(fitness)) if len(fitness) else None,
        left_out=1 - inside / nodes,
        counts=tuple(map(tuple, counts)),
    )


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def upper_bound(population: Population, method: Analyser, seconds: float) -> float:
    """Return a score that no network for this generation exceeds."""
    memetic = method.learning.model_copy(update={"search": "memetic"})
    bound = learn(
        tabulate(method.focused(population), method.prototype),
        memetic,
        method.seed,
        certify=seconds,
    ).bound
    assert bound is not None
    return bound
