"""Many runs on common steps and common positions."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.trees.edge_types import EDGE_TYPES, possible_pairs
from gpgm_core.trees.paths import Pair, Path

_LEVELS = 41
_ABSENT = -1  # in place of a run's row, at a step that the run does not have


class Member(NamedTuple):
    """One of the runs.

    Attributes:
        edges: The edges that count, as in a ``Series``.
        edges_known: For each generation, whether it is known which edges count.
        column: Returns a column of the run's summary, by its name.
    """

    treatment: str
    seed: int
    name: str
    edges: np.ndarray
    edges_known: np.ndarray
    column: Callable[[str], np.ndarray]
    paths: tuple[Path, ...]
    higher_is_better: bool
    unit: str
    max_parents: int

    @property
    def generations(self) -> np.ndarray:
        return self.column("generation").astype(int)


class Ensemble:
    """Runs side by side.

    The steps are generations or, if ``align`` names a fitness, levels of that fitness. A run is at
    a level in the first generation that reaches it.
    """

    def __init__(self, members: Sequence[Member], align: str) -> None:
        self.members = members
        trees = {member.paths for member in members}
        self.paths = tuple(sorted({path for paths in trees for path in paths}))
        common = {path: position for position, path in enumerate(self.paths)}
        self._common = {paths: np.array([common[path] for path in paths]) for paths in trees}

        self.levels: list[float] = []
        if align == "generation":
            self.steps, rows = _align_by_generation(members)
        else:
            self.levels, rows = _align_by_fitness(members, align.replace("-", "_"))
            self.steps = list(range(len(self.levels)))
        self._rows = np.array(rows)  # [run, step]: the row of the run's summary

    @property
    def unit(self) -> str:
        """What a step is called."""
        return "level" if self.levels else self.members[0].unit

    def by_treatment(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Split ``values[run]``."""
        treatments = np.array([member.treatment for member in self.members])
        return {name: values[treatments == name] for name in dict.fromkeys(treatments.tolist())}

    def index(self, step: int | None) -> int:
        """Return a step's place among the steps.

        The default is the middle level, or the last generation that the most treatments reach.
        """
        if step is None:
            return len(self.steps) // 2 if self.levels else self._last_well_reached()
        if step not in self.steps:
            span = f"{self.steps[0]} to {self.steps[-1]}"
            raise GpgmError(f"The study has no {self.unit} {step}. They go from {span}.")
        return self.steps.index(step)

    def _last_well_reached(self) -> int:
        present = self.by_treatment(self._rows != _ABSENT)
        treatments = np.sum([runs.any(axis=0) for runs in present.values()], axis=0)
        return int(np.flatnonzero(treatments == treatments.max())[-1])

    def values(self, measure: str) -> np.ndarray:
        """Return ``[run, step]``, with NaN where a run lacks the step.

        ``measure`` is a column of the summary or, for their ratio, edge types joined by " + ".
        """
        return self.at_steps([_by_generation(member, measure) for member in self.members])

    def at_steps(self, by_run: Sequence[np.ndarray]) -> np.ndarray:
        """Turn each run's value for each of its generations into ``[run, step]``."""
        values = []
        for by_row, rows in zip(by_run, self._rows, strict=True):
            values.append(np.where(rows == _ABSENT, np.nan, by_row[rows]))
        return np.array(values)

    def generations(self) -> np.ndarray:
        """Return ``[run, step]``: the generation that stands for a run at a step, or NaN."""
        return self.at_steps([member.generations for member in self.members])

    def degrees(self) -> np.ndarray:
        """Return ``[run, position]``: a position's edges, on average over the run's generations."""
        degrees = np.full((len(self.members), len(self.paths)), np.nan)
        for index, member in enumerate(self.members):
            ends = np.concatenate([member.edges["first"], member.edges["second"]])
            totals = np.bincount(ends, minlength=len(member.paths))
            degrees[index, self._common[member.paths]] = totals / (
                member.edges_known.sum() or np.nan
            )
        return degrees

    def consensus(self, treatment: str, index: int) -> tuple[Counter[Pair], int]:
        """Return how many of a treatment's runs have each edge at a step, and how many have it."""
        counts: Counter[Pair] = Counter()
        runs = 0
        for member, row in zip(self.members, self._rows[:, index], strict=True):
            if member.treatment != treatment or row == _ABSENT or not member.edges_known[row]:
                continue
            edges = member.edges[member.edges["step"] == row]
            common = self._common[member.paths]
            firsts = common[edges["first"]].tolist()
            seconds = common[edges["second"]].tolist()
            counts.update(zip(firsts, seconds, strict=True))
            runs += 1
        return counts, runs


def _by_generation(member: Member, measure: str) -> np.ndarray:
    """Return a run's values. Those about edges are counted here, so that filters apply to them."""

    def count(edges: np.ndarray) -> np.ndarray:
        counts = np.bincount(edges["step"], minlength=len(member.generations))
        return np.where(member.edges_known, counts, np.nan)

    edges = member.edges
    if measure == "edges":
        return count(edges)
    if measure == "beyond_shape":
        return count(edges[edges["beyond_shape"]])
    kinds = measure.split(" + ")
    if set(kinds) <= set(EDGE_TYPES):
        codes = [EDGE_TYPES.index(kind) for kind in kinds]
        pairs = sum(possible_pairs(member.paths)[kind] for kind in kinds)
        return count(edges[np.isin(edges["type"], codes)]) / (pairs or np.nan)
    return member.column(measure)


def _align_by_generation(members: Sequence[Member]) -> tuple[list[int], list[np.ndarray]]:
    """Return the generations that any run has, and each run's row for each of them."""
    steps = np.unique(np.concatenate([member.generations for member in members]))
    rows = []
    for member in members:
        has_step = np.isin(steps, member.generations)
        rows.append(np.where(has_step, np.searchsorted(member.generations, steps), _ABSENT))
    return steps.tolist(), rows


def _align_by_fitness(
    members: Sequence[Member], column: str
) -> tuple[list[float], list[np.ndarray]]:
    """Return levels of fitness, and each run's row for each of them.

    The levels go from the worst start to the best end, in equal ratios if all are positive.
    """
    directions = {member.higher_is_better for member in members}
    if len(directions) > 1:
        raise GpgmError(
            "These runs cannot be aligned by fitness: "
            "higher is better in some, and lower in others."
        )
    sign = -1 if directions.pop() else 1
    least_errors = [np.fmin.accumulate(sign * member.column(column)) for member in members]
    best_first = sign * np.sort(np.concatenate(least_errors))
    best_first = best_first[np.isfinite(best_first)]
    if not len(best_first):
        raise GpgmError("These runs cannot be aligned by fitness, as they have none.")

    spaced = np.geomspace if best_first.min() > 0 else np.linspace
    count = _LEVELS if np.ptp(best_first) else 1
    levels = spaced(best_first[-1], best_first[0], count)
    rows = []
    for errors in least_errors:
        reached = errors[:, None] <= sign * levels  # [row, level]
        rows.append(np.where(reached.any(axis=0), reached.argmax(axis=0), _ABSENT))
    return levels.tolist(), rows
