"""Every flag of every command is walked by a test, or is listed here with the reason why not."""

import json

from click.testing import CliRunner

from app import serve
from gpgm_core.cli import gpgm

from .support import finished, finished_run
from .test_given_settings import LEAKY, OTHER_VIEW, PROGRAMS, other_flag, short_sampling

# test_given_settings walks all the flags of these, which create something.
CREATING = {"run", "study", "import", "analyse", "mcmc"}
HOW_TO_WORK = {
    "workspace": "says where things are stored; learn and inspect store nothing, and hide it",
    "workers": "changes only the speed",
    "out": "says where to write",
    "port": "says where to listen",
    "no_browser": "says whether to open a browser",
}
# The flags that have a check of their own in this file.
CHECKED = {
    "predict": {"decimal", "header", "encoding", "state_counts", "level", "keep"},
    "delete": {"yes"},
    "resume": {"files"},
}
WALKED = {"learn", "inspect"}


def settings_of(command):
    options = [each for each in command.params if each.param_type_name == "option"]
    return [option for option in options if option.name not in HOW_TO_WORK]


def test_no_command_or_flag_is_left_out():
    covered = CHECKED | {"export": set(OTHER_VIEW)}
    for name, command in (gpgm.commands | {"serve": serve}).items():
        if name not in CREATING | WALKED:
            assert {each.name for each in settings_of(command)} == covered.get(name, set()), name


def test_every_flag_of_learn_changes_what_is_written(cli, file):
    states = file(json.dumps({"y": ["0", "1", "2", "3"]}), "states.json")
    special = {"states": f"--states={states}", "certify": "--certify=5"}
    out = file("", "network.json")
    command = ["learn", file(LEAKY, "leaky.csv"), f"--out={out}"]
    cli(*command)
    usual = out.read_text()
    for option in settings_of(gpgm.commands["learn"]):
        flag = special.get(option.name) or other_flag(option)
        result = CliRunner().invoke(gpgm, [*map(str, command), flag], catch_exceptions=False)
        is_answered = result.exit_code or "has no effect" in result.output
        assert is_answered or out.read_text() != usual or option.name == "categorical", flag
        out.write_text(usual)


def test_every_flag_of_inspect_changes_what_is_printed(cli, file):
    path = str(file(PROGRAMS, "programs.csv"))
    usual = cli("inspect", path)
    special = {
        "syntax": "--syntax=infix",
        "program_column": "--program-column=2",
        "fitness_column": "--fitness-column=1",
        "generation_column": "--generation-column=2",
    }
    # These two act only on a file that gives them something to do.
    needed_rows = {"decimal": '1,"1,500",x\n', "skip_bad_rows": "1,3,(+ x\n"}
    for option in settings_of(gpgm.commands["inspect"]):
        file(PROGRAMS + needed_rows.get(option.name, ""), "programs.csv")
        flag = special.get(option.name) or other_flag(option)
        if option.name in needed_rows:
            flags = ["--decimal=point", "--decimal=comma"] if option.name == "decimal" else [flag]
            outputs = {inspected(path, "--json", each) for each in flags}
            assert len(outputs | {inspected(path, "--json")}) > 1, flag
        else:
            assert inspected(path, flag) != usual, flag


def inspected(*arguments):
    return CliRunner().invoke(gpgm, ["inspect", *arguments], catch_exceptions=False).output


def test_predict_uses_the_decimal_mark(cli, workspace, file):
    sampling = finished(workspace, short_sampling, "trees")
    features = list(sampling.data())[:-1]
    rows = [";".join(features), ";".join("1,5" for _ in features)]
    command = ["predict", "trees", file("\n".join(rows), "new.csv"), "--out=a.csv"]
    cli(*command, "--decimal=comma")
    for flag in ("--decimal=point", "--header=none", "--encoding=utf-16", "--state-counts=yes"):
        cli(*command, flag, fails=True)
    assert "'level' has no effect" in cli(*command, "--decimal=comma", "--level=0.5")
    assert "no column 'id'" in cli(*command, "--decimal=comma", "--keep=id", fails=True)


def test_resume_refuses_a_source_that_it_cannot_use_and_delete_asks(cli, workspace, file):
    finished_run(workspace)
    assert "Leave out --source" in cli("resume", "small", "--source", file(PROGRAMS), fails=True)
    cli("delete", "small", fails=True)
    assert workspace.find("small")
    cli("delete", "small", "--yes")
    assert not workspace.find("small")
