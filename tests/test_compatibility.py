"""What users' programs and stored work rely on. All of it may be added to, and never changed.

format-1/ is a workspace with every kind of file, format-1.zip a packed study, and public.json the
facts that hold of them and of the public names. ``python -m tests.test_compatibility`` adds the
facts that are new.
"""

import inspect
import json
import operator
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import gpgm_core
from app import gpgm
from callbacks.shell import PAGES
from gpgm_core import GpgmError, settings
from gpgm_core.evolution.problems import PROBLEMS
from gpgm_core.exports.catalogue import CATALOGUES
from gpgm_core.exports.content import numbers
from gpgm_core.jobs.queue import Queue
from gpgm_core.measures import MEASURES
from gpgm_core.viewing.view import View
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

from . import naive
from .support import SMALL, finished_run
from .test_recording import PRIMITIVES, Individual

pytestmark = pytest.mark.filterwarnings("ignore:No further numbers")

HERE = Path(__file__).parent
PINNED = json.loads((HERE / "public.json").read_bytes())
# A fact may change only in the direction that breaks nothing. Any not listed must stay equal.
KEPT = {
    "choices": lambda now, then: set(now) >= set(then),
    "required": lambda now, then: set(now) <= set(then),
    "positional": lambda now, then: now[: len(then)] == then,
    "defaults": lambda now, then: then.items() <= now.items(),
    **dict.fromkeys(("ge", "gt"), operator.le),
    **dict.fromkeys(("le", "lt"), operator.ge),
}
EVERY_EXPORT = {"bred": {"position": 1, "edge": "1,2", "given": "1=+"}, "study": {}, "trees": {}}
STORED = {
    "Run": ["summary", "edges", "programs"],
    "Study": ["summary"],
    "Sampling": ["diagnostics", "feature-use"],
}


