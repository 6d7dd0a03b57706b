import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from gpgm_core.analysis.statistics import band, pairwise_tests


@pytest.fixture
def values():
    """Column k has k known runs."""
    found = np.random.default_rng(0).normal(size=(30, 31))
    found[np.arange(30)[:, None] >= np.arange(31)] = np.nan
    return found


def test_a_means_band_is_students(values):
    found = band(values, "mean")
    assert np.isnan(found.low[:2]).all()
    for runs in range(2, 31):
        assert (found.low[runs], found.high[runs]) == pytest.approx(
            stats.ttest_1samp(values[:runs, runs], 0).confidence_interval()
        )


def test_a_medians_band_is_from_order_statistics(values):
    found = band(values, "median")
    assert np.isnan([*found.low[:6], *found.high[:6], found.centre[0]]).all()
    np.testing.assert_allclose(found.centre[1:], np.nanmedian(values[:, 1:], axis=0))
    for runs in range(6, 31):
        assert (found.low[runs], found.high[runs]) == tuple(
            stats.quantile_test(values[:runs, runs]).confidence_interval()
        )


def test_pairwise_tests_count_pairs_and_are_corrected():
    rng = np.random.default_rng(1)
    groups = {
        name: rng.integers(6, size=9) + shift
        for name, shift in zip("abcd", (0.0, 0, 2, 4), strict=True)
    }
    table = pairwise_tests(groups | {"unknown": np.array([np.nan])})
    assert len(table["p"]) == 6
    for first, second, effect in zip(table["first"], table["second"], table["a12"], strict=True):
        assert effect == pytest.approx(
            np.mean([(a > b) + (a == b) / 2 for a in groups[first] for b in groups[second]])
        )
    np.testing.assert_allclose(table["p_holm"], multipletests(table["p"], method="holm")[1])
    assert pairwise_tests({"a": np.arange(4.0), "b": np.arange(4.0, 8)})["p"] == [
        pytest.approx(2 / 70)
    ]  # of 8 choose 4
    assert pairwise_tests({"a": np.ones(3), "b": np.ones(3)})["p_holm"] == [1]


def test_exact_solutions_tie_whatever_their_rounding_error():
    tests = pairwise_tests({"a": np.zeros(5), "b": 1e-32 * np.arange(1, 6)})
    assert (tests["p"], tests["a12"]) == ([1], [0.5])
