"""Runs in which it is known what fitness rewards, for testing what twins find."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.generation import Analyser, analyse
from gpgm_core.analysis.result import Result
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution, Learning
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.paths import Pair
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import full_prototype

PROBLEM = pagie_2d()
PROTOTYPE = full_prototype(Alphabet(PROBLEM.symbols), 5, 63)
FUNCTIONS = 4  # The first four states are the functions.
NOISE = 0.5

Fitness = Callable[[Population, np.random.Generator], np.ndarray]


class Scenario(NamedTuple):
    fitness: Fitness
    settings: dict[str, object]
    judged: tuple[int, ...]  # the generations whose networks are learned and judged
    planted: tuple[Pair, ...] = ()


def random_numbers(population: Population, rng: np.random.Generator) -> np.ndarray:
    return rng.random(len(population))


def arbitrary(population: Population, _rng: np.random.Generator) -> np.ndarray:
    """A checksum of the program, so that clones agree and nothing else does."""
    programs = np.split(population.nodes, population.starts[1:-1])
    digests = [hashlib.sha256(program.tobytes()).digest() for program in programs]
    numbers = np.array([int.from_bytes(digest[:4]) for digest in digests], float)
    return numbers[population.members]


def true_error(population: Population, _rng: np.random.Generator) -> np.ndarray:
    return PROBLEM.evaluate(population)


def separate_symbols(population: Population, rng: np.random.Generator) -> np.ndarray:
    """Four positions each have a best function, whatever the others hold."""
    rows = PROTOTYPE.align(population)[population.members]
    rewards = (rows[:, [2, 17, 33, 48]] == [0, 1, 2, 3]).sum(axis=1)
    return rng.normal(0, NOISE, len(rows)) - rewards


def planted(pairs: tuple[Pair, ...], shift: int, **settings: object) -> Scenario:
    """Reward each pair whose second function comes ``shift`` places after its first."""

    def fitness(population: Population, rng: np.random.Generator) -> np.ndarray:
        rows = PROTOTYPE.align(population)[population.members]
        errors = rng.normal(0, NOISE, len(rows))
        for first, second in pairs:
            are_functions = (rows[:, first] < FUNCTIONS) & (rows[:, second] < FUNCTIONS)
            errors -= are_functions & (rows[:, second] == (rows[:, first] + shift) % FUNCTIONS)
        return errors

    return Scenario(fitness, settings, (4, 8, 12), pairs)


SCENARIOS = {
    "random": Scenario(random_numbers, {}, (3, 10, 20)),
    "arbitrary": Scenario(arbitrary, {}, (3, 10, 20)),
    "drift": Scenario(true_error, {"drift": True}, (3, 10, 20)),
    "separate": Scenario(separate_symbols, {}, (4, 8, 12)),
    "far pairs": planted(((2, 48), (17, 33)), shift=0),
    "near pairs": planted(((1, 17), (33, 48)), shift=1),
    "mutated pairs": planted(((3, 41), (17, 32)), shift=2, crossover=0.5, mutation=0.4),
}


def run(scenario: Scenario, size: int, seed: int) -> tuple[list[Population], list[Result]]:
    """Breed a scenario, and learn the networks of its judged generations."""
    rng = np.random.default_rng(seed)
    last = max(scenario.judged)
    settings = Evolution.of(population=size, seed=seed, generations=last, **scenario.settings)
    columns = {"fitness": lambda population: scenario.fitness(population, rng)}
    populations = list(evolve(PROBLEM, settings, columns=columns))
    analyser = Analyser(PROTOTYPE, Learning(), seed)
    results = [analyse(number, populations[number], analyser) for number in scenario.judged]
    return populations, results
