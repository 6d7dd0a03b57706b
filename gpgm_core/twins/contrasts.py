"""Differences between the twins at one position, less whatever is known to explain them.

This is a regression with a constant for each twin set, to which explanations are added one by one.
Its sums are kernels, because those of BLAS can depend on its number of threads. In every kernel,
set ``s`` holds the twins from ``starts[s]`` to just before ``starts[s + 1]``.
"""

from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import helper, kernel
from gpgm_core.twins.pool import Pool

NEGLIGIBLE = 1e-9  # A smaller sum of squares is rounding error.

_MOST_TWINS = 3000  # More would add time, and little certainty.
_LARGEST_SET = 200
_LEAST_Z_BELOW = 2  # A symbol further down is taken out if it matters this clearly.
_MOST_SYMBOLS_BELOW = 24


class Agreement(NamedTuple):
    """How well some values agree with the merits. A set of m twins has the weight 1 / √(m - 1).

    Attributes:
        products: ``[set]``, the weighted sum of value times merit.
        best_products: ``[set]``, the highest that this could be, if merits had the variance 1.
        weighted_values: ``[twin]``, its value times its set's weight.
        spreads: ``[twin]``, that times the standard deviation of its set's merits. Their squares
            sum to the variance that the total of the products has when merits are shuffled.
    """

    products: np.ndarray
    best_products: np.ndarray
    weighted_values: np.ndarray
    spreads: np.ndarray


class Contrasts:
    """The twins at a position, in those sets in which its state varies.

    Attributes:
        nodes: ``[twin]``, its node in the pool. The twins of a set are neighbours.
        programs: ``[twin]``, its program in the pool.
        rows: ``[twin, position]``, the state of its program.
        sets: ``[twin]``, its set, numbered from 0.
        sizes: ``[set]``, its number of twins.
        advantages: ``[twin]``, its merit less the mean of its set.
        merits: ``[twin]``, the part of that which nothing explains yet.
    """

    def __init__(self, pool: Pool, position: int) -> None:
        self.position = position
        self.nodes, self.sizes = _chosen_twins(pool, position)
        self.sets = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.programs = pool.programs[self.nodes]
        self.rows = pool.rows[self.programs]
        self._starts = np.concatenate([[0], self.sizes.cumsum()])
        self._explanations = np.empty((0, len(self.nodes)))  # orthonormal rows
        self._below = pool.prototype.descendants(position)
        self.advantages = self.unexplained(pool.merits[self.programs])
        self.merits = self.advantages.copy()

        states = self.rows[:, position]
        for state in np.flatnonzero(np.bincount(states))[1:]:
            self.take_out(states == state)
        for timing in pool.timings:  # The newest conform most, and fitness may shift unnoticed.
            self.take_out(timing[self.programs])

    def unexplained(self, values: np.ndarray) -> np.ndarray:
        """Return a value for each twin, less its set's mean and all that has been taken out."""
        return _unexplained(values.astype(float), self._starts, self._explanations)

    def take_out(self, values: np.ndarray) -> None:
        """Let a value for each twin explain whatever it can, from now on."""
        direction = self.unexplained(values)
        if _remove_direction(direction, self.merits):
            self._explanations = np.concatenate([self._explanations, direction[None]])

    def agreement(self, values: np.ndarray) -> Agreement:
        """Compare the unexplained part of a value for each twin with the merits."""
        return Agreement(*_agreement(self.unexplained(values), self.merits, self._starts))

    def take_out_symbols_below(self) -> None:
        """Take out the symbols further down the subtree that bear on merit, strongest first.

        Subtrees are inherited whole, so the symbol at their top tells what else they hold.
        """
        if not self._below or not len(self.nodes):
            return
        states = np.ascontiguousarray(self.rows[:, self._below])
        squares = _indicator_squares(states, self._starts, int(states.max()) + 1)
        degrees_of_freedom = len(self.nodes) - len(self.sizes)
        for _ in range(_MOST_SYMBOLS_BELOW):
            variance = np.square(self.merits).sum() / degrees_of_freedom
            totals = _totals(states, self.merits, squares.shape[1])
            z = np.abs(totals) / np.sqrt(squares * variance + NEGLIGIBLE)
            if z.max() < _LEAST_Z_BELOW:
                return
            column, state = np.unravel_index(z.argmax(), z.shape)
            self.take_out(states[:, column] == state)


