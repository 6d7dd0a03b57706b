"""Warning of the settings that a run's other settings, or its programs, leave nothing to do."""

from collections.abc import Collection, Iterable
from typing import Any

from gpgm_core.evolution.problems import problem_of
from gpgm_core.settings import (
    Alignment,
    Evolution,
    Learning,
    Warn,
    warn_of_idle_search,
    warn_of_unused,
)
from gpgm_core.trees.population import Population, number_in
from gpgm_core.workspace.data import DataColumns
from gpgm_core.workspace.manifest import Evolved, Recipe

_NO_CONSTANTS = "the programs have no constants"
_OF_BREEDING = (
    "tournament",
    "elites",
    "crossover",
    "mutation",
    "sampling",
    "mutation_depth",
    "function_chance",
)


def warn_of_idle(
    recipes: Collection[Recipe],
    values: dict[str, Any],
    warn: Warn,
    columns: DataColumns | None = None,
) -> None:
    """Warn of each setting in ``values`` that none of these recipes uses.

    ``columns`` are those of the table that they fit, if that is at hand.
    """
    if not recipes:
        return
    alignments = [recipe.alignment for recipe in recipes]
    learnings = [recipe.learning for recipe in recipes]
    warn_of_idle_analysis(alignments, learnings, values, warn)

    sources = [recipe.source for recipe in recipes if isinstance(recipe.source, Evolved)]
    if not sources:
        return
    warn_of_idle_operators([source.settings for source in sources], values, warn)
    if not any(_may_have_constants(source, columns) for source in sources):
        warn_of_unused(values, ["bins", "max_constants"], _NO_CONSTANTS, warn)


def warn_of_idle_analysis(
    alignments: Collection[Alignment],
    learnings: Collection[Learning],
    values: dict[str, Any],
    warn: Warn,
) -> None:
    """Warn of each setting in ``values`` that the other settings of an analysis overrule."""
    warn_of_idle_search(learnings, values, warn)
    if all(alignment.bins > 1 for alignment in alignments):
        warn_of_unused(values, ["max_constants"], "all numbers are put into bins", warn)


def warn_of_idle_operators(bred: Collection[Evolution], values: dict[str, Any], warn: Warn) -> None:
    """Warn of each setting in ``values`` whose operator none of these runs applies."""
    if not any(settings.generations for settings in bred):
        warn_of_unused(values, _OF_BREEDING, "no generation is bred after the first", warn)
        return
    if not any(settings.mutation for settings in bred):
        warn_of_unused(values, ["mutation_depth"], "the mutation rate is 0", warn)
    if not any(settings.mutation or settings.crossover for settings in bred):
        warn_of_unused(values, ["function_chance"], "there is no crossover or mutation", warn)


def warn_of_lacking(populations: Iterable[Population], values: dict[str, Any], warn: Warn) -> None:
    """Warn of each setting in ``values`` that needs a fitness or constants which these lack."""
    needs_fitness = values.get("better") in ("lower", "higher")
    needs_constants = any(values.get(key) is not None for key in ("bins", "max_constants"))
    if not needs_fitness and not needs_constants:
        return

    numbers: set[float] = set()
    has_fitness = False
    for population in populations:
        has_fitness = has_fitness or population.has_fitness
        numbers |= _numbers_in(population)
        if has_fitness and len(numbers) > 1:
            return

    if needs_fitness and not has_fitness:
        warn_of_unused(values, ["better"], "the programs have no fitness", warn)
    if not numbers:
        warn_of_unused(values, ["bins", "max_constants"], _NO_CONSTANTS, warn)
    elif len(numbers) == 1:
        warn_of_unused(values, ["bins"], "the programs have only one constant", warn)


def _numbers_in(population: Population) -> set[float]:
    values = [number_in(symbol.name) for symbol in population.symbols if not symbol.arity]
    return {value for value in values if value is not None}


def _may_have_constants(source: Evolved, columns: DataColumns | None) -> bool:
    if source.data and not columns:
        return True
    return bool(problem_of(source.settings, columns).constants)
