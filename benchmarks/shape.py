"""The shuffle rule on random programs at full size.

This measures its false alarms, its power, and its share of a run's time.
"""

import time
from dataclasses import replace

import numpy as np

from gpgm_core.analysis import generation, shape
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution, Learning
from gpgm_core.trees import walks
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import full_prototype

ANALYSER = generation.Analyser(full_prototype(Alphabet(pagie_2d().symbols), 5, 63), Learning(), 0)
PLANTED = (2, 48)  # positions 3 and 49, at depth 2 in opposite halves


def planted(population: Population, rng: np.random.Generator) -> Population:
    """Where both positions hold functions, the second copies the first half of the time."""
    nodes, positions = (
        population.nodes.copy(),
        walks.locate(population.arities, ANALYSER.prototype.children),
    )
    owners = np.repeat(np.arange(len(population.sizes)), population.sizes)
    first, second = (np.flatnonzero((positions == at) & (population.arities > 0)) for at in PLANTED)
    _, a, b = np.intersect1d(owners[first], owners[second], return_indices=True)
    chosen = rng.random(len(a)) < 0.5
    nodes[second[b[chosen]]] = nodes[first[a[chosen]]]
    return replace(population, nodes=nodes)


def main() -> None:
    for size in (10_000, 100):
        edges = flagged = found = 0
        for seed in range(20):
            population = next(evolve(pagie_2d(), Evolution.of(seed=seed, population=size)))
            result = generation.analyse(0, population, ANALYSER._replace(seed=seed))
            edges, flagged = edges + len(result.edges), flagged + result.beyond_shape
            result = generation.analyse(
                0, planted(population, np.random.default_rng(seed)), ANALYSER._replace(seed=seed)
            )
            found += any(edge.beyond_shape and edge.pair == PLANTED for edge in result.edges)
        print(
            f"{size:,} programs, 20 seeds: {flagged} of {edges:,} edges flagged; "
            f"the planted one found in {found}"
        )
    for treatment in ("crossover", "no-selection"):
        start, again = time.process_time(), 0.0
        for population in evolve(pagie_2d(), Evolution.of(treatment=treatment)):
            result = generation.analyse(0, population, ANALYSER)
            rows = ANALYSER.tabulate(population).rows
            arrows = [(edge.source, edge.target) for edge in result.edges]
            before = time.process_time()
            shape.beyond_shape(rows, ANALYSER.prototype, arrows, 0)
            again += time.process_time() - before
        print(
            f"{treatment}: the rule adds "
            f"{again / (time.process_time() - start - 2 * again):.0%} to the run"
        )


if __name__ == "__main__":
    main()
