"""Analysing stored programs again: with other settings, in part, or pooled into fitness bands."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.creating.outlines import fitted_outline, require_room
from gpgm_core.creating.recipes import recipe_of
from gpgm_core.creating.runs import create_run, require_fitness_throughout
from gpgm_core.creating.unused import warn_of_idle, warn_of_lacking
from gpgm_core.creating.windows import windows_of
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import (
    Focus,
    Pooling,
    Reading,
    Warn,
    Windows,
    keys,
    warn_in_python,
    warn_of_unused,
)
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace import digests
from gpgm_core.workspace.damage import DamagedError
from gpgm_core.workspace.data import save_data
from gpgm_core.workspace.manifest import Derived, Membership, Recipe
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import MAX_NAME, Stored, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest

_ORIGIN_LETTERS = MAX_NAME - 40  # of the old name in a new one, which leaves room for a suffix


class _Member(NamedTuple):
    """One run of a derived study, before it is created."""

    treatment: str
    seed: int
    origin: Run  # the run that it takes its programs from, or the first of those that it pools
    recipe: Recipe


def derive(
    workspace: Workspace,
    name: str | None,
    sources: Sequence[Stored],
    values: dict[str, Any],
    warn: Warn = warn_in_python,
) -> Run | Study:
    """Return a new run or study with these programs. A setting not given stays as it was."""
    runs = [source for source in sources if isinstance(source, Run)]
    if len(sources) > 1:
        can_pool = len(runs) == len(sources) and Pooling.among(values).bands > 0
        if not can_pool:
            raise GpgmError(
                "Several runs can only be pooled into --bands. "
                "To compare them, group them in a study."
            )

    first = sources[0]
    if isinstance(first, Sampling):
        return windows_of(workspace, name, first, values, warn)
    warn_of_unused(values, keys(Windows), "only a sampling is cut into windows", warn)
    if isinstance(first, Study):
        return _derive_study(workspace, name, first, values, warn)
    recipe = _derived_recipe(runs, values)
    _warn_of_idle(runs, [recipe], values, warn)
    fill = partial(_fill, first, recipe)
    return create_run(workspace, name, _default_name(first, values), recipe, fill)


def _warn_of_idle(
    origins: Sequence[Run], recipes: Sequence[Recipe], values: dict[str, Any], warn: Warn
) -> None:
    warn_of_idle(recipes, values, warn)
    populations = (run.population(each) for run in origins for each in run.generations)
    warn_of_lacking(populations, values, warn)


def _derive_study(
    workspace: Workspace, name: str | None, source: Study, values: dict[str, Any], warn: Warn
) -> Study:
    """Analyse each run again or, for bands, pool each treatment's runs into one."""
    if not source.is_finished():
        raise GpgmError(f"Study {excerpt(source.name)} is not finished. Let it finish first.")
    if Pooling.among(values).bands:
        members = _member_for_each_treatment(source, values)
    else:
        members = _member_for_each_run(source, values)
    origins = [slot.run for slot in source.slots() if slot.run]
    _warn_of_idle(origins, [member.recipe for member in members], values, warn)

    def is_same(stored: Stored | None) -> bool:
        if not isinstance(stored, Study):
            return False
        recipes = [slot.run.manifest.recipe if slot.run else None for slot in stored.slots()]
        return recipes == [member.recipe for member in members]

    default_name = _default_name(source, values)
    name = workspace.free_name(default_name, is_same) if name is None else check_name(name)
    if is_same(workspace.find_any(name)):
        return workspace.study(name)
    workspace.require_free(name)
    return _create_study(workspace, name, members, values)


def _member_for_each_run(study: Study, values: dict[str, Any]) -> list[_Member]:
    members = []
    for slot in study.slots():
        if slot.run:
            recipe = _derived_recipe([slot.run], values)
            members.append(_Member(slot.treatment, slot.seed, slot.run, recipe))
    return members


def _member_for_each_treatment(study: Study, values: dict[str, Any]) -> list[_Member]:
    """All the study's runs set the bands together, so a band means the same in each treatment."""
    runs_by_treatment: dict[str, list[Run]] = {}
    run_ids = []
    for slot in study.slots():
        if slot.run:
            runs_by_treatment.setdefault(slot.treatment, []).append(slot.run)
            run_ids.append(slot.run.id)

    members = []
    for treatment, runs in runs_by_treatment.items():
        recipe = _derived_recipe(runs, values, cut_by=tuple(run_ids))
        members.append(_Member(treatment, seed=0, origin=runs[0], recipe=recipe))
    return members


def _create_study(
    workspace: Workspace, name: str, members: list[_Member], values: dict[str, Any]
) -> Study:
    """Create the runs and the study that groups them. If anything fails, none of it stays."""
    study = workspace.new(Study, name)
    created: list[Stored] = [study]
    groups: dict[str, tuple[str, ...]] = {}
    try:
        for member in members:
            run = create_run(
                workspace,
                name=None,
                default_name=_default_name(member.origin, values),
                recipe=member.recipe,
                fill=partial(_fill, member.origin, member.recipe),
                member=Membership(study=study.id, treatment=member.treatment, seed=member.seed),
            )
            created.append(run)
            earlier_ids = groups.get(member.treatment, ())
            groups[member.treatment] = (*earlier_ids, run.id)
        workspace.claim(study, StudyManifest(name=name, groups=groups))
    except BaseException:
        for stored in created:
            if stored.folder.exists():
                workspace.delete(stored)
        raise
    return study


