"""What is recorded of a stretch of a chain. Samplings store this, so its layout must stay."""

from typing import NamedTuple

import numpy as np

# The column of a tree's rules that holds the symbols. In a tree for cases, they are columns.
SYMBOL = 0

# The columns of a stretch's events.
FLAGS = 0
N_LEAVES = 1
ROOT_SYMBOL = 2
ROOT_THRESHOLD = 3
N_EVENT_COLUMNS = 4

# The flags of a step.
ACCEPTED = 1  # The step's move was accepted, though it may have grown the same tree again.
CHANGED = 2  # The tree differs from that of the step before.


class Stretch(NamedTuple):
    """Some consecutive steps of one chain.

    A tree is given as its rules, with a row for each node in prefix order. The row holds the index
    of the node's symbol, and for a split the index of its threshold.

    Attributes:
        log_likelihood: That of the tree after each step.
        events: ``[step, column]``, with the flags, the number of leaves, and the root's rule.
        trees: The trees of the steps that are kept, end to end.
        best: The tree with the highest log-likelihood.
        state: All that the next stretch needs to go on from here.
    """

    log_likelihood: np.ndarray
    events: np.ndarray
    trees: np.ndarray
    best: np.ndarray
    state: np.ndarray
