"""Which code does nothing.

A twin set is *live* if its programs differ in fitness. It is *inert* if they have the same fitness,
although the symbol at its node varies and their subtrees are not known to be equivalent. Whatever
lies below an inert node is inert too.
"""

from functools import cached_property

import numpy as np

from gpgm_core.kernels import kernel
from gpgm_core.trees import walks
from gpgm_core.twins.equivalents import equivalence_classes
from gpgm_core.twins.fitness import varies_within
from gpgm_core.twins.limits import Limit, limit_from_ties
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.sets import NO_NODE

UNKNOWN = 0
LIVE = 1
INERT = 2

LEAST_EVIDENCE = 5  # twin sets, or else nodes with a verdict

_BLINDING = {Limit.NOISE, Limit.FEW_VALUES, Limit.NO_TIES}
_SHARE_OF_VALUES_COMPARED = 0.95


class InertCode:
    """What a pool's twins say about the nodes of its newest generation."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.limits = [pool.limit] if pool.limit else []
        from_ties = limit_from_ties(pool.population, pool.levels)
        if from_ties and pool.limit is not Limit.NOISE:
            self.limits.append(from_ties)
        self.can_be_found = not _BLINDING & set(self.limits)

    @cached_property
    def node_verdicts(self) -> np.ndarray:
        """``UNKNOWN``, ``LIVE`` or ``INERT`` for each of the pool's nodes."""
        nodes, sets = self._compared
        verdicts = np.full(len(self._pool.sets), UNKNOWN, np.int8)
        verdicts[nodes] = self._set_verdicts[sets]
        _spread_inert_down(verdicts, self._pool.nodes.tree_parents)
        return verdicts

    def by_position(self) -> list[float | None]:
        """Return the inert share of each position's nodes, or None where twins are too few."""
        pool = self._pool
        shares, _ = self._shares(pool.positions, len(pool.prototype))
        return [None if np.isnan(share) else share for share in shares.tolist()]

    def overall(self) -> float | None:
        """Estimate the inert share of all nodes, inside the prototype tree or not.

        Twins are rarer and inert code is commoner further down, so each depth is judged alone. One
        with too few twins is taken to be like the depth above it.
        """
        depths = walks.depths(self._pool.population.arities)
        shares, nodes = self._shares(depths, depths.max() + 1)
        if np.isnan(shares[1:]).all():
            return None
        last_judged = np.maximum.accumulate(np.where(np.isnan(shares), 0, np.arange(len(shares))))
        return float(np.average(np.nan_to_num(shares[last_judged]), weights=nodes))

    def _shares(self, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each group's inert share or NaN, and its number of nodes in the newest programs.

        ``groups`` gives each node's group, or -1. All nodes of a twin set are in the same group.
        """
        unknown, live, inert = _tally(groups, self.node_verdicts, self._is_current_node, count)
        nodes = unknown + live + inert

        tested = self._tested_nodes[groups[self._tested_nodes] >= 0]
        sets = np.bincount(groups[tested], minlength=count)
        inert_sets = np.bincount(groups[tested], self.node_verdicts[tested] == INERT, count)

        with np.errstate(invalid="ignore"):
            estimate = np.where(sets >= LEAST_EVIDENCE, inert_sets / sets, inert / (inert + live))
            bounded = np.clip(estimate, inert / nodes, 1 - live / nodes)
        has_majority = (live + inert >= LEAST_EVIDENCE) & (2 * np.maximum(live, inert) > nodes)
        is_judged = (sets >= LEAST_EVIDENCE) | has_majority
        return np.where(is_judged, bounded, np.nan), nodes

    @cached_property
    def _is_current_node(self) -> np.ndarray:
        return np.repeat(self._pool.is_current, self._pool.population.sizes)

    @cached_property
    def _compared(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes whose programs' fitness is compared, and the set that each is compared in.

        The worst values are often penalties that unlike programs share, so they are left out.
        """
        pool = self._pool
        is_finite = np.isfinite(pool.fitness)
        worst_level = pool.levels[is_finite].max(initial=0)
        is_usable = is_finite & (pool.levels < _SHARE_OF_VALUES_COMPARED * worst_level)
        nodes = pool.twin_nodes[is_usable[pool.programs[pool.twin_nodes]]]
        sets = pool.sets[nodes]
        if Limit.SIZE in self.limits:
            sizes = pool.population.sizes
            keys = sets.astype(np.int64) * (sizes.max() + 1) + sizes[pool.programs[nodes]]
            _, sets = np.unique(keys, return_inverse=True)
        return nodes, sets

    @cached_property
    def _set_verdicts(self) -> np.ndarray:
        pool = self._pool
        nodes, sets = self._compared
        levels = pool.levels[pool.programs[nodes]]
        count = len(self._symbol_varies)
        is_live = varies_within(sets, levels, count)
        classes = equivalence_classes(pool.nodes.subtrees[nodes], sets, levels, is_live[sets])
        is_inert = self._symbol_varies & varies_within(sets, classes, count)
        return np.select([is_live, is_inert], [LIVE, INERT], UNKNOWN)

    @cached_property
    def _symbol_varies(self) -> np.ndarray:
        nodes, sets = self._compared
        return varies_within(sets, self._pool.population.nodes[nodes], sets.max(initial=0) + 1)

    @cached_property
    def _tested_nodes(self) -> np.ndarray:
        """One node of the newest programs from each set with a verdict and a varying symbol."""
        nodes, sets = self._compared
        is_tested_set = self._symbol_varies & (self._set_verdicts != UNKNOWN)
        is_tested = is_tested_set[sets] & self._is_current_node[nodes]
        node_of_set = np.full(len(is_tested_set), NO_NODE)
        node_of_set[sets[is_tested]] = nodes[is_tested]
        return node_of_set[node_of_set != NO_NODE]


@kernel
def _tally(
    groups: np.ndarray, verdicts: np.ndarray, is_counted: np.ndarray, count: int
) -> np.ndarray:
    """Return ``[verdict, group]``, a number of nodes. The arrays have an item for each node."""
    tally = np.zeros((INERT + 1, count), np.int64)
    for node in range(len(groups)):
        if is_counted[node] and groups[node] >= 0:
            tally[verdicts[node], groups[node]] += 1
    return tally


@kernel
def _spread_inert_down(verdicts: np.ndarray, tree_parents: np.ndarray) -> None:
    """Mark every node below an inert one. In prefix order, a tree parent always comes first."""
    for node in range(len(verdicts)):
        above = tree_parents[node]
        if above != NO_NODE and verdicts[above] == INERT:
            verdicts[node] = INERT
