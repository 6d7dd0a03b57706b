"""Helper processes. They are spawned, never forked, and end with the one that started them."""

import atexit
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from gpgm_core.errors import GpgmError

_MOST_ON_WINDOWS = 61


class LostProcess(GpgmError):
    """A helper process was killed."""


@contextmanager
def process_pool(count: int) -> Iterator[Executor]:
    """Yield a pool of up to ``count`` processes. None starts until it is given a task."""
    if os.name == "nt":
        count = min(count, _MOST_ON_WINDOWS)
    pool = ProcessPoolExecutor(max(count, 1), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenProcessPool:
        raise LostProcess("A learning process was killed, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the process that started this one, and end when it does, however it ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    atexit.register(os._exit, 0)  # there is nothing to save, and tearing Numba down is slow
