"""The paper's treatments beside their drift controls, for docs/findings.md: ``drift.py WORKSPACE``.

It first finishes the study "drift", of 70 runs at full size.
"""

import sys

import pandas as pd
from measure import ROOT
from scipy import stats

from gpgm_core import StoredStudy
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import PAPER_TREATMENTS
from gpgm_core.workspace.store import Workspace

SEEDS = 10
GENERATIONS = (3, 4, 7, 13, 25, 40)
EDGE_TYPES = ("parent", "sibling", "grandparent")


def finished_study(workspace: Workspace) -> StoredStudy:
    """Without selection there is nothing for drift to replace, so that treatment has no control."""
    treatments = {name: {"treatment": name} for name in PAPER_TREATMENTS}
    for name in PAPER_TREATMENTS[:-1]:
        treatments[f"{name}-drift"] = {"treatment": name, "drift": True}
    request = StudyRequest("drift", SEEDS, treatments=treatments)
    return StoredStudy(create_study(workspace, check_study(workspace, request))).wait()


def interval(values: pd.Series) -> str:
    half_width = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return f"{values.mean():.3g} ± {half_width:.2g}"


def report(study: StoredStudy, treatment: str) -> None:
    print(f"== {treatment}")
    summary = pd.DataFrame(study.table(treatment=treatment))
    for column in ("edges", "beyond_shape", "favoured", "inert", "distinct"):
        by_seed = summary.pivot(index="seed", columns="generation", values=column).astype(float)
        print(column, "; ".join(f"{step}: {interval(by_seed[step])}" for step in GENERATIONS))
        print("  highest mean in generation", by_seed.mean().idxmax())
    print("favoured", summary.favoured.sum(), "of", summary.beyond_shape.sum(), "beyond shape")
    print("median best fitness at 40:", summary[summary.generation == 40].best_fitness.median())

    for kind in EDGE_TYPES:
        last = pd.DataFrame(study.table("edge-types", treatment=treatment, combine=kind)).iloc[-1]
        print(f"{kind} ratio at 40: {last['mean']:.2f} ± {last['high'] - last['mean']:.2f}")
    favoured = pd.DataFrame(study.table("edges", edges="favoured"))
    types = favoured[favoured.treatment == treatment].type
    print("favoured by type:", types.value_counts(normalize=True).round(2).to_dict())


def main() -> None:
    study = finished_study(Workspace(sys.argv[1]))
    for treatment in study.runs:
        report(study, treatment)
    pictures = ROOT / "docs" / "pictures"
    for what in ("beyond-shape", "favoured"):
        study.export(what, pictures / f"drift-{what}.svg", width=560, height=420)


if __name__ == "__main__":
    main()
