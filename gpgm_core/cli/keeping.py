"""``gpgm list`` and ``gpgm delete``."""

from pathlib import Path

import click

from gpgm_core.cli import options


@click.command("list")
@options.workspace
def list_(workspace: Path | None) -> None:
    """List the runs, studies and samplings, newest first: name, kind, state and description, with tabs."""
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    if found := store.everything():
        queue = Queue(store)
        for each in found:
            about = "".join(filter(str.isprintable, each.describe()))
            click.echo(
                "\t".join([each.name, type(each).__name__.lower(), queue.status(each).state, about])
            )
    for problem in store.scan()[1]:
        click.echo(f"Warning: {problem}", err=True)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.workspace
def delete(names: tuple[str, ...], yes: bool, workspace: Path | None) -> None:
    """Delete runs, samplings, or studies with the runs that they made."""
    from gpgm_core.jobs.queue import Queue
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    doomed = list(map(store.named, names))
    listed = ", ".join(f"the {type(each).__name__.lower()} {each.name!r}" for each in doomed)
    if not yes:
        click.confirm(f"Delete {listed}? This cannot be undone.", abort=True)
    queue = Queue(store)
    for each in doomed:
        if each.folder.exists():  # it may have gone with its study
            queue.delete(each)
    click.echo(f"Deleted {listed}.")
