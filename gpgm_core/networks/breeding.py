"""Making new node orders from good ones."""

import numpy as np
from numba import njit

from gpgm_core.networks.subsets import NONE, SLOTS


def cross(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep a random half of one order in place, fill in the rest as the other has them, and swap any two."""
    moved = rng.random(len(first)) < 0.5
    is_moved = np.empty(len(first), bool)
    is_moved[first] = moved
    child = first.copy()
    child[moved] = second[is_moved[second]]
    a, b = rng.integers(len(child), size=2)
    child[a], child[b] = child[b], child[a]
    return child


def reroot(order: np.ndarray, parents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Put an early variable ahead of its ancestors, and reverse them.

    Good networks often differ in which variable is the source, with much worse ones on the way between.
    """
    high = int(len(order) * rng.random() ** 2)
    low = int(rng.integers(high + 1) * rng.integers(2))
    stretch, ancestors, others = order[low : high + 1].tolist(), [], []
    wanted = {stretch[-1]}
    for v in reversed(stretch):
        if v in wanted:
            ancestors.append(v)
            wanted.update(parents[v].tolist())
        else:
            others.append(v)
    return np.array([*order[:low], *ancestors, *reversed(others), *order[high + 1 :]], np.int64)


@njit(cache=True, nogil=True)
def adopt(
    parents: np.ndarray, scores: np.ndarray, order: np.ndarray, ours: np.ndarray, theirs: np.ndarray
) -> bool:
    """Change ``order`` so that it allows the parts where ``theirs`` beats ``ours``, and say whether it changed.

    Two networks tend to differ in several unrelated parts. Variables joined by an edge that the two point
    opposite ways are one part, and a part is taken whole, if it gains and makes no cycle.
    """
    width = len(order)
    part = np.arange(width)
    for v in range(width):
        for k in range(SLOTS):
            u = parents[theirs[v], k]
            for back in range(SLOTS):
                if u != NONE and parents[ours[u], back] == v and part[u] != part[v]:
                    joined = part[u]
                    for w in range(width):
                        if part[w] == joined:
                            part[w] = part[v]
    current, trial, ordered = ours.copy(), ours.copy(), order.copy()
    changed = False
    for label in range(width):
        gain = 0
        for v in range(width):
            trial[v] = theirs[v] if part[v] == label else current[v]
            gain += scores[trial[v]] - scores[current[v]]
        if gain > 0 and _sort(parents, trial, order, ordered):
            changed = True
            for v in range(width):
                current[v], order[v] = trial[v], ordered[v]
    return changed


@njit(cache=True, nogil=True)
def _sort(
    parents: np.ndarray, chosen: np.ndarray, preferred: np.ndarray, ordered: np.ndarray
) -> bool:
    """Order a network's variables after their parents, close to ``preferred``. False means a cycle."""
    placed = np.zeros(NONE + 1, np.bool_)
    placed[NONE] = True
    count, before = 0, -1
    while count > before:
        before = count
        for v in preferred:
            ready = not placed[v]
            for k in range(SLOTS):
                ready &= placed[parents[chosen[v], k]]
            if ready:
                placed[v], ordered[count] = True, v
                count += 1
    return count == len(preferred)
