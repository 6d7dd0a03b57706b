"""The estimators on ordinary tables."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from gpgm_core import BayesianTreeClassifier, BayesianTreeRegressor, GpgmError, estimator
from gpgm_core.mcmc import diagnostics

pytestmark = pytest.mark.filterwarnings("ignore:The chain", "ignore:The intervals")

QUICK = {"iterations": 1000, "chains": 2, "max_doublings": 0, "random_state": 0}
X = np.arange(40.0)[:, None]
STEP = np.repeat([1.0, 3], 20) + np.tile([-0.1, 0.1], 20)


@pytest.mark.long
def test_the_regressor_passes_scikit_learns_checks():
    regressor = BayesianTreeRegressor(iterations=400, chains=2, max_doublings=1)
    results = check_estimator(regressor, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("values", [[1.5, 2.5], ["red", "blue"]])
def test_a_missing_cell_can_tell_the_class(gap, values):
    table = pd.DataFrame({"cell": pd.Series([*values, gap] * 15, dtype=object), "empty": None})
    classes = ["there", "there", "gone"] * 15
    fitted = BayesianTreeClassifier(**QUICK).fit(table, classes)
    assert pickle.loads(pickle.dumps(fitted)).predict(table).tolist() == classes
    assert fitted.feature_uses_ == {"cell": pytest.approx(1), "empty": 0}
    assert "missing" in fitted.best_tree_text()


def test_rows_without_a_target_are_counted_and_left_out():
    rows = [[None], *X.tolist(), [5]]
    for kind, y in [(BayesianTreeRegressor, STEP), (BayesianTreeClassifier, STEP.astype(str))]:
        with pytest.warns(UserWarning, match="Left out 2 rows without a target"):
            fitted = kind(**QUICK).fit(rows, [None, *y, np.nan])
        assert fitted.predict(rows).tolist() == kind(**QUICK).fit(X, y).predict(rows).tolist()


def test_the_best_tree_has_exact_thresholds_and_the_columns_names():
    table = pd.DataFrame({"date": 20240296 + X[:, 0]})
    fitted = BayesianTreeClassifier(**QUICK).fit(table, np.repeat(["old", "new"], 20))
    assert fitted.best_tree_[0].threshold == 20240315
    assert fitted.best_tree_text().splitlines() == [
        "if date ≤ 20240315:",
        "    old (20 of 20 rows)",
        "else:",
        "    new (20 of 20 rows)",
    ]
    text = BayesianTreeRegressor(**QUICK).fit(X, STEP).best_tree_text()
    assert text.splitlines()[:2] == ["if x0 ≤ 19:", "    1 (sd 0.1, 20 rows)"]


@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900])
def test_the_targets_unit_does_not_matter(unit):
    usual = BayesianTreeRegressor(**QUICK).fit(X, STEP)
    scaled = BayesianTreeRegressor(**QUICK).fit(X, STEP * unit)
    moments = np.array(scaled.predict(X, return_std=True))
    assert moments / unit == pytest.approx(np.array(usual.predict(X, return_std=True)))
    assert scaled.predict_interval(X) / unit == pytest.approx(usual.predict_interval(X))


def test_a_constant_target_is_predicted_exactly():
    fitted = BayesianTreeRegressor(**QUICK).fit(X, np.full(40, 0.1))
    assert fitted.predict_interval([[3]]).tolist() == [[0.1, 0.1]]
    with pytest.raises(GpgmError, match="above 0 and below 1"):
        fitted.predict_interval(X, 90)


def test_chains_are_doubled_only_while_they_disagree_and_within_bounds(monkeypatch):
    regressor = BayesianTreeRegressor(iterations=2000, chains=2, max_doublings=2, random_state=0)
    assert regressor.fit(X, STEP).n_iter_ == 2000
    monkeypatch.setattr(diagnostics, "LEAST_AGREEMENT", 1.1)
    with pytest.warns(ConvergenceWarning, match="root features overlap"):
        assert regressor.fit(X, STEP).n_iter_ == 8000
    monkeypatch.setattr(estimator, "_MOST_SECONDS", 0)
    assert regressor.fit(X, STEP).n_iter_ == 2000
