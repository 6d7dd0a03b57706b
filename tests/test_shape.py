"""Which edges are more than tree shape."""

import gzip
import random
from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from deap import gp

from gpgm_core import open_run, record_deap
from gpgm_core.analysis.generation import Analyser, analyse
from gpgm_core.analysis.shape import shuffled_strengths
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import pagie_2d
from gpgm_core.settings import Evolution, Learning
from gpgm_core.trees.alphabet import Alphabet
from gpgm_core.trees.positions import full_prototype
from gpgm_core.trees.signatures import with_signatures

from . import naive
from .support import finished_run, population_of


def method(depth):
    return Analyser(full_prototype(Alphabet(pagie_2d().symbols), depth, 63), Learning(), 0)


def random_programs(size, seed=0):
    return next(evolve(pagie_2d(), Evolution.of(population=size, seed=seed, max_depth=3)))


def test_strengths_and_their_shuffles_match_a_plain_version():
    prototype, edges, rng = (
        method(3).prototype,
        [(0, 2), (1, 2), (9, 2), (3, 4)],
        np.random.default_rng(0),
    )
    rows = method(3).tabulate(random_programs(150)).rows

    def strengths(columns):
        return [
            naive.information(
                columns[a], columns[b], [columns[c] for c, d in edges if d == b and c != a]
            )
            for a, b in edges
        ]

    def shuffled():
        columns = rows.T.copy()
        for column, states in zip(columns, prototype.states, strict=True):
            for arity in (0, 2):
                alike = [
                    row
                    for row, state in enumerate(column)
                    if states[state] and states[state].arity == arity
                ]
                column[alike] = rng.permutation(column[alike])
        return columns.tolist()

    found, plain = (
        shuffled_strengths(rows, prototype, edges, 0, 2000),
        np.array([strengths(shuffled()) for _ in range(300)]),
    )
    np.testing.assert_allclose(found[0], strengths(rows.T.tolist()), atol=1e-9)
    assert (abs(found[1:].mean(axis=0) - plain.mean(axis=0)) < 0.25 * plain.std(axis=0)).all()
    np.testing.assert_allclose(found[1:].std(axis=0), plain.std(axis=0), rtol=0.2)


def test_only_a_planted_dependency_is_flagged_among_random_programs():
    population = random_programs(3000)
    assert analyse(0, population, method(3)).beyond_shape == 0
    nodes = population.nodes.copy()
    for start, size in zip(population.starts, population.sizes, strict=False):
        if size == 15:
            nodes[start + 14] = nodes[start + 3]
    result = analyse(0, replace(population, nodes=nodes), method(3))
    flagged = [edge.pair for edge in result.edges if edge.beyond_shape]
    assert (3, 14) in flagged
    assert all({3, 14} & set(pair) for pair in flagged)


def test_types_are_inferred_and_explain_the_edges_of_random_typed_programs(workspace):
    primitives, truth, number = gp.PrimitiveSetTyped("main", [float] * 2, str), str, float
    signatures = {
        "and": [truth] * 3,
        "or": [truth] * 3,
        "lt": [truth, number, number],
        "gt": [truth, number, number],
    }
    signatures |= {"add": [number] * 3, "mul": [number] * 3, "pick": [number, truth, number]}
    for name, (result, *arguments) in signatures.items():
        primitives.addPrimitive(max, arguments, result, name)
    for name in ("yes", "no"):
        primitives.addTerminal(name, truth, name)
    random.seed(0)
    typed = [gp.PrimitiveTree(gp.genFull(primitives, 1, 3)) for _ in range(1500)]
    for tree in typed:
        tree.fitness = SimpleNamespace(valid=False, weights=[1])
    with record_deap("typed") as recording:
        recording.compile(typed)
    run = recording.close().wait()._run
    alike = defaultdict(set)
    for symbol, signature in zip(run.prototype.symbols, run.prototype.signatures, strict=True):
        alike[signature].add(symbol.name)
    expected = ["and or", "lt gt", "add mul", "pick", "yes no", "ARG0 ARG1"]
    assert sorted(map(sorted, alike.values())) == sorted(
        sorted(names.split()) for names in expected
    )
    blind = run.analyser._replace(prototype=replace(run.prototype, signatures=()))
    assert run.result().beyond_shape == 0 < 10 < analyse(0, run.population(0), blind).beyond_shape
    assert not with_signatures(method(3).prototype, [random_programs(100)]).signatures


@pytest.mark.parametrize(
    ("name", "generation", "expected"),
    [("xo-1", 0, 0), ("nosel-1", 13, 2), ("mut-1", 40, 33), ("xo-1", 25, 112)],
)
def test_the_reference_counts_are_about_reproduced(shared, name, generation, expected):
    with gzip.open(shared / f"ecj-runs/{name}.tsv.gz", "rt") as file:
        population = population_of(
            *(line.split("\t")[2] for line in file if line.startswith(f"{generation}\t"))
        )
    assert analyse(generation, population, method(5)).beyond_shape == pytest.approx(
        expected, rel=0.05
    )


def test_a_converged_generation_says_so_and_the_switch_hides_its_edges(workspace):
    finished_run(workspace, treatment="no-operators", generations=12)
    run = open_run("small")
    edges = run.table("edges", generation=12)
    assert (set(edges["constant"]), set(edges["beyond_shape"])) == ({True}, {False})
    assert not run.table("network", beyond_shape=True)["source"]
    for generation, converged in ((0, False), (12, True)):
        assert (
            any(
                "Converged" in (trace.name or "")
                for trace in run.figure(generation=generation).data
            )
            == converged
        )
    assert run.table("edge-quantity")["beyond_shape"][1] == len(
        run.table("edges", generation=1, beyond_shape=True)["source"]
    )
