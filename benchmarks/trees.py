"""Bayesian classification trees.

Name the parts to run: speed, wine, proposals, predictions. The last needs bayesml.
"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from gpgm_core import BayesianTreeClassifier, sample
from gpgm_core.mcmc import priors
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import Summary, summarise
from gpgm_core.settings import Chains, TreePrior

Predictor = Callable[[np.ndarray], np.ndarray]
"""Takes rows, and returns each one's class probabilities."""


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
        seconds, found = timed("wine", seed=seed)
        print(
            f"R-hat {found.r_hat:.3f}, effective size {found.effective_size:.0f},",
            f"roots {found.root_agreement:.0%}, {seconds:.0f} CPU s",
        )


def mixing(name: str, **settings: object) -> str:
    """Describe the effective size per CPU second, and R-hat, over three seeds."""
    runs = [timed(name, temperatures=4, seed=seed, **settings) for seed in range(3)]
    lowest, median, highest = sorted(found.effective_size / seconds for seconds, found in runs)
    r_hat = statistics.median(found.r_hat for _, found in runs)
    return f"{median:.3g} ({lowest:.3g} to {highest:.3g}), R-hat {r_hat:.2f}"


def proposals() -> None:
    for name in TABLES:
        for plain, iterations in ((True, 250_000), (False, 50_000)):
            for proposal in ("branch", "sequential"):
                rates = mixing(name, plain=plain, proposal=proposal, iterations=iterations)
                print(f"{name:14} {plain=:d} {proposal:10} per CPU s:  {rates}", flush=True)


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


def predictions() -> None:
    learners = {
        "gpgm": bayesian_trees,
        "tuned tree": tuned_tree,
        "forest": forest,
        "meta-trees": meta_trees,
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, (x, y) in TABLES.items():
        for learner, fit in learners.items():
            start = time.process_time()
            losses = []
            for train, test in folds.split(x, y):
                predict = fit(x[train], y[train])
                losses.append(loss(y[test], predict(x[test])))
            error = np.std(losses, ddof=1) / len(losses) ** 0.5
            print(
                f"{name:14} {learner:10}",
                f"{np.mean(losses):.3f} ± {error:.3f},",
                f"{time.process_time() - start:.0f} CPU s",
                flush=True,
            )


PARTS = {"speed": speed, "wine": wine, "proposals": proposals, "predictions": predictions}

if __name__ == "__main__":
    timed("iris", iterations=100)  # compiles the kernels
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}")
        PARTS[part]()
