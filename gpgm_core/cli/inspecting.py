"""``gpgm inspect``."""

import json
from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.cli.reporting import show_warnings
from gpgm_core.settings import Reading, warn_of_unused


@click.command()
@options.files
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print JSON, which also lists every individual.",
)
@options.settings(Reading)
@options.unused_workspace
def inspect(files: tuple[Path, ...], as_json: bool, **values: Any) -> None:
    """Show what gpgm import would read from these files. Nothing is stored."""
    from gpgm_core.creating.kept import check_kept_names
    from gpgm_core.readers import inspection

    reading = Reading.of(**values)
    check_kept_names(reading.kept_columns)
    account = inspection.inspect(files, reading, as_json)
    if as_json:
        click.echo(json.dumps(account))
    else:
        for label, text in inspection.in_words(account).items():
            printable = "".join(map(_escaped, text))
            click.echo(f"{label:12} {printable}")
    show_warnings(account["warnings"])
    if not account["with_fitness"] and values["better"] != "auto":
        warn_of_unused(values, ["better"], "the programs have no fitness", options.warn)


def _escaped(character: str) -> str:
    """Write a control character as its escape, so that a file cannot command the terminal."""
    if character.isprintable():
        return character
    return ascii(character).strip("'")
