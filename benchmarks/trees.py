"""Bayesian classification and regression trees.

Name the parts to run: speed, wine, proposals, mixing, predictions, regression, large. After them,
name tables to leave out the others. The part predictions needs bayesml, and regression stochtree.
"""

import json
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measure import ROOT, python_in, release
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.datasets import engel

from gpgm_core import BayesianTreeClassifier, BayesianTreeRegressor, sample
from gpgm_core.mcmc import predicting, priors
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import Summary, summarise
from gpgm_core.settings import Chains, TreePrior

Predictor = Callable[[np.ndarray], np.ndarray]
"""Takes rows, and returns each one's class probabilities."""

Forecast = tuple[np.ndarray, np.ndarray]
"""Some rows' predicted means, and their 90% intervals as ``[row, end]``."""

ENDS = [0.05, 0.95]
MIXING_ITERATIONS = 20_000
LARGE_ROWS = 50_000
LARGE_NEW_ROWS = 10_000


def noisy() -> tuple[np.ndarray, np.ndarray]:
    """768 rows by 8 features, like the paper's table in size, ties and difficulty."""
    x, y = datasets.make_classification(
        768, 8, n_informative=4, flip_y=0.3, weights=[0.65], random_state=0
    )
    columns = []
    for index, column in enumerate(x.T):
        decimals = 2 if index % 2 else 1
        columns.append(column.round(decimals))
    return np.column_stack(columns), y


TABLES = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "breast_cancer": datasets.load_breast_cancer(return_X_y=True),
    "noisy": noisy(),
}


def food_spending() -> tuple[np.ndarray, np.ndarray]:
    """Engel's 235 households, whose spending on food varies more at higher incomes."""
    table = engel.load_pandas().data
    return table[["income"]].to_numpy(), table["foodexp"].to_numpy()


REGRESSION_TABLES = {
    "diabetes": datasets.load_diabetes(return_X_y=True),
    "friedman": datasets.make_friedman1(500, noise=1, random_state=0),
    "engel": food_spending(),
}

LARGE_TABLES = {
    "large_classes": lambda n_rows: datasets.make_classification(n_rows, 10, random_state=0),
    "large_numbers": lambda n_rows: datasets.make_friedman1(n_rows, noise=1, random_state=0),
}


def chosen(tables: dict) -> dict:
    """Return the tables that the command line names, or all of them if it names none of these."""
    return {name: tables[name] for name in tables if name in sys.argv[2:]} or tables


def cases_of(name: str) -> Cases:
    x, y = TABLES[name]
    features = {str(index): column for index, column in enumerate(x.T)}
    return Cases(features | {"y": y.astype(float)})


def timed(name: str, **settings: object) -> tuple[float, Summary]:
    """Sample trees for a table. Return the CPU seconds, and the chains' summary."""
    sampler = Sampler(cases_of(name), TreePrior(), Chains(**settings))
    start = time.process_time()
    chains = [sampler.whole(chain) for chain in range(sampler.chains.chains)]
    return time.process_time() - start, summarise(sampler, chains)


def speed() -> None:
    times = sorted(timed("noisy", plain=True, chains=1, seed=seed)[0] for seed in range(5))
    sample(lambda g: g.flip(0.5), float, 10)  # loads its diagnostics
    start = time.process_time()
    prior, log_likelihood = priors.tree_prior(cases_of("noisy"), TreePrior())
    sample(prior, log_likelihood, 10_000, 1)
    as_program = 25 * (time.process_time() - start)  # scaled to 250,000 iterations
    listed = ", ".join(f"{seconds:.2f}" for seconds in times)
    print(f"250,000 plain branch iterations: {listed} CPU s")
    share = statistics.median(times) / as_program
    print(f"The median is {share:.4f} of the same prior as a Python program")


def wine() -> None:
    for seed in range(5):
        seconds, found = timed("wine", seed=seed, iterations=100_000)
        print(
            f"R-hat {found.r_hat:.3f}, effective size {found.effective_size:.0f},",
            f"roots {found.root_agreement:.0%}, {seconds:.1f} CPU s",
        )


def mixing_rates(name: str, **settings: object) -> str:
    """Describe the effective size per CPU second, and R-hat, over three seeds."""
    runs = [timed(name, seed=seed, **settings) for seed in range(3)]
    lowest, median, highest = sorted(found.effective_size / seconds for seconds, found in runs)
    r_hat = statistics.median(found.r_hat for _, found in runs)
    return f"{median:.3g} ({lowest:.3g} to {highest:.3g}), R-hat {r_hat:.2f}"


