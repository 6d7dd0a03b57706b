"""Every table exports as LaTeX that plain pdflatex compiles."""

import math
from pathlib import Path

import pytest

from gpgm_core.cautions import collecting_cautions
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError
from gpgm_core.exports.catalogue import CATALOGUES
from gpgm_core.exports.content import export
from gpgm_core.exports.latex_tables import as_latex
from gpgm_core.exports.latex_text import Escaper
from gpgm_core.viewing.view import View

from .kept_runs import individuals, kept_run
from .latex import compiled, needs_pdflatex
from .support import awkward_run, finished, finished_run, finished_study


def latex_of(table, **options):
    """Return a table's file, and its cautions in one text."""
    with collecting_cautions() as cautions:
        return as_latex(table, View.of(**options)), " ".join(cautions)


def cells_of(column):
    content, _ = latex_of({"x": column})
    body = content.decode().split("\\hline\n")[2]
    return [line.removesuffix(" \\\\") for line in body.splitlines()]


def short_sampling(workspace, name):
    return create_sampling(workspace, name, None, {"iterations": 20, "chains": 2})


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([3, -12, 25000, None], ["3", "$-12$", "25,000", ""]),
        ([2**63 - 1], ["9,223,372,036,854,775,807"]),
        ([183.0, 12.0, math.nan], ["183", "12", ""]),
        ([0.23034, 0.0, 1.0], ["0.230", "0.000", "1.000"]),
        ([0.0012345, 0.99996, 81.66, 2229.4], ["0.00123", "1.00", "81.7", "2229"]),
        ([0.04, 3.127e-9], ["0.0400", r"$3.13{\times}10^{-9}$"]),
        ([-9.996e20, 2.0], [r"$-1.00{\times}10^{21}$", "2"]),
        ([5e-324, -0.0], [r"$4.94{\times}10^{-324}$", "0"]),
        ([math.inf, -math.inf, -0.5], [r"$\infty$", r"$-\infty$", "$-0.500$"]),
        ([True, False, None], ["yes", "no", ""]),
    ],
)
def test_numbers_are_rounded_by_column(column, expected):
    assert cells_of(column) == expected


def test_a_seed_has_no_separator():
    content, _ = latex_of({"seed": [20240101, None], "individuals": [20000, 30000]})
    assert b"20240101 & 20,000 \\\\\n & 30,000" in content


def test_kept_columns_keep_their_names(workspace):
    names = ["rmse", "test_error", "n1", "z"]
    run = kept_run(workspace, "r", {0: individuals(0, 0, names)})
    content = export(run, "programs", "tex", View.of(columns=["size", *names]))
    assert rb"Size & rmse & test\_error & n1 & z \\" in content


def test_numbers_go_right_and_text_left_under_readable_headers():
    content, cautions = latex_of({"best_fitness": [0.5], "P(a_b)": [None], "symbol": ["1.0"]})
    assert b"{@{}rrl@{}}" in content
    assert b"Best &  &  \\\\\nfitness & P(a\\_b) & Symbol \\\\" in content
    assert not cautions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#%&_{}$", r"\#\%\&\_\{\}\symbol{36}"),
        ("\\^~", r"\textbackslash{}\textasciicircum{}\textasciitilde{}"),
        ("<>|", r"\textless{}\textgreater{}\textbar{}"),
        (" [1pt]", "{[}1pt]"),
        ("* x", "{*} x"),
        ("a\r\n\nb\tc", "a b c"),
        ("--x ?`", "-{}-x ?{}`"),
        ("e\N{COMBINING ACUTE ACCENT}ïç", r"\'{e}\"{\i}\c{c}"),
        ("λΩ\N{MICRO SIGN}", r"${\lambda}$$\mathrm{\Omega}$${\mu}$"),
    ],
)
def test_text_stays_text(text, expected):
    assert cells_of([text]) == [expected]


def test_a_character_that_cannot_be_set_is_named():
    content, cautions = latex_of({"x": ["a\x00中"]})
    assert b"a{[}U+0000]{[}U+4E2D]" in content
    assert "(U+0000, U+4E2D)" in cautions


