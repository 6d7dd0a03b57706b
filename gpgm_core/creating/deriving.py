"""Analysing stored programs again: with other settings, in part, or pooled into fitness bands."""

from collections.abc import Sequence
from typing import Any

from gpgm_core.creating.outlines import fitted_outline, require_room
from gpgm_core.creating.runs import create_run, recipe_of
from gpgm_core.creating.windows import windows_of
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.settings import Focus, Pooling, Reading
from gpgm_core.workspace.data import save_data
from gpgm_core.workspace.manifest import Derived, Membership, Recipe
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import MAX_NAME, Stored, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest


def derive(
    workspace: Workspace, name: str | None, sources: Sequence[Stored], values: dict[str, Any]
) -> Run | Study:
    """Return a new run or study with these programs. A setting that is not given stays as it was."""
    runs = [source for source in sources if isinstance(source, Run)]
    if len(sources) > 1 and (len(runs) < len(sources) or not Pooling.among(values).bands):
        raise GpgmError(
            "Several runs can only be pooled into --bands. To compare them, group them in a study."
        )
    if isinstance(sources[0], Sampling):
        return windows_of(workspace, name, sources[0], values)
    if isinstance(sources[0], Study):
        return _derive_study(workspace, name, sources[0], values)
    return _derive_run(workspace, name, runs, values)


def _derive_study(
    workspace: Workspace, name: str | None, source: Study, values: dict[str, Any]
) -> Study:
    """Each run is analysed again or, for bands, each treatment's runs are pooled into one."""
    if not source.is_finished():
        raise GpgmError(f"Study {excerpt(source.name)} is not finished. Let it finish first.")
    slots = [(treatment, seed, run) for treatment, seed, run in source.slots() if run]
    parts = [(treatment, seed, [run]) for treatment, seed, run in slots]
    if Pooling.among(values).bands:  # all are cut alike, so that a band means the same in each
        parts = [
            (label, 0, [run for each, _, run in slots if each == label])
            for label in dict.fromkeys(slot[0] for slot in slots)
        ]
        values = values | {"cut_by": tuple(run.id for *_, run in slots)}
    recipes = [_recipe(runs, values) for *_, runs in parts]

    def is_same(other: Stored | None) -> bool:
        return (
            isinstance(other, Study)
            and [run and run.manifest.recipe for *_, run in other.slots()] == recipes
        )

    stem = f"{source.name[: MAX_NAME - 40]}-{_suffix(values)}"
    name = workspace.free_name(stem, is_same) if name is None else check_name(name)
    if is_same(workspace.find_any(name)):
        return workspace.study(name)
    workspace.require_free(name)
    study = Study(workspace.new_folder("studies", name))
    groups: dict[str, list[str]] = {}
    try:
        for treatment, seed, runs in parts:
            member = Membership(study=study.id, treatment=treatment, seed=seed)
            groups.setdefault(treatment, []).append(
                _derive_run(workspace, None, runs, values, member).id
            )
        design = StudyManifest(
            name=name, groups={label: tuple(ids) for label, ids in groups.items()}
        )
        workspace.claim(study.folder / "study.json", design)
    except BaseException:
        for made in [
            study.folder,
            *(workspace.root / "runs" / run for ids in groups.values() for run in ids),
        ]:
            if made.exists():
                workspace.delete(Run(made))
        raise
    return study


def _derive_run(
    workspace: Workspace,
    name: str | None,
    runs: Sequence[Run],
    values: dict[str, Any],
    member: Membership | None = None,
) -> Run:
    run, recipe = runs[0], _recipe(runs, values)
    source, before, outline = recipe.source, run.manifest.recipe, run.outline
    assert isinstance(source, Derived)

    def fill(draft: Run) -> None:
        if source.problem and (columns := run.data()):
            save_data(draft.folder, columns)
        if source.bands:  # the worker pools them
            changes = {
                "generations": tuple(range(1, source.bands + 1)),
                "higher_is_better": source.higher_is_better,
            }
            draft.save_outline(
                outline.model_copy(update=changes | {"unit": "band", "steps": ()}), final=False
            )
            return
        for generation in run.generations:
            draft.share_population(generation, run)
        same = (
            recipe.alignment.model_copy(
                update={"fitness_classes": before.alignment.fitness_classes}
            )
            == before.alignment
        )
        prototype = outline.prototype.with_fitness(
            recipe.alignment.fitness_classes, source.higher_is_better
        )
        if run.settled and same:
            require_room(prototype, len(run.population(run.generations[0])), recipe)
        else:
            prototype = fitted_outline(
                draft, run.generations, recipe, source.higher_is_better
            ).prototype
        changes = {
            "generations": run.generations,
            "prototype": prototype,
            "higher_is_better": source.higher_is_better,
        }
        draft.save_outline(outline.model_copy(update=changes))

    return create_run(
        workspace, name, f"{run.name[: MAX_NAME - 40]}-{_suffix(values)}", recipe, fill, member
    )


def _recipe(runs: Sequence[Run], values: dict[str, Any]) -> Recipe:
    for run in runs:
        if run.is_recording() or not all(map(run.has_population, run.generations)):
            raise GpgmError(
                f"Run {excerpt(run.name)} does not have all its programs yet. Let it finish first."
            )
    before, better = runs[0].manifest.recipe, Reading.among(values).better
    if better == "auto" and len({run.outline.higher_is_better for run in runs}) > 1:
        raise GpgmError(
            "Higher fitness is better in some of these runs, and lower in others. Choose with --better."
        )
    sources = [run.manifest.recipe.source for run in runs]
    problems = {(source.fitness_problem, source.fitness_data) for source in sources}
    problem, data = problems.pop() if len(problems) == 1 else (None, None)
    source = Derived(
        run=runs[0].name,
        origins=tuple(run.id for run in runs),
        higher_is_better=runs[0].outline.higher_is_better
        if better == "auto"
        else better == "higher",
        bands=Pooling.among(values).bands,
        cut_by=values.get("cut_by", ()),
        problem=problem,
        data=data,
    )
    given = {key: value for key, value in values.items() if value is not None}
    stored = before.values() | {"seed": before.learning_seed}
    recipe = recipe_of(
        source, stored | ({"best": 1, "worst": 1} if {"best", "worst"} & set(given) else {}) | given
    )
    by_fitness = (
        source.bands
        or recipe.alignment.fitness_classes
        or min(recipe.focus.best, recipe.focus.worst) < 1
    )
    if by_fitness and not runs[0].population(runs[0].generations[-1]).has_fitness:
        raise GpgmError(f"Run {excerpt(runs[0].name)} has no fitness, which this view needs.")
    return recipe


def _suffix(values: dict[str, Any]) -> str:
    focus = Focus.among(values)
    parts = {
        "distinct": focus.distinct,
        f"best{100 * focus.best:.3g}": focus.best < 1,
        f"worst{100 * focus.worst:.3g}": focus.worst < 1,
    }
    parts |= {
        "bands": bool(Pooling.among(values).bands),
        "fitness": bool(int(values.get("fitness_classes") or 0)),
    }
    return "-".join(name for name, chosen in parts.items() if chosen) or "again"
