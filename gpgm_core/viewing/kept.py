"""The further numbers that were kept for each individual, by generation.

A kept column called ``error`` gives the summary two: ``best_error`` and ``median_error``.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.kept import Kept
from gpgm_core.analysis.tables import Columns
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.viewing.view import View
from gpgm_core.workspace import digests
from gpgm_core.workspace.kept_columns import read_kept, stored_names
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.study import Study

HOW_TO_KEEP = (
    "No further numbers were kept for each individual.\n"
    "Give keep= to a recorder, or --keep to gpgm import."
)


class KeptMeasure(NamedTuple):
    """One number for each generation: a field of ``Kept``, for one kept column."""

    statistic: str
    column: str

    @property
    def name(self) -> str:
        """Its name in the summary, and as a study's measure."""
        return f"{self.statistic}_{self.column}"

    @property
    def title(self) -> str:
        if self.statistic == "best":
            return f"{self.column} of the best"
        return f"Median {self.column}"

    def of_finished(self, run: Run) -> np.ndarray:
        """Return its value in each of a finished run's generations, or NaN."""
        columns = digests.kept(run)
        if self.column not in columns:
            return np.full(len(run.generations), np.nan)
        return columns[self.column][:, Kept._fields.index(self.statistic)]


def names_of(subject: Run | Study) -> list[str]:
    """Return the kept columns of a run, or those that any of a study's finished runs has."""
    if isinstance(subject, Run):
        return stored_names(subject)
    names = [name for slot in subject.finished for name in digests.kept(slot.run)]
    return list(dict.fromkeys(names))


def measures_of(names: Sequence[str]) -> list[KeptMeasure]:
    return [KeptMeasure(statistic, name) for name in names for statistic in Kept._fields]


def chosen_column(subject: Run | Study, view: View) -> str | None:
    """Return the view's column, or else the first. Return None if there is none to choose."""
    names = names_of(subject)
    if view.column is None:
        return names[0] if names else None
    if view.column in names:
        return view.column
    listed = ", ".join(excerpt(name) for name in names)
    advice = f"It has {listed}." if names else HOW_TO_KEEP.replace("\n", " ")
    raise GpgmError(f"The {subject.kind} has no kept column {excerpt(view.column)}. {advice}")


def summary_columns(run: Run, generations: Sequence[int]) -> Columns:
    """Return what the kept columns add to the summary of these finished generations."""
    table = {}
    for name, values in _by_generation(run, generations).items():
        for measure, column in zip(measures_of([name]), values.T.tolist(), strict=True):
            table[measure.name] = [None if math.isnan(value) else value for value in column]
    return table


def _by_generation(run: Run, generations: Sequence[int]) -> dict[str, np.ndarray]:
    if not run.is_finished():
        return read_kept(run, generations)
    rows = np.searchsorted(run.generations, generations)
    return {name: values[rows] for name, values in digests.kept(run).items()}
