"""Each variable's candidate parent sets: scored, pruned and ranked."""

from collections.abc import Callable, Iterable
from itertools import chain, combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.networks import subsets
from gpgm_core.networks.counting import Layout, lay_out, score_extensions
from gpgm_core.networks.scores import UNIT, penalty, set_score, tabulate
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""``map``, or a thread pool's."""

_BATCH = 128
_RUINOUS = (
    2.0**33
)  # a penalty per member that no data can repay; larger ones are cut to it, to fit an integer


class Candidates(NamedTuple):
    """Variable v's parent sets are rows ``starts[v]:starts[v + 1]``, best first. The last is the empty set."""

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray


class Scorer:
    """Scores sets of columns on request, each once, and collects the parent sets that survive pruning.

    Columns are numbered as in ``layout``, and a set is an ascending row of them. ``seen`` holds a flag for each
    row of the latest ``candidates()``, for the search to use. A flag follows its row when more are ranked.
    """

    def __init__(self, table: Table, settings: Learning, mapper: Mapper = map) -> None:
        self.layout = lay_out(table)
        self.width = table.width
        self.limit = min(settings.max_parents, table.width - 1)
        self.screened = True
        self.seen = np.empty(0, bool)
        self._score_name, self._rows = settings.score, table.total
        self._cell_scores = tabulate(table, settings)
        self._places, stored = subsets.place_values(table.width, self.limit)
        self._cache = np.zeros(stored, np.int64)
        self._cache[0] = round(set_score(table, [], settings) * UNIT)
        self._turns = np.zeros(stored, np.int32)
        self._turn = 0
        self._twins = (
            _earlier_twins(self.layout) if settings.search == "memetic" else np.full(self.width, -1)
        )
        self._map = mapper
        self._families: list[tuple[np.ndarray, ...]] = []

    def score_all(self, parents: int) -> None:
        """Score every parent set up to this size."""
        for size in range(min(parents, self.limit) + 1):
            every = np.fromiter(
                chain.from_iterable(combinations(range(self.width), size)), np.int64
            )
            self._run(self.unextended(every.reshape(comb(self.width, size), size)))
        self.screened = parents < self.limit

    def extend(self, sets: np.ndarray) -> None:
        """Score these sets plus every other column, and first the smaller sets that pruning compares them with."""
        sets = self.unextended(sets)
        if len(sets):
            self.extend(np.concatenate([np.delete(sets, k, axis=1) for k in range(sets.shape[1])]))
            self._run(sets[np.unique(self.index(sets), return_index=True)[1]])

    def index(self, sets: np.ndarray) -> np.ndarray:
        return sum(
            (self._places[k][members] for k, members in enumerate(sets.T)),
            np.zeros(len(sets), np.int64),
        )

    def is_extended(self, sets: np.ndarray) -> np.ndarray:
        return self._turns[self.index(sets)] > 0

    def unextended(self, sets: np.ndarray) -> np.ndarray:
        return sets[~self.is_extended(sets)]

    def scores_of(self, sets: np.ndarray) -> np.ndarray:
        """Look up sets that have been scored, of at most ``limit`` columns."""
        return self._cache[self.index(sets)]

    def count(self, sets: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return the score of ``sets[i]`` plus column d, wherever ``wanted[i, d]``."""
        found = score_extensions(self.layout, self._cell_scores, sets, wanted)
        if self._score_name != "bdeu":
            declared = self.layout.declared
            states, which = np.unique(
                np.outer(declared[sets].prod(axis=1), declared), return_inverse=True
            )
            penalties = np.array(
                [penalty(self._score_name, self._rows, count) for count in states.tolist()]
            )
            found -= np.rint(np.minimum(penalties, _RUINOUS * (sets.shape[1] + 1)) * UNIT).astype(
                np.int64
            )[which]
        return found

    def candidates(self) -> Candidates:
        """Rank what has been scored so far. Equal scores keep the order in which they were scored."""
        children, parents, scores = map(np.concatenate, zip(*self._families, strict=True))
        order = np.lexsort((-scores, children))
        self.seen = np.pad(self.seen, (0, len(scores) - len(self.seen)))[order]
        self._families = [(children[order], parents[order], scores[order])]
        children, parents, scores = self._families[0]
        return Candidates(np.searchsorted(children, np.arange(self.width + 1)), parents, scores)

    def in_table_order(self, parents: np.ndarray) -> list[list[int]]:
        """Turn ``parents[variable]`` into lists, numbered as the table's columns are."""
        original = self.layout.original
        return [
            sorted(original[given[given != subsets.NONE]].tolist())
            for given in parents[np.argsort(original)]
        ]

    def _run(self, sets: np.ndarray) -> None:
        self._turns[self.index(sets)] = self._turn + 1 + np.arange(len(sets))
        self._turn += len(sets)
        self._families += self._map(
            self._score, (sets[at : at + _BATCH] for at in range(0, len(sets), _BATCH))
        )

    def _score(self, sets: np.ndarray) -> tuple[np.ndarray, ...]:
        sets = np.ascontiguousarray(sets)
        wanted = subsets.unseen_extensions(sets, self._places, self._turns)
        return subsets.keep_families(
            sets, wanted, self.count(sets, wanted), self._places, self._cache, self._twins
        )


def _earlier_twins(layout: Layout) -> np.ndarray:
    """Return for each column the last one before it that no score can tell from it, or -1.

    Twins split the rows alike and declare as many states: constant positions, for the most part. Any network
    can be relabelled so that its parents are the first twins, which removes a great many ties.
    """
    twins = np.full(len(layout.states), -1)
    last: dict[tuple[int, bytes], int] = {}
    for column, states in enumerate(layout.states):
        first_rows = np.unique(states, return_index=True)[1].astype(np.int32)
        key = (layout.declared[column], first_rows[states].tobytes())
        twins[column], last[key] = last.get(key, -1), column
    return twins
