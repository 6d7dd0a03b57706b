import gzip
from collections import Counter
from itertools import islice
from random import Random
from typing import get_args

import numpy as np
import pytest
from deap import gp

from gpgm_core.errors import GpgmError
from gpgm_core.evolution import operators
from gpgm_core.evolution.evaluation import FUNCTIONS
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import PROBLEMS, pagie_2d, problem_of
from gpgm_core.settings import TREATMENTS, Evolution, ProblemName
from gpgm_core.trees.population import to_lisp

from . import naive
from .support import population_of

PROBLEM = pagie_2d()
PRIMITIVES = PROBLEM.primitive_set()


def texts(population):
    return [to_lisp(population.program(member)) for member in population.members]


def tree(text):
    return gp.PrimitiveTree(PRIMITIVES.mapping[name] for name in text.split())


def test_generation_0_is_like_ecjs():
    population = next(evolve(PROBLEM, Evolution.of()))
    assert len(set(texts(population))) == 10_000
    assert population.sizes.mean() == pytest.approx(24, abs=1)


@pytest.mark.parametrize("name", ["xo-1", "mut-1", "noops-1", "nosel-1"])
def test_fitness_matches_ecjs(shared, name):
    with gzip.open(shared / f"ecj-runs/{name}.tsv.gz", "rt") as file:
        rows = [line.split("\t") for line in islice(file, 1, None, 23)]
    errors = PROBLEM.evaluate(population_of(*(row[2] for row in rows)))
    np.testing.assert_allclose(errors, [float(row[1]) for row in rows], rtol=1e-9)


@pytest.mark.parametrize(
    "values",
    [
        *({"problem": name} for name in get_args(ProblemName)),
        {"functions": ",".join(FUNCTIONS), "constants": "random,2"},
    ],
    ids=str,
)
def test_the_kernel_matches_a_recursive_evaluation(values):
    def value(symbols):
        name, arity = next(symbols)
        if arity:
            return FUNCTIONS[name].apply(*(value(symbols) for _ in range(arity)))
        return (
            problem.variables[name]
            if name in problem.variables
            else np.full_like(problem.target, float(name))
        )

    settings = Evolution.of(population=300, seed=3, max_depth=3, **values)
    problem = problem_of(settings)
    population = next(evolve(problem, settings))
    with np.errstate(all="ignore"):
        errors = np.array(
            [(value(iter(population.program(m))) - problem.target) ** 2 for m in population.members]
        )
        expected = errors.sum(axis=1) if problem.logical else errors.mean(axis=1)
    np.testing.assert_allclose(
        population.fitness, np.where(np.isfinite(expected), expected, np.inf), rtol=1e-6
    )


@pytest.mark.parametrize(
    ("name", "solution"),
    [
        ("koza-1", "(+ x (* x (+ x (* x (+ x (* x x))))))"),
        ("nguyen-7", "(log (* (+ x 1) (+ (* x x) 1)))"),
        (
            "vladislavleva-4",
            "(% 10 " + "".join(f"(+ (square (- x{i} 3)) " for i in range(1, 6)) + "5))))))",
        ),
        ("multiplexer-6", "(if a1 (if a0 d3 d2) (if a0 d1 d0))"),
        ("even-parity-3", "(not (xor d0 (xor d1 d2)))"),
    ],
)
def test_a_known_solution_has_no_error(name, solution):
    wrong = next(iter(PROBLEMS[name]().variables))
    right, other = PROBLEMS[name]().evaluate(population_of(solution, wrong))
    assert right < 1e-20 < other


def test_elites_survive_and_random_constants_resume_exactly():
    settings = Evolution.of(
        problem="keijzer-6",
        population=30,
        generations=8,
        elites=1,
        tournament=1,
        crossover=0.4,
        mutation=0.6,
    )
    run = list(evolve(problem := problem_of(settings), settings))
    best = [population.fitness.min() for population in run]
    assert best == sorted(best, reverse=True)
    assert len(run[0].symbols) > 20
    assert list(map(texts, evolve(problem, settings, 4, run[3]))) == list(map(texts, run[4:]))


