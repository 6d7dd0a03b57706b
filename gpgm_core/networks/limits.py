"""Deciding, before any work, how many parent sets to score and whether that fits in memory."""

from math import comb

from gpgm_core.errors import GpgmError
from gpgm_core.networks.memory import free_memory
from gpgm_core.networks.screening import ALWAYS_SCORED
from gpgm_core.settings import Learning

# Each effort scores all parent sets if at most this many sets are the size of a whole family.
_MOST_SETS = {"default": 30_000, "thorough": 20_000_000}
_BYTES_PER_STORED_SET = 12
_BYTES_PER_CANDIDATE = 80
_BYTES_PER_CELL = 4
_STATES_PER_BYTE = 8
_GIGABYTE = 2**30


def fully_scored_size(width: int, settings: Learning, certify: bool = False) -> int:
    """Return the size up to which every parent set is scored before the search.

    Raises:
        GpgmError: If a bound or the GA needs every parent set scored, and there are too many.
    """
    if settings.search.startswith("k2"):
        return 0
    limit = _parent_limit(width, settings)
    n_sets = comb(width, limit + 1)
    if certify or settings.search == "ga":
        if n_sets > _MOST_SETS["thorough"]:
            subject = "A bound" if certify else "The GA"
            raise GpgmError(
                f"{subject} needs every parent set scored, and {width} variables with "
                f"{limit} parents have too many. Lower the parent limit (--max-parents)."
            )
        return limit
    if n_sets > _MOST_SETS[settings.effort]:
        return min(limit, ALWAYS_SCORED)
    return limit


def require_room_to_learn(
    width: int, rows: int, states: int, settings: Learning, certify: bool = False
) -> None:
    """Refuse a table that is too big to learn from, and name the setting that is most to blame.

    ``states`` is the number of states, summed over the ``width`` columns.
    """
    set_bytes = _bytes_for_sets(width, settings, certify)
    table_bytes = rows * (states // _STATES_PER_BYTE + _BYTES_PER_CELL * width)
    if set_bytes >= table_bytes:
        setting = "the parent limit (--max-parents)"
    else:
        setting = "the number of rows or columns (--population, --positions)"
    require_memory(set_bytes + table_bytes, setting)


def room_for(settings: Learning, width: int) -> int:
    """Return how many networks can be learned at once in the free memory, and at least 1."""
    free = free_memory()
    return max(1, free // _bytes_for_sets(width, settings, certify=False))


def require_memory(needed: float, setting: str) -> None:
    """Refuse work that needs more bytes than are free, and name the setting to lower."""
    free = free_memory()
    if needed > free:
        raise GpgmError(
            f"This could need {needed / _GIGABYTE:.1f} GB of memory, "
            f"and {free / _GIGABYTE:.1f} GB is free. Lower {setting}."
        )


def _parent_limit(width: int, settings: Learning) -> int:
    return min(settings.max_parents, width - 1)


def _bytes_for_sets(width: int, settings: Learning, certify: bool) -> int:
    """Estimate the memory that the scores of sets and the candidate parent sets take."""
    n_stored = comb(width + 1, _parent_limit(width, settings))
    n_candidates = width * comb(width - 1, fully_scored_size(width, settings, certify))
    return _BYTES_PER_STORED_SET * n_stored + _BYTES_PER_CANDIDATE * n_candidates
