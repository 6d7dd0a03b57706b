"""An upper bound on the best score, by the cluster relaxation of Jaakkola et al. (2010).

As in GOBNILP, a network picks one parent set per variable, and in every cluster of variables at
least one has no parent inside the cluster. HiGHS solves the linear relaxation over the few sets and
clusters that prove to matter.

That bound does not rest on the solver's tolerances. For any prices p >= 0 on clusters, no network
beats

    sum over variables of max over its sets of (score + prices of the clusters that the set escapes)
    - sum of p

and this is evaluated over all candidates. If a gap remains and few sets could still be in a better
network, HiGHS's branch and bound takes over on those.
"""

import time

import numpy as np

from gpgm_core.networks.candidates import Candidates
from gpgm_core.networks.network import TOLERANCE
from gpgm_core.networks.relaxation import PRECISION, Pricing, Relaxation

_MOST_INTEGER_SETS = 30_000


def certify(
    candidates: Candidates, parents: np.ndarray, seconds: float
) -> tuple[float, np.ndarray]:
    """Bound the best score, starting from the network ``parents[variable, slot]``.

    Returns how far the bound lies above the best network that is then known, and that network.
    """
    relaxation = Relaxation(candidates, deadline=time.monotonic() + seconds)
    best = _rows_of(candidates, parents)
    empty_sets = candidates.starts[1:] - 1
    relaxation.add_sets(np.union1d(best, empty_sets))
    score = relaxation.score(best)
    rng = np.random.default_rng(0)

    pricing = _lowest_pricing(relaxation, score, rng)
    gap = pricing.bound - score
    hopeful = np.flatnonzero(pricing.shortfalls <= gap + TOLERANCE)
    if gap > TOLERANCE and len(hopeful) <= _MOST_INTEGER_SETS:
        gap, best = _branch(relaxation, hopeful, best, pricing.bound, rng)
    return max(0.0, float(gap)), candidates.parents[best]


def _rows_of(candidates: Candidates, parents: np.ndarray) -> np.ndarray:
    """Return ``[variable]``, the row of its parent set among the candidates."""
    rows = []
    for child, members in enumerate(parents):
        start = candidates.starts[child]
        end = candidates.starts[child + 1]
        matches = (candidates.parents[start:end] == members).all(axis=1)
        rows.append(start + matches.argmax())
    return np.array(rows)


def _lowest_pricing(relaxation: Relaxation, score: float, rng: np.random.Generator) -> Pricing:
    """Add sets and clusters until the bound meets ``score``, none is left, or time is up."""
    lowest = relaxation.price(np.zeros(0))
    while lowest.bound - score > TOLERANCE:
        if not relaxation.solve():
            break
        solution = relaxation.solution()
        pricing = relaxation.price(solution.prices)
        if pricing.bound < lowest.bound:
            lowest = pricing
        sets = []
        if pricing.bound - solution.objective > PRECISION:
            sets = relaxation.improving_sets(pricing.shortfalls)
        clusters = relaxation.violated_clusters(solution.shares, rng)
        if len(sets) == 0 and len(clusters) == 0:
            break
        relaxation.add_sets(np.array(sets, np.int64))
        relaxation.add_clusters(clusters)
    return lowest


def _branch(
    relaxation: Relaxation,
    hopeful: np.ndarray,
    best: np.ndarray,
    bound: float,
    rng: np.random.Generator,
) -> tuple[float, np.ndarray]:
    """Search the networks made of hopeful sets. Return the gap left, and the best network."""
    score = relaxation.score(best)
    for outcome in relaxation.branch(hopeful, best, rng):
        if outcome.network is not None and relaxation.score(outcome.network) > score:
            best = outcome.network
            score = relaxation.score(best)
        # A network with any other set is no better than the best that is known.
        bound_on_all = max(outcome.bound, score)
        bound = min(bound, bound_on_all)
        if bound - score <= TOLERANCE:
            break
    return bound - score, best
