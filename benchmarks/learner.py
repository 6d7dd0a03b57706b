"""The learner's speed and accuracy, on one thread. Name the parts to run, or none for all.

peers     the six reference tables, beside pybnesian and pyAgrum
pgmpy     the same tables with pgmpy, which takes a quarter of an hour
others    other generations and seeds, against thorough effort
small     runs of 100 and 500 programs, beside pybnesian and pyAgrum
thorough  the reference and public tables
certify   proofs and gaps
scaling   converged populations, and ten times the rows
paper     the paper's own searches
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import combinations, islice
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import peers
from measure import SHARED, require_shared
from peers import as_frame

from gpgm_core import learn_network
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.readers.programs import open_dump
from gpgm_core.readers.tables import read_states, read_table
from gpgm_core.settings import Evolution, Reading

PUBLIC = {  # the best scores published with pygobnilp's data sets, or proved or found since
    "alarm_10000": -105226.51191678,
    "discrete": -24028.0947783535,
    "asia_10000": -22466.39655,
    "alarm_100": -1349.22742,
    "Water_1000": -13262.34179,
}


LIBRARIES = {
    "pybnesian": peers.with_pybnesian,
    "pyAgrum": peers.with_pyagrum,
}


class Reference(NamedTuple):
    frame: pd.DataFrame
    best_score: float


class Trial(NamedTuple):
    """How gpgm did on one table, over several seeds.

    Attributes:
        seconds: The mean CPU time.
        scores: Each seed's score, as pybnesian computes it.
        shared: The mean share of their edges that two seeds have in common.
    """

    seconds: float
    scores: list[float]
    shared: float


def reference_tables() -> dict[str, Reference]:
    states = read_states(SHARED / "tables/states.json")
    best_known = json.loads((SHARED / "tables/best-known.json").read_text())
    tables = {}
    for name, best in best_known.items():
        columns, _ = read_table(SHARED / f"tables/{name}.csv.gz")
        categorical = {key: pd.Categorical(labels, states[key]) for key, labels in columns.items()}
        tables[name] = Reference(pd.DataFrame(categorical), best["score"])
    return tables


def timed(call: Callable, *arguments: object, **options: object) -> tuple[float, Any]:
    """Return the CPU seconds that a call takes, and its result."""
    start = time.process_time()
    result = call(*arguments, **options)
    return time.process_time() - start, result


def try_seeds(frame: pd.DataFrame, seeds: range, **settings: object) -> Trial:
    """Learn a network with each seed."""
    runs = [timed(learn_network, frame, seed=seed, threads=1, **settings) for seed in seeds]
    times, networks = zip(*runs, strict=True)
    skeletons = [set(map(frozenset, network.edges)) for network in networks]
    overlaps = [len(one & other) / len(one | other) for one, other in combinations(skeletons, 2)]
    return Trial(
        seconds=mean(times),
        scores=[peers.rescore(frame, network.edges) for network in networks],
        shared=mean(overlaps) if overlaps else 1,
    )


def shortfall(score: float, best: float) -> str:
    """Say how far a score is below the best, in per cent."""
    percent = 100 * (score / best - 1)
    return f"{max(0, percent):.4f}%"


def try_library(prepare: Callable, frame: pd.DataFrame, repeats: int = 3) -> tuple[float, float]:
    """Return another library's mean CPU time, and its network's score."""
    runs = [timed(prepare(frame)) for _ in range(repeats)]
    times, edge_lists = zip(*runs, strict=True)
    return mean(times), peers.rescore(frame, edge_lists[0])


def against_peers() -> None:
    totals = dict.fromkeys(["gpgm", *LIBRARIES], 0.0)
    agreement = []
    for name, (frame, best) in reference_tables().items():
        trial = try_seeds(frame, range(5))
        totals["gpgm"] += trial.seconds
        agreement.append(trial.shared)
        worst = shortfall(min(trial.scores), best)
        line = f"{name:12} gpgm {trial.seconds:.2f} s, "
        line += f"worst of 5 seeds {worst}, shared {trial.shared:.0%}"
        for library, prepare in LIBRARIES.items():
            seconds, score = try_library(prepare, frame)
            totals[library] += seconds
            line += f" | {library} {seconds:.2f} s, {shortfall(score, best)}"
        print(line)
    print(", ".join(f"{library} {seconds:.2f} s" for library, seconds in totals.items()))
    ratio = totals["gpgm"] / min(totals["pybnesian"], totals["pyAgrum"])
    print(f"{ratio:.2f} of the faster peer's time; two seeds share {mean(agreement):.0%}")


def against_pgmpy() -> None:
    for name, (frame, best) in reference_tables().items():
        seconds, score = try_library(peers.with_pgmpy, frame, repeats=1)
        print(f"{name:12} pgmpy {seconds:.0f} s, {shortfall(score, best)}")


def small() -> None:
    for size in (100, 500):
        ratios = []
        for population in evolve(pagie_2d(), Evolution.of(population=size, generations=11, seed=3)):
            frame = as_frame(population)
            peer_seconds = min(try_library(each, frame, 1)[0] for each in LIBRARIES.values())
            ratios.append(try_seeds(frame, range(1)).seconds / peer_seconds)
        listed = ", ".join(f"{ratio:.2f}" for ratio in ratios)
        print(f"{size} programs, by generation, as a share of the faster peer's time: {listed}")


def others() -> None:
    gaps = []
    agreement = []
    for treatment in ("crossover", "mutation", "no-selection"):
        settings = Evolution.of(treatment=treatment, seed=11)
        populations = list(islice(evolve(pagie_2d(), settings), 36))
        for generation in (2, 5, 12, 22, 35):
            frame = as_frame(populations[generation])
            trial = try_seeds(frame, range(10, 13))
            thorough_trial = try_seeds(frame, range(1), effort="thorough")
            best = max(trial.scores + thorough_trial.scores)
            gaps += [score / best - 1 for score in trial.scores]
            agreement.append(trial.shared)
            worst = shortfall(min(trial.scores), best)
            print(f"{treatment} {generation}: worst of 3 seeds {worst}, shared {trial.shared:.0%}")
    close = sum(gap <= 2e-4 for gap in gaps)
    print(f"{close} of {len(gaps)} within 0.02%; shared {mean(agreement):.0%}")


def thorough() -> None:
    for name, (frame, best) in reference_tables().items():
        trial = try_seeds(frame, range(1), effort="thorough")
        print(f"{name:12} {trial.seconds:.1f} s, {trial.scores[0] - best:+.3f} from the best known")
    for name, best in PUBLIC.items():
        columns, states = read_table(SHARED / f"public/{name}.dat")
        seconds, network = timed(learn_network, columns, states, threads=1, effort="thorough")
        print(f"{name:12} {seconds:.1f} s, {network.score - best:+.5f} from the listed score")


def certify() -> None:
    for name, reference in reference_tables().items():
        seconds, network = timed(learn_network, reference.frame, threads=1, certify=25)
        print(f"{name:12} {seconds:.1f} s in all, gap {shortfall(network.score, network.bound)}")


def seconds_to_learn(size: int, generation: int) -> float:
    """Return the mean CPU time for one generation of a crossover run with this many programs."""
    populations = evolve(pagie_2d(), Evolution.of(population=size))
    population = next(islice(populations, generation, None))
    return try_seeds(as_frame(population), range(2)).seconds


def scaling() -> None:
    usual_seconds = try_seeds(reference_tables()["xo-1-g25"].frame, range(3)).seconds
    times = []
    with open_dump([SHARED / "ecj-runs/noops-1.tsv.gz"], Reading()) as dump:
        for _, population, _ in dump.populations():
            seconds, _ = timed(learn_network, as_frame(population), threads=1)
            times.append(seconds)
    print(
        f"noops-1: generation {np.argmax(times)} is the slowest, "
        f"at {max(times) / usual_seconds:.2f} times xo-1-g25"
    )
    for generation in (0, 5):
        few = seconds_to_learn(10_000, generation)
        many = seconds_to_learn(100_000, generation)
        print(
            f"Generation {generation}: 10,000 programs {few:.2f} s, "
            f"100,000 {many:.2f} s, {many / few:.1f} times"
        )


def paper() -> None:
    frame, best = reference_tables()["xo-1-g25"]
    for search in ("ga", "k2-depth-first", "k2-breadth-first"):
        trial = try_seeds(frame, range(3), search=search)
        gap = shortfall(mean(trial.scores), best)
        print(f"{search} on xo-1-g25: {trial.seconds:.2f} s, {gap}, shared {trial.shared:.0%}")


PARTS = {
    "peers": against_peers,
    "pgmpy": against_pgmpy,
    "small": small,
    "others": others,
    "thorough": thorough,
    "certify": certify,
    "scaling": scaling,
    "paper": paper,
}

if __name__ == "__main__":
    require_shared()
    learn_network({column: [0, 1, column] for column in range(40)})  # compiles or loads the kernels
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}")
        PARTS[part]()
