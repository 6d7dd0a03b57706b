"""Deciding, before any work, how many parent sets to score and whether that fits in memory."""

from math import comb

import psutil

from gpgm_core.errors import GpgmError
from gpgm_core.networks.screening import ALWAYS_SCORED
from gpgm_core.settings import Learning

_MOST_SETS = {
    "default": 30_000,
    "thorough": 20_000_000,
}  # of the size of a whole family, to score them all
_BYTES_PER_STORED_SET, _BYTES_PER_CANDIDATE, _BYTES_PER_CELL = 12, 80, 4


def plan(width: int, rows: int, states: int, settings: Learning, certify: bool = False) -> int:
    """Return the size up to which every parent set will be scored, or refuse a request that is too big.

    ``states`` is the number of states, summed over the ``width`` columns.
    """
    complete, needs = _needs(width, rows, states, settings, certify)
    require_memory(sum(needs.values()), max(needs, key=needs.__getitem__))
    return complete


def room_for(settings: Learning, width: int) -> int:
    """Return how many networks the memory lets be learned at once."""
    return max(
        1,
        psutil.virtual_memory().available // sum(_needs(width, 0, 0, settings, False)[1].values()),
    )


def require_memory(needed: float, setting: str) -> None:
    if needed > (free := psutil.virtual_memory().available):
        raise GpgmError(
            f"This could need {needed / 2**30:.1f} GB of memory, and {free / 2**30:.1f} GB is free. Lower {setting}."
        )


def _needs(
    width: int, rows: int, states: int, settings: Learning, certify: bool
) -> tuple[int, dict[str, int]]:
    """Return the size up to which all parent sets are scored, and the bytes needed, by the setting to blame."""
    limit = complete = min(settings.max_parents, width - 1)
    if settings.search.startswith("k2"):
        complete = 0
    elif not certify and settings.search != "ga":
        complete = (
            limit
            if comb(width, limit + 1) <= _MOST_SETS[settings.effort]
            else min(limit, ALWAYS_SCORED)
        )
    elif comb(width, limit + 1) > _MOST_SETS["thorough"]:
        raise GpgmError(
            f"{'A bound' if certify else 'The GA'} needs every parent set scored, and {width} variables with "
            f"{limit} parents have too many. Lower the parent limit (--max-parents)."
        )
    sets = _BYTES_PER_STORED_SET * comb(width + 1, limit) + _BYTES_PER_CANDIDATE * width * comb(
        width - 1, complete
    )
    return complete, {
        "the parent limit (--max-parents)": sets,
        "the number of rows or columns (--population, --positions)": rows
        * (states // 8 + _BYTES_PER_CELL * width),
    }