def callable_facts(thing):
    listed = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
    named = [each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return {
        "positional": [each.name for each in named if each.kind != each.KEYWORD_ONLY],
        "required": [each.name for each in named if each.default is each.empty],
        "defaults": {
            each.name: repr(each.default) for each in named if each.default is not each.empty
        },
        "choices": [str(each.kind) for each in listed if each not in named],
    }


def python_facts():
    yield "__version__", {"type": type(gpgm_core.__version__).__name__}
    for name in gpgm_core.__all__:
        thing = getattr(gpgm_core, name)
        made_by_users = inspect.isfunction(thing) or name in (
            "BayesianTreeClassifier",
            "BayesianTreeRegressor",
            "Network",
            "Posterior",
        )
        yield name, callable_facts(thing) if made_by_users else {}
        for kind in reversed(getattr(thing, "__mro__", ())):
            for key, value in vars(kind).items() if kind.__module__.startswith("gpgm_core") else ():
                if key[0] != "_" and not key.endswith("_request"):
                    yield (
                        f"{name}.{key}",
                        callable_facts(value) if inspect.isfunction(value) else {"attribute": True},
                    )


def command_facts():
    for name, command in gpgm.commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        flags = [each for each in command.params if each not in arguments]
        facts = {
            "positional": [[each.name, each.nargs] for each in arguments],
            "required": [each.opts[0] for each in command.params if each.required],
            "choices": [
                flag + "=" * (not each.is_flag)
                for each in flags
                for flag in each.opts + each.secondary_opts
            ],
        }
        yield f"gpgm {name}", facts
    for kind, catalogue in CATALOGUES.items():
        yield from (
            (f"export {kind} {what}", {"choices": entry.formats})
            for what, entry in catalogue.items()
        )
    yield "pages", {"choices": list(PAGES)}


def setting_facts():
    for group in (settings.Evolution, *settings.Settings.__subclasses__()):
        for key, field in group.model_fields.items():
            limits = {
                end: getattr(rule, end)
                for rule in field.metadata
                for end in KEPT
                if hasattr(rule, end)
            }
            choices = (
                {"choices": get_args(field.annotation)}
                if get_origin(field.annotation) is Literal
                else {}
            )
            yield f"setting {group.__name__} {key}", {"default": field.default, **limits, **choices}
    yield from ((f"treatment {name}", rates) for name, rates in settings.TREATMENTS.items())
    for name, make in PROBLEMS.items():
        problem = make()
        sums = [round(column.sum(), 6) for column in (*problem.variables.values(), problem.target)]
        yield (
            f"problem {name}",
            {
                "symbols": [problem.functions, problem.constants, list(problem.variables)],
                "sums": sums,
            },
        )


def public():
    return json.loads(json.dumps(dict([*python_facts(), *command_facts(), *setting_facts()])))


def held(workspace, name):
    """Some numbers that each stored file decides and, for three things, every export's columns.

    What an unfinished one goes on to draw may change with NumPy's generators, so only its length
    counts.
    """
    stored = workspace.named(name)
    Queue(workspace).execute(stored, 1, lambda _: None)
    stored, kind = stored.now(), type(stored).__name__
    found = {"progress": list(stored.progress()), "finished": stored.is_finished()}
    if name.startswith("unfinished"):
        return found
    for what in STORED[kind] + ["predictions"] * (name == "trees"):
        for column, values in numbers(stored, what, View()).items():
            found[f"{what} {column}"] = " ".join(
                str(round(x, 6) if isinstance(x, float) else x) for x in values[-2:]
            )
    if isinstance(stored, Run):
        for measure in ("bounds", "stability", "held-out"):
            record = stored.record(MEASURES[measure], stored.generations[-1])
            found[measure] = record and record.model_dump()
        found["data"] = {
            column: values.tolist() for column, values in (stored.data() or {}).items()
        }
    if name in EVERY_EXPORT:
        view, catalogue = View.of(**EVERY_EXPORT[name]), CATALOGUES[kind.lower()]
        tables = [what for what, entry in catalogue.items() if "csv" in entry.formats]
        for what in tables:
            with suppress(GpgmError):  # These runs lack genealogy. A pinned table must not fail.
                found[f"{what} choices"] = list(numbers(stored, what, view))
    return found


def broken(now, then):
    return [
        key
        for key in then
        if key not in now or not KEPT.get(key.split()[-1], operator.eq)(now[key], then[key])
    ]


def test_nothing_public_has_gone_or_changed_and_all_of_it_is_pinned():
    now = public()
    assert set(now) == set(PINNED["names"])
    assert not {
        name: keys for name, facts in PINNED["names"].items() if (keys := broken(now[name], facts))
    }


@pytest.mark.parametrize("name", PINNED["format-1"])
def test_a_workspace_of_format_1_opens_whole(workspace, name):
    shutil.copytree(HERE / "format-1", workspace.root)
    assert workspace.scan()[1] == []
    assert not broken(held(workspace, name), PINNED["format-1"][name])


def test_a_packed_study_of_format_1_opens_whole(cli, workspace):
    cli("unpack", HERE / "format-1.zip")
    assert not broken(held(workspace, "study"), PINNED["format-1"]["study"])


def test_a_packed_drift_run_keeps_what_its_twins_showed(cli, workspace, monkeypatch):
    monkeypatch.setattr("gpgm_core.workspace.measuring.Inputs", None)  # nothing may be computed
    cli("unpack", HERE / "format-1-twins.zip")
    run = gpgm_core.open_run("drifting")
    summary = run.table("summary")
    assert run.settings["drift"]
    assert summary["undecided"] == [0, 0, 2, 6]
    assert summary["distinct_fitness"] == [149, 111, 90, 70]
    assert summary["inert"][0] == pytest.approx(0.0606831)
    assert run.table("twins")["z"] == [-1.18, -1.78, -0.28, 0.69, 2.29, -0.68]


def test_a_packed_import_keeps_its_genealogy_and_kept_column(cli, workspace):
    cli("unpack", HERE / "format-1-births.zip")
    run = gpgm_core.open_run("family")
    descent = run.table("descent")
    assert list(descent)[:3] == ["generation", "fitness", "program"]
    assert descent["program"] == ["(+ x y)", "(+ x (* x y))", "(+ (* x x) (* x y))"]
    assert descent["id"] == ["a", "d", "g"]
    assert descent["operator"][1:] == ["crossover", "mutation"]
    founders = run.table("founders")
    assert list(founders)[:3] == ["generation", "founder", "share"]
    assert founders["founder"][-1:] == ["a"]
    assert run.table("summary")["best_test"] == [4.5, 2.5, 1.5]


def test_what_signatures_do_not_show_is_there(workspace):
    finished_run(workspace)
    changes = {"max_parents": 1, "positions": 3, "best": 0.5, "seed": 1, "better": "higher"}
    run = gpgm_core.open_run("small").analyse("b", **changes)
    assert run.settings.items() >= (changes | {"bands": 0}).items()
    assert gpgm_core.open_run("small").settings.items() >= SMALL.items()
    fitted = gpgm_core.BayesianTreeClassifier(iterations=20).fit([[0], [1]], [0, 1])
    assert {"r_hat_", "effective_size_", "root_agreement_", "warnings_", "classes_"} <= set(
        vars(fitted)
    )


def test_a_recording_takes_the_settings_that_its_signature_does_not_show(workspace):
    texts = ["add(x, x)"] * 20 + ["add(1, 1)"] * 20 + ["add(add(x, 1), 1)"] * 5
    population = [Individual.from_string(text, PRIMITIVES) for text in texts]
    with gpgm_core.record_deap("r", positions=3, score="bic", seed=1) as recording:
        assert recording.fields == []
        recording.compile(population)
    run = gpgm_core.open_run("r").wait()
    assert run.settings.items() >= {"positions": 3, "score": "bic", "seed": 1}.items()
    assert workspace.run("r").manifest.recipe.learning_seed == 1

    # The programs occupy five positions, of which these three are the most occupied.
    columns = {
        1: ["add"] * 45,
        2: ["x"] * 20 + ["1"] * 20 + ["add"] * 5,
        3: ["x"] * 20 + ["1"] * 25,
    }
    assert {position: sorted(labels) for position, labels in run.aligned().items()} == {
        position: sorted(labels) for position, labels in columns.items()
    }
    best_bic = naive.best_score(columns, run.states, score="bic")
    assert run.network().score == pytest.approx(best_bic)
    assert best_bic != pytest.approx(naive.best_score(columns, run.states))


def pin():
    def extended(pinned, now):
        assert not [name for name, facts in pinned.items() if broken(now[name], facts)]
        return ",\n".join(
            f"  {json.dumps(name)}: {json.dumps(facts)}" for name, facts in now.items()
        )

    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(shutil.copytree(HERE / "format-1", Path(folder, "copy")))
        stored = {each.name: held(workspace, each.name) for each in workspace.everything()}
    names, contents = extended(PINNED["names"], public()), extended(PINNED["format-1"], stored)
    (HERE / "public.json").write_text(
        f'{{"names": {{\n{names}\n}}, "format-1": {{\n{contents}\n}}}}\n'
    )


if __name__ == "__main__":
    pin()
