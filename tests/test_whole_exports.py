"""Exports carry their cautions, and give no number that means nothing."""

import networkx as nx
import pytest

from gpgm_core.api import open_run, open_study
from gpgm_core.measures import stability


def test_a_studys_numbers_warn_of_the_fitness_of_different_problems(cli, file, recwarn):
    for name, power in (("a", 1), ("b", 2)):
        rows = [f"{x},{x**power + 0.5}" for x in range(6)]
        data = file("\n".join(["x,y", *rows]), f"{name}.csv")
        small = ["--population=10", "--generations=2", "--max-depth=2", "--workers=1"]
        cli("run", f"--data={data}", "--target=y", f"--name={name}", *small)
    cli("study", file('name = "s"\n[groups]\nfirst = ["a"]\nsecond = ["b"]', "s.toml"))
    study = open_study("s")
    study.table("program-size")
    study.table("fitness", treatment="first")
    assert not [each for each in recwarn if "problems" in str(each.message)]
    with pytest.warns(UserWarning, match="different problems"):
        study.table("fitness")
    with pytest.warns(UserWarning, match="different problems"):
        study.table("program-size", align="median-fitness")


def test_a_graphs_fitness_node_has_no_depth(cli, file):
    rows = ["0\t(f (g x))", "9\t(f (g y))"] * 10
    cli("import", file("\n".join(["loss\tprogram", *rows])), "--name=r", "--fitness-classes=2")
    assert dict(open_run("r").graph(0).nodes(data="depth")) == {1: 0, 2: 1, 3: 2, 4: None}
    cli("export", "r", "network", "--out=r.graphml")
    depths = nx.get_node_attributes(nx.read_graphml("r.graphml"), "depth")
    assert depths == {"n1": 0, "n2": 1, "n3": 2}


def test_an_empty_stability_record_is_computed_once(cli, file, workspace):
    cli("import", file("loss\tprogram\n0\t(f x)\n1\t(f x)"), "--name=r")
    empty = {"first": [], "second": [], "stability": [], "resamples": []}
    assert open_run("r").table("stability", resamples=3) == empty
    assert open_run("r").table("stability", resamples=2) == empty
    record = workspace.run("r").record(stability.MEASURE, 0)
    assert record.total == 3
    assert not stability.MEASURE.satisfies(record, {})
