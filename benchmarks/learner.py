"""The learner's speed and accuracy, on one thread. Name the parts to run, or none for all.

peers     the six reference tables, beside pybnesian, pyAgrum and pgmpy
others    other generations and seeds, against thorough effort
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

import numpy as np
import pandas as pd
import peers
from measure import SHARED, require_shared
from peers import as_frame

from gpgm_core import learn_network
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.readers.programs import read_populations
from gpgm_core.readers.tables import read_states, read_table
from gpgm_core.settings import Evolution

PUBLIC = {  # the best scores published with pygobnilp's data sets, or proved or found since
    "alarm_10000": -105226.51191678,
    "discrete": -24028.0947783535,
    "asia_10000": -22466.39655,
    "alarm_100": -1349.22742,
    "Water_1000": -13262.34179,
}


def reference_tables() -> dict[str, tuple[pd.DataFrame, float]]:
    states = read_states(SHARED / "tables/states.json")
    tables = {}
    for name, best in json.loads((SHARED / "tables/best-known.json").read_text()).items():
        columns, _ = read_table(SHARED / f"tables/{name}.csv.gz")
        frame = pd.DataFrame(
            {key: pd.Categorical(labels, states[key]) for key, labels in columns.items()}
        )
        tables[name] = frame, best["score"]
    return tables


def timed(call: Callable, *arguments: object, **options: object) -> tuple[float, object]:
    start = time.process_time()
    result = call(*arguments, **options)
    return time.process_time() - start, result


def ours(frame: pd.DataFrame, seeds: range, **settings: object) -> tuple[float, list[float], float]:
    """Learn a network with each seed.

    Return the mean CPU time, each network's independent score, and the mean share of edges that
    two have.
    """
    runs = [timed(learn_network, frame, seed=seed, threads=1, **settings) for seed in seeds]
    skeletons = [set(map(frozenset, network.edges)) for _, network in runs]
    shared = [len(a & b) / len(a | b) for a, b in combinations(skeletons, 2)] or [1]
    return (
        mean(took for took, _ in runs),
        [peers.rescore(frame, network.edges) for _, network in runs],
        mean(shared),
    )


def below(score: float, best: float) -> str:
    return f"{max(0, 100 * (score / best - 1)):.4f}%"


def against_peers() -> None:
    libraries = {
        "pybnesian": peers.with_pybnesian,
        "pyAgrum": peers.with_pyagrum,
        "pgmpy": peers.with_pgmpy,
    }
    totals, agreement = dict.fromkeys(["gpgm", *libraries], 0.0), []
    for name, (frame, best) in reference_tables().items():
        took, scores, shared = ours(frame, range(5))
        totals["gpgm"] += took
        agreement.append(shared)
        line = f"{name:12} gpgm {took:.2f} s, "
        line += f"worst of 5 seeds {below(min(scores), best)}, shared {shared:.0%}"
        for library, prepare in libraries.items():
            runs = [timed(prepare(frame)) for _ in range(1 if library == "pgmpy" else 3)]
            totals[library] += (took := mean(seconds for seconds, _ in runs))
            line += f" | {library} {took:.2f} s, {below(peers.rescore(frame, runs[0][1]), best)}"
        print(line)
    print(", ".join(f"{library} {took:.2f} s" for library, took in totals.items()))
    ratio = totals["gpgm"] / min(totals["pybnesian"], totals["pyAgrum"])
    print(f"{ratio:.2f} of the faster peer's time; two seeds share {mean(agreement):.0%}")


def others() -> None:
    gaps, agreement = [], []
    for treatment in ("crossover", "mutation", "no-selection"):
        run = list(islice(evolve(pagie_2d(), Evolution.of(treatment=treatment, seed=11)), 36))
        for generation in (2, 5, 12, 22, 35):
            frame = as_frame(run[generation])
            _, scores, shared = ours(frame, range(10, 13))
            best = max(*scores, *ours(frame, range(1), effort="thorough")[1])
            gaps += [score / best - 1 for score in scores]
            agreement.append(shared)
            print(
                f"{treatment} {generation}: "
                f"worst of 3 seeds {below(min(scores), best)}, shared {shared:.0%}"
            )
    print(
        f"{sum(gap <= 2e-4 for gap in gaps)} of {len(gaps)} within 0.02%; "
        f"shared {mean(agreement):.0%}"
    )


def thorough() -> None:
    for name, (frame, best) in reference_tables().items():
        took, (score,), _ = ours(frame, range(1), effort="thorough")
        print(f"{name:12} {took:.1f} s, {score - best:+.3f} from the best known")
    for name, best in PUBLIC.items():
        took, network = timed(
            learn_network, *read_table(SHARED / f"public/{name}.dat"), threads=1, effort="thorough"
        )
        print(f"{name:12} {took:.1f} s, {network.score - best:+.5f} from the listed score")


def certify() -> None:
    for name, (frame, _) in reference_tables().items():
        took, network = timed(learn_network, frame, threads=1, certify=25)
        print(f"{name:12} {took:.1f} s in all, gap {below(network.score, network.bound)}")


def scaling() -> None:
    unit, *_ = ours(reference_tables()["xo-1-g25"][0], range(3))
    populations = read_populations([SHARED / "ecj-runs/noops-1.tsv.gz"])
    times = [
        timed(learn_network, as_frame(population), threads=1)[0] for _, population in populations
    ]
    print(
        f"noops-1: generation {np.argmax(times)} is the slowest, "
        f"at {max(times) / unit:.2f} times xo-1-g25"
    )
    for generation in (0, 5):
        runs = (evolve(pagie_2d(), Evolution.of(population=size)) for size in (10_000, 100_000))
        few, many = (
            ours(as_frame(next(islice(run, generation, None))), range(2))[0] for run in runs
        )
        print(
            f"Generation {generation}: 10,000 programs {few:.2f} s, "
            f"100,000 {many:.2f} s, {many / few:.1f} times"
        )


def paper() -> None:
    frame, best = reference_tables()["xo-1-g25"]
    for search in ("ga", "k2-depth-first", "k2-breadth-first"):
        took, scores, shared = ours(frame, range(3), search=search)
        print(
            f"{search} on xo-1-g25: {took:.2f} s, {below(mean(scores), best)}, shared {shared:.0%}"
        )


if __name__ == "__main__":
    require_shared()
    parts = {"peers": against_peers} | {
        part.__name__: part for part in (others, thorough, certify, scaling, paper)
    }
    learn_network({at: [0, 1, at] for at in range(40)})  # compiles or loads the kernels
    for part in sys.argv[1:] or parts:
        print(f"== {part}")
        parts[part]()
