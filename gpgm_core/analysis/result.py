"""A generation's network and summary, as they are stored."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from gpgm_core.trees.paths import Pair


@dataclass(frozen=True, slots=True)
class Edge:
    """An arrow between two positions.

    Its strength is their mutual information, in bits, given the target's other network parents.
    """

    source: int
    target: int
    strength: float
    compelled: bool
    beyond_shape: bool

    @property
    def pair(self) -> Pair:
        """The two positions, whichever way the arrow points. Edges are compared by this."""
        return min(self.source, self.target), max(self.source, self.target)


_LISTED_FIELDS = ("source", "target", "strength", "compelled", "beyond_shape")


def _with_names(edge: Any) -> Any:
    """A file may hold an edge as a list of its values, in the order of ``_LISTED_FIELDS``."""
    if isinstance(edge, list):
        return dict(zip(_LISTED_FIELDS, edge, strict=False))
    return edge


class Result(BaseModel):
    """A generation's network and summary. A fitness is None where it is missing or not finite."""

    model_config = ConfigDict(frozen=True)

    generation: int
    score: float
    edges: tuple[Annotated[Edge, BeforeValidator(_with_names)], ...]
    screened: bool
    individuals: int
    distinct: int
    mean_size: float
    best_fitness: float | None
    median_fitness: float | None
    left_out: float  # the share of nodes that lie outside the prototype tree
    counts: tuple[tuple[int, ...], ...]  # individuals, by position and declared state

    @property
    def pairs(self) -> set[Pair]:
        return {edge.pair for edge in self.edges}

    @property
    def beyond_shape(self) -> int:
        """The number of edges that are beyond shape."""
        return sum(edge.beyond_shape for edge in self.edges)

    def edge_between(self, first: int, second: int) -> Edge | None:
        """Return the edge that joins two positions, the lower given first, if there is one."""
        return next((edge for edge in self.edges if edge.pair == (first, second)), None)

    def is_constant(self, position: int) -> bool:
        return self.individuals in self.counts[position]

    def touches_constant(self, edge: Edge) -> bool:
        return self.is_constant(edge.source) or self.is_constant(edge.target)

    def parents(self, position: int) -> list[int]:
        """Return a position's network parents."""
        return [edge.source for edge in self.edges if edge.target == position]

    def symbol_counts(self, position: int) -> tuple[int, ...]:
        """Return a position's counts without the padding, which every position but the root has."""
        counts = self.counts[position]
        return counts[:-1] if position else counts

    def occupied(self, position: int) -> float:
        """Return the share of individuals that have a node at a position."""
        return sum(self.symbol_counts(position)) / self.individuals
