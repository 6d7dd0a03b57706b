"""Settling."""

from collections.abc import Iterator, Sequence

from gpgm_core.analysis.focus import fitness_bands
from gpgm_core.creating.outlines import fitted_outline
from gpgm_core.errors import GpgmError
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Derived
from gpgm_core.workspace.run import Run


def settle(run: Run) -> Run:
    """Give a run whose programs are all known its final outline. Fitness bands are pooled first."""
    recipe, before, generations = run.manifest.recipe, run.outline, run.generations
    steps: dict[int, str] = {}
    if isinstance(source := recipe.source, Derived):

        def populations(ids: Sequence[str]) -> Iterator[Population]:
            for origin in (Run(run.folder.with_name(each)) for each in ids):
                if not origin.folder.exists():
                    raise GpgmError("A run that these bands are pooled from has been deleted.")
                yield from map(origin.population, origin.generations)

        pooled = populations(source.origins), populations(source.cut_by or source.origins)
        for number, band in fitness_bands(
            *pooled, source.bands, before.higher_is_better, recipe.learning_seed
        ):
            run.save_population(number, band)
            steps[number] = (
                f"fitness {band.fitness.min():.3g} to {band.fitness.max():.3g}, {len(band):,} individuals"
            )
        generations = tuple(steps)
    fitted = fitted_outline(run, generations, recipe, before.higher_is_better)
    run.save_outline(
        before.model_copy(
            update={
                "generations": generations,
                "prototype": fitted.prototype,
                "steps": tuple(steps.values()),
            }
        )
    )
    return run.now()
