import csv
import gzip
import json
from collections import Counter
from itertools import combinations

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Alignment
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.edge_types import EDGE_TYPES, edge_type, possible_pairs
from gpgm_core.trees.population import Symbol
from gpgm_core.trees.positions import fitted_prototype, full_prototype
from gpgm_core.trees.prototype import Prototype

from . import naive, strategies
from .support import population_of

PAPER = full_prototype(Alphabet(pagie_2d().symbols), 5, 63)


def test_the_papers_tree_has_its_numbering_states_and_pairs():
    assert [PAPER.paths[number - 1] for number in (1, 2, 6, 7, 33, 63)] == [
        (), (0,), (0, 0, 0, 0, 0), (0, 0, 0, 0, 1), (1,), (1, 1, 1, 1, 1)
    ]  # fmt: skip
    assert Counter(map(len, PAPER.states)) == {8: 1, 9: 30, 5: 32}
    assert [possible_pairs(PAPER.paths)[kind] for kind in EDGE_TYPES] == [
        62,
        31,
        60,
        56,
        48,
        32,
        60,
        1604,
        0,
    ]


@given(strategies.populations, st.integers(1, 40))
def test_alignment_matches_a_recursive_walk(population, limit):
    prototype = fitted_prototype(lambda: [population], Alignment(positions=limit))
    for number, row in enumerate(prototype.align(population)):
        nodes = naive.nodes_by_path(population.program(number))
        assert [states[state] for states, state in zip(prototype.states, row, strict=True)] == [
            nodes.get(path) for path in prototype.paths
        ]


@given(st.lists(strategies.populations, min_size=1, max_size=2), st.integers(1, 12))
def test_a_tree_that_does_not_fit_keeps_its_most_occupied_positions(populations, limit):
    occupied = Counter(
        path for p in populations for m in p.members for path in naive.nodes_by_path(p.program(m))
    )
    depth = max(map(len, occupied))
    paths = fitted_prototype(lambda: populations, Alignment(positions=limit)).paths
    widest = max(int(population.arities.max()) for population in populations)
    if (full := sum(widest**level for level in range(depth + 1))) <= limit:
        assert len(paths) == full
    else:
        assert set(paths) == set(
            sorted(occupied, key=lambda path: (-occupied[path], len(path), path))[:limit]
        )


def test_positions_may_skip_an_argument():
    population = population_of("(if a b (sin c))")
    prototype = Prototype.of([(2, 0), (), (2,)], Alphabet(population.symbols), 2)
    row = prototype.align(population)[0]
    assert [labels[state] for labels, state in zip(prototype.labels, row, strict=True)] == [
        "if",
        "sin",
        "c",
    ]


def test_a_symbol_called_null_is_not_the_padding():
    population = population_of("(- null)", "null", "(- x x)")
    prototype = fitted_prototype(lambda: [population], Alignment())
    assert len(set(prototype.align(population)[:2, 1])) == 2
    assert all(len(set(labels)) == len(labels) for labels in prototype.labels)


def test_edge_types_match_distances_to_the_common_ancestor():
    paths = full_prototype(Alphabet((Symbol("f", 3),)), 3, 255).paths + tuple(
        (0,) * depth for depth in range(4, 8)
    )
    tree = nx.DiGraph((path[:-1], path) for path in paths if path)
    names = {(0, 1): 0, (1, 1): 1, (0, 2): 2, (0, 3): 3, (0, 4): 4, (0, 5): 5, (1, 2): 6}
    for (a, b), ancestor in nx.tree_all_pairs_lowest_common_ancestor(
        tree, pairs=list(combinations(paths, 2))
    ):
        steps = tuple(sorted(nx.shortest_path_length(tree, ancestor, end) for end in (a, b)))
        assert edge_type(a, b) == edge_type(b, a) == EDGE_TYPES[names.get(steps, 7)]


def test_an_ecj_generation_aligns_to_the_reference_table(shared):
    with gzip.open(shared / "ecj-runs/xo-1.tsv.gz", "rt") as file:
        population = population_of(
            *(line.split("\t")[2] for line in file if line.startswith("25\t"))
        )
    with gzip.open(shared / "tables/xo-1-g25.csv.gz", "rt") as file:
        expected = list(csv.reader(file))[1:]
    rows = PAPER.align(population)[population.members]
    assert [
        [labels[state] for labels, state in zip(PAPER.labels, row, strict=True)] for row in rows
    ] == expected
    declared = json.loads((shared / "tables/states.json").read_text())
    assert list(map(set, PAPER.labels)) == list(map(set, declared.values()))


def states_at(position, settings, *texts):
    population = population_of(*texts)
    prototype = fitted_prototype(lambda: [population], Alignment(**settings))
    return [prototype.labels[position][row[position]] for row in prototype.align(population)]


def test_many_constants_share_a_state_or_fall_into_bins():
    numbers = [f"{value / 10}" for value in range(-10, 11)]
    assert states_at(0, {}, *numbers[:16], "x") == [*numbers[:16], "x"]
    assert states_at(0, {}, *numbers, "const") == ["const'"] * 21 + ["const"]
    assert states_at(0, {"bins": 2}, *numbers) == ["<0.0"] * 10 + ["≥0.0"] * 11
    assert len(set(states_at(0, {"bins": 4}, *(f"{1000 + step / 25}" for step in range(100))))) == 4


def test_the_rarest_symbols_share_a_state_for_each_arity():
    texts = ["(f x x)", "(f x a)", "(f b x)", "(g x)", "(h x x)"]
    assert states_at(0, {"max_symbols": 2}, *texts) == ["f", "f", "f", "other /1", "other /2"]
    assert states_at(1, {"max_symbols": 2}, *texts) == ["x", "x", "other /0", "x", "x"]
