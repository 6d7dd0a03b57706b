"""The commands that compute a run: ``run``, ``import`` and ``analyse``."""

from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.cli.finishing import finish
from gpgm_core.cli.reporting import show_warnings
from gpgm_core.settings import Alignment, Evolution, Focus, Learning, Pooling, Reading, Windows

_SECONDS_BEFORE_BAR = 2  # reading that takes less shows no progress bar


@click.command()
@options.name
@options.data
@options.settings(Evolution, Alignment, Learning)
@options.workers
@options.workspace
def run(
    name: str | None, data: Path | None, workers: int | None, workspace: Path | None, **values: Any
) -> None:
    """Run GP, and learn a Bayesian network for each generation.

    The defaults repeat the crossover experiment of Hemberg et al. Use gpgm serve to see the result.
    """
    from gpgm_core.creating.runs import create_evolved
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    evolved = create_evolved(store, name, values, data, options.warn)
    finish(store, evolved, workers)


@click.command("import")
@options.files
@options.name
@options.learning_seed
@options.settings(Reading, Alignment, Learning)
@options.workers
@options.workspace
def import_(
    files: tuple[Path, ...],
    name: str | None,
    workers: int | None,
    workspace: Path | None,
    **values: Any,
) -> None:
    """Import a run of your own, and learn its networks.

    Give one or more files, folders or zip archives that together hold one run's populations.
    Use gpgm inspect first to see how they will be read.
    """
    from tqdm import tqdm

    from gpgm_core.creating.runs import create_imported
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    with tqdm(
        desc="reading", unit="gen", leave=False, delay=_SECONDS_BEFORE_BAR, disable=None
    ) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        imported = create_imported(store, name, files, values, report, options.warn)
    show_warnings(imported.outline.warnings)
    finish(store, imported, workers, None, files)


@click.command()
@click.argument("sources", metavar="NAME...", nargs=-1, required=True)
@options.name
@click.option("--seed", type=click.IntRange(0), help="The random seed of the search for a network.")
@options.settings(Reading, only=["better"], defaults=False)
@options.settings(Focus, Pooling, Windows, Alignment, Learning, defaults=False, negatable=True)
@options.workers
@options.workspace
def analyse(
    sources: tuple[str, ...],
    name: str | None,
    workers: int | None,
    workspace: Path | None,
    **values: Any,
) -> None:
    """Analyse stored programs again, with other settings.

    This makes a new run or study from the programs of NAME. Any setting that you do not give keeps
    its value from NAME. With --bands, you may name several runs to pool them.

    If NAME is a sampling from gpgm mcmc, one of its chains is cut into consecutive windows, which
    become the generations of a run.
    """
    from gpgm_core.creating.deriving import derive
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    origins = [store.named(source) for source in sources]
    derived = derive(store, name, origins, values, options.warn)
    finish(store, derived, workers)
