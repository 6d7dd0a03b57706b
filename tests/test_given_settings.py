"""A setting that is given takes effect, or else is refused or warned of."""

from typing import Literal, get_args, get_origin

import pytest
from click.testing import CliRunner

from callbacks import downloads, form_fields, forms
from gpgm_core import open_run
from gpgm_core.cli import gpgm, running, sampling, studying
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import TREES
from gpgm_core.exports.catalogue import CATALOGUES
from gpgm_core.exports.content import numbers
from gpgm_core.exports.used_options import USES, used_options, warn_of_unused_options
from gpgm_core.figures.curves import CURVES
from gpgm_core.figures.study_curves import STUDY_CURVES
from gpgm_core.settings import Chains, Reading, TreePrior, keys
from gpgm_core.viewing.view import View

from .support import SMALL, finished, finished_run, finished_study, flags, new_run

PROGRAMS = (
    "generation,fitness,program,id,parent1,parent2,operator,age\n"
    "0,1,(+ x y),1,,,,0\n0,2,x,2,,,,0\n1,1,(+ x x),3,1,2,mate,1\n1,3,y,4,2,,mutate,1\n"
)
LEAKY = "x,leak,y\n" + "".join(f"{2 * n},{n % 3},{n % 3}\n" for n in range(12))

# For each setting that has no list of choices, a value that is not its default.
OTHER = {
    **dict.fromkeys(["seed", "elites", "tournament", "max_parents", "bins", "bands", "runs"], 2),
    **dict.fromkeys(["max_depth", "init_min_depth", "init_max_depth", "mutation_depth"], 2),
    **dict.fromkeys(["duplicate_retries", "max_constants", "fitness_classes", "min_leaf"], 2),
    **dict.fromkeys(["chain", "chains", "windows", "temperatures", "generations"], 2),
    **dict.fromkeys(["population", "positions", "max_symbols", "iterations", "kept"], 30),
    **dict.fromkeys(["crossover", "mutation", "sampling", "grow_chance", "function_chance"], 0.1),
    **dict.fromkeys(["best", "worst", "sample_size", "alpha", "beta", "burn_in"], 0.4),
    **dict.fromkeys(["run", "tree", "subpopulation", "generation_column"], 1),
    "fitness_column": 2,
    "program_column": 3,
    "run_column": "none",
    **dict.fromkeys(["id_column", "parent_column"], "none"),
    **dict.fromkeys(["second_parent_column", "operator_column"], "none"),
    "keep": "age",
    "encoding": "utf-16",
    "line_pattern": r"(?P<program>\(.*\))",
    "functions": "+,*",
    "constants": "2",
    "target": "leak",
    "ignore": "leak",
    "categorical": "x",
}
# These say where and how to work, or what to work on, rather than what the result is.
NOT_SETTINGS = {"name", "workers", "workspace", "out", "scheduler", "estimate", "both"}
NOT_SETTINGS |= {"data", "sweep", "group"}
# For a word in a command, the flag that then only confirms what would happen anyway.
CONFIRMING = {
    "small": "--better=lower",
    "leaky.csv": "--decimal=point",
    "--regression": "--expressions",
    "--problem=pagie-2d": "--expressions",
}
OTHER_VIEW = {
    "generation": 1,
    "edges": "informative",
    "hide": "parent",
    "min_strength": 0.2,
    "beyond_shape": True,
    "hide_inert": True,
    "control": "small",
    "stability": True,
    "resamples": 2,
    "given": "1=+",
    "arrows": "all",
    "labels": "numbers",
    "changes": True,
    "zoom": "0,0.5,0,0.5",
    "position": 2,
    "edge": "1,2",
    "program": "1,1",
    "combine": "parent,sibling",
    "versus": "small",
    "versus_generation": 2,
    "generations": "1,2",
    "treatment": "mutation",
    "average": "median",
    "singles": True,
    "align": "best-fitness",
    "measure": "fitness",
    "target": 0.3,
    "baseline": "mutation",
    "rows": 3,
    "columns": "generation",
    "min_share": 0.9,
    "scale": "linear",
    "title": "Title",
    "speed": 2,
    "width": 500,
    "height": 500,
    "font_size": 7,
    "x_label": "Step",
    "y_label": "MSE",
    "x_range": "1,2",
    "y_range": "1,2",
    "block": "(* x y)",
    "commutative": "none",
    "pool_constants": True,
    "notation": "infix",
    "column": "age",
}


@pytest.fixture
def created(monkeypatch):
    """Keep commands from computing, and list what they create instead."""
    jobs = []
    for module in (running, sampling, studying):
        monkeypatch.setattr(module, "finish", lambda _store, job, *_: jobs.append(job))
    return jobs


def short_sampling(workspace, name):
    return create_sampling(workspace, name, None, {"iterations": 20, "chains": 2})


