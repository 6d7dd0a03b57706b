"""The random numbers of the compiled sampler, which are those of SplitMix64.

The generator's whole state is ``rng[0]``, an unsigned 64-bit integer.
"""

import numpy as np

from gpgm_core.hashing import STEP, mix
from gpgm_core.kernels import inlined_helper

_FLOAT_BITS = 53
_SPARE_BITS = np.uint64(64 - _FLOAT_BITS)


@inlined_helper
def uniform(rng: np.ndarray) -> float:
    """Return a number that is at least 0 and less than 1."""
    rng[0] += STEP
    bits = mix(rng[0])
    return np.int64(bits >> _SPARE_BITS) * 2.0**-_FLOAT_BITS


@inlined_helper
def below(rng: np.ndarray, count: int) -> int:
    """Return one of the integers from 0 to ``count - 1``, or 0 if the count is 0."""
    return int(uniform(rng) * count)


@inlined_helper
def flip(rng: np.ndarray) -> bool:
    """Toss a fair coin."""
    return uniform(rng) < 0.5
