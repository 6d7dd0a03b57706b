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
from typing import NamedTuple

import numpy as np
import peers
from deap import algorithms, base, creator, gp, tools
from measure import GPGM, Cost, cost_of

from gpgm_core.evolution.evaluation import protected_divide
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution
from gpgm_core.trees.population import Population

PROBLEM = pagie_2d()


class Trial(NamedTuple):
    two_workers: Cost
    one_worker: Cost

    @property
    def speed_up(self) -> float:
        return self.one_worker.wall / self.two_workers.wall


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
            selected = tools.selTournament(population, 10_000, 7)
            population = algorithms.varAnd(selected, toolbox, 0.9, 0)
        for program in population:
            if not program.fitness.valid:
                compiled = gp.compile(program, primitives)
                values = compiled(PROBLEM.terminals["x"], PROBLEM.terminals["y"])
                program.fitness.values = (np.mean((values - PROBLEM.target) ** 2),)
        yield population


def as_population(trees: list) -> Population:
    names = ["add", "subtract", "multiply", "protected_divide", "ARG0", "ARG1", "0.1", "1.0"]
    programs = [tuple(names.index(node.name) for node in tree) for tree in trees]
    return Population.of(PROBLEM.symbols, programs)


def baseline() -> tuple[float, float]:
    """Return the CPU seconds of DEAP's evolving, and of pybnesian's hill climbing."""
    evolving = 0.0
    climbing = 0.0
    start = time.process_time()
    for trees in plain_deap():
        evolving += time.process_time() - start
        climb = peers.with_pybnesian(peers.as_frame(as_population(trees)))
        start = time.process_time()
        climb()
        climbing += time.process_time() - start
        start = time.process_time()
    return evolving, climbing


def time_workers() -> list[Trial]:
    """Return three trials, from the least speed-up to the most."""
    trials = []
    with tempfile.TemporaryDirectory() as workspace:
        run = [*GPGM, "run", "--workspace", workspace]
        cost_of(*run, "--population=200", "--generations=1")  # compiles the kernels
        for number in range(3):
            two_workers = cost_of(*run, f"--name=2-{number}", "--workers=2")
            one_worker = cost_of(*run, f"--name=1-{number}", "--workers=1")
            trials.append(Trial(two_workers, one_worker))
    return sorted(trials, key=lambda trial: trial.speed_up)


def main() -> None:
    trials = time_workers()
    for trial in trials:
        print(
            f"Two workers: {trial.two_workers}. One: {trial.one_worker}. "
            f"Two are {trial.speed_up:.2f} times as fast"
        )
    if sys.argv[1:] == ["workers"]:
        return
    start = time.process_time()
    for _ in evolve(PROBLEM, Evolution.of()):
        pass
    ours = time.process_time() - start
    evolving, climbing = baseline()
    print(f"Baseline: DEAP {evolving:.1f} CPU s, pybnesian {climbing:.1f} CPU s")
    print(f"GP alone: {ours:.1f} CPU s, {ours / evolving:.2f} of DEAP")
    whole_run = trials[1].two_workers.cpu  # of the median trial
    print(f"The whole run: {whole_run / (evolving + climbing):.2f} of the baseline")


if __name__ == "__main__":
    main()
