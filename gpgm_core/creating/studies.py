"""Creating a study from a user's request. Asking again with the same name extends the study."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gpgm_core.creating import treatments
from gpgm_core.creating.estimates import estimate, require_disk
from gpgm_core.creating.groups import matching_ids
from gpgm_core.creating.mismatches import mismatches
from gpgm_core.creating.recipes import evolved_recipe
from gpgm_core.creating.unused import warn_of_idle
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import (
    MAX_RUNS,
    NUMERIC_TABLE_KEYS,
    PAPER_TREATMENTS,
    SEED_COUNT,
    Evolution,
    Repeats,
    Warn,
    warn_in_python,
    warn_of_unused,
)
from gpgm_core.workspace.data import DataColumns, save_data
from gpgm_core.workspace.manifest import Recipe
from gpgm_core.workspace.store import Stored, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest


class CheckedStudy(NamedTuple):
    """A request that has been checked, and is ready to be stored."""

    manifest: StudyManifest
    existing: Study | None  # the study that it extends
    columns: DataColumns | None  # the user's table that its runs fit


def check_study(
    workspace: Workspace, request: StudyRequest, warn: Warn = warn_in_python
) -> CheckedStudy:
    """Check a whole request, and return the study that it would make. Nothing is stored."""
    settings = treatments.common_settings(request)
    name = None
    existing = None
    if request.name is not None:
        name = check_name(str(request.name))
        workspace.require_free(name, but=Study)
        existing = workspace.find_study(name)

    groups = _extended_groups(workspace, request, existing)
    recipes, columns = treatments.recipes_of(request, settings, existing, warn)
    if name is None:
        name = _default_name(workspace, recipes, groups)
        existing = workspace.find_study(name)

    before = existing.manifest if existing else StudyManifest(name=name)
    manifest = _with_treatments(before, recipes)
    manifest = _with_seeds(manifest, request.runs, settings)
    manifest = manifest.model_copy(update={"groups": before.groups | groups})

    _require_one_unit(workspace, manifest)
    _refuse_overlaps(manifest)
    _refuse_too_many(manifest)
    _require_one_table(manifest.treatments.values())

    warn_of_idle(recipes.values(), settings, warn)
    overridden = treatments.overridden(request)
    warn_of_unused(settings, overridden, "every treatment has its own value for it", warn)
    if "data" not in settings:
        warn_of_unused(settings, NUMERIC_TABLE_KEYS, "no table is read", warn)
    if not manifest.treatments:
        because = "the study only groups stored runs"
        warn_of_unused(settings | {"runs": request.runs}, ["runs", *settings], because, warn)
    return CheckedStudy(manifest, existing, columns)


def create_study(workspace: Workspace, checked: CheckedStudy) -> Study:
    """Store a study's manifest. Its runs are created as the study comes to them."""
    cost = estimate(checked.manifest, checked.existing)
    require_disk(workspace, cost.disk_bytes)
    study = checked.existing or workspace.new(Study, checked.manifest.name)
    if checked.columns:
        save_data(study.folder, checked.columns)
    if checked.existing:
        study.save(checked.manifest)
    else:
        workspace.claim(study, checked.manifest)
    return study.now()


def _extended_groups(
    workspace: Workspace, request: StudyRequest, existing: Study | None
) -> dict[str, tuple[str, ...]]:
    """Return the runs of each group that is asked for. A group keeps those that it has already."""
    earlier = existing.manifest.groups if existing else {}
    groups = {}
    for given_label, patterns in request.groups.items():
        label = check_name(given_label)
        groups[label] = matching_ids(workspace, patterns, earlier.get(label, ()))
    return groups


