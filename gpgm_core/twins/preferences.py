"""Which pairings of symbols a generation prefers, at the two ends of an edge."""

import numpy as np

from gpgm_core.trees.paths import Pair
from gpgm_core.trees.prototype import Prototype
from gpgm_core.twins.pool import Pool


class Preferences:
    """How much commoner each pairing is, among the newest distinct programs, than shape predicts.

    Attributes:
        counts: ``[first state, second state]``, the programs that have both.
        conformity: For each pairing, the logarithm of its count over the predicted count. Both
            have 1 added, so that rare pairings say little.
    """

    def __init__(self, pool: Pool, pair: Pair) -> None:
        self.pair = pair
        first, second = pair
        shape = len(pool.prototype.states[first]), len(pool.prototype.states[second])
        columns = pool.current_columns
        cells = columns[first].astype(np.int64) * shape[1] + columns[second]
        self.counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

        alike_first = _alike(pool.prototype, first)
        alike_second = _alike(pool.prototype, second)
        with_that_shape = alike_first @ self.counts @ alike_second
        first_shares = _shares_among_alike(self.counts.sum(axis=1), alike_first)
        second_shares = _shares_among_alike(self.counts.sum(axis=0), alike_second)
        predicted = with_that_shape * np.outer(first_shares, second_shares)
        self.conformity = np.log((self.counts + 1) / (predicted + 1))

    def of(self, rows: np.ndarray) -> np.ndarray:
        """Return the conformity of each program in ``rows[program, position]``."""
        first, second = self.pair
        return self.conformity[rows[:, first], rows[:, second]]

    def ends_with_twins(self, prototype: Prototype) -> Pair | tuple[int]:
        """Return the ends at which twins agree on the other end, as their subtree lacks it."""
        first, second = self.pair
        return (second,) if second in prototype.descendants(first) else self.pair


def _alike(prototype: Prototype, position: int) -> np.ndarray:
    """Return ``[state, state]``, which is 1 where two states have the same arity and types."""
    kinds = prototype.state_kinds[position]
    return (kinds[:, None] == kinds).astype(np.int64)


def _shares_among_alike(counts: np.ndarray, alike: np.ndarray) -> np.ndarray:
    return counts / np.maximum(alike @ counts, 1)
