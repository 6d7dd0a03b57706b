"""A finished run in two arrays, which is all that comparing runs needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpgm_core.analysis.generation import Result
from gpgm_core.trees.edge_types import EDGE_TYPES
from gpgm_core.trees.prototype import Prototype

_MEASURES = ("generation", "best_fitness", "median_fitness", "mean_size", "distinct")
SUMMARY = np.dtype([(name, "f8") for name in _MEASURES])
EDGE = np.dtype(
    [
        ("step", "u4"),
        ("first", "u1"),
        ("second", "u1"),
        ("type", "u1"),
        ("strength", "f8"),
        ("beyond_shape", "?"),
    ]
)


class Series(NamedTuple):
    """An edge's ``step`` is its generation's row in ``summary``, and its ``type`` an index into ``EDGE_TYPES``."""

    summary: np.ndarray
    edges: np.ndarray


def series_of(prototype: Prototype, results: Sequence[Result]) -> Series:
    summary = [tuple(getattr(result, name) for name in _MEASURES) for result in results]
    edges = [
        (
            step,
            *edge.pair,
            EDGE_TYPES.index(prototype.edge_type(*edge.pair)),
            edge.strength,
            edge.beyond_shape,
        )
        for step, result in enumerate(results)
        for edge in result.edges
    ]
    return Series(np.array(summary, SUMMARY), np.array(edges, EDGE))
