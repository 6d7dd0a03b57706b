"""Compiled walks over programs in prefix order.

Each keeps a stack of what it knows about the subtrees still to come, with the leftmost on top. The stack is
empty exactly between two programs, and nothing recurses, so depth has no limit.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def depths(arities: np.ndarray) -> np.ndarray:
    """Return the depth of every node."""
    found = np.empty(len(arities), np.int32)
    waiting = np.empty(len(arities), np.int32)
    top = 0
    for node in range(len(arities)):
        depth = waiting[top - 1] if top else 0
        top = max(top - 1, 0)
        found[node] = depth
        for _ in range(arities[node]):
            waiting[top] = depth + 1
            top += 1
    return found


@njit(cache=True, nogil=True)
def locate(arities: np.ndarray, children: np.ndarray) -> np.ndarray:
    """Return the position of every node, or -1 outside the tree whose ``children[position, k]`` is given."""
    found = np.empty(len(arities), np.int32)
    waiting = np.empty(len(arities), np.int32)
    top = 0
    for node in range(len(arities)):
        position = waiting[top - 1] if top else 0
        top = max(top - 1, 0)
        found[node] = position
        for k in range(arities[node] - 1, -1, -1):
            waiting[top] = children[position, k] if position >= 0 and k < children.shape[1] else -1
            top += 1
    return found
