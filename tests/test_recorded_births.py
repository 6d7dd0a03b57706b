"""Recorded parents are those that DEAP and gplearn know, and further numbers are kept."""

import copy
import pickle
import random
from functools import partial

import numpy as np
import pytest
from deap import algorithms, gp, tools
from gplearn.genetic import SymbolicRegressor

from gpgm_core import GpgmError, record_deap, record_gplearn, run_deap, with_drift
from gpgm_core.evolution.user_toolbox import evolve_own
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.libraries import from_deap
from gpgm_core.readers.library_births import DeapMarks
from gpgm_core.settings import Evolution
from gpgm_core.trees.births import NO_PARENT, UNKNOWN

from .test_births import check_descent, rows_of
from .test_recording import PRIMITIVES, toolbox
from .test_recording_faithfully import X, Y, individuals

__all__ = ["toolbox"]  # a fixture

ALGORITHMS = [algorithms.eaSimple, partial(algorithms.eaMuPlusLambda, mu=30, lambda_=40)]


@pytest.fixture
def unlearned(monkeypatch):
    """Store what is recorded, without learning its networks."""
    monkeypatch.setattr(Queue, "requeue", lambda *_, **__: None)


def populations_of(workspace, name):
    run = workspace.run(name)
    return [run.population(generation) for generation in run.generations]


@pytest.mark.parametrize("drift", [False, True])
@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=["simple", "mu+lambda"])
def test_first_parents_are_those_of_deaps_history(workspace, unlearned, toolbox, algorithm, drift):
    if drift:
        toolbox.register("select", with_drift(tools.selTournament), tournsize=3)
    history = tools.History()
    population = toolbox.population(n=30)
    history.update(population)

    def noted(operator):
        def vary(*parents, **options):
            children = operator(*parents, **options)
            for child in children:  # One at a time, so that History has only its first parent.
                history.update([child])
            return children

        return vary

    toolbox.decorate("mate", noted)
    toolbox.decorate("mutate", noted)
    stats = tools.Statistics(lambda tree: tree.history_index)
    stats.register("indices", list)
    with record_deap("run", stats) as recording:
        _, log = algorithm(
            population, toolbox, cxpb=0.5, mutpb=0.3, ngen=4, stats=recording, verbose=False
        )

    indices = log.select("indices")
    for generation, recorded in enumerate(populations_of(workspace, "run")[1:], 1):
        before = indices[generation - 1]
        for index, (_, first, _) in zip(indices[generation], rows_of(recorded), strict=True):
            ancestor = index
            while ancestor not in before:
                (ancestor,) = history.genealogy_tree[ancestor]
            assert first[0] == generation - 1
            assert before[first[1]] == ancestor


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=["simple", "mu+lambda"])
def test_recording_changes_neither_programs_nor_random_numbers(unlearned, toolbox, algorithm):
    outcomes = []
    for stats in (None, record_deap("run", keep={"noise": lambda _: random.random()})):
        random.seed(1)
        population = toolbox.population(n=30)
        algorithm(population, toolbox, cxpb=0.5, mutpb=0.3, ngen=3, stats=stats, verbose=False)
        outcomes.append((list(map(str, population)), random.getstate()))
    assert outcomes[0] == outcomes[1]
    assert b"gpgm_core" not in pickle.dumps(vars(population[0]))


def followed(marks, population, generation):
    programs, _ = from_deap(individuals(len(population)), 0)
    return rows_of(programs.with_births(marks.follow(population, generation)))


def test_survivors_returners_and_strangers_are_told_apart():
    first, second, third, immigrant, foreigner = individuals(5)
    marks = DeapMarks()
    rival = DeapMarks()
    DeapMarks().follow([foreigner], 0)
    assert followed(marks, [first, second, third], 0) == [(None, NO_PARENT, NO_PARENT)] * 3
    rival.follow([third, second, first], 0)
    famous = copy.deepcopy(third)
    second[0 : len(second)] = first
    assert followed(marks, [first, first, second, immigrant, foreigner], 1) == [
        ("survival", (0, 0), NO_PARENT),
        ("survival", (0, 0), NO_PARENT),
        (None, (0, 1), UNKNOWN),
        (None, UNKNOWN, UNKNOWN),
        (None, UNKNOWN, UNKNOWN),
    ]
    later = [famous, copy.deepcopy(immigrant)]
    assert followed(marks, later, 2) == [(None, (0, 2), UNKNOWN), (None, (1, 3), UNKNOWN)]
    assert followed(rival, [famous], 1) == [(None, (0, 0), UNKNOWN)]


