"""``gpgm list``."""

from pathlib import Path

import click

from gpgm_core.cli import options
from gpgm_core.cli.reporting import show_warnings


@click.command("list")
@options.workspace
def list_(workspace: Path | None) -> None:
    """List the runs, studies and samplings in the workspace.

    The newest comes first. Each line has a name, kind, state and description, separated by tabs.
    """
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    everything = store.everything()
    if everything:  # opening the queue could write to a workspace that is still empty
        queue = Queue(store)
        for stored in everything:
            description = "".join(filter(str.isprintable, stored.describe()))
            state = queue.status(stored).state
            click.echo("\t".join([stored.name, stored.kind, state, description]))
    show_warnings(store.scan().problems)
