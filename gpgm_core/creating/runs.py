"""Creating runs. Asking again with the same name and settings returns the run that exists."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock

from gpgm_core.creating.outlines import fitted_outline, planned_outline, require_room
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.folders import digest_of
from gpgm_core.readers.programs import open_dump
from gpgm_core.readers.tables import read_numbers
from gpgm_core.settings import Alignment, Evolution, Focus, Learning, Reading
from gpgm_core.trees.alphabet import fitted_alphabet
from gpgm_core.trees.population import Population
from gpgm_core.trees.positions import full_prototype
from gpgm_core.trees.signatures import with_signatures
from gpgm_core.workspace.data import described, load_data, save_data
from gpgm_core.workspace.manifest import (
    Evolved,
    Imported,
    Membership,
    Outline,
    Recipe,
    RunManifest,
    Source,
)
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace, check_name
from gpgm_core.workspace.study import Study


def create_evolved(
    workspace: Workspace, name: str | None, values: dict[str, Any], table: Path | None = None
) -> Run:
    """Create a GP run from a user's settings, of any group, and perhaps their table. Nothing is computed yet."""
    recipe, columns = evolved_recipe(values, table)
    settings = Evolution.among(values)
    problem = table.stem[:60] if table else settings.problem
    default = f"{problem}-" * (problem != "pagie-2d") + f"{settings.treatment}-seed{settings.seed}"
    return create_run(workspace, name, default, recipe, partial(_plan, recipe, columns))


def create_member(study: Study, treatment: str, seed: int) -> Run:
    """Create one of the runs that a study breeds."""
    shared = study.manifest.treatments[treatment]
    assert isinstance(shared.source, Evolved)
    source = shared.source.model_copy(
        update={"settings": shared.source.settings.model_copy(update={"seed": seed})}
    )
    recipe = shared.model_copy(update={"source": source, "learning_seed": seed})
    fill = partial(_plan, recipe, load_data(study.folder) if source.data else None)
    default = f"{study.name[:30]}-{treatment[:45]}-seed{seed}"
    return create_run(
        Workspace.of(study),
        None,
        default,
        recipe,
        fill,
        Membership(study=study.id, treatment=treatment, seed=seed),
    )


def evolved_recipe(
    values: dict[str, Any], table: Path | None
) -> tuple[Recipe, dict[str, np.ndarray] | None]:
    columns, data = None, None
    if table:
        if values.get("problem"):
            raise GpgmError("Choose a problem or give data, not both.")
        columns = read_numbers(table, values.get("target"), Reading.among(values).decimal)
        data = described(table.name, columns)
    elif values.get("target"):
        raise GpgmError("A target is a column of your data, so give --data too.")
    return recipe_of(Evolved(settings=Evolution.among(values), data=data), values), columns


def _plan(recipe: Recipe, columns: dict[str, np.ndarray] | None, draft: Run) -> None:
    if columns:
        save_data(draft.folder, columns)
    draft.save_outline(*planned_outline(recipe, columns))


def create_imported(
    workspace: Workspace,
    name: str | None,
    paths: Sequence[Path],
    values: dict[str, Any],
    report: Callable[[int, int], object] = lambda *_: None,
) -> Run:
    """Store the populations in a user's files as a run, whole or not at all. No network is learned yet.

    ``report`` gets the generations stored, and their total.
    """
    reading = Reading.among(values)
    recipe = recipe_of(
        Imported(
            files=tuple(path.name for path in paths), digest=digest_of(paths), reading=reading
        ),
        values,
    )

    def fill(draft: Run) -> None:
        generations: list[int] = []
        with open_dump(paths, reading) as dump:
            if dump.notes.best_only:
                raise GpgmError(dump.notes.best_only)
            for generation, population, _ in dump.populations():
                draft.save_population(generation, population)
                generations.append(generation)
                report(len(generations), len(dump.sizes))
            skipped = [
                f"{number:,} rows were skipped: {why}."
                for why, number in dump.notes.losses().items()
            ]
            outline = fitted_outline(draft, generations, recipe, dump.better()[0] == "higher")
            draft.save_outline(
                outline.model_copy(update={"warnings": (*dump.notes.warnings, *skipped)})
            )

    return create_run(
        workspace,
        name,
        Path(paths[0].resolve().name.removesuffix(".gz")).stem[:90] or "run",
        recipe,
        fill,
    )


def create_recorded(
    workspace: Workspace, name: str, recipe: Recipe, first: Population, higher_is_better: bool
) -> tuple[Run, BaseFileLock]:
    """Create a run from its first generation, and return the lock that marks it as still being recorded."""

    def fill(draft: Run) -> None:
        draft.save_population(0, first)
        alphabet = fitted_alphabet([first], recipe.alignment, open_ended=True)
        prototype = full_prototype(alphabet, recipe.alignment.positions, recipe.alignment.positions)
        prototype = with_signatures(prototype, [first])
        require_room(prototype, len(first), recipe)
        draft.save_outline(
            Outline(generations=(), prototype=prototype, higher_is_better=higher_is_better),
            final=False,
        )

    run = create_run(workspace, None, name, recipe, fill)
    (lock := run.recording_lock()).acquire()
    return run, lock


def recipe_of(source: Source, values: dict[str, Any]) -> Recipe:
    seed = Evolution.of(seed=values.get("seed")).seed
    return Recipe(
        source=source,
        alignment=Alignment.among(values),
        focus=Focus.among(values),
        learning=Learning.among(values),
        learning_seed=seed,
    )


def create_run(
    workspace: Workspace,
    name: str | None,
    default: str,
    recipe: Recipe,
    fill: Callable[[Run], None],
    member: Membership | None = None,
) -> Run:
    """``fill`` stores what the source has at the outset in a draft, with its outline."""
    if unnamed := name is None:
        name = workspace.free_name(
            default,
            lambda run: (
                isinstance(run, Run)
                and (run.manifest.recipe, run.manifest.member) == (recipe, member)
            ),
        )
    name = check_name(str(name))
    run = workspace.find(name)
    if run is None:
        workspace.require_free(name, but=Run)
        with workspace.draft() as draft:
            fill(draft)
            run = workspace.publish(draft, RunManifest(name=name, recipe=recipe, member=member))
    if difference := next(differences(run.manifest.recipe.model_dump(), recipe.model_dump()), None):
        if unnamed:  # another process took the name meanwhile
            return create_run(workspace, None, default, recipe, fill, member)
        advice = "Choose another name, or finish it with gpgm resume."
        raise GpgmError(f"A run called {excerpt(name)} exists, with {difference}. {advice}")
    return run


def differences(stored: dict[str, Any], asked: dict[str, Any]) -> Iterator[str]:
    """Put the ways in which stored settings differ from those asked for into words."""
    for key, value in stored.items():
        if isinstance(value, dict):
            yield from differences(value, asked.get(key) or {})
        elif key not in ("file", "files") and value != asked.get(key):
            other = key in ("kind", "digest", "origins", "origin", "data", "token")
            yield (
                "other programs or data"
                if other
                else f"{key.replace('_', ' ')} {value}, not {asked.get(key)}"
            )
