"""Turning a user's settings, given by name and of any group, into a run's recipe."""

from pathlib import Path
from typing import Any

from gpgm_core.errors import GpgmError
from gpgm_core.readers.tables import read_numbers
from gpgm_core.settings import (
    Alignment,
    Evolution,
    Focus,
    Learning,
    TableReading,
    Warn,
    stay_silent,
)
from gpgm_core.workspace.data import DataColumns, identify_data
from gpgm_core.workspace.manifest import Evolved, Recipe, Source


def recipe_of(source: Source, values: dict[str, Any]) -> Recipe:
    """Return the recipe that analyses the programs from ``source`` with these settings."""
    seed = Evolution.of(seed=values.get("seed")).seed
    return Recipe(
        source=source,
        alignment=Alignment.among(values),
        focus=Focus.among(values),
        learning=Learning.among(values),
        learning_seed=seed,
    )


def evolved_recipe(
    values: dict[str, Any], table: Path | None, note: Warn = stay_silent, warn: Warn = stay_silent
) -> tuple[Recipe, DataColumns | None]:
    """Return the recipe of a GP run, and the columns of the user's table if it fits one."""
    target = values.get("target")
    if table and values.get("problem"):
        raise GpgmError("Choose a problem or give data, not both.")
    if target and not table:
        raise GpgmError("A target is a column of your data, so give --data too.")

    columns = None
    data = None
    if table:
        columns = read_numbers(table, target, TableReading.among(values), note, warn)
        data = identify_data(table.name, columns)
    source = Evolved(settings=Evolution.among(values), data=data)
    return recipe_of(source, values), columns
