"""``gpgm export``."""

from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.exports import CATALOGUES
from gpgm_core.viewing.view import View

_HELP = "Write stored numbers, figures or models to a file." + "".join(
    f"\n\n\b\nFor a {kind}, WHAT is one of:"
    + "".join(
        f"\n  {what:18} {entry.about} ({' '.join(entry.formats)})"
        for what, entry in catalogue.items()
    )
    for kind, catalogue in CATALOGUES.items()
)


@click.command(help=_HELP)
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

    run, extension = Workspace(workspace).named(name), out.suffix.lower().lstrip(".")
    with tqdm(
        total=1, bar_format="{l_bar}{bar}| {remaining}", leave=False, delay=2, disable=None
    ) as bar:
        written = content.export(
            run, what, extension, View.of(**view), lambda share: bar.update(share - bar.n)
        )
    write_atomically(out, written)
    done, total = run.progress()
    click.echo(
        f"Wrote {out}."
        + (f" Only {done} of {total} generations are finished." if done < total else "")
    )