def test_division_by_exactly_zero_gives_one_and_overflow_is_infinite():
    huge = "(% 1.0 0.1)"
    for _ in range(9):
        huge = f"(* {huge} {huge})"
    errors = PROBLEM.evaluate(population_of("(% x (- y y))", "1.0", f"(- {huge} {huge})"))
    assert errors[0] == errors[1]
    assert errors[2] == np.inf


@pytest.mark.parametrize("treatment", TREATMENTS)
def test_a_run_keeps_its_limits_and_resumes_exactly(treatment):
    settings = Evolution.of(treatment=treatment, population=101, generations=6, max_depth=3, seed=5)
    run = list(evolve(PROBLEM, settings))
    assert [len(population) for population in run] == [101] * 7
    assert (
        max(len(path) for p in run for m in p.members for path in naive.nodes_by_path(p.program(m)))
        == 3
    )
    assert list(map(texts, evolve(PROBLEM, settings, 4, run[3]))) == list(map(texts, run[4:]))
    assert (set(texts(run[-1])) <= set(texts(run[0]))) == (treatment == "no-operators")
    assert texts(next(evolve(PROBLEM, Evolution.of(population=101, max_depth=3, seed=6)))) != texts(
        run[0]
    )


def test_points_are_deaps_subtrees_and_functions_nine_times_in_ten():
    rng, subject = Random(0), tree("+ * x - y 0.1 1.0")
    picks = Counter(operators.pick_point(subject, rng, Evolution.of()) for _ in range(20_000))
    assert len(picks) == len(subject)
    for point, count in picks.items():
        assert subject.searchSubtree(point.start) == slice(point.start, point.end)
        assert point.height == gp.PrimitiveTree(subject[point.start : point.end]).height
        assert count / 20_000 == pytest.approx(0.9 / 3 if point.height else 0.1 / 4, rel=0.15)


def test_a_child_that_is_too_deep_is_its_own_parent_and_its_sibling_survives():
    first, second = tree("+ x + x x"), tree("* * y y y")
    rng, settings = Random(0), Evolution.of(max_depth=2, function_chance=1)
    children = {
        tuple(
            " ".join(node.name for node in child)
            for child in operators.crossover(first, second, rng, settings)
        )
        for _ in range(200)
    }
    assert children == {
        ("* * y y y", "+ x + x x"),
        ("* y y", "* * y y y"),
        ("+ x + x x", "+ x x"),
        ("+ x * y y", "* + x x y"),
    }


@pytest.mark.parametrize("size", [1, 7])
def test_tournaments_follow_the_exact_distribution(size):
    winners = operators.tournaments(
        np.arange(10.0), 50_000, Random(0), Evolution.of(tournament=size)
    )
    expected = [((10 - rank) ** size - (9 - rank) ** size) / 10**size for rank in range(10)]
    np.testing.assert_allclose(np.bincount(winners, minlength=10) / 50_000, expected, atol=0.01)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"population": 0}, "Population should be greater than or equal to 1"),
        ({"population": "many"}, "Population should be a valid integer"),
        ({"crossover": float("nan")}, "Crossover rate"),
        ({"mutation": 0.5}, "add up to more than 1"),
        ({"init_min_depth": 6}, "least initial depth"),
        ({"colour": 1}, "no setting called 'colour'"),
    ],
)
def test_bad_settings_are_named(values, message):
    with pytest.raises(GpgmError, match=message):
        Evolution.of(**values)


def test_sampling_breeds_new_programs_that_resemble_the_selected():
    def bred(tournament):
        settings = Evolution.of(
            treatment="eda", tournament=tournament, population=1000, generations=1, max_depth=3
        )
        return list(evolve(PROBLEM, settings))

    first, second = bred(7)
    assert len(set(texts(second)) - set(texts(first))) > 100
    assert np.median(second.fitness) < np.median(bred(1)[1].fitness) / 2
