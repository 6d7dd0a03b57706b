"""Recordings and run_deap hold what the user's program means, or say why they cannot."""

import io
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from deap import base, gp, tools
from gplearn.genetic import SymbolicRegressor
from sklearn.model_selection import cross_val_score

from gpgm_core import GpgmError, record_deap, record_gplearn, run_deap
from gpgm_core.evolution.user_toolbox import evolve_own
from gpgm_core.readers.libraries import from_deap, from_gplearn
from gpgm_core.settings import Evolution
from gpgm_core.workspace.population_files import from_bytes, to_bytes

from .test_recording import PRIMITIVES, Higher, Individual

X = np.random.default_rng(0).normal(size=(12, 3))
Y = X[:, 0] ** 2 - X[:, 1]


def individuals(n, fitness=None):
    random.seed(0)
    made = [Individual(gp.genFull(PRIMITIVES, 1, 2)) for _ in range(n)]
    if fitness is not None:
        for number, individual in enumerate(made):
            individual.fitness.values = (fitness(number),)
    return made


def toolbox_with(**operators):
    toolbox = base.Toolbox()
    for name, operator in operators.items():
        toolbox.register(name, operator)
    return toolbox


def generations(toolbox, higher_is_better=False, **settings):
    small = {"population": 20, "generations": 4, "init_max_depth": 4}
    evolution = Evolution.among(small | settings)
    return [trees for trees, _ in evolve_own(PRIMITIVES, toolbox, evolution, higher_is_better)]


def distance(tree):
    return abs(len(tree) - 15)


@pytest.mark.parametrize("elites", [0, 2])
@pytest.mark.parametrize(
    "select",
    [tools.selBest, tools.selNSGA2, tools.selSPEA2, lambda pool, k: tools.selBest(pool, k)],
    ids=["best", "NSGA2", "SPEA2", "wrapped"],
)
def test_a_survivor_selection_keeps_the_best_of_parents_and_offspring(select, elites):
    toolbox = toolbox_with(evaluate=distance, select=select)
    run = generations(toolbox, elites=elites)
    errors = np.sort([[distance(tree) for tree in trees] for trees in run])
    assert errors.shape == (5, 20)
    assert (np.diff(errors, axis=0) <= 0).all()
    assert errors[-1].mean() < errors[0].mean() / 2


def test_run_deap_stores_the_survivors():
    toolbox = toolbox_with(evaluate=distance, select=tools.selNSGA2)
    small = {"population": 30, "generations": 6, "init_max_depth": 4, "positions": 3, "seed": 1}
    run = run_deap("r", PRIMITIVES, toolbox, **small).wait()
    medians = run.table()["median_fitness"]
    assert medians == sorted(medians, reverse=True)
    assert medians[-1] < medians[0] / 2


def test_a_parent_selection_that_picks_everyone_still_picks_parents(caplog):
    toolbox = toolbox_with(evaluate=lambda _: 1, select=tools.selStochasticUniversalSampling)
    generations(toolbox, higher_is_better=True)
    assert "survivors" not in caplog.text


def test_lexicase_sees_every_case(caplog):
    toolbox = toolbox_with(
        evaluate=lambda tree: (np.array([0.0]), distance(tree)),
        select=tools.selLexicase,
        mate=gp.cxOnePoint,
    )
    first, second = generations(toolbox, generations=1, crossover=0)
    best = min(map(distance, first))
    assert {tree.fitness.values for tree in second} == {(0, best)}
    assert "lower counts as better for all 2 values" in caplog.text
    for copy in (toolbox.clone(second[0].fitness), pickle.loads(pickle.dumps(second[0].fitness))):
        assert (copy.weights, copy.values) == ((-1, -1), (0, best))


class Cases(base.Fitness):
    weights = (-1.0,) * 4


def mean_error(individual):
    return np.mean(individual.fitness.values)


@pytest.mark.parametrize(("fitness", "best", "warnings"), [(None, 0, 1), (mean_error, 2, 0)])
def test_the_mean_of_the_cases_is_recorded_or_else_suggested(caplog, fitness, best, warnings):
    population = individuals(2)
    for individual, errors in zip(population, [(0, 8, 8, 8), (5, 1, 1, 1)], strict=True):
        individual.fitness = Cases(errors)
    with record_deap("r", fitness=fitness, positions=3) as recording:
        recording.compile(population)
        recording.compile(population)
    assert recording.close().wait().table()["best_fitness"] == [best, best]
    assert caplog.text.count("each fitness has 4 values") == warnings


