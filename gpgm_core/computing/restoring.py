"""Restoring a run's outline, and the populations that were not bred here, from their source."""

from collections.abc import Sequence
from pathlib import Path

from gpgm_core.computing.settling import pool_bands, settle
from gpgm_core.creating.outlines import evolved_outline, fitted_outline
from gpgm_core.creating.runs import create_imported
from gpgm_core.creating.windows import windows_of
from gpgm_core.errors import GpgmError, counted
from gpgm_core.readers.folders import digest_of
from gpgm_core.readers.text import FileError
from gpgm_core.workspace.files import is_readable
from gpgm_core.workspace.manifest import Derived, Imported, Outline, Windowed
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.verifying import has_sound_outline

_OUTLINE_REMADE = "Its outline was made again, without any warnings that the first one held."


def restore_run(run: Run, files: Sequence[Path]) -> None:
    """Restore whichever of these are lost, or raise an error that says why that is impossible.

    Args:
        files: What an imported run was read from.
    """
    source = run.manifest.recipe.source
    has_outline = has_sound_outline(run)
    if run.is_bred_here:
        if not has_outline:
            _restore_evolved_outline(run)
        return

    is_pooled = isinstance(source, Derived) and source.bands > 0
    if has_outline and is_pooled and not run.settled:  # its populations are still to come
        return
    generations = run.generations if has_outline else run.stored_generations()
    lost = [number for number in generations if not is_readable(run.population, number)]
    if has_outline and not lost:
        return

    if isinstance(source, Derived) and is_pooled:
        _restore_bands(run, source, has_outline)
        return
    with Workspace.of(run).draft() as scratch:
        original = _original(run, files, Workspace(scratch.folder))
        if original is not None:
            _copy_populations(original, run)
            if not has_outline:
                _save_outline(run, _outline_from(original, run))
            return
    if lost or not generations:
        paths = [run.population_path(number) for number in lost]
        raise _cannot_restore(run, paths or [run.outline_path])
    _save_outline(run, _outline_from_populations(run, generations))
    if isinstance(source, Derived):  # it may have had its origin's prototype tree
        run.now().drop_results()


def _restore_evolved_outline(run: Run) -> None:
    outline, final = evolved_outline(run.manifest.recipe, run.data())
    if final:
        _save_outline(run, outline)
        return
    is_bred = all(is_readable(run.population, number) for number in outline.generations)
    if not is_bred:
        run.drop_results()
    _save_outline(run, outline, final=False)
    (run.folder / "outline.json").unlink(missing_ok=True)
    if is_bred:
        settle(run.now())


def _restore_bands(run: Run, source: Derived, has_outline: bool) -> None:
    captions = pool_bands(run, source)
    if not has_outline:
        outline = fitted_outline(run, list(captions), run.manifest.recipe, source.higher_is_better)
        origin = Run(run.folder.with_name(source.origins[0]))
        changes = {
            "unit": "band",
            "steps": tuple(captions.values()),
            "warnings": origin.outline.warnings,
        }
        _save_outline(run, outline.model_copy(update=changes))


def _original(run: Run, files: Sequence[Path], scratch: Workspace) -> Run | None:
    """Return a run that has the same populations, if their source is still to be had."""
    source = run.manifest.recipe.source
    if isinstance(source, Imported) and files:
        if digest_of(files) != source.digest:
            raise GpgmError(
                f"{run.title} was imported from other files, or these have changed since. "
                f"Give --source for each of these, as they were: {', '.join(source.files)}."
            )
        return _imported_again(source, files, scratch)
    if isinstance(source, Windowed):
        sampling = Sampling(run.root / Sampling.shelf / source.origin)
        if sampling.folder.exists():
            return windows_of(scratch, "original", sampling, dict(source.windows))
    if isinstance(source, Derived):
        origin = Run(run.folder.with_name(source.origins[0]))
        if origin.folder.exists():
            return origin
    return None


def _imported_again(source: Imported, files: Sequence[Path], scratch: Workspace) -> Run:
    given = source.reading.model_dump(exclude_defaults=True)
    try:
        return create_imported(scratch, "original", files, given)
    except FileError:
        if "run" in given or "run_column" in given:
            raise
    # These same files were once accepted, so an older gpgm may have pooled their runs.
    return create_imported(scratch, "original", files, given | {"run_column": "none"})


def _copy_populations(original: Run, run: Run) -> None:
    for generation in original.generations:
        if not is_readable(run.population, generation):
            run.population_path(generation).parent.mkdir(exist_ok=True)
            run.save_population(generation, original.population(generation))


def _outline_from(original: Run, run: Run) -> Outline:
    """Return the original's outline, with the run's own prototype tree and better direction."""
    recipe = run.manifest.recipe
    higher_is_better = original.outline.higher_is_better
    shares_tree = False
    classes = recipe.alignment.fitness_classes
    if isinstance(recipe.source, Derived):
        higher_is_better = recipe.source.higher_is_better
        theirs = original.manifest.recipe.alignment.model_copy(update={"fitness_classes": classes})
        shares_tree = original.settled and theirs == recipe.alignment

    if shares_tree:
        prototype = original.prototype.with_fitness(classes, higher_is_better)
    else:
        prototype = fitted_outline(run, original.generations, recipe, higher_is_better).prototype
    changes = {
        "generations": original.generations,
        "prototype": prototype,
        "higher_is_better": higher_is_better,
    }
    return original.outline.model_copy(update=changes)


def _outline_from_populations(run: Run, generations: Sequence[int]) -> Outline:
    recipe = run.manifest.recipe
    outline = fitted_outline(run, generations, recipe, _higher_is_better(run, generations))
    unit = "window" if isinstance(recipe.source, Windowed) else outline.unit
    return outline.model_copy(update={"unit": unit, "warnings": (_OUTLINE_REMADE,)})


def _higher_is_better(run: Run, generations: Sequence[int]) -> bool:
    """Find which fitness is better from the recipe, or else from the stored results."""
    source = run.manifest.recipe.source
    if isinstance(source, Derived):
        return source.higher_is_better
    if isinstance(source, Windowed):
        return True
    if isinstance(source, Imported) and source.reading.better != "auto":
        return source.reading.better == "higher"

    for generation in generations:
        if is_readable(run.read_result, generation):
            result = run.read_result(generation)
            best = result.best_fitness
            median = result.median_fitness
            if best is not None and median is not None and best != median:
                return best > median
    if any(run.population(generation).has_fitness for generation in generations):
        raise _cannot_restore(run, [run.outline_path])
    return False


def _save_outline(run: Run, outline: Outline, final: bool = True) -> None:
    """Store the outline. If the run's name was taken while it was unreadable, number the run."""
    workspace = Workspace.of(run)
    with workspace.naming():
        name = workspace.free_name(run.name, lambda holder: holder.id == run.id)
        if name != run.name:
            run.manifest.model_copy(update={"name": name}).write(run.manifest_path)
        run.save_outline(outline, final)


def _cannot_restore(run: Run, paths: Sequence[Path]) -> GpgmError:
    lost = str(paths[0])
    if len(paths) > 1:
        lost += f" and {counted(len(paths) - 1, 'more file')}"
    source = run.manifest.recipe.source
    if isinstance(source, Imported):
        return GpgmError(
            f"{run.title} has lost {lost}. To read {', '.join(source.files)} again, "
            "use gpgm resume on this run with --source FILE, once for each file or folder."
        )
    return GpgmError(
        f"{run.title} has lost {lost}, which cannot be made again, as the source is gone. "
        "Restore the run from a copy, or remove it with gpgm delete."
    )
