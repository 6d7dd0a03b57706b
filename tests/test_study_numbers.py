"""A study's p-values and bands are right with few runs, and say when they cannot be trusted."""

import numpy as np
import pytest
from scipy import stats

from gpgm_core.analysis.statistics import pairwise_tests
from gpgm_core.api import open_study
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exports.content import numbers
from gpgm_core.viewing.view import View


def compared(first, second):
    table = pairwise_tests({"a": np.array(first, float), "b": np.array(second, float)})
    return table["a12"][0], table["p"][0]


@pytest.mark.parametrize(
    ("first", "second", "a12", "p"),
    [
        ([5, 5, 5], [7, 7, 7], 0, 2 / 20),
        ([0, 0, 0, 0, 0], [0, 1, 1, 1, 1], 0.1, 12 / 252),
        ([0.3] * 4, [0.1 + 0.2] * 4, 0.5, 1),
    ],
)
def test_p_values_are_exact_with_ties(first, second, a12, p):
    assert compared(first, second) == pytest.approx((a12, p))


@pytest.mark.parametrize("seed", range(8))
def test_p_values_agree_with_trying_every_split(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=rng.integers(2, 7))
    second = rng.integers(1, 5, size=rng.integers(2, 7))
    expected = stats.mannwhitneyu(first, second, method=stats.PermutationMethod())
    assert compared(first, second)[1] == pytest.approx(expected.pvalue)


def test_many_tied_runs_get_a_seeded_permutation_test():
    groups = [0] * 80, [0] * 76 + [1] * 4
    _, p = compared(*groups)
    assert p == pytest.approx(stats.fisher_exact([[80, 0], [76, 4]]).pvalue, abs=0.015)
    assert compared(*groups)[1] == p


def program_table(*rows):
    lines = [f"{loss}\t{program}" for loss, program in rows]
    return "\n".join(["loss\tprogram", *lines])


def group(cli, file, **groups):
    """Make a study of runs that exist."""
    lines = [f"{label} = {names}" for label, names in groups.items()]
    cli("study", file("\n".join(['name = "s"', "[groups]", *lines]), "s.toml"))


def test_a_study_of_tied_runs_has_the_exact_p_value(cli, file):
    best_errors = {"a": 5, "b": 5, "c": 5, "d": 7, "e": 7, "f": 7}
    for name, error in best_errors.items():
        cli("import", file(program_table((error, "(f x)"), (9, name))), f"--name={name}")
    group(cli, file, first=["a", "b", "c"], second=["d", "e", "f"])
    table = open_study("s").table("differences", measure="best_fitness")
    assert table["p"] == pytest.approx([2 / 20])


@pytest.fixture
def two_runs(cli, file, workspace):
    """A study of two runs of three programs, one of which has an error of 0."""
    alike = program_table(*[(0, "(f x)")] * 3)
    varied = program_table((1, "(f x)"), (2, "(f y)"), (3, "x"))
    cli("import", file(alike), "--name=alike")
    cli("import", file(varied), "--name=varied")
    group(cli, file, both=["alike", "varied"])
    return workspace.named("s")


def test_bands_hold_only_possible_values(two_runs):
    def band(what, **view):
        table = numbers(two_runs, what, View(**view))
        return min(table["low"]), max(table["high"])

    assert band("fitness") == pytest.approx((0, 6.853), abs=0.001)
    assert band("distinct-programs") == (1, 3)
    assert band("distinct-fitness") == (1, 3)
    assert band("program-size")[0] == 1
    assert band("edge-types", combine=("parent",), min_strength=0.01) == (0, 1)
    assert band("node-degrees", min_strength=0.01) == (0, 1)


def test_a_study_with_a_fitness_of_0_goes_on_a_log_scale(two_runs):
    figure = figure_of(two_runs, "fitness", View(scale="log", singles=True), (640, 400))
    band, single_runs, mean, _ = figure.marks
    assert figure.y.log
    assert min(band.y) > 0
    assert [y for y in single_runs.y if y is not None] == [1]
    assert mean.y == [0.5]
    assert "leaves out 0" in figure.legend[-1][0]


@pytest.mark.parametrize(("errors", "is_cut"), [((1, 50), True), ((50, 50.1), False)])
def test_a_band_that_a_log_scale_cuts_is_named(cli, file, workspace, errors, is_cut):
    for name, error in zip("ab", errors, strict=True):
        cli("import", file(program_table((error, "(f x)"), (99, name))), f"--name={name}")
    group(cli, file, both=["a", "b"])

    def says_cut(scale):
        figure = figure_of(workspace.named("s"), "fitness", View(scale=scale), (640, 400))
        return any("cuts bands" in label for label, _ in figure.legend)

    assert says_cut("log") == is_cut
    assert not says_cut("linear")


def test_pooled_runs_have_no_p_value(cli, file):
    for name, leaf in (("a", "x"), ("b", "y")):
        rows = [(loss, f"(f {leaf})") for loss in range(4)]
        cli("import", file(program_table(*rows)), f"--name={name}")
    group(cli, file, first=["a"], second=["b"])
    cli("analyse", "s", "--bands=2", "--name=pooled")
    with pytest.warns(UserWarning, match="pooled into one run"):
        table = open_study("pooled").table("differences")
    assert (table["first"], table["p"], table["p_holm"]) == (["first"], [None], [None])


def test_comparing_fitness_across_problems_warns(cli, file, workspace, recwarn):
    for name, power in (("a", 1), ("b", 2)):
        rows = [f"{x},{x**power}" for x in range(6)]
        data = file("\n".join(["x,y", *rows]), f"{name}.csv")
        small = ["--population=10", "--generations=0", "--max-depth=1", f"--seed={power}"]
        cli("run", f"--data={data}", "--target=y", f"--name={name}", *small)
    group(cli, file, first=["a"], second=["b"])
    open_study("s").table("differences", measure="mean_size")
    assert not [each for each in recwarn if "problems" in str(each.message)]
    with pytest.warns(UserWarning, match="different problems"):
        open_study("s").table("differences", measure="best_fitness")
    figure = figure_of(workspace.named("s"), "fitness", View(), (640, 400))
    assert "different problems" in figure.legend[-1][0]
