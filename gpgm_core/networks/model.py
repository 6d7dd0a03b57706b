"""A network with its probabilities. They are posterior means under BDeu's prior, so none is 0."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks.table import Table

MAX_CELLS = 2_000_000


class _Cells(NamedTuple):
    """The cells of one family that occur. A cell's *key* is its index in the flattened table.

    Attributes:
        keys: ``[cell]``, its key, in ascending order.
        cumulative: ``[cell]``, the weight of the cells before it. One more entry holds the total.
    """

    keys: np.ndarray
    cumulative: np.ndarray

    def weight_below(self, keys: np.ndarray) -> np.ndarray:
        """Return, for each of these keys, the weight of the cells with lower keys."""
        return self.cumulative[np.searchsorted(self.keys, keys)]

    def weight_from(self, first_keys: np.ndarray, n_keys: int) -> np.ndarray:
        """Return the weight of the ``n_keys`` consecutive keys that start at each first key."""
        return self.weight_below(first_keys + n_keys) - self.weight_below(first_keys)


class Model:
    """A network and its probability tables.

    Only the cells that occur are kept, so having many states costs nothing.

    Attributes:
        declared: ``[node]``, how many states it has.
        parents: ``[node]``, its network parents, in ascending order.
    """

    def __init__(self, table: Table, edges: Iterable[tuple[int, int]], sample_size: float) -> None:
        import networkx as nx  # It is slow to import, and learning does not need it.

        graph = nx.DiGraph()
        graph.add_nodes_from(range(table.width))
        graph.add_edges_from(edges)
        self.declared: list[int] = table.declared.tolist()
        self.parents: list[list[int]] = [sorted(graph.predecessors(node)) for node in graph]
        self._order = list(nx.lexicographical_topological_sort(graph))
        self._sample_size = sample_size
        self._cells = [self._count_cells(node, table) for node in graph]

    def family(self, node: int) -> list[int]:
        """Return a node's parents and then the node. These are the axes of its table."""
        return [*self.parents[node], node]

    def shape(self, node: int) -> list[int]:
        """Return the shape of a node's table."""
        return [self.declared[member] for member in self.family(node)]

    def table_size(self, node: int) -> int:
        """Return how many cells a node's table has."""
        return math.prod(self.shape(node))

    def probabilities(self, node: int) -> np.ndarray:
        """Return a node's table, which is indexed by its parents' states and then its own."""
        size = self.table_size(node)
        if size > MAX_CELLS:
            raise GpgmError(
                f"The table of position {node + 1} would have {size:,} cells, "
                f"and the limit is {MAX_CELLS:,}. Learn with fewer parents or symbols."
            )
        cells = self._cells[node]
        counts = np.bincount(cells.keys, weights=np.diff(cells.cumulative), minlength=size)
        smoothed = counts.reshape(self.shape(node)) + self._sample_size / size
        return smoothed / smoothed.sum(axis=-1, keepdims=True)

    def log_likelihood(self, rows: np.ndarray, nodes: Iterable[int] | None = None) -> np.ndarray:
        """Return each row's log-probability, or the part of it that these nodes give."""
        if nodes is None:
            nodes = self._order
        total = np.zeros(len(rows))
        for node in nodes:
            cells = self._cells[node]
            n_states = self.declared[node]
            prior = self._sample_size / self.table_size(node)
            first_keys = self._first_keys(node, rows)
            same_family = cells.weight_from(first_keys + rows[:, node], 1)
            same_parents = cells.weight_from(first_keys, n_states)
            total += np.log((same_family + prior) / (same_parents + prior * n_states))
        return total

    def draw(
        self, count: int, rng: np.random.Generator, fixed: Mapping[int, int] | None = None
    ) -> np.ndarray:
        """Draw rows, parents first. ``fixed`` gives the states of nodes that are not drawn."""
        rows = np.zeros((count, len(self.declared)), np.uint8, order="F")
        for node in self._order:
            if fixed and node in fixed:
                rows[:, node] = fixed[node]
            else:
                rows[:, node] = self._draw_states(node, rows, rng)
        return rows

    def _draw_states(self, node: int, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw a node's state in each row, given its parents' states there.

        The state is that of a random row of the data with the same parents' states or, in
        proportion to the prior's weight, a uniform one.
        """
        cells = self._cells[node]
        n_states = self.declared[node]
        first_keys = self._first_keys(node, rows)
        low = cells.weight_below(first_keys)
        high = cells.weight_below(first_keys + n_states)
        prior_weight = self._sample_size * n_states / self.table_size(node)
        points = low + rng.random(len(rows)) * (high - low + prior_weight)

        next_cells = np.searchsorted(cells.cumulative, points, side="right")
        hit_cells = np.minimum(next_cells, len(cells.keys)) - 1
        from_data = cells.keys[hit_cells] % n_states
        from_prior = rng.integers(n_states, size=len(rows))
        return np.where(points < high, from_data, from_prior)

    def _count_cells(self, node: int, table: Table) -> _Cells:
        row_keys = self._first_keys(node, table.rows) + table.rows[:, node]
        keys, row_cells = np.unique(row_keys, return_inverse=True)
        weights = np.bincount(row_cells, table.weights)
        return _Cells(keys, cumulative=np.concatenate([[0], weights.cumsum()]))

    def _first_keys(self, node: int, rows: np.ndarray) -> np.ndarray:
        """Return the key that each row's family would have if the node had its first state."""
        keys = np.zeros(len(rows), np.int64)
        for parent in self.parents[node]:
            keys = keys * self.declared[parent] + rows[:, parent]
        return keys * self.declared[node]