def other_flag(option):
    if option.is_flag:
        return option.opts[0]
    choices = getattr(option.type, "choices", None)
    if option.name == "better":
        return "--better=lower"
    if option.name == "target_kind":
        return "--target-kind=number"
    value = choices[1] if choices else OTHER[option.name]
    return f"{option.opts[0]}={value}"


@pytest.mark.parametrize(
    "command",
    [
        ["run", *flags(SMALL)],
        ["study", "--treatment=crossover", "--runs=1", *flags(SMALL)],
        ["import", "programs.csv"],
        ["analyse", "small"],
        ["analyse", "trees"],
        ["mcmc", "wine"],
        ["mcmc", "leaky.csv"],
        ["mcmc", "leaky.csv", "--regression"],
        ["mcmc", "--problem=pagie-2d"],
    ],
    ids=lambda command: " ".join(command[:3]),
)
def test_every_flag_changes_what_is_created_or_is_answered(command, workspace, file, created, cli):
    file(PROGRAMS, "programs.csv")
    file(LEAKY, "leaky.csv")
    if "small" in command:
        finished_run(workspace)
    if "trees" in command:
        finished(workspace, short_sampling, "trees")
    cli(*command)
    usual = created[-1].manifest.model_dump(exclude={"name", "created"})
    confirming = {CONFIRMING[word] for word in command if word in CONFIRMING}

    for option in gpgm.commands[command[0]].params:
        if option.param_type_name == "argument" or option.name in NOT_SETTINGS:
            continue
        flag = other_flag(option)
        result = CliRunner().invoke(gpgm, [*command, flag], catch_exceptions=False)
        is_answered = result.exit_code or "has no effect" in result.output
        if is_answered or flag in confirming:
            continue
        job = created[-1]
        assert job.manifest.model_dump(exclude={"name", "created"}) != usual, flag
        if job.folder != created[0].folder:
            workspace.delete(job)


def test_expressions_leave_out_an_ignored_column(cli, file, created):
    cli("mcmc", file(LEAKY, "leaky.csv"), "--regression", "--ignore=leak")
    assert list(created[0].data()) == ["x", "y"]
    assert "cannot be left out" in cli("mcmc", "leaky.csv", "--regression", "--ignore=y")


def test_wine_takes_columns_to_leave_out_and_labels(cli, created):
    cli("mcmc", "wine", "--ignore=Proline,hue", "--categorical=magnesium")
    features = {each.name: each.is_categorical for each in created[0].sampler.subject.features}
    assert len(features) == 11
    assert not {"proline", "hue"} & set(features)
    assert [name for name in features if features[name]] == ["magnesium"]
    assert "no column 'leak'" in cli("mcmc", "wine", "--ignore=leak")


@pytest.mark.parametrize("key", ["run", "tree", "subpopulation"])
def test_a_choice_that_the_file_lacks_is_not_listed_as_applied(cli, file, created, key):
    path = file(PROGRAMS, "programs.csv")
    for command in ("inspect", "import"):
        assert f"{key!r} has no effect" in cli(command, path, f"--{key}=1")
    assert created[0].manifest.recipe.source.reading == Reading()


def test_a_run_that_the_file_has_is_applied(cli, file, created):
    path = file("run,generation,fitness,program\n1,0,1,(+ x y)\n2,0,2,(- x y)\n", "runs.csv")
    assert "no effect" not in cli("import", path, "--run=2")
    assert created[0].manifest.recipe.source.reading.run == "2"
    assert created[0].population(0).fitness.tolist() == [2]


def test_analysing_again_can_count_clones_again(cli, workspace, created):
    finished_run(workspace)
    cli("analyse", "small", "--distinct", "--name=once")
    cli("analyse", "once", "--max-parents=1")
    cli("analyse", "once", "--no-distinct")
    assert [run.manifest.recipe.focus.distinct for run in created] == [True, True, False]


def test_naming_a_group_again_extends_it(cli, workspace, created):
    first, second, third = (new_run(workspace, f"r{seed}", seed=seed) for seed in range(3))
    assert "'runs' has no effect" in cli("study", "--name=s", "--group=a=r0,r1", "--runs=3")
    cli("study", "--name=s", "--group=a=r2,r1")
    assert workspace.study("s").manifest.groups == {"a": (first.id, second.id, third.id)}


def test_a_swept_setting_is_not_also_given(cli):
    printed = cli("study", "--estimate", "--tournament=3", "--sweep=tournament=2,7")
    assert "'tournament' has no effect" in printed


def shown(keys):
    """What a form's fields hold before they are touched."""
    labels = forms.fields("any", keys).children
    controls = [label.children[1] for label in labels]
    return forms.values_of([{"id": each.id, "value": each.value} for each in controls])


def other_text(key):
    field = form_fields.FIELDS[key]
    if field.annotation is bool:
        return "yes"
    if get_origin(field.annotation) is Literal:
        return get_args(field.annotation)[1]
    return str(OTHER[key])


