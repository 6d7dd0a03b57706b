"""A run's numbers, as named columns. Positions and programs appear by their number, from 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.analysis.kept import fittest_copies, further_columns
from gpgm_core.analysis.result import Result
from gpgm_core.networks.model import Model
from gpgm_core.trees.edge_types import possible_pairs
from gpgm_core.trees.notations import written
from gpgm_core.trees.paths import FITNESS, Path
from gpgm_core.trees.prototype import Prototype

Columns = dict[str, list[Any]]

_SUMMARY_FIELDS = (
    "score",
    "best_fitness",
    "median_fitness",
    "distinct",
    "mean_size",
    "individuals",
    "left_out",
    "screened",
    "beyond_shape",
)
POSITION_COLUMNS = ("generation", "position", "path", "occupied")
EDGE_COLUMNS = (
    "generation",
    "source",
    "target",
    "type",
    "strength",
    "beyond_shape",
    "constant",
    "compelled",
)


class UsersName(str):
    """A column's name that a user chose, and that no header may reword."""


def columns_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    rows = list(rows)
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def summary(results: Sequence[Result]) -> Columns:
    """The columns of the summary that come with the networks. Measures add theirs after these."""
    columns: Columns = {
        "generation": [result.generation for result in results],
        "edges": [len(result.edges) for result in results],
    }
    for name in _SUMMARY_FIELDS:
        columns[name] = [getattr(result, name) for result in results]
    return columns


def edges(prototype: Prototype, results: Sequence[Result]) -> Columns:
    rows = [
        (
            result.generation,
            edge.source + 1,
            edge.target + 1,
            prototype.edge_type(*edge.pair),
            edge.strength,
            edge.beyond_shape,
            result.touches_constant(edge),
            edge.compelled,
        )
        for result in results
        for edge in result.edges
    ]
    return columns_of(EDGE_COLUMNS, rows)


def positions(prototype: Prototype, results: Sequence[Result]) -> Columns:
    """A row for each generation and position, with the share of individuals that occupy it."""
    rows = []
    for result in results:
        for position, path in enumerate(prototype.paths[: prototype.tree_size]):
            spelled = ".".join(map(str, path))
            rows.append((result.generation, position + 1, spelled, result.occupied(position)))
    return columns_of(POSITION_COLUMNS, rows)


def type_counts(prototype: Prototype, result: Result) -> Counter[str]:
    """Count a network's edges by their type."""
    return Counter(prototype.edge_type(*edge.pair) for edge in result.edges)


def ratios(
    prototype: Prototype, results: Sequence[Result], groups: Sequence[Sequence[str]]
) -> Columns:
    """For each group of edge types, its edges over the pairs of positions that could have one.

    A group for which the tree has no such pair is left out.
    """
    possible = possible_pairs(prototype.paths)
    counted = [type_counts(prototype, result) for result in results]
    columns: Columns = {"generation": [result.generation for result in results]}
    for group in groups:
        pairs = sum(possible[kind] for kind in group)
        if pairs:
            in_group = [sum(counts[kind] for kind in group) for counts in counted]
            columns[" + ".join(group)] = [count / pairs for count in in_group]
    return columns


def depths_of(paths: Sequence[Path]) -> list[int | None]:
    """Return each position's depth. The fitness node is outside the tree, so it has none."""
    return [None if path == FITNESS else len(path) for path in paths]


def degrees(prototype: Prototype, results: Sequence[Result], current: Result) -> Columns:
    """The edges at each position: their mean and deviation over the run, and in one generation."""

    def edges_at_positions(result: Result) -> np.ndarray:
        ends = np.array(list(result.pairs), int).ravel()
        return np.bincount(ends, minlength=len(prototype))

    by_generation = np.array([edges_at_positions(result) for result in results])
    mean = by_generation.mean(axis=0)
    other_positions = max(len(prototype) - 1, 1)
    return {
        "position": list(range(1, len(prototype) + 1)),
        "depth": depths_of(prototype.paths),
        "mean": mean.tolist(),
        "sd": by_generation.std(axis=0).tolist(),
        "mean_ratio": (mean / other_positions).tolist(),
        "in_generation": edges_at_positions(current).tolist(),
    }


def entropies(results: Sequence[Result]) -> Columns:
    """The entropy of each position in bits, with the padding counted as a state."""
    rows = []
    for result in results:
        for number, counts in enumerate(result.counts, 1):
            shares = np.array([count for count in counts if count]) / result.individuals
            bits = float(shares @ np.log2(1 / shares))
            rows.append((result.generation, number, bits))
    return columns_of(("generation", "position", "entropy"), rows)


def symbols(prototype: Prototype, results: Sequence[Result], position: int) -> Columns:
    """The share of each of a position's states, in each generation."""
    rows = []
    for result in results:
        for label, count in zip(prototype.labels[position], result.counts[position], strict=True):
            rows.append((result.generation, label, count / result.individuals))
    return columns_of(("generation", "symbol", "share"), rows)


def joint(aligned: AlignedPopulation, positions: Sequence[int]) -> Columns:
    """Individuals by their states at these positions, for the combinations that occur."""
    counts = aligned.counts(positions)
    rows = []
    for states in _occurring(counts):
        labels = _labels(aligned.prototype, positions, states)
        rows.append((*labels, int(counts[states])))
    return columns_of((*_variable_names(positions), "individuals"), rows)


def probabilities(aligned: AlignedPopulation, model: Model, position: int) -> Columns:
    """A position's probability table, for the states of its network parents that occur.

    The commonest of those come first.
    """
    parents = model.parents[position]
    chances = model.probabilities(position)
    individuals = aligned.counts([*parents, position]).sum(axis=-1)
    rows = []
    for states in sorted(_occurring(individuals), key=lambda states: -individuals[states]):
        labels = _labels(aligned.prototype, parents, states)
        rows.append((*labels, int(individuals[states]), *chances[states].tolist()))
    outcomes = [f"P({label})" for label in aligned.prototype.labels[position]]
    return columns_of((*_variable_names(parents), "individuals", *outcomes), rows)


def programs(aligned: AlignedPopulation, chosen: Iterable[int], notation: str = "lisp") -> Columns:
    """A row for each of these distinct programs, with the numbers of its fittest copy.

    A kept column whose name is taken gets "kept_" before it.
    """
    chosen = list(chosen)
    copies = aligned.population.copies
    sizes = aligned.population.sizes
    rows = [
        (
            program + 1,
            float(aligned.fitness[program]),
            int(sizes[program]),
            int(copies[program]),
            written(aligned.population.program(program), notation),
        )
        for program in chosen
    ]
    table = columns_of(("number", "fitness", "size", "copies", "program"), rows)

    kept = further_columns(aligned.population)
    if not kept:
        return table
    individuals = fittest_copies(aligned.population, aligned.fitness)[chosen]
    for name, values in kept.items():
        heading = name
        while heading in table or (heading != name and heading in kept):
            heading = f"kept_{heading}"
        table[UsersName(heading)] = values[individuals].tolist()
    return table


def _occurring(counts: np.ndarray) -> list[tuple[int, ...]]:
    """Return the combinations of states whose count is not zero."""
    return [tuple(states) for states in np.argwhere(counts).tolist()]


def _labels(prototype: Prototype, positions: Sequence[int], states: Sequence[int]) -> list[str]:
    return [prototype.labels[at][state] for at, state in zip(positions, states, strict=True)]


def _variable_names(positions: Sequence[int]) -> list[str]:
    return [f"n{position + 1}" for position in positions]
