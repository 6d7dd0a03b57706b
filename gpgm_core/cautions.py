"""How an export tells whoever asked for it that the file may not be what they expect.

Python's own way to catch warnings is shared by all threads, so the server could not use it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from gpgm_core.settings import warn_in_python

_COLLECTED: ContextVar[list[str] | None] = ContextVar("cautions", default=None)


def caution(message: str) -> None:
    """Pass a message to the command or the page that collects them, or else warn in Python."""
    collected = _COLLECTED.get()
    if collected is None:
        warn_in_python(message)
    elif message not in collected:
        collected.append(message)


@contextmanager
def collecting_cautions() -> Iterator[list[str]]:
    """Give a list that gains each distinct caution of this thread, until the block ends."""
    collected: list[str] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)
