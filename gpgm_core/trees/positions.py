"""Choosing which positions to model."""

import heapq
from collections.abc import Callable, Iterable

import numpy as np

from gpgm_core.settings import Alignment
from gpgm_core.trees import walks
from gpgm_core.trees.alphabet import Alphabet, fitted_alphabet
from gpgm_core.trees.paths import ROOT, Path
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype, child_table


def full_prototype(alphabet: Alphabet, depth: int, limit: int) -> Prototype:
    """Return the full tree for these symbols, or its first ``limit`` positions, level by level."""
    largest_arity = max(symbol.arity for symbol in alphabet.symbols)
    paths = [ROOT]
    for path in paths:  # The list grows as it is read, which makes the walk breadth-first.
        if len(path) == depth or len(paths) >= limit:
            break
        paths.extend((*path, argument) for argument in range(largest_arity))
    return Prototype.of(paths[:limit], alphabet, depth)


def fitted_prototype(
    populations: Callable[[], Iterable[Population]],
    settings: Alignment,
) -> Prototype:
    """Return the full tree for a whole run if it fits the limit, else its most occupied positions.

    Each call of ``populations`` starts a new pass over the run, so that only one generation need be
    in memory at a time.
    """
    alphabet = fitted_alphabet(populations(), settings)
    depth = max(_greatest_depth(population) for population in populations())
    full_tree = full_prototype(alphabet, depth, settings.positions + 1)
    if len(full_tree) <= settings.positions:
        return full_tree
    paths = _most_occupied(populations, settings.positions)
    return Prototype.of(paths, alphabet, depth)


def _greatest_depth(population: Population) -> int:
    return int(walks.depths(population.arities).max())


def _most_occupied(populations: Callable[[], Iterable[Population]], limit: int) -> list[Path]:
    """Return the ``limit`` positions at which the most individuals have a node.

    Each pass counts one more level, below the positions that are still among the best. No position
    is more occupied than its tree parent, and ties go to the shallower. So the best stay connected,
    and nothing below a discarded position could have won.
    """
    best = [ROOT]
    for level in range(limit - 1):
        if not any(len(path) == level for path in best):
            break
        arity_counts = _counts_by_least_arity(populations(), best, limit)
        occupancy = {}
        for path, counts in zip(best, arity_counts, strict=True):
            occupancy[path] = counts[0]
            if len(path) == level:
                occupancy |= _occupancy_of_arguments(path, counts)
        best = _top_positions(occupancy, limit)
    return best


def _counts_by_least_arity(
    populations: Iterable[Population],
    paths: list[Path],
    arity_limit: int,
) -> np.ndarray:
    """Return ``counts[position, k]``: how many individuals have k or more arguments there."""
    children = child_table(tuple(paths))
    width = arity_limit + 1
    counts = np.zeros((len(paths), width))
    for population in populations:
        positions = walks.locate(population.arities, children)
        is_inside = positions >= 0
        arities = np.minimum(population.arities[is_inside], arity_limit)
        cells = positions[is_inside] * width + arities
        node_copies = np.repeat(population.copies, population.sizes)
        cell_counts = np.bincount(cells, weights=node_copies[is_inside], minlength=counts.size)
        counts += cell_counts.reshape(counts.shape)
    totals_from_the_right = np.fliplr(counts).cumsum(axis=1)
    return np.fliplr(totals_from_the_right)


def _occupancy_of_arguments(path: Path, counts_by_least_arity: np.ndarray) -> dict[Path, float]:
    """Return how many individuals have a node at each occupied position just below this one."""
    occupancy = {}
    for argument, count in enumerate(counts_by_least_arity[1:]):
        if count:
            occupancy[(*path, argument)] = count
    return occupancy


def _top_positions(occupancy: dict[Path, float], limit: int) -> list[Path]:
    """Return the most occupied positions. A tie goes to the shallower, and then to the left."""
    return heapq.nsmallest(limit, occupancy, key=lambda path: (-occupancy[path], len(path), path))
