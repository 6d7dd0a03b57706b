"""Where a study's tasks run: in processes here, or on a Dask cluster. Either is a plain ``Executor``."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import metadata
from typing import NamedTuple

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.processes import process_pool


class Place(NamedTuple):
    executor: Executor
    cores: Callable[[], int]  # a cluster's workers come and go


@contextmanager
def place(workers: int, scheduler: str | None) -> Iterator[Place]:
    if scheduler is None:
        with process_pool(workers) if workers > 1 else ThreadPoolExecutor(1) as pool:
            yield Place(pool, lambda: workers)
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise GpgmError('A scheduler needs one more package: pip install "dask[distributed]".') from None
    try:
        client = Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError):
        raise GpgmError(f"No Dask scheduler answers at {scheduler}.") from None
    with client:
        ours = metadata.version("gpgm")
        for worker, theirs in client.run(metadata.version, "gpgm", on_error="return").items():
            if theirs != ours:
                found = theirs if isinstance(theirs, str) else "none"
                raise GpgmError(f"Install gpgm {ours} on the worker at {worker}. It has {found}.")
        if not client.nthreads():
            logging.getLogger("gpgm").warning("The scheduler has no workers yet. The study waits for them.")

        def cores() -> int:
            try:
                return sum(client.nthreads().values())
            except (OSError, AttributeError, RuntimeError):  # a client that has lost its scheduler drops it
                raise GpgmError(f"The scheduler at {scheduler} is gone. Finished generations are kept.") from None

        try:
            yield Place(client.get_executor(pure=False), cores)
        except CancelledError:
            raise GpgmError(f"The scheduler at {scheduler} dropped the tasks. Finished generations are kept.") from None
        except KilledWorker:
            raise GpgmError("Several workers died on the same task, perhaps for lack of memory.") from None
