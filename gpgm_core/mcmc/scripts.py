"""What a move hands to ``grow``: a span of the tree, and a script for growing it again."""

from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import inlined_helper
from gpgm_core.mcmc.nodes import copy_into, subtree_end


class Span(NamedTuple):
    """The nodes ``tree[start:stop]`` that a move replaces.

    Attributes:
        n_scripted: The length of its script.
        log_return: The logarithm of the chance of the script that undoes the move, over the chance
            of this script.
    """

    start: int
    stop: int
    n_scripted: int
    log_return: float


# A move that cannot be made returns this empty span, and the tree stays as it is.
STAY = Span(0, 0, 0, 0.0)


@inlined_helper
def put_subtree(script: np.ndarray, length: int, tree: np.ndarray, root: int) -> int:
    """Add one of a tree's subtrees to a script of this length, and return its new length."""
    stop = subtree_end(tree, root)
    copy_into(script[length:], tree[root:stop])
    return length + stop - root
