"""Whether chains have mixed."""

from collections.abc import Sequence

import numpy as np

MOST_R_HAT, LEAST_AGREEMENT, LEAST_EFFECTIVE = 1.05, 0.8, 100
_MOST_DRAWS = 20_000  # of a chain. More would only be slower


def worst_mixing(*quantities: Sequence[Sequence[float]] | np.ndarray) -> tuple[float, float]:
    """Return the highest R-hat and the lowest effective size of these quantities."""
    r_hats, sizes = zip(*map(_mixing, quantities), strict=True)
    return max(r_hats), min(sizes)


def _mixing(traces: Sequence[Sequence[float]] | np.ndarray) -> tuple[float, float]:
    """Return the rank-normalised split R-hat and the bulk effective sample size of ``traces[chain][step]``."""
    from arviz_stats.base import array_stats  # slow to load

    values = np.asarray(traces, float)
    values = values[:, :: -(-values.shape[1] // _MOST_DRAWS)].round(9)
    if not np.ptp(values):
        return 1.0, float(values.size)
    if len(values) == 1:  # its halves can still disagree
        values = values[0, : values.size // 2 * 2].reshape(2, -1)
    with np.errstate(all="ignore"):
        r_hat = float(np.fmax(array_stats.rhat(values), array_stats.rhat(values, method="z_scale")))
        return min(r_hat, 99.0) if r_hat == r_hat else 99.0, float(
            np.nan_to_num(array_stats.ess(values), nan=1)
        )


def agreement(shares: np.ndarray) -> float:
    """Return the overlap of the two chains whose ``shares[chain, outcome]`` differ most."""
    return float(np.minimum(shares[:, None], shares).sum(axis=-1).min())
