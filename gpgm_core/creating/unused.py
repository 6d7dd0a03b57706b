"""Warning of the settings that a run's other settings leave with nothing to do."""

from collections.abc import Collection
from typing import Any

from gpgm_core.settings import Warn, warn_of_unused
from gpgm_core.workspace.manifest import Evolved, Recipe


def warn_of_idle(recipes: Collection[Recipe], values: dict[str, Any], warn: Warn) -> None:
    """Warn of each setting in ``values`` that none of these recipes uses."""
    sources = [recipe.source for recipe in recipes]
    bred = [source.settings for source in sources if isinstance(source, Evolved)]
    if not bred:
        return
    if not any(settings.mutation for settings in bred):
        warn_of_unused(values, ["mutation_depth"], "the mutation rate is 0", warn)
    if not any(settings.mutation or settings.crossover for settings in bred):
        warn_of_unused(values, ["function_chance"], "there is no crossover or mutation", warn)
