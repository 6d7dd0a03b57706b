"""Scoring, pruning and ranking each variable's candidate parent sets."""

from collections.abc import Callable, Iterable
from itertools import chain, combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.networks import subsets
from gpgm_core.networks.counting import score_extensions
from gpgm_core.networks.duplicates import earlier_duplicates
from gpgm_core.networks.layout import lay_out
from gpgm_core.networks.scores import UNIT, penalty, set_score, tabulate
from gpgm_core.networks.subsets import NO_DUPLICATE, NONE, Families
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""The built-in ``map``, or that of a thread pool."""

_SETS_PER_BATCH = 128
# No data can repay this penalty for each member. Larger ones are cut to it, to fit an integer.
_RUINOUS_PENALTY = 2.0**33


class Candidates(NamedTuple):
    """Every variable's candidate parent sets. A *row* is one parent set of one child.

    Attributes:
        starts: ``[child]``, its first row. One more entry ends the last child's rows.
        parents: ``[row, slot]``, the members of the set, padded with NONE.
        scores: ``[row]``, the score. Each child's rows run from its best set to the empty set.
    """

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray


class Scorer:
    """Scores sets of columns on request, each once, and keeps the families that survive pruning.

    Columns are numbered as in ``layout``. An array of ``sets`` has one ascending set in each row.

    Attributes:
        limit: The most parents that a variable can have.
        screened: Whether some parent sets within the limit may be left unscored.
        seen: A flag for each row of the latest ``candidates()``, for the search to use. A flag
            follows its row when more are ranked.
    """

    def __init__(self, table: Table, settings: Learning, mapper: Mapper = map) -> None:
        self.layout = lay_out(table)
        self.width = table.width
        self.limit = min(settings.max_parents, table.width - 1)
        self.screened = True
        self.seen = np.empty(0, bool)
        self._map = mapper
        self._score_name = settings.score
        self._total_weight = table.total
        self._cell_scores = tabulate(table, settings)
        self._families: list[Families] = []

        # The kernels in subsets.py say what these arrays hold.
        n_sets = subsets.count_sets(table.width, self.limit)
        self._place_values = subsets.list_place_values(table.width, self.limit)
        self._set_scores = np.zeros(n_sets, np.int64)
        self._set_scores[0] = round(set_score(table, [], settings) * UNIT)
        self._turns = np.zeros(n_sets, np.int32)
        self._turns_taken = 0
        if settings.search == "memetic":
            self._duplicates = earlier_duplicates(self.layout.states, self.layout.declared)
        else:
            self._duplicates = np.full(self.width, NO_DUPLICATE)

    def score_all(self, parents: int) -> None:
        """Score every parent set up to this size."""
        for size in range(min(parents, self.limit) + 1):
            sets = _all_sets(self.width, size)
            self._score_in_batches(self.unextended(sets))
        self.screened = parents < self.limit

    def extend(self, sets: np.ndarray) -> None:
        """Score each of these sets plus every other column.

        The smaller sets that pruning compares them with are scored first.
        """
        sets = self.unextended(sets)
        if len(sets) == 0:
            return
        less_one_member = [np.delete(sets, k, axis=1) for k in range(sets.shape[1])]
        self.extend(np.concatenate(less_one_member))
        _, distinct = np.unique(self.index(sets), return_index=True)
        self._score_in_batches(sets[distinct])

    def index(self, sets: np.ndarray) -> np.ndarray:
        """Return the number under which each set is stored."""
        indices = np.zeros(len(sets), np.int64)
        for k, members in enumerate(sets.T):
            indices += self._place_values[k][members]
        return indices

    def is_extended(self, sets: np.ndarray) -> np.ndarray:
        return self._turns[self.index(sets)] > 0

    def unextended(self, sets: np.ndarray) -> np.ndarray:
        return sets[~self.is_extended(sets)]

    def scores_of(self, sets: np.ndarray) -> np.ndarray:
        """Look up sets that have been scored, of at most ``limit`` columns."""
        return self._set_scores[self.index(sets)]

    def best_triples(self, order: np.ndarray, count: int) -> np.ndarray:
        """Return sets of three: each variable with its best earlier pairs that are not extended."""
        return subsets.best_triples(order, count, self._place_values, self._set_scores, self._turns)

    def extension_scores(self, sets: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return ``[i, column]``, the score of ``sets[i]`` plus that column, where it is wanted."""
        scores = score_extensions(self.layout, self._cell_scores, sets, wanted)
        if self._score_name != "bdeu":
            scores -= self._extension_penalties(sets)
        return scores

    def candidates(self) -> Candidates:
        """Rank what has been scored so far. Equal scores keep the order they were scored in."""
        children = np.concatenate([batch.children for batch in self._families])
        parents = np.concatenate([batch.parents for batch in self._families])
        scores = np.concatenate([batch.scores for batch in self._families])
        order = np.lexsort((-scores, children))
        ranked = Families(children[order], parents[order], scores[order])
        self._families = [ranked]

        n_new = len(scores) - len(self.seen)
        self.seen = np.pad(self.seen, (0, n_new))[order]
        starts = np.searchsorted(ranked.children, np.arange(self.width + 1))
        return Candidates(starts, ranked.parents, ranked.scores)

    def in_table_order(self, parents: np.ndarray) -> list[list[int]]:
        """Turn ``parents[variable, slot]`` into lists, numbered as the table's columns are."""
        original = self.layout.original
        parent_lists = []
        for variable in np.argsort(original):
            padded = parents[variable]
            members = original[padded[padded != NONE]]
            parent_lists.append(sorted(members.tolist()))
        return parent_lists

    def _extension_penalties(self, sets: np.ndarray) -> np.ndarray:
        """Return ``[i, column]``, the penalty of ``sets[i]`` plus that column, in score units."""
        declared = self.layout.declared
        products = np.outer(declared[sets].prod(axis=1), declared)
        distinct, inverse = np.unique(products, return_inverse=True)
        penalties = [
            penalty(self._score_name, self._total_weight, states) for states in distinct.tolist()
        ]
        n_members = sets.shape[1] + 1
        capped = np.minimum(penalties, _RUINOUS_PENALTY * n_members)
        in_units = np.rint(capped * UNIT).astype(np.int64)
        return in_units[inverse]

    def _score_in_batches(self, sets: np.ndarray) -> None:
        """Extend distinct sets. Their turns are fixed first, so threads cannot change results."""
        first_turn = self._turns_taken + 1
        self._turns[self.index(sets)] = first_turn + np.arange(len(sets))
        self._turns_taken += len(sets)
        batch_starts = range(0, len(sets), _SETS_PER_BATCH)
        batches = (sets[start : start + _SETS_PER_BATCH] for start in batch_starts)
        self._families.extend(self._map(self._score_batch, batches))

    def _score_batch(self, sets: np.ndarray) -> Families:
        sets = np.ascontiguousarray(sets)
        wanted = subsets.unseen_extensions(sets, self._place_values, self._turns)
        scores = self.extension_scores(sets, wanted)
        return subsets.keep_families(
            sets, wanted, scores, self._place_values, self._set_scores, self._duplicates
        )


def _all_sets(width: int, size: int) -> np.ndarray:
    members = chain.from_iterable(combinations(range(width), size))
    return np.fromiter(members, np.int64).reshape(comb(width, size), size)
