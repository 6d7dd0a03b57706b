"""``gpgm delete``."""

from pathlib import Path

import click

from gpgm_core.cli import options
from gpgm_core.cli.reporting import show_warnings


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Delete without asking for confirmation.")
@options.workspace
def delete(names: tuple[str, ...], yes: bool, workspace: Path | None) -> None:
    """Delete runs, studies or samplings.

    Deleting a study also deletes the runs that it made, unless another study uses them.
    """
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.damage import stated_name
    from gpgm_core.workspace.dependents import deletion_warnings
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    chosen = [store.named_even_if_damaged(name) for name in names]
    listed = ", ".join(
        f"the {stored.kind} {stated_name(stored.manifest_path)!r}" for stored in chosen
    )
    show_warnings(deletion_warnings(store, chosen))
    if not yes:
        click.confirm(f"Delete {listed}? This cannot be undone.", abort=True)

    queue = Queue(store)
    for stored in chosen:
        if stored.folder.exists():  # a run may have been deleted with its study
            queue.delete(stored)
    click.echo(f"Deleted {listed}.")
