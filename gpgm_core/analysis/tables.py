"""A run's numbers, as named columns. Positions and programs appear by their number, from 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gpgm_core.analysis.aligned import AlignedPopulation
from gpgm_core.analysis.generation import Result
from gpgm_core.networks.model import Model
from gpgm_core.trees.edge_types import possible_pairs
from gpgm_core.trees.prototype import Prototype

Columns = dict[str, list[Any]]

_SUMMARY = (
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


def columns_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    rows = list(rows)
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def summary(results: Sequence[Result]) -> Columns:
    rows = ((r.generation, len(r.edges), *(getattr(r, name) for name in _SUMMARY)) for r in results)
    return columns_of(("generation", "edges", *_SUMMARY), rows)


def edges(prototype: Prototype, results: Sequence[Result]) -> Columns:
    rows = (
        (
            r.generation,
            e.source + 1,
            e.target + 1,
            prototype.edge_type(*e.pair),
            e.strength,
            e.beyond_shape,
            r.touches_constant(e),
            e.compelled,
        )
        for r in results
        for e in r.edges
    )
    return columns_of(
        (
            "generation",
            "source",
            "target",
            "type",
            "strength",
            "beyond_shape",
            "constant",
            "compelled",
        ),
        rows,
    )


def ratios(
    prototype: Prototype, results: Sequence[Result], groups: Sequence[Sequence[str]]
) -> Columns:
    """Each group of types' edges over its possible pairs. A group that the tree has no pair for is left out."""
    possible = possible_pairs(prototype.paths)
    found = [
        Counter(prototype.edge_type(*edge.pair) for edge in result.edges) for result in results
    ]
    return {"generation": [result.generation for result in results]} | {
        " + ".join(group): [sum(counts[kind] for kind in group) / pairs for counts in found]
        for group in groups
        if (pairs := sum(possible[kind] for kind in group))
    }


def degrees(prototype: Prototype, results: Sequence[Result], current: Result) -> Columns:
    """The edges at each position: their mean and standard deviation over generations, and in one generation."""
    counts = np.array(
        [
            np.bincount(np.array(list(r.pairs), int).ravel(), minlength=len(prototype))
            for r in (*results, current)
        ]
    )
    return {
        "position": list(range(1, len(prototype) + 1)),
        "depth": list(map(len, prototype.paths)),
        "mean": counts[:-1].mean(axis=0).tolist(),
        "sd": counts[:-1].std(axis=0).tolist(),
        "mean_ratio": (counts[:-1].mean(axis=0) / max(len(prototype) - 1, 1)).tolist(),
        "in_generation": counts[-1].tolist(),
    }


def entropies(results: Sequence[Result]) -> Columns:
    """The entropy of each position in bits, with the padding counted as a state."""

    def bits(counts: tuple[int, ...], total: int) -> float:
        shares = np.array([count for count in counts if count]) / total
        return float(shares @ np.log2(1 / shares))

    rows = (
        (r.generation, at, bits(c, r.individuals))
        for r in results
        for at, c in enumerate(r.counts, 1)
    )
    return columns_of(("generation", "position", "entropy"), rows)


def symbols(prototype: Prototype, results: Sequence[Result], position: int) -> Columns:
    rows = (
        (result.generation, label, count / result.individuals)
        for result in results
        for label, count in zip(prototype.labels[position], result.counts[position], strict=True)
    )
    return columns_of(("generation", "symbol", "share"), rows)


def joint(sample: AlignedPopulation, positions: Sequence[int]) -> Columns:
    """Individuals by their states at these positions, for the combinations that occur."""
    counts, labels = (
        sample.counts(positions),
        [sample.prototype.labels[position] for position in positions],
    )
    rows = (
        (*map(tuple.__getitem__, labels, cell), int(counts[*cell]))
        for cell in np.argwhere(counts).tolist()
    )
    return columns_of((*(f"n{position + 1}" for position in positions), "individuals"), rows)


def probabilities(sample: AlignedPopulation, model: Model, position: int) -> Columns:
    """A position's probability table, for the states of its network parents that occur, commonest first."""
    parents = model.parents[position]
    table, seen = model.probabilities(position), sample.counts([*parents, position]).sum(-1)
    labels = sample.prototype.labels
    rows = (
        (
            *(labels[parent][state] for parent, state in zip(parents, cell, strict=True)),
            int(seen[cell]),
            *table[cell].tolist(),
        )
        for cell in sorted(map(tuple, np.argwhere(seen).tolist()), key=lambda cell: -seen[cell])
    )
    names = (
        *(f"n{parent + 1}" for parent in parents),
        "individuals",
        *(f"P({label})" for label in labels[position]),
    )
    return columns_of(names, rows)


def programs(sample: AlignedPopulation, numbers: Iterable[int]) -> Columns:
    copies, sizes = sample.population.copies, sample.population.sizes
    rows = (
        (n + 1, float(sample.fitness[n]), int(sizes[n]), int(copies[n]), sample.text(n))
        for n in numbers
    )
    return columns_of(("number", "fitness", "size", "copies", "program"), rows)
