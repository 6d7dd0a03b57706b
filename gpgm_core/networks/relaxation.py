"""The linear program behind the bound, as HiGHS holds it.

It has a column for each parent set in play. It has a constraint for each variable, whose sets'
shares add up to 1, and then one for each cluster (see clusters.py). A parent set is known by its
row among the candidates, and a network by one such row for each variable.
"""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import highspy
import numpy as np

from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.clusters import CLUSTER_LENGTH, violated_clusters
from gpgm_core.networks.network import TOLERANCE
from gpgm_core.networks.scores import UNIT

PRECISION = TOLERANCE / 10
_LEAST_IMPROVEMENT = 1e-7
_LEAST_SHARE = 1e-9
_NEW_SETS_PER_VARIABLE = 5
_ANY_THREADS = 0
_OPTIONS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": PRECISION}


class Solution(NamedTuple):
    """The share of each set in play, the price of each cluster, and the score that they reach."""

    shares: np.ndarray
    prices: np.ndarray
    objective: float


class Pricing(NamedTuple):
    """A bound, and for each candidate, how far below it any network with that set must stay."""

    bound: float
    shortfalls: np.ndarray


class Outcome(NamedTuple):
    """A bound from branching, and the network that it found, if that has no cycle."""

    bound: float
    network: np.ndarray | None


