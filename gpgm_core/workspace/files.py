"""Writing files so that they are either whole or absent, reading them, and looking at locks."""

import errno
import lzma
import os
import secrets
import time
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout
from pydantic import ValidationError

from gpgm_core.errors import GpgmError, is_disk_full
from gpgm_core.workspace.damage import DamagedError

_WINDOWS_RETRIES = 100
_SECONDS_BETWEEN_RETRIES = 0.02

# Another process that only looks at a lock holds it for less time than this.
_SECONDS_TO_WAIT_FOR_LOCK = 0.01
_SECONDS_BETWEEN_LOCK_TRIES = 0.005

# These are pydantic's names for an unknown field, choice or kind, which a later gpgm may add.
_SIGNS_OF_A_LATER_VERSION = {"extra_forbidden", "literal_error", "union_tag_invalid"}

_SECONDS_TO_WRITE = 2  # a partial file that lasts longer than this has been abandoned

# What parsing raises for damaged content. One changed byte in a zip file can ask for a password,
# or for another kind of compression.
_SIGNS_OF_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    EOFError,
    OverflowError,
    RuntimeError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace ``path`` in one step. If anything fails, what was there before is untouched."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        path.write_bytes(content)
        return
    path = path.resolve()
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        move(partial, path)
    except OSError as error:  # name the file that was asked for, not the partial one
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if partial.exists():
            partial.unlink()


def remove_partial_files(folder: Path) -> None:
    """Remove what killed processes left half written, after letting any live one finish."""
    partials = list(folder.rglob(".*.partial"))
    for partial in partials:
        with suppress(OSError):
            age = max(0, time.time() - partial.stat().st_mtime)
            time.sleep(max(0, _SECONDS_TO_WRITE - age))
            partial.unlink()


def move(source: Path, target: Path) -> Path:
    """Rename in one step, and return the new path.

    Windows refuses while another process is reading, so there this tries again for a while.
    """
    if os.name == "nt":
        for _ in range(_WINDOWS_RETRIES):
            with suppress(PermissionError):
                return source.replace(target)
            time.sleep(_SECONDS_BETWEEN_RETRIES)
    return source.replace(target)


def is_held(lock: BaseFileLock) -> bool:
    """Say whether someone else holds a lock, by briefly trying to take it."""
    try:
        with lock.acquire(
            timeout=_SECONDS_TO_WAIT_FOR_LOCK, poll_interval=_SECONDS_BETWEEN_LOCK_TRIES
        ):
            return False
    except Timeout:
        return True
    except OSError as error:
        is_read_only = isinstance(error, PermissionError) or error.errno == errno.EROFS
        if is_read_only or is_disk_full(error):
            return False
        raise


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report any fault in a stored file as damage to it."""
    try:
        yield
    except GpgmError:
        raise
    except ValidationError as error:
        fault_types = {fault["type"] for fault in error.errors()}
        if fault_types & _SIGNS_OF_A_LATER_VERSION:
            raise GpgmError(f"{path} has settings from a later gpgm. Upgrade gpgm.") from None
        raise DamagedError(path) from None
    except _SIGNS_OF_DAMAGE:
        raise DamagedError(path) from None
    except OSError as error:
        if error.errno not in (None, errno.EINVAL):  # from bzip2, and from an impossible offset
            raise
        raise DamagedError(path) from None


def is_readable(read: Callable[..., object], *arguments: object) -> bool:
    """Say whether a function that reads a stored file finds it present and undamaged."""
    try:
        read(*arguments)
    except (GpgmError, FileNotFoundError):
        return False
    return True
