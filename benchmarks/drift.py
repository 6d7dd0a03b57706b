"""The paper's treatments beside their drift controls: ``drift.py WORKSPACE``.

It first finishes the study "drift", of 70 runs at full size. It then prints the numbers and draws
the pictures for docs/reading.md, and for the part of docs/findings.md that is about drift.
"""

import sys

import pandas as pd
from findings import print_curve, report
from measure import PICTURES

from gpgm_core import StoredRun, StoredStudy
from gpgm_core.creating.controls import create_control
from gpgm_core.creating.runs import create_evolved
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.measures import COMPARED
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import PAPER_TREATMENTS
from gpgm_core.workspace.store import Workspace

SEEDS = 10


def finished_study(workspace: Workspace) -> StoredStudy:
    """Without selection there is nothing for drift to replace, so that treatment has no control."""
    treatments = {name: {"treatment": name} for name in PAPER_TREATMENTS}
    for name in PAPER_TREATMENTS[:-1]:
        treatments[f"{name}-drift"] = {"treatment": name, "drift": True}
    request = StudyRequest("drift", SEEDS, treatments=treatments)
    return StoredStudy(create_study(workspace, check_study(workspace, request))).wait()


def report_twins(study: StoredStudy, treatment: str) -> None:
    summary = pd.DataFrame(study.table(treatment=treatment))
    print_curve(summary, "favoured", (3, 7, 13, 25, 40))
    totals = summary[["favoured", "undecided", "beyond_shape"]].sum()
    print("over all generations:", totals.to_dict())
    favoured = pd.DataFrame(study.table("edges", edges="favoured"))
    types = favoured[favoured.treatment == treatment].type
    print("favoured by type:", types.value_counts(normalize=True).round(2).to_dict())


def draw_one_run(workspace: Workspace) -> None:
    """Draw the pictures of docs/reading.md, and print its numbers."""
    bred = create_evolved(workspace, None, {})
    run = StoredRun(bred).wait()
    control = StoredRun(create_control(bred)).wait()
    networks = {
        "random": {"generation": 0},
        "evolved": {"generation": 8, "edges": "beyond-shape"},
        "favoured": {"generation": 8, "edges": "favoured"},
        "query": {"generation": 25, "edges": "beyond-shape", "given": "2=+"},
    }
    for name, view in networks.items():
        run.export("network", PICTURES / f"{name}.svg", width=1000, height=440, **view)
    for what, name in (("edge-quantity", "edges"), ("favoured", "favoured-edges")):
        run.export(what, PICTURES / f"{name}.svg", width=560, height=320, control=control.name)
    for each in (run, control):
        print(pd.DataFrame(each.table())[["edges", "beyond_shape", "favoured"]].T.to_string())
    for generation in (25, 0):
        print(pd.DataFrame(run.table("held-out", generation=generation)))


def main() -> None:
    workspace = Workspace(sys.argv[1])
    study = finished_study(workspace)
    for treatment in study.runs:
        report(study, treatment)
        report_twins(study, treatment)
    for what in ("beyond-shape", "favoured"):
        title = f"{COMPARED[what.replace('-', '_')].title}, mean (95% CI)"
        study.export(what, PICTURES / f"drift-{what}.svg", width=560, height=420, title=title)
    draw_one_run(workspace)


if __name__ == "__main__":
    main()
