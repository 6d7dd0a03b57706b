"""The best tree's picture, on trees that are made by hand."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from callbacks.trees import _DIAGNOSTICS
from gpgm_core.exports.best_tree import sheet_and_area
from gpgm_core.figures.best_tree import best_tree
from gpgm_core.figures.marks import Shapes, Texts
from gpgm_core.mcmc.best_nodes import TreeNode
from gpgm_core.mcmc.summary import Summary
from gpgm_core.viewing.view import View

RULE = {"rule": "≤ 20240315", "threshold": 20240315}
NAMES = ["date", "WMW_MEAN", "od280/od315_of_diluted_wines_as_measured_in_the_second_year", "x"]


def summary_of(leaves, shape="random", classes=3):
    """Return a summary with only a best tree. Without classes, it is a regression."""
    rng = np.random.default_rng(leaves)

    def grown(count):
        if count == 1 and classes:
            return [TreeNode(name="leaf", arity=0, counts=rng.integers(1, 99, classes).tolist())]
        if count == 1:
            return [TreeNode(name="leaf", arity=0, n_rows=12, mean=rng.normal(150, 60), sd=7.25)]
        lefts = {"left": count - 1, "right": 1, "even": count // 2}
        left = lefts.get(shape, rng.integers(1, count))
        missing = str(rng.choice(["", "", "left", "right"]))
        split = TreeNode(name=str(rng.choice(NAMES)), arity=2, **RULE, missing=missing)
        return [split, *grown(left), *grown(count - left)]

    return Summary.model_construct(
        classes=[f"variety {number}" for number in range(classes)],
        is_regression=not classes,
        best_tree=grown(leaves),
        best_log_likelihood=-12.5,
    )


def boxes_of(figure):
    """Return each box as its left, top, right and bottom."""
    boxes = []
    for mark in figure.marks:
        if isinstance(mark, Shapes):
            boxes += zip(mark.x[::6], mark.y[::6], mark.x[2::6], mark.y[2::6], strict=True)
    return boxes


def text_boxes(mark):
    """Measure the texts in matplotlib's own font, which is a wide one."""
    font = FontProperties(family="DejaVu Sans", size=mark.size)
    measure = text_to_path.get_text_width_height_descent
    halves = {text: measure(text, font, False)[0] / 2 for text in set(mark.texts)}
    return [
        (spot.x - halves[text], spot.y - 6, spot.x + halves[text], spot.y + 6)
        for spot, text in zip(mark.spots, mark.texts, strict=True)
    ]


def holds(outer, inner):
    starts_within = outer[0] <= inner[0] and outer[1] <= inner[1]
    return starts_within and inner[2] <= outer[2] and inner[3] <= outer[3]


def check_apart(boxes):
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def check_legible(figure):
    labels, answers = [mark for mark in figure.marks if isinstance(mark, Texts)]
    boxes = boxes_of(figure)
    everything = boxes + text_boxes(answers)
    check_apart(everything)
    for text in text_boxes(labels):
        assert any(holds(box, text) for box in boxes)
    left, right = figure.x.limits
    bottom, top = figure.y.limits
    assert all(holds((left, top, right, bottom), box) for box in everything)
    assert min(labels.size, answers.size) >= 11
    return labels.texts


@pytest.mark.parametrize(
    ("leaves", "shape", "classes"),
    [
        (1, "even", 0),
        (7, "random", 6),
        (60, "random", 0),
        (60, "left", 40),
        (60, "right", 3),
        (64, "even", 6),
    ],
)
def test_the_default_picture_holds_the_whole_tree(leaves, shape, classes):
    summary = summary_of(leaves, shape, classes)
    _, area = sheet_and_area(summary, View())
    figure = best_tree(summary, area)
    check_legible(figure)
    assert len(boxes_of(figure)) == 2 * leaves - 1


@pytest.mark.parametrize(
    ("leaves", "view"),
    [(500, View()), (60, View(width=300, height=200)), (60, View(width=700))],
)
def test_what_does_not_fit_is_folded_and_counted(leaves, view):
    summary = summary_of(leaves)
    sheet, area = sheet_and_area(summary, view)
    assert sheet == (view.width or sheet[0], view.height or sheet[1])
    assert max(sheet) <= 5000
    figure = best_tree(summary, area)
    texts = check_legible(figure)
    folded = [int(text.split()[1]) for text in texts if text.startswith("…")]
    ends = (len(boxes_of(figure)) + 1) // 2
    assert ends - len(folded) + sum(folded) == leaves
    assert "folded" in figure.title
    assert len(figure.table["path"]) == 2 * leaves - 1


@pytest.mark.parametrize("area", [(1000, 500), (1000, 90)])
def test_rules_missing_cells_and_means_are_shown_as_they_are(area):
    nodes = [
        TreeNode(name="date", arity=2, **RULE, missing="right"),
        TreeNode(name="leaf", arity=0, n_rows=9, mean=1000000.251, sd=0.5),
        TreeNode(name="leaf", arity=0, n_rows=5, mean=1000020.0, sd=12.34),
    ]
    summary = summary_of(1, classes=0).model_copy(update={"best_tree": nodes})
    figure = best_tree(summary, area)
    *_, low, high, labels, answers = figure.marks
    assert " ".join(labels.texts).startswith("date ≤ 20240315 1,000,000.25 ± 0.5")
    assert labels.spots[0].hover == "date ≤ 20240315\nA missing cell counts as no"
    assert answers.texts == ["yes", "no or missing"]
    assert (low.colour, high.colour) == (figure.legend[0][1], figure.legend[4][1])
    assert figure.table["rule"][0] == "≤ 20240315"
    assert figure.table["missing"][0] == "right"
    assert figure.table["mean"] == [None, 1000000.251, 1000020.0]


def test_a_diagnostic_is_not_rounded_to_its_limit():
    assert _DIAGNOSTICS["r_hat"].text(1.053) == "1.053"
    assert _DIAGNOSTICS["r_hat"].text(1.0502) == "1.0502"
    assert _DIAGNOSTICS["effective_size"].text(99.7) == "99.7"
    assert _DIAGNOSTICS["root_agreement"].text(0.797) == "79.7%"
