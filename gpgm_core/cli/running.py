"""The commands that compute a run: ``run``, ``import``, ``analyse`` and ``resume``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpgm_core.cli import options
from gpgm_core.errors import GpgmError
from gpgm_core.settings import Alignment, Evolution, Learning, Reading

if TYPE_CHECKING:
    from gpgm_core.workspace.run import Run
    from gpgm_core.workspace.store import Workspace


@click.command()
@options.name
@click.option("--data", type=options.INPUT, help="A table of your own to fit, instead of a problem.")
@click.option("--target", help="The column of --data to predict.  [default: the last]")
@options.settings(Reading, only=["decimal"])
@options.settings(Evolution, Alignment, Learning)
@options.workers
@options.workspace
def run(name: str | None, data: Path | None, workers: int | None, workspace: Path | None, **values: Any) -> None:
    """Run GP, and learn a network for each generation."""
    from gpgm_core.jobs.create import create_evolved
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    _finish(store, create_evolved(store, name, values, data), workers)


@click.command("import")
@options.files
@options.name
@options.learning_seed
@options.settings(Reading, Alignment, Learning)
@options.workers
@options.workspace
def import_(
    files: tuple[Path, ...], name: str | None, workers: int | None, workspace: Path | None, **values: Any
) -> None:
    """Import a run of your own, and learn its networks.

    The files, folders or zips hold one run between them. gpgm inspect shows how they are read.
    """
    from tqdm import tqdm

    from gpgm_core.jobs.create import create_imported
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    with tqdm(desc="reading", unit="gen", leave=False, delay=2, disable=None) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        run = create_imported(store, name, files, values, report)
    for warning in run.outline.warnings:
        click.echo(f"Warning: {warning}", err=True)
    _finish(store, run, workers)


@click.command()
@click.argument("source", metavar="RUN")
@options.name
@click.option("--seed", type=click.IntRange(0), help="Seeds the search.")
@options.settings(Reading, only=["better"], defaults=False)
@options.settings(Alignment, Learning, defaults=False)
@options.workers
@options.workspace
def analyse(source: str, name: str | None, workers: int | None, workspace: Path | None, **values: Any) -> None:
    """Analyse a stored run's programs again, as a new run.

    A setting that is not given stays as it was.
    """
    from gpgm_core.jobs.create import create_derived
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    _finish(store, create_derived(store, name, store.run(source), values), workers)


@click.command()
@click.argument("name")
@options.workers
@options.workspace
def resume(name: str, workers: int | None, workspace: Path | None) -> None:
    """Finish a run that was stopped, or wait for one that is under way."""
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    if (run := store.run(name)).is_recording():
        raise GpgmError(f"Run {name!r} is still being recorded.")
    _finish(store, run, workers)


def _finish(workspace: "Workspace", run: "Run", workers: int | None) -> None:
    """Compute a run here, as a job that the dashboard can see and cancel."""
    from tqdm import tqdm

    from gpgm_core.jobs.queue import Queue

    queue, total = Queue(workspace), len(run.generations)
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
    if not (run := run.now()).is_finished():
        raise GpgmError(f"Run {run.name!r} was cancelled in the dashboard. {stopped}")
    last = run.result()
    click.echo(f"Run {run.name!r} is finished: generation {last.generation} has {len(last.edges)} edges.")
    if last.best_fitness is not None:
        better = "higher" if run.outline.higher_is_better else "lower"
        click.echo(f"Its best fitness is {last.best_fitness:.6g}, taking {better} as better.")
    if last.left_out:
        click.echo(
            f"{last.left_out:.1%} of its nodes lie outside the {len(run.prototype)} positions (see --positions)."
        )
