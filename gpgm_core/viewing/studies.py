"""Applying a view to a study: its runs side by side, and the tests between its treatments."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpgm_core.analysis import statistics
from gpgm_core.analysis.ensemble import Ensemble, Member
from gpgm_core.analysis.tables import Columns
from gpgm_core.cautions import caution
from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.measures import COMPARED, twins
from gpgm_core.trees.edge_types import EDGE_TYPES, possible_types
from gpgm_core.viewing import kept
from gpgm_core.viewing.view import View
from gpgm_core.workspace import digests
from gpgm_core.workspace.manifest import Derived
from gpgm_core.workspace.measuring import known_record
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import FinishedSlot, Study

MIXED_PROBLEMS = (
    "These runs solve different problems, so their fitness is on different scales. "
    "Compare fitness only among runs of one problem."
)
MIXED_DIRECTIONS = (
    "Higher fitness is better in some of these runs, and lower in others, so it cannot be compared."
)
_POOLED = (
    "Two treatments that are each pooled into one run have no p-value, since a test needs "
    "independent runs. To test them, align the original study by fitness."
)


class Differences(NamedTuple):
    """The table of tests between treatments, and what to know before trusting it."""

    table: Columns
    cautions: list[str]


def ensemble(study: Study, view: View) -> Ensemble:
    """Return the study's finished runs, as the view aligns and filters them."""
    if not study.finished:
        raise GpgmError(f"Study {excerpt(study.name)} has no finished run yet.")
    return _ensemble(study.finished, view.filters, view.align)


@lru_cache(maxsize=8)
def _ensemble(slots: tuple[FinishedSlot, ...], filters: View, align: str) -> Ensemble:
    return Ensemble([_member(slot, filters) for slot in slots], align)


def _member(slot: FinishedSlot, filters: View) -> Member:
    run = slot.run
    edges = digests.series(run).edges
    type_is_shown = np.array([kind not in filters.hide for kind in EDGE_TYPES])
    is_strong = filters.is_strong(edges["strength"], edges["beyond_shape"])
    edges_known = np.ones(len(run.generations), bool)
    if filters.edges == "favoured":
        edges_known = ~np.isnan(digests.column(run, twins.FAVOURED.name))
        is_strong &= digests.edge_columns(run, twins.MEASURE)["favoured"] == 1
    return Member(
        treatment=slot.treatment,
        seed=slot.seed,
        name=run.name,
        edges=edges[type_is_shown[edges["type"]] & is_strong],
        edges_known=edges_known,
        column=partial(digests.column, run),
        paths=run.prototype.paths,
        higher_is_better=run.outline.higher_is_better,
        unit=run.outline.unit,
        max_parents=run.manifest.recipe.learning.max_parents,
    )


def values_of(study: Study, view: View, measure: str) -> np.ndarray:
    """Return ``[run, step]``. The edges beyond shape stay what they are, whichever are chosen."""
    if measure == "beyond_shape":
        view = view.but(edges="all")
    of_kept = kept_measure(study, measure)
    if of_kept:
        return values_from(study, view, of_kept.of_finished)
    return ensemble(study, view).values(measure)


def kept_measure(study: Study, measure: str) -> kept.KeptMeasure | None:
    """Return the measure of a kept column that has this name, or None for one of gpgm's own.

    Raises:
        GpgmError: If it is neither.
    """
    if measure in COMPARED or set(measure.split(" + ")) <= set(EDGE_TYPES):
        return None
    known = {each.name: each for each in kept.measures_of(kept.names_of(study))}
    for spelling in (measure, measure.replace("-", "_")):
        if spelling in known:
            return known[spelling]
    listed = ", ".join([*COMPARED, *known])
    raise GpgmError(f"Measure should be one of {listed}, or an edge type (got {excerpt(measure)}).")


def values_from(study: Study, view: View, of_run: Callable[[Run], ArrayLike]) -> np.ndarray:
    """Return ``[run, step]`` for the finished runs, with NaN where a run lacks the step.

    Args:
        of_run: Returns a value for each of a run's generations, with NaN or None if it is unknown.
    """
    runs = ensemble(study, view)
    return runs.at_steps([np.asarray(of_run(slot.run), float) for slot in study.finished])


