"""An upper bound on the best score, from the cluster relaxation of Jaakkola et al. (2010), as in GOBNILP.

A network picks one parent set per variable, and in every cluster of variables at least one has no parent inside
the cluster. HiGHS solves the linear relaxation over the few sets and clusters that prove to matter.

That bound does not rest on the solver's tolerances. For any prices p >= 0 on clusters, no network beats

    sum over variables of max over its sets of (score + prices of the clusters that the set escapes) - sum of p

and this is evaluated over all candidates. If a gap remains and few sets could still be in a better network,
HiGHS's branch and bound takes over on those.
"""

import time
from collections.abc import Iterator
from typing import Any

import highspy
import numpy as np

from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.clusters import violated_clusters
from gpgm_core.networks.network import TOLERANCE
from gpgm_core.networks.scores import UNIT
from gpgm_core.networks.subsets import NONE

_MOST_INTEGER_SETS = 30_000


def certify(
    candidates: Candidates, parents: np.ndarray, seconds: float
) -> tuple[float, np.ndarray]:
    """Return how far above the returned network the bound lies, and that network: ``parents``, or a better one."""
    deadline = time.monotonic() + seconds
    program = _Program(candidates, deadline)
    best = np.array([program.row_of(v, given) for v, given in enumerate(parents)])
    program.add_sets(np.union1d(best, candidates.starts[1:] - 1))
    score = program.scores[best].sum()
    bound, shortfalls = program.price(np.zeros(0))
    rng = np.random.default_rng(0)
    while bound - score > TOLERANCE and program.solve():
        shares, prices, values = program.solution()
        priced, behind = program.price(prices)
        if priced < bound:
            bound, shortfalls = priced, behind
        sets = program.improving(behind) if priced - values > TOLERANCE / 10 else []
        clusters = program.cuts(shares, rng)
        if not len(sets) and not len(clusters):
            break
        program.add_sets(np.array(sets, np.int64))
        program.add_clusters(clusters)

    hopeful = np.flatnonzero(shortfalls <= bound - score + TOLERANCE)
    if bound - score > TOLERANCE and len(hopeful) <= _MOST_INTEGER_SETS:
        for limit, network in program.branch(hopeful, best, rng):
            if network is not None and program.scores[network].sum() > score:
                best, score = network, program.scores[network].sum()
            bound = min(bound, max(limit, score))
            if bound - score <= TOLERANCE:
                break
    return max(0.0, float(bound - score)), candidates.parents[best]


