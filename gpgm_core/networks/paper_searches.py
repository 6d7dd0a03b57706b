"""The searches that the paper uses and discusses. They are here for comparison, and find worse networks."""

from collections.abc import Sequence

import numpy as np

from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.ranking import follow, rank
from gpgm_core.networks.subsets import NONE, SLOTS

_POPULATION, _GENERATIONS, _TOURNAMENT = 100, 200, 3


def genetic_search(scorer: Scorer, rng: np.random.Generator) -> np.ndarray:
    """Return ``parents[variable]`` from a GA over orders, with cycle crossover, swap mutation and one elite."""
    ranking = rank(scorer.candidates())
    orders = np.array([rng.permutation(scorer.width) for _ in range(_POPULATION)])
    for _ in range(_GENERATIONS + 1):
        chosen = np.array([follow(ranking, order)[1] for order in orders])
        ranked = np.argsort(-ranking.scores[chosen].sum(axis=1), kind="stable")
        couples = orders[
            ranked[rng.integers(_POPULATION, size=(_POPULATION - 1, 2, _TOURNAMENT)).min(axis=2)]
        ]
        children = np.array([cycle_crossover(*couple) for couple in couples.tolist()])
        rows, swaps = (
            np.arange(len(children))[:, None],
            rng.integers(scorer.width, size=(len(children), 2)),
        )
        children[rows, swaps] = children[rows, swaps[:, ::-1]]
        orders = np.vstack([orders[ranked[0]], children])
    return ranking.parents[chosen[ranked[0]]]


def cycle_crossover(first: list[int], second: list[int]) -> list[int]:
    """Take the cycles of places in which the two orders differ from each in turn.

    >>> cycle_crossover([0, 1, 2, 3, 4], [1, 0, 2, 4, 3])
    [0, 1, 2, 4, 3]
    """
    place = {v: at for at, v in enumerate(first)}
    child = [a if a == b else -1 for a, b in zip(first, second, strict=True)]
    donor = second
    for at in range(len(child)):
        if child[at] < 0:
            donor = first if donor is second else second
        while child[at] < 0:
            child[at], at = donor[at], place[second[at]]
    return child


def k2(scorer: Scorer, order: Sequence[int]) -> np.ndarray:
    """Return ``parents[variable]`` by Cooper and Herskovits's K2, for an order of the table's columns.

    Each variable keeps adding the earlier one that raises its score most, until none does.
    """
    columns = np.argsort(scorer.layout.original)[list(order)]
    parents = np.full((scorer.width, SLOTS), NONE, np.uint8)
    everything = np.ones((1, scorer.width), bool)

    def extended(members: list[int]) -> np.ndarray:
        return scorer.count(np.array([members], np.int64), everything)[0]

    alone = extended([]) - scorer.scores_of(np.empty((1, 0), np.int64))
    for at, child in enumerate(columns):
        given: list[int] = []
        score = alone[child]
        while len(given) < min(scorer.limit, at):
            options = [column for column in columns[:at] if column not in given]
            scores = (extended([*given, child]) - extended(given))[options]
            if scores.max() <= score:
                break
            score = scores.max()
            given.append(options[scores.argmax()])
        parents[child, : len(given)] = given
    return parents
