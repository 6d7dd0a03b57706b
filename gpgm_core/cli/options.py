"""Options that several commands share."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

from gpgm_core.errors import GpgmError
from gpgm_core.settings import TREATMENTS, Reading, Settings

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
    help="Folder of runs.  [default: GPGM_WORKSPACE, else a folder in your user data]",
)
name = click.option(
    "--name", help="The run's name. Repeating a command with the same name and settings resumes it."
)
workers = click.option(
    "--workers", type=click.IntRange(1), help="Cores to use.  [default: one for each core]"
)
learning_seed = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Seeds the search.  [default: 0]"
)


def _in_a_folder(
    _context: click.Context, _parameter: click.Parameter, path: Path | None
) -> Path | None:
    if path and not path.resolve().parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


def out(description: str, required: bool = True) -> Callable:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(
        "--out", type=kind, required=required, callback=_in_a_folder, help=description
    )


def check_out(path: Path | None, suffix: str, *inputs: Path | None) -> None:
    if path and path.suffix.lower() not in (suffix, ""):
        raise GpgmError(
            f"The result is written as {suffix[1:].upper()}, so {path} should end in {suffix}."
        )
    if (
        path
        and path.exists()
        and any(each and each.exists() and path.samefile(each) for each in inputs)
    ):
        raise GpgmError(f"{path} is an input. Choose another file for --out.")


def settings(
    *groups: type[Settings], only: Container[str] | None = None, defaults: bool = True
) -> Callable:
    """Add a flag for every setting in these groups. One that is not given arrives as None."""

    def decorate(command: Any) -> Any:
        for key, field in reversed(
            [item for group in groups for item in group.model_fields.items()]
        ):
            if only is not None and key not in only:
                continue
            kind: Any = field.annotation if field.annotation in (int, float, bool) else str
            if get_origin(field.annotation) is Literal:
                kind = click.Choice(get_args(field.annotation))
            default = "by treatment" if key in TREATMENTS["crossover"] else field.default
            shown = (
                ""
                if default in (None, ()) or kind is bool or not defaults
                else f"  [default: {default}]"
            )
            flag = f"--{key.replace('_', '-')}"
            command = click.option(
                flag,
                type=kind,
                is_flag=kind is bool or None,
                default=None,
                help=f"{field.description}{shown}",
            )(command)
        return command

    return decorate


def data(command: Any) -> Any:
    command = settings(Reading, only=["decimal"])(command)
    command = click.option(
        "--target", help="The column of --data to predict.  [default: the last]"
    )(command)
    return click.option(
        "--data", type=INPUT, help="A table of your own to fit, instead of a problem."
    )(command)