@needs_pdflatex
def test_every_character_compiles(tmp_path):
    characters = [chr(code) for code in range(0x10000) if not 0xD800 <= code < 0xE000]
    settable = []
    for character in characters:
        escaper = Escaper()
        escaper.text(character)
        if not escaper.warnings():
            settable.append(character)
    assert len(settable) > 600
    texts = [*settable, *characters[:32], "中", "\N{ROBOT FACE}", "\ud800", "[1pt]", "\\end{x}"]
    content, _ = latex_of({"[a": texts, "*\n%": [text * 2 for text in texts]})
    assert content.isascii()
    compiled(tmp_path, content)


@needs_pdflatex
@pytest.mark.parametrize(
    "make",
    [awkward_run, finished_study, lambda workspace: finished(workspace, short_sampling, "trees")],
    ids=["run", "study", "sampling"],
)
def test_every_table_compiles_and_is_too_wide_only_with_a_warning(workspace, tmp_path, make):
    subject = make(workspace)
    view = View.of(position=2, edge="1,2", given="1=+", resamples=2, rows=12)
    fitting = []
    others = []
    for what, entry in CATALOGUES[subject.kind].items():
        if "csv" in entry.formats:
            with collecting_cautions() as cautions:
                content = export(subject, what, "tex", view)
            is_wide = any("as wide as" in caution for caution in cautions)
            (others if is_wide else fitting).append(content)
    assert len(fitting) > len(others)
    assert "Overfull" not in compiled(tmp_path, *fitting)
    assert "Overfull" in compiled(tmp_path, *others)


@needs_pdflatex
def test_formulas_are_set_as_mathematics_and_names_are_not(cli, file, tmp_path):
    cli("import", file("loss\tprogram\n1\t(/ größe 中)\n2\t\\frac"), "--name=r")
    told = cli("export", "r", "programs", "--notation=latex", "--out=t.tex")
    assert "U+4E2D" in told
    assert r"$\frac{\mathrm{gr" in Path("t.tex").read_text()
    cli("export", "r", "programs", "--out=plain.tex")
    assert r"\textbackslash{}frac" in Path("plain.tex").read_text()
    assert "U+4E2D" in cli("export", "r", "program", "--out=p.tex")
    compiled(tmp_path, *(Path(f"{name}.tex").read_bytes() for name in ("t", "plain", "p")))


@needs_pdflatex
def test_a_long_table_goes_on_over_pages(tmp_path):
    content, cautions = latex_of({"row": list(range(1500)), "program": ["(+ x y) " * 12] * 1500})
    assert "1,500 rows do not fit on one page" in cautions
    assert "'rows'" in cautions
    assert content.count(b"\\parbox") == 1500
    assert "Overfull" not in compiled(tmp_path, content)


def test_a_table_beyond_latex_is_refused_with_its_remedy():
    long = {"row": list(range(6000))}
    wide = {f"column{number}": [number] for number in range(100)}
    with pytest.raises(GpgmError, match=r"150 pages.*'rows'"):
        latex_of(long)
    with pytest.raises(GpgmError, match=r"too wide.*'columns'"):
        latex_of(wide)
    assert not latex_of(long, rows=40)[1]
    assert b"7 & 2 \\\\" in latex_of(wide, columns="column7,column2")[0]


def test_the_command_takes_rows_and_columns_for_latex_only(cli, workspace):
    finished_run(workspace)
    assert "'columns'" in cli("export", "small", "summary", "--out=t.tex")
    chosen = ["export", "small", "summary", "--columns=generation,edges", "--rows=2"]
    assert "Warning" not in cli(*chosen, "--out=t.tex")
    assert Path("t.tex").read_text().count("\\\\") == 3
    assert cli(*chosen, "--out=t.csv").count("no effect") == 2
    assert "no column 'edge'" in cli(*chosen[:3], "--columns=edge", "--out=t.tex", fails=True)
