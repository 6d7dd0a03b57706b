"""Giving a run its final outline, once all its programs are known."""

from collections.abc import Iterator, Sequence

from gpgm_core.analysis.focus import fitness_bands
from gpgm_core.creating.outlines import fitted_outline
from gpgm_core.errors import GpgmError
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Derived
from gpgm_core.workspace.run import Run


def settle(run: Run) -> Run:
    """Fit the prototype tree to the run's programs, and return a handle on the settled run.

    A derived run that is not settled consists of fitness bands, which are pooled first.
    """
    recipe = run.manifest.recipe
    generations = run.generations
    captions: dict[int, str] = {}
    if isinstance(recipe.source, Derived):
        captions = pool_bands(run, recipe.source)
        generations = tuple(captions)

    fitted = fitted_outline(run, generations, recipe, run.outline.higher_is_better)
    changes = {
        "generations": generations,
        "prototype": fitted.prototype,
        "steps": tuple(captions.values()),
    }
    run.save_outline(run.outline.model_copy(update=changes))
    return run.now()


def pool_bands(run: Run, source: Derived) -> dict[int, str]:
    """Store each band as a population, and return what each one covers, in words."""
    bands = fitness_bands(
        _populations_of(run, source.origins),
        _populations_of(run, source.cut_by or source.origins),
        source.bands,
        source.higher_is_better,
        run.manifest.recipe.learning_seed,
    )
    captions = {}
    for number, band in bands:
        run.save_population(number, band)
        span = f"{band.fitness.min():.3g} to {band.fitness.max():.3g}"
        captions[number] = f"fitness {span}, {len(band):,} individuals"
    return captions


def _populations_of(run: Run, origin_ids: Sequence[str]) -> Iterator[Population]:
    for origin_id in origin_ids:
        origin = Run(run.folder.with_name(origin_id))
        if not origin.folder.exists():
            raise GpgmError(
                f"A run that the bands of {run.name!r} are pooled from has been deleted. "
                "Unpack a copy of it, or remove the bands with gpgm delete."
            )
        for generation in origin.generations:
            yield origin.population(generation)
