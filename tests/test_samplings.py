"""Sampled trees from the command line and from scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from gpgm_core import BayesianTreeClassifier, open_run
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.exports.catalogue import SAMPLING_CATALOGUE
from gpgm_core.jobs.queue import Queue

from .support import last_format, read_csv, texts

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "kind": None,
        "<b>$a$": RNG.random(120).round(2),
        "colour": RNG.choice(["red", "blue", "é"], 120),
    }
)
TABLE["kind"] = np.where(
    TABLE.colour == "é", "=odd", np.where(TABLE["<b>$a$"] > 0.5, "big", "small")
)
NEW = pd.DataFrame({"<b>$a$": [0.1, 0.9, 0.9, -7], "colour": ["red", "blue", "é", "unseen"]})


@pytest.fixture
def table(file):
    return file(TABLE.to_csv(index=False, sep=";", decimal=","), "t.csv")


def test_text_classes_and_categories_are_sampled_predicted_and_drawn(cli, table, file):
    cli("mcmc", table, "--target=kind", "--iterations=3000", "--out=p.json", "--both")
    found = json.loads(Path("p.json").read_bytes())
    assert found["classes"] == ["=odd", "big", "small"]
    assert [found["classes"][at] for at in np.argmax(found["predictive"], axis=1)] == list(
        TABLE.kind
    )
    assert sum(found["n_leaves"].values()) == pytest.approx(1)
    assert max(found["n_leaves"], key=found["n_leaves"].get) == "3"
    assert "such as 'unseen'" in cli(
        "predict",
        "t-branch",
        file(NEW.assign(note="")[["colour", "note", "<b>$a$"]].to_csv(index=False)),
        "--out=new.csv",
    )
    assert [row["prediction"] for row in read_csv("new.csv")] == ["small", "big", "'=odd", "small"]
    assert "no column 'colour'" in cli(
        "predict", "t-branch", file("<b>$a$,b\n1,2"), "--out=new.csv", fails=True
    )
    for what, entry in SAMPLING_CATALOGUE.items():
        for extension in {entry.formats[0], last_format(entry)}:
            cli("export", "t-branch", what, f"--out={what}.{extension}", "--versus=t-sequential")
    assert {"<b>$a$", "= é"} <= set(texts("best-tree.svg"))
    assert {row["sampler"] for row in read_csv("stays.csv")} == {"branch", "sequential"}


@pytest.mark.parametrize(
    "values",
    [{"iterations": 110_000, "plain": True}, {"iterations": 16_000, "problem": "koza-1"}],
    ids=["trees", "expressions"],
)
@pytest.mark.long
def test_workers_and_interruptions_do_not_change_the_chains(workspace, values):
    queue, values = Queue(workspace), values | {"chains": 2}
    whole, broken = (create_sampling(workspace, name, None, values) for name in "ab")
    queue.execute(whole, 2, lambda _: None)
    queue.execute(broken, 1, lambda done: done and queue.cancel(broken))
    assert queue.status(broken).state == "cancelled"
    queue.execute(broken, 1, lambda _: None)
    assert broken.summary() == whole.summary()
    assert whole.summary().trajectories[0] != whole.summary().trajectories[1]


def test_columns_are_listed_and_left_out_and_a_table_too_small_to_split_says_so(cli, file):
    output = cli(
        "mcmc",
        file("id,leaf,c,y\n1,5,2,01\n2,6,3,02\n"),
        "--ignore=ID",
        "--categorical=c",
        "--iterations=20",
        "--out=p.json",
    )
    assert "Numeric: leaf. Categorical: c." in output
    assert "every tree is one leaf" in output
    found = json.loads(Path("p.json").read_bytes())
    assert (found["classes"], found["root"]) == (["01", "02"], {"leaf": 0, "c": 0, "(leaf)": 1})


def test_regression_gives_its_equation_in_the_targets_units(cli, file):
    table = file("x,y\n" + "".join(f"{x},{2 * x * x + 3}\n" for x in range(-9, 9)))
    assert "gives 3 + 2 × (* x x)," in cli(
        "mcmc",
        table,
        "--regression",
        "--functions=*",
        "--constants=none",
        "--iterations=300",
        "--workers=1",
    )


def test_windows_of_a_chain_are_generations(cli, workspace):
    assert "The chains disagree" in cli("mcmc", "wine", "--plain", "--iterations=400", "--name=w")
    cli("analyse", "w", "--chain=2", "--windows=4", "--workers=1")
    run, (stretch,) = open_run("w-chain2"), list(workspace.sampling("w").chains())[1]
    names = workspace.sampling("w").summary().symbols
    assert run.aligned(3)[1] == [names[at] for at in stretch.events[200:300, 2]]
    assert run.table()["best_fitness"] == stretch.log_likelihood.reshape(4, -1).max(axis=1).tolist()
    assert "window 4 (iterations 301 to 400)" in run.figure().layout.title.text


@pytest.mark.parametrize(
    ("content", "flag", "message"),
    [
        ("a,y\n,u\n?,v\n", "", "No row has a value of 'a', so there is nothing to split on"),
        ("a,y\n1,u\n2,NA\n", "", "'y' is missing in 1 of 2 rows, first on line 3"),
        ("a,y\n1,u\n2,v\nabout 3,v\n", "", "line 4: in column 'a', 'about 3' is not a number"),
        ("a,y\n1,u\n2,u\n", "", "Column 'y' has only one class, 'u'"),
        ("a,y\n1,u\n2,v\n", "--target=z", "no column 'z'; it has 'a', 'y'"),
        ("a,y\n1,u\n2,v\n", "--alpha=1", "Alpha should be less than 1"),
        ("a,y\n1,2\n2,v\n", "--target-kind=number", "line 3: in column 'y', 'v' is not a number"),
        ("a,y\n1,2\n2,3\n", "--target-kind=number --categorical=y", "cannot be a number"),
        (
            "a,y\n" + "".join(f"1,{n}\n" for n in range(101)),
            "--target-kind=class",
            "101 classes, and 100 is the limit. For regression trees",
        ),
        ("a,y\n1,\n2,\n", "", "'y' is missing in every row"),
        ("a,y\n1,u\ninf,v\n", "", "line 3: in column 'a', 'inf' is not finite"),
    ],
)
def test_a_bad_table_gets_a_message_with_its_place(cli, workspace, file, content, flag, message):
    assert message in cli("mcmc", file(content), *flag.split(), fails=True)
    assert not workspace.everything()


@pytest.mark.filterwarnings("ignore:The chains")
@pytest.mark.long
def test_the_classifier_passes_scikit_learns_checks():
    results = check_estimator(BayesianTreeClassifier(iterations=400, chains=2), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.filterwarnings("ignore:The chains")
def test_the_classifier_takes_categories_and_ignores_the_number_of_threads():
    one, two = (
        BayesianTreeClassifier(iterations=2000, random_state=1, n_jobs=n).fit(
            TABLE.drop(columns="kind"), TABLE.kind
        )
        for n in (1, 2)
    )
    assert list(one.predict(NEW)) == ["small", "big", "=odd", "small"]
    np.testing.assert_array_equal(one.predict_proba(NEW), two.predict_proba(NEW))
    assert list(one.predict(NEW.assign(colour=None))) == ["small", "big", "big", "small"]
