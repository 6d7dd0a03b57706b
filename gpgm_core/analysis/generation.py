"""Learning one generation's network, and summarising its programs."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.focus import focused
from gpgm_core.analysis.result import Edge, Result
from gpgm_core.analysis.shape import beyond_shape
from gpgm_core.networks.learn import learn
from gpgm_core.networks.network import Network
from gpgm_core.networks.table import Table
from gpgm_core.settings import Focus, Learning
from gpgm_core.trees.paths import FITNESS
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype


class Analyser(NamedTuple):
    """Treats each generation of a run alike: picks its individuals, aligns them and learns.

    ``cut_by_fitness`` says that the run has bands of fitness in place of generations.
    """

    prototype: Prototype
    learning: Learning
    seed: int
    higher_is_better: bool = False
    focus: Focus = Focus()
    cut_by_fitness: bool = False

    def focused(self, population: Population) -> Population:
        """Return the individuals that the run's settings ask to analyse."""
        return focused(population, self.focus, self.higher_is_better)

    def tabulate(self, population: Population) -> Table:
        """Align a population: one column per position, and one row per individual."""
        states = [len(declared) for declared in self.prototype.states]
        return Table.of(self.prototype.align(population), states, population.copies)

    def learn(self, table: Table) -> Network:
        # The fitness node is outside the tree, so a breadth-first order takes it last.
        paths = self.prototype.paths
        below_the_tree = max(map(len, paths)) + 1
        depths = [below_the_tree if path == FITNESS else len(path) for path in paths]
        return learn(table, self.learning, self.seed, depths)


def analyse(generation: int, population: Population, analyser: Analyser) -> Result:
    """Learn a generation's network. The result depends on the programs, but not on their order."""
    population = analyser.focused(population)
    table = analyser.tabulate(population)
    network = analyser.learn(table)
    counts = _state_counts(table)
    nodes = int(population.sizes @ population.copies)
    nodes_inside = _nodes_inside(analyser.prototype, counts)
    fitness = population.fitness[~np.isnan(population.fitness)]
    return Result(
        generation=generation,
        score=network.score,
        edges=_edges(network, table, analyser),
        screened=network.screened,
        individuals=len(population),
        distinct=len(population.sizes),
        mean_size=nodes / len(population),
        best_fitness=_best(fitness, analyser.higher_is_better),
        median_fitness=_median(fitness),
        left_out=1 - nodes_inside / nodes,
        counts=counts,
    )


def _edges(network: Network, table: Table, analyser: Analyser) -> tuple[Edge, ...]:
    verdicts = beyond_shape(table.rows, analyser.prototype, network.edges, analyser.seed)
    varies = (table.rows != table.rows[:1]).any(axis=0)
    sources_of = defaultdict(list)
    for source, target in network.edges:
        sources_of[target].append(source)
    edges = []
    for arrow, compelled, beyond in zip(network.edges, network.compelled, verdicts, strict=True):
        source, target = arrow
        strength = 0.0
        if varies[source] and varies[target]:
            others = [other for other in sources_of[target] if other != source]
            strength = table.information(source, target, others)
        edges.append(Edge(source, target, strength, compelled, beyond))
    return tuple(edges)


def _state_counts(table: Table) -> tuple[tuple[int, ...], ...]:
    """Count the individuals by position and declared state."""
    counts = []
    for column, states in zip(table.rows.T, table.declared, strict=True):
        individuals = np.bincount(column, table.weights, states).astype(int)
        counts.append(tuple(individuals.tolist()))
    return tuple(counts)


def _nodes_inside(prototype: Prototype, counts: tuple[tuple[int, ...], ...]) -> int:
    """Count the nodes, over all individuals, that lie at a position of the prototype tree."""
    nodes = sum(counts[0])
    for path, by_state in zip(prototype.paths[1:], counts[1:], strict=True):
        if path != FITNESS:
            nodes += sum(by_state[:-1])  # the last state is the padding
    return nodes


def _best(fitness: np.ndarray, higher_is_better: bool) -> float | None:
    finite = fitness[np.isfinite(fitness)]
    if not len(finite):
        return None
    return float(finite.max() if higher_is_better else finite.min())


def _median(fitness: np.ndarray) -> float | None:
    if not len(fitness):
        return None
    median = float(np.median(fitness))
    return median if np.isfinite(median) else None
