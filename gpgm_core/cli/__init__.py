"""The ``gpgm`` command. Each command imports what it needs when it runs, so that help is instant."""

from typing import Any

import click

from gpgm_core.cli import (
    exporting,
    inspecting,
    keeping,
    learning,
    running,
    sampling,
    sharing,
    studying,
)
from gpgm_core.errors import GpgmError, describe


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Turn what a user can mend into one message. Anything else is a bug, and keeps its traceback."""
        import sqlite3

        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GpgmError, OSError, MemoryError, sqlite3.Error) as error:
            raise click.ClickException(describe(error)) from None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="gpgm")
def gpgm() -> None:
    """See what a genetic programming population has learned."""


for command in (
    running.run,
    running.import_,
    running.analyse,
    running.resume,
    studying.study,
    sampling.mcmc,
    sampling.predict,
    keeping.list_,
    keeping.delete,
    sharing.pack,
    sharing.unpack,
    inspecting.inspect,
    learning.learn,
    exporting.export,
):
    gpgm.add_command(command)
