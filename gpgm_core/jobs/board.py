"""Job records, shared between processes through diskcache.

They hold no results, so they may be deleted at any time.
"""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import diskcache
from diskcache.core import DBNAME, MODE_RAW
from filelock import FileLock

from gpgm_core.errors import GpgmError, is_disk_full
from gpgm_core.jobs.status import State
from gpgm_core.workspace.files import is_held

_NEVER_IN_A_FILE = 2**30  # diskcache keeps a record of fewer bytes than this in its database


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
    """A dictionary of small JSON records, private to the user, with a lock for each key.

    So that a read-only workspace can still be looked at, its board lies in a temporary folder.
    Other processes do not see that one, and ``is_shared`` is then false.

    On a full disk SQLite cannot even open the records. So that space can still be freed, the board
    then reads as empty, and only writing a record fails. It opens once there is room.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.is_shared = True
        self._inode: int | None = None
        try:
            with _unless_disk_is_full():
                self._open()
        except (OSError, sqlite3.OperationalError):
            if not folder.parent.is_dir() or os.access(folder.parent, os.W_OK):
                raise
            self._scratch = tempfile.TemporaryDirectory()
            self.folder = Path(self._scratch.name, "jobs")
            self.is_shared = False
            self._open()

    def _open(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = self.folder / DBNAME
        if _is_damaged(database):
            for path in self.folder.glob(f"{DBNAME}*"):
                path.unlink(missing_ok=True)
        self._opened = diskcache.Cache(
            self.folder,
            disk=_NoPickle,
            eviction_policy="none",
            disk_min_file_size=_NEVER_IN_A_FILE,
        )
        self._inode = database.stat().st_ino

    @property
    def _cache(self) -> diskcache.Cache:
        """The records. If their file has been deleted, every process moves to a new one."""
        with suppress(FileNotFoundError):
            if (self.folder / DBNAME).stat().st_ino == self._inode:
                return self._opened
        self._open()
        return self._opened

    def get(self, key: str) -> dict[str, Any]:
        with _unless_disk_is_full():
            return self._cache.get(key, {}, retry=True)
        return {}

    def items(self) -> Iterator[tuple[str, dict[str, Any]]]:
        keys = []
        with _unless_disk_is_full():
            keys = list(self._cache)
        for key in keys:
            yield key, self.get(key)

    def set(self, key: str, **fields: Any) -> None:
        self._cache.set(key, fields, retry=True)

    def update(self, key: str, **fields: Any) -> dict[str, Any]:
        """Change some fields of a record, and return all of them."""
        with self._cache.transact(retry=True):
            record = self.get(key) | fields
            self._cache.set(key, record)
        return record

    def advance(self, key: str, expected: State, state: State) -> dict[str, Any] | None:
        """Change a record's state and return the record, only if it is in the expected state."""
        with self._cache.transact(retry=True):
            if self.get(key).get("state") != expected:
                return None
            return self.update(key, state=state)

    def remove(self, key: str, unless: State | None = None) -> None:
        """Delete a record, unless it is in this state."""
        with _unless_disk_is_full(), self._cache.transact(retry=True):
            if unless is None or self.get(key).get("state") != unless:
                self._cache.delete(key)

    def first_in(self, seconds: float, key: str) -> bool:
        """Return True to only one caller in any period of this length."""
        return self._cache.add(key, {}, expire=seconds, retry=True)

    def lock(self, key: str) -> FileLock:
        """Return the lock that a process holds while it works on a job.

        The system frees it if the process dies. Locks lie apart from the records, which may be
        deleted while a job runs.
        """
        return FileLock(self.folder.with_name("locks") / f"{key}.lock")

    def held(self, key: str) -> bool:
        return is_held(self.lock(key))


@contextmanager
def _unless_disk_is_full() -> Iterator[None]:
    """Skip the rest of a block if it fails for lack of space."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if not is_disk_full(error):
            raise


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("PRAGMA quick_check").fetchone() != ("ok",)
    except sqlite3.OperationalError:  # it is only busy, or read-only
        return False
    except sqlite3.DatabaseError:
        return True
