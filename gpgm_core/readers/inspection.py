"""What a user's files hold, before they are imported."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.readers.programs import open_dump
from gpgm_core.readers.syntax import TITLES
from gpgm_core.settings import Reading
from gpgm_core.trees import walks
from gpgm_core.trees.population import Symbol, number_in

_FEW_CONSTANTS, _MOST_SHOWN = 16, 24


def inspect(paths: Sequence[Path], reading: Reading, individuals: bool = False) -> dict[str, Any]:
    """Return an account that is ready for JSON. Each individual is listed, in file order, only on request."""
    symbols: Counter[Symbol] = Counter()
    constants: set[str] = set()
    sizes, rows, depth, rated = {}, [], 0, 0
    with open_dump(paths, reading) as dump:
        for generation, population, places in dump.populations():
            sizes[generation], members = len(population), population.members
            depths = np.maximum.reduceat(walks.depths(population.arities), population.starts[:-1])
            depth, rated = (
                max(depth, int(depths.max())),
                rated + int((~np.isnan(population.fitness)).sum()),
            )
            for symbol, uses in zip(population.symbols, population.uses().tolist(), strict=True):
                if symbol.arity or number_in(symbol.name) is None:
                    symbols[symbol] += uses
                elif len(constants) <= 1000:
                    constants.add(symbol.name)
            if individuals:
                roots = (
                    population.symbols[code].name
                    for code in population.nodes[population.starts[members]].tolist()
                )
                fitness = (
                    value if math.isfinite(value) else None for value in population.fitness.tolist()
                )
                columns = (
                    places.tolist(),
                    population.sizes[members].tolist(),
                    depths[members].tolist(),
                    roots,
                    fitness,
                )
                rows += [(place, generation, *rest) for place, *rest in zip(*columns, strict=True)]
        notes, (better, because) = dump.notes, dump.better()
    account: dict[str, Any] = {
        "layouts": list(notes.layouts),
        "syntax": dump.syntax,
        "generations": [
            {"generation": number, "individuals": size} for number, size in sizes.items()
        ],
        "symbols": [
            {"name": name, "arity": arity, "uses": uses}
            for (name, arity), uses in symbols.most_common()
        ],
        "constants": sorted(constants, key=lambda name: number_in(name) or 0)
        if len(constants) <= _FEW_CONSTANTS
        else "many",
        "depth": depth,
        "with_fitness": rated,
        "better": better,
        "better_because": because,
        "skipped": dict(+notes.skipped),
        "warnings": list(notes.warnings),
        "importable": not notes.best_only,
    }
    keys = ("generation", "nodes", "depth", "root", "fitness")
    if individuals:
        account["individuals"] = [dict(zip(keys, row[1:], strict=True)) for row in sorted(rows)]
    return account


def in_words(account: dict[str, Any]) -> dict[str, str]:
    """Return the account as labelled lines, for a terminal or a page."""

    def span(values: list[int]) -> str:
        return f"{min(values):,}" + f" to {max(values):,}" * (min(values) < max(values))

    def listed(names: list[str]) -> str:
        more = len(names) - _MOST_SHOWN
        return ", ".join(names[:_MOST_SHOWN]) + f" and {more:,} more" * (more > 0) or "none"

    numbers, sizes = (
        [entry[key] for entry in account["generations"]] for key in ("generation", "individuals")
    )
    symbols, constants, unrated = (
        account["symbols"],
        account["constants"],
        sum(sizes) - account["with_fitness"],
    )
    fitness = (
        f"{account['better']} is better, as {account['better_because']}"
        + f"; {unrated:,} have none" * bool(unrated)
    )
    return {
        "Layout": "; ".join(account["layouts"]),
        "Syntax": TITLES[account["syntax"]],
        "Generations": f"{len(numbers):,} (numbered {span(numbers)}), with {span(sizes)} in each",
        "Depth": f"up to {account['depth']:,}",
        "Functions": listed(
            [f"{symbol['name']} ({symbol['arity']})" for symbol in symbols if symbol["arity"]]
        ),
        "Terminals": listed([symbol["name"] for symbol in symbols if not symbol["arity"]]),
        "Constants": f"more than {_FEW_CONSTANTS}" if constants == "many" else listed(constants),
        "Fitness": fitness if account["with_fitness"] else "none",
        "Skipped": "; ".join(
            f"{count:,} ({reason})" for reason, count in account["skipped"].items()
        )
        or "nothing",
    }
