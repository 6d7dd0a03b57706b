"""What the pages' Resume buttons do."""

from collections.abc import Iterable

from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Job, Queue


def resume_jobs(queue: Queue, jobs: Iterable[Job]) -> None:
    """Mend jobs and queue what they lack, as ``gpgm resume`` does. Name whatever stays lost."""
    losses = []
    for job in jobs:
        losses += queue.mend(job)
        queue.submit(job.now())
    if losses:
        raise GpgmError("\n".join(losses))
