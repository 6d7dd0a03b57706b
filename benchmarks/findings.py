"""The numbers and pictures of the paper's study in docs/findings.md: ``findings.py WORKSPACE``.

It needs the finished study "paper", from study.py, with
``gpgm study --name paper --treatment eda`` added.
"""

import sys

import numpy as np
import pandas as pd
from measure import PICTURES
from scipy import stats

from gpgm_core import StoredStudy, open_study

PAIRS = {"parent": 62, "sibling": 31, "grandparent": 60, "uncle": 60, "unclassified": 1604}
GENERATIONS = (0, 1, 2, 3, 4, 6, 7, 13, 25, 40)
EARLY = 10
LAST = 40
TESTED = ("edges", "beyond_shape", "best_fitness", "parent", "sibling", "grandparent", "uncle")


def interval(values: pd.Series) -> str:
    half_width = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return f"{values.mean():.3g} ± {half_width:.2g}"


def print_curve(summary: pd.DataFrame, column: str, generations: tuple[int, ...]) -> None:
    by_seed = summary.pivot(index="seed", columns="generation", values=column).astype(float)
    print(column, "; ".join(f"{step}: {interval(by_seed[step])}" for step in generations))
    early = by_seed.loc[:, :EARLY]
    peaks = early.idxmax(axis=1).value_counts().sort_index().to_dict()
    print(f"  highest up to generation {EARLY}:", interval(early.max(axis=1)), "at", peaks)


def print_ratios(name: str, edges: pd.DataFrame, seeds: pd.Series) -> None:
    counts = pd.crosstab(edges.seed, edges.type)
    counts = counts.reindex(index=seeds, columns=list(PAIRS)).fillna(0)
    ratios = [f"{kind} {interval(counts[kind] / pairs)}" for kind, pairs in PAIRS.items()]
    print(f"ratios at {LAST}, {name}:", "; ".join(ratios))


def report(study: StoredStudy, treatment: str) -> None:
    print(f"== {treatment}")
    summary = pd.DataFrame(study.table(treatment=treatment))
    for column in ("edges", "beyond_shape"):
        print_curve(summary, column, GENERATIONS)

    last = summary[summary.generation == LAST]
    edges = pd.DataFrame(study.table("edges", treatment=treatment, generation=LAST))
    print_ratios("all", edges, last.seed)
    print_ratios("beyond shape", edges[edges.beyond_shape], last.seed)

    gains = [np.mean(run.table("turnover")["gained"][EARLY:]) for run in study.runs[treatment]]
    print(f"edges gained per generation after {EARLY}:", interval(pd.Series(gains)))
    converged_at = summary[summary.distinct == 1].groupby("seed").generation.min()
    print("first generation with one program:", converged_at.describe().to_dict())
    for generation in (0, LAST):
        best = summary[summary.generation == generation].best_fitness
        quartiles = best.quantile([0.25, 0.5, 0.75]).round(4).tolist()
        print(f"best fitness, quartiles at {generation}:", quartiles)
    print(f"distinct at {LAST}:", interval(last.distinct))
    degrees = pd.DataFrame(study.table("node-degrees", treatment=treatment))
    print("edges per position by depth:", degrees.groupby("depth")["mean"].mean().round(1).tolist())


def main() -> None:
    study = open_study("paper", sys.argv[1])
    for treatment in study.runs:
        report(study, treatment)
    for measure in TESTED:
        tests = pd.DataFrame(study.table("differences", measure=measure))
        print(f"== {measure} at generation {LAST}\n", tests.to_string())
    for what in ("edge-quantity", "beyond-shape"):
        study.export(what, PICTURES / f"study-{what}.svg", width=560, height=380)
    study.export("fitness", PICTURES / "study-fitness.svg", width=560, height=380, average="median")


if __name__ == "__main__":
    main()
