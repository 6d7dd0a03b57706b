"""``gpgm export``."""

from pathlib import Path

import click

from gpgm_core.cli import options


@click.command()
@click.argument("name")
@click.argument("what")
@options.out("The file to write. Its extension chooses the format.")
@click.option("--generation", type=int, help="[default: all for a table, the last for a network]")
@options.workspace
def export(name: str, what: str, out: Path, generation: int | None, workspace: Path | None) -> None:
    """Write a run's numbers or figures to a file.

    \b
    WHAT is one of:
      summary   a row per generation (.csv)
      edges     a row per edge (.csv)
      network   one generation's network (.svg .pdf .png)
    """
    from gpgm_core import exports
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    run = Workspace(workspace).run(name)
    write_atomically(out, exports.export(run, what, out.suffix.lower().lstrip("."), generation))
    done, total = len(run.finished()), len(run.manifest.generations)
    click.echo(f"Wrote {out}." + (f" Only {done} of {total} generations are finished." if done < total else ""))