def test_gpgms_own_loop_warns_of_cases_too(caplog):
    toolbox = toolbox_with(evaluate=lambda tree: (len(tree),) * 4, select=tools.selLexicase)
    run_deap("r", PRIMITIVES, toolbox, population=10, generations=1, positions=3)
    assert caplog.text.count("each fitness has 4 values") == 1


def test_a_fitness_that_is_no_function_is_refused():
    with pytest.raises(GpgmError, match="fitness should be a function"):
        record_deap("r", fitness="mean")


def test_values_that_do_not_match_the_weights_are_named(caplog):
    generations(toolbox_with(evaluate=lambda _: (1, 2), population=individuals))
    assert caplog.text.count("selection sees only the first 1") == 1
    with pytest.raises(GpgmError, match="Return one value for each"):
        generations(toolbox_with(evaluate=lambda _: (), population=individuals))
    with pytest.raises(GpgmError, match="should return real numbers"):
        generations(toolbox_with(evaluate=lambda _: None))


class WithAdf(list):
    def __init__(self):
        super().__init__(individuals(2))
        self.fitness = Higher()


def test_what_run_deap_cannot_breed_is_sent_to_record_deap(workspace):
    adfs = {"evaluate": len, "population": lambda n: [WithAdf() for _ in range(n)]}
    for primitives, toolbox in [
        ([PRIMITIVES, PRIMITIVES], toolbox_with(**adfs)),
        (PRIMITIVES, toolbox_with(**adfs)),
        (PRIMITIVES, toolbox_with(**adfs, mate=gp.cxOnePoint)),
        (PRIMITIVES, toolbox_with(evaluate=len, select=tools.selTournamentDCD)),
    ]:
        with pytest.raises(GpgmError, match="record_deap"):
            run_deap("r", primitives, toolbox, population=8, generations=1)
    assert workspace.runs() == []
    assert len(generations(toolbox_with(**adfs, mate=lambda *pair: pair))) == 5


def test_a_one_element_array_is_recorded_as_its_number(workspace):
    with record_deap("r", positions=3) as recording:
        recording.compile(individuals(3, lambda number: np.array([number])))
    assert workspace.run("r").population(0).fitness.tolist() == [0, 1, 2]
    with pytest.raises(GpgmError, match="one real number"):
        from_deap(individuals(3, lambda _: np.ones(2)), 0)


def test_a_stored_fitness_of_one_element_arrays_opens():
    population, _ = from_deap(individuals(3, float), 0)
    arrays = dict(np.load(io.BytesIO(to_bytes(population))))
    arrays["fitness"] = arrays["fitness"].reshape(3, 1)
    content = io.BytesIO()
    np.savez(content, **arrays)
    assert from_bytes(content.getvalue()).fitness.tolist() == [0, 1, 2]


def test_what_could_not_be_read_is_not_written(workspace, caplog):
    trees = individuals(3, float)
    population, _ = from_deap(trees, 0)
    with pytest.raises(ValueError, match="not whole"):
        to_bytes(replace(population, columns={"fitness": np.ones((3, 2))}))
    with record_deap("r", positions=3) as recording:
        recording.compile(trees)
        trees[0].pop()
        recording.compile(trees)
    assert "stopped at generation 1. One of its trees is not a whole program" in caplog.text
    assert workspace.run("r").generations == (0,)


def test_features_named_by_numbers_stay_variables():
    estimator = SymbolicRegressor(
        population_size=20,
        generations=1,
        feature_names=["400", "410", "[400]"],
        const_range=None,
        random_state=0,
    )
    population, _ = from_gplearn(estimator.fit(X, Y)._programs[-1])
    terminals = {name for name, arity in population.symbols if arity == 0}
    assert terminals == {"[[400]]", "[410]", "[400]"}


def test_a_warm_start_keeps_the_numbers_of_its_generations():
    estimator = SymbolicRegressor(population_size=20, generations=3, random_state=0).fit(X, Y)
    estimator.set_params(generations=5, warm_start=True)
    with record_gplearn("r", estimator, positions=3) as recording:
        estimator.fit(X, Y)
    run = recording.close().wait()
    assert run.generations == [3, 4]
    assert run.table()["best_fitness"] == estimator.run_details_["best_fitness"][3:]


def test_fitting_only_copies_is_reported_and_prints_nothing(caplog, capsys):
    estimator = SymbolicRegressor(population_size=20, generations=1, random_state=0)
    before = dict(vars(estimator))
    with record_gplearn("r", estimator):
        cross_val_score(estimator, X, Y, cv=2)
    assert "nothing was recorded as 'r'" in caplog.text
    assert capsys.readouterr().out == ""
    assert vars(estimator) == before
