"""Job records, shared between processes through diskcache. They hold no results, and may be deleted."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import DBNAME, MODE_RAW
from filelock import FileLock

from gpgm_core.errors import GpgmError
from gpgm_core.workspace.files import is_held


class _NoPickle(diskcache.JSONDisk):
    """JSONDisk still unpickles a row that is marked as a pickle. This refuses one."""

    def get(self, key: Any, raw: bool) -> Any:
        self._require(raw)
        return super().get(key, raw)

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        self._require(mode == MODE_RAW)
        return super().fetch(mode, filename, value, read)

    def _require(self, plain: bool) -> None:
        if not plain:
            raise GpgmError(
                f"{self._directory} holds a record that gpgm did not write. Delete that folder."
            )


class Board:
    """A dictionary of small JSON records, private to the user, with a lock for each key."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self._open()
        except (OSError, sqlite3.OperationalError):
            if not folder.parent.is_dir() or os.access(folder.parent, os.W_OK):
                raise
            self._scratch = (
                tempfile.TemporaryDirectory()
            )  # a read-only workspace can still be looked at
            self._folder = Path(self._scratch.name, "jobs")
            self._open()

    def _open(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_damaged(self._folder / DBNAME):
            for damaged in self._folder.glob(f"{DBNAME}*"):
                damaged.unlink(missing_ok=True)
        self._opened = diskcache.Cache(
            self._folder, disk=_NoPickle, eviction_policy="none", disk_min_file_size=2**30
        )
        self._file = (self._folder / DBNAME).stat().st_ino

    @property
    def _cache(self) -> diskcache.Cache:
        """If the records are deleted, every process moves to the new ones."""
        with suppress(FileNotFoundError):
            if (self._folder / DBNAME).stat().st_ino == self._file:
                return self._opened
        self._open()
        return self._opened

    def get(self, key: str) -> dict[str, Any]:
        return self._cache.get(key, {}, retry=True)

    def items(self) -> Iterator[tuple[str, dict[str, Any]]]:
        return ((key, self.get(key)) for key in list(self._cache))

    def set(self, key: str, **fields: Any) -> None:
        self._cache.set(key, fields, retry=True)

    def update(self, key: str, **fields: Any) -> dict[str, Any]:
        """Change some fields of a record, and return all of them."""
        with self._cache.transact(retry=True):
            record = self.get(key) | fields
            self._cache.set(key, record)
        return record

    def advance(self, key: str, expected: str, state: str) -> dict[str, Any] | None:
        """Change a record's state and return the record, only if it is in the expected state."""
        with self._cache.transact(retry=True):
            return self.update(key, state=state) if self.get(key).get("state") == expected else None

    def remove(self, key: str, unless: str | None = None) -> None:
        """Delete a record, unless it is in this state."""
        with self._cache.transact(retry=True):
            if unless is None or self.get(key).get("state") != unless:
                self._cache.delete(key)

    def first_in(self, seconds: float, key: str) -> bool:
        """Return True to only one caller in any period of this length."""
        return self._cache.add(key, {}, expire=seconds, retry=True)

    def lock(self, key: str) -> FileLock:
        """Return the lock that a process holds while it works on a job. The system frees it if the process dies."""
        return FileLock(
            self._folder.with_name("locks") / f"{key}.lock"
        )  # apart from the records, which may go

    def held(self, key: str) -> bool:
        return is_held(self.lock(key))


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("PRAGMA quick_check").fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        return not isinstance(error, sqlite3.OperationalError)  # such as being busy or read-only
