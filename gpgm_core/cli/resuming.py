"""``gpgm resume``."""

from pathlib import Path

import click

from gpgm_core.cli import options
from gpgm_core.cli.finishing import finish
from gpgm_core.errors import GpgmError


@click.command()
@click.argument("name")
@options.workers
@options.workspace
def resume(name: str, workers: int | None, workspace: Path | None) -> None:
    """Finish a run, study or sampling that was stopped, or wait for one that is under way.

    A run's damaged files are made again, where they can be.
    """
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    job = store.named(name)
    if job.is_recording():
        raise GpgmError(f"{job.title} is still being recorded.")
    job.drop_damaged()
    finish(store, job, workers)