class Relaxation:
    """The program, which starts without sets or clusters.

    Its scores are in natural logarithms, and relative to each variable's best set, which scores 0.
    """

    def __init__(self, candidates: Candidates, deadline: float) -> None:
        self._deadline = deadline
        self._starts = candidates.starts
        self._parents = candidates.parents
        self._width = len(self._starts) - 1
        self._children = np.repeat(np.arange(self._width), np.diff(self._starts))
        best_scores = candidates.scores[self._starts[self._children]]
        self._scores = (candidates.scores - best_scores) / UNIT
        self._sets = np.empty(0, np.int64)
        self._clusters = np.empty((0, CLUSTER_LENGTH), bool)

        self._highs: Any = highspy.Highs()
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        ones = np.ones(self._width)
        no_entries = np.zeros((self._width, 0), bool)
        self._highs.addRows(self._width, ones, ones, *_compress(no_entries))

    def score(self, network: np.ndarray) -> float:
        return self._scores[network].sum()

    def add_sets(self, sets: np.ndarray) -> None:
        is_child = self._children[sets] == np.arange(self._width)[:, None]
        entries = np.vstack([is_child, self._escapes(self._clusters, sets)])
        lower = np.zeros(len(sets))
        upper = np.full(len(sets), highspy.kHighsInf)
        self._highs.addCols(len(sets), self._scores[sets], lower, upper, *_compress(entries.T))
        self._sets = np.concatenate([self._sets, sets])

    def add_clusters(self, clusters: np.ndarray) -> None:
        entries = self._escapes(clusters, self._sets)
        lower = np.ones(len(clusters))
        upper = np.full(len(clusters), highspy.kHighsInf)
        self._highs.addRows(len(clusters), lower, upper, *_compress(entries))
        self._clusters = np.vstack([self._clusters, clusters])

    def solve(self, integer: bool = False) -> bool:
        """Solve as far as time allows, and say whether that reached the optimum."""
        time_limit = self._deadline - time.monotonic()
        if time_limit <= 0:
            return False
        if not integer:
            # The simplex solver's clock runs on from one solve to the next.
            time_limit += self._highs.getRunTime()
        self._highs.setOptionValue("time_limit", time_limit)
        status = self._highs.run()
        if status == highspy.HighsStatus.kError:
            # This process has already used HiGHS with another number of threads.
            self._highs.setOptionValue("threads", _ANY_THREADS)
            self._highs.run()
        return self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def solution(self) -> Solution:
        solution = self._highs.getSolution()
        cluster_duals = np.array(solution.row_dual[self._width :])
        return Solution(
            shares=np.array(solution.col_value),
            prices=np.maximum(0, -cluster_duals),
            objective=self._highs.getObjectiveValue(),
        )

    def price(self, prices: np.ndarray) -> Pricing:
        """Work out the bound that ``prices[cluster]`` give, over all candidates."""
        values = self._scores.copy()
        for child in range(self._width):
            relevant = np.flatnonzero((prices != 0) & self._clusters[:, child])
            sets = np.arange(self._starts[child], self._starts[child + 1])
            escapes = self._escapes(self._clusters[relevant], sets)
            values[sets] += np.einsum("c,cs->s", prices[relevant], escapes)
        best_values = np.maximum.reduceat(values, self._starts[:-1])
        return Pricing(
            bound=best_values.sum() - prices.sum(),
            shortfalls=best_values[self._children] - values,
        )

    def improving_sets(self, shortfalls: np.ndarray) -> list[int]:
        """Return a few sets for each variable that fall less short than all its sets in play."""
        least_in_play = np.full(self._width, np.inf)
        np.minimum.at(least_in_play, self._children[self._sets], shortfalls[self._sets])
        to_beat = least_in_play[self._children] - _LEAST_IMPROVEMENT
        better = np.flatnonzero(shortfalls < to_beat)
        best_first = better[np.argsort(shortfalls[better], kind="stable")]
        sets: list[int] = []
        for child in range(self._width):
            of_child = best_first[self._children[best_first] == child]
            sets.extend(of_child[:_NEW_SETS_PER_VARIABLE])
        return sets

    def violated_clusters(self, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return clusters that these shares of the sets in play violate."""
        is_used = shares > _LEAST_SHARE
        used = self._sets[is_used]
        return violated_clusters(
            self._width, self._children[used], self._parents[used], shares[is_used], rng
        )

    def branch(
        self, hopeful: np.ndarray, best: np.ndarray, rng: np.random.Generator
    ) -> Iterator[Outcome]:
        """Yield bounds on the networks made of ``hopeful`` sets, starting from ``best``.

        A solution's cycles are added as clusters, until a solution has none or time is up.
        """
        self.add_sets(np.setdiff1d(hopeful, self._sets))
        self._allow_only_whole(np.concatenate([hopeful, best]))
        columns = np.arange(len(self._sets), dtype=np.int32)
        best_shares = np.isin(self._sets, best).astype(float)
        while time.monotonic() < self._deadline:
            self._highs.setSolution(len(columns), columns, best_shares)
            solved = self.solve(integer=True)
            bound = self._highs.getInfo().mip_dual_bound
            if not solved:
                timed_out = self._highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit
                if timed_out and np.isfinite(bound):
                    yield Outcome(bound, None)
                return
            shares = np.rint(self._highs.getSolution().col_value)
            cycles = self.violated_clusters(shares, rng)
            if len(cycles) == 0:
                yield Outcome(bound, np.sort(self._sets[shares > 0]))
                return
            yield Outcome(bound, None)
            self.add_clusters(cycles)

    def _allow_only_whole(self, allowed: np.ndarray) -> None:
        """Limit the shares of these sets to 0 or 1, and those of the other sets in play to 0."""
        n_columns = len(self._sets)
        columns = np.arange(n_columns, dtype=np.int32)
        lower = np.zeros(n_columns)
        upper = np.isin(self._sets, allowed).astype(float)
        self._highs.changeColsBounds(n_columns, columns, lower, upper)
        self._highs.changeColsIntegrality(n_columns, columns, np.ones(n_columns, np.uint8))

    def _escapes(self, clusters: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """Return ``[cluster, set]``, whether the set's child is inside and its members outside."""
        escapes = clusters[:, self._children[sets]]
        for members in self._parents[sets].T:
            escapes &= ~clusters[:, members]
        return escapes


def _compress(entries: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Return a matrix of truth values, row by row, as the four arguments that HiGHS takes.

    They are the number of entries, where each row starts, each entry's column, and its value.
    """
    rows, columns = np.nonzero(entries)
    starts = np.searchsorted(rows, np.arange(len(entries)))
    return len(rows), starts.astype(np.int32), columns.astype(np.int32), np.ones(len(rows))