class _Program:
    """HiGHS's model: a column for each parent set in play, a row for each variable, then one for each cluster."""

    def __init__(self, candidates: Candidates, deadline: float) -> None:
        self.starts, self.parents = candidates.starts, candidates.parents
        self.width = len(self.starts) - 1
        self.children = np.repeat(np.arange(self.width), np.diff(self.starts))
        self.scores = (
            candidates.scores - candidates.scores[self.starts[self.children]]
        ) / UNIT  # the best are 0
        self.sets = np.empty(0, np.int64)
        self.clusters = np.empty((0, NONE + 1), bool)
        self.deadline = deadline
        self.highs: Any = highspy.Highs()
        for option, value in {
            "output_flag": False,
            "threads": 1,
            "mip_rel_gap": 0.0,
            "mip_abs_gap": TOLERANCE / 10,
        }.items():
            self.highs.setOptionValue(option, value)
        self.highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        ones = np.ones(self.width)
        self.highs.addRows(self.width, ones, ones, *_sparse(np.zeros((self.width, 0), bool)))

    def row_of(self, v: int, given: np.ndarray) -> int:
        return (
            self.starts[v]
            + (self.parents[self.starts[v] : self.starts[v + 1]] == given).all(axis=1).argmax()
        )

    def escapes(self, clusters: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """Return ``[cluster, set]``: whether the set's child is in the cluster and none of its parents is."""
        found = clusters[:, self.children[sets]]
        for members in self.parents[sets].T:
            found &= ~clusters[:, members]
        return found

    def add_sets(self, sets: np.ndarray) -> None:
        entries = np.vstack(
            [
                self.children[sets] == np.arange(self.width)[:, None],
                self.escapes(self.clusters, sets),
            ]
        )
        limits = np.zeros(len(sets)), np.full(len(sets), highspy.kHighsInf)
        self.highs.addCols(len(sets), self.scores[sets], *limits, *_sparse(entries.T))
        self.sets = np.concatenate([self.sets, sets])

    def add_clusters(self, clusters: np.ndarray) -> None:
        limits = np.ones(len(clusters)), np.full(len(clusters), highspy.kHighsInf)
        self.highs.addRows(len(clusters), *limits, *_sparse(self.escapes(clusters, self.sets)))
        self.clusters = np.vstack([self.clusters, clusters])

    def solve(self, integer: bool = False) -> bool:
        """Solve as far as time allows, and say whether that reached the optimum."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            return False
        # The simplex solver's clock runs on from one solve to the next.
        self.highs.setOptionValue("time_limit", left + (0 if integer else self.highs.getRunTime()))
        if (
            self.highs.run() == highspy.HighsStatus.kError
        ):  # the process has used HiGHS with other threads
            self.highs.setOptionValue("threads", 0)
            self.highs.run()
        return self.highs.getModelStatus() == highspy.HighsModelStatus.kOptimal

    def solution(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Return each set's share, each cluster's price, and the objective."""
        found = self.highs.getSolution()
        prices = np.maximum(0, -np.array(found.row_dual[self.width :]))
        return np.array(found.col_value), prices, self.highs.getObjectiveValue()

    def price(self, prices: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the bound that these prices give, and how far below it each set keeps any network that uses it."""
        values = self.scores.copy()
        for v in range(self.width):
            priced = np.flatnonzero(prices * self.clusters[:, v])
            rows = np.arange(self.starts[v], self.starts[v + 1])
            values[rows] += np.einsum(
                "c,cs->s", prices[priced], self.escapes(self.clusters[priced], rows)
            )
        tops = np.maximum.reduceat(values, self.starts[:-1])
        return tops.sum() - prices.sum(), tops[self.children] - values

    def improving(self, shortfalls: np.ndarray) -> list[int]:
        """Return each variable's few sets that beat all those in play, at the latest prices."""
        in_play = np.full(self.width, np.inf)
        np.minimum.at(in_play, self.children[self.sets], shortfalls[self.sets])
        better = np.flatnonzero(shortfalls < in_play[self.children] - 1e-7)
        better = better[np.argsort(shortfalls[better], kind="stable")]
        return [row for v in range(self.width) for row in better[self.children[better] == v][:5]]

    def cuts(self, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        used = self.sets[shares > 1e-9]
        return violated_clusters(
            self.width, self.children[used], self.parents[used], shares[shares > 1e-9], rng
        )

    def branch(
        self, hopeful: np.ndarray, best: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[float, np.ndarray | None]]:
        """Yield bounds on the networks made of ``hopeful`` sets, each with its solution unless that has a cycle."""
        self.add_sets(np.setdiff1d(hopeful, self.sets))
        columns = np.arange(len(self.sets), dtype=np.int32)
        self.highs.changeColsBounds(
            len(columns), columns, 0.0 * columns, 1.0 * np.isin(self.sets, [*hopeful, *best])
        )
        self.highs.changeColsIntegrality(len(columns), columns, np.ones(len(columns), np.uint8))
        while time.monotonic() < self.deadline:
            self.highs.setSolution(len(columns), columns, 1.0 * np.isin(self.sets, best))
            solved, limit = self.solve(integer=True), self.highs.getInfo().mip_dual_bound
            if not solved:
                if (
                    self.highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit
                    and np.isfinite(limit)
                ):
                    yield limit, None
                return
            shares = np.rint(self.highs.getSolution().col_value)
            cycles = self.cuts(shares, rng)
            yield limit, None if len(cycles) else np.sort(self.sets[shares > 0])
            if not len(cycles):
                return
            self.add_clusters(cycles)


def _sparse(entries: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Return a matrix of truth values in HiGHS's compressed form, row by row."""
    rows, columns = np.nonzero(entries)
    starts = np.searchsorted(rows, np.arange(len(entries))).astype(np.int32)
    return len(rows), starts, columns.astype(np.int32), np.ones(len(rows))
