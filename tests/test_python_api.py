"""The Python API as a notebook meets it: signatures, help, Python's own values and reprs."""

import inspect
import pickle
import pkgutil
import re
import shutil
import textwrap
import time
import tomllib
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from deap import algorithms, gp
from gplearn.genetic import SymbolicRegressor

import gpgm_core
from gpgm_core import (
    GpgmError,
    StoredRun,
    StoredSampling,
    StoredStudy,
    WaitTimeoutError,
    learn_network,
    list_studies,
    open_run,
    open_sampling,
    open_study,
    record_deap,
    run_deap,
)
from gpgm_core.analysis import queries
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.exports.used_options import USES
from gpgm_core.jobs.queue import Queue
from gpgm_core.viewing.view import View

from .support import (
    ENDLESS,
    ROOT,
    SMALL,
    awkward_run,
    finished_run,
    finished_study,
    new_run,
    new_study,
    read_csv,
    wait_for,
)
from .test_recording import PRIMITIVES, Individual, toolbox  # noqa: F401 (a fixture)


def public_functions():
    for name in gpgm_core.__all__:
        thing = getattr(gpgm_core, name)
        if inspect.isfunction(thing):
            yield name, thing
        elif inspect.isclass(thing):
            for key, method in inspect.getmembers(thing, inspect.isfunction):
                if not key.startswith("_") and method.__module__.startswith("gpgm_core"):
                    yield f"{name}.{key}", method


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each for each in parameters if each.kind == each.KEYWORD_ONLY}


def shown_text(thing):
    """The text of a notebook's table, which must be well formed and hold no other markup."""
    root = ElementTree.fromstring(f"<div>{thing._repr_html_()}</div>")
    assert {element.tag for element in root.iter()} <= {"div", "table", "tr", "th", "td", "p"}
    return " ".join(root.itertext())


@pytest.fixture
def sampling(workspace, file):
    rows = "".join(f"{n / 20},{'ab'[n >= 20]}\n" for n in range(40))
    made = create_sampling(workspace, "trees", file("x,y\n" + rows, "t.csv"), {"iterations": 200})
    Queue(workspace).execute(made, 1, lambda _: None)
    return open_sampling("trees")


@pytest.fixture
def gapped(cli, file):
    """Generations 0, 5 and 10, with symbols that look like parts of a query."""
    symbols = ['"a,3=b"', '"=="', '"c,d"', "x"]
    lines = ["generation\tfitness\tprogram"]
    for generation in (0, 5, 10):
        for index in range(40):
            first = symbols[index % 4]
            second = "x" if index % 4 < 2 else "y"
            fitness = abs(generation - 5) + index % 4
            lines.append(f"{generation}\t{fitness}\t(mul {first} {second})")
    cli("import", file("\n".join(lines), "run.tsv"), "--name=gapped", "--fitness-classes=2")
    return open_run("gapped")


def test_every_function_with_open_keywords_shows_and_describes_them():
    checked = []
    for name, function in public_functions():
        if {"view", "settings"} & set(inspect.signature(function).parameters):
            checked.append(name)
            assert "Keyword Args:" in function.__doc__, name
            for key, parameter in keywords(function).items():
                assert parameter.annotation is not parameter.empty
                assert key in function.__doc__, (name, key)
    assert len(checked) >= 18
    assert keywords(learn_network)["max_parents"].default == 3
    assert "max_parents (int, default 3): " in learn_network.__doc__
    assert keywords(gpgm_core.record_gplearn)["positions"].default == 63


def test_each_kind_shows_only_the_options_that_it_can_use():
    of_run = set(keywords(StoredRun.export))
    of_study = set(keywords(StoredStudy.export))
    of_sampling = set(keywords(StoredSampling.export))
    assert of_run | of_study | of_sampling == set(View.model_fields)
    assert "given" in of_run - of_study
    assert "treatment" in of_study - of_run
    assert "generation" not in of_sampling
    assert "width" not in keywords(StoredRun.table)
    assert "speed" not in keywords(StoredRun.figure)
    assert {"population", "drift", "positions"} <= set(keywords(run_deap))
    assert not {"problem", "sampling"} & set(keywords(run_deap))


def test_help_lists_exactly_the_figures_that_there_are(workspace, sampling):
    finished_run(workspace)
    finished_study(workspace)
    for stored in (open_run("small"), open_study("study")):
        with pytest.raises(GpgmError) as refusal:
            stored.figure("nothing")
        choices = str(refusal.value).split("Choose from ")[1].rstrip(".").split(", ")
        section = stored.figure.__doc__.split("Choices of what:")[1].split("\n\n")[0]
        assert set(re.findall(r"^    ([\w-]+):", section, re.M)) == set(choices)
    assert all(f"{what}:" in sampling.export.__doc__ for what in USES["sampling"])


def test_a_keyword_that_is_given_is_told_from_its_default(workspace):
    finished_run(workspace)
    run = open_run("small")
    with warnings.catch_warnings(action="error"):
        run.table("summary")
    with pytest.warns(UserWarning, match="'min-strength' has no effect") as told:
        run.table("summary", min_strength=0)
    assert told[0].filename == __file__
    for call in (run.table, run.figure, run.analyse):
        with pytest.raises(GpgmError, match="no setting called 'colour'"):
            call(colour=1)


