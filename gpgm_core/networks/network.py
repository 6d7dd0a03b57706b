"""A learned network."""

from dataclasses import dataclass
from typing import Any

TOLERANCE = 1e-3
"""A network this close to its bound counts as optimal."""


@dataclass(frozen=True)
class Network:
    """A Bayesian network's structure.

    Attributes:
        score: The network's score, in natural logarithms. Higher is better.
        edges: ``(source, target)`` pairs of column names, in the order of the table's columns.
        compelled: For each edge, whether every equivalent network points it the same way.
        screened: Whether only the promising parent sets were scored, rather than all.
        bound: If one was asked for, a score that no network within the parent limit exceeds.
            Within 0.001 of ``score``, it proves the network optimal.
    """

    score: float
    edges: list[tuple[Any, Any]]
    compelled: list[bool]
    screened: bool
    bound: float | None = None


def verdict(score: float, bound: float) -> str:
    """Say what a bound shows about a score.

    >>> verdict(-200.0, -199.0)
    'at most 1.00 (0.5%) below the best possible score'
    """
    gap = bound - score
    if gap <= TOLERANCE:
        return "proved optimal"
    percent = 100 * gap / abs(score)
    return f"at most {gap:,.2f} ({percent:.2g}%) below the best possible score"
