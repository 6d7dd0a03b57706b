"""The ``gpgm`` command.

Each command imports what it needs when it runs, so that help is instant.
"""

import codecs
import io
import sys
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
from gpgm_core.version import __version__


def _escape_what_output_cannot_encode() -> None:
    """Have a letter that the output's encoding lacks written as its escape code.

    Windows gives redirected output an encoding such as cp1252, which has only 256 letters.
    """
    output = sys.stdout
    if isinstance(output, io.TextIOWrapper) and codecs.lookup(output.encoding).name != "utf-8":
        output.reconfigure(errors="backslashreplace")


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        _escape_what_output_cannot_encode()
        return super().main(*args, **kwargs)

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
@click.version_option(__version__)
def gpgm() -> None:
    """See what a genetic programming (GP) population has learned.

    Start with gpgm serve for the dashboard, or with gpgm import for a run of your own. Results are
    stored by name in a folder called the workspace. gpgm COMMAND --help explains each command.
    """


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
