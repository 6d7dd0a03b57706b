"""Where a study's tasks run: in processes here, or on a Dask cluster. Either is a plain ``Executor``."""

import logging
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from typing import Any, NamedTuple

from gpgm_core.computing.processes import process_pool
from gpgm_core.errors import GpgmError


class Place(NamedTuple):
    submit: Callable[[Callable[[], Any]], Future[Any]]
    cores: Callable[[], int]  # a cluster's workers come and go


@contextmanager
def place(workers: int, scheduler: str | None) -> Iterator[Place]:
    if scheduler is None:
        with process_pool(workers) if workers > 1 else ThreadPoolExecutor(1) as pool:
            yield Place(pool.submit, lambda: workers)
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise GpgmError(
            'A scheduler needs one more package: pip install "dask[distributed]".'
        ) from None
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
            logging.getLogger("gpgm").warning(
                "The scheduler has no workers yet. The study waits for them."
            )

        def cores() -> int:
            try:
                return sum(client.nthreads().values())
            except (
                OSError,
                AttributeError,
                RuntimeError,
            ):  # a client that has lost its scheduler drops it
                raise GpgmError(
                    f"The scheduler at {scheduler} is gone. Finished generations are kept."
                ) from None

        try:
            yield Place(partial(client.get_executor(pure=False).submit, _by_version, ours), cores)
        except CancelledError:
            raise GpgmError(
                f"The scheduler at {scheduler} dropped the tasks. Finished generations are kept."
            ) from None
        except KilledWorker:
            raise GpgmError(
                "Several workers died on the same task, perhaps for lack of memory."
            ) from None


def _by_version(wanted: str, call: Callable[[], Any]) -> Any:
    """A worker may join after the others were checked."""
    if (found := metadata.version("gpgm")) != wanted:
        raise GpgmError(
            f"Install gpgm {wanted} on the worker on {platform.node()}. It has {found}."
        )
    return call()
