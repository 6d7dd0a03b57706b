"""The numbers behind the figures, recounted from the individuals through the public API."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gpgm_core import GpgmError, learn_network, list_runs, open_run
from gpgm_core.viewing import generations

from .support import finished_run


@pytest.fixture
def run(workspace):
    finished_run(workspace)
    return open_run("small")


def skeleton(run, generation):
    return set(map(frozenset, run.network(generation).edges))


def test_a_stored_network_can_be_learned_again_from_its_table(run):
    assert run.settings["max_depth"] == 3
    assert list_runs() == ["small"]
    assert learn_network(run.aligned(3), run.states).score == pytest.approx(run.network(3).score)
    assert nx.is_directed_acyclic_graph(run.graph(3))


def test_ratios_alone_and_combined(run):
    edges = pd.DataFrame(run.table("edges"))
    counts = pd.crosstab(edges.generation, edges.type)
    table = run.table("edge-types", combine=["sibling", "parent"], hide="sibling")
    assert table["parent"] == list(counts.parent / 14)
    assert table["parent + sibling"] == list((counts.parent + counts.sibling) / (14 + 7))
    assert not {"sibling", "4x-grandparent"} & set(table)


def test_degrees_turnover_and_entropy(run):
    degrees = pd.DataFrame([dict(run.graph(generation).degree) for generation in run.generations])
    table = run.table("node-degrees", generation=2)
    np.testing.assert_allclose([table["mean"], table["sd"]], [degrees.mean(), degrees.std(ddof=0)])
    assert table["in_generation"] == list(degrees.loc[2])

    table = run.table("turnover")
    assert table["gained"] == [
        len(skeleton(run, g) - skeleton(run, g - 1)) for g in table["generation"]
    ]
    assert table["lost"] == [len(skeleton(run, g - 1) - skeleton(run, g)) for g in range(1, 6)]

    shares = pd.Series(run.aligned(4)[3]).value_counts(normalize=True)
    entropy = pd.DataFrame(run.table("entropy")).set_index(["generation", "position"]).entropy
    assert entropy[4, 3] == pytest.approx(-(shares * np.log2(shares)).sum())
    symbols = pd.DataFrame(run.table("symbols", position=3)).query("generation == 4 and share > 0")
    assert dict(zip(symbols.symbol, symbols.share, strict=True)) == dict(shares)


def test_joint_tables_count_individuals(run):
    table, aligned = run.table("joint", edge=(9, 2), generation=1), run.aligned(1)
    assert {(a, b): n for a, b, n in zip(*table.values(), strict=True)} == Counter(
        zip(aligned[2], aligned[9], strict=True)
    )


def test_witnesses_hold_pairs_that_are_commoner_than_chance(run, workspace):
    sample = generations.aligned(workspace.run("small"), 1)
    first, second = (pd.Series(run.aligned(1)[number]) for number in (2, 3))
    shown = [
        tuple(sample.prototype.labels[at][sample.rows[p, at]] for at in (1, 2))
        for p in sample.witnesses(1, 2, [], 4)
    ]
    assert len(set(shown)) == 4
    for a, b in shown:
        assert ((first == a) & (second == b)).mean() > (first == a).mean() * (second == b).mean()


def test_runs_with_different_trees_are_compared_by_place(run, workspace):
    deeper = finished_run(workspace, "deeper", max_depth=4, generations=2)
    ours, theirs = (
        {
            frozenset(side.prototype.paths[end] for end in pair)
            for pair in side.result(generation).pairs
        }
        for side, generation in ((workspace.run("small"), 5), (deeper, 2))
    )
    sides = Counter(run.table("comparison", versus="deeper")["side"])
    assert sides == {
        "both": len(ours & theirs),
        "only left": len(ours - theirs),
        "only right": len(theirs - ours),
    }
    assert set(run.table("comparison", versus_generation=5)["side"]) == {"both"}


@pytest.mark.filterwarnings("ignore:The option")
def test_figures_draw_what_the_filters_leave(run):
    edges = pd.DataFrame(run.table("edges", generation=2)).query(
        "type != 'parent' and strength >= 0.1"
    )
    for arrows, heads in (("compelled", edges.compelled.sum()), ("all", len(edges))):
        traces = run.figure(generation=2, hide=["parent"], min_strength=0.1, arrows=arrows).data
        assert (
            sum(trace.x.count(None) for trace in traces if trace.mode == "lines" and not trace.name)
            == len(edges)
            > 0
        )
        assert sum(trace.x.count(None) for trace in traces if trace.fill) == heads
    for what in ("difference", "fitness", "entropy", "node-degrees", "symbols"):
        assert run.figure(what, position=2).layout.title.text.startswith("small, ")
    with pytest.raises(GpgmError, match="no figure called 'summary'"):
        run.figure("summary")
