"""The searches that the paper uses and discusses.

They are here for comparison, and find worse networks than the memetic search.
"""

from collections.abc import Sequence

import numpy as np

from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.ranking import best_rows, rank
from gpgm_core.networks.subsets import NONE, SLOTS

_POPULATION = 100
_GENERATIONS = 200
_TOURNAMENT = 3
_UNFILLED = -1


def genetic_search(scorer: Scorer, rng: np.random.Generator) -> np.ndarray:
    """Return ``parents[variable, slot]`` from a genetic algorithm over orders."""
    ranking = rank(scorer.candidates())
    orders = np.array([rng.permutation(scorer.width) for _ in range(_POPULATION)])
    for _ in range(_GENERATIONS + 1):
        chosen = np.array([best_rows(ranking, order) for order in orders])
        scores = ranking.scores[chosen].sum(axis=1)
        best_first = np.argsort(-scores, kind="stable")
        orders = _next_generation(orders[best_first], rng)
    return ranking.parents[chosen[best_first[0]]]


def _next_generation(ranked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep the first and best order, and replace the rest by cycle crossover and swap mutation."""
    n_offspring = _POPULATION - 1
    entrants = rng.integers(_POPULATION, size=(n_offspring, 2, _TOURNAMENT))
    winners = entrants.min(axis=2)
    couples = ranked[winners].tolist()
    offspring = np.array([cycle_crossover(first, second) for first, second in couples])

    rows = np.arange(n_offspring)[:, None]
    swapped_places = rng.integers(ranked.shape[1], size=(n_offspring, 2))
    offspring[rows, swapped_places] = offspring[rows, swapped_places[:, ::-1]]
    return np.vstack([ranked[0], offspring])


def cycle_crossover(first: list[int], second: list[int]) -> list[int]:
    """Cross two orders. The places where they differ form cycles, taken from each order in turn.

    >>> cycle_crossover([0, 1, 2, 3, 4], [1, 0, 2, 4, 3])
    [0, 1, 2, 4, 3]
    """
    place_in_first = {variable: place for place, variable in enumerate(first)}
    crossed = [one if one == other else _UNFILLED for one, other in zip(first, second, strict=True)]
    donor = first
    next_donor = second
    for start in range(len(crossed)):
        if crossed[start] != _UNFILLED:
            continue
        place = start
        while crossed[place] == _UNFILLED:
            crossed[place] = donor[place]
            place = place_in_first[second[place]]
        donor, next_donor = next_donor, donor
    return crossed


def k2(scorer: Scorer, order: Sequence[int]) -> np.ndarray:
    """Return ``parents[variable, slot]`` by Cooper and Herskovits's K2.

    ``order`` lists the table's columns. Each variable keeps adding the earlier one that raises its
    score most, until none does.
    """
    variable_of_column = np.argsort(scorer.layout.original)
    variables = variable_of_column[list(order)]
    empty_set = np.empty((1, 0), np.int64)
    scores_alone = _scores_with_each(scorer, []) - scorer.scores_of(empty_set)
    parents = np.full((scorer.width, SLOTS), NONE, np.uint8)
    for place, child in enumerate(variables):
        chosen = _greedy_parents(scorer, child, variables[:place], scores_alone[child])
        parents[child, : len(chosen)] = chosen
    return parents


def _greedy_parents(scorer: Scorer, child: int, earlier: np.ndarray, score: int) -> list[int]:
    """Choose parents among earlier variables, for a child that has this score without any."""
    chosen: list[int] = []
    while len(chosen) < min(scorer.limit, len(earlier)):
        options = [variable for variable in earlier if variable not in chosen]
        with_child = _scores_with_each(scorer, [*chosen, child])
        without_child = _scores_with_each(scorer, chosen)
        option_scores = (with_child - without_child)[options]
        if option_scores.max() <= score:
            break
        score = option_scores.max()
        chosen.append(options[option_scores.argmax()])
    return chosen


def _scores_with_each(scorer: Scorer, members: list[int]) -> np.ndarray:
    """Return ``[variable]``, the score of one set plus that variable."""
    sets = np.array([members], np.int64)
    wanted = np.ones((1, scorer.width), bool)
    return scorer.extension_scores(sets, wanted)[0]
