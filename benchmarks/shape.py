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

PROTOTYPE = full_prototype(Alphabet(pagie_2d().symbols), 5, 63)
ANALYSER = generation.Analyser(PROTOTYPE, Learning(), 0)
PLANTED = (2, 48)  # positions 3 and 49, at depth 2 in opposite halves


def planted(population: Population, rng: np.random.Generator) -> Population:
    """Where both positions hold functions, the second copies the first half of the time."""
    positions = walks.locate(population.arities, PROTOTYPE.children)
    program_of_node = np.repeat(np.arange(len(population.sizes)), population.sizes)
    is_function = population.arities > 0
    sources = np.flatnonzero(is_function & (positions == PLANTED[0]))
    targets = np.flatnonzero(is_function & (positions == PLANTED[1]))
    programs_with_both, source_indices, target_indices = np.intersect1d(
        program_of_node[sources], program_of_node[targets], return_indices=True
    )
    chosen = rng.random(len(programs_with_both)) < 0.5
    copied = sources[source_indices[chosen]]
    overwritten = targets[target_indices[chosen]]
    nodes = population.nodes.copy()
    nodes[overwritten] = nodes[copied]
    return replace(population, nodes=nodes)


def false_alarms_and_power(size: int) -> None:
    edges = 0
    flagged = 0
    found = 0
    for seed in range(20):
        analyser = ANALYSER._replace(seed=seed)
        population = next(evolve(pagie_2d(), Evolution.of(seed=seed, population=size)))
        result = generation.analyse(0, population, analyser)
        edges += len(result.edges)
        flagged += result.beyond_shape

        with_dependency = planted(population, np.random.default_rng(seed))
        result = generation.analyse(0, with_dependency, analyser)
        if any(edge.beyond_shape and edge.pair == PLANTED for edge in result.edges):
            found += 1
    print(
        f"{size:,} programs, 20 seeds: {flagged} of {edges:,} edges flagged; "
        f"the planted one found in {found}"
    )


def share_of_time(treatment: str) -> None:
    """Analysing a generation applies the rule, so it is timed by applying it a second time."""
    start = time.process_time()
    rule_seconds = 0.0
    for population in evolve(pagie_2d(), Evolution.of(treatment=treatment)):
        result = generation.analyse(0, population, ANALYSER)
        rows = ANALYSER.tabulate(population).rows
        arrows = [(edge.source, edge.target) for edge in result.edges]
        before = time.process_time()
        shape.beyond_shape(rows, PROTOTYPE, arrows, 0)
        rule_seconds += time.process_time() - before
    without_rule = time.process_time() - start - 2 * rule_seconds
    print(f"{treatment}: the rule adds {rule_seconds / without_rule:.0%} to the run")


def main() -> None:
    for size in (10_000, 100):
        false_alarms_and_power(size)
    for treatment in ("crossover", "no-selection"):
        share_of_time(treatment)


if __name__ == "__main__":
    main()
