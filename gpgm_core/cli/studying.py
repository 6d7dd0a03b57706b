"""``gpgm study``."""

from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.cli.finishing import finish
from gpgm_core.settings import (
    Alignment,
    Evolution,
    Focus,
    Learning,
    Repeats,
    warn_of_unused,
    worker_count,
)


@click.command()
@click.argument("file", type=options.INPUT, required=False)
@click.option(
    "--name",
    help="The study's name. Give an existing name to resume that study, "
    "and a higher --runs to add seeds to it.",
)
@options.settings(Repeats)
@click.option(
    "--sweep",
    multiple=True,
    metavar="SETTING=A,B",
    help="Make one treatment for each value of a setting, as in tournament=2,7. "
    "With several sweeps, every combination is a treatment.",
)
@click.option(
    "--group",
    multiple=True,
    metavar="LABEL=RUNS",
    help="Use stored runs as a treatment, as in old=deap-*. "
    "RUNS is a list of names separated by commas, in which * matches any text.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Compute on the cluster of this Dask scheduler. Use only one that you trust.",
)
@click.option(
    "--estimate", is_flag=True, help="Only estimate the time and disk space, and run nothing."
)
@options.data
@options.settings(Evolution, Focus, Alignment, Learning, negatable=True)
@options.workers
@options.workspace
def study(
    file: Path | None,
    name: str | None,
    runs: int | None,
    sweep: list[str],
    group: list[str],
    scheduler: str | None,
    estimate: bool,
    workers: int | None,
    workspace: Path | None,
    **values: Any,
) -> None:
    """Run several treatments with many seeds each.

    A treatment is one combination of settings. By default, the study runs the four treatments of
    Hemberg et al. To choose others, give --sweep, --group or a TOML FILE. Options override the
    file. The runs of each treatment get consecutive seeds, starting from --seed.
    """
    from gpgm_core.creating import estimates, studies
    from gpgm_core.readers.study_requests import StudyRequest, lists_in, read_request
    from gpgm_core.workspace.store import Workspace

    store = Workspace(workspace)
    from_file = read_request(file, options.warn) if file else StudyRequest()
    given = {key: value for key, value in values.items() if value is not None}
    request = StudyRequest(
        name=from_file.name if name is None else name,
        runs=from_file.runs if runs is None else runs,
        settings=from_file.settings | given,
        sweep=from_file.sweep | lists_in(sweep, "sweep"),
        treatments=from_file.treatments,
        groups=from_file.groups | lists_in(group, "group"),
    )
    checked = studies.check_study(store, request, options.warn)

    if scheduler:
        because = "the scheduler's own workers compute the study"
        warn_of_unused({"workers": workers}, ["workers"], because, options.warn)

    cores = 1 if scheduler else worker_count(workers)  # a cluster's size is not known yet
    click.echo(estimates.in_words(checked.manifest, checked.existing, cores))
    if not estimate:
        created = studies.create_study(store, checked)
        finish(store, created, workers, scheduler)
