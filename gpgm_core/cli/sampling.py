"""``gpgm mcmc`` and ``gpgm predict``."""

from pathlib import Path
from typing import Any, get_args

import click

from gpgm_core.cli import options
from gpgm_core.cli.finishing import finish
from gpgm_core.cli.reporting import show_warnings
from gpgm_core.errors import GpgmError
from gpgm_core.settings import (
    Chains,
    Evolution,
    Predicting,
    ProblemName,
    TableReading,
    Targeting,
    TreePrior,
)

_BOOLEAN_PROBLEMS = ("even-parity", "multiplexer")  # how their names start
_NUMERIC_PROBLEMS = [
    name for name in get_args(ProblemName) if not name.startswith(_BOOLEAN_PROBLEMS)
]


@click.command()
@click.argument("data", required=False)
@click.option("--target", help="The column to predict.  [default: the last]")
@options.settings(Targeting, TableReading)
@options.out("Also write a summary of the posterior to this JSON file.", required=False)
@click.option(
    "--name", help="The name under which the chains are stored. Repeating the command resumes them."
)
@options.settings(TreePrior, Chains)
@click.option(
    "--both",
    is_flag=True,
    help="Also sample with the other --proposal, to compare the two. "
    "--out holds only the result of the first.",
)
@click.option(
    "--expressions",
    "--regression",
    "regression",
    is_flag=True,
    help="Sample GP expressions for a numeric target, instead of trees.",
)
@click.option(
    "--problem",
    type=click.Choice(_NUMERIC_PROBLEMS),
    help="Sample expressions for this built-in problem. Leave out DATA.",
)
@options.settings(Evolution, only=["functions", "constants"])
@options.workers
@options.workspace
def mcmc(
    data: str | None,
    out: Path | None,
    name: str | None,
    both: bool,
    workers: int | None,
    workspace: Path | None,
    **values: Any,
) -> None:
    """Sample Bayesian classification or regression trees.

    DATA is a table such as a CSV file, or the word wine for scikit-learn's wine data. The chains
    are stored as a sampling, which gpgm predict, gpgm export and the dashboard can use.
    """
    from gpgm_core.creating.samplings import create_sampling, other_sampler
    from gpgm_core.exports.samplings import posterior
    from gpgm_core.mcmc.cases import Cases
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    table = _chosen_table(data, values["problem"], values["regression"])
    options.check_out(out, ".json", table)
    store = Workspace(workspace)
    sampling = create_sampling(store, name, table, values, options.warn)
    subject = sampling.sampler.subject
    if isinstance(subject, Cases):
        click.echo(subject.describe())

    finish(store, sampling, workers)
    if out:
        write_atomically(out, posterior(sampling))
    if both:
        other = other_sampler(sampling)
        finish(store, other, workers)
        click.echo(f"To draw both, export from {sampling.name!r} with --versus {other.name!r}.")


def _chosen_table(data: str | None, problem: str | None, regression: bool | None) -> Path | None:
    """Return the file that DATA names, or None for the wine example or a built-in problem."""
    if not data:
        if not problem:
            raise GpgmError("Give a table, or the word wine for the example, or a --problem.")
        return None
    if data != "wine" or Path(data).is_file():
        return Path(data)
    if regression or problem:
        raise GpgmError(
            "Wine is for classification trees. "
            "For expressions, give a table of numbers or only a --problem."
        )
    return None


@click.command()
@click.argument("name")
@click.argument("table", type=options.INPUT)
@options.out("The CSV file to write.")
@options.settings(Predicting)
@options.settings(TableReading, only=["header", "decimal", "encoding", "state_counts"])
@options.workspace
def predict(name: str, table: Path, out: Path, workspace: Path | None, **values: Any) -> None:
    """Predict the rows of a table from a sampling.

    NAME is a sampling from gpgm mcmc, and the predictions average over its trees or expressions.
    The result has each class's probability or, for a numeric target, a mean and an interval.

    TABLE must have the features of the training table, under the same names. Its other columns are
    ignored, unless --keep names them.
    """
    from gpgm_core.exports.predictions import predictions
    from gpgm_core.exports.spreadsheets import as_csv
    from gpgm_core.workspace.files import write_atomically
    from gpgm_core.workspace.store import Workspace

    options.check_out(out, ".csv", table)
    sampling = Workspace(workspace).sampling(name)
    warnings = sampling.summary().warnings
    predicted = predictions(sampling, table, values, warnings.append)
    write_atomically(out, as_csv(predicted))
    click.echo(f"Wrote {out}.")
    show_warnings(warnings)
