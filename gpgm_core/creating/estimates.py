"""What a study will cost in time and disk.

The formulas are fitted to the paper's settings on a core of today, and are rough for others.
"""

import shutil
from typing import NamedTuple

from gpgm_core.creating.outlines import evolved_outline
from gpgm_core.errors import GpgmError, counted
from gpgm_core.settings import Learning
from gpgm_core.workspace.manifest import Evolved, Recipe
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study, StudyManifest

_MEGABYTE = 2**20
_GIGABYTE = 2**30
_MOST_MINUTES = 90  # a longer time is given in hours

# The time to learn one network with the paper's settings, and how other settings multiply it.
_SECONDS_PER_NETWORK = 0.3
_SECONDS_PER_PROGRAM = 3e-5
_PAPER_POSITIONS = 63
_PAPER_MAX_PARENTS = 3
_POSITIONS_EXPONENT = 2.2
_FACTOR_PER_PARENT = 2.0
_K2_FACTOR = 0.2
_LONG_SEARCH_FACTOR = 9

# The time to breed one generation, and the size of its files.
_NODES_PER_LEVEL = 12  # of a program that is too deep to be nearly full
_SECONDS_PER_GENERATION = 0.01
_SECONDS_PER_NODE = 4e-7
_BYTES_PER_GENERATION = 20_000
_BYTES_PER_POSITION = 100
_BYTES_PER_NODE = 0.2


class Cost(NamedTuple):
    cpu_seconds: float
    disk_bytes: float


def estimate(manifest: StudyManifest, existing: Study | None) -> Cost:
    """Return roughly what the generations that are not finished will cost."""
    cpu_seconds = 0.0
    disk_bytes = 0.0
    slots = existing.slots() if existing else []
    for label, recipe in manifest.treatments.items():
        assert isinstance(recipe.source, Evolved)
        generations_left = len(manifest.seeds) * (recipe.source.settings.generations + 1)
        for slot in slots:
            if slot.run and slot.treatment == label:
                done, _ = slot.run.progress()
                generations_left -= done
        cost = _cost_of_a_generation(recipe)
        cpu_seconds += generations_left * cost.cpu_seconds
        disk_bytes += generations_left * cost.disk_bytes
    return Cost(cpu_seconds, disk_bytes)


def in_words(manifest: StudyManifest, existing: Study | None, cores: int) -> str:
    """Say what a study holds, and what finishing it will take."""
    labels = list(manifest.treatments)
    labels += [f"{label}: {len(run_ids)}" for label, run_ids in manifest.groups.items()]
    contents = f"Study {manifest.name!r}: {manifest.describe()} ({'; '.join(labels)})."
    return f"{contents} {cost_in_words(manifest, existing, cores)}"


def cost_in_words(manifest: StudyManifest, existing: Study | None, cores: int) -> str:
    cost = estimate(manifest, existing)
    if not cost.cpu_seconds:
        return "There is nothing left to breed."

    duration = _duration_in_words(cost.cpu_seconds / cores)
    megabytes = max(cost.disk_bytes / _MEGABYTE, 1)
    return (
        f"What is left should take {duration} on {counted(cores, 'core')}, "
        f"and {megabytes:,.0f} MB of disk."
    )


def require_disk(workspace: Workspace, needed: float) -> None:
    """Refuse a study that needs more bytes than are free. The workspace may not exist yet."""
    folders = [workspace.root, *workspace.root.parents]
    nearest_existing = next(folder for folder in folders if folder.exists())
    free = shutil.disk_usage(nearest_existing).free
    if needed > free:
        raise GpgmError(
            f"The study could need {needed / _GIGABYTE:.1f} GB of disk, "
            f"and {free / _GIGABYTE:.1f} GB is free."
        )


def _cost_of_a_generation(recipe: Recipe) -> Cost:
    assert isinstance(recipe.source, Evolved)
    settings = recipe.source.settings
    outline, _ = evolved_outline(recipe, None)
    positions = len(outline.prototype)
    nodes_per_program = min(2**settings.max_depth, _NODES_PER_LEVEL * settings.max_depth)
    nodes = settings.population * nodes_per_program

    learning_seconds = _seconds_to_learn(recipe.learning, settings.population, positions)
    if settings.sampling:  # programs are drawn from a second network, of those selected
        learning_seconds *= 2
    return Cost(
        cpu_seconds=_SECONDS_PER_GENERATION + learning_seconds + _SECONDS_PER_NODE * nodes,
        disk_bytes=(
            _BYTES_PER_GENERATION + _BYTES_PER_POSITION * positions + _BYTES_PER_NODE * nodes
        ),
    )


def _seconds_to_learn(learning: Learning, population: int, positions: int) -> float:
    seconds = _SECONDS_PER_NETWORK + _SECONDS_PER_PROGRAM * population
    seconds *= (positions / _PAPER_POSITIONS) ** _POSITIONS_EXPONENT
    if learning.search.startswith("k2"):
        seconds *= _K2_FACTOR
    elif learning.search == "ga" or learning.effort == "thorough":
        seconds *= _LONG_SEARCH_FACTOR
    return seconds * _FACTOR_PER_PARENT ** (learning.max_parents - _PAPER_MAX_PARENTS)


def _duration_in_words(seconds: float) -> str:
    minutes = seconds / 60
    if minutes < 1:
        return "under a minute"
    if minutes < _MOST_MINUTES:
        return f"about {minutes:.0f} min"
    return f"about {minutes / 60:.1f} h"
