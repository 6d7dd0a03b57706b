"""The numbers and pictures of docs/findings.md and docs/reading.md: ``findings.py WORKSPACE``.

It needs the finished study "paper", from study.py, with
``gpgm study --name paper --treatment eda`` added.
"""

import sys

import numpy as np
import pandas as pd
from measure import ROOT
from scipy import stats

from gpgm_core import open_study

PAIRS = {"parent": 62, "sibling": 31, "grandparent": 60, "uncle": 60, "unclassified": 1604}


def interval(values: pd.Series) -> str:
    return f"{values.mean():.3g} ± {stats.t.ppf(0.975, len(values) - 1) * values.sem():.2g}"


def main() -> None:
    study = open_study("paper", sys.argv[1])
    summary, edges = pd.DataFrame(study.table()), pd.DataFrame(study.table("edges"))
    for treatment, rows in summary.groupby("treatment", sort=False):
        print(f"== {treatment}")
        for measure in ("edges", "beyond_shape"):
            wide = rows.pivot(index="seed", columns="generation", values=measure)
            print(
                measure,
                "; ".join(f"{g}: {interval(wide[g])}" for g in (0, 1, 2, 3, 4, 6, 7, 13, 25, 40)),
            )
            peaks = wide.loc[:, :10].idxmax(axis=1).value_counts().sort_index().to_dict()
            print(
                "  highest up to generation 10:",
                interval(wide.loc[:, :10].max(axis=1)),
                "at",
                peaks,
            )
        own, last = edges[edges.treatment == treatment], rows[rows.generation == 40]
        for name, found in (("all", own), ("beyond shape", own[own.beyond_shape])):
            counts = pd.crosstab(*(found[found.generation == 40][key] for key in ("seed", "type")))
            counts = counts.reindex(index=last.seed, columns=list(PAIRS)).fillna(0)
            print(
                f"ratios at 40, {name}:",
                "; ".join(f"{kind} {interval(counts[kind] / n)}" for kind, n in PAIRS.items()),
            )
        changes = [np.mean(run.table("turnover")["gained"][10:]) for run in study.runs[treatment]]
        print("edges gained per generation after 10:", interval(pd.Series(changes)))
        print(
            "first generation with one program:",
            rows[rows.distinct == 1].groupby("seed").generation.min().describe().to_dict(),
        )
        print(
            "best fitness, quartiles at 0 and 40:",
            *(
                rows[rows.generation == g]
                .best_fitness.quantile([0.25, 0.5, 0.75])
                .round(4)
                .tolist()
                for g in (0, 40)
            ),
        )
        print("distinct at 40:", interval(last.distinct))
        print(
            "edges per position by depth:",
            pd.DataFrame(study.table("node-degrees", treatment=treatment))
            .groupby("depth")["mean"]
            .mean()
            .round(1)
            .tolist(),
        )
    for measure in (
        "edges",
        "beyond_shape",
        "best_fitness",
        "parent",
        "sibling",
        "grandparent",
        "uncle",
    ):
        print(
            f"== {measure} at generation 40\n",
            pd.DataFrame(study.table("differences", measure=measure)).to_string(),
        )
    run, pictures = study.runs["crossover"][0], ROOT / "docs" / "pictures"
    for what in ("edge-quantity", "beyond-shape"):
        study.export(what, pictures / f"study-{what}.svg", width=560, height=380)
    study.export("fitness", pictures / "study-fitness.svg", width=560, height=380, average="median")
    for name, view in {
        "random": {"generation": 0},
        "evolved": {"generation": 25, "beyond_shape": True},
        "query": {"generation": 25, "beyond_shape": True, "given": "2=+"},
    }.items():
        run.export("network", pictures / f"{name}.svg", width=1000, height=440, **view)
    run.export("edge-quantity", pictures / "edges.svg", width=560, height=320)
    print(
        pd.DataFrame(run.table("held-out", generation=25)),
        pd.DataFrame(run.table("held-out", generation=0)),
        sep="\n",
    )


if __name__ == "__main__":
    main()
