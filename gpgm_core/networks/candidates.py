"""Each variable's candidate parent sets: scored, pruned and ranked."""

from collections.abc import Callable, Iterable
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.networks import subsets
from gpgm_core.networks.counting import lay_out, score_extensions
from gpgm_core.networks.scores import UNIT, tabulate
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""``map``, or a thread pool's."""

_BATCH = 128


class Candidates(NamedTuple):
    """Variable v's parent sets are rows ``starts[v]:starts[v + 1]``, best first. The last is the empty set."""

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray


class Scorer:
    """Scores sets of columns on request, each once, and collects the parent sets that survive pruning.

    Columns are numbered as in ``layout``.
    """

    def __init__(self, table: Table, settings: Learning, mapper: Mapper) -> None:
        self.layout = lay_out(table)
        self.width = table.width
        self.limit = min(settings.max_parents, table.width - 1)
        self._cell_scores = tabulate(table, settings)
        self._places, stored = subsets.place_values(table.width, self.limit)
        self._cache = np.zeros(stored, np.int64)
        prior = settings.sample_size
        import math

        self._cache[0] = round((math.lgamma(prior + table.weights.sum()) - math.lgamma(prior)) * UNIT)
        self._turns = np.zeros(stored, np.int32)
        self._turn = 0
        self._map = mapper
        self._families: list[tuple[np.ndarray, ...]] = []

    def extend_all(self, size: int) -> None:
        """Score every set of ``size + 1`` columns. All smaller sets must have been scored."""
        every = combinations(range(self.width - 1), size)
        self._run(np.array(list(every), np.int64).reshape(comb(self.width - 1, size), size))

    def _run(self, sets: np.ndarray) -> None:
        self._turns[self._index(sets)] = self._turn + 1 + np.arange(len(sets))
        self._turn += len(sets)
        self._families += self._map(self._score, (sets[at : at + _BATCH] for at in range(0, len(sets), _BATCH)))

    def _index(self, sets: np.ndarray) -> np.ndarray:
        return self._places[np.arange(sets.shape[1]), sets].sum(axis=1)

    def _score(self, sets: np.ndarray) -> tuple[np.ndarray, ...]:
        wanted = subsets.unseen_extensions(sets, self._places, self._turns)
        found = score_extensions(self.layout, self._cell_scores, sets, wanted)
        return subsets.keep_families(sets, wanted, found, self._places, self._cache)

    def candidates(self) -> Candidates:
        """Rank what has been scored so far. Equal scores keep the order in which they were scored."""
        children, parents, scores = map(np.concatenate, zip(*self._families, strict=True))
        order = np.lexsort((-scores, children))
        self._families = [(children[order], parents[order], scores[order])]
        children, parents, scores = self._families[0]
        return Candidates(np.searchsorted(children, np.arange(self.width + 1)), parents, scores)
