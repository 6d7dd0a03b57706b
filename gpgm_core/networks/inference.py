"""Every variable's distribution, given the states of some variables. The others are *free*."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gpgm_core.networks.model import MAX_CELLS, Model

DRAWS = 50_000
_MOST_CELLS = 12_000_000  # This limits all the cliques together.
_FEWEST_STATES = 2  # A constant variable counts as this many, which limits a clique's axes.
_LEAST_DIVISOR = 1e-300


class Answer(NamedTuple):
    """The result of inference.

    Attributes:
        marginals: ``[variable][state]``, its probability.
        draws: How many independent draws the answer is worth, or None if it is exact.
    """

    marginals: list[np.ndarray]
    draws: int | None


class _Factor(NamedTuple):
    """A table that has an axis for each of these nodes."""

    nodes: Sequence[int]
    table: np.ndarray


def infer(model: Model, given: Mapping[int, int]) -> Answer:
    """Use a junction tree if it is small enough, and likelihood weighting if not."""
    cliques = _cliques(model, given)
    tables_fit = all(model.table_size(node) <= MAX_CELLS for node in range(len(model.declared)))
    if cliques is None or not tables_fit:
        return weighted(model, given)
    return Answer(_exact(model, given, cliques), draws=None)


def weighted(model: Model, given: Mapping[int, int]) -> Answer:
    """Draw rows, and weigh each by how likely it makes the given states."""
    rows = model.draw(DRAWS, np.random.default_rng(0), given)
    log_weights = model.log_likelihood(rows, given)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    marginals = []
    for column, n_states in zip(rows.T, model.declared, strict=True):
        marginals.append(np.bincount(column, weights, minlength=n_states))
    effective_draws = 1 / float(weights @ weights)
    return Answer(marginals, round(effective_draws))


def _cliques(model: Model, given: Mapping[int, int]) -> list[list[int]] | None:
    """Eliminate the free variables, each time the one that adds the fewest links.

    Returns a clique for each, which holds that variable and then its neighbours at the time. It
    returns None if the cliques grow too large.
    """
    graph = nx.Graph()
    for node in range(len(model.declared)):
        free = _free_members(model, node, given)
        graph.add_nodes_from(free)
        graph.add_edges_from(combinations(free, 2))

    def cost(node: int) -> tuple[int, int]:
        neighbours = graph[node]
        pairs = combinations(neighbours, 2)
        new_links = sum(1 for one, other in pairs if not graph.has_edge(one, other))
        joint_states = math.prod(model.declared[neighbour] for neighbour in neighbours)
        return new_links, joint_states

    cliques = []
    n_cells = 0
    while graph:
        node = min(graph, key=cost)
        neighbours = list(graph[node])
        clique = [node, *neighbours]
        n_cells += math.prod(max(model.declared[member], _FEWEST_STATES) for member in clique)
        if n_cells > _MOST_CELLS:
            return None
        cliques.append(clique)
        graph.add_edges_from(combinations(neighbours, 2))
        graph.remove_node(node)
    return cliques


def _free_members(model: Model, node: int, given: Mapping[int, int]) -> list[int]:
    return [member for member in model.family(node) if member not in given]


def _exact(model: Model, given: Mapping[int, int], cliques: list[list[int]]) -> list[np.ndarray]:
    """Return the marginals, by passing messages up in the order of elimination and back down."""
    turns = {clique[0]: turn for turn, clique in enumerate(cliques)}
    beliefs = _pass_up(model, given, cliques, turns)
    _pass_down(beliefs, turns)
    marginals = []
    for node, n_states in enumerate(model.declared):
        if node in given:
            marginal = np.zeros(n_states)
            marginal[given[node]] = 1
        else:
            belief = beliefs[turns[node]].table
            marginal = belief.reshape(n_states, -1).sum(axis=1)
        marginals.append(marginal)
    return marginals


def _first_turn(nodes: Iterable[int], turns: Mapping[int, int]) -> int:
    """Return when the first of these linked nodes is eliminated. That clique holds them all."""
    return min(turns[node] for node in nodes)


def _pass_up(
    model: Model, given: Mapping[int, int], cliques: list[list[int]], turns: Mapping[int, int]
) -> list[_Factor]:
    """Return each clique's product of its own tables and the messages from earlier cliques."""
    inboxes: list[list[_Factor]] = [[] for _ in cliques]
    for node in range(len(model.declared)):
        if free := _free_members(model, node, given):
            given_states = tuple(given.get(member, slice(None)) for member in model.family(node))
            table = model.probabilities(node)[given_states]
            inboxes[_first_turn(free, turns)].append(_Factor(free, table))

    beliefs = []
    for clique, inbox in zip(cliques, inboxes, strict=True):
        table = np.ones([model.declared[node] for node in clique])
        for factor in inbox:
            table = _multiply([_Factor(clique, table), factor], kept=clique)
            table /= table.max()  # This keeps a long product from underflowing.
        beliefs.append(_Factor(clique, table))
        if separator := clique[1:]:
            message = _Factor(separator, table.sum(axis=0))
            inboxes[_first_turn(separator, turns)].append(message)
    return beliefs


def _pass_down(beliefs: list[_Factor], turns: Mapping[int, int]) -> None:
    """Turn each belief into its clique's joint distribution, in place, starting at the last."""
    for clique, table in reversed(beliefs):
        if separator := clique[1:]:
            above = beliefs[_first_turn(separator, turns)]
            received = _multiply([above], kept=separator)
            sent = np.maximum(table.sum(axis=0), _LEAST_DIVISOR)
            table *= received / sent
        table /= table.sum()


def _multiply(factors: Sequence[_Factor], kept: Sequence[int]) -> np.ndarray:
    """Multiply factors, and sum out all the nodes but those that are kept."""
    nodes = {node for factor in factors for node in factor.nodes}
    labels = {node: label for label, node in enumerate(nodes)}  # einsum takes only small labels.
    operands: list[Any] = []
    for factor in factors:
        operands.append(factor.table)
        operands.append([labels[node] for node in factor.nodes])
    kept_labels = [labels[node] for node in kept]
    return np.einsum(*operands, kept_labels)
