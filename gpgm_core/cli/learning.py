"""``gpgm learn``."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpgm_core.cli import options
from gpgm_core.settings import Labelling, Learning, TableReading, keys

if TYPE_CHECKING:
    from gpgm_core.networks.network import Network


@click.command()
@click.argument("table", type=options.INPUT)
@options.out("The JSON file to write.")
@click.option(
    "--states",
    type=options.INPUT,
    help="A JSON file that maps column names to lists of their possible labels.  "
    "[default: the labels that occur]",
)
@options.learning_seed
@options.settings(TableReading, Labelling, Learning)
@click.option(
    "--certify",
    type=float,
    metavar="SECONDS",
    help="Spend this long on proving the network optimal, or on bounding the best score.",
)
@options.workers
@options.unused_workspace
def learn(
    table: Path, out: Path, states: Path | None, seed: int, workers: int | None, **values: Any
) -> None:
    """Learn a Bayesian network from any categorical table.

    TABLE is a CSV file or similar, gzipped or not. gpgm inspect --table shows how it is read.
    """
    from gpgm_core.networks.learn import learn_network
    from gpgm_core.networks.network import verdict
    from gpgm_core.readers.tables import read_states, read_table
    from gpgm_core.workspace.files import write_atomically

    options.check_out(out, ".json", table, states)
    settings = Learning.among(values)
    reading = TableReading.among(values)
    labelling = Labelling.among(values)
    for key in keys(TableReading, Labelling):
        del values[key]
    given_states = read_states(states, reading.encoding, options.warn) if states else None
    columns, declared_states = read_table(table, reading, labelling, given_states, options.warn)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: options.warn(str(message))
        network = learn_network(columns, declared_states, seed, workers, **values)
    write_atomically(out, _as_json(network, list(columns), seed, settings))

    first_column = next(iter(columns.values()))
    shape = f"{len(first_column):,} rows of {len(columns)} columns"
    click.echo(f"Wrote {out}: {len(network.edges)} edges, score {network.score:.3f}, from {shape}.")
    if network.bound is not None:
        click.echo(f"It is {verdict(network.score, network.bound)}.")
    elif network.screened:
        click.echo("Only the promising parent sets were scored.")


def _as_json(network: "Network", column_names: list[str], seed: int, settings: Learning) -> bytes:
    fields = {key: value for key, value in asdict(network).items() if value is not None}
    fields["columns"] = column_names
    fields["settings"] = {"seed": seed} | settings.model_dump()
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"
