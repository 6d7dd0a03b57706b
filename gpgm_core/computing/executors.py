"""Where a study's tasks run: in processes on this machine, or on a Dask cluster."""

import logging
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib import metadata
from typing import Any, NamedTuple

from gpgm_core.computing.processes import process_pool
from gpgm_core.errors import GpgmError

Task = Callable[[], Any]

_CONNECTION_SECONDS = 15
_KEPT = "Finished generations are kept."


class TaskExecutor(NamedTuple):
    submit: Callable[[Task], Future[Any]]
    cores: Callable[[], int]  # a function, because a cluster's workers come and go


def executor_for(workers: int, scheduler: str | None) -> AbstractContextManager[TaskExecutor]:
    """Use the Dask scheduler at this address or, without one, this many processes here."""
    return _on_this_machine(workers) if scheduler is None else _on_a_cluster(scheduler)


@contextmanager
def _on_this_machine(workers: int) -> Iterator[TaskExecutor]:
    with process_pool(workers) if workers > 1 else ThreadPoolExecutor(1) as pool:
        yield TaskExecutor(pool.submit, lambda: workers)


@contextmanager
def _on_a_cluster(scheduler: str) -> Iterator[TaskExecutor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise GpgmError(
            'A scheduler needs one more package: pip install "dask[distributed]".'
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise GpgmError(f"No Dask scheduler answers at {scheduler}.") from None

    with client:
        version = metadata.version("gpgm")
        _check_workers(client, version)
        executor = client.get_executor(pure=False)

        def submit(task: Task) -> Future[Any]:
            return executor.submit(_with_version, version, task)

        def cores() -> int:
            try:
                return sum(client.nthreads().values())
            except (OSError, AttributeError, RuntimeError):  # a client drops a lost scheduler
                raise GpgmError(f"The scheduler at {scheduler} is gone. {_KEPT}") from None

        try:
            yield TaskExecutor(submit, cores)
        except CancelledError:
            raise GpgmError(f"The scheduler at {scheduler} dropped the tasks. {_KEPT}") from None
        except KilledWorker:
            raise GpgmError(
                "Several workers died on the same task, perhaps for lack of memory."
            ) from None


def _check_workers(client: Any, version: str) -> None:
    answers = client.run(metadata.version, "gpgm", on_error="return")
    for worker, answer in answers.items():
        if answer != version:
            installed = answer if isinstance(answer, str) else "none"
            raise GpgmError(
                f"Install gpgm {version} on the worker at {worker}. It has {installed}."
            )
    if not client.nthreads():
        logging.getLogger("gpgm").warning(
            "The scheduler has no workers yet. The study waits for them."
        )


def _with_version(wanted: str, task: Task) -> Any:
    """Perform a task on a worker, which may have joined after the others were checked."""
    installed = metadata.version("gpgm")
    if installed != wanted:
        raise GpgmError(
            f"Install gpgm {wanted} on the worker on {platform.node()}. It has {installed}."
        )
    return task()
