"""Finding a run, a study or a sampling by name, without reading all the others.

A process remembers the name in each manifest that it has read. Nothing is stored, and the files
always decide: whatever is found is checked against its own files, and a name only counts as absent
once every manifest has been seen to be unchanged.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from gpgm_core.errors import GpgmError
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.run import Run

H = TypeVar("H", bound=Handle)
_Stamp = tuple[int, int, int, int]  # changes when a file or a folder does

_REMEMBERED_SHELVES = 48


class _Listing(NamedTuple):
    stamp: _Stamp | None  # of the shelf, from just before it was listed
    names: dict[tuple[str, _Stamp], str]  # by the id, and the stamp of the manifest
    ids: dict[str, list[str]]  # by name. Folders that were copied by hand can share one.


class Names(Generic[H]):
    """The names on one shelf. A listing is replaced whole, so threads may share this."""

    def __init__(self, root: Path, handle_class: type[H]) -> None:
        self._shelf = root / handle_class.shelf
        self._handle_class = handle_class
        self._listing = _Listing(None, {}, {})

    def _recall(self, name: str) -> H | None:
        """Return what had this name at the last listing, if it still has and nothing was added."""
        listing = self._listing
        if listing.stamp != _stamp_of(self._shelf):
            return None
        return self._newest(listing, name)

    def find(self, name: str) -> H | None:
        """Return the newest thing that has this name and can be read."""
        return self._recall(name) or self._newest(self._list(), name)

    def _newest(self, listing: _Listing, name: str) -> H | None:
        holders = []
        for stored_id in listing.ids.get(name, []):
            with suppress(GpgmError, OSError):
                stored = self._handle_class(self._shelf / stored_id)
                if isinstance(stored, Run):
                    _ = stored.outline
                if stored.name == name:
                    holders.append(stored)
        return max(holders, key=lambda stored: (stored.created, stored.id), default=None)

    def _list(self) -> _Listing:
        """List the shelf again, and read only the manifests that are new or changed."""
        known = self._listing.names
        listing = _Listing(_stamp_of(self._shelf), {}, {})
        for stored_id, stamp in self._manifests():
            name = known.get((stored_id, stamp))
            if name is None:
                try:
                    name = self._handle_class(self._shelf / stored_id).name
                except (GpgmError, OSError):
                    continue
            listing.names[stored_id, stamp] = name
            listing.ids.setdefault(name, []).append(stored_id)
        self._listing = listing
        return listing

    def _manifests(self) -> Iterator[tuple[str, _Stamp]]:
        """Yield each folder's id and its manifest's stamp. Text is much quicker here than paths."""
        try:
            ids = os.listdir(self._shelf)  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        shelf = str(self._shelf)
        for stored_id in ids:
            stamp = _stamp_of(f"{shelf}/{stored_id}/{self._handle_class.kind}.json")
            if stamp:
                yield stored_id, stamp


def names_in(root: Path, handle_class: type[H]) -> Names[H]:
    """Return this process's record of the names of one kind in a workspace."""
    return _shared_names(root, handle_class)


_shared_names = lru_cache(maxsize=_REMEMBERED_SHELVES)(Names)


def _stamp_of(path: str | Path) -> _Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