def test_forms_pass_on_exactly_the_fields_that_were_changed():
    untouched = shown(form_fields.FIELDS)
    assert forms.changed(untouched) == {}
    for key in untouched:
        typed = {key: other_text(key)}
        assert forms.changed(untouched | typed) == typed


def test_forms_refuse_a_setting_that_would_have_no_effect(workspace):
    plain = forms.changed(shown(keys(Chains, TreePrior)) | {"plain": "yes", "temperatures": "2"})
    with pytest.raises(GpgmError, match="'temperatures' has no effect"):
        create_sampling(workspace, None, None, plain, forms.refuse)
    assert not workspace.everything()


def test_an_export_warns_of_an_option_that_it_does_not_use(cli, workspace, recwarn):
    finished_run(workspace)
    run = open_run("small")
    run.table("programs", generation=1)
    run.figure("fitness", scale="linear", width=400)
    assert not [each for each in recwarn if "no effect" in str(each.message)]
    with pytest.warns(
        UserWarning, match=r"'generations' has no effect.*uses .*generation,"
    ) as told:
        run.table("programs", generations=[1, 2])
    assert told[0].filename == __file__
    with pytest.warns(UserWarning, match="'speed' has no effect"):
        run.figure("network", speed=2)
    with pytest.warns(UserWarning, match="'hide' has no effect"):
        run.export("network", "whole.dot", hide="parent")
    printed = cli("export", "small", "summary", "--out=a.csv", "--generation=1", "--hide=parent")
    assert printed.count("has no effect") == 1


@pytest.mark.parametrize(
    ("what", "extension", "options", "idle"),
    [
        ("program", "svg", {"notation": "infix", "block": "x"}, ["notation"]),
        ("program", "txt", {"notation": "infix", "block": "x"}, ["block"]),
        ("program", "tex", {"notation": "infix", "program": "0,1"}, ["notation"]),
        ("program", "csv", {"pool_constants": True}, ["pool-constants"]),
        ("programs", "csv", {"pool_constants": True}, ["pool-constants"]),
        ("blocks", "csv", {"pool_constants": True}, []),
        ("front", "png", {"notation": "infix"}, ["notation"]),
        ("front", "csv", {"notation": "infix"}, []),
        ("descent", "pdf", {"notation": "infix"}, ["notation"]),
        ("descent", "figure", {"notation": "infix"}, []),
    ],
)
def test_the_options_in_use_depend_on_the_format(workspace, what, extension, options, idle):
    told = []
    run = finished_run(workspace)
    warn_of_unused_options(run, what, extension, View.of(**options), told.append)
    assert [message.split("'")[1] for message in told] == idle


def test_downloads_of_different_kept_columns_have_different_names(workspace):
    run = finished_run(workspace)
    view = View.of(column="test error/2")
    assert downloads._file_name(run, "kept", "csv", view) == "small-kept-test_error%2F2.csv"
    assert downloads._file_name(run, "fitness", "csv", view) == "small-fitness.csv"


def test_an_option_that_another_overrules_is_warned_of(workspace):
    run = finished_run(workspace)
    told = []
    for generations in ("1", "1,2"):
        view = View.of(title="Mine", generations=generations, edge="1,2", position=1)
        warn_of_unused_options(run, "strip", "svg", view, told.append)
    assert [message.split("'")[1] for message in told] == ["position", "title", "position"]


def test_learning_warns_of_what_its_score_and_search_do_not_use(cli, file):
    command = ["learn", file(LEAKY, "leaky.csv"), "--out=a.json", "--sample-size=2", "--seed=1"]
    assert "no effect" not in cli(*command)
    assert cli(*command, "--score=bic", "--search=k2-depth-first").count("no effect") == 2


def test_every_export_says_which_options_it_uses():
    assert set(OTHER_VIEW) == set(View.model_fields)
    assert set(USES["run"]) == {*CATALOGUES["run"], *TREES, *CURVES}
    assert set(USES["study"]) == {*CATALOGUES["study"], *STUDY_CURVES}
    assert set(USES["sampling"]) == set(CATALOGUES["sampling"])


@pytest.mark.parametrize("make", [finished_run, finished_study])
def test_the_options_that_are_warned_of_leave_the_numbers_alone(workspace, make):
    subject = make(workspace)
    needed = {key: OTHER_VIEW[key] for key in ("position", "edge", "given")}
    for what, entry in CATALOGUES[subject.kind].items():
        if "csv" in entry.formats and not entry.slow:
            used = used_options(subject.kind, what, "csv")
            unused = {key: value for key, value in OTHER_VIEW.items() if key not in used}
            usual = numbers(subject, what, View.of(**needed))
            assert repr(numbers(subject, what, View.of(**needed | unused))) == repr(usual), what
