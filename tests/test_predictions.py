"""Regression trees, missing cells and predictions, through the commands and stored samplings."""

import errno
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gpgm_core import GpgmError, list_samplings, open_sampling
from gpgm_core.computing.samplings import compute_sampling
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.exports.catalogue import SAMPLING_CATALOGUE
from gpgm_core.readers.table_inspection import inspect_table, table_in_words
from gpgm_core.settings import TableReading
from gpgm_core.workspace.data import identify_data, load_data, save_data

from .support import finished, last_format, read_csv

pytestmark = pytest.mark.filterwarnings(
    "ignore:The chain", "ignore:The intervals", "ignore:Successive"
)

HERE = Path(__file__).parent
RNG = np.random.default_rng(0)
DATES = RNG.choice([20240314, 20240315, 20240316, np.nan], 120)
COATS = RNG.choice(np.array(["red", "grey", None]), 120)
# A missing date behaves like a late one, and a missing coat like no other.
MEANS = 1000 + 100 * ~(DATES <= 20240315) + 50 * pd.isna(COATS)
TABLE = pd.DataFrame({"date": DATES, "coat": COATS, "y": MEANS + RNG.normal(0, 3, 120)})
NEW = {"date": [20240315, 20240316, None, 20240314], "coat": ["red", "red", "grey", None]}
NEW_MEANS = [1000, 1100, 1100, 1050]


def regression(workspace, name):
    TABLE.to_csv("t.csv", index=False)
    return create_sampling(workspace, name, Path("t.csv"), {"iterations": 1000, "chains": 2})


@pytest.fixture
def sampled(workspace, cli):
    return finished(workspace, regression, "r")


def test_a_number_is_sampled_with_missing_cells_and_without_rows_that_lack_it(cli, file):
    path = file(TABLE.to_csv(index=False) + "20240314,red,NA\n", "t.csv")
    command = ["mcmc", path, "--iterations=1000", "--chains=2", "--name=r", "--out=p.json"]
    assert "'y' is missing in 1 of 121 rows, first on line 122" in cli(*command)
    found = json.loads(Path("p.json").read_bytes())
    assert found["predictive_mean"] == pytest.approx(MEANS, abs=8)
    assert sum(found["n_leaves"].values()) == pytest.approx(1)
    splits = [node for node in found["best_tree"] if node["name"] == "date"]
    assert (20240315, "right") in [(node["threshold"], node["missing"]) for node in splits]
    assert "is finished" in cli(*command)


@pytest.mark.parametrize(
    ("distinct", "rows", "kind", "is_number", "is_warned"),
    [
        (10, 12, None, False, False),
        (11, 21, None, True, False),
        (11, 22, None, False, True),
        (100, 500, None, False, True),
        (214, 500, None, True, False),
        (11, 21, "class", False, False),
        (3, 21, "number", True, False),
    ],
)
def test_the_kind_of_a_target(workspace, file, distinct, rows, kind, is_number, is_warned):
    path = file("x,y\n" + "".join(f"{row % 7},{row % distinct}\n" for row in range(rows)))
    told = []
    sampling = create_sampling(workspace, "s", path, {"target_kind": kind}, told.append)
    assert sampling.manifest.recipe.numeric_target == is_number
    assert ("--target-kind" in "".join(told)) == is_warned
    if kind is None:
        size, phrases = table_in_words(inspect_table(path, TableReading()))
        assert ("'y' is a number" in size, "classes" in phrases["y"]) == (is_number, is_warned)


def test_a_stored_table_holds_missing_cells_as_valid_json(tmp_path):
    columns = {"a": np.array([1.5, np.nan]), "b": np.array([None, "x"])}
    save_data(tmp_path, columns)
    assert (tmp_path / "data.json").read_text() == '{"a": [1.5, null], "b": [null, "x"]}'
    np.testing.assert_equal(load_data(tmp_path), columns)
    assert identify_data("t", load_data(tmp_path)) == identify_data("t", columns)


def test_predict_gives_intervals_and_keeps_identifiers(cli, file, sampled):
    frame = pd.DataFrame(NEW | {"id": ["007", "1e3", "=1+1", "NA"], "row": list("abcd")})
    command = ["predict", "r", file(frame.to_csv(index=False), "new.csv")]
    cli(*command, "--out=wide.csv", "--keep=id,row")
    cli(*command, "--out=narrow.csv", "--level=0.5")
    rows = read_csv("wide.csv")
    assert list(rows[0]) == ["row", "prediction", "sd", "lower", "upper", "id", "row (kept)"]
    assert [row["id"] for row in rows] == ["007", "1e3", "'=1+1", "NA"]
    wide = pd.read_csv("wide.csv")
    narrow = pd.read_csv("narrow.csv")
    assert list(wide.prediction) == pytest.approx(NEW_MEANS, abs=8)
    assert np.all(np.diff([wide.lower, narrow.lower, narrow.upper, wide.upper], axis=0) > 0)
    assert "Level should be less than 1" in cli(*command, "--out=a.csv", "--level=90", fails=True)


