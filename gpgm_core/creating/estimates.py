"""What a study will cost. The formula is fitted to the paper's settings, and is rough for others."""

import shutil

from gpgm_core.creating.outlines import planned_outline
from gpgm_core.errors import GpgmError, counted
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study, StudyManifest


def estimate(design: StudyManifest, existing: Study | None) -> tuple[float, float]:
    """Return roughly the CPU seconds and the bytes that what is not finished will take, on a core of today."""
    seconds = size = 0.0
    slots = existing.slots() if existing else []
    for label, recipe in design.treatments.items():
        assert isinstance(recipe.source, Evolved)
        settings, learning = recipe.source.settings, recipe.learning
        positions = len(planned_outline(recipe, None)[0].prototype)
        left = len(design.seeds) * (settings.generations + 1)
        left -= sum(run.progress()[0] for treatment, _, run in slots if run and treatment == label)
        effort = (
            0.2
            if learning.search.startswith("k2")
            else 9
            if learning.search == "ga" or learning.effort == "thorough"
            else 1
        )
        learn = (
            (0.3 + 3e-5 * settings.population)
            * (positions / 63) ** 2.2
            * effort
            * 2.0 ** (learning.max_parents - 3)
        )
        nodes = settings.population * min(2**settings.max_depth, 12 * settings.max_depth)
        seconds += left * (0.01 + learn * (1 + bool(settings.sampling)) + 4e-7 * nodes)
        size += left * (8_000 + 100 * positions + 0.2 * nodes)
    return seconds, size


def in_words(design: StudyManifest, existing: Study | None, cores: int) -> str:
    seconds, size = estimate(design, existing)
    minutes = seconds / cores / 60
    time = (
        "under a minute"
        if minutes < 1
        else f"about {minutes:.0f} min"
        if minutes < 90
        else f"about {minutes / 60:.1f} h"
    )
    needs = f"What is left should take {time} on {counted(cores, 'core')}, and {max(size / 2**20, 1):,.0f} MB of disk."
    labels = "; ".join(
        [*design.treatments, *(f"{label}: {len(runs)}" for label, runs in design.groups.items())]
    )
    return f"Study {design.name!r}: {design.describe()} ({labels}). " + (
        needs if seconds else "There is nothing left to breed."
    )


def require_disk(workspace: Workspace, needed: float) -> None:
    folder = next(path for path in (workspace.root, *workspace.root.parents) if path.exists())
    if needed > (free := shutil.disk_usage(folder).free):
        raise GpgmError(
            f"The study could need {needed / 2**30:.1f} GB of disk, and {free / 2**30:.1f} GB is free."
        )
