"""What a network with probabilities can answer."""

import gzip
import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpgm_core import GpgmError, open_run
from gpgm_core.evolution.drawing import programs_from
from gpgm_core.networks import inference
from gpgm_core.networks.learn import learn
from gpgm_core.networks.model import Model
from gpgm_core.networks.table import Table
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.settings import Alignment, Learning
from gpgm_core.trees.population import to_lisp
from gpgm_core.trees.positions import fitted_prototype

from . import strategies
from .support import finished_run, random_table


def small_model(seed):
    """A model, with every possible row and its probability, by plain multiplication."""
    table = Table.from_labels(*random_table(seed, 6, 60, most_states=3))
    model = Model(table, learn(table, Learning(sample_size=5), 0).edges, 5)
    rows = np.array(list(itertools.product(*map(range, model.declared))), np.uint8)
    tables = [
        model.probabilities(node)[*rows[:, [*parents, node]].T]
        for node, parents in enumerate(model.parents)
    ]
    return model, rows, np.prod(tables, axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_likelihoods_draws_and_queries_match_enumeration(seed):
    model, rows, chances = small_model(seed)
    np.testing.assert_allclose(np.exp(model.log_likelihood(rows)), chances)
    drawn = Counter(map(bytes, np.ascontiguousarray(model.draw(50_000, np.random.default_rng(0)))))
    assert (
        max(
            abs(drawn[bytes(row)] / 50_000 - chance)
            for row, chance in zip(rows, chances, strict=True)
        )
        < 0.008
    )
    for fixed in ({}, {5: 0}, {0: 0, 3: 1}, dict.fromkeys(range(6), 0)):
        weights = chances * (rows[:, list(fixed)] == list(fixed.values())).all(axis=1)
        expected = np.concatenate(
            [np.bincount(column, weights) / weights.sum() for column in rows.T]
        )
        exact, sampled = inference.infer(model, fixed), inference.weighted(model, fixed)
        assert exact.draws is None
        np.testing.assert_allclose(np.concatenate(exact.marginals), expected, atol=1e-12)
        np.testing.assert_allclose(
            np.concatenate(sampled.marginals), expected, atol=2.5 / sampled.draws**0.5
        )


def test_a_query_on_a_real_network_matches_pyagrum(shared, cli, file):
    with gzip.open(shared / "ecj-runs/mut-1.tsv.gz", "rt") as lines:
        cli(
            "import",
            file("".join(line for line in lines if line.startswith("40\t"))),
            "--name=real",
            "--workers=1",
        )
    run = open_run("real")
    run.export("network", "m.bif")
    theirs = pyagrum.LazyPropagation(pyagrum.loadBN("m.bif"))
    theirs.setEvidence({"n2": "mul", "n34": "x"})
    table = run.table("query", given="2=*,34=x")
    assert set(table["method"]) == {"exact"}
    np.testing.assert_allclose(
        table["after"],
        np.concatenate([theirs.posterior(f"n{n}").toarray() for n in range(1, 64)]),
        atol=1e-5,
    )


def test_a_network_that_is_too_wide_is_sampled_and_says_so(workspace, monkeypatch):
    finished_run(workspace)
    exact = open_run("small").table("query", given="1=+", generation=1)
    monkeypatch.setattr(inference, "_MOST_CELLS", 10)
    finished_run(workspace, "same")
    sampled = open_run("same").table("query", given="1=+", generation=1)
    assert sampled["method"][0].startswith("sampled, worth")
    np.testing.assert_allclose(sampled["after"], exact["after"], atol=0.02)


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ("1=x,3=y", "impossible: no program can have x at 1 with y at 3"),
        ("1=+;2=null", "impossible: no program can have"),
        ("2=x,9=null", "impossible: no program can have"),
        ("4=+", "impossible: position 4 can hold"),
        ("2=x,2=y", "two symbols"),
        ("99=x", "positions from 1 to 15"),
        ("fitness=best", "--fitness-classes"),
    ],
)
def test_impossible_evidence_gets_a_message(workspace, tmp_path, evidence, message):
    finished_run(workspace)
    for what, name in (("query", "q.csv"), ("network", "q.svg")):
        with pytest.raises(GpgmError, match=message):
            open_run("small").export(what, tmp_path / name, given=evidence)


def test_a_symbol_that_has_died_out_cannot_be_evidence(cli, file):
    cli("import", file("0\t(f x y)\n1\t(f x x)"), "--name=r", "--workers=1")
    with pytest.raises(GpgmError, match="no program here has y at 3"):
        open_run("r").table("query", given="3=y")


@given(strategies.populations, st.integers(1, 20), st.integers(1, 9), st.integers(0, 99))
def test_any_row_becomes_a_valid_program_and_a_real_one_itself(
    population, positions, symbols, seed
):
    rng = np.random.default_rng(seed)
    prototype = fitted_prototype(
        lambda: [population], Alignment(positions=positions, max_symbols=symbols)
    )
    noise = np.column_stack([rng.integers(len(states), size=20) for states in prototype.states])
    programs, _ = programs_from(noise, prototype, population, rng)
    for program in map(programs.program, programs.members):
        assert parse_lisp(to_lisp(program)) == program
        assert set(program) <= set(population.symbols)
    whole = fitted_prototype(lambda: [population], Alignment(positions=255))
    programs, mended = programs_from(whole.align(population), whole, population, rng)
    assert (list(map(programs.program, programs.members)), mended) == (
        list(map(population.program, range(len(population.sizes)))),
        0,
    )


def test_drawn_programs_resemble_the_real_ones_and_have_their_own_fitness(workspace):
    real = finished_run(workspace).population(5)
    known = {
        to_lisp(real.program(member)): fitness
        for member, fitness in zip(real.members, real.fitness, strict=True)
    }
    drawn = pd.DataFrame(open_run("small").table("samples"))
    assert drawn["size"].mean() == pytest.approx(real.sizes[real.members].mean(), rel=0.1)
    again = drawn[drawn.program.isin(known)]
    assert 0 < len(again) < len(drawn)
    assert list(again.fitness) == [known[program] for program in again.program]


@pytest.fixture
def copied(cli, file):
    """Position 3 copies 2 and the root is a coin: the entropy is 3 bits, or 5 without the copy."""
    rng = np.random.default_rng(0)
    cli(
        "import",
        file(
            "\n".join(
                f"({rng.choice(['f', 'g'])} {leaf} {leaf})"
                for leaf in rng.choice(list("abcd"), 2000)
            )
        ),
        "--name=c",
    )
    return open_run("c")


def test_held_out_likelihood_is_the_entropy_that_each_model_can_see(copied):
    table = copied.table("held-out")
    assert table["among"] == ["individuals"] * 3 + ["distinct programs"] * 3
    assert dict(zip(table["model"][:3], table["bits"], strict=False)) == pytest.approx(
        {"network": -3, "tree parent only": -5, "independent positions": -5}, abs=0.03
    )


def test_a_real_dependency_is_stable_and_a_chance_one_is_not(copied):
    table = copied.table("stability", resamples=20)
    shares = dict(
        zip(zip(table["first"], table["second"], strict=True), table["stability"], strict=True)
    )
    assert shares.pop((2, 3)) == 1
    assert max(shares.values(), default=0) < 0.5
    assert copied.table("stability", resamples=10)["resamples"][0] == 20
    assert copied.table("stability", resamples=21)["resamples"][0] == 21
