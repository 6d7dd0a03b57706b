"""Choosing which large parent sets to score, when scoring them all would take too long.

Every set of one or two parents is scored. Extending a set of columns scores it with each other
column, and any member may then be the child, so one extension tries many families.
"""

from itertools import combinations

import numpy as np

from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.subsets import NONE

ALWAYS_SCORED = 2
_USED_PER_VARIABLE = 5
_PAIRS_PER_VARIABLE = 3


def extend_around(scorer: Scorer, networks: np.ndarray, order: np.ndarray, breadth: int) -> None:
    """Score the neighbours of the families in some networks, and of the best pairs for an order.

    ``networks[network, variable, slot]`` holds the parents. ``breadth`` multiplies how many sets
    are extended.
    """
    families = _families_as_sets(networks)
    most_sets = breadth * _USED_PER_VARIABLE * scorer.width
    for size in range(ALWAYS_SCORED + 1, scorer.limit + 1):
        sets = scorer.unextended(_sets_within(families, size))
        _, firsts, uses = np.unique(scorer.index(sets), return_index=True, return_counts=True)
        most_used = np.argsort(-uses, kind="stable")[:most_sets]
        scorer.extend(sets[firsts[most_used]])
    # Pruned pairs count too, because three parents may beat one although no two of them do.
    scorer.extend(scorer.best_triples(order, breadth * _PAIRS_PER_VARIABLE))


def _families_as_sets(networks: np.ndarray) -> np.ndarray:
    """Return each family of each network as an ascending row, padded with NONE."""
    n_networks, width, n_slots = networks.shape
    children = np.tile(np.arange(width), n_networks)
    parents = networks.reshape(-1, n_slots)
    return np.sort(np.column_stack([children, parents]), axis=1)


def _sets_within(families: np.ndarray, size: int) -> np.ndarray:
    """Return the sets of this size that are a family, or a family less one member.

    Extending the first kind adds a parent. Extending the second kind exchanges a member.
    """
    sizes = (families != NONE).sum(axis=1)
    sets = [families[sizes == size, :size]]
    larger = families[sizes == size + 1]
    for kept in combinations(range(size + 1), size):
        sets.append(larger[:, kept])
    return np.concatenate(sets)
