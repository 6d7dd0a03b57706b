"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from gpgm_core.settings import TREATMENTS, Settings

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)

workspace = click.option(
    "--workspace",
    type=click.Path(path_type=Path),
    help="Folder of runs.  [default: GPGM_WORKSPACE, else a folder in your user data]",
)
name = click.option("--name", help="The run's name. Repeating a command with the same name and settings resumes it.")
workers = click.option("--workers", type=click.IntRange(1), help="Threads to use.  [default: one for each core]")
learning_seed = click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the search.  [default: 0]")


def _in_a_folder(_context: click.Context, _parameter: click.Parameter, path: Path) -> Path:
    if not path.resolve().parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


def out(description: str) -> Callable:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option("--out", type=kind, required=True, callback=_in_a_folder, help=description)


def settings(*groups: type[Settings]) -> Callable:
    """Add a flag for every setting in these groups. One that is not given arrives as None."""

    def decorate(command: Any) -> Any:
        for key, field in reversed([item for group in groups for item in group.model_fields.items()]):
            choices = get_args(field.annotation)
            default = "by treatment" if key in TREATMENTS["crossover"] else field.default
            command = click.option(
                f"--{key.replace('_', '-')}",
                type=click.Choice(choices) if choices else field.annotation,
                help=f"{field.description}  [default: {default}]",
            )(command)
        return command

    return decorate
