"""A learned network."""

from dataclasses import dataclass
from typing import Any

from gpgm_core.cards import card
from gpgm_core.errors import counted

_EDGES_IN_A_LINE = 6
_EDGES_IN_A_CARD = 60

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

    def __repr__(self) -> str:
        facts = [f"Network of {counted(len(self.edges), 'edge')}", f"score {self.score:.2f}"]
        if self.bound is not None:
            facts.append(verdict(self.score, self.bound))
        listed = f": {self._first_edges(_EDGES_IN_A_LINE)}" if self.edges else ""
        return f"<{', '.join(facts)}{listed}>"

    def _repr_html_(self) -> str:
        facts = {"Score": f"{self.score:.2f}"}
        if self.bound is not None:
            facts["Score"] += f", {verdict(self.score, self.bound)}"
        facts["Parent sets scored"] = "only the promising ones" if self.screened else "all"
        if self.edges:
            facts["Edges"] = self._first_edges(_EDGES_IN_A_CARD)
        if not all(self.compelled):
            facts["Directions"] = "The data leave open which way an edge with -- points."
        return card(f"Network of {counted(len(self.edges), 'edge')}", facts)

    def _first_edges(self, most: int) -> str:
        """List some edges, with an arrowhead only where the direction is compelled."""
        shown = []
        for (source, target), is_compelled in zip(self.edges[:most], self.compelled, strict=False):
            line = "->" if is_compelled else "--"
            shown.append(f"{source} {line} {target}")
        if len(self.edges) > most:
            shown.append(f"and {len(self.edges) - most:,} more")
        return ", ".join(shown)


def verdict(score: float, bound: float) -> str:
    """Say what a bound shows about a score.

    >>> verdict(-200.0, -199.0)
    'at most 1.00 (0.5%) below the best possible score'
    """
    gap = bound - score
    if gap <= TOLERANCE:
        return "proved optimal"
    if not score:
        return f"at most {gap:,.2f} below the best possible score"
    percent = 100 * gap / abs(score)
    return f"at most {gap:,.2f} ({percent:.2g}%) below the best possible score"
