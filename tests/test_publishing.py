"""Exported figures fit their column, name their filters, and say what they had to leave out."""

import io
import re
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gpgm_core import open_run
from gpgm_core.cautions import collecting_cautions
from gpgm_core.errors import GpgmError
from gpgm_core.exports.catalogue import CATALOGUES
from gpgm_core.exports.content import export
from gpgm_core.exports.used_options import used_options
from gpgm_core.figures.marks import BLUE, Axis, Figure, Line, Stroke
from gpgm_core.figures.on_paper import Panel, pictures, to_file
from gpgm_core.figures.paper_frame import fonts_for
from gpgm_core.viewing.view import View

from .support import awkward_run, finished, finished_run, finished_study
from .svg_text import check_fit, read_svg, words_of
from .test_given_settings import short_sampling

FILTERS = {"edges": "informative", "min_strength": 0.05, "hide": "sibling,uncle,unclassified"}
SELECTION = {"position": 2, "edge": "1,2"}
NO_GLYPH = "\U0010fffd"  # This is for private use, and no font is known to have it.


def finished_sampling(workspace):
    return finished(workspace, short_sampling, "trees")


def exported(subject, what, extension="svg", **options):
    with collecting_cautions() as cautions:
        content = export(subject, what, extension, View.of(**options))
    return content, cautions


def figures_of(subject):
    return [what for what, entry in CATALOGUES[subject.kind].items() if "svg" in entry.formats]


@pytest.mark.long
@pytest.mark.parametrize("make", [finished_run, finished_study, finished_sampling])
def test_every_figure_fits_a_column_and_names_the_filters_that_it_uses(workspace, make):
    subject = make(workspace)
    for what in figures_of(subject):
        content, cautions = exported(subject, what, width=320, title="T", **FILTERS, **SELECTION)
        check_fit(content)
        assert read_svg(content)[0] == 240
        assert not cautions, what
        used = used_options(subject.kind, what, "svg")
        words = words_of(content)
        assert ("only informative edges" in words) == ("edges" in used), what
        assert ("at least 0.05 bit" in words) == ("min_strength" in used), what
        assert ("sibling, uncle, unclassified" in words) == ("hide" in used), what


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"width": "4cm", "height": "3cm"},
        {"width": "8.5cm", "font_size": 11, "title": "A long title " * 15},
        {"width": 700, "height": 110, "x_label": "Steps " * 30, "y_label": "木" * 5},
    ],
)
def test_text_fits_where_room_is_short(workspace, options):
    kinds = {
        awkward_run(workspace): ("network", "symbols", "entropy", "program", "edge-types"),
        finished_sampling(workspace): ("best-tree", "feature-use", "trajectory"),
    }
    for subject, names in kinds.items():
        for what in names:
            content, _ = exported(subject, what, position=2, **options)
            check_fit(content, options.get("font_size", 6))


@pytest.mark.parametrize(
    "heights", [(1e-9, 3e-9), (1e6, 1e6 + 0.001), (-4e12, 9e15), (0.5, 0.5), (2e-7, 1e64)]
)
def test_ticks_are_distinct_and_stand_where_their_values_are(heights):
    is_log = heights[1] > 1e60
    line = Line([0, 1], heights, Stroke(BLUE))
    figure = Figure("", Axis(ticks=[(0, "x")]), Axis(log=is_log), [line])
    content = to_file([Panel(figure, 0, 0, (200, 200), fonts_for(200))], "svg")
    check_fit(content)
    ticks = [text for text in read_svg(content)[2] if text.words != "x"]
    values = np.array([float(text.words.replace("−", "-").replace(",", "")) for text in ticks])
    assert len(set(values)) == len(values) >= 3
    steps = np.diff(np.log(values) if is_log else values) / np.diff([text.top for text in ticks])
    assert steps == pytest.approx(steps[0], rel=1e-3, abs=0)
    assert steps[0] < 0


def test_dropped_keys_are_counted_and_named_but_the_filters_stay(workspace):
    run = finished_run(workspace)
    content, cautions = exported(run, "network", width=160, height=130, **FILTERS)
    check_fit(content)
    assert re.search(r"\d+ keys left out .*sibling, uncle, unclassified", words_of(content))
    assert any("no room for" in told and "always occupied" in told for told in cautions)
    with pytest.raises(GpgmError, match=r"no room .* 30 pt"):
        exported(run, "fitness", width=160, height=130, font_size=30)


def test_a_program_that_is_too_wide_counts_the_nodes_that_it_leaves_out(cli, workspace, file):
    tree = "x"
    for _ in range(5):
        tree = f"(add {tree} {tree})"
    cli("import", file(f"loss\tprogram\n1\t{tree}\n2\tx"), "--name=wide")
    content, _ = exported(workspace.run("wide"), "program", width="8cm")
    check_fit(content)
    drawn = [text for text in read_svg(content)[2] if text.words in ("x", "add", "add(…)")]
    left_out = int(re.search(r"(\d+) deeper nodes not drawn", words_of(content))[1])
    assert len(drawn) > 7
    assert len(drawn) + left_out == 63


