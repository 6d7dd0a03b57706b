"""``gpgm inspect``."""

import json
from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.cli.reporting import show_warnings
from gpgm_core.errors import GpgmError
from gpgm_core.settings import Reading, TableReading, keys, warn_of_unused

_ONLY_FOR_TABLES = [key for key in keys(TableReading) if key not in keys(Reading)]
_ONLY_FOR_PROGRAMS = [key for key in keys(Reading) if key not in keys(TableReading)]


@click.command()
@options.files
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print the result as JSON. For a run, this also lists every individual.",
)
@options.settings(Reading)
@click.option(
    "--table",
    is_flag=True,
    help="Read FILE as a table of data, as gpgm learn, gpgm mcmc and --data would.",
)
@options.settings(TableReading, only=_ONLY_FOR_TABLES)
@options.unused_workspace
def inspect(files: tuple[Path, ...], as_json: bool, table: bool, **values: Any) -> None:
    """Show how gpgm reads files of programs, or a table of data.

    Use this to check your files before gpgm import. Nothing is stored.
    """
    from gpgm_core.creating.kept import check_kept_names
    from gpgm_core.readers import inspection

    if table:
        _inspect_table(files, as_json, values)
        return
    warn_of_unused(values, _ONLY_FOR_TABLES, "--table is not given", options.warn)
    reading = Reading.among(values)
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


def _inspect_table(files: tuple[Path, ...], as_json: bool, values: dict[str, Any]) -> None:
    from gpgm_core.readers.table_inspection import inspect_table, table_in_words

    if len(files) > 1 or files[0].is_dir():
        raise GpgmError("With --table, give one file.")
    account = inspect_table(files[0], TableReading.among(values))
    if as_json:
        click.echo(json.dumps(account))
    else:
        size, phrases = table_in_words(account)
        click.echo(size)
        for name, phrase in phrases.items():
            printable = "".join(map(_escaped, name))
            click.echo(f"{printable:20} {phrase}")
    show_warnings(account["warnings"])
    warn_of_unused(values, _ONLY_FOR_PROGRAMS, "a table holds no programs", options.warn)


def _escaped(character: str) -> str:
    """Write a control character as its escape, so that a file cannot command the terminal."""
    if character.isprintable():
        return character
    return ascii(character).strip("'")
