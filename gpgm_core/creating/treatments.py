"""Turning a study request's settings, sweep and named treatments into a recipe for each label."""

from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from gpgm_core.creating.outlines import evolved_outline
from gpgm_core.creating.recipes import evolved_recipe
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.settings import (
    NUMERIC_TABLE_KEYS,
    PAPER_TREATMENTS,
    Alignment,
    Evolution,
    Focus,
    Learning,
    Warn,
    keys,
    refuse_unknown,
    stay_silent,
)
from gpgm_core.workspace.data import DataColumns
from gpgm_core.workspace.manifest import Recipe
from gpgm_core.workspace.store import MAX_NAME, check_name
from gpgm_core.workspace.study import Study

Values = dict[str, Any]  # settings by name

MAX_TREATMENTS = 32
_RUN_SETTINGS = set(keys(Evolution, Alignment, Focus, Learning))
# These may not differ between treatments.
_STUDY_SETTINGS = {"data", "target", "seed", *NUMERIC_TABLE_KEYS}


def common_settings(request: StudyRequest) -> Values:
    """Return the settings that a request gives for all its treatments."""
    settings = _normalised(request.settings)
    refuse_unknown(settings, _RUN_SETTINGS | _STUDY_SETTINGS)
    return settings


def recipes_of(
    request: StudyRequest, settings: Values, existing: Study | None, warn: Warn
) -> tuple[dict[str, Recipe], DataColumns | None]:
    """Return each treatment's recipe by its label, and the columns of the table if one is given.

    A request that chooses neither treatments nor a table means those of the existing study.
    """
    chooses = request.sweep or request.treatments or "treatment" in settings or "data" in settings
    if existing and not chooses:
        stored = existing.manifest.treatments
        asked = {label: recipe.values() | settings for label, recipe in stored.items()}
    else:
        asked = _settings_by_label(request, settings)
    return _checked_recipes(asked, settings.get("data"), warn)


def overridden(request: StudyRequest) -> list[str]:
    """Return the settings that are swept, or that every named treatment gives for itself."""
    own_keys = [set(_normalised(values)) for values in request.treatments.values()]
    in_every_treatment = set.intersection(*own_keys) if own_keys else set()
    return sorted(in_every_treatment | set(_normalised(request.sweep)))


def _normalised(values: Values) -> Values:
    """Spell the names with underscores, and drop the settings that are not given."""
    return {key.replace("-", "_"): value for key, value in values.items() if value is not None}


def _settings_by_label(request: StudyRequest, settings: Values) -> dict[str, Values]:
    sweep = _normalised(request.sweep)
    named = {label: _normalised(values) for label, values in request.treatments.items()}
    _require_variable(sweep)
    for values in named.values():
        _require_variable(values)

    if not sweep and not named:
        if request.groups and not settings:  # the study only compares stored runs
            return {}
        presets = [settings["treatment"]] if "treatment" in settings else list(PAPER_TREATMENTS)
        sweep = {"treatment": presets}
    return _crossed(named or {"": {}}, sweep, settings)


def _require_variable(values: Values) -> None:
    """Refuse any setting that may not differ between treatments, or that does not exist."""
    fixed = set(values) & _STUDY_SETTINGS
    if fixed:
        raise GpgmError(
            f"The {min(fixed)} is the same for a whole study. For more seeds, give more runs."
        )
    refuse_unknown(values, _RUN_SETTINGS)


def _crossed(
    named: dict[str, Values], sweep: dict[str, list[Any]], settings: Values
) -> dict[str, Values]:
    """Cross each named treatment with every combination of the swept values."""
    combination_count = prod(len(choices) for choices in sweep.values())
    if not 0 < combination_count * len(named) <= MAX_TREATMENTS:
        raise GpgmError(f"A sweep should give 1 to {MAX_TREATMENTS} treatments.")

    crossed = {}
    for name, values in named.items():
        for combination in product(*sweep.values()):
            swept = dict(zip(sweep, combination, strict=True))
            crossed[_label(name, swept)] = settings | values | swept
    return crossed


def _label(name: str, swept: Values) -> str:
    """Label a treatment by its name, which may be empty, and its swept values."""
    parts = [name]
    for key, value in swept.items():
        if key == "treatment":
            parts.append(str(value))
        else:
            parts.append(f"{key.replace('_', ' ')} {value}")
    label = ", ".join(part for part in parts if part)
    return check_name(label[:MAX_NAME])


def _checked_recipes(
    asked: dict[str, Values], table: Path | None, warn: Warn
) -> tuple[dict[str, Recipe], DataColumns | None]:
    """Make the recipes, and refuse any that cannot be run or that repeats another."""
    recipes: dict[str, Recipe] = {}
    columns = None
    label_by_settings: dict[str, str] = {}
    for label, values in asked.items():
        tell = stay_silent if recipes else warn  # Every treatment reads the table alike.
        try:
            recipe, columns = evolved_recipe(values | {"seed": 0}, table, tell, tell)
            evolved_outline(recipe, columns)  # refuses a run that is too big
        except GpgmError as error:
            raise GpgmError(f"In {excerpt(label)}: {error}") from None

        # The preset's name is left out, as other settings can make two presets do the same.
        in_effect = repr(recipe.values() | {"treatment": None})
        if in_effect in label_by_settings:
            earlier = label_by_settings[in_effect]
            raise GpgmError(
                f"With these settings, {excerpt(earlier)} and {excerpt(label)} are the same. "
                "Choose treatments with --sweep treatment=A,B."
            )
        label_by_settings[in_effect] = label
        recipes[label] = recipe
    return recipes, columns
