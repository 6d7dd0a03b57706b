"""A run's report explains what the run lacks, and sets its formula faithfully."""

from pathlib import Path

import pytest

from gpgm_core.exports import report_formulas, run_report
from gpgm_core.trees.population import Symbol
from gpgm_core.version import __version__
from gpgm_core.viewing.view import View

from .kept_runs import individuals, kept_run

BARE = "generation\tprogram\n0\t(f x)\n0\t(f y)\n1\t(f x)\n1\t(f x)"
WITH_PARENTS = "generation\tid\tparent\tprogram\n0\ta\t\t(f x)\n0\tb\t\ty\n1\tc\ta\t(f y)"


@pytest.mark.parametrize(
    ("programs", "about_descent"),
    [(BARE, "No parents were recorded"), (WITH_PARENTS, "no best program whose descent")],
    ids=["bare", "with parents"],
)
def test_what_a_run_lacks_is_explained(cli, file, programs, about_descent):
    cli("import", file(programs), "--name=r")
    told = cli("export", "r", "report", "--out=r.html", "--generation=0")
    assert "'generation' has no effect" in told
    page = Path("r.html").read_text(encoding="utf-8")
    assert "As of generation 1" in page
    assert "This run has no fitness" in page
    assert "none is the best" in page
    assert about_descent in page
    assert f"written by gpgm {__version__}." in page


def test_a_long_runs_animation_keeps_its_ends():
    frames = run_report._spaced(list(range(0, 5001, 5)))
    assert (frames[0], frames[-1], len(set(frames))) == (0, 5000, 60)
    assert run_report._spaced([3, 4, 9]) == (3, 4, 9)


def test_only_stored_generations_count_as_frames(workspace):
    run = kept_run(workspace, "r", {number: individuals(0, number, []) for number in (0, 5, 10)})
    about, _player = run_report._network(run, View.of(generations="0-5"))
    assert "The animation has 2 of the 3 generations." in about


def test_a_formula_is_typeset_with_its_names_as_text():
    program = [Symbol("div", 2), Symbol("sqrt", 1), Symbol("<b>", 0), Symbol("0.123456789", 0)]
    assert report_formulas.formula(program) == (
        '<div class="formula"><span class="fraction">'
        '<span class="numerator">√(<var>&lt;b&gt;</var>)</span>'
        '<span class="denominator">0.123</span></span></div>'
    )
    (note,) = report_formulas.about_formulas([program])
    assert "rounded" in note
    assert "protected" in note
