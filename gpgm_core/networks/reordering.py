"""Making new node orders from good ones, for the memetic search."""

import numpy as np

from gpgm_core.kernels import helper, kernel
from gpgm_core.networks.subsets import NONE, SLOTS

_MOVED_SHARE = 0.5


def cross(first: np.ndarray, second: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep a random half of one order in place, and fill in the rest as the other order has them.

    Two random places are then swapped.
    """
    width = len(first)
    place_is_moved = rng.random(width) < _MOVED_SHARE
    variable_is_moved = np.empty(width, bool)
    variable_is_moved[first] = place_is_moved
    order = first.copy()
    order[place_is_moved] = second[variable_is_moved[second]]
    one, other = rng.integers(width, size=2)
    order[one], order[other] = order[other], order[one]
    return order


def reroot(order: np.ndarray, parents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Put an early variable ahead of its ancestors, and reverse them.

    Good networks often differ in which variable is the source, with much worse ones on the way
    between.
    """
    last = int(len(order) * rng.random() ** 2)  # Squaring favours the early places.
    random_place = int(rng.integers(last + 1))
    first = random_place if rng.integers(2) else 0
    stretch = order[first : last + 1].tolist()

    lineage = {stretch[-1]}
    reversed_lineage = []
    others = []
    for variable in reversed(stretch):
        if variable in lineage:
            reversed_lineage.append(variable)
            lineage.update(parents[variable].tolist())
        else:
            others.append(variable)
    others.reverse()

    rerooted = order.copy()
    rerooted[first : last + 1] = reversed_lineage + others
    return rerooted


@kernel
def adopt(
    parents: np.ndarray, scores: np.ndarray, order: np.ndarray, ours: np.ndarray, theirs: np.ndarray
) -> bool:
    """Change an order to allow the parts where another network is better, and say whether it did.

    Two networks tend to differ in several unrelated parts. A part is taken whole, if it gains and
    makes no cycle. Throughout, the order allows the network that has been put together so far.

    Args:
        parents: ``[row, slot]``, the members of each candidate parent set.
        scores: ``[row]``, its score.
        order: ``[place]``, the variable there. It allows our network, and is changed in place.
        ours: ``[variable]``, the row of its parent set in our network.
        theirs: ``[variable]``, the row of its parent set in the other network.
    """
    width = len(order)
    parts = np.empty(width, np.int64)
    current = np.empty(width, np.int64)
    trial = np.empty(width, np.int64)
    trial_order = np.empty(width, np.int64)
    placed = np.empty(NONE + 1, np.bool_)
    _label_parts(parents, ours, theirs, parts)
    for variable in range(width):
        current[variable] = ours[variable]

    changed = False
    for part in range(width):
        gain = 0
        for variable in range(width):
            trial[variable] = theirs[variable] if parts[variable] == part else current[variable]
            gain += scores[trial[variable]] - scores[current[variable]]
        if gain <= 0:
            continue
        is_acyclic = _sort_topologically(parents, trial, order, trial_order, placed)
        if is_acyclic:
            changed = True
            for k in range(width):
                current[k] = trial[k]
                order[k] = trial_order[k]
    return changed


@helper
def _label_parts(
    parents: np.ndarray, ours: np.ndarray, theirs: np.ndarray, parts: np.ndarray
) -> None:
    """Fill ``parts[variable]`` with labels. The other arrays are those of ``adopt``.

    Variables that are joined by an edge which the two networks point opposite ways share a label.
    """
    width = len(parts)
    for variable in range(width):
        parts[variable] = variable
    for child in range(width):
        for slot in range(SLOTS):
            parent = parents[theirs[child], slot]
            if parent == NONE or parts[parent] == parts[child]:
                continue
            is_reversed = False
            for our_slot in range(SLOTS):
                is_reversed |= parents[ours[parent], our_slot] == child
            if is_reversed:
                absorbed = parts[parent]
                for variable in range(width):
                    if parts[variable] == absorbed:
                        parts[variable] = parts[child]


@helper
def _sort_topologically(
    parents: np.ndarray,
    chosen: np.ndarray,
    preferred: np.ndarray,
    order: np.ndarray,
    placed: np.ndarray,
) -> bool:
    """Order a network's variables after their parents. Return False if it has a cycle.

    Args:
        parents: ``[row, slot]``, the members of each candidate parent set.
        chosen: ``[variable]``, the row of its parent set in the network.
        preferred: ``[place]``, an order to stay close to.
        order: ``[place]``, receives the variable there.
        placed: ``[variable]``, scratch space with room for an entry at NONE.
    """
    width = len(preferred)
    for variable in range(width):
        placed[variable] = False
    placed[NONE] = True
    n_placed = 0
    made_progress = True
    while made_progress:
        made_progress = False
        for spot in range(width):
            variable = preferred[spot]
            is_ready = not placed[variable]
            for slot in range(SLOTS):
                is_ready &= placed[parents[chosen[variable], slot]]
            if is_ready:
                placed[variable] = True
                order[n_placed] = variable
                n_placed += 1
                made_progress = True
    return n_placed == width
