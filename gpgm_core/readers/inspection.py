"""What a user's files hold, before they are imported."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gpgm_core.errors import counted
from gpgm_core.readers.applicable import applicable
from gpgm_core.readers.programs import open_dump
from gpgm_core.readers.syntax import TITLES
from gpgm_core.settings import Reading
from gpgm_core.trees import walks
from gpgm_core.trees.births import FIRST, UNKNOWN
from gpgm_core.trees.population import Population, Symbol, number_in

_MAX_CONSTANTS_LISTED = 16
_MAX_NAMES_SHOWN = 24


def inspect(paths: Sequence[Path], reading: Reading, individuals: bool = False) -> dict[str, Any]:
    """Return an account of the files that is ready for JSON.

    With ``individuals``, it also lists every individual, in the order of the files.
    """
    about_unused: list[str] = []
    reading = applicable(paths, reading, about_unused.append)
    tally = _Tally(lists_individuals=individuals)
    with open_dump(paths, reading) as dump:
        for generation, population, places in dump.populations():
            tally.add(generation, population, places)
        direction = dump.better()
    notes = dump.notes
    account: dict[str, Any] = {
        "layouts": list(notes.layouts),
        "syntax": dump.syntax,
        "generations": tally.generations,
        "symbols": tally.symbols(),
        "constants": tally.constants(),
        "depth": tally.depth,
        "with_fitness": tally.with_fitness,
        "better": direction.better,
        "better_because": direction.because,
        "skipped": {reason: count for reason, count in notes.skipped.items() if count > 0},
        "warnings": [*about_unused, *notes.warnings],
        "importable": not notes.best_only,
        "genealogy": tally.genealogy(notes.birth_columns),
        "kept": list(notes.keep),
        "not_kept": list(notes.unkept),
    }
    if individuals:
        account["individuals"] = tally.individuals()
    return account


def in_words(account: dict[str, Any]) -> dict[str, str]:
    """Return the account as labelled lines, for a terminal or a page."""
    numbers = [generation["generation"] for generation in account["generations"]]
    sizes = [generation["individuals"] for generation in account["generations"]]
    functions = []
    terminals = []
    for symbol in account["symbols"]:
        if symbol["arity"] > 0:
            functions.append(f"{symbol['name']} ({symbol['arity']})")
        else:
            terminals.append(symbol["name"])
    skipped = [f"{count:,} ({reason})" for reason, count in account["skipped"].items()]
    return {
        "Layout": "; ".join(account["layouts"]),
        "Syntax": TITLES[account["syntax"]],
        "Generations": f"{len(numbers):,} (numbered {_span(numbers)}), with {_span(sizes)} in each",
        "Depth": f"up to {account['depth']:,}",
        "Functions": _listed(functions),
        "Terminals": _listed(terminals),
        "Constants": _constants_in_words(account["constants"]),
        "Fitness": _fitness_in_words(account, sum(sizes)),
        "Genealogy": _genealogy_in_words(account["genealogy"]),
        "Further": _further_in_words(account),
        "Skipped": "; ".join(skipped) or "nothing",
    }


class _Tally:
    """What the generations that have been read so far hold between them."""

    def __init__(self, lists_individuals: bool) -> None:
        self.generations: list[dict[str, int]] = []
        self.depth = 0
        self.with_fitness = 0
        self._has_births = False
        self._with_parent = 0
        self._with_unknown_parent = 0
        self._uses: Counter[Symbol] = Counter()
        self._constants: set[str] = set()
        self._lists_individuals = lists_individuals
        self._individual_at: dict[int, dict[str, Any]] = {}  # By its place among the files' rows.

    def add(self, generation: int, population: Population, places: np.ndarray) -> None:
        node_depths = walks.depths(population.arities)
        program_depths = np.maximum.reduceat(node_depths, population.starts[:-1])
        self.generations.append({"generation": generation, "individuals": len(population)})
        self.depth = max(self.depth, int(program_depths.max()))
        self.with_fitness += int(np.count_nonzero(~np.isnan(population.fitness)))
        self._count_symbols(population)
        if population.births is not None:
            first_parents = population.births.parents[:, FIRST]
            self._has_births = True
            self._with_parent += int(np.count_nonzero(first_parents >= 0))
            self._with_unknown_parent += int(np.count_nonzero(first_parents == UNKNOWN))
        if self._lists_individuals:
            individuals = _individuals(generation, population, program_depths)
            self._individual_at.update(zip(places.tolist(), individuals, strict=True))

    def symbols(self) -> list[dict[str, Any]]:
        """Return the symbols other than constants, with the most used first."""
        return [
            {"name": symbol.name, "arity": symbol.arity, "uses": uses}
            for symbol, uses in self._uses.most_common()
        ]

    def constants(self) -> list[str] | str:
        """Return the constants in ascending order, or "many"."""
        if len(self._constants) > _MAX_CONSTANTS_LISTED:
            return "many"
        return sorted(self._constants, key=lambda name: number_in(name) or 0)

    def genealogy(self, columns: dict[str, str]) -> dict[str, Any] | None:
        """Return how many first parents were found, and in which columns, or None."""
        if not self._has_births:
            return None
        return {
            "columns": columns,
            "with_parent": self._with_parent,
            "with_unknown_parent": self._with_unknown_parent,
        }

    def individuals(self) -> list[dict[str, Any]]:
        return [self._individual_at[place] for place in sorted(self._individual_at)]

    def _count_symbols(self, population: Population) -> None:
        for symbol, uses in zip(population.symbols, population.uses().tolist(), strict=True):
            if symbol.arity > 0 or number_in(symbol.name) is None:
                self._uses[symbol] += uses
            elif len(self._constants) <= _MAX_CONSTANTS_LISTED:
                self._constants.add(symbol.name)


def _individuals(
    generation: int, population: Population, program_depths: np.ndarray
) -> list[dict[str, Any]]:
    members = population.members
    sizes = population.sizes[members].tolist()
    depths = program_depths[members].tolist()
    root_codes = population.nodes[population.starts[members]].tolist()
    fitness = population.fitness.tolist()
    return [
        {
            "generation": generation,
            "nodes": size,
            "depth": depth,
            "root": population.symbols[root_code].name,
            "fitness": value if math.isfinite(value) else None,
        }
        for size, depth, root_code, value in zip(sizes, depths, root_codes, fitness, strict=True)
    ]


def _span(values: list[int]) -> str:
    lowest = min(values)
    highest = max(values)
    return f"{lowest:,} to {highest:,}" if lowest < highest else f"{lowest:,}"


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:_MAX_NAMES_SHOWN])
    hidden = len(names) - _MAX_NAMES_SHOWN
    if hidden > 0:
        return f"{shown} and {hidden:,} more"
    return shown or "none"


def _constants_in_words(constants: list[str] | str) -> str:
    if isinstance(constants, str):
        return f"more than {_MAX_CONSTANTS_LISTED}"
    return _listed(constants)


def _genealogy_in_words(genealogy: dict[str, Any] | None) -> str:
    if genealogy is None:
        return "none; it needs the columns id and parent"
    words = f"the parents of {counted(genealogy['with_parent'], 'individual')}"
    sources = [f"{role} from {label}" for role, label in genealogy["columns"].items()]
    words += f", with {', '.join(sources)}"
    if genealogy["with_unknown_parent"]:
        words += f"; unknown for {genealogy['with_unknown_parent']:,}"
    return words


def _further_in_words(account: dict[str, Any]) -> str:
    parts = []
    if account["kept"]:
        parts.append(f"keeping {_listed(account['kept'])}")
    if account["not_kept"]:
        parts.append(f"could keep {_listed(account['not_kept'])} (--keep)")
    return "; ".join(parts) or "no other columns of numbers"


def _fitness_in_words(account: dict[str, Any], individuals: int) -> str:
    if not account["with_fitness"]:
        return "none"
    words = f"{account['better']} is better, as {account['better_because']}"
    without_fitness = individuals - account["with_fitness"]
    if without_fitness > 0:
        words += f"; {without_fitness:,} have none"
    return words
