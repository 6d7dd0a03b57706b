"""Compiled walks over programs in prefix order.

Each keeps a stack of what it knows about the subtrees still to come, with the leftmost on top. The
stack is empty exactly between two programs, and nothing recurses, so depth has no limit.
"""

import numpy as np

from gpgm_core.kernels import kernel


@kernel
def depths(arities: np.ndarray) -> np.ndarray:
    """Return the depth of every node. The stack holds the depths of the subtrees to come.

    Args:
        arities: The arity of every node of whole programs, laid end to end in prefix order.
    """
    node_depths = np.empty(len(arities), np.int32)
    stack = np.empty(len(arities), np.int32)
    top = 0
    for node in range(len(arities)):
        depth = 0  # With an empty stack, this node is the root of the next program.
        if top > 0:
            top -= 1
            depth = stack[top]
        node_depths[node] = depth
        for _ in range(arities[node]):
            stack[top] = depth + 1
            top += 1
    return node_depths


@kernel
def locate(arities: np.ndarray, children: np.ndarray) -> np.ndarray:
    """Return the position of every node, or -1 for a node outside the prototype tree.

    The stack holds the positions of the subtrees to come.

    Args:
        arities: The arity of every node of whole programs, laid end to end in prefix order.
        children: ``children[position, k]`` is the position of its k-th argument, or -1. The root is
            position 0.
    """
    positions = np.empty(len(arities), np.int32)
    stack = np.empty(len(arities), np.int32)
    top = 0
    for node in range(len(arities)):
        position = 0  # With an empty stack, this node is the root of the next program.
        if top > 0:
            top -= 1
            position = stack[top]
        positions[node] = position
        for argument in range(arities[node] - 1, -1, -1):
            if position >= 0 and argument < children.shape[1]:
                stack[top] = children[position, argument]
            else:
                stack[top] = -1
            top += 1
    return positions
