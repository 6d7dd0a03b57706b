"""A finished run in two arrays, which is all that comparing its networks with others' needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.measure import Column
from gpgm_core.analysis.result import Result
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.trees.prototype import Prototype

BASIC_COLUMNS = (
    Column("edges", "Edge quantity", "Edges", "edge-quantity"),
    Column("beyond_shape", "Edges beyond shape", "Edges", "beyond-shape"),
    Column("best_fitness", "Best fitness", "Fitness", "fitness"),
    Column("median_fitness", "Median fitness", "Fitness", "median-fitness"),
    Column("mean_size", "Program size", "Mean nodes", "program-size"),
    Column("distinct", "Distinct programs", "Programs", "distinct-programs"),
)
"""What a study can compare without any measure. The first two are counted from the edges."""

_SUMMARY_FIELDS = (
    "generation",
    "best_fitness",
    "median_fitness",
    "mean_size",
    "distinct",
    "individuals",
)
SUMMARY = np.dtype([(name, "f8") for name in _SUMMARY_FIELDS])
EDGE = np.dtype(
    [
        ("step", "u4"),  # its generation's row in the summary
        ("first", "u1"),
        ("second", "u1"),
        ("type", "u1"),  # an index into EDGE_TYPES
        ("strength", "f8"),
        ("beyond_shape", "?"),
    ]
)


class Series(NamedTuple):
    summary: np.ndarray  # a SUMMARY for each generation
    edges: np.ndarray  # an EDGE for each edge of each generation


def series_of(prototype: Prototype, results: Sequence[Result]) -> Series:
    summary = []
    edges = []
    for step, result in enumerate(results):
        summary.append(tuple(getattr(result, name) for name in _SUMMARY_FIELDS))
        for edge in result.edges:
            first, second = edge.pair
            kind = EDGE_TYPES.index(prototype.edge_type(first, second))
            edges.append((step, first, second, kind, edge.strength, edge.beyond_shape))
    return Series(np.array(summary, SUMMARY), np.array(edges, EDGE))
