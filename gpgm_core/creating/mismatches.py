"""Saying how something that is stored differs from what is now asked for under the same name."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from gpgm_core.errors import excerpt
from gpgm_core.settings import Warn

# A file that has been renamed is still the same file, as its digest shows.
_FILE_NAMES = ("file", "files")
# The values under these keys would mean nothing to a user, so a message does not quote them.
_IDENTIFIERS = ("kind", "digest", "origins", "origin", "data", "token")
_OTHER_CELLS = (
    "other data from a file of the same name. Either the file has changed, or it is now read "
    "otherwise: an older gpgm kept row numbers, and told labels such as 1 and 1.0 apart"
)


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
        elif key == "digest" and "file" in stored and stored["file"] == asked.get("file"):
            yield _OTHER_CELLS
        elif key in _IDENTIFIERS:
            yield "other programs or data"
        else:
            setting = key.replace("_", " ")
            yield f"{setting} {stored_value}, not {asked_value}"


def warn_if_read_otherwise(name: str, stored: BaseModel, asked: BaseModel, warn: Warn) -> None:
    """Say why the recipe stored under ``name`` is not resumed, if only its table's cells differ."""
    if list(mismatches(stored.model_dump(), asked.model_dump())) == [_OTHER_CELLS]:
        warn(
            f"{excerpt(name)} is not resumed, as it has {_OTHER_CELLS}. "
            "To finish it with the data that it stores, use gpgm resume."
        )
