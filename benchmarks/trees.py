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


def noisy() -> tuple[np.ndarray, np.ndarray]:
    """768 rows by 8 features, like the paper's table in size, ties and difficulty."""
    x, y = datasets.make_classification(
        768, 8, n_informative=4, flip_y=0.3, weights=[0.65], random_state=0
    )
    return np.column_stack([column.round(1 + at % 2) for at, column in enumerate(x.T)]), y


TABLES = {
    name: getattr(datasets, f"load_{name}")(return_X_y=True)
    for name in ("iris", "wine", "breast_cancer")
} | {"noisy": noisy()}


def cases_of(name: str) -> Cases:
    x, y = TABLES[name]
    return Cases({str(at): column for at, column in enumerate(x.T)} | {"y": y.astype(float)})


def timed(name: str, **settings: object) -> tuple[float, Summary]:
    sampler = Sampler(cases_of(name), TreePrior(), Chains(**settings))
    start = time.process_time()
    chains = list(map(sampler.whole, range(sampler.chains.chains)))
    return time.process_time() - start, summarise(sampler, chains)


def speed() -> None:
    times = sorted(timed("noisy", plain=True, chains=1, seed=seed)[0] for seed in range(5))
    sample(lambda g: g.flip(0.5), float, 10)  # loads its diagnostics
    start = time.process_time()
    sample(*priors.tree_prior(cases_of("noisy"), TreePrior()), 10_000, 1)
    generic = 25 * (time.process_time() - start)
    print(f"250,000 plain branch iterations: {', '.join(f'{each:.2f}' for each in times)} CPU s")
    print(f"The median is {times[2] / generic:.4f} of the same prior as a Python program")


def wine() -> None:
    for seed in range(5):
        seconds, found = timed("wine", seed=seed)
        print(
            f"R-hat {found.r_hat:.3f}, effective size {found.effective_size:.0f},",
            f"roots {found.root_agreement:.0%}, {seconds:.0f} CPU s",
        )


def proposals() -> None:
    for name in TABLES:
        for plain, iterations in ((True, 250_000), (False, 50_000)):
            for proposal in ("branch", "sequential"):
                runs = [
                    timed(
                        name,
                        plain=plain,
                        proposal=proposal,
                        iterations=iterations,
                        temperatures=4,
                        seed=seed,
                    )
                    for seed in range(3)
                ]
                rates = sorted(found.effective_size / seconds for seconds, found in runs)
                r_hat = statistics.median(found.r_hat for _, found in runs)
                print(
                    f"{name:14} {plain=:d} {proposal:10} per CPU s:",
                    f" {rates[1]:.3g} ({rates[0]:.3g} to {rates[2]:.3g}), R-hat {r_hat:.2f}",
                    flush=True,
                )


def loss(y: np.ndarray, chances: np.ndarray) -> float:
    """Log loss with no chance below 0.001, or one sure mistake would decide it."""
    return log_loss(y, chances.clip(1e-3) / chances.clip(1e-3).sum(axis=1, keepdims=True))


def meta_trees(x: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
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
    grid = {"max_depth": [1, 2, 3, 4, 6], "min_samples_leaf": [1, 5, 10, 20, 40]}
    learners = {
        "gpgm": lambda x, y: BayesianTreeClassifier(random_state=0).fit(x, y).predict_proba,
        "tuned tree": lambda x, y: (
            GridSearchCV(
                DecisionTreeClassifier(random_state=0),
                grid,
                scoring=lambda tree, x, y: -loss(y, tree.predict_proba(x)),
            )
            .fit(x, y)
            .predict_proba
        ),
        "forest": lambda x, y: RandomForestClassifier(300, random_state=0).fit(x, y).predict_proba,
        "meta-trees": meta_trees,
    }
    for name, (x, y) in TABLES.items():
        for learner, fit in learners.items():
            start, losses = time.process_time(), []
            for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
                losses.append(loss(y[test], fit(x[train], y[train])(x[test])))
            print(
                f"{name:14} {learner:10}",
                f"{np.mean(losses):.3f} ± {np.std(losses, ddof=1) / 5**0.5:.3f},",
                f"{time.process_time() - start:.0f} CPU s",
                flush=True,
            )


if __name__ == "__main__":
    timed("iris", iterations=100)  # compiles the kernels
    for part in sys.argv[1:] or ["speed", "wine", "proposals", "predictions"]:
        print(f"== {part}")
        {"speed": speed, "wine": wine, "proposals": proposals, "predictions": predictions}[part]()
