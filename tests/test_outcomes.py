"""A study's table of outcomes, against NumPy, SciPy and statsmodels."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from gpgm_core import GpgmError, open_study
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.study_requests import StudyRequest

from .kept_runs import kept_run
from .latex import compiled, needs_pdflatex
from .support import read_csv


def program_of(size):
    return "(f " * (size - 1) + "x" + ")" * (size - 1)


def study_of(workspace, bests, higher_is_better=False):
    """Group runs that have these best programs, as fitness and size, and then lose them."""
    worse = -1 if higher_is_better else 1
    groups = {}
    for group, (label, runs) in enumerate(bests.items()):
        groups[label] = [f"run-{group}-{number}" for number in range(len(runs))]
        for name, (fitness, size) in zip(groups[label], runs, strict=True):
            other = {
                "text": f"(f y{group}_{groups[label].index(name)})",
                "fitness": fitness + worse * (1 + abs(fitness)),
            }
            best = {"text": program_of(size), "fitness": fitness}
            kept_run(workspace, name, {0: [other], 1: [other, best], 2: [other]}, higher_is_better)
    study = create_study(workspace, check_study(workspace, StudyRequest("s", groups=groups)))
    Queue(workspace).execute(study, 1, lambda _: None)
    return open_study("s")


def test_the_numbers_are_those_of_numpy_and_scipy(workspace):
    rng = np.random.default_rng(0)
    # The control is drawn as the baseline is, so it should not differ from it.
    shifts = {"shifted": -5, "base": 0, "control": 0}
    fitness = {label: rng.normal(shift, 1, 6) for label, shift in shifts.items()}
    sizes = dict(zip(shifts, rng.permutation(np.arange(1, 19)).reshape(3, 6), strict=True))
    bests = {label: list(zip(fitness[label], sizes[label], strict=True)) for label in shifts}
    target = fitness["base"][0]
    table = study_of(workspace, bests).table("outcomes", baseline="base", target=target)

    assert table["treatment"] == list(shifts)
    assert table["runs"] == [6, 6, 6]
    assert table["reached"] == [sum(values <= target) for values in fitness.values()]
    assert table["reached_share"] == [np.mean(values <= target) for values in fitness.values()]
    for measure, groups in (("fitness", fitness), ("size", sizes)):
        for name, percentile in (("q1", 25), ("median", 50), ("q3", 75)):
            expected = [np.percentile(values, percentile) for values in groups.values()]
            assert table[f"{measure}_{name}"] == pytest.approx(expected)
        others = ("shifted", "control")
        tests = [stats.mannwhitneyu(groups[label], groups["base"]) for label in others]
        p_values = [test.pvalue for test in tests]
        expected = {
            "a12": [test.statistic / 36 for test in tests],
            "p": p_values,
            "p_holm": multipletests(p_values, method="holm")[1],
        }
        for name, (of_shifted, of_control) in expected.items():
            assert table[f"{measure}_{name}"] == pytest.approx([of_shifted, None, of_control])
    assert table["fitness_p_holm"][0] < 0.01
    assert table["fitness_p_holm"][2] > 0.05


def test_higher_fitness_can_be_better(cli, workspace):
    study = study_of(workspace, {"a": [(0.5, 3), (0.9, 5), (1.0, 7)], "b": [(0.2, 1)]}, True)
    table = study.table("outcomes", target=0.9)
    assert table["fitness_median"] == [0.9, 0.2]
    assert table["reached"] == [2, 0]
    assert table["baseline"] == ["a", "a"]
    assert study.table("outcomes", generation=0)["size_median"] == [2, 2]

    cli("export", "s", "outcomes", "--out=o.csv")
    assert [row["reached_share"] for row in read_csv("o.csv")] == ["", ""]
    cli("export", "s", "outcomes", "--out=o.tex")
    assert "Reached" not in Path("o.tex").read_text()
    cli("export", "s", "outcomes", "--target=0.9", "--out=o.tex")
    latex = Path("o.tex").read_text()
    assert "(higher is better, target 0.9)" in latex
    assert r"a & 3 & 0.900 [0.700, 0.950] & -- & -- & 67\% \\" in latex


@pytest.mark.parametrize(
    ("medians", "printed"),
    [
        ((0.9991, 0.9994), ("0.9991", "0.9994")),
        ((1000.21, 1000.42), ("1000.2", "1000.4")),
        ((0.3, 0.1 + 0.2), ("0.300", "0.300")),
    ],
)
def test_close_medians_are_told_apart(cli, workspace, medians, printed):
    study_of(workspace, {"a": [(medians[0], 1)], "b": [(medians[1], 1)]})
    cli("export", "s", "outcomes", "--out=o.tex")
    for label, median in zip("ab", printed, strict=True):
        assert f"{label} & 1 & {median} [" in Path("o.tex").read_text()


def test_the_measure_fitness_is_the_best_fitness(workspace):
    study = study_of(workspace, {"a": [(0.5, 3), (0.9, 5), (1.0, 7)], "b": [(0.2, 1)]})
    table = study.table("differences", measure="fitness", generation=1)
    assert table["first_median"] == [0.9]
    assert table["second_median"] == [0.2]


def test_runs_without_fitness_are_left_out_and_named(workspace):
    study = study_of(workspace, {"none": [(math.nan, 1)], "a": [(1, 1), (math.inf, 1)]})
    with pytest.warns(UserWarning, match="leaves out 2 runs without a finite fitness"):
        table = study.table("outcomes", target=1)
    assert (table["runs"], table["reached_share"]) == ([0, 1], [None, 1])
    with pytest.raises(GpgmError, match="cannot be the baseline"):
        study.table("outcomes", baseline="none")
    with pytest.raises(GpgmError, match="no treatment 'b'"):
        study.table("outcomes", baseline="b")


@needs_pdflatex
@pytest.mark.parametrize("scale", [1, -1.234e-12])
def test_the_latex_table_fits_an_articles_text(cli, workspace, tmp_path, scale):
    labels = ["[50% & more]", "lexicase selection, population 10000, max depth 17"]
    study_of(workspace, {label: [(0.119 * scale, 150), (scale, 101)] for label in labels})
    assert "Warning" not in cli("export", "s", "outcomes", "--target=-1e-13", "--out=o.tex")
    assert "Overfull" not in compiled(tmp_path, Path("o.tex").read_bytes())
    lines = Path("o.tex").read_text().splitlines()
    caption = " ".join(line.removeprefix("% ") for line in lines if line.startswith("%"))
    assert r"[50\% \& more]" in caption
    compiled(tmp_path, caption.encode())
