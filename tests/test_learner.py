from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gpgm_core import GpgmError, learn_network
from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.climbing import climb, rank
from gpgm_core.networks.scores import UNIT
from gpgm_core.networks.subsets import NONE
from gpgm_core.networks.table import Table
from gpgm_core.settings import Learning

from . import naive
from .support import random_table


def all_candidates(columns, states, **settings):
    scorer = Scorer(Table.from_labels(columns, states), Learning.of(**settings), map)
    for size in range(scorer.limit + 1):
        scorer.extend_all(size)
    return scorer.candidates(), [list(columns)[column] for column in scorer.layout.original]


@pytest.mark.parametrize(
    ("seed", "width", "rows", "most_states", "max_parents"),
    [
        (0, 7, 200, 4, 3),
        (1, 6, 30, 3, 4),
        (2, 8, 1, 3, 2),
        (3, 5, 500, 60, 3),
        (4, 4, 70_000, 3, 3),
        (5, 6, 3000, 2, 1),
    ],
)
def test_candidates_are_exactly_the_parent_sets_that_no_subset_beats(seed, width, rows, most_states, max_parents):
    columns, states = random_table(seed, width, rows, most_states)
    (starts, parents, scores), names = all_candidates(columns, states, max_parents=max_parents, sample_size=2.5)
    for at, child in enumerate(names):
        others = [name for name in names if name != child]
        sets = [frozenset(found) for size in range(max_parents + 1) for found in combinations(others, size)]
        expected = {given: naive.family_score(columns, states, child, list(given), sample_size=2.5) for given in sets}
        span = range(starts[at], starts[at + 1])
        kept = {frozenset(names[p] for p in parents[row] if p != NONE): scores[row] / UNIT for row in span}
        assert list(kept.values()) == sorted(kept.values(), reverse=True)
        assert len(kept) == len(span)
        for given, score in expected.items():
            margin = score - max((expected[other] for other in sets if other < given), default=-np.inf)
            assert abs(margin) < 1e-4 or (given in kept) == (margin > 0)
            assert kept.get(given, score) == pytest.approx(score, rel=1e-7, abs=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_the_search_equals_brute_force(seed):
    columns, states = random_table(seed, 1 + seed % 6, [5, 60, 400][seed // 10])
    limit = 1 + seed % 4
    network = learn_network(columns, states, seed=seed, threads=1, max_parents=limit)
    assert network.score == pytest.approx(naive.best_score(columns, states, limit), rel=1e-6)
    assert network.score == pytest.approx(naive.network_score(columns, states, network.edges), rel=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_climb_ends_where_no_single_move_helps(seed):
    candidates, _ = all_candidates(*random_table(seed, 10, 300))

    def score(order):
        def best(at, v):
            rows = range(candidates.starts[v], candidates.starts[v + 1])
            return max(candidates.scores[row] for row in rows if set(candidates.parents[row]) <= {NONE, *order[:at]})

        return sum(best(at, v) for at, v in enumerate(order))

    order = np.random.default_rng(seed).permutation(10)
    reached = climb(rank(candidates), order, np.empty(10, np.int64))
    assert reached == score(order)
    for source in range(10):
        assert all(score(np.insert(np.delete(order, source), at, order[source])) <= reached for at in range(10))


@pytest.mark.parametrize("seed", range(3))
def test_scores_agree_with_pybnesian_and_beat_its_hill_climbing(seed):
    peer = pytest.importorskip("pybnesian", reason="pybnesian has no build for this platform")
    columns, states = random_table(seed, 16, 2000)
    frame = pd.DataFrame({k: pd.Categorical(map(str, v), list(map(str, states[k]))) for k, v in columns.items()})
    network, score = learn_network(frame), peer.BDe(frame, 1)
    assert network.score == pytest.approx(score.score(peer.DiscreteBN(list(frame), network.edges)), rel=1e-6)
    greedy = peer.GreedyHillClimbing().estimate(
        peer.ArcOperatorSet(), score, peer.DiscreteBN(list(frame)), max_indegree=3
    )
    assert network.score >= score.score(greedy) - 1e-6


def test_threads_and_row_order_do_not_matter():
    columns, states = random_table(1, 24, 500)
    network = learn_network(columns, states, seed=4, threads=1)
    assert network == learn_network({name: values[::-1] for name, values in columns.items()}, states, seed=4, threads=3)
    graph = nx.DiGraph(network.edges)
    assert nx.is_directed_acyclic_graph(graph)
    assert max(degree for _, degree in graph.in_degree) == 3


def test_information_matches_its_definition():
    columns, states = random_table(7, 5, 400, 6)
    table, values = Table.from_labels(columns, states), list(columns.values())
    for first, second, *given in [(0, 1), (1, 2, 0), (4, 3, 1, 2)]:
        expected = naive.information(values[first], values[second], [values[other] for other in given])
        assert table.information(first, second, given) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({}, {}, "0 columns"),
        ({"a": []}, {}, "no rows"),
        ([[1, 2]], {}, "should map"),
        ({"a": [1, 2], "b": [1]}, {}, "'b' has 1 rows"),
        ({"a": [1, None]}, {}, "missing value in row 2"),
        (pd.DataFrame({"a": [1, 2, np.nan]}), {}, "missing value in row 3"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "Two columns"),
        ({"a": [[1], [2]]}, {}, "lists of labels"),
        ({"a": range(300)}, {}, "300 states"),
        ({"a": [1, 2]}, {"states": {"a": [1]}}, "'2' in row 2"),
        ({"a": [1]}, {"states": {"a": [1, 1]}}, "declared twice"),
        ({"a": [1]}, {"states": {"b": [1]}}, "'b', which is not a column"),
        ({"a": [1]}, {"threads": 0}, "at least 1"),
        ({"a": [1]}, {"seed": -1}, "seed"),
        ({"a": [1]}, {"max_parents": 5}, "Parent limit"),
    ],
)
def test_bad_tables_are_named(table, options, message):
    with pytest.raises(GpgmError, match=message):
        learn_network(table, **options)
