"""Bayesian classification trees for scikit-learn."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.diagnostics import MOST_R_HAT
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import summarise
from gpgm_core.settings import Chains, TreePrior, worker_count


class BayesianTreeClassifier(ClassifierMixin, BaseEstimator):
    """Averages the classification trees that MCMC samples. The parameters are the flags of ``gpgm mcmc``.

    A DataFrame's columns of text or categories are categorical. ``n_jobs`` threads run the chains: one for None, and
    one for each core for -1. The result does not depend on it.

    Attributes:
        r_hat_, effective_size_, root_agreement_: How well the chains mixed.
        warnings_: What is wrong with that, in words, if anything.
    """

    def __init__(
        self,
        *,
        alpha: float = 0.95,
        beta: float = 0.8,
        min_leaf: int = 5,
        proposal: str = "branch",
        plain: bool = False,
        iterations: int = 50_000,
        chains: int = 4,
        temperatures: int = 4,
        kept: int = 10_000,
        burn_in: float = 0.2,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha, self.beta, self.min_leaf = alpha, beta, min_leaf
        self.proposal, self.plain, self.iterations, self.chains, self.burn_in = (
            proposal,
            plain,
            iterations,
            chains,
            burn_in,
        )
        self.temperatures, self.kept, self.random_state, self.n_jobs = (
            temperatures,
            kept,
            random_state,
            n_jobs,
        )

    def fit(self, X: Any, y: Any) -> Self:
        kinds = X.infer_objects().dtypes if hasattr(X, "iloc") else None
        self._categorical = [
            at for at, kind in enumerate(() if kinds is None else kinds) if kind.kind in "OUS"
        ]
        numbers, y = validate_data(self, self._without_text(X), y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise GpgmError(
                f"y has only one class, {excerpt(self.classes_[0])}, so there is nothing to learn."
            )
        cases, settings = (
            Cases(self._columns(X, numbers) | {"class": labels.astype(float)}),
            self.get_params(),
        )
        chains = Chains.among(
            settings | {"seed": int(check_random_state(self.random_state).randint(2**31))}
        )
        sampler = Sampler(cases, TreePrior.among(settings), chains)
        with ThreadPoolExecutor(
            worker_count(None if self.n_jobs == -1 else self.n_jobs or 1)
        ) as pool:
            found = list(pool.map(sampler.whole, range(chains.chains)))
        summary = summarise(sampler, found)
        self.r_hat_, self.effective_size_, self.root_agreement_ = (
            summary.r_hat,
            summary.effective_size,
            summary.root_agreement,
        )
        self.warnings_, self._sampler, self._trees = (
            summary.warnings,
            sampler,
            list(map(sampler.distinct, found)),
        )
        self._cases = cases
        if summary.r_hat > MOST_R_HAT:
            warnings.warn(self.warnings_[0], ConvergenceWarning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        codes = self._cases.encode(
            self._columns(X, validate_data(self, self._without_text(X), reset=False))
        )
        return self._sampler.probabilities(self._trees, codes)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _without_text(self, X: Any) -> Any:
        """Put numbers in the place of categories, missing where they are, so that scikit-learn checks the rest."""
        if not self._categorical:
            return X
        if not hasattr(X, "iloc") or X.shape[1] <= max(self._categorical):
            raise GpgmError(
                "X should be a DataFrame with the same columns as in fit, as some are categorical."
            )
        numbers = X.copy()
        for at in self._categorical:
            numbers.isetitem(at, np.where(X.iloc[:, at].isna(), np.nan, 0.0))
        return numbers

    def _columns(self, X: Any, numbers: np.ndarray) -> dict[str, np.ndarray]:
        texts = {at: X.iloc[:, at].to_numpy().astype(str) for at in self._categorical}
        return {str(at): texts.get(at, column) for at, column in enumerate(numbers.astype(float).T)}
