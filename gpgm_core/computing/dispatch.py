"""Computing anything that is stored, whatever its kind."""

from collections.abc import Callable, Generator

from gpgm_core.computing.runs import compute_run
from gpgm_core.computing.samplings import compute_sampling
from gpgm_core.computing.studies import compute_study
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored
from gpgm_core.workspace.study import Study


def compute(
    stored: Stored,
    workers: int,
    scheduler: str | None,
    report_bred: Callable[[int], object] = lambda _: None,
) -> Generator[tuple[int, int], None, None]:
    """Store what is missing, and now and then yield how much is done, and the total.

    Closing the generator stops the work. Only a study can use a Dask scheduler, and only a
    lone run calls ``report_bred``.
    """
    if isinstance(stored, Run):
        return compute_run(stored, workers, report_bred)
    if isinstance(stored, Study):
        return compute_study(stored, workers, scheduler)
    return compute_sampling(stored, workers)
