"""The error that users can act on, and the one-line wording of any failure."""

import errno

DISK_IS_FULL = "The disk is full. Free some space, as with gpgm delete, and then resume."

# SQLite reports a lack of space as an I/O error where it meets a quota, or extends its index.
_SQLITE_LACKS_SPACE = (
    "SQLITE_FULL",
    "SQLITE_IOERR_WRITE",
    "SQLITE_IOERR_SHMOPEN",
    "SQLITE_IOERR_SHMSIZE",
)


class GpgmError(ValueError):
    """Bad input or an impossible request. The message names the cause and is shown as it is."""


class WaitTimeoutError(TimeoutError, GpgmError):
    """The time given to ``wait`` ran out. The work goes on in the background."""


def is_disk_full(error: BaseException) -> bool:
    """Say whether a failure came from a lack of space, on the disk or in the user's quota."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return getattr(error, "sqlite_errorname", None) in _SQLITE_LACKS_SPACE


def describe(error: BaseException) -> str:
    """Return the one message that a user gets for a failure."""
    if isinstance(error, GpgmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        if error.filename:
            return f"{error.strerror}: {error.filename}"
        return error.strerror
    if is_disk_full(error) or "disk is full" in str(error):  # from SQLite's job records
        return f"{DISK_IS_FULL} Finished generations are kept."
    if isinstance(error, MemoryError):
        return "Out of memory. Try fewer workers, or a smaller population."
    return f"{type(error).__name__}: {error}"


def shortened(text: str, letters: int) -> str:
    """Cut a text to this many letters, of which the last is then an ellipsis."""
    if len(text) <= letters:
        return text
    return text[: letters - 1] + "…"


def excerpt(text: object, width: int = 60) -> str:
    """Quote a user's text for a message, cut short if it is long."""
    return repr(shortened(str(text), width))


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 run" or "1,200 runs"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"
