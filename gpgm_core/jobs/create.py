"""Creating runs. Asking again with the same name and settings returns the run that exists."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.networks.plan import plan, require_memory
from gpgm_core.readers.programs import read_populations
from gpgm_core.settings import Alignment, Evolution, Learning
from gpgm_core.trees.positions import fitted_prototype, full_prototype
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.manifest import Evolved, Imported, Manifest, Recipe
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace, check_name

_BYTES_PER_NODE = 40

Fill = Callable[[Run], tuple[Sequence[int], Prototype]]
"""Stores what a source has at the outset in a draft, and returns the run's generations and prototype tree."""


def create_evolved(workspace: Workspace, name: str | None, values: dict[str, Any]) -> Run:
    """Create a GP run from a user's settings, of any group. Nothing is computed yet."""
    settings = Evolution.among(values)
    recipe = _recipe(Evolved(settings=settings), values, settings.seed)

    def fill(_: Run) -> tuple[Sequence[int], Prototype]:
        prototype = full_prototype(pagie_2d().symbols, settings.max_depth, recipe.alignment.positions)
        plan(len(prototype), settings.population, sum(map(len, prototype.states)), recipe.learning)
        initial = 2 ** min(settings.init_max_depth, settings.max_depth)  # about the mean size, or above it
        require_memory(_BYTES_PER_NODE * settings.population * initial, "the population or the initial depth")
        return range(settings.generations + 1), prototype

    return _create(workspace, name, f"{settings.treatment}-seed{settings.seed}", recipe, fill)


def create_imported(workspace: Workspace, name: str | None, paths: Sequence[Path], values: dict[str, Any]) -> Run:
    """Store the populations in a user's files as a run, whole or not at all. No network is learned yet."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    source = Imported(files=tuple(path.name for path in paths), digest=digest.hexdigest())
    recipe = _recipe(source, values, values.get("seed") or 0)

    def fill(draft: Run) -> tuple[Sequence[int], Prototype]:
        generations, rows = [], 0
        for generation, population in read_populations(paths):
            draft.save_population(generation, population)
            generations.append(generation)
            rows = max(rows, len(population.sizes))
        prototype = fitted_prototype(lambda: map(draft.population, generations), recipe.alignment.positions)
        plan(len(prototype), rows, sum(map(len, prototype.states)), recipe.learning)
        return generations, prototype

    return _create(workspace, name, Path(paths[0].name.removesuffix(".gz")).stem[:90], recipe, fill)


def _recipe(source: Evolved | Imported, values: dict[str, Any], seed: int) -> Recipe:
    return Recipe(source=source, alignment=Alignment.among(values), learning=Learning.among(values), learning_seed=seed)


def _create(workspace: Workspace, name: str | None, default: str, recipe: Recipe, fill: Fill) -> Run:
    if name is None:
        others = {run.name for run in workspace.runs() if run.manifest.recipe != recipe}
        names = (default if copy == 1 else f"{default}-{copy}" for copy in count(1))
        name = next(name for name in names if name not in others)
    name = check_name(name)
    run = workspace.find(name)
    if run is None:
        with workspace.draft() as draft:
            generations, prototype = fill(draft)
            manifest = Manifest(name=name, recipe=recipe, generations=tuple(generations), prototype=prototype)
            run = workspace.publish(draft, manifest)
    if difference := next(_differences(run.manifest.recipe.model_dump(), recipe.model_dump()), None):
        advice = "Repeat its settings to resume it, or choose another name."
        raise GpgmError(f"A run called {excerpt(name)} exists, with {difference}. {advice}")
    return run


def _differences(stored: dict[str, Any], asked: dict[str, Any]) -> Iterator[str]:
    for key, value in stored.items():
        if isinstance(value, dict):
            yield from _differences(value, asked.get(key, {}))
        elif key != "files" and value != asked.get(key):
            other = key in ("kind", "digest")
            yield "other programs" if other else f"{key.replace('_', ' ')} {value}, not {asked.get(key)}"