def twin_limits(study: Study) -> list[str]:
    """Say, by treatment, why twins can tell less than usual about the runs' last generations."""
    runs_by_treatment = Counter(slot.treatment for slot in study.finished)
    limited: Counter[tuple[str, str]] = Counter()
    for slot in study.finished:
        record = known_record(slot.run, twins.MEASURE, slot.run.generations[-1])
        limits = record.limits if record else []
        limited.update((slot.treatment, limit.explanation) for limit in limits)
    return [
        f"{treatment}, at the end of {count} of {counted(runs_by_treatment[treatment], 'run')}: "
        f"{explanation}."
        for (treatment, explanation), count in limited.items()
    ]


def require_treatment(study: Study, label: str) -> None:
    labels = study.manifest.labels
    if label not in labels:
        listed = ", ".join(repr(known) for known in labels)
        raise GpgmError(f"The study has no treatment {excerpt(label)}. It has {listed}.")


def step_name(runs: Ensemble, view: View) -> str:
    """Name the view's step, as in "generation 3" or "best fitness 0.25"."""
    index = runs.index(view.generation)
    if runs.levels:
        return f"{view.align.replace('-', ' ')} {runs.levels[index]:.3g}"
    return f"{runs.members[0].unit} {runs.steps[index]}"


def edge_types(study: Study, view: View) -> list[str]:
    """Return the edge types that the study's trees can have."""
    return possible_types(ensemble(study, view).paths)


def mixes_problems(study: Study, treatment: str | None = None) -> bool:
    """Say whether the finished runs, or one treatment's, are known to solve different problems."""
    problems: set[object] = set()
    for slot in study.finished:
        if treatment and slot.treatment != treatment:
            continue
        source = slot.run.manifest.recipe.source
        if source.fitness_data:
            problems.add((source.fitness_data.digest, source.fitness_data.target))
        elif source.fitness_problem:
            problems.add(source.fitness_problem)
    return len(problems) > 1


def warn_of_mixed_problems(study: Study, what: str, view: View) -> None:
    """Warn if a figure's numbers show, or are aligned by, the fitness of different problems."""
    shows_fitness = any(column.is_fitness and column.curve == what for column in COMPARED.values())
    uses_fitness = shows_fitness or view.align != "generation"
    if uses_fitness and mixes_problems(study, view.treatment):
        caution(MIXED_PROBLEMS)


def pooled_treatments(study: Study) -> set[str]:
    """Return the treatments that consist of one run, pooled into fitness bands."""
    runs_by_treatment = Counter(slot.treatment for slot in study.finished)
    pooled = set()
    for slot in study.finished:
        source = slot.run.manifest.recipe.source
        is_pooled = isinstance(source, Derived) and source.bands > 0
        if is_pooled and runs_by_treatment[slot.treatment] == 1:
            pooled.add(slot.treatment)
    return pooled


def treatment_tests(study: Study, view: View) -> Columns:
    """Return the table of differences, and give its cautions as warnings."""
    found = differences(study, view)
    for message in found.cautions:
        caution(message)
    return found.table


def differences(study: Study, view: View) -> Differences:
    """Compare the treatments in the view's measure, at its step."""
    runs = ensemble(study, view)
    is_fitness = view.measure in COMPARED and COMPARED[view.measure].is_fitness
    if is_fitness and len({member.higher_is_better for member in runs.members}) > 1:
        raise GpgmError(MIXED_DIRECTIONS)
    values = values_of(study, view, view.measure)
    return differences_in(study, view, values, is_fitness)


def differences_in(
    study: Study, view: View, values: np.ndarray, is_fitness: bool = False
) -> Differences:
    """Compare the treatments in ``values[run, step]``, at the view's step."""
    runs = ensemble(study, view)
    at_step = values[:, runs.index(view.generation)]
    table = statistics.pairwise_tests(runs.by_treatment(at_step), pooled_treatments(study))

    cautions = []
    if (is_fitness or runs.levels) and mixes_problems(study):
        cautions.append(MIXED_PROBLEMS)
    if None in table["p"]:
        cautions.append(_POOLED)
    return Differences(table, cautions)


def panel_views(study: Study, what: str, view: View) -> list[View]:
    """Return a view for each panel of a figure.

    Unless the view picks one, each treatment has a network, and each edge type a ratio.
    """
    if what == "network" and not view.treatment:
        return [view.but(treatment=label) for label in study.manifest.labels]
    if what == "edge-types" and not view.combine:
        shown = [kind for kind in edge_types(study, view) if kind not in view.hide]
        return [view.but(combine=(kind,)) for kind in shown or ["parent"]]
    return [view]
