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
    help="The study's name. Repeat it to resume the study, or with more --runs to extend it.",
)
@options.settings(Repeats)
@click.option(
    "--sweep",
    multiple=True,
    metavar="SETTING=A,B",
    help="Treatments from a setting's values. Several multiply.",
)
@click.option(
    "--group",
    multiple=True,
    metavar="LABEL=RUNS",
    help="Stored runs as a treatment: names with commas, or with *.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="A Dask scheduler to compute on. It must be one that you trust.",
)
@click.option("--estimate", is_flag=True, help="Only say how much time and disk it would take.")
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

    By default they are the paper's four. FILE describes others in TOML, and flags override it.
    --seed is the first seed.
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
