"""``gpgm inspect``."""

import json
from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.settings import Reading


@click.command()
@options.files
@click.option(
    "--json", "as_json", is_flag=True, help="Print JSON, which also lists every individual."
)
@options.settings(Reading)
@click.option(
    "--workspace", hidden=True, expose_value=False
)  # accepted like everywhere else, but not needed
def inspect(files: tuple[Path, ...], as_json: bool, **values: Any) -> None:
    """Show what gpgm import would read from these files. Nothing is stored."""
    from gpgm_core.readers import inspection

    account = inspection.inspect(files, Reading.of(**values), as_json)
    if as_json:
        click.echo(json.dumps(account))
    else:
        for label, text in inspection.in_words(account).items():
            click.echo(
                f"{label:12} {''.join(c if c.isprintable() else ascii(c)[1:-1] for c in text)}"
            )
    for warning in account["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
