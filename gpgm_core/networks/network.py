"""A learned network."""

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True)
class Network:
    """A Bayesian network's structure.

    Attributes:
        score: The network's score, in natural logarithms. Higher is better.
        edges: ``(source, target)`` pairs of column names, in the order of the table's columns.
    """

    score: float
    edges: list[tuple[Hashable, Hashable]]
