"""An export depends on what was asked for, and not on earlier exports or the user's settings."""

import io

import matplotlib.style
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib import font_manager
from PIL import Image, ImageSequence

from gpgm_core.api import open_run
from gpgm_core.figures.marks import BLUE, Axis, Figure, Label, Labels, Line, Stroke
from gpgm_core.figures.on_paper import Panel, to_file
from gpgm_core.figures.paper_frame import fonts_for
from gpgm_core.measures import stability

from .support import texts


def drawn(extension, name="a"):
    """Return a small figure with the name wherever text can go."""
    marks = [Line([0, 1], [0, 1], Stroke(BLUE)), Labels([Label(0.5, 0.5, name, BLUE, "")])]
    x = Axis(name, ticks=[(0, name)])
    figure = Figure(name, x, Axis(name), marks, [(name, BLUE)], note=name)
    return to_file([Panel(figure, 0, 0, (300, 200), fonts_for(300))], extension, dots=1)


def test_the_users_matplotlib_style_is_left_out_and_left_alone():
    expected = drawn("png")
    with matplotlib.style.context(["dark_background", {"savefig.bbox": "tight"}]):
        assert drawn("png") == expected
        assert matplotlib.rcParams["savefig.bbox"] == "tight"


def test_control_characters_leave_an_svg_valid():
    found = texts(io.BytesIO(drawn("svg", "a\x01\x1b\uffffb")))
    assert found.count("a\ufffd\ufffd\ufffdb") == 7


@pytest.fixture
def postscript_font(tmp_path, monkeypatch):
    """Install a font with one Chinese character, in outlines like those of Noto Sans CJK."""
    family = "Noto Sans CJK JP"
    pen = T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "tree"], pen.getCharString())
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord("木"): "tree"})
    builder.setupCFF("Trial", {}, glyphs, {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": "Trial"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "trial.otf")

    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", list(manager.ttflist))
    manager.addfont(tmp_path / "trial.otf")
    yield
    manager._findfont_cached.cache_clear()


def test_a_pdf_does_not_embed_postscript_outlines_as_truetype(postscript_font):
    chinese = drawn("pdf", "a木")
    assert b"/Type3" in chinese
    assert b"/FontFile2" not in chinese
    latin = drawn("pdf")
    assert b"/FontFile2" in latin
    assert b"Trial" not in latin


@pytest.fixture
def table(file):
    """A file of four generations, in each of which the best error is lower, down to 0."""
    lines = ["generation\tloss\tprogram"]
    for generation in range(4):
        best = f"{generation}\t{3 - generation}\t(f (g x))"
        worst = f"{generation}\t9\t(g (f y))"
        lines += [best, worst] * 10
    return file("\n".join(lines))


def test_stability_has_50_resamples_after_an_export_with_fewer(cli, table):
    cli("import", table, "--name=r")
    assert set(open_run("r").table("stability", resamples=2)["resamples"]) == {2}
    assert set(open_run("r").table("stability")["resamples"]) == {50}
    no_pairs = stability.Stability(first=[], second=[], stability=[], resamples=[])
    assert not stability.MEASURE.satisfies(no_pairs, {"resamples": 500})


def test_the_fitness_node_has_no_depth(cli, table):
    cli("import", table, "--name=r", "--fitness-classes=2")
    assert open_run("r").table("node-degrees")["depth"] == [0, 1, 2, None]


def test_the_fitness_node_is_no_network_parent_in_breadth_first_order(cli, file):
    rows = ["0\t(f (g x))", "9\t(f (g y))"] * 10
    options = ["--fitness-classes=2", "--search=k2-breadth-first"]
    cli("import", file("\n".join(["loss\tprogram", *rows])), "--name=r", *options)
    edges = open_run("r").table("edges")
    assert (3, 4) in zip(edges["source"], edges["target"], strict=True)


def test_a_gif_plays_at_its_speed(cli, table, tmp_path):
    cli("import", table, "--name=r")
    cli("export", "r", "animation", "--speed=40", "--width=300", "--out=a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 100
    cli("export", "r", "animation", "--generations=1", "--width=300", "--out=one.gif")


@pytest.mark.filterwarnings("ignore:The option")
def test_a_fitness_of_0_is_left_off_a_log_scale_and_stays_in_the_table(cli, table):
    cli("import", table, "--name=r")
    figure = open_run("r").figure("fitness", scale="log")
    assert figure.layout.yaxis.type == "log"
    assert figure.data[0].y == (3, 2, 1, None)
    assert "leaves out 0" in figure.data[-1].name
    assert open_run("r").table("fitness", scale="log")["best_fitness"] == [3, 2, 1, 0]