def _default_name(
    workspace: Workspace, recipes: dict[str, Recipe], groups: dict[str, tuple[str, ...]]
) -> str:
    """Return the name of the study that has these treatments and groups, or else a new name."""

    def is_same(stored: Stored) -> bool:
        if not isinstance(stored, Study):
            return False
        return stored.manifest.treatments == recipes and stored.manifest.groups == groups

    is_the_paper = not groups and recipes == _paper_recipes()
    return workspace.free_name("paper" if is_the_paper else "study", is_same)


def _paper_recipes() -> dict[str, Recipe]:
    recipes = {}
    for treatment in PAPER_TREATMENTS:
        recipe, _ = evolved_recipe({"treatment": treatment}, None)
        recipes[treatment] = recipe
    return recipes


def _with_treatments(manifest: StudyManifest, recipes: dict[str, Recipe]) -> StudyManifest:
    """Add the treatments that are new. One that the study has already must be asked for alike."""
    merged = dict(manifest.treatments)
    for label, recipe in recipes.items():
        if label not in merged:
            merged[label] = recipe
        elif mismatch := _first_mismatch(merged[label], recipe):
            raise GpgmError(
                f"A study called {excerpt(manifest.name)} exists, "
                f"and its {excerpt(label)} has {mismatch}. "
                "To add seeds, give only --name and --runs. Otherwise choose another name."
            )
    return manifest.model_copy(update={"treatments": merged})


def _first_mismatch(stored: Recipe, asked: Recipe) -> str | None:
    stored_fields = stored.model_dump()
    asked_fields = asked.model_dump()
    if asked.source.fitness_data is None:  # the study has its table, so it need not be given again
        asked_fields["source"]["data"] = stored_fields["source"]["data"]
    return next(mismatches(stored_fields, asked_fields), None)


def _with_seeds(manifest: StudyManifest, runs: Any, settings: dict[str, Any]) -> StudyManifest:
    """Add ``runs`` seeds in a row, which start at the seed given or else at the study's first."""
    if not manifest.treatments:
        return manifest
    asks_for_seeds = runs is not None or "seed" in settings
    if manifest.seeds and not asks_for_seeds:
        return manifest

    lowest = min(manifest.seeds, default=0)
    first = Evolution.of(seed=settings.get("seed", lowest)).seed
    count = Repeats.of(runs=runs).runs
    stop = min(first + count, SEED_COUNT)
    seeds = set(manifest.seeds) | set(range(first, stop))
    return manifest.model_copy(update={"seeds": tuple(sorted(seeds))})


def _require_one_unit(workspace: Workspace, manifest: StudyManifest) -> None:
    """Refuse a study whose runs do not all count the same thing, such as generations."""
    grouped_ids = set(manifest.grouped)
    units = {run.outline.unit for run in workspace.runs() if run.id in grouped_ids}
    if manifest.treatments:
        units.add("generation")
    if len(units) > 1:
        raise GpgmError(
            "Runs over generations cannot be compared with runs over fitness bands or windows."
        )


def _refuse_overlaps(manifest: StudyManifest) -> None:
    """Refuse a label or a run that appears twice."""
    shared_labels = set(manifest.treatments) & set(manifest.groups)
    if shared_labels:
        raise GpgmError(f"{excerpt(min(shared_labels))} is both a treatment and a group.")
    if len(manifest.grouped) > len(set(manifest.grouped)):
        raise GpgmError("A run may be in only one of a study's groups.")


def _refuse_too_many(manifest: StudyManifest) -> None:
    label_count = len(manifest.treatments) + len(manifest.groups)
    bred_count = len(manifest.treatments) * len(manifest.seeds)
    if label_count > treatments.MAX_TREATMENTS or bred_count > MAX_RUNS:
        raise GpgmError(
            f"A study may have {treatments.MAX_TREATMENTS} treatments and {MAX_RUNS:,} runs."
        )


def _require_one_table(recipes: Iterable[Recipe]) -> None:
    tables = {recipe.source.fitness_data for recipe in recipes}
    tables.discard(None)
    if len(tables) > 1:
        raise GpgmError("A study's treatments should all fit the same table.")
