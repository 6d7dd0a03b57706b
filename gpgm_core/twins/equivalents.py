"""Which subtrees compute the same thing, as far as twins show.

Two twins can tie because the code at their node is inert, or because their subtrees are two ways
to write one function, such as ``1`` and ``(% x x)``. Selection multiplies the second kind. Such
subtrees give themselves away by tying in sets whose other members show that the node matters.
"""

import numpy as np

from gpgm_core.kernels import helper, kernel
from gpgm_core.twins.sets import first_equals, hash_pairs


def equivalence_classes(
    subtrees: np.ndarray, sets: np.ndarray, levels: np.ndarray, is_live: np.ndarray
) -> np.ndarray:
    """Return a number for each twin, which is equal where the subtrees are known to be equivalent.

    Each array has an item for each twin: its subtree's hash, its set, the number of its fitness
    value, and whether fitness varies within its set.
    """
    same_subtree = first_equals(subtrees)
    same_set_and_fitness = first_equals(hash_pairs(sets, levels))
    tied_where_it_matters = np.where(is_live, same_set_and_fitness, same_subtree)
    return _joined_classes(same_subtree, tied_where_it_matters)


@kernel
def _joined_classes(classes: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """Join the class of each item with that of ``partners[item]``, by union and find.

    ``classes[item]`` is an item of its class, and leads to the one that names the class.
    """
    for item in range(len(classes)):
        classes[_name_of_class(classes, item)] = _name_of_class(classes, partners[item])
    for item in range(len(classes)):
        classes[item] = _name_of_class(classes, item)
    return classes


@helper
def _name_of_class(classes: np.ndarray, item: int) -> int:
    while classes[item] != item:
        classes[item] = classes[classes[item]]  # This halves the path for the next search.
        item = classes[item]
    return item
