"""Writing files so that they are either whole or absent, reading them, and looking at locks."""

import os
import secrets
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout
from pydantic import ValidationError

from gpgm_core.errors import GpgmError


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
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if partial.exists():
            partial.unlink()


def move(source: Path, target: Path) -> Path:
    """Rename in one step. Windows refuses while another process is reading, so wait a little there."""
    for _ in range(100 * (os.name == "nt")):
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(0.02)
    return source.replace(target)


def is_held(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(timeout=0.01, poll_interval=0.005):  # outwaits another's mere look
            return False
    except Timeout:
        return True
    except PermissionError:  # a read-only workspace
        return False


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report any fault in a stored file as damage to it."""
    try:
        yield
    except GpgmError:
        raise
    except ValidationError as error:
        later = {"extra_forbidden", "literal_error", "union_tag_invalid"} & {
            each["type"] for each in error.errors()
        }
        raise GpgmError(
            f"{path} has settings from a later gpgm. Upgrade gpgm."
            if later
            else f"{path} is damaged."
        ) from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise GpgmError(f"{path} is damaged.") from None