def proposals() -> None:
    for name in chosen(TABLES):
        for proposal in ("branch", "sequential"):
            rates = mixing_rates(name, plain=True, proposal=proposal)
            print(f"{name:14} {proposal:10} per CPU s:  {rates}", flush=True)


# This runs with either version's code. It reads a table, and prints the rate of each of 3 seeds.
MIXING_SCRIPT = """
import json, time
import numpy as np
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import summarise
from gpgm_core.settings import Chains, TreePrior

columns, iterations = json.load(sys.stdin)
cases = Cases({name: np.array(column) for name, column in columns.items()})
Sampler(cases, TreePrior(), Chains(iterations=20)).whole(0)
for seed in range(3):
    sampler = Sampler(cases, TreePrior(), Chains(iterations=iterations, seed=seed))
    start = time.process_time()
    chains = [sampler.whole(chain) for chain in range(sampler.chains.chains)]
    seconds = time.process_time() - start
    print(summarise(sampler, chains).effective_size / seconds)
"""


def median_rate(version: Path, name: str) -> float:
    """Return the effective size per CPU second of the default sampler in this folder's code."""
    columns = {key: column.tolist() for key, column in cases_of(name).columns.items()}
    printed = subprocess.check_output(
        python_in(version, MIXING_SCRIPT), input=json.dumps([columns, MIXING_ITERATIONS]), text=True
    )
    return statistics.median(float(line) for line in printed.split())


def mixing() -> None:
    ratios = []
    for name in chosen(TABLES):
        now = median_rate(ROOT, name)
        released = median_rate(release(), name)
        ratios.append(now / released)
        print(
            f"{name:14} {now:.3g} per CPU s, the release {released:.3g}: {ratios[-1]:.1f} times",
            flush=True,
        )
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f} times")


def loss(y: np.ndarray, chances: np.ndarray) -> float:
    """Log loss with no chance below 0.001, or one sure mistake would decide it."""
    clipped = chances.clip(1e-3)
    return log_loss(y, clipped / clipped.sum(axis=1, keepdims=True))


def bayesian_trees(x: np.ndarray, y: np.ndarray) -> Predictor:
    return BayesianTreeClassifier(random_state=0).fit(x, y).predict_proba


def tuned_tree(x: np.ndarray, y: np.ndarray) -> Predictor:
    def score(tree: DecisionTreeClassifier, x: np.ndarray, y: np.ndarray) -> float:
        return -loss(y, tree.predict_proba(x))

    grid = {"max_depth": [1, 2, 3, 4, 6], "min_samples_leaf": [1, 5, 10, 20, 40]}
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, scoring=score)
    return search.fit(x, y).predict_proba


def forest(x: np.ndarray, y: np.ndarray) -> Predictor:
    return RandomForestClassifier(300, random_state=0).fit(x, y).predict_proba


def meta_trees(x: np.ndarray, y: np.ndarray) -> Predictor:
    from bayesml import categorical, metatree

    model = metatree.LearnModel(
        x.shape[1],
        0,
        c_max_depth=6,
        SubModel=categorical,
        sub_constants={"c_degree": int(y.max()) + 1},
    )
    model.fit(x, None, y, alg_type="MTRF", random_state=0)
    return model.predict_proba


def with_error(scores: list[float]) -> str:
    error = np.std(scores, ddof=1) / len(scores) ** 0.5
    return f"{np.mean(scores):.3f} ± {error:.3f}"


def n_unmixed(caught: list[warnings.WarningMessage]) -> int:
    return sum(each.category is ConvergenceWarning for each in caught)


def predictions() -> None:
    learners = {
        "gpgm": bayesian_trees,
        "tuned tree": tuned_tree,
        "forest": forest,
        "meta-trees": meta_trees,
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, (x, y) in chosen(TABLES).items():
        for learner, fit in learners.items():
            start = time.process_time()
            losses = []
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ConvergenceWarning)
                for train, test in folds.split(x, y):
                    predict = fit(x[train], y[train])
                    losses.append(loss(y[test], predict(x[test])))
            print(
                f"{name:14} {learner:10}",
                f"{with_error(losses)}, {n_unmixed(caught)} folds warn,",
                f"{time.process_time() - start:.0f} CPU s",
                flush=True,
            )