def test_the_examples_in_the_docstrings_run(workspace, sampling, toolbox, cli):  # noqa: F811
    finished_study(workspace)
    finished_run(workspace)
    rows = np.arange(20.0).reshape(10, 2)
    examples = set()
    for _, function in public_functions():
        examples.update(re.findall(r"Example:\n((?: +.*\n?)+)", inspect.getdoc(function) or ""))
    assert len(examples) >= 20
    for example in sorted(examples):
        names = {name: getattr(gpgm_core, name) for name in gpgm_core.__all__}
        names |= {"run": open_run("small"), "study": open_study("study"), "sampling": sampling}
        names |= {"algorithms": algorithms, "toolbox": toolbox, "primitives": PRIMITIVES}
        names |= {"population": toolbox.population(n=20), "X": rows, "y": rows[:, 0]}
        names["estimator"] = SymbolicRegressor(population_size=30, generations=2, random_state=0)
        exec(textwrap.dedent(example), names)


def test_negative_generations_count_over_the_finished_ones(gapped, workspace):
    assert gapped.program(-1).generation == 10
    assert gapped.program(np.int64(-2), np.int32(2)).lisp == gapped.program(5, 2).lisp
    assert gapped.network(-3) == gapped.network(0)
    assert gapped.aligned(-2) == gapped.aligned(5)
    assert gapped.graph(-2).graph == gapped.graph(5).graph
    assert gapped.table("summary", generation=-2)["generation"] == [5]
    for generations in (range(-2, 0), np.array([-2, -1]), [5, np.int8(-1)], "-2,-1"):
        assert gapped.table("strip", generations=generations) == gapped.table(
            "strip", generations="5,10"
        )
    assert gapped.figure("program", program=(-2, 1)) == gapped.figure("program", program="5,1")
    with pytest.raises(GpgmError, match="cannot go back to -4: it has only 3 finished"):
        gapped.network(-4)
    with pytest.raises(GpgmError, match="whole number"):
        gapped.network(1.5)

    workspace.run("gapped").network_path(10).unlink()
    assert gapped.program(-1).generation == 5


def test_the_other_generation_counts_over_the_other_run(gapped, workspace):
    finished_run(workspace)
    counted_back = gapped.figure("rival", versus=open_run("small"), versus_generation=-2)
    assert counted_back == gapped.figure("rival", versus="small", versus_generation=4)


def test_a_run_of_another_workspace_is_not_taken_for_its_namesake(workspace, tmp_path):
    finished_run(workspace)
    elsewhere = shutil.copytree(workspace.root, tmp_path / "elsewhere")
    with pytest.raises(GpgmError, match="in another workspace"):
        open_run("small").figure("fitness", control=open_run("small", elsewhere))


def test_a_study_counts_back_over_generations_or_levels(workspace):
    finished_study(workspace)
    study = open_study("study")
    assert list_studies() == ["study"]
    assert study.table("summary", generation=-2)["generation"] == [4] * 4
    by_fitness = {"align": "median-fitness", "treatment": "crossover"}
    assert study.figure(what="network", generation=-1, **by_fitness) == study.figure(
        "network", generation=40, **by_fitness
    )


def test_no_file_can_give_a_generation_a_negative_number(cli, file):
    table = "generation,program\n-1,(+ x y)\n0,(+ x x)\n"
    lines = '{"generation": -1, "program": "(+ x y)"}\n{"generation": 0, "program": "(+ x x)"}\n'
    for path in (file(table, "run.csv"), file(lines, "run.jsonl")):
        assert "0 or more, not '-1'" in cli("import", path, fails=True)


def test_evidence_may_be_a_mapping_whatever_its_symbols_hold(gapped):
    labels = gapped.aligned()
    assert any("a,3=b" in label for label in labels[2])
    for symbol in set(labels[2]):
        answer = gapped.table("query", given={np.int64(2): symbol, 1: "mul"})
        rows = zip(answer["position"], answer["symbol"], answer["after"], strict=True)
        assert (2, symbol, pytest.approx(1)) in list(rows)
        assert answer["individuals"][0] == labels[2].count(symbol)
    assert gapped.table("query", given={"fitness": "best", 3: "x"}) == gapped.table(
        "query", given="fitness=best,3=x"
    )
    assert gapped.figure(given={}) == gapped.figure()
    with pytest.raises(GpgmError, match="A key of given"):
        gapped.table("query", given={"2=x,3": "y"})
    with pytest.raises(GpgmError, match="should be a dictionary"):
        gapped.table("query", given=[2, "x"])


@pytest.mark.parametrize("label", ["a,3=b", r"a,\3=b", "a; fitness =", "\\", ",", "=", "a,3"])
def test_a_term_keeps_any_label(label):
    terms = queries.terms_in(queries.term_of("2", label) + ",4=x")
    assert [queries._label_in(term) for term in terms] == [label, "x"]


