"""A tidy layout of one tree, after Reingold and Tilford, for nodes of any widths.

Each subtree has a contour: its left and right edge at every level, measured from its root. It is
pushed as near to its left siblings as the contours allow. A node is centred over its children.
"""

from collections.abc import Sequence

import numpy as np


def tidy_places(arguments: Sequence[Sequence[int]], widths: Sequence[float]) -> list[float]:
    """Return the x of each node's centre, for a tree in prefix order. Its left edge is at 0."""
    offsets = [0.0] * len(widths)  # Each is measured from the node's tree parent.
    contours: dict[int, np.ndarray] = {}
    for node in reversed(range(len(widths))):
        children = arguments[node]
        below = np.empty((0, 2))
        for child in children:
            offsets[child], below = _joined(below, contours.pop(child))
        middle = (offsets[children[0]] + offsets[children[-1]]) / 2 if children else 0
        for child in children:
            offsets[child] -= middle
        half = widths[node] / 2
        contours[node] = np.vstack([(-half, half), below - middle])

    places = [-float(contours[0].min())] * len(widths)
    for node, children in enumerate(arguments):
        for child in children:
            places[child] = places[node] + offsets[child]
    return places


def _joined(left: np.ndarray, right: np.ndarray) -> tuple[float, np.ndarray]:
    """Return how far the right contour must move to clear the left, and the contour of both."""
    shared = min(len(left), len(right))
    if not shared:
        return 0, right
    shift = float((left[:shared, 1] - right[:shared, 0]).max())
    moved = right + shift
    both = np.column_stack([left[:shared, 0], moved[:shared, 1]])
    return shift, np.vstack([both, left[shared:], moved[shared:]])
