import json
import os
import subprocess
import sys
from itertools import combinations
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gpgm_core import GpgmError, learn_network
from gpgm_core.networks import limits
from gpgm_core.networks.candidates import Scorer
from gpgm_core.networks.climbing import climb
from gpgm_core.networks.ranking import rank
from gpgm_core.networks.scores import UNIT
from gpgm_core.networks.subsets import NONE
from gpgm_core.networks.table import Table
from gpgm_core.readers.tables import read_states, read_table
from gpgm_core.settings import Learning

from . import naive
from .support import ROOT, random_table


def all_candidates(columns, states, **settings):
    scorer = Scorer(
        Table.from_labels(columns, states), Learning.of(search="ga", **settings)
    )  # the GA keeps twins
    scorer.score_all(4)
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
def test_candidates_are_exactly_the_parent_sets_that_no_subset_beats(
    seed, width, rows, most_states, max_parents
):
    columns, states = random_table(seed, width, rows, most_states)
    (starts, parents, scores), names = all_candidates(
        columns, states, max_parents=max_parents, sample_size=2.5
    )
    for at, child in enumerate(names):
        others = [name for name in names if name != child]
        sets = [
            frozenset(found)
            for size in range(max_parents + 1)
            for found in combinations(others, size)
        ]
        expected = {
            given: naive.family_score(columns, states, child, list(given), sample_size=2.5)
            for given in sets
        }
        span = range(starts[at], starts[at + 1])
        kept = {
            frozenset(names[p] for p in parents[row] if p != NONE): scores[row] / UNIT
            for row in span
        }
        assert list(kept.values()) == sorted(kept.values(), reverse=True)
        assert len(kept) == len(span)
        for given, score in expected.items():
            margin = score - max(
                (expected[other] for other in sets if other < given), default=-np.inf
            )
            assert abs(margin) < 1e-4 or (given in kept) == (margin > 0)
            assert kept.get(given, score) == pytest.approx(score, rel=1e-7, abs=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_the_search_equals_brute_force(seed):
    columns, states = random_table(seed, 1 + seed % 6, [5, 60, 400][seed // 10])
    limit = 1 + seed % 4
    network = learn_network(columns, states, seed=seed, threads=1, max_parents=limit)
    assert network.score == pytest.approx(naive.best_score(columns, states, limit), rel=1e-6)
    assert network.score == pytest.approx(
        naive.network_score(columns, states, network.edges), rel=1e-9
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_climb_ends_where_no_single_move_helps(seed):
    candidates, _ = all_candidates(*random_table(seed, 10, 300))

    def score(order):
        def best(at, v):
            rows = range(candidates.starts[v], candidates.starts[v + 1])
            return max(
                candidates.scores[row]
                for row in rows
                if set(candidates.parents[row]) <= {NONE, *order[:at]}
            )

        return sum(best(at, v) for at, v in enumerate(order))

    order = np.random.default_rng(seed).permutation(10)
    temperatures, luck = np.full(seed, 5 * UNIT), np.random.default_rng(seed).random(10 * seed)
    reached = candidates.scores[
        climb(rank(candidates), order, temperatures, luck, np.zeros(len(candidates.scores), bool))
    ].sum()
    assert reached == score(order)
    for source in range(10):
        assert all(
            score(np.insert(np.delete(order, source), at, order[source])) <= reached
            for at in range(10)
        )


@pytest.mark.parametrize("seed", range(3))
def test_scores_agree_with_pybnesian_and_beat_its_hill_climbing(seed):
    peer = pytest.importorskip("pybnesian", reason="pybnesian has no build for this platform")
    columns, states = random_table(seed, 16, 2000)
    frame = pd.DataFrame(
        {k: pd.Categorical(map(str, v), list(map(str, states[k]))) for k, v in columns.items()}
    )
    network, score = learn_network(frame), peer.BDe(frame, 1)
    assert network.score == pytest.approx(
        score.score(peer.DiscreteBN(list(frame), network.edges)), rel=1e-6
    )
    greedy = peer.GreedyHillClimbing().estimate(
        peer.ArcOperatorSet(), score, peer.DiscreteBN(list(frame)), max_indegree=3
    )
    assert network.score >= score.score(greedy) - 1e-6


def test_threads_and_row_order_do_not_matter():
    columns, states = random_table(1, 36, 500)
    network = learn_network(columns, states, seed=4, threads=1)
    assert network == learn_network(
        {name: values[::-1] for name, values in columns.items()}, states, seed=4, threads=3
    )
    assert network.screened
    graph = nx.DiGraph(network.edges)
    assert nx.is_directed_acyclic_graph(graph)
    assert max(degree for _, degree in graph.in_degree) == 3


def test_information_matches_its_definition():
    columns, states = random_table(7, 5, 400, 6)
    table, values = Table.from_labels(columns, states), list(columns.values())
    for first, second, *given in [(0, 1), (1, 2, 0), (4, 3, 1, 2)]:
        expected = naive.information(
            values[first], values[second], [values[other] for other in given]
        )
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
        ({"a": [1]}, {"certify": 0}, "positive number of seconds"),
        ({"a": [1], "b": [1]}, {"search": "k2-breadth-first"}, "full binary tree"),
        ({name: [1] for name in range(256)}, {}, "256 columns"),
        ({name: [1] for name in range(255)}, {"certify": 1}, "Lower the parent limit"),
    ],
)
def test_bad_tables_are_named(table, options, message):
    with pytest.raises(GpgmError, match=message):
        learn_network(table, **options)


@pytest.mark.parametrize("score", ["bic", "qnml"])
@pytest.mark.parametrize("seed", range(6))
def test_other_scores_equal_brute_force(score, seed):
    columns, states = random_table(seed, 5, 20 + 40 * seed, 3)
    network = learn_network(columns, states, threads=1, score=score)
    assert network.score == pytest.approx(naive.best_score(columns, states, score=score), rel=1e-7)
    assert network.score == pytest.approx(
        naive.network_score(columns, states, network.edges, score=score), rel=1e-9
    )


@pytest.mark.parametrize("limit", [3, 4])
def test_screening_finds_what_scoring_everything_finds(limit):
    columns, states = random_table(2, 32, 400)
    screened, thorough = (
        learn_network(columns, states, max_parents=limit, effort=e) for e in ("default", "thorough")
    )
    assert (screened.screened, thorough.screened) == (True, False)
    assert screened.score == pytest.approx(thorough.score, rel=1e-3)
    assert screened.score == pytest.approx(naive.network_score(columns, states, screened.edges))


@pytest.mark.long
def test_the_widest_table_is_screened_and_finds_a_chain():
    rng = np.random.default_rng(0)
    values = np.cumsum(rng.random((255, 400)) < 0.1, axis=0) % 2
    network = learn_network(
        {at: (column + rng.integers(2, size=1)) % 2 for at, column in enumerate(values)},
        score="bic",
    )
    assert network.screened
    assert (
        len(
            {frozenset(edge) for edge in network.edges}
            & {frozenset((at, at + 1)) for at in range(254)}
        )
        > 250
    )


def test_a_request_too_big_for_memory_names_the_setting(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**30))
    with pytest.raises(GpgmError, match=r"1\.0 GB is free. Lower the parent limit"):
        learn_network({name: [0, 1] for name in range(255)}, max_parents=4)


@pytest.mark.parametrize("max_parents", [1, 2])
def test_spare_duplicates_get_the_parents_that_brute_force_gives_them(max_parents):
    columns, states = random_table(3, 3, 40, 3)
    repeated = next(iter(columns))
    for copy in range(max_parents + 2):
        columns[f"copy{copy}"] = columns[repeated]
        states[f"copy{copy}"] = states[repeated]
    network = learn_network(columns, states, max_parents=max_parents)
    assert network.score == pytest.approx(
        naive.best_score(columns, states, max_parents=max_parents)
    )


def test_a_bound_covers_the_spare_duplicates_too():
    columns, states = random_table(4, 3, 40, 3)
    repeated = next(iter(columns))
    for copy in range(3):
        columns[f"copy{copy}"] = [f"other{state}" for state in columns[repeated]]
        states[f"copy{copy}"] = [f"other{state}" for state in states[repeated]]
    network = learn_network(columns, states, max_parents=1, certify=5)
    best = naive.best_score(columns, states, max_parents=1)
    assert [network.score, network.bound] == pytest.approx([best, best])


def test_thorough_effort_scores_no_more_sets_than_the_memory_check_allowed(monkeypatch):
    monkeypatch.setitem(limits._MOST_SETS, "thorough", 100)  # That is 8 columns, but not 9.
    columns, states = random_table(5, 4, 40, 3)
    assert not learn_network(columns, states, effort="thorough").screened
    for copy in range(8):
        columns[f"constant{copy}"] = [0] * 40
        states[f"constant{copy}"] = [0, 1]
    assert learn_network(columns, states, effort="thorough").screened


def test_constant_columns_give_one_picture_whatever_the_seed():
    columns, states = (
        {at: [0] * 50 for at in range(40)},
        {at: range(3 + at % 2) for at in range(40)},
    )
    first, *others = (learn_network(columns, states, seed=seed) for seed in range(3))
    assert len(first.edges) == 3 * 40 - 6
    assert others == [first, first]


def test_the_hash_seed_does_not_matter():
    script = (
        "from gpgm_core import learn_network; from tests.support import random_table;"
        "columns, _ = random_table(5, 32, 60);"
        "print(learn_network({k: [f's{x}' for x in v] for k, v in columns.items()}))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("name", ["xo-1-g6", "mut-1-g40"])
def test_real_tables_reach_the_best_known_score(shared, name):
    columns, _ = read_table(shared / f"tables/{name}.csv.gz")
    network = learn_network(columns, read_states(shared / "tables/states.json"))
    best = json.loads((shared / "tables/best-known.json").read_text())[name]["score"]
    assert network.score >= best * 1.0002
