"""Recording from the real DEAP and gplearn, and running on a user's own toolbox."""

import operator
import random
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from deap import algorithms, base, gp, tools
from gplearn.genetic import SymbolicRegressor

from gpgm_core import GpgmError, open_run, record_deap, record_gplearn, run_deap
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.syntax import parse

from .support import ROOT, wait_for

PRIMITIVES = gp.PrimitiveSet("main", 1)
PRIMITIVES.addPrimitive(operator.add, 2)
PRIMITIVES.addPrimitive(operator.neg, 1)
PRIMITIVES.addEphemeralConstant("drawn", partial(lambda: np.float64(random.random())))
PRIMITIVES.renameArguments(ARG0="x")
PRIMITIVES.context["np"] = np


class Higher(base.Fitness):
    weights = (1.0,)


class Individual(gp.PrimitiveTree):
    def __init__(self, content):
        super().__init__(content)
        self.fitness = Higher()


@pytest.fixture
def toolbox():
    random.seed(0)
    made = base.Toolbox()
    made.register(
        "population",
        tools.initRepeat,
        list,
        lambda: Individual(gp.genHalfAndHalf(PRIMITIVES, 1, 2)),
    )
    made.register("evaluate", lambda tree: (-abs(gp.compile(tree, PRIMITIVES)(1.0) - 9),))
    made.register("select", tools.selTournament, tournsize=3)
    made.register("mate", gp.cxOnePoint)
    made.register(
        "mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=PRIMITIVES
    )
    return made


def stored(workspace, name):
    run = workspace.run(name)
    populations = map(run.population, run.generations)
    return [
        [(p.program(m), f) for m, f in zip(p.members, p.fitness, strict=True)] for p in populations
    ]


@pytest.mark.parametrize(
    "algorithm",
    [algorithms.eaSimple, partial(algorithms.eaMuPlusLambda, mu=40, lambda_=60)],
    ids=["simple", "mu+lambda"],
)
def test_deap_is_recorded_whole_and_its_own_statistics_go_on(workspace, toolbox, algorithm):
    stats = tools.Statistics(lambda tree: (parse(str(tree), "call"), tree.fitness.values[0]))
    stats.register("all", list)
    _, log = algorithm(
        toolbox.population(n=40),
        toolbox,
        cxpb=0.6,
        mutpb=0.3,
        ngen=6,
        stats=record_deap("d", stats),
        verbose=False,
    )
    wait_for(lambda: workspace.run("d").is_finished())
    assert stored(workspace, "d") == log.select("all")
    assert open_run("d").table()["best_fitness"] == [
        max(f for _, f in generation) for generation in log.select("all")
    ]


@pytest.mark.processes
def test_a_recording_is_visible_while_it_runs_and_ends_as_its_import_would(
    workspace, toolbox, cli, file
):
    lines = []
    with record_deap("live", positions=15) as recording:
        for generation in range(3):
            population = [
                Individual(gp.genHalfAndHalf(PRIMITIVES, 1, 1 + 2 * generation)) for _ in range(50)
            ]
            recording.compile(population)
            lines += [f"{generation}\t{tree}" for tree in population]
            wait_for(lambda generation=generation: generation in open_run("live").generations)
            assert Queue(workspace).status(workspace.run("live")).state == "recording"
    recording.close().wait()
    cli("import", file("\n".join(lines)), "--name=imported", "--positions=15", "--workers=1")
    assert workspace.run("live").results() == workspace.run("imported").results()


def test_a_recording_never_stops_the_users_run_or_replaces_another(workspace, toolbox, caplog):
    population = toolbox.population(n=5)
    first, second = record_deap("twice"), record_deap("twice")
    for recording in (first, second):
        recording.compile(population)
    Queue(workspace).delete(workspace.run("twice"))
    for recording in (first, second):
        recording.compile(population)
    assert "recording stopped at generation 1" in caplog.text
    assert second.close().wait().generations == [0, 1]
    assert [run.name for run in workspace.runs()] == ["twice-2"]


