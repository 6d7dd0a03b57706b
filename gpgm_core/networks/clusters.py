"""Finding clusters of variables that a fractional network wrongly closes on itself.

A fractional network gives each variable shares of several parent sets, which add up to 1. A set
*escapes* a cluster if its child is inside and all its members are outside. A cluster is *violated*
if the shares of the sets that escape it add up to less than 1.

A cluster is a row of flags, one for each variable, up to an entry at NONE that is never set.
"""

from itertools import islice

import numpy as np

from gpgm_core.networks.subsets import NONE

CLUSTER_LENGTH = NONE + 1
_MARGIN = 1e-4
_VIOLATED_BELOW = 1 - _MARGIN
_ATTEMPTS = 12
_NOISE_PER_ATTEMPT = 0.05
_CYCLES_PER_VARIABLE = 2


def violated_clusters(
    width: int,
    children: np.ndarray,
    parents: np.ndarray,
    shares: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return violated clusters of a fractional network.

    A cluster grows greedily from each variable, with more noise in each attempt. That may miss
    some, which only weakens the bound. For a network of whole sets the answer is exact: it is
    empty only if there is no cycle.

    Args:
        width: The number of variables.
        children: ``[set]``, the child of each parent set that has a share.
        parents: ``[set, slot]``, its members, padded with NONE.
        shares: ``[set]``, its share.
        rng: Gives the noise.
    """
    if len(shares) == width:
        return _cycles(children, parents)
    variables = np.arange(width)
    is_child = (children[:, None] == variables).astype(float)
    is_parent = (parents[:, :, None] == variables).any(axis=1).astype(float)
    for attempt in range(_ATTEMPTS):
        noise = _NOISE_PER_ATTEMPT * attempt
        clusters = _grow_clusters(children, is_child, is_parent, shares, noise, rng)
        if len(clusters) > 0:
            break
    return np.unique(clusters, axis=0)


def _cycles(children: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Return some cycles of a network of whole sets, as clusters."""
    import networkx as nx  # It is slow to import, and learning does not need it.

    graph = nx.DiGraph()
    for child, members in zip(children, parents, strict=True):
        graph.add_edges_from((member, child) for member in members if member != NONE)
    most_cycles = _CYCLES_PER_VARIABLE * len(children)
    cycles = list(islice(nx.simple_cycles(graph), most_cycles))
    clusters = np.zeros((len(cycles), CLUSTER_LENGTH), bool)
    for cluster, cycle in zip(clusters, cycles, strict=True):
        cluster[cycle] = True
    return clusters


def _grow_clusters(
    children: np.ndarray,
    is_child: np.ndarray,
    is_parent: np.ndarray,
    shares: np.ndarray,
    noise: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Grow a cluster from each variable, and return those that were violated, at their worst.

    Each step adds the variable that raises the escaping share least. ``is_child[set, variable]``
    and ``is_parent[set, variable]`` are 0 or 1.
    """
    width = is_child.shape[1]
    inside = np.eye(width)  # This is [cluster, variable], as 0 or 1.
    share_to_beat = np.full(width, _VIOLATED_BELOW)
    worst = np.zeros((width, CLUSTER_LENGTH), bool)
    for _ in range(width):
        # These four are [cluster, set].
        members_inside = inside @ is_parent.T
        child_inside = inside[:, children]
        outside_shares = np.where(members_inside == 0, shares, 0.0)
        escaping_shares = outside_shares * child_inside

        total_escaping = escaping_shares.sum(axis=1)
        is_worse = total_escaping < share_to_beat
        share_to_beat[is_worse] = total_escaping[is_worse] - _MARGIN
        worst[is_worse, :width] = inside[is_worse]

        # A new variable's own sets may start to escape, and the sets that contain it stop.
        gained = outside_shares @ is_child
        lost = escaping_shares @ is_parent
        rise = gained - lost + noise * rng.random(inside.shape)
        newcomers = np.where(inside, np.inf, rise).argmin(axis=1)
        inside[np.arange(width), newcomers] = 1
    return worst[share_to_beat < _VIOLATED_BELOW]
