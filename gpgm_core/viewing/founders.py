"""Which founders each generation descends from, by first parents.

A founder is an individual without a parent, in whichever generation it appears.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.tables import Columns, columns_of
from gpgm_core.trees.births import FIRST, NO_PARENT
from gpgm_core.viewing import genealogy
from gpgm_core.viewing.sentences import percent
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run

UNTRACED = -1
"""In place of a founder, where a line leads back to a parent that was not recorded."""


class Founder(NamedTuple):
    """``number`` is that of its program, or 0 if the run does not analyse it."""

    name: str
    generation: int
    number: int


class Census(NamedTuple):
    """One generation's descent. A founder is given by its index among the run's founders.

    Attributes:
        founder_of: Each individual's founder, or ``UNTRACED``.
        alive: The founders that have descendants here, in order.
        counts: The number of descendants of each of those.
    """

    founder_of: np.ndarray
    alive: np.ndarray
    counts: np.ndarray

    @property
    def size(self) -> int:
        return len(self.founder_of)

    @property
    def untraced(self) -> int:
        return self.size - int(self.counts.sum())

    def share(self, founder: int) -> float:
        return int(self.counts[self.alive == founder].sum()) / self.size


class Founding(NamedTuple):
    """A run's founders in order of birth, and the census of each generation so far."""

    founders: list[Founder]
    censuses: dict[int, Census]


@dataclass
class _Tracer:
    """Traces each generation once, so that a growing run costs only its new generations."""

    run: Run
    founders: list[Founder] = field(default_factory=list)
    censuses: dict[int, Census] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    lock: Lock = field(default_factory=Lock)

    def census(self, generation: int) -> Census:
        """All earlier generations must have been asked for."""
        with self.lock:
            if generation not in self.censuses:
                self.censuses[generation] = self._count(generation)
            return self.censuses[generation]

    def _count(self, generation: int) -> Census:
        population, births, numbers = genealogy.generation_of(self.run, generation)
        founder_of = np.full(len(population), UNTRACED, np.int32)
        for earlier, children in genealogy.by_parent_generation(births).items():
            parents = births.parents[children, FIRST]
            founder_of[children] = self.censuses[earlier].founder_of[parents]

        for individual in np.flatnonzero(births.parents[:, FIRST] == NO_PARENT).tolist():
            place = f"g{generation}-{individual + 1}"
            name = (births.ids and births.ids[individual]) or place
            if name in self.names:  # A file may use the same ids in every generation.
                name = f"{name} ({place})"
            self.names.add(name)
            founder_of[individual] = len(self.founders)
            self.founders.append(Founder(name, generation, int(numbers[individual])))

        alive, counts = np.unique(founder_of[founder_of != UNTRACED], return_counts=True)
        return Census(founder_of, alive, counts)


_tracer_of = lru_cache(maxsize=3)(_Tracer)


def founding_of(run: Run) -> Founding:
    genealogy.require_genealogy(run)
    tracer = _tracer_of(run)
    censuses = {number: tracer.census(number) for number in genealogy.generations_so_far(run)}
    return Founding(tracer.founders, censuses)


def founders_table(run: Run, _view: View) -> Columns:
    """A row for each generation and living founder. That of the untraced share has no founder."""
    founders, censuses = founding_of(run)
    rows: list[tuple[object, ...]] = []
    for generation, census in censuses.items():
        size = census.size
        for index, count in zip(census.alive.tolist(), census.counts.tolist(), strict=True):
            founder = founders[index]
            rows.append((generation, founder.name, count / size, count, founder.generation))
        if census.untraced:
            rows.append((generation, None, census.untraced / size, census.untraced, None))
    return columns_of(("generation", "founder", "share", "individuals", "founded"), rows)


def about_founders(run: Run) -> str:
    """Say how many founders are left, or since when there has been only one."""
    founders, censuses = founding_of(run)
    last = max(censuses)
    census = censuses[last]
    if not len(census.alive):
        return f"Nobody in generation {last} can be traced to a founder: parents are missing."

    leader = int(census.alive[census.counts.argmax()])
    name = founders[leader].name
    if census.share(leader) == 1:
        since = last
        for generation in reversed(censuses):
            if censuses[generation].share(leader) < 1:
                break
            since = generation
        return f"Since generation {since}, everybody descends from one founder, {name}."

    born = sum(founder.generation <= last for founder in founders)
    sentence = (
        f"Generation {last} descends from {len(census.alive):,} of the {born:,} founders. "
        f"The largest share, {percent(census.share(leader))}, is that of {name}."
    )
    if census.untraced:
        untraced = percent(census.untraced / census.size)
        sentence += f" For {untraced} the founder is unknown, as a parent was not recorded."
    return sentence