def test_the_best_program_is_the_earliest_fittest_of_the_whole_run(gapped):
    best = gapped.best_program()
    assert (best.generation, best.fitness, best.size) == (5, 0, 3)
    assert "a,3=b" in best.lisp
    assert gapped.figure(program=best) == gapped.figure(program=(5, best.number))


def test_another_runs_program_is_not_taken_for_the_one_with_its_number(gapped, workspace):
    finished_run(workspace)
    with pytest.raises(GpgmError, match="only its own programs"):
        gapped.figure(program=open_run("small").program(0, 1))
    with pytest.raises(GpgmError, match="name should be a string"):
        open_run(gapped)


def test_reprs_say_what_a_thing_is_and_keep_users_text_as_text(workspace, sampling):
    stored = awkward_run(workspace)
    finished_study(workspace)
    run = open_run(stored.name)
    assert "3 generations finished" in repr(run)
    assert stored.name in shown_text(run)
    assert f"{len(run.network().edges)} edges" in shown_text(run)
    for number in range(1, 20):
        assert run.program(0, number).infix in shown_text(run.program(0, number))
    assert repr(open_study("study")).endswith("2 treatments by 2 seeds, 4 runs finished>")
    assert "crossover, mutation" in shown_text(open_study("study"))
    assert "800 iterations finished" in shown_text(sampling)

    network = learn_network({"<b>": [0, 1] * 30, "&": [0, 1] * 30})
    assert repr(network) == f"<Network of 1 edge, score {network.score:.2f}: <b> -- &>"
    assert "<b> -- &" in shown_text(network)


def test_reprs_of_unfinished_damaged_and_deleted_things_do_not_raise(workspace):
    stored = new_run(workspace, "waiting")
    new_study(workspace)
    run = open_run("waiting")
    study = open_study("study")
    assert f"0 of {SMALL['generations'] + 1} generations finished" in repr(run)
    assert "0 of 4 runs finished" in shown_text(study)
    assert not (workspace.root / "jobs").exists()

    stored.outline_path.write_text("{")
    assert "unreadable" in shown_text(run)
    shutil.rmtree(workspace.root)
    assert repr(run) == "<StoredRun 'waiting', deleted>"
    assert "deleted" in shown_text(study)
    for call in (run.wait, run.table, run.network):
        with pytest.raises(GpgmError, match="'waiting' has been deleted"):
            call()


def test_a_recording_shows_its_name_and_how_far_it_has_got(workspace):
    finished_run(workspace, "<i>")
    recording = record_deap("<i>")
    assert repr(recording) == "<Recording '<i>', 0 generations recorded, open>"
    recording.compile([Individual(gp.genFull(PRIMITIVES, 1, 1)) for _ in range(5)])
    assert "still being recorded" in repr(open_run(gpgm_core.list_runs()[0]))
    run = recording.close().wait()
    assert run.name != "<i>"
    assert repr(recording) == f"<Recording {run.name!r}, 1 generation recorded, closed>"
    assert run.name in shown_text(recording)


def test_a_wait_that_times_out_leaves_the_job_running(workspace):
    new_run(workspace, "endless", **ENDLESS)
    run = open_run("endless")
    start = time.monotonic()
    with pytest.raises(TimeoutError, match=r"not finished after 0\.3 s") as caught:
        run.wait(timeout=0.3)
    assert 0.3 <= time.monotonic() - start < 10
    assert isinstance(caught.value, GpgmError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    finished_then = len(run.generations)
    wait_for(lambda: len(run.generations) > finished_then)
    for timeout in (-1, float("nan"), "5"):
        with pytest.raises(GpgmError, match="number of seconds"):
            run.wait(timeout)


def test_whatever_waits_takes_a_timeout(workspace, sampling, toolbox, monkeypatch):  # noqa: F811
    finished_run(workspace)
    new_study(workspace)
    run = open_run("small")
    monkeypatch.setattr("gpgm_core.jobs.queue.launch", lambda _: None)  # so nothing gets finished
    assert run.wait(timeout=0) is run
    waits = [
        lambda: open_study("study").wait(timeout=0),
        lambda: run.analyse(max_parents=1, timeout=0),
        lambda: sampling.analyse(windows=2, timeout=0),
        lambda: run_deap("own", PRIMITIVES, toolbox, population=9, generations=1, timeout=0),
    ]
    for wait in waits:
        with pytest.raises(WaitTimeoutError):
            wait()


def test_the_version_has_one_source_and_public_names_can_be_completed(cli):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    source = project["tool"]["setuptools"]["dynamic"]["version"]["attr"]
    assert pkgutil.resolve_name(source) == gpgm_core.__version__
    assert cli("--version").split()[-1] == gpgm_core.__version__
    assert [name for name in dir(gpgm_core) if name[0] != "_"] == sorted(gpgm_core.__all__)


def test_the_command_line_counts_generations_back_too(gapped, cli):
    cli("export", "gapped", "summary", "--generation", "-2", "--out=summary.csv")
    assert [row["generation"] for row in read_csv("summary.csv")] == ["5"]
