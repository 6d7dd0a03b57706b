"""The ``gpgm`` command.

Each command imports what it needs when it runs, so that help is instant.
"""

from typing import Any

import click

from gpgm_core.cli import (
    deleting,
    exporting,
    inspecting,
    learning,
    listing,
    packing,
    resuming,
    running,
    sampling,
    studying,
)
from gpgm_core.errors import GpgmError, describe


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Turn a failure that a user can mend into one message.

        Any other failure is a bug, and keeps its traceback.
        """
        import sqlite3

        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Click ends quietly when the reader of the output has gone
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
    resuming.resume,
    studying.study,
    sampling.mcmc,
    sampling.predict,
    listing.list_,
    deleting.delete,
    packing.pack,
    packing.unpack,
    inspecting.inspect,
    learning.learn,
    exporting.export,
):
    gpgm.add_command(command)
