"""A run's numbers, as rows. Positions appear by their number, from 1."""

from collections.abc import Iterable
from typing import Any

from gpgm_core.analysis.generation import Result
from gpgm_core.trees.ancestry import edge_type
from gpgm_core.trees.prototype import Prototype

Columns = dict[str, list[Any]]

_SUMMARY = ("score", "best_fitness", "median_fitness", "distinct", "mean_size", "individuals", "left_out", "screened")


def summary_table(results: Iterable[Result]) -> Columns:
    """One row per generation."""
    results = list(results)
    return {
        "generation": [result.generation for result in results],
        "edges": [len(result.edges) for result in results],
        **{name: [getattr(result, name) for result in results] for name in _SUMMARY},
    }


def edge_table(prototype: Prototype, results: Iterable[Result]) -> Columns:
    """One row per edge."""
    found = [(result.generation, edge) for result in results for edge in result.edges]
    return {
        "generation": [generation for generation, _ in found],
        "source": [edge.source + 1 for _, edge in found],
        "target": [edge.target + 1 for _, edge in found],
        "type": [edge_type(prototype.paths[edge.source], prototype.paths[edge.target]) for _, edge in found],
        "strength": [edge.strength for _, edge in found],
        "compelled": [edge.compelled for _, edge in found],
    }
