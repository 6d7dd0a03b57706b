"""Blank rows, wide intervals and rules about missing cells."""

import numpy as np
import pandas as pd
import pytest

from gpgm_core import BayesianTreeClassifier, BayesianTreeRegressor, GpgmError
from gpgm_core.exports.expression_predictions import _warn_of_overflows
from gpgm_core.figures.chains import _stay_axis
from gpgm_core.mcmc.best_nodes import TreeNode, plainly_worded
from gpgm_core.readers.text_tables import read_text_table
from gpgm_core.settings import TableReading, stay_silent


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("a,b\n,\n1,x\n,\n\n2,y\n,\n", ["", "1", "", "2"]),
        ("a\n1\n\n2\n\n", ["1", "", "2"]),
        ('a,b\n1,"x\n,\ny"\n2,z\n', ["1", "2"]),
    ],
)
def test_blank_rows_keep_their_place(tmp_path, text, cells):
    path = tmp_path / "t.csv"
    path.write_text(text)
    table = read_text_table(path, TableReading(), stay_silent, keeps_blank_rows=True)
    assert table.cells["a"] == cells


@pytest.mark.parametrize(("noise", "is_wide"), [(0.1, True), (1, False)])
def test_intervals_that_the_prior_widens_are_warned_of(recwarn, noise, is_wide):
    x = np.repeat([[0], [1]], 150, axis=0)
    y = 10 * x[:, 0] + np.random.default_rng(0).normal(0, noise, 300)
    fitted = BayesianTreeRegressor(iterations=300, max_doublings=0, random_state=0).fit(x, y)
    [[lower, upper]] = fitted.predict_interval([[0]])
    assert (upper - lower > 2 * 3.29 * noise) == is_wide
    assert any("too wide" in str(each.message) for each in recwarn) == is_wide
    assert any("too wide" in each for each in fitted.warnings_) == is_wide


def test_splits_are_worded_for_the_cells_that_can_arrive():
    def split(threshold, missing):
        return TreeNode(name="w", arity=2, rule="≤", threshold=threshold, missing=missing)

    leaf = TreeNode(name="leaf", arity=0)
    nodes = [split(0, "right"), split(-2, "left"), leaf, leaf, split(-1, "left"), leaf, leaf]
    splits = [(node.rule, node.missing) for node in plainly_worded(nodes) if node.arity]
    assert splits == [("≤", "right"), ("≤", ""), ("is missing", "left")]
    nodes = [split(0, "left"), split(1, "right"), leaf, leaf, leaf]
    assert plainly_worded(nodes)[1].rule == "is not missing"


@pytest.mark.parametrize("kind", [BayesianTreeClassifier, BayesianTreeRegressor])
def test_a_column_of_dates_is_named(kind):
    table = pd.DataFrame({"x": 1.0, "day": pd.date_range("2024-01-01", periods=4)})
    with pytest.raises(GpgmError, match=r"'day' holds dates.*Convert"):
        kind().fit(table, [0, 1, 0, 1])


def test_rows_in_which_most_expressions_overflow_are_counted():
    warnings = []
    _warn_of_overflows(np.array([0, 0.5, 0.6, 0.9, 1]), warnings.append)
    assert "Every expression overflows in 1 row" in warnings[0]
    assert "Most expressions overflow in 2 rows" in warnings[1]


def test_stays_have_few_ticks():
    assert [label for _, label in _stay_axis(16, 163).ticks] == ["10", "20", "50", "100", "200"]