def bayesian_forecast(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Forecast:
    model = BayesianTreeRegressor(random_state=0).fit(x, y)
    return model.predict(new), model.predict_interval(new)


def around(means: np.ndarray, residuals: np.ndarray) -> Forecast:
    """A learner without intervals gets them from its residuals on rows that it did not see."""
    return means, means[:, None] + np.quantile(residuals, ENDS)


def tuned_tree_forecast(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Forecast:
    grid = {"max_depth": [1, 2, 3, 4, 6, 8], "min_samples_leaf": [1, 5, 10, 20, 40]}
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(
        DecisionTreeRegressor(random_state=0), grid, scoring="neg_mean_squared_error", cv=folds
    )
    tree = search.fit(x, y).best_estimator_
    return around(tree.predict(new), y - cross_val_predict(tree, x, y, cv=folds))


def forest_forecast(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Forecast:
    model = RandomForestRegressor(300, oob_score=True, random_state=0).fit(x, y)
    return around(model.predict(new), y - model.oob_prediction_)


def bart_forecast(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Forecast:
    from stochtree import BARTModel

    model = BARTModel()
    model.sample(X_train=x, y_train=y, X_test=new, num_mcmc=1000, general_params={"random_seed": 0})
    draws = np.random.default_rng(0).normal(model.y_hat_test, np.sqrt(model.global_var_samples))
    return model.y_hat_test.mean(axis=1), np.quantile(draws, ENDS, axis=1).T


def regression() -> None:
    learners = {
        "gpgm": bayesian_forecast,
        "tuned tree": tuned_tree_forecast,
        "forest": forest_forecast,
        "stochtree": bart_forecast,
    }
    folds = KFold(5, shuffle=True, random_state=0)
    for name, (x, y) in chosen(REGRESSION_TABLES).items():
        for learner, forecast in learners.items():
            start = time.process_time()
            errors = []
            ends = np.empty((len(y), 2))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ConvergenceWarning)
                for train, test in folds.split(x):
                    means, ends[test] = forecast(x[train], y[train], x[test])
                    errors.append(root_mean_squared_error(y[test], means))
            lower, upper = ends.T
            coverage = np.mean((lower <= y) & (y <= upper))
            print(
                f"{name:14} {learner:10} RMSE {with_error(errors)},",
                f"90% intervals cover {coverage:.1%} and are {np.mean(upper - lower):.3g} wide,",
                f"{n_unmixed(caught)} folds warn, {time.process_time() - start:.0f} CPU s",
                flush=True,
            )


def clocked(label: str, function: Callable, *arguments: object) -> object:
    """Call a function, print its CPU time, and return its result."""
    start = time.process_time()
    result = function(*arguments)
    print(f"  {label}: {time.process_time() - start:.3f} CPU s", flush=True)
    return result


def sample_and_predict(cases: Cases, new_codes: np.ndarray, settings: Chains) -> None:
    sampler = Sampler(cases, TreePrior(), settings).bounded()
    chains = clocked("sampling", list, map(sampler.whole, range(settings.chains)))
    merged = clocked("merging and counting", sampler.forest, chains)
    megabytes = sum(array.nbytes for array in merged) / 2**20
    print(f"  {len(merged.leaves):,} different leaves, {megabytes:.0f} MB")
    predictors = [predicting.class_probabilities]
    if cases.numeric_target:
        predictors = [predicting.means_and_sds, predicting.intervals]
    one_row = new_codes[:, :1].copy()
    for predict in predictors:
        predict(merged, one_row)  # loads its kernel
        clocked(f"{predict.__name__} of 1 row", predict, merged, one_row)
        clocked(f"{predict.__name__} of {new_codes.shape[1]:,} rows", predict, merged, new_codes)


def large() -> None:
    for name, make in chosen(LARGE_TABLES).items():
        x, y = make(LARGE_ROWS + LARGE_NEW_ROWS)
        old = {str(index): column for index, column in enumerate(x[:LARGE_ROWS].T)}
        new = {str(index): column for index, column in enumerate(x[LARGE_ROWS:].T)}
        cases = Cases(old | {"y": y[:LARGE_ROWS]}, numeric_target=y.dtype.kind == "f")
        print(f"{name}, {LARGE_ROWS:,} rows")
        sample_and_predict(cases, cases.encode(new), Chains())


PARTS = {
    "speed": speed,
    "wine": wine,
    "proposals": proposals,
    "mixing": mixing,
    "predictions": predictions,
    "regression": regression,
    "large": large,
}


def named_parts() -> list[str]:
    """Return the parts that the command line names. After another part, wine is the table."""
    known = [*PARTS, *TABLES, *REGRESSION_TABLES, *LARGE_TABLES]
    parts = []
    for word in sys.argv[1:]:
        if word not in known:
            sys.exit(f"There is no part or table {word!r}. Choose from {', '.join(known)}.")
        is_table = word in TABLES and len(parts) > 0
        if word in PARTS and not is_table:
            parts.append(word)
    return parts or list(PARTS)


if __name__ == "__main__":
    parts_to_run = named_parts()
    timed("iris", iterations=100)  # compiles the kernels
    for part in parts_to_run:
        print(f"== {part}")
        PARTS[part]()
