"""Memetic search over node orders (after Lee and van Beek's MINOBS)."""

import numpy as np

from gpgm_core.networks.candidates import Candidates, Mapper
from gpgm_core.networks.climbing import climb, rank

_POPULATION, _ROUNDS = 20, 30


def memetic_search(candidates: Candidates, rng: np.random.Generator, mapper: Mapper) -> np.ndarray:
    """Return the row of each variable's parent set in the best network found."""
    ranking = rank(candidates)
    width = len(candidates.starts) - 1

    def improve(order: np.ndarray) -> tuple[int, tuple[np.ndarray, np.ndarray]]:
        chosen = np.empty(width, np.int64)
        return climb(ranking, order, chosen), (order, chosen)

    found = dict(mapper(improve, [rng.permutation(width) for _ in range(_POPULATION)]))
    for _ in range(_ROUNDS):
        elite = [found[score][0] for score in sorted(found)[-_POPULATION:]]
        children = []
        for first, second in rng.integers(len(elite), size=(_POPULATION, 2)):
            child, keep = elite[first].copy(), rng.random(width) < 0.5
            child[~keep] = elite[second][~np.isin(elite[second], child[keep])]
            swap = rng.integers(width, size=2)
            child[swap] = child[swap[::-1]]
            children.append(child)
        found |= dict(mapper(improve, children))
    return found[max(found)][1]
