"""Computing a job at the command line, in a way that the dashboard can see and cancel."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpgm_core.cli.reporting import show_outcome
from gpgm_core.errors import GpgmError

if TYPE_CHECKING:
    from gpgm_core.jobs.queue import Job
    from gpgm_core.workspace.store import Workspace

_INTERRUPTED = 130  # the exit status that shells give a command stopped by Ctrl-C
_SECONDS_BETWEEN_REDRAWS = 0.1
_SECONDS_BETWEEN_LOG_LINES = 10


def finish(
    workspace: "Workspace",
    job: "Job",
    workers: int | None,
    scheduler: str | None = None,
    files: Sequence[Path] = (),
) -> None:
    """Compute what a job still lacks, and print its outcome.

    A run or a sampling that was begun earlier is mended first. A study has too many files to read
    each time that it is extended, so only ``gpgm resume`` mends one.

    Args:
        files: What an imported run was read from, which restores any population that it has lost.
    """
    already_done, _ = job.progress()
    if files or (already_done and job.kind != "study"):
        mend_and_finish(workspace, job, workers, files)
        return
    _complete(workspace, job, workers, scheduler)
    show_outcome(job.now())


def mend_and_finish(
    workspace: "Workspace", job: "Job", workers: int | None, files: Sequence[Path] = ()
) -> None:
    """Make again all that can be. Then print the outcome, or fail with what is still lost."""
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.damage import DamagedError

    losses = Queue(workspace).mend(job, files)
    job = job.now()
    try:
        _complete(workspace, job, workers, scheduler=None)
    except (DamagedError, FileNotFoundError):
        if not losses:  # otherwise they say more about the same file
            raise
    if losses:
        raise GpgmError("\n".join(losses))
    show_outcome(job.now())


def _complete(
    workspace: "Workspace", job: "Job", workers: int | None, scheduler: str | None
) -> None:
    title = job.title  # read now, as the job may be deleted meanwhile
    how_to_resume = f"Finished {job.progress_unit} are kept: repeat the command to resume."
    try:
        _execute_with_bar(workspace, job, workers, scheduler)
    except KeyboardInterrupt:
        click.echo(f"Stopped. {how_to_resume}", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    except FileNotFoundError:
        if job.folder.exists():
            raise
        raise GpgmError(f"{title} was deleted while it was being computed.") from None

    job = job.now()
    if not job.is_finished():
        raise GpgmError(
            f"{title} was cancelled in the dashboard, or waits for a recording. {how_to_resume}"
        )


def _execute_with_bar(
    workspace: "Workspace", job: "Job", workers: int | None, scheduler: str | None
) -> None:
    from tqdm import tqdm

    from gpgm_core.jobs.queue import Queue, bred_of

    already_done, total = job.progress()
    already_bred = bred_of(job)
    is_breeding = already_bred is not None and already_bred < total
    to_a_log = not sys.stderr.isatty()  # a log gets a line now and then, not a bar that redraws
    with tqdm(
        desc=f"{job.name} (breeding)" if is_breeding else job.name,
        total=total,
        initial=(already_bred or 0) if is_breeding else already_done,
        unit=f" {job.progress_unit}",
        leave=to_a_log,
        smoothing=0,
        miniters=1,  # or else the pace of breeding would set how often the learning is shown
        mininterval=_SECONDS_BETWEEN_LOG_LINES if to_a_log else _SECONDS_BETWEEN_REDRAWS,
    ) as bar:

        def end_breeding() -> None:
            nonlocal is_breeding
            is_breeding = False
            bar.set_description_str(job.name, refresh=False)
            bar.initial = 0
            bar.reset()

        def report_bred(bred: int) -> None:
            if not is_breeding:
                return
            bar.update(bred - bar.n)
            if bred == total:
                end_breeding()

        def report(done: int) -> None:
            if is_breeding and done:  # another process has bred the rest
                end_breeding()
            if not is_breeding:
                bar.update(done - bar.n)

        Queue(workspace).execute(job, workers, report, scheduler, report_bred)
