"""Settings that the programs, the toolbox or other settings leave idle are warned of."""

import operator
import warnings

import pytest
from deap import base, gp, tools

from gpgm_core import learn_network, record_deap, run_deap
from gpgm_core.classifier import BayesianTreeClassifier
from gpgm_core.creating.deriving import derive
from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError

from .support import SMALL
from .test_recording import Individual


def idle(function, *arguments, **settings):
    """Call a function, and return the settings that it says have no effect."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        function(*arguments, **settings)
    messages = [str(each.message) for each in caught]
    return sorted(message.split("'")[1] for message in messages if "no effect" in message)


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("program\n(+ x y)\nx\n", {"better": "higher", "bins": 2}, ["better", "bins"]),
        ("program\n(+ x y)\nx\n", {"max_constants": 2}, ["max-constants"]),
        ("fitness,program\n1,(+ x 1)\n2,x\n", {"better": "higher", "bins": 2}, ["bins"]),
        ("fitness,program\n1,(+ x 1)\n2,(+ x 2)\n", {"bins": 2, "effort": "thorough"}, []),
        ("program\n(+ x 1)\n(+ x 2)\n", {"bins": 2, "max_constants": 1}, ["max-constants"]),
        ("program\n(+ x y)\nx\n", {"search": "ga", "effort": "thorough"}, ["effort"]),
    ],
)
def test_importing_and_analysing_again(workspace, file, text, values, expected):
    rows = text.splitlines()
    numbered = ["generation," + rows[0], *("0," + row for row in rows[1:])]
    path = file("\n".join(numbered), "programs.csv")
    assert idle(create_imported, workspace, "r", [path], values) == expected
    assert idle(derive, workspace, "again", [workspace.run("r")], values) == expected


def test_inspecting_a_file_without_fitness(cli, file):
    path = file("generation,program\n0,(+ x y)\n", "programs.csv")
    assert "no effect" not in cli("inspect", path)
    assert "'better' has no effect" in cli("inspect", path, "--better=higher")


@pytest.mark.parametrize(("constants", "expected"), [("none", ["bins"]), ("random", [])])
def test_bins_need_a_problem_with_constants(workspace, constants, expected):
    values = SMALL | {"constants": constants, "bins": 3}
    assert idle(create_evolved, workspace, None, values) == expected


def test_learning_recording_and_classifying_in_python(workspace):
    table = {"a": [0, 1] * 5, "b": [0, 1] * 5}
    given = {"seed": 1, "effort": "thorough", "sample_size": 2}
    assert idle(learn_network, table, **given) == []
    unused = idle(learn_network, table, search="k2-depth-first", score="bic", **given)
    assert unused == ["effort", "sample-size", "seed"]
    assert idle(record_deap, "r", search="ga", effort="thorough") == ["effort"]

    rows = [[number] for number in range(20)]
    classes = [0] * 10 + [1] * 10
    classifier = BayesianTreeClassifier(plain=True, iterations=20, chains=2)
    assert idle(classifier.fit, rows, classes) == []
    classifier.set_params(temperatures=2)
    assert idle(classifier.fit, rows, classes) == ["temperatures"]


def test_a_toolbox_overrules_settings(workspace, monkeypatch):
    monkeypatch.setattr("gpgm_core.api.StoredRun.wait", lambda run, _timeout: run)
    monkeypatch.setattr("gpgm_core.jobs.queue.Queue.requeue", lambda *_, **__: None)
    primitives = gp.PrimitiveSet("main", 1)
    primitives.addPrimitive(operator.add, 2)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", len)
    small = {"population": 4, "generations": 1}
    given = small | {"better": "lower", "tournament": 2, "init_max_depth": 2}
    assert idle(run_deap, "a", primitives, toolbox, **given) == []

    tree = gp.genFull(primitives, 1, 1)
    toolbox.register("population", tools.initRepeat, list, lambda: Individual(tree))
    toolbox.register("select", tools.selRandom)
    assert idle(run_deap, "b", primitives, toolbox, **small) == []
    unused = idle(run_deap, "c", primitives, toolbox, mutation_depth=2, **given)
    assert unused == ["better", "init-max-depth", "mutation-depth", "tournament"]


def test_a_stored_sampling_that_uses_an_ignored_column_is_explained(workspace):
    create_sampling(workspace, "s", None, {})
    with pytest.raises(GpgmError, match=r"uses the column 'hue'.*another name.*gpgm resume"):
        create_sampling(workspace, "s", None, {"ignore": "Hue"})


def test_breeding_settings_are_idle_without_generations(workspace):
    values = {"population": 10, "generations": 0, "tournament": 3, "max_depth": 3}
    assert idle(create_evolved, workspace, None, values) == ["tournament"]
