"""What each treatment of a study achieved: the table that papers print.

A run's outcome is its best program, from whichever generation. The size is that program's.
"""

from typing import Any, NamedTuple

import numpy as np

from gpgm_core.analysis import statistics
from gpgm_core.analysis.ensemble import Member
from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.viewing import studies
from gpgm_core.viewing.programs import WHAT_TO_RECORD, Entry, best_generation, entry_of
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

MEASURES = ("fitness", "size")
QUARTILES = {"median": 0.5, "q1": 0.25, "q3": 0.75}
_TESTS = ("a12", "p", "p_holm")


class Best(NamedTuple):
    """A run, and its best program."""

    run: Run
    entry: Entry


class Outcomes(NamedTuple):
    """A row for each treatment, and what to know before trusting them.

    Attributes:
        bests: For each treatment, its runs' best programs, the fittest first.
    """

    table: Columns
    cautions: list[str]
    higher_is_better: bool
    baseline: str
    bests: dict[str, list[Best]]


def outcomes(study: Study, view: View) -> Outcomes:
    """Sum up the finished runs, each as far as the view's generation or else to its end."""
    runs = studies.ensemble(study, View())
    runs.index(view.generation)  # refuses a generation that no run has
    bests: dict[str, list[Best]] = {label: [] for label in study.manifest.labels}
    for slot, member in zip(study.finished, runs.members, strict=True):
        entry = _best_entry(slot.run, member, view.generation)
        if entry:
            bests[slot.treatment].append(Best(slot.run, entry))
    higher_is_better = _direction(study, bests)
    for of_treatment in bests.values():
        of_treatment.sort(key=lambda best: best.entry.fitness, reverse=higher_is_better)

    baseline = _baseline(study, view, bests)
    values = {measure: _values(bests, measure) for measure in MEASURES}
    table: Columns = {"treatment": list(bests), "runs": [len(each) for each in bests.values()]}
    for measure in MEASURES:
        table |= _quartiles(measure, values[measure])
    table |= _successes(values["fitness"], view.target, higher_is_better)
    table["baseline"] = [baseline] * len(bests)
    for measure in MEASURES:
        table |= _tests(study, measure, values[measure], baseline)
    return Outcomes(table, _cautions(study, sum(table["runs"])), higher_is_better, baseline, bests)


def about_outcomes(found: Outcomes, view: View) -> str:
    """Say what the table shows, in words that could be its caption."""
    better = "Higher" if found.higher_is_better else "Lower"
    until = "" if view.generation is None else f" up to generation {view.generation}"
    sentences = [
        f"The fitness and the size in nodes of each run's best program{until}, as the median "
        f"[first quartile, third quartile] over the runs. {better} fitness is better.",
        f"A12 is the chance that a run's value exceeds that of a run of {found.baseline!r}, so 0.5 "
        "is no difference. p is from Mann and Whitney's two-sided test, with Holm's correction "
        "for the number of treatments that are compared with that baseline.",
    ]
    if view.target is not None:
        sentences.append(f"A run has reached the target with {view.target:g} or {better.lower()}.")
    return " ".join(sentences)


def _best_entry(run: Run, member: Member, until: int | None) -> Entry | None:
    """Find what ``best_entry`` does, from the run's digest, which is much quicker to read."""
    best_fitness = member.column("best_fitness")
    if until is not None:
        best_fitness = np.where(member.generations <= until, best_fitness, np.nan)
    generation = best_generation(member.generations, best_fitness, member.higher_is_better)
    return None if generation is None else entry_of(run, generation)


def _direction(study: Study, bests: dict[str, list[Best]]) -> bool:
    """Say whether higher fitness is better."""
    directions = {best.run.outline.higher_is_better for each in bests.values() for best in each}
    if not directions:
        raise GpgmError(
            f"No finished run of {excerpt(study.name)} has a finite fitness, so there are no "
            f"outcomes. {WHAT_TO_RECORD}"
        )
    if len(directions) > 1:
        raise GpgmError(studies.MIXED_DIRECTIONS)
    return directions.pop()


def _baseline(study: Study, view: View, bests: dict[str, list[Best]]) -> str:
    if view.baseline is None:
        return next(label for label in bests if bests[label])
    studies.require_treatment(study, view.baseline)
    if not bests[view.baseline]:
        raise GpgmError(
            f"The treatment {excerpt(view.baseline)} has no finished run with a fitness, "
            "so it cannot be the baseline."
        )
    return view.baseline


def _values(bests: dict[str, list[Best]], measure: str) -> dict[str, np.ndarray]:
    return {
        label: np.array([getattr(best.entry, measure) for best in of_treatment], float)
        for label, of_treatment in bests.items()
    }


def _quartiles(measure: str, groups: dict[str, np.ndarray]) -> Columns:
    return {
        f"{measure}_{name}": [
            float(np.quantile(values, share)) if len(values) else None for values in groups.values()
        ]
        for name, share in QUARTILES.items()
    }


def _successes(
    groups: dict[str, np.ndarray], target: float | None, higher_is_better: bool
) -> Columns:
    """Count the runs whose fitness is the target or better. Without one, the cells are empty."""
    counts: list[int | None] = []
    shares: list[float | None] = []
    for fitness in groups.values():
        if target is None or not len(fitness):
            counts.append(None)
            shares.append(None)
            continue
        has_reached = fitness >= target if higher_is_better else fitness <= target
        counts.append(int(has_reached.sum()))
        shares.append(float(has_reached.mean()))
    return {"target": [target] * len(groups), "reached": counts, "reached_share": shares}


def _tests(study: Study, measure: str, groups: dict[str, np.ndarray], baseline: str) -> Columns:
    tests = statistics.pairwise_tests(groups, studies.pooled_treatments(study), baseline)
    columns: Columns = {}
    for name in _TESTS:
        by_treatment: dict[str, Any] = dict(zip(tests["first"], tests[name], strict=True))
        columns[f"{measure}_{name}"] = [by_treatment.get(label) for label in groups]
    return columns


def _cautions(study: Study, counted_runs: int) -> list[str]:
    cautions = []
    if studies.mixes_problems(study):
        cautions.append(studies.MIXED_PROBLEMS)
    unfinished = len(study.slots()) - len(study.finished)
    if unfinished:
        cautions.append(f"The table leaves out {counted(unfinished, 'unfinished run')}.")
    without_fitness = len(study.finished) - counted_runs
    if without_fitness:
        left_out = counted(without_fitness, "run")
        cautions.append(f"The table leaves out {left_out} without a finite fitness.")
    return cautions
