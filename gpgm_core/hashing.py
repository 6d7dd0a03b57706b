"""The scrambling of 64 bits that compiled hashes and random numbers share.

It is that of Steele, Lea and Flood's SplitMix64. Stored results depend on it, so it must stay.
"""

import numpy as np

from gpgm_core.kernels import inlined_helper

STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@inlined_helper
def mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(30))) * _FIRST_MULTIPLIER
    value = (value ^ (value >> np.uint64(27))) * _SECOND_MULTIPLIER
    return value ^ (value >> np.uint64(31))