def test_the_forest_is_stored_made_again_and_mended(cli, sampled, monkeypatch):
    forest = sampled.folder / "forest.npz"
    sampled.chains_folder.rename(sampled.folder / "away")
    expected = open_sampling("r").predict(NEW)
    (sampled.folder / "away").rename(sampled.chains_folder)

    forest.write_bytes(b"damaged")
    with pytest.raises(GpgmError, match="damaged"):
        open_sampling("r").predict(NEW)
    cli("resume", "r")
    assert open_sampling("r").predict(NEW) == expected
    assert forest.exists()

    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    forest.unlink()
    monkeypatch.setattr("gpgm_core.workspace.sampling.write_atomically", refuse)
    assert open_sampling("r").predict(NEW) == expected


def test_a_stored_sampling_is_opened_like_a_run(sampled):
    assert list_samplings() == ["r"]
    sampling = open_sampling("r").wait()
    assert sampling.settings.items() >= {"chains": 2, "target_kind": "number"}.items()
    assert sampling.table("predictions") == sampling.predict(TABLE)
    assert sampling.figure().data
    for what, entry in SAMPLING_CATALOGUE.items():
        sampling.export(what, f"{what}.{last_format(entry)}")
    run = sampling.analyse(windows=2, chain=2)
    assert set(run.aligned(2)[1]) <= {"date", "coat"}
    assert "date" in run.aligned(2)[1] + run.aligned(2)[2]
    with pytest.raises(GpgmError, match="no setting called 'levels'"):
        sampling.predict(NEW, levels=0.5)
    with pytest.raises(GpgmError, match="same number of rows"):
        sampling.predict({"date": [1, 2], "coat": ["red"]})


def test_expressions_predict_the_mixture_of_their_bayesian_regressions(cli, workspace, file):
    x = np.linspace(0.5, 2, 12)
    y = 5 + 2 * x**2.5 + np.random.default_rng(1).normal(0, 0.3, 12)
    path = file(pd.DataFrame({"sin": x, "y": y}).to_csv(index=False))
    flags = ["--functions=*", "--constants=none", "--iterations=300", "--chains=1", "--name=e"]
    cli("mcmc", path, "--expressions", *flags)
    with pytest.warns(UserWarning, match="chain|missing in 1 of 2 rows"):
        found = open_sampling("e").predict({"sin": [None, 2.2]}, level=0.8)
    assert np.isnan(found["prediction"][0])

    # Each expression is a power of x, whose exponent is its number of leaves.
    sampling = workspace.sampling("e")
    sizes = np.diff(sampling.sampler.kept(sampling.stretches(0)).starts)
    powers = Counter((sizes + 1) // 2)
    assert len(powers) > 1
    expected = np.zeros(3)
    for power, count in powers.items():
        values = np.append(x, 2.2) ** power
        standard = (values - values[:-1].mean()) / values[:-1].std()
        design = np.column_stack([np.ones(13), standard])
        old, new = design[:-1], design[-1]
        target = stats.zscore(y)
        covariance = np.linalg.inv(old.T @ old + np.eye(2) / 100)
        line = covariance @ old.T @ target
        noise = (0.01 + target @ (target - old @ line) / 2) / 7
        scale = y.std() * np.sqrt(noise * (1 + new @ covariance @ new))
        student = stats.t(14, y.mean() + y.std() * new @ line, scale)
        shares = student.cdf([found["lower"][1], found["upper"][1]])
        expected += count / len(sizes) * np.array([student.mean(), *shares])
    assert expected == pytest.approx([found["prediction"][1], 0.1, 0.9], rel=1e-5)


def test_a_summary_with_rounded_thresholds_is_read_with_exact_ones(workspace, file):
    path = file("date,y\n" + "20240315,a\n20240316,b\n" * 10)
    values = {"iterations": 100, "chains": 1}
    sampling = create_sampling(workspace, "s", path, values)
    list(compute_sampling(sampling, workers=1))
    stored = sampling.summary().model_dump(exclude={"is_regression"})
    stored["best_tree"][0] = {"name": "date", "arity": 2, "rule": "≤ 2.024032e+07"}
    (sampling.folder / "summary.json").write_text(json.dumps(stored))
    assert sampling.summary().best_tree[0].rule == "≤ 20240315"


def test_the_same_command_resumes_a_sampling_of_format_1(cli, workspace, file):
    shutil.copytree(HERE / "format-1", workspace.root)
    stored = workspace.sampling("unfinished trees")
    path = file(pd.DataFrame(stored.data()).to_csv(index=False), "c.csv")
    flags = ["--min-leaf=2", "--iterations=60", "--chains=1"]
    assert "is finished" in cli("mcmc", path, *flags, "--name", stored.name)
    assert open_sampling(stored.name).predict(path)["prediction"] == list("uuuuuuvvvvvv")


def test_a_stored_regression_with_missing_cells_opens_and_predicts(workspace):
    shutil.copytree(HERE / "format-1-regression", workspace.root)
    stored = open_sampling("prices").predict(NEW)
    assert stored["prediction"] == pytest.approx(NEW_MEANS, abs=8)
    (workspace.sampling("prices").folder / "forest.npz").unlink()
    again = open_sampling("prices").predict(NEW)
    assert again["upper"] == pytest.approx(stored["upper"])
