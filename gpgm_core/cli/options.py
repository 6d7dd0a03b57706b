"""Options that several commands share."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from gpgm_core.cli.reporting import show_warnings
from gpgm_core.errors import GpgmError
from gpgm_core.settings import NUMERIC_TABLE_KEYS, TREATMENTS, Settings, TableReading

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)

files = click.argument(
    "files",
    metavar="FILE...",
    type=click.Path(exists=True, path_type=Path),
    nargs=-1,
    required=True,
)
workspace = click.option(
    "--workspace",
    type=click.Path(path_type=Path),
    help="The folder in which gpgm stores its results.  "
    "[default: $GPGM_WORKSPACE, or else gpgm in your user data folder]",
)
# A command that needs no workspace still accepts the flag, as all the others do.
unused_workspace = click.option("--workspace", hidden=True, expose_value=False)
name = click.option(
    "--name",
    help="The run's name. Repeating a command with the same name and settings resumes it.",
)
workers = click.option(
    "--workers",
    type=click.IntRange(1),
    help="The number of CPU cores to use.  [default: all]",
)
learning_seed = click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    help="The random seed of the search for a network.  [default: 0]",
)


def warn(message: str) -> None:
    """Say that a flag has no effect."""
    show_warnings([message])


def out(description: str, required: bool = True) -> Callable:
    """Add ``--out``, the path of a file to write in a folder that exists."""
    return click.option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        required=required,
        callback=_require_folder,
        help=description,
    )


def _require_folder(
    _context: click.Context, _parameter: click.Parameter, path: Path | None
) -> Path | None:
    if path and not path.resolve().parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


def check_out(path: Path | None, suffix: str, *inputs: Path | None) -> None:
    """Refuse an ``--out`` that has another format's suffix, or that would overwrite an input."""
    if path is None:
        return
    if path.suffix.lower() not in (suffix, ""):
        format_name = suffix.removeprefix(".").upper()
        raise GpgmError(
            f"The result is written as {format_name}, so {path} should end in {suffix}."
        )
    if not path.exists():
        return
    for input_path in inputs:
        if input_path and input_path.exists() and path.samefile(input_path):
            raise GpgmError(f"{path} is an input. Choose another file for --out.")


def settings(
    *groups: type[Settings],
    only: Container[str] | None = None,
    defaults: bool = True,
    negatable: bool = False,
) -> Callable:
    """Add a flag for every setting in these groups. One that is not given arrives as None.

    Args:
        only: The names of the settings to add, if not all.
        defaults: Whether the help states each setting's default.
        negatable: Whether each switch has a ``--no-`` form, to override a stored setting.
    """
    flags = []
    for group in groups:
        for key, field in group.model_fields.items():
            if only is None or key in only:
                flags.append(_flag(key, field, defaults, negatable))
    return _together(flags)


def data(command: Any) -> Any:
    """Add the flags that give GP a table of the user's to fit."""
    flags = [
        click.option(
            "--data",
            type=INPUT,
            help="A table of your own for GP to fit, instead of a built-in problem.",
        ),
        click.option("--target", help="The column of --data to predict.  [default: the last]"),
        settings(TableReading, only=NUMERIC_TABLE_KEYS),
    ]
    return _together(flags)(command)


def _together(flags: list[Callable]) -> Callable:
    """Return one decorator that adds all these flags, so that the help lists them in this order."""

    def decorate(command: Any) -> Any:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def _flag(key: str, field: FieldInfo, state_default: bool, negatable: bool) -> Callable:
    is_switch = field.annotation is bool
    default = "set by the treatment" if key in TREATMENTS["crossover"] else field.default
    help_text = str(field.description)
    if state_default and not is_switch and default not in (None, ()):
        help_text += f"  [default: {default}]"
    spelling = key.replace("_", "-")
    return click.option(
        f"--{spelling}/--no-{spelling}" if is_switch and negatable else f"--{spelling}",
        type=_click_type(field.annotation),
        is_flag=True if is_switch else None,  # to Click, False can mean an optional value
        default=None,
        help=help_text,
    )


def _click_type(annotation: Any) -> Any:
    """Return how Click should parse a setting. What it passes on as text, the setting parses."""
    if get_origin(annotation) is Literal:
        return click.Choice(get_args(annotation))
    if annotation in (int, float, bool):
        return annotation
    return str
