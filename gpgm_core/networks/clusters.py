"""Finding clusters of variables that a fractional network wrongly closes on itself."""

import networkx as nx
import numpy as np

from gpgm_core.networks.subsets import NONE

_VIOLATED = 1 - 1e-4
_ATTEMPTS = 12


def violated_clusters(
    width: int,
    children: np.ndarray,
    parents: np.ndarray,
    shares: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return clusters, as rows of flags, whose members have less than one whole parent set outside them.

    A cluster grows greedily from each variable, with more noise in each attempt. That may miss some, which only
    weakens the bound. For a network of whole sets the answer is exact: it is empty only if there is no cycle.
    """
    if len(shares) == width:
        graph = nx.DiGraph(
            (u, v) for v, given in zip(children, parents, strict=True) for u in given if u != NONE
        )
        cycles = [
            cycle for cycle, _ in zip(nx.simple_cycles(graph), range(2 * width), strict=False)
        ]
        return np.array([np.isin(np.arange(NONE + 1), cycle) for cycle in cycles], bool).reshape(
            -1, NONE + 1
        )
    is_child = (children[:, None] == np.arange(width)).astype(float)
    is_parent = (parents[:, :, None] == np.arange(width)).any(axis=1).astype(float)
    found: list[np.ndarray] = []
    for attempt in range(_ATTEMPTS):
        inside, least = np.eye(width), np.full(width, _VIOLATED)
        best = np.zeros((width, NONE + 1), bool)
        for _ in range(width):
            outside = (inside @ is_parent.T == 0) * shares
            escaping = outside * inside[:, children]
            better = escaping.sum(axis=1) < least
            least[better], best[better, :width] = (
                escaping.sum(axis=1)[better] - 1e-4,
                inside[better],
            )
            rise = (
                outside @ is_child
                - escaping @ is_parent
                + 0.05 * attempt * rng.random(inside.shape)
            )
            inside[np.arange(width), np.where(inside, np.inf, rise).argmin(axis=1)] = 1
        found += list(best[least < _VIOLATED])
        if found:
            break
    return np.unique(np.array(found, bool).reshape(-1, NONE + 1), axis=0)
