import json
import re
import sys
from collections import Counter
from pathlib import Path

import imageio_ffmpeg
import networkx as nx
import numpy as np
import pyagrum
import pydot
import pytest
from PIL import Image

from gpgm_core import open_run
from gpgm_core.exports.catalogue import CATALOGUE

from .support import AWKWARD, awkward_run, finished_run, read_csv, texts


@pytest.fixture
def awkward(workspace):
    return open_run(awkward_run(workspace).name)


@pytest.mark.parametrize(
    "what", [what for what, entry in CATALOGUE.items() if "svg" in entry.formats]
)
def test_every_figure_has_real_text_its_size_and_its_numbers(cli, awkward, what):
    for extension in ("svg", "pdf", "png", "csv"):
        cli(
            "export",
            awkward.name,
            what,
            f"--out=f.{extension}",
            "--width=768",
            "--height=576",
            "--position=2",
            "--edge=2,1",
            "--program=10,1",
        )
    assert any(text.startswith(awkward.name) for text in texts("f.svg"))
    assert not any("mathdefault" in text for text in texts("f.svg"))
    assert re.search(rb"/MediaBox \[ 0 0 576 432 \]", Path("f.pdf").read_bytes())
    assert b"/FontFile2" in Path("f.pdf").read_bytes()
    with Image.open("f.png") as picture:
        assert picture.size == (1536, 1152)
    assert len(read_csv("f.csv")) > 1


def test_filters_reach_the_picture(cli, workspace):
    finished_run(workspace)
    for flags, present in (([], True), (["--hide=parent"], False)):
        cli("export", "small", "network", "--out=n.svg", *flags)
        assert ("#0072b2" in Path("n.svg").read_text()) == present
    cli("export", "small", "strip", "--out=s.svg", "--generations=4,1")
    assert re.findall(r"generation (\d)", " ".join(texts("s.svg"))) == ["4", "1"]


def test_symbols_stay_text(cli, awkward):
    cli("export", awkward.name, "symbols", "--position=2", "--out=s.svg")
    assert {"=1+1", "<b>", "$x$"} <= set(texts("s.svg"))
    cli("export", awkward.name, "symbols", "--position=2", "--out=s.csv")
    assert {"'=1+1", "<b>", "-0.5", "+", "é", "a,b"} <= {row["symbol"] for row in read_csv("s.csv")}
    cli("export", awkward.name, "programs", "--out=p.csv")
    assert {row["program"] for row in read_csv("p.csv") if "(" not in row["program"]} == {
        "'=1+1",
        "<b>",
        "$x$",
    }


def test_bif_loads_in_pgmpy_and_pyagrum_with_the_counted_probabilities(cli, awkward):
    from pgmpy.readwrite import BIFReader

    for extension in ("bif", "json"):
        cli("export", awkward.name, "network", "--generation=5", f"--out=m.{extension}")
    pgmpy_model, agrum_model = BIFReader("m.bif").get_model(), pyagrum.loadBN("m.bif")
    edges = {(f"n{a}", f"n{b}") for a, b in awkward.network(5).edges}
    assert set(pgmpy_model.edges) == edges
    assert {
        (agrum_model.variable(a).name(), agrum_model.variable(b).name())
        for a, b in agrum_model.arcs()
    } == edges

    aligned, states = awkward.aligned(5), awkward.states
    assert set(AWKWARD) - {"null"} <= set(states[1])
    for position in json.loads(Path("m.json").read_text())["positions"]:
        family = [*position["parents"], position["position"]]
        expected = np.full([len(states[number]) for number in family], 1.0)
        expected /= expected.size
        for cell, count in Counter(
            zip(*(aligned[number] for number in family), strict=True)
        ).items():
            expected[
                *(states[number].index(label) for number, label in zip(family, cell, strict=True))
            ] += count
        expected /= expected.sum(axis=-1, keepdims=True)
        names = [f"n{number}" for number in family]
        theirs = pgmpy_model.get_cpds(names[-1])
        np.testing.assert_allclose(position["probabilities"], expected)
        np.testing.assert_allclose(
            theirs.values.transpose([theirs.variables.index(n) for n in names]), expected, atol=1e-7
        )
        np.testing.assert_allclose(
            agrum_model.cpt(names[-1]).reorganize(names[::-1]).toarray(), expected, atol=1e-6
        )


def test_graphml_and_dot_load_with_the_same_edges(cli, awkward):
    for extension in ("graphml", "dot", "csv"):
        cli("export", awkward.name, "network", f"--out=m.{extension}")
    expected = {
        (f"n{row['source']}", f"n{row['target']}", row["type"]) for row in read_csv("m.csv")
    }
    graph = nx.read_graphml("m.graphml")
    assert set(graph.edges(data="type")) == expected
    assert graph.graph["run"] == awkward.name
    (dot,) = pydot.graph_from_dot_file("m.dot")
    assert {
        (e.get_source(), e.get_destination(), e.get("type").strip('"')) for e in dot.get_edges()
    } == expected


def test_films_have_a_frame_for_each_generation(cli, awkward, monkeypatch):
    for extension in ("gif", "mp4"):
        cli("export", awkward.name, "animation", f"--out=a.{extension}", "--width=501", "--speed=2")
    with Image.open("a.gif") as gif:
        assert (gif.n_frames, gif.width, gif.info["duration"]) == (3, 501, 500)
    assert imageio_ffmpeg.count_frames_and_secs("a.mp4")[0] == 3
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "pip install imageio-ffmpeg" in cli(
        "export", awkward.name, "animation", "--out=b.mp4", fails=True
    )


@pytest.mark.parametrize("what", ["entropy", "symbols"])
def test_a_single_generation_fills_its_plot(cli, workspace, what):
    finished_run(workspace, generations=0)
    cli("export", "small", what, "--position=1", "--out=f.png")
    with Image.open("f.png") as picture:
        assert picture.convert("L").getpixel((400, 333)) < 220


@pytest.mark.parametrize(
    ("best", "median", "by_default", "if_log_is_chosen"),
    [
        (1, 19, "linear", "log"),
        (1, 20, "log", "log"),
        (0.001, 0.5, "log", "log"),
        (1000, 2000, "linear", "log"),
        (0, 50, "linear", "log"),
        (-1, 50, "linear", "log"),
    ],
)
def test_fitness_is_on_a_log_scale_if_it_is_positive_and_spans_a_factor_of_20(
    cli, file, best, median, by_default, if_log_is_chosen
):
    # The worst program is on neither curve, so its fitness must not count.
    cli("import", file(f"loss\tprogram\n{best}\t(f x)\n{median}\t(f y)\n1e9\tx"), "--name=r")

    def axis(**view):
        return open_run("r").figure("fitness", **view).layout.yaxis.type

    assert axis() == axis(scale="auto") == by_default
    assert axis(scale="linear") == "linear"
    assert axis(scale="log") == if_log_is_chosen


def test_the_title_can_be_chosen(workspace, tmp_path):
    finished_run(workspace)
    run = open_run("small")
    run.export("fitness", tmp_path / "f.svg", title="Mine $a$")
    drawn = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert "Mine $a$" in drawn
    assert "small" not in drawn
