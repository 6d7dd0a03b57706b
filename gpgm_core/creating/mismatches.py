"""Saying how something that is stored differs from what is now asked for under the same name."""

from collections.abc import Iterator
from typing import Any

# A file that has been renamed is still the same file, as its digest shows.
_FILE_NAMES = ("file", "files")
# The values under these keys would mean nothing to a user, so a message does not quote them.
_IDENTIFIERS = ("kind", "digest", "origins", "origin", "data", "token")


def mismatches(stored: dict[str, Any], asked: dict[str, Any]) -> Iterator[str]:
    """Yield a phrase for each stored setting that is not the one asked for.

    Both arguments are recipes as nested dictionaries.

    >>> list(mismatches({"learning": {"max_parents": 3}}, {"learning": {"max_parents": 2}}))
    ['max parents 3, not 2']
    """
    for key, stored_value in stored.items():
        asked_value = asked.get(key)
        if isinstance(stored_value, dict):
            yield from mismatches(stored_value, asked_value or {})
        elif key in _FILE_NAMES or stored_value == asked_value:
            continue
        elif key in _IDENTIFIERS:
            yield "other programs or data"
        else:
            setting = key.replace("_", " ")
            yield f"{setting} {stored_value}, not {asked_value}"