def test_lists_of_trees_are_followed_if_they_take_attributes():
    class Team(list):
        pass

    teams = [Team(individuals(2)), Team(individuals(2))]
    marks = DeapMarks()
    marks.follow(teams, 0)
    assert followed(marks, copy.deepcopy(teams[1:]), 1) == [(None, (0, 1), UNKNOWN)]
    plain = [individuals(2)]
    marks = DeapMarks()
    assert [marks.follow(plain, generation) for generation in range(2)] == [None, None]


@pytest.mark.parametrize("select", [None, tools.selBest], ids=["parents", "survivors"])
def test_a_toolboxs_own_operators_are_followed_through_a_limit(toolbox, select):
    if select:
        toolbox.register("select", select)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(len, 7))
    settings = Evolution(population=40, generations=4, crossover=0.5, mutation=0.4, elites=1)
    run = []
    for trees, births in evolve_own(PRIMITIVES, toolbox, settings, higher_is_better=True):
        run.append(from_deap(trees, 0)[0].with_births(births))
        assert all(set(vars(tree)) == {"fitness"} for tree in trees)
    met = check_descent(run)
    assert met >= {"elite", "crossover", "mutation", "rejected crossover", "rejected mutation"}
    assert ("survival" in met) == bool(select)


def test_run_deap_stores_births_and_further_numbers(workspace, toolbox):
    small = {"population": 20, "generations": 1, "positions": 3}
    run_deap("run", PRIMITIVES, toolbox, keep={"nodes": len}, **small)
    run = populations_of(workspace, "run")
    assert "crossover" in check_descent(run)
    assert run[1].columns["nodes"].tolist() == run[1].sizes[run[1].members].tolist()


@pytest.mark.parametrize("low_memory", [False, True])
def test_parents_are_those_of_gplearn(workspace, unlearned, low_memory):
    rates = {"p_crossover": 0.5, "p_hoist_mutation": 0.2, "p_point_mutation": 0.1}
    estimator = SymbolicRegressor(
        population_size=30, generations=3, random_state=0, low_memory=low_memory, **rates
    )
    noted = []

    def length(program):
        noted.append(program.parents)
        return program.length_

    with record_gplearn("run", estimator, keep={"length": length}):
        estimator.fit(X, Y)
    run = populations_of(workspace, "run")
    for generation in (1, 2):
        own = noted[30 * generation :]
        for parents, (operator, first, second) in zip(own, rows_of(run[generation]), strict=False):
            assert operator == parents["method"].lower()
            assert first == (generation - 1, parents["parent_idx"])
            donor = (generation - 1, parents["donor_idx"]) if "donor_idx" in parents else NO_PARENT
            assert second == donor
    assert run[2].columns["length"].tolist() == run[2].sizes[run[2].members].tolist()

    with record_gplearn("more", estimator):
        estimator.set_params(generations=5, warm_start=True).fit(X, Y)
    resumed, last = populations_of(workspace, "more")
    assert {first for _, first, _ in rows_of(resumed)} == {UNKNOWN}
    expected = [(3, program.parents["parent_idx"]) for program in estimator._programs[-1]]
    assert [first for _, first, _ in rows_of(last)] == expected


def test_a_function_that_fails_leaves_a_gap_and_one_warning(workspace, unlearned, caplog):
    population = individuals(3, float)
    with record_deap("run", keep={"inverse": lambda tree: (1 / tree.fitness.values[0],)}) as run:
        run.compile(population)
        run.compile(population)
    for recorded in populations_of(workspace, "run"):
        np.testing.assert_equal(recorded.columns["inverse"], [np.nan, 1, 0.5])
    assert caplog.text.count("'inverse' failed") == 1
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ({"mean_size": len}, "'mean_size'"),
        ({"favoured": len}, "'favoured'"),
        ({"fitness": len}, "'fitness'"),
        ({"": len}, "needs a name"),
        ({"age": 3}, "a function for each name"),
        (["age"], "a function for each name"),
    ],
)
def test_a_bad_keep_is_refused_before_the_run(keep, message):
    with pytest.raises(GpgmError, match=message):
        record_deap("run", keep=keep)
