"""Whether chains have mixed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# Beyond these, the chains get a warning.
MOST_R_HAT = 1.05
LEAST_AGREEMENT = 0.8
LEAST_EFFECTIVE = 100

# A longer chain is thinned to this length, because more steps would only be slower.
_MOST_STEPS = 20_000
# Values are rounded, so that those that differ only by rounding errors have the same rank.
_DECIMALS = 9
# This stands for any R-hat that is higher, or undefined.
_WORST_R_HAT = 99.0

# One quantity, as ``[chain][step]``.
Traces = Sequence[Sequence[float]] | np.ndarray


class Mixing(NamedTuple):
    """The rank-normalised split R-hat, and the bulk effective sample size."""

    r_hat: float
    effective_size: float


def worst_mixing(*quantities: Traces) -> Mixing:
    """Return the highest R-hat and the lowest effective size of these quantities."""
    mixings = [_mixing(traces) for traces in quantities]
    return Mixing(
        r_hat=max(mixing.r_hat for mixing in mixings),
        effective_size=min(mixing.effective_size for mixing in mixings),
    )


def agreement(shares: np.ndarray) -> float:
    """Return the overlap of the two chains whose ``shares[chain, outcome]`` differ most."""
    common = np.minimum(shares[:, None], shares)  # This is [chain, other chain, outcome].
    overlaps = common.sum(axis=-1)
    return float(overlaps.min())


def _mixing(traces: Traces) -> Mixing:
    from arviz_stats.base import array_stats  # It is slow to load.

    values = np.asarray(traces, float)
    stride = math.ceil(values.shape[1] / _MOST_STEPS)
    values = values[:, ::stride].round(_DECIMALS)
    if np.ptp(values) == 0:
        return Mixing(r_hat=1.0, effective_size=float(values.size))
    if len(values) == 1:  # The halves of a single chain can still disagree.
        half = values.size // 2
        values = values[0, : 2 * half].reshape(2, half)
    with np.errstate(all="ignore"):
        rank_r_hat = array_stats.rhat(values)
        bulk_r_hat = array_stats.rhat(values, method="z_scale")
        effective_size = array_stats.ess(values)
    r_hat = np.fmax(rank_r_hat, bulk_r_hat)  # Both fmax and fmin pass over a NaN.
    return Mixing(
        r_hat=float(np.fmin(r_hat, _WORST_R_HAT)),
        effective_size=float(np.nan_to_num(effective_size, nan=1)),
    )
