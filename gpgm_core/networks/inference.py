"""Every variable's distribution, given some variables' states."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np

from gpgm_core.networks.model import MAX_CELLS, Model

DRAWS = 50_000
_MOST_CELLS = 12_000_000  # over all cliques

Factor = tuple[Sequence[int], np.ndarray]


class Answer(NamedTuple):
    """``draws`` is None if the answer is exact, and otherwise how many independent draws it is worth."""

    marginals: list[np.ndarray]
    draws: int | None


def infer(model: Model, given: Mapping[int, int]) -> Answer:
    """Use a junction tree if it is small enough, and likelihood weighting if not."""
    cliques = _cliques(model, given)
    if cliques is not None and all(
        math.prod(model.shape(node)) <= MAX_CELLS for node in range(len(model.declared))
    ):
        return Answer(_exact(model, given, cliques), None)
    return weighted(model, given)


def weighted(model: Model, given: Mapping[int, int]) -> Answer:
    rows = model.draw(DRAWS, np.random.default_rng(0), given)
    logs = model.log_likelihood(rows, given)
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    marginals = [
        np.bincount(column, weights, states)
        for column, states in zip(rows.T, model.declared, strict=True)
    ]
    return Answer(marginals, round(1 / float(weights @ weights)))


def _cliques(model: Model, given: Mapping[int, int]) -> list[list[int]] | None:
    """Eliminate the free variables, each time the one that adds fewest links, unless the cliques grow too large.

    A clique starts with the variable that it eliminates.
    """
    graph = nx.Graph()
    for node, parents in enumerate(model.parents):
        graph.add_nodes_from(free := [member for member in (*parents, node) if member not in given])
        graph.add_edges_from(combinations(free, 2))

    def cost(node: int) -> tuple[int, int]:
        lacking = sum(b not in graph[a] for a, b in combinations(graph[node], 2))
        return lacking, math.prod(model.declared[other] for other in graph[node])

    cliques, cells = [], 0
    while graph:
        node = min(graph, key=cost)
        cliques.append([node, *graph[node]])
        cells += math.prod(max(model.declared[member], 2) for member in cliques[-1])
        if cells > _MOST_CELLS:
            return None
        graph.add_edges_from(combinations(cliques[-1][1:], 2))
        graph.remove_node(node)
    return cliques


def _exact(model: Model, given: Mapping[int, int], cliques: list[list[int]]) -> list[np.ndarray]:
    """Pass messages up in the order of elimination, and then back down."""
    turn = {clique[0]: at for at, clique in enumerate(cliques)}
    inbox: list[list[Factor]] = [[] for _ in cliques]
    for node, parents in enumerate(model.parents):
        if free := [member for member in (*parents, node) if member in turn]:
            table = model.probabilities(node)[
                tuple(given.get(member, slice(None)) for member in (*parents, node))
            ]
            inbox[min(map(turn.__getitem__, free))].append((free, table))
    beliefs = []
    for clique, factors in zip(cliques, inbox, strict=True):
        belief = np.ones([model.declared[node] for node in clique])
        for factor in factors:
            belief = _product(clique, (clique, belief), factor)
            belief /= belief.max()
        beliefs.append(belief)
        if clique[1:]:
            inbox[min(map(turn.__getitem__, clique[1:]))].append((clique[1:], belief.sum(axis=0)))
    marginals = [np.eye(states)[given.get(node, 0)] for node, states in enumerate(model.declared)]
    for at, clique in reversed(list(enumerate(cliques))):
        if clique[1:]:
            above = min(map(turn.__getitem__, clique[1:]))
            beliefs[at] *= _product(clique[1:], (cliques[above], beliefs[above])) / np.maximum(
                beliefs[at].sum(axis=0), 1e-300
            )
        beliefs[at] /= beliefs[at].sum()
        marginals[clique[0]] = beliefs[at].reshape(len(beliefs[at]), -1).sum(axis=1)
    return marginals


def _product(kept: Sequence[int], *factors: Factor) -> np.ndarray:
    """Multiply factors, and sum out all but these variables."""
    axis = {node: at for at, node in enumerate({node for nodes, _ in factors for node in nodes})}
    operands = [
        part for nodes, table in factors for part in (table, [axis[node] for node in nodes])
    ]
    return np.einsum(*operands, [axis[node] for node in kept])
