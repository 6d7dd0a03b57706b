"""Many runs on common steps and common positions."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.series import SUMMARY, Series
from gpgm_core.errors import GpgmError
from gpgm_core.trees.edge_types import EDGE_TYPES, possible_pairs
from gpgm_core.trees.paths import Path

_LEVELS = 41


class Member(NamedTuple):
    treatment: str
    seed: int
    name: str
    series: Series
    paths: tuple[Path, ...]
    higher_is_better: bool
    unit: str


class Ensemble:
    """Steps are generations or, if ``align`` names a fitness, levels of it: a run is at a level in the first
    generation that reaches it. ``shown`` picks the edges that count."""

    def __init__(
        self, members: Sequence[Member], align: str, shown: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.members, self._shown = members, shown
        self.paths = tuple(
            sorted({path for paths in {member.paths for member in members} for path in paths})
        )
        self.levels: list[float] = []
        if align == "generation":
            found = [member.series.summary["generation"].astype(int) for member in members]
            self.steps: list[int] = np.unique(np.concatenate(found)).tolist()
            rows = [
                np.where(np.isin(self.steps, own), np.searchsorted(own, self.steps), -1)
                for own in found
            ]
        else:
            rows = self._by_fitness(align.replace("-", "_"))
            self.steps = list(range(len(self.levels)))
        self._rows = np.array(rows)  # [run, step]: the row of the run's summary, or -1

    def by_treatment(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Split ``values[run]``."""
        names = np.array([member.treatment for member in self.members])
        return {name: values[names == name] for name in dict.fromkeys(names.tolist())}

    def index(self, step: int | None) -> int:
        """Return a step's place: by default the middle level, or the last generation that most treatments reach."""
        if step is None:
            present = np.sum(
                [own.any(axis=0) for own in self.by_treatment(self._rows >= 0).values()], axis=0
            )
            return (
                len(self.steps) // 2
                if self.levels
                else int(np.flatnonzero(present == present.max())[-1])
            )
        if step not in self.steps:
            kind = "level" if self.levels else "generation"
            raise GpgmError(
                f"The study has no {kind} {step}. They go from {self.steps[0]} to {self.steps[-1]}."
            )
        return self.steps.index(step)

    def values(self, measure: str) -> np.ndarray:
        """Return ``[run, step]`` for the edges, a column of the summary, or the ratio of types joined by " + "."""
        found = []
        for member, edges, rows in zip(self.members, self._edges, self._rows, strict=True):
            summary, kinds = member.series.summary, measure.split(" + ")
            if measure in (SUMMARY.names or ()):
                own = summary[measure]
            elif measure == "edges":
                own = np.bincount(edges["step"], minlength=len(summary))
            elif measure == "beyond_shape":
                own = np.bincount(edges["step"][edges["beyond_shape"]], minlength=len(summary))
            else:
                chosen = np.array([kind in kinds for kind in EDGE_TYPES])[edges["type"]]
                pairs = sum(possible_pairs(member.paths)[kind] for kind in kinds)
                own = np.bincount(edges["step"][chosen], minlength=len(summary)) / (pairs or np.nan)
            found.append(np.append(own, np.nan)[rows])
        return np.array(found)

    def degrees(self) -> np.ndarray:
        """Return ``[run, position]``: the edges at each position, on average over the run's generations."""
        found = np.full((len(self.members), len(self.paths)), np.nan)
        for row, member, edges in zip(found, self.members, self._edges, strict=True):
            ends = np.bincount(
                np.concatenate([edges["first"], edges["second"]]), minlength=len(member.paths)
            )
            row[self._numbers[member.paths]] = ends / len(member.series.summary)
        return found

    def consensus(self, treatment: str, index: int) -> tuple[Counter[tuple[int, int]], int]:
        """Count the treatment's runs that have each edge at a step, direction aside, and those that have the step."""
        counts: Counter[tuple[int, int]] = Counter()
        runs = 0
        for member, edges, row in zip(self.members, self._edges, self._rows[:, index], strict=True):
            if member.treatment == treatment and row >= 0:
                now, number = edges[edges["step"] == row], self._numbers[member.paths]
                counts.update(
                    zip(number[now["first"]].tolist(), number[now["second"]].tolist(), strict=True)
                )
                runs += 1
        return counts, runs

    @cached_property
    def _edges(self) -> list[np.ndarray]:
        return [member.series.edges[self._shown(member.series.edges)] for member in self.members]

    @cached_property
    def _numbers(self) -> dict[tuple[Path, ...], np.ndarray]:
        number = {path: at for at, path in enumerate(self.paths)}
        return {
            paths: np.array([number[path] for path in paths])
            for paths in {member.paths for member in self.members}
        }

    def _by_fitness(self, column: str) -> list[np.ndarray]:
        """The levels run from the worst start to the best end, in equal ratios if all are positive."""
        if len(directions := {member.higher_is_better for member in self.members}) > 1:
            raise GpgmError(
                "These runs cannot be aligned by fitness: higher is better in some, and lower in others."
            )
        sign = -1 if directions.pop() else 1
        reached = [
            np.fmin.accumulate(sign * member.series.summary[column]) for member in self.members
        ]
        known = sign * np.sort(np.concatenate(reached))
        if not len(known := known[np.isfinite(known)]):
            raise GpgmError("These runs cannot be aligned by fitness, as they have none.")
        levels = (np.geomspace if known.min() > 0 else np.linspace)(
            known[-1], known[0], _LEVELS if np.ptp(known) else 1
        )
        self.levels = levels.tolist()
        at_level = (own[:, None] <= sign * levels for own in reached)
        return [np.where(there.any(axis=0), there.argmax(axis=0), -1) for there in at_level]
