"""Reading a stored run's kept columns. A run that has none reads no programs for this."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from gpgm_core.analysis.kept import Kept, summed_up
from gpgm_core.errors import GpgmError
from gpgm_core.workspace.files import reading
from gpgm_core.workspace.population_files import further_names_in
from gpgm_core.workspace.run import Run

_CACHED_GENERATIONS = 32_768


def stored_names(run: Run) -> list[str]:
    """Return the kept columns of the populations so far, in the order of their appearance.

    A file that cannot be read is passed over, since the networks can be shown without it.
    """
    names: list[str] = []
    for generation in run.stored_generations():
        with suppress(GpgmError, OSError):
            names += _names_in(run, generation)
    return list(dict.fromkeys(names))


def read_kept(run: Run, generations: Sequence[int]) -> dict[str, np.ndarray]:
    """Return ``[generation, field of Kept]`` for each kept column."""
    columns = {}
    for name in stored_names(run):
        rows = [_summed_up(run, generation).get(name, Kept()) for generation in generations]
        columns[name] = np.array(rows, float).reshape(-1, len(Kept._fields))
    return columns


@lru_cache(maxsize=_CACHED_GENERATIONS)
def _names_in(run: Run, generation: int) -> tuple[str, ...]:
    path = run.population_path(generation)
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return tuple(str(name) for name in further_names_in(arrays))


@lru_cache(maxsize=_CACHED_GENERATIONS)
def _summed_up(run: Run, generation: int) -> dict[str, Kept]:
    """Only the individuals that the run analyses count, as in the rest of its summary."""
    population = run.analyser.focused(run.population(generation))
    return summed_up(population, run.outline.higher_is_better)
