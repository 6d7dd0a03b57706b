"""``gpgm pack`` and ``gpgm unpack``."""

from pathlib import Path

import click

from gpgm_core.cli import options


@click.command()
@click.argument("name")
@options.out("The zip file to write.")
@options.workspace
def pack(name: str, out: Path, workspace: Path | None) -> None:
    """Put a finished run or study into a zip file, to share it."""
    from gpgm_core.workspace import archives
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    options.check_out(out, ".zip")
    stored = Workspace(workspace).named(name)
    write_atomically(out, archives.pack(stored))
    click.echo(f"Wrote {out}. gpgm unpack opens it.")


@click.command()
@click.argument("file", type=options.INPUT)
@options.workspace
def unpack(file: Path, workspace: Path | None) -> None:
    """Add a run or study from gpgm pack to the workspace.

    FILE is read only as data. No code in it is run.
    """
    from gpgm_core.workspace import archives
    from gpgm_core.workspace.store import Workspace

    added = archives.unpack(Workspace(workspace), file)
    packed = added[-1]  # a study comes after its runs
    click.echo(f"{packed.title} is in the workspace.")
