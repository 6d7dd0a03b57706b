"""The error for a damaged file, which says what to do about it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from gpgm_core.errors import GpgmError

_KIND_ON_SHELF = {"runs": "run", "studies": "study", "samplings": "sampling"}
_STATED_NAME = re.compile(rb'"name":\s*("(?:[^"\\]|\\.)*")')
_PLAIN_NAME = re.compile(r"\w[\w.-]*")  # needs no quotes in any shell


class DamagedError(GpgmError):
    """A stored file cannot be read, or holds something impossible."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path

    def __str__(self) -> str:
        return f"{self.path} is damaged. {advice_for(self.path)}"


def advice_for(path: Path) -> str:
    """Say what to do about a stored file that is damaged or missing."""
    if path.name == "workspace.json":
        return "Delete that file. It holds only the format's number, and is written again."
    for folder in path.parents:
        kind = _KIND_ON_SHELF.get(folder.parent.name)
        if kind is None:
            continue
        manifest_path = folder / f"{kind}.json"
        if path == manifest_path:
            removed = "study, but not its runs," if kind == "study" else kind
            return (
                f"It holds the {kind}'s settings, so it cannot be made again. "
                f"Restore it from a copy, or remove the {removed} with: gpgm delete {folder.name}"
            )
        name = stated_name(manifest_path)
        argument = name if _PLAIN_NAME.fullmatch(name) else folder.name
        return f"To make it again where that is possible, run: gpgm resume {argument}"
    return "Run gpgm resume on the run that it was taken from, and try again."


def stated_name(manifest_path: Path) -> str:
    """Return the name in a manifest that may be cut off, or else the stem of its folder's name."""
    with suppress(OSError, ValueError):
        match = _STATED_NAME.search(manifest_path.read_bytes())
        if match:
            return str(json.loads(match[1]))
    return manifest_path.parent.name.rsplit("-", 1)[0]