def _fill(origin: Run, recipe: Recipe, draft: Run) -> None:
    """Give a draft its origin's table, an outline and, unless it is in bands, the populations."""
    source = recipe.source
    assert isinstance(source, Derived)
    columns = origin.data() if source.problem else None
    if columns:
        save_data(draft.folder, columns)

    changes: dict[str, Any] = {"higher_is_better": source.higher_is_better}
    if source.bands:  # the worker pools the populations, and then settles the outline
        changes["generations"] = tuple(range(1, source.bands + 1))
        changes["unit"] = "band"
        changes["steps"] = ()
    else:
        for generation in origin.generations:
            draft.share_population(generation, origin)
        changes["generations"] = origin.generations
        changes["prototype"] = _prototype(origin, draft, recipe, source.higher_is_better)
    draft.save_outline(origin.outline.model_copy(update=changes), final=not source.bands)


def _prototype(origin: Run, draft: Run, recipe: Recipe, higher_is_better: bool) -> Prototype:
    """Keep the origin's prototype tree if at most its fitness node changes, or else fit one."""
    classes = recipe.alignment.fitness_classes
    aligned_before = origin.manifest.recipe.alignment.model_copy(
        update={"fitness_classes": classes}
    )
    if not origin.settled or aligned_before != recipe.alignment:
        return fitted_outline(draft, origin.generations, recipe, higher_is_better).prototype

    prototype = origin.prototype.with_fitness(classes, higher_is_better)
    first_population = origin.population(origin.generations[0])
    require_room(prototype, len(first_population), recipe)
    return prototype


def _derived_recipe(
    runs: Sequence[Run], values: dict[str, Any], cut_by: tuple[str, ...] = ()
) -> Recipe:
    """Return the first run's recipe, with the settings given and these runs as its source."""
    for run in runs:
        _require_all_programs(run)
    source = _derived_source(runs, values, cut_by)

    before = runs[0].manifest.recipe
    inherited = before.values() | {"seed": before.learning_seed}
    given = {key: value for key, value in values.items() if value is not None}
    if "best" in given or "worst" in given:  # a new share replaces the old one, of either end
        inherited |= {"best": 1, "worst": 1}
    recipe = recipe_of(source, inherited | given)

    takes_a_share = recipe.focus.best < 1 or recipe.focus.worst < 1
    if source.bands or recipe.alignment.fitness_classes or takes_a_share:
        _require_fitness(runs[0], throughout=takes_a_share and not source.bands)
    return recipe


def _derived_source(
    runs: Sequence[Run], values: dict[str, Any], cut_by: tuple[str, ...]
) -> Derived:
    """New programs can be given their fitness only if all the runs had one problem and table."""
    higher_is_better = _higher_is_better(runs, Reading.among(values).better)
    sources = [run.manifest.recipe.source for run in runs]
    problems = {source.fitness_problem for source in sources}
    tables = {source.fitness_data for source in sources}
    all_alike = len(problems) == 1 and len(tables) == 1
    return Derived(
        run=runs[0].name,
        origins=tuple(run.id for run in runs),
        higher_is_better=higher_is_better,
        bands=Pooling.among(values).bands,
        cut_by=cut_by,
        problem=sources[0].fitness_problem if all_alike else None,
        data=sources[0].fitness_data if all_alike else None,
    )


def _higher_is_better(runs: Sequence[Run], better: str) -> bool:
    if better != "auto":
        return better == "higher"
    directions = {run.outline.higher_is_better for run in runs}
    if len(directions) > 1:
        raise GpgmError(
            "Higher fitness is better in some of these runs, and lower in others. "
            "Choose with --better."
        )
    return directions.pop()


def _require_all_programs(run: Run) -> None:
    if run.is_recording() or not all(map(run.has_population, run.generations)):
        raise GpgmError(
            f"Run {excerpt(run.name)} does not have all its programs yet. Let it finish first."
        )


def _require_fitness(run: Run, throughout: bool) -> None:
    """Refuse a run that lacks fitness in its last generation or, if ``throughout``, in any."""
    doubtful = _generations_in_doubt(run)
    last = run.generations[-1]
    if last in doubtful and not run.population(last).has_fitness:
        raise GpgmError(f"Run {excerpt(run.name)} has no fitness, which this view needs.")
    if throughout:
        require_fitness_throughout(run, doubtful)


def _generations_in_doubt(run: Run) -> Sequence[int]:
    """Return those that may lack fitness. A study has too many populations to read them all."""
    if run.is_bred_here:
        return ()
    if not run.is_finished():
        return run.generations
    try:
        best = digests.column(run, "best_fitness")
    except DamagedError:  # its programs can still be analysed again
        return run.generations
    return [number for number, value in zip(run.generations, best, strict=True) if np.isnan(value)]


def _default_name(origin: Run | Study, values: dict[str, Any]) -> str:
    """Return the origin's name with a suffix that says what is new, such as ``first-best10``."""
    focus = Focus.among(values)
    parts = []
    if focus.distinct:
        parts.append("distinct")
    if focus.best < 1:
        parts.append(f"best{100 * focus.best:.3g}")
    if focus.worst < 1:
        parts.append(f"worst{100 * focus.worst:.3g}")
    if Pooling.among(values).bands:
        parts.append("bands")
    if int(values.get("fitness_classes") or 0):
        parts.append("fitness")
    suffix = "-".join(parts) or "again"
    return f"{origin.name[:_ORIGIN_LETTERS]}-{suffix}"