def test_gplearn_is_recorded_whole_and_unchanged(workspace, capsys):
    x = np.random.default_rng(0).normal(size=(30, 2))
    y = x[:, 0] ** 2 - x[:, 1]
    make = partial(
        SymbolicRegressor,
        population_size=40,
        feature_names=["sepal length (cm)", "b"],
        random_state=1,
    )
    with record_gplearn("g", estimator := make(generations=4), positions=7):
        estimator.fit(x, y)
    assert (estimator.get_params(), capsys.readouterr().out) == (
        make(generations=4).get_params(),
        "",
    )
    for number, generation in enumerate(stored(workspace, "g")):
        expected = make(generations=number + 1).fit(x, y)._programs[-1]
        rounded = [
            [(f"{float(n):.3f}" if re.match(r"-?\d", n) else n, a) for n, a in found]
            for found, _ in generation
        ]
        assert rounded == [parse(str(program), "call") for program in expected]
        assert [fitness for _, fitness in generation] == [
            program.raw_fitness_ for program in expected
        ]
    assert open_run("g").wait().generations == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "lacking", [(), ("population", "select", "mate", "mutate")], ids=["own", "ECJ's"]
)
def test_gp_runs_on_a_users_primitives_and_toolbox(workspace, toolbox, lacking):
    for name in lacking:
        toolbox.unregister(name)
    settings = {
        "population": 60,
        "generations": 6,
        "crossover": 0.6,
        "mutation": 0.3,
        "elites": 1,
        "positions": 7,
    }
    summary = run_deap("own", PRIMITIVES, toolbox, better="higher", **settings).table()
    assert summary["best_fitness"] == sorted(summary["best_fitness"])
    assert summary["median_fitness"][-1] > summary["median_fitness"][0]
    for program, fitness in stored(workspace, "own")[-1]:
        nodes = [PRIMITIVES.mapping[n] if a else gp.Terminal(n, True, object) for n, a in program]
        assert toolbox.evaluate(gp.PrimitiveTree(nodes)) == (fitness,)


def test_only_the_settings_that_applied_are_stored_and_what_is_unused_is_named(toolbox, caplog):
    run = run_deap("own", PRIMITIVES, toolbox, population=20, generations=1)
    assert run.settings["population"] == 20
    assert not {"problem", "tournament", "mutation_depth"} & set(run.settings)
    assert "mutate is not used" in caplog.text
    with record_deap("closed") as recording:
        pass
    recording.compile(toolbox.population(n=2))
    assert "'closed' is closed" in caplog.text
    with pytest.raises(GpgmError, match="not a Toolbox"):
        record_deap("wrong", toolbox)


def test_mistakes_are_named(toolbox):
    with pytest.raises(GpgmError, match="no setting called 'position'"):
        record_deap("r", position=3)
    with pytest.raises(GpgmError, match="PrimitiveTree"):
        record_deap("r").compile([[0, 1]])
    with pytest.raises(GpgmError, match="needs evaluate"):
        run_deap("r", PRIMITIVES, base.Toolbox())


@pytest.mark.long
def test_the_recipes_in_the_docs_work_and_a_killed_program_loses_nothing(workspace, tmp_path, cli):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/recording.md").read_text(encoding="utf-8"), re.S
    )
    blocks = [block for block in blocks if "gpgm_core" in block or "deap" in block]
    killed = "import os\nlast = record_deap('killed')\nlast.compile(population)\nos._exit(0)"
    (tmp_path / "recipes.py").write_text("\n".join([*blocks, killed]), encoding="utf-8")
    subprocess.run([sys.executable, tmp_path / "recipes.py"], check=True, cwd=tmp_path)
    assert "is finished" in cli("resume", "killed")
    assert {run.name: len(run.generations) for run in workspace.runs()} == {
        "my-deap": 6,
        "my-sizes": 6,
        "my-toolbox": 6,
        "my-drift": 6,
        "my-gplearn": 5,
        "killed": 1,
    }
