"""A snapshot is a short text that names some of a study's runs, so that a page can keep to them.

It has a bit for each of the study's runs, from the oldest, so runs that are made later do not
disturb it. It also has a digest of the chosen runs' ids, which shows if anything else has.
"""

import hashlib
import re
from collections.abc import Iterable

from gpgm_core.workspace.run import Run

_SNAPSHOT = re.compile(r"([0-9a-f]+)-[0-9a-f]+")
_DIGEST_LETTERS = 8


def snapshot_of(chosen: set[Run], runs: Iterable[Run]) -> str:
    bits = sum(1 << place for place, run in enumerate(_oldest_first(runs)) if run in chosen)
    return f"{bits:x}-{_digest(chosen)}"


def is_of(snapshot: str, chosen: set[Run]) -> bool:
    """Say whether a snapshot names exactly these runs."""
    return snapshot.endswith(f"-{_digest(chosen)}")


def marked_in(snapshot: str, runs: Iterable[Run]) -> set[Run]:
    """Return the runs whose bits are set. Check them with ``is_of``."""
    parts = _SNAPSHOT.fullmatch(snapshot)
    bits = int(parts[1], 16) if parts else 0
    return {run for place, run in enumerate(_oldest_first(runs)) if bits & (1 << place)}


def _oldest_first(runs: Iterable[Run]) -> list[Run]:
    return sorted(set(runs), key=lambda run: (run.created, run.id))


def _digest(runs: set[Run]) -> str:
    ids = " ".join(sorted(run.id for run in runs))
    return hashlib.sha256(ids.encode()).hexdigest()[:_DIGEST_LETTERS]
