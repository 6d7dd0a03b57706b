"""``gpgm run`` and ``gpgm import``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpgm_core.cli import options
from gpgm_core.errors import GpgmError
from gpgm_core.settings import Alignment, Evolution, Learning

if TYPE_CHECKING:
    from gpgm_core.workspace.run import Run
    from gpgm_core.workspace.store import Workspace


@click.command()
@options.name
@options.settings(Evolution, Alignment, Learning)
@options.workers
@options.workspace
def run(name: str | None, workers: int | None, workspace: Path | None, **values: Any) -> None:
    """Run GP, and learn a network for each generation."""
    from gpgm_core.jobs.create import create_evolved
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    _finish(store, create_evolved(store, name, values), workers)


@click.command("import")
@click.argument("files", metavar="FILE...", type=options.INPUT, nargs=-1, required=True)
@options.name
@options.learning_seed
@options.settings(Alignment, Learning)
@options.workers
@options.workspace
def import_(
    files: tuple[Path, ...], name: str | None, workers: int | None, workspace: Path | None, **values: Any
) -> None:
    """Import a run of your own, and learn its networks.

    The files hold one run, as tables with the columns generation, fitness and program (in Lisp).
    Lower fitness is better.
    """
    from gpgm_core.jobs.create import create_imported
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    _finish(store, create_imported(store, name, files, values), workers)


def _finish(workspace: "Workspace", run: "Run", workers: int | None) -> None:
    """Compute a run here, as a job that the dashboard can see and cancel."""
    from tqdm import tqdm

    from gpgm_core.jobs.queue import Queue

    queue, total = Queue(workspace), len(run.manifest.generations)
    stopped = "Finished generations are kept: repeat the command to resume."
    quiet = not sys.stderr.isatty()  # a log gets a line now and then, not a bar that redraws
    try:
        with tqdm(
            desc=run.name,
            total=total,
            initial=len(run.finished()),
            unit="gen",
            leave=quiet,
            mininterval=10 if quiet else 0.1,
        ) as bar:
            queue.execute(run, workers, lambda done: bar.update(done - bar.n))
    except KeyboardInterrupt:
        click.echo(f"Stopped. {stopped}", err=True)
        raise click.exceptions.Exit(130) from None
    except FileNotFoundError:
        if run.folder.exists():
            raise
        raise GpgmError(f"Run {run.name!r} was deleted while it was being computed.") from None
    if len(run.finished()) < total:
        raise GpgmError(f"Run {run.name!r} was cancelled in the dashboard. {stopped}")
    last = run.result()
    click.echo(f"Run {run.name!r} is finished: generation {last.generation} has {len(last.edges)} edges.")
    if last.left_out:
        click.echo(
            f"{last.left_out:.1%} of its nodes lie outside the {len(run.prototype)} positions (see --positions)."
        )
