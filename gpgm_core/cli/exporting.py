"""``gpgm export``."""

from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.exports import CATALOGUE
from gpgm_core.figures.view import View

_CHOICES = "\n".join(f"  {what:18} {entry.about} ({' '.join(entry.formats)})" for what, entry in CATALOGUE.items())


@click.command(help=f"Write a run's numbers, figures or models to a file.\n\n\b\nWHAT is one of:\n{_CHOICES}")
@click.argument("name")
@click.argument("what")
@options.out("The file to write. Its extension chooses the format.")
@options.settings(View)
@options.workspace
def export(name: str, what: str, out: Path, workspace: Path | None, **view: Any) -> None:
    from tqdm import tqdm

    from gpgm_core.exports import content
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    run, extension = Workspace(workspace).run(name), out.suffix.lower().lstrip(".")
    with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining}", leave=False, delay=2, disable=None) as bar:
        written = content.export(run, what, extension, View.of(**view), lambda share: bar.update(share - bar.n))
    write_atomically(out, written)
    done, total = len(run.finished()), len(run.generations)
    click.echo(f"Wrote {out}." + (f" Only {done} of {total} generations are finished." if done < total else ""))