@pytest.mark.parametrize(
    ("side", "points"), [("8.5cm", 240.945), ("85mm", 240.945), ("3.3in", 237.6), ("200 pt", 200)]
)
def test_a_pdf_has_the_size_that_is_given_in_units(cli, workspace, side, points):
    finished_run(workspace)
    cli("export", "small", "comparison", f"--width={side}", f"--height={side}", "--out=a.pdf")
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", Path("a.pdf").read_bytes())
    assert [float(length) for length in box.groups()] == pytest.approx([points] * 2, abs=0.001)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": "8.5"}, "whole number of pixels, or a length such as 8.5cm"),
        ({"width": "2cm"}, "from 4cm to 132cm"),
        ({"height": float("nan")}, "Height should be from"),
        ({"font_size": 5.9}, "Font size should be greater than or equal to 6"),
        ({"x_range": "3,3"}, "lower first"),
        ({"generations": "5-0"}, "as in 0-5"),
        ({"generations": "-3--1"}, "whole numbers or ranges"),
        ({"generations": "0-" + "9" * 30}, "at most 100,001"),
        ({"generations": range(10**30)}, "at most 100,001"),
        ({"generations": "0-90000," * 5000}, "at most 100,001"),
    ],
)
def test_bad_sizes_and_ranges_are_refused_at_once(options, message):
    start = time.process_time()
    with pytest.raises(GpgmError, match=message):
        View.of(**options)
    assert time.process_time() - start < 1


def test_ranges_list_the_stored_generations(cli, workspace):
    assert View.of(generations="0-2,10,-1").generations == (0, 1, 2, 10, -1)
    assert View.of(generations=range(2)).generations == (0, 1)
    run = awkward_run(workspace)
    cli("export", run.name, "strip", "--generations=0-5,-1", "--out=s.svg")
    assert re.findall(r"generation (\d+)", words_of(Path("s.svg").read_bytes())) == ["0", "5", "10"]
    film, _ = exported(run, "animation", "gif", generations="5-10", width="8cm")
    assert Image.open(io.BytesIO(film)).n_frames == 2


def test_labels_font_and_ranges_reach_files_and_notebooks(cli, workspace):
    finished_run(workspace)
    flags = ["--x-label=Step", "--y-label=MSE", "--x-range=2,4", "--y-range=100,300"]
    flags += ["--font-size=10", "--scale=linear"]
    assert "Warning" not in cli("export", "small", "fitness", *flags, "--out=f.svg")
    _, _, texts = read_svg(Path("f.svg").read_bytes())
    sizes = {text.words: text.size for text in texts}
    assert sizes["MSE"] == sizes["Step"] == sizes["best fitness"] == 10
    numbers = {int(words) for words in sizes if words.isdecimal()}
    assert numbers == {2, 3, 4, 100, 150, 200, 250, 300}
    assert cli("export", "small", "network", *flags[:5], "--out=n.svg").count("no effect") == 4
    from_zero = ["--scale=log", "--y-range=0,1", "--out=f.svg"]
    assert "must start above 0" in cli("export", "small", "fitness", *from_zero, fails=True)

    options = {"y_label": "Share", "x_range": (2, 4), "font_size": 9, "width": "5in"}
    layout = open_run("small").figure("edge-types", min_strength=0.1, **options).layout
    assert (layout.yaxis.title.text, layout.xaxis.range) == ("Share", (2, 4))
    assert (layout.font.size, layout.width) == (12, 480)
    assert "at least 0.1 bit" in layout.title.subtitle.text


def test_a_film_names_its_filters(workspace):
    run = finished_run(workspace)
    options = {"generations": "1", "width": 320, "height": 320}
    page, _ = exported(run, "animation", "html", **options, **FILTERS)
    assert b"at least 0.05 bit" in page.replace(b"\\u003cbr>", b" ")
    # This filter hides no edge, so the two films can differ only in naming it.
    films = [
        exported(run, "animation", "gif", **options, hide=hidden)[0] for hidden in ("", "fitness")
    ]
    assert films[0] != films[1]


def test_missing_glyphs_are_reported_once_with_a_remedy(cli, file, tmp_path):
    cli("import", file(f"(f {NO_GLYPH})"), "--name=r")
    printed = cli("export", "r", "network", "--out=n.pdf")
    assert printed.count("Warning") == 1
    assert re.search(r"U\+10FFFD.*Install a font", printed)
    assert "Warning" not in cli("export", "r", "network", "--out=n.svg")
    for what, name in (("symbol-use", "a.png"), ("animation", "a.gif")):
        with pytest.warns(UserWarning, match=r"U\+10FFFD") as told:
            open_run("r").export(what, tmp_path / name, width=300)
        assert [warning.filename for warning in told] == [__file__]


def test_missing_glyphs_are_reported_before_what_is_cut_short():
    figure = Figure(NO_GLYPH, Axis("Steps " * 90), Axis(), [Line([0, 1], [0, 1], Stroke(BLUE))])
    size = 200, 200
    with collecting_cautions() as of_file:
        to_file([Panel(figure, 0, 0, size, fonts_for(200))], "png")
    with collecting_cautions() as of_film:
        list(pictures([figure], size, 1, fonts_for(200), margins=(0, 0)))
    for first, second in (of_file, of_film):
        assert "U+10FFFD" in first
        assert "cut short" in second
