"""Choosing which large parent sets to score, when scoring them all would take too long.

Every set of one or two parents is scored. Extending a set of columns scores it with each other column, and any
member may then be the child, so one extension tries many families.
"""

from itertools import combinations

import numpy as np

from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.subsets import NONE

ALWAYS_SCORED = 2
_USED_PER_VARIABLE, _PAIRS_PER_VARIABLE = 5, 3


def extend_around(scorer: Scorer, networks: np.ndarray, order: np.ndarray, breadth: int) -> None:
    """Score the neighbours of the families in ``networks[network, variable]``, and of the best pairs for ``order``."""
    children = np.broadcast_to(np.arange(scorer.width)[:, None], (*networks.shape[:2], 1))
    families = np.sort(
        np.concatenate([children, networks], axis=2).reshape(-1, networks.shape[2] + 1), axis=1
    )
    sizes = (families != NONE).sum(axis=1)
    for size in range(ALWAYS_SCORED + 1, scorer.limit + 1):
        # Extending a family adds a parent. Extending it less one member exchanges that member.
        larger = families[sizes == size + 1]
        parts = [
            families[sizes == size, :size],
            *(larger[:, kept] for kept in combinations(range(size + 1), size)),
        ]
        sets = scorer.unextended(np.concatenate(parts))
        _, first, uses = np.unique(scorer.index(sets), return_index=True, return_counts=True)
        scorer.extend(
            sets[
                first[
                    np.argsort(-uses, kind="stable")[: breadth * _USED_PER_VARIABLE * scorer.width]
                ]
            ]
        )
    scorer.extend(_best_pairs(scorer, order, breadth * _PAIRS_PER_VARIABLE))


def _best_pairs(scorer: Scorer, order: np.ndarray, count: int) -> np.ndarray:
    """Return each variable with the best pairs before it that are not yet extended.

    Pruned pairs count too: three parents may beat one although no two of them do.
    """
    pairs = np.sort(order[np.column_stack(np.tril_indices(len(order), -1))], axis=1)
    pair_scores, best = scorer.scores_of(pairs), []
    for at in range(2, len(order)):
        known = at * (at - 1) // 2
        low, high = pairs[:known].T
        sets = np.array(
            [np.minimum(low, order[at]), np.clip(order[at], low, high), np.maximum(high, order[at])]
        ).T
        losses = pair_scores[:known] - scorer.scores_of(sets)
        losses[scorer.is_extended(sets)] = np.iinfo(np.int64).max
        cut = np.partition(losses, min(count, known) - 1)[min(count, known) - 1]
        best.append(sets[losses <= cut][:count])
    return np.concatenate(best)
