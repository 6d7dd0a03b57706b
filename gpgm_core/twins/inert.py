"""Which code does nothing.

A twin set is *live* if its programs differ in fitness, and *inert* if they have different symbols
at its node and yet the same fitness. Whatever lies below an inert node is inert too.
"""

from functools import cached_property

import numpy as np

from gpgm_core.kernels import kernel
from gpgm_core.trees import walks
from gpgm_core.twins.fitness import Limit, varies_within
from gpgm_core.twins.pool import Pool
from gpgm_core.twins.sets import NO_NODE

UNKNOWN = 0
LIVE = 1
INERT = 2

LEAST_EVIDENCE = 5  # twin sets, or else nodes with a verdict

_BLINDING = {Limit.NOISE, Limit.FEW_VALUES, Limit.NO_TIES}
_LEAST_SHARE_OF_LONE_VALUES = 0.4  # Among real numbers, most values belong to just one program.
_LEAST_TIES = 5
_MOST_TIES_ACROSS_SIZES = 0.05  # the share of tied values, if fitness includes size


class InertCode:
    """What a pool's twins say about the nodes of its newest generation."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self.limits = _limits_from_ties(pool) if Limit.NOISE not in pool.limits else ()
        self.can_be_found = not _BLINDING & {*pool.limits, *self.limits}

    @cached_property
    def node_verdicts(self) -> np.ndarray:
        """``UNKNOWN``, ``LIVE`` or ``INERT`` for each of the pool's nodes."""
        nodes, sets = self._compared
        verdicts = np.full(len(self._pool.sets), UNKNOWN, np.int8)
        verdicts[nodes] = self._set_verdicts[sets]
        _spread_inert_down(verdicts, self._pool.tree_parents)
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

        The worst value is often a penalty that unlike programs share, so it is left out.
        """
        pool = self._pool
        is_usable = np.isfinite(pool.fitness) & (pool.levels < pool.levels.max())
        nodes = pool.twin_nodes[is_usable[pool.programs[pool.twin_nodes]]]
        sets = pool.sets[nodes]
        if Limit.SIZE in self.limits:
            sizes = pool.population.sizes
            keys = sets.astype(np.int64) * (sizes.max() + 1) + sizes[pool.programs[nodes]]
            _, sets = np.unique(keys, return_inverse=True)
        return nodes, sets

    @cached_property
    def _symbol_varies(self) -> np.ndarray:
        nodes, sets = self._compared
        return varies_within(sets, self._pool.population.nodes[nodes], sets.max(initial=0) + 1)

    @cached_property
    def _set_verdicts(self) -> np.ndarray:
        nodes, sets = self._compared
        levels = self._pool.levels[self._pool.programs[nodes]]
        is_live = varies_within(sets, levels, len(self._symbol_varies))
        return np.select([is_live, self._symbol_varies], [LIVE, INERT], UNKNOWN)

    @cached_property
    def _tested_nodes(self) -> np.ndarray:
        """One node of the newest programs from each set in which the symbol varies."""
        nodes, sets = self._compared
        is_tested = self._symbol_varies[sets] & self._is_current_node[nodes]
        node_of_set = np.full(len(self._symbol_varies), NO_NODE)
        node_of_set[sets[is_tested]] = nodes[is_tested]
        return node_of_set[node_of_set != NO_NODE]


def _limits_from_ties(pool: Pool) -> tuple[Limit, ...]:
    """Check that equal fitness can mean equal behaviour, and that it does not come by chance."""
    population = pool.population
    programs_at_level = np.bincount(pool.levels)
    if len(programs_at_level) == len(population) > 1:
        return (Limit.NO_TIES,)
    lone_values = np.count_nonzero(programs_at_level == 1)
    if lone_values < _LEAST_SHARE_OF_LONE_VALUES * len(programs_at_level):
        return (Limit.FEW_VALUES,)

    ties = len(programs_at_level) - lone_values
    ties_across_sizes = varies_within(pool.levels, population.sizes, len(programs_at_level)).sum()
    sizes_vary = np.ptp(population.sizes) > 0
    if sizes_vary and ties >= _LEAST_TIES and ties_across_sizes <= _MOST_TIES_ACROSS_SIZES * ties:
        return (Limit.SIZE,)
    return ()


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
