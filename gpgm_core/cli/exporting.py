"""``gpgm export``."""

import sys
from pathlib import Path
from time import monotonic
from typing import Any

import click

from gpgm_core.cautions import collecting_cautions
from gpgm_core.cli import options
from gpgm_core.viewing.view import View

# These are in seconds.
_TRIAL = 2  # The pace is measured for this long.
_LONG = 10
_LONGEST_IN_SECONDS = 90


class _Forecast:
    """Tells once how long an export will take, if that is long.

    The clock starts at the first progress, because starting up says nothing about the pace.
    """

    def __init__(self) -> None:
        self._first_share = 0.0
        self._start = 0.0
        self._is_told = False

    def news(self, share: float) -> str | None:
        """Return what to tell the user, now that this share is done."""
        if not self._first_share:
            self._first_share = share
            self._start = monotonic()
            return None
        elapsed = monotonic() - self._start
        progress = share - self._first_share
        if self._is_told or elapsed < _TRIAL or progress <= 0:
            return None
        left = elapsed * (1 - share) / progress
        if left < _LONG:
            return None
        self._is_told = True
        if left > _LONGEST_IN_SECONDS:
            return f"At this pace, the export needs about {left / 60:.0f} more minutes."
        return f"At this pace, the export needs about {round(left, -1):.0f} more seconds."


class _ExportCommand(click.Command):
    """Its help lists every export. The list is slow to load, so that waits until it is shown."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from gpgm_core.exports.catalogue import CATALOGUES

        super().format_help_text(ctx, formatter)
        for kind, catalogue in CATALOGUES.items():
            lines = ["\b", f"For a {kind}, WHAT is one of:"]  # click does not rewrap after \b
            for what, entry in catalogue.items():
                lines.append(f"  {what:18} {entry.about} ({' '.join(entry.formats)})")
            formatter.write_paragraph()
            with formatter.indentation():
                formatter.write_text("\n".join(lines))


@click.command(cls=_ExportCommand)
@click.argument("name")
@click.argument("what")
@options.out("The file to write. Its extension chooses the format.")
@options.settings(View)
@options.workspace
def export(name: str, what: str, out: Path, workspace: Path | None, **values: Any) -> None:
    """Write stored numbers, figures or models to a file."""
    from tqdm import tqdm

    from gpgm_core.exports import content
    from gpgm_core.exports.used_options import warn_of_unused_options
    from gpgm_core.viewing.from_the_end import without_negative_generations
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    subject = Workspace(workspace).named(name)
    extension = out.suffix.lower().lstrip(".")
    view = without_negative_generations(subject, View.of(**values))
    forecast = _Forecast()
    bar_format = "{l_bar}{bar}| {remaining}"
    with tqdm(total=1, bar_format=bar_format, leave=False, delay=2, disable=None) as bar:

        def report(share: float) -> None:
            bar.update(share - bar.n)
            news = forecast.news(share)
            if news:
                bar.write(news, file=sys.stderr)

        with collecting_cautions() as cautions:
            written = content.export(subject, what, extension, view, report)
    for caution in cautions:
        options.warn(caution)
    warn_of_unused_options(subject, what, extension, view, options.warn)
    write_atomically(out, written)

    message = f"Wrote {out}."
    done, total = subject.progress()
    if done < total:
        message += f" Only {done} of {total} generations are finished."
    click.echo(message)
