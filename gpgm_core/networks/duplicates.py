"""Columns that no score can tell apart.

*Duplicates* split the rows alike and declare as many states. Most of them are constant positions.
Any network can be relabelled so that its parents are the first of their duplicates. So with a limit
of n parents, only the first n of a kind are ever parents. All the later ones have the same best
parents, and the search needs just one of them.
"""

from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import kernel
from gpgm_core.networks.subsets import NO_DUPLICATE
from gpgm_core.networks.table import MAX_STATES, Table


class Reduction(NamedTuple):
    """A table without its spare duplicates.

    Attributes:
        kept: The original number of each of its columns.
        stand_ins: For each original column, the one in the reduced table whose parents it takes.
    """

    table: Table
    kept: list[int]
    stand_ins: list[int]

    def restored(self, parents: list[list[int]]) -> list[list[int]]:
        """Turn the reduced table's network into that of the whole table."""
        return [[self.kept[parent] for parent in parents[column]] for column in self.stand_ins]


def without_spares(table: Table, max_parents: int) -> Reduction:
    kept: list[int] = []
    stand_ins: list[int] = []
    places: list[int] = []  # Each column's place among its duplicates, from 0.
    for column, earlier in enumerate(earlier_duplicates(table.rows.T, table.declared)):
        place = 0 if earlier == NO_DUPLICATE else places[earlier] + 1
        places.append(place)
        if place > max_parents:
            stand_ins.append(stand_ins[earlier])
        else:
            stand_ins.append(len(kept))
            kept.append(column)
    reduced = Table(table.rows[:, kept], table.weights, table.declared[kept])
    return Reduction(reduced, kept, stand_ins)


def earlier_duplicates(states: np.ndarray, declared: np.ndarray) -> np.ndarray:
    """Return each column's last earlier duplicate or NO_DUPLICATE, for ``states[column, row]``."""
    duplicates = np.full(len(states), NO_DUPLICATE)
    last_alike: dict[tuple[int, bytes], int] = {}
    for column, split in enumerate(_splits(np.ascontiguousarray(states))):
        key = (declared[column], split.tobytes())
        duplicates[column] = last_alike.get(key, NO_DUPLICATE)
        last_alike[key] = column
    return duplicates


@kernel
def _splits(states: np.ndarray) -> np.ndarray:
    """Number each column's states as they first occur. That leaves only how it splits the rows."""
    splits = np.empty(states.shape, np.uint8)
    for column in range(len(states)):
        numbers = np.zeros(MAX_STATES + 1, np.uint8)
        n_numbered = 0
        for row in range(states.shape[1]):
            state = states[column, row]
            if numbers[state] == 0:
                n_numbered += 1
                numbers[state] = n_numbered
            splits[column, row] = numbers[state]
    return splits
