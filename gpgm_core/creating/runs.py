"""Creating runs. Asking again with the same name and settings returns the run that exists."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from gpgm_core.creating.kept import check_kept_names
from gpgm_core.creating.mismatches import mismatches, warn_if_read_otherwise
from gpgm_core.creating.outlines import evolved_outline, fitted_outline, recorded_outline
from gpgm_core.creating.recipes import evolved_recipe, recipe_of
from gpgm_core.creating.unused import warn_of_idle, warn_of_lacking
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.applicable import applicable
from gpgm_core.readers.column_names import is_none
from gpgm_core.readers.folders import digest_of
from gpgm_core.readers.programs import open_dump
from gpgm_core.settings import (
    DEFAULT_PROBLEM,
    NUMERIC_TABLE_KEYS,
    Evolution,
    Reading,
    Warn,
    warn_in_python,
    warn_of_unused,
)
from gpgm_core.trees.population import Population
from gpgm_core.workspace.data import DataColumns, load_data, save_data
from gpgm_core.workspace.manifest import Evolved, Imported, Membership, Recipe, RunManifest
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace, check_name
from gpgm_core.workspace.study import Study

# How many letters of each part a default name keeps, so that the whole is never too long.
TABLE_LETTERS = 60
_IMPORTED_FILE_LETTERS = 90
_STUDY_LETTERS = 30
_TREATMENT_LETTERS = 45


def create_run(
    workspace: Workspace,
    name: str | None,
    default_name: str,
    recipe: Recipe,
    fill: Callable[[Run], None],
    member: Membership | None = None,
) -> Run:
    """Return the run with this name and recipe, and create it if it does not exist.

    Args:
        default_name: What the run is called if ``name`` is None. It gets a number after it if
            something else has that name.
        fill: Stores the outline, and whatever the source has at the outset, in a draft run.
        member: The run's place in the study that makes it.
    """

    def is_same(stored: Stored) -> bool:
        if not isinstance(stored, Run):
            return False
        return stored.manifest.recipe == recipe and stored.manifest.member == member

    chosen_name = workspace.free_name(default_name, is_same) if name is None else str(name)
    chosen_name = check_name(chosen_name)
    run = workspace.require_free(chosen_name, but=Run)
    if run is None:
        with workspace.draft() as draft:
            fill(draft)
            manifest = RunManifest(name=chosen_name, recipe=recipe, member=member)
            run = workspace.publish(draft, manifest)

    mismatch = next(mismatches(run.manifest.recipe.model_dump(), recipe.model_dump()), None)
    if mismatch is None:
        return run
    if name is None:  # another process took the free name meanwhile
        return create_run(workspace, None, default_name, recipe, fill, member)
    raise GpgmError(
        f"A run called {excerpt(chosen_name)} exists, with {mismatch}. "
        "Choose another name, or finish it with gpgm resume."
    )


def create_evolved(
    workspace: Workspace,
    name: str | None,
    values: dict[str, Any],
    table: Path | None = None,
    warn: Warn = warn_in_python,
    note: Warn | None = None,
) -> Run:
    """Create a GP run from a user's settings, and perhaps their table. Nothing is computed yet.

    ``note`` is told how the table was read. By default ``warn`` is.
    """
    recipe, columns = evolved_recipe(values, table, note or warn, warn)
    warn_of_idle([recipe], values, warn, columns)
    if not table:
        warn_of_unused(values, NUMERIC_TABLE_KEYS, "no table is read", warn)

    settings = Evolution.among(values)
    subject = table.stem[:TABLE_LETTERS] if table else settings.problem
    default_name = f"{settings.treatment}-seed{settings.seed}"
    if settings.drift:
        default_name = f"{settings.treatment}-drift-seed{settings.seed}"
    if subject != DEFAULT_PROBLEM:
        default_name = f"{subject}-{default_name}"
    namesake = workspace.find_any(default_name) if table and not name else None
    if isinstance(namesake, Run):
        warn_if_read_otherwise(namesake.name, namesake.manifest.recipe, recipe, note or warn)
    return create_bred(workspace, name, default_name, recipe, columns)


def create_bred(
    workspace: Workspace,
    name: str | None,
    default_name: str,
    recipe: Recipe,
    columns: DataColumns | None,
    member: Membership | None = None,
) -> Run:
    """Create a GP run from its recipe, and the table that it fits if there is one."""

    def fill(draft: Run) -> None:
        if columns:
            save_data(draft.folder, columns)
        outline, final = evolved_outline(recipe, columns)
        draft.save_outline(outline, final)

    return create_run(workspace, name, default_name, recipe, fill, member)


def create_member(study: Study, treatment: str, seed: int) -> Run:
    """Create one of the runs that a study breeds."""
    shared = study.manifest.treatments[treatment]
    assert isinstance(shared.source, Evolved)
    settings = shared.source.settings.model_copy(update={"seed": seed})
    source = shared.source.model_copy(update={"settings": settings})
    recipe = shared.model_copy(update={"source": source, "learning_seed": seed})

    columns = load_data(study.folder) if source.data else None
    default_name = f"{study.name[:_STUDY_LETTERS]}-{treatment[:_TREATMENT_LETTERS]}-seed{seed}"
    member = Membership(study=study.id, treatment=treatment, seed=seed)
    return create_bred(Workspace.of(study), None, default_name, recipe, columns, member)


def create_imported(
    workspace: Workspace,
    name: str | None,
    paths: Sequence[Path],
    values: dict[str, Any],
    report: Callable[[int, int], object] = lambda *_: None,
    warn: Warn = warn_in_python,
) -> Run:
    """Store the populations in a user's files as a run, whole or not at all.

    No network is learned yet. ``report`` gets the number of generations stored, and their total.
    """
    asked = Reading.among(values)
    check_kept_names(asked.kept_columns)
    reading = applicable(paths, asked, warn)
    file_names = tuple(path.name for path in paths)
    source = Imported(files=file_names, digest=digest_of(paths), reading=reading)
    recipe = recipe_of(source, values)
    warn_of_idle([recipe], values, warn)

    # A stored run may list settings that had no effect. The same command still resumes it.
    existing = workspace.find(name) if name else None
    as_asked = recipe_of(source.model_copy(update={"reading": asked}), values)
    if existing and existing.manifest.recipe == as_asked:
        return existing

    # A stored run may have pooled its file's runs without being asked to.
    unzipped_name = paths[0].resolve().name.removesuffix(".gz")
    default_name = Path(unzipped_name).stem[:_IMPORTED_FILE_LETTERS] or "run"
    if is_none(asked.run_column) and asked.run is None:
        namesake = existing if name else workspace.find_any(default_name)
        for stored in (asked, reading):
            unasked = stored.model_copy(update={"run_column": None})
            pooled = recipe_of(source.model_copy(update={"reading": unasked}), values)
            if isinstance(namesake, Run) and namesake.manifest.recipe == pooled:
                why = "the stored run already holds every run in its files"
                warn_of_unused(values, ["run_column"], why, warn)
                return namesake

    def fill(draft: Run) -> None:
        generations: list[int] = []
        with open_dump(paths, reading) as dump:
            if dump.notes.best_only:
                raise GpgmError(dump.notes.best_only)
            for generation, population, _ in dump.populations():
                draft.save_population(generation, population)
                generations.append(generation)
                report(len(generations), len(dump.sizes))

            warn_of_lacking(map(draft.population, generations), values, warn)
            if recipe.focus.best < 1 or recipe.focus.worst < 1:
                require_fitness_throughout(draft, generations)
            losses = dump.notes.losses()
            skipped = [f"{rows:,} rows were skipped: {why}." for why, rows in losses.items()]
            better, _ = dump.better()
            outline = fitted_outline(draft, generations, recipe, better == "higher")
            warnings = (*dump.notes.warnings, *skipped)
            draft.save_outline(outline.model_copy(update={"warnings": warnings}))

    return create_run(workspace, name, default_name, recipe, fill)


def require_fitness_throughout(run: Run, generations: Sequence[int]) -> None:
    """Refuse to take a best or worst share if any generation has no fitness to rank by."""
    for generation in generations:
        if not run.population(generation).has_fitness:
            raise GpgmError(
                f"Generation {generation} has no fitness, so it has no best or worst share."
            )


def create_recorded(
    workspace: Workspace,
    name: str,
    recipe: Recipe,
    first: Population,
    higher_is_better: bool,
    generation: int = 0,
) -> tuple[Run, BaseFileLock]:
    """Create a run from its first generation.

    Return it with its recording lock, which is held. The run counts as still being recorded until
    the caller releases that.
    """

    def fill(draft: Run) -> None:
        draft.save_population(generation, first)
        draft.save_outline(recorded_outline(first, recipe, higher_is_better), final=False)

    run = create_run(workspace, None, name, recipe, fill)
    lock = run.recording_lock()
    lock.acquire()
    return run, lock