def _chosen_twins(pool: Pool, position: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes of the sets in which the state varies, by set, and those sets' sizes.

    Which are kept within the limits depends neither on fitness nor on the individuals' order.
    """
    nodes = pool.twins_at(position)
    nodes = nodes[np.argsort(pool.sets[nodes], kind="stable")]
    states = pool.rows[pool.programs[nodes], position]
    kept, sizes = _varying_sets(pool.sets[nodes], states)
    return nodes[kept], sizes


@kernel
def _varying_sets(sets: np.ndarray, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the twins to keep, and their sets' sizes. ``sets[twin]`` is sorted."""
    kept = np.empty(len(sets), np.int64)
    sizes = np.empty(len(sets), np.int64)
    twin_count = 0
    set_count = 0
    start = 0
    while start < len(sets) and twin_count < _MOST_TWINS:
        end = start
        while end < len(sets) and sets[end] == sets[start]:
            end += 1
        size = min(end - start, _LARGEST_SET)
        varies = False
        for offset in range(size):
            kept[twin_count + offset] = start + offset
            varies |= states[start + offset] != states[start]
        if varies:
            sizes[set_count] = size
            set_count += 1
            twin_count += size
        start = end
    return kept[:twin_count], sizes[:set_count]


@kernel
def _unexplained(values: np.ndarray, starts: np.ndarray, explanations: np.ndarray) -> np.ndarray:
    """Centre ``values[twin]`` within each set and take the explanations out of them, in place."""
    for number in range(len(starts) - 1):
        in_set = range(starts[number], starts[number + 1])
        total = 0.0
        for twin in in_set:
            total += values[twin]
        for twin in in_set:
            values[twin] -= total / len(in_set)
    for explanation in explanations:
        _subtract_part_along(explanation, values)
    return values


@kernel
def _remove_direction(direction: np.ndarray, merits: np.ndarray) -> bool:
    """Scale a direction to length 1 and take it out of the merits, unless it is negligible."""
    squares = 0.0
    for value in direction:
        squares += value * value
    if squares <= NEGLIGIBLE:
        return False
    for twin in range(len(direction)):
        direction[twin] /= np.sqrt(squares)
    _subtract_part_along(direction, merits)
    return True


@helper
def _subtract_part_along(direction: np.ndarray, values: np.ndarray) -> None:
    weight = 0.0
    for twin in range(len(values)):
        weight += direction[twin] * values[twin]
    for twin in range(len(values)):
        values[twin] -= weight * direction[twin]


@kernel
def _agreement(
    values: np.ndarray, merits: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the fields of an ``Agreement`` of ``values[twin]`` with ``merits[twin]``."""
    products = np.zeros(len(starts) - 1)
    best_products = np.zeros(len(starts) - 1)
    weighted_values = np.empty(len(values))
    spreads = np.empty(len(values))
    for number in range(len(starts) - 1):
        in_set = range(starts[number], starts[number + 1])
        weight = 1 / np.sqrt(len(in_set) - 1)
        squares = 0.0
        merit_squares = 0.0
        for twin in in_set:
            weighted_values[twin] = weight * values[twin]
            products[number] += weighted_values[twin] * merits[twin]
            squares += values[twin] ** 2
            merit_squares += merits[twin] ** 2
        best_products[number] = np.sqrt(squares)
        deviation = weight * np.sqrt(merit_squares)
        for twin in in_set:
            spreads[twin] = weighted_values[twin] * deviation
    return products, best_products, weighted_values, spreads


@kernel
def _indicator_squares(states: np.ndarray, starts: np.ndarray, state_count: int) -> np.ndarray:
    """Return ``[column, state]``: the sum of squares of its indicator, centred within each set.

    ``states[twin, column]`` is a state at one of the positions below.
    """
    squares = np.zeros((states.shape[1], state_count))
    counts = np.zeros(state_count)
    for number in range(len(starts) - 1):
        in_set = range(starts[number], starts[number + 1])
        for column in range(states.shape[1]):
            for twin in in_set:
                counts[states[twin, column]] += 1
            for twin in in_set:
                state = states[twin, column]
                squares[column, state] += counts[state] * (1 - counts[state] / len(in_set))
                counts[state] = 0
    return squares


@kernel
def _totals(states: np.ndarray, values: np.ndarray, state_count: int) -> np.ndarray:
    """Return ``[column, state]``: the sum of ``values[twin]`` over the twins that have it."""
    totals = np.zeros((states.shape[1], state_count))
    for twin in range(len(values)):
        for column in range(states.shape[1]):
            totals[column, states[twin, column]] += values[twin]
    return totals
