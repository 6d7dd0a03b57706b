"""A network with its probabilities: posterior means under BDeu's prior, so none is zero."""

import math
from collections.abc import Iterable, Mapping

import networkx as nx
import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.networks.table import Table

MAX_CELLS = 2_000_000


class Model:
    """Only the cells that occur are kept, as sorted keys, so many states cost nothing."""

    def __init__(self, table: Table, edges: Iterable[tuple[int, int]], sample_size: float) -> None:
        graph = nx.DiGraph()
        graph.add_nodes_from(range(table.width))
        graph.add_edges_from(edges)
        self.declared: list[int] = table.declared.tolist()
        self.parents: list[list[int]] = [sorted(graph.predecessors(node)) for node in graph]
        self._order, self._sample_size = (
            list(nx.lexicographical_topological_sort(graph)),
            sample_size,
        )
        self._cells = []  # for each node, its family's keys, and the weight that comes before each
        for node in graph:
            keys, cell = np.unique(
                self._context(node, table.rows) + table.rows[:, node], return_inverse=True
            )
            self._cells.append(
                (keys, np.concatenate([[0], np.bincount(cell, table.weights).cumsum()]))
            )

    def shape(self, node: int) -> list[int]:
        return [self.declared[member] for member in (*self.parents[node], node)]

    def probabilities(self, node: int) -> np.ndarray:
        """Return ``[*parents' states, state]``."""
        if (cells := math.prod(self.shape(node))) > MAX_CELLS:
            raise GpgmError(
                f"The table of position {node + 1} would have {cells:,} cells, and the limit is {MAX_CELLS:,}. "
                "Learn with fewer parents or symbols."
            )
        keys, before = self._cells[node]
        smoothed = (
            np.bincount(keys, np.diff(before), cells).reshape(self.shape(node))
            + self._sample_size / cells
        )
        return smoothed / smoothed.sum(axis=-1, keepdims=True)

    def log_likelihood(self, rows: np.ndarray, nodes: Iterable[int] | None = None) -> np.ndarray:
        """Return each row's log-probability, or the part of it that these nodes give."""
        total = np.zeros(len(rows))
        for node in self._order if nodes is None else nodes:
            context, states, prior = (
                self._context(node, rows),
                self.declared[node],
                self._sample_size / math.prod(self.shape(node)),
            )
            own = np.subtract(*self._before(node, context + rows[:, node] + np.array([[1], [0]])))
            total += np.log(
                (own + prior)
                / (
                    np.subtract(*self._before(node, context + np.array([[states], [0]])))
                    + prior * states
                )
            )
        return total

    def draw(
        self, count: int, rng: np.random.Generator, fixed: Mapping[int, int] | None = None
    ) -> np.ndarray:
        """Draw rows, parents first. A state is that of a random row with the same parents' states, or the prior's."""
        rows = np.zeros((count, len(self.declared)), np.uint8, order="F")
        for node in self._order:
            if fixed and node in fixed:
                rows[:, node] = fixed[node]
                continue
            states, (keys, before) = self.declared[node], self._cells[node]
            low, high = self._before(node, self._context(node, rows) + np.array([[0], [states]]))
            point = low + rng.random(count) * (
                high - low + self._sample_size * states / math.prod(self.shape(node))
            )
            seen = keys[np.minimum(np.searchsorted(before, point, "right"), len(keys)) - 1] % states
            rows[:, node] = np.where(point < high, seen, rng.integers(states, size=count))
        return rows

    def _context(self, node: int, rows: np.ndarray) -> np.ndarray:
        """Return the key of each row's family, had the node its first state."""
        keys = np.zeros(len(rows), np.int64)
        for parent in self.parents[node]:
            keys = keys * self.declared[parent] + rows[:, parent]
        return keys * self.declared[node]

    def _before(self, node: int, keys: np.ndarray) -> np.ndarray:
        own, before = self._cells[node]
        return before[np.searchsorted(own, keys)]
