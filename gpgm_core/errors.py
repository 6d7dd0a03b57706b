"""The error that users can act on, and the one-line wording of any failure."""


class GpgmError(ValueError):
    """Bad input or an impossible request. The message names the cause and is shown as it is."""


def describe(error: BaseException) -> str:
    """Return the one message that a user gets for a failure."""
    if isinstance(error, GpgmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        if error.filename:
            return f"{error.strerror}: {error.filename}"
        return error.strerror
    if "disk is full" in str(error):  # SQLite's wording, from the job records
        return "The disk is full. Finished generations are kept."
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
