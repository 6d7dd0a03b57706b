"""``gpgm resume``."""

from pathlib import Path

import click

from gpgm_core.cli import options
from gpgm_core.cli.finishing import mend_and_finish
from gpgm_core.errors import GpgmError


@click.command()
@click.argument("name")
@click.option(
    "--source",
    "files",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="To repair an imported run, give the file or folder that it was imported from. "
    "Repeat this option if there were several.",
)
@options.workers
@options.workspace
def resume(name: str, files: tuple[Path, ...], workers: int | None, workspace: Path | None) -> None:
    """Finish or repair a run, study or sampling.

    If it was stopped, this continues it. If another process is computing it, this waits for that.
    Damaged files are rebuilt, and any that cannot be rebuilt are listed.
    """
    from gpgm_core.workspace.manifest import Imported
    from gpgm_core.workspace.run import Run
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    job = store.named_even_if_damaged(name)
    if job.is_recording():
        raise GpgmError(f"{job.title} is still being recorded.")
    is_imported = isinstance(job, Run) and isinstance(job.manifest.recipe.source, Imported)
    if files and not is_imported:
        raise GpgmError(f"{job.title} was not imported. Leave out --source.")
    mend_and_finish(store, job, workers, files)
