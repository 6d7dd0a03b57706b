"""``gpgm learn``."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gpgm_core.cli import options
from gpgm_core.settings import Learning


@click.command()
@click.argument("table", type=options.INPUT)
@options.out("The JSON file to write.")
@click.option(
    "--states",
    type=options.INPUT,
    help="JSON file with each column's labels.  [default: those that occur]",
)
@options.learning_seed
@options.settings(Learning)
@click.option(
    "--certify", type=float, metavar="SECONDS", help="Time to spend on a proof or an upper bound."
)
@options.workers
@click.option(
    "--workspace", hidden=True, expose_value=False
)  # accepted like everywhere else, but not needed
def learn(
    table: Path, out: Path, states: Path | None, seed: int, workers: int | None, **values: Any
) -> None:
    """Learn a Bayesian network from any categorical table.

    TABLE is a CSV file or similar, gzipped or not, with a header row.
    """
    from gpgm_core.networks.learn import learn_network
    from gpgm_core.networks.network import verdict
    from gpgm_core.readers.tables import read_states, read_table
    from gpgm_core.workspace.files import write_atomically

    options.check_out(out, ".json", table, states)
    columns, declared = read_table(table)
    shape = f"{len(next(iter(columns.values()))):,} rows of {len(columns)} columns"
    network = learn_network(
        columns, read_states(states) if states else declared, seed, workers, **values
    )
    fields = {key: value for key, value in asdict(network).items() if value is not None}
    fields |= {
        "columns": list(columns),
        "settings": {"seed": seed, **Learning.among(values).model_dump()},
    }
    write_atomically(out, json.dumps(fields, ensure_ascii=False).encode() + b"\n")
    click.echo(f"Wrote {out}: {len(network.edges)} edges, score {network.score:.3f}, from {shape}.")
    if network.bound is not None:
        click.echo(f"It is {verdict(network.score, network.bound)}.")
    elif network.screened:
        click.echo("Only the promising parent sets were scored.")
