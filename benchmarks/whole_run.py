"""The paper's crossover run at full size, beside a baseline.

The baseline is plain DEAP plus pybnesian's hill climbing per generation. It is timed on evolving
and on hill climbing only. Its imports and its alignment are free.
With the argument ``workers``, only one worker against two is measured.
"""

import operator
import random
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np
import peers
from deap import algorithms, base, creator, gp, tools
from measure import GPGM, cost_of

from gpgm_core.evolution.evaluation import protected_divide
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution
from gpgm_core.trees.population import Population

PROBLEM = pagie_2d()


def plain_deap() -> Iterator[list]:
    """DEAP as its own symbolic regression example uses it, with NumPy over all cases at once."""
    primitives = gp.PrimitiveSet("main", 2)
    for function in (np.add, np.subtract, np.multiply, protected_divide):
        primitives.addPrimitive(function, 2)
    for constant in (0.1, 1.0):
        primitives.addTerminal(constant)
    creator.create("Error", base.Fitness, weights=(-1.0,))
    creator.create("Program", gp.PrimitiveTree, fitness=creator.Error)
    toolbox = base.Toolbox()
    toolbox.register("mate", gp.cxOnePointLeafBiased, termpb=0.1)
    toolbox.decorate("mate", gp.staticLimit(operator.attrgetter("height"), 5))
    random.seed(0)
    population = [creator.Program(gp.genHalfAndHalf(primitives, 1, 5)) for _ in range(10_000)]
    for generation in range(41):
        if generation:
            population = algorithms.varAnd(
                tools.selTournament(population, 10_000, 7), toolbox, 0.9, 0
            )
        for program in population:
            if not program.fitness.valid:
                values = gp.compile(program, primitives)(
                    PROBLEM.terminals["x"], PROBLEM.terminals["y"]
                )
                program.fitness.values = (np.mean((values - PROBLEM.target) ** 2),)
        yield population


def as_population(trees: list) -> Population:
    names = ["add", "subtract", "multiply", "protected_divide", "ARG0", "ARG1", "0.1", "1.0"]
    return Population.of(
        PROBLEM.symbols, (tuple(names.index(node.name) for node in tree) for tree in trees)
    )


def baseline() -> tuple[float, float]:
    evolving = climbing = 0.0
    start = time.process_time()
    for trees in plain_deap():
        evolving += time.process_time() - start
        climb = peers.with_pybnesian(peers.as_frame(as_population(trees)))
        start = time.process_time()
        climb()
        climbing += time.process_time() - start
        start = time.process_time()
    return evolving, climbing


def main() -> None:
    with tempfile.TemporaryDirectory() as workspace:
        run = [*GPGM, "run", "--workspace", workspace]
        cost_of(
            *run, "--population=200", "--generations=1"
        )  # compiles the kernels, as a first use does
        pairs = [
            [cost_of(*run, f"--name={n}-{trial}", f"--workers={n}") for n in (2, 1)]
            for trial in range(3)
        ]
    pairs.sort(key=lambda pair: pair[1].wall / pair[0].wall)
    for two, one in pairs:
        print(f"Two workers: {two}. One: {one}. Two are {one.wall / two.wall:.2f} times as fast")
    two = pairs[1][0]
    if sys.argv[1:] == ["workers"]:
        return
    start = time.process_time()
    for _ in evolve(PROBLEM, Evolution.of()):
        pass
    ours = time.process_time() - start
    evolving, climbing = baseline()
    print(f"Baseline: DEAP {evolving:.1f} CPU s, pybnesian {climbing:.1f} CPU s")
    print(f"GP alone: {ours:.1f} CPU s, {ours / evolving:.2f} of DEAP")
    print(f"The whole run: {two.cpu / (evolving + climbing):.2f} of the baseline")


if __name__ == "__main__":
    main()
