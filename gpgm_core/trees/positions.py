"""Choosing which positions to model."""

import heapq
from collections.abc import Callable, Iterable

import numpy as np

from gpgm_core.settings import Alignment
from gpgm_core.trees import walks
from gpgm_core.trees.alphabet import Alphabet, fitted_alphabet
from gpgm_core.trees.paths import Path
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype, child_table


def full_prototype(alphabet: Alphabet, depth: int, limit: int) -> Prototype:
    """Return the full tree for these symbols, or its first ``limit`` positions in breadth-first order."""
    arity = max(symbol.arity for symbol in alphabet.symbols)
    paths: list[Path] = [()]
    for path in paths:
        if len(path) == depth or len(paths) >= limit:
            break
        paths.extend((*path, k) for k in range(arity))
    return Prototype.of(paths[:limit], alphabet, depth)


def fitted_prototype(
    populations: Callable[[], Iterable[Population]], settings: Alignment
) -> Prototype:
    """Return the full tree for a whole run if it fits the limit, else its most occupied positions.

    ``populations`` starts a new pass over the run, so that only one generation is in memory at a time.
    """
    alphabet = fitted_alphabet(populations(), settings)
    depth = max(int(walks.depths(population.arities).max()) for population in populations())
    full = full_prototype(alphabet, depth, settings.positions + 1)
    if len(full) <= settings.positions:
        return full
    return Prototype.of(_most_occupied(populations, settings.positions), alphabet, depth)


def _most_occupied(populations: Callable[[], Iterable[Population]], limit: int) -> list[Path]:
    """Count one more level in each pass, below the positions that are still among the best.

    No position is more occupied than its tree parent, and ties go to the shallower, so the best stay
    connected and nothing below a discarded position could have won.
    """
    best: list[Path] = [()]
    for level in range(limit - 1):
        frontier = [path for path in best if len(path) == level]
        if not frontier:
            break
        children = child_table(tuple(best))
        # by_arity[position, a] counts the individuals whose node there has a arguments (at most limit)
        by_arity = np.zeros((len(best), limit + 1))
        for population in populations():
            positions = walks.locate(population.arities, children)
            inside = positions >= 0
            cells = positions[inside] * (limit + 1) + np.minimum(population.arities[inside], limit)
            weights = np.repeat(population.copies, population.sizes)[inside]
            by_arity += np.bincount(cells, weights, by_arity.size).reshape(by_arity.shape)
        at_least = dict(zip(best, by_arity[:, ::-1].cumsum(axis=1)[:, ::-1], strict=True))
        ranked = [(-at_least[path][0], len(path), path) for path in best]
        for path in frontier:
            ranked += [
                (-count, level + 1, (*path, k))
                for k, count in enumerate(at_least[path][1:])
                if count
            ]
        best = [path for _, _, path in heapq.nsmallest(limit, ranked)]
    return best
