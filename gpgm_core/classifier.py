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
from gpgm_core.settings import Chains, TreePrior, warn_in_python, warn_of_idle_chains, worker_count

# NumPy's kinds of objects, strings and bytes. A pandas category counts as an object.
_TEXT_KINDS = "OUS"
_SEED_LIMIT = 2**31
_TEMPERATURES = 4


class BayesianTreeClassifier(ClassifierMixin, BaseEstimator):
    """Averages the classification trees that MCMC samples.

    The parameters are the flags of ``gpgm mcmc``. A DataFrame's columns of text or categories are
    categorical. ``n_jobs`` threads run the chains: one for None, one for each core for -1, one
    fewer for -2, and so on. The result does not depend on their number.

    Attributes:
        r_hat_, effective_size_, root_agreement_: How well the chains mixed.
        warnings_: What is wrong with their mixing, in words, if anything is.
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
        temperatures: int = _TEMPERATURES,
        kept: int = 10_000,
        burn_in: float = 0.2,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.min_leaf = min_leaf
        self.proposal = proposal
        self.plain = plain
        self.iterations = iterations
        self.chains = chains
        self.temperatures = temperatures
        self.kept = kept
        self.burn_in = burn_in
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Sample trees for the rows ``X`` and their classes ``y``."""
        self._categorical = _text_columns(X)
        cases = self._checked_cases(X, y)
        sampler = self._new_sampler(cases)
        with ThreadPoolExecutor(self._n_threads()) as pool:
            chains = list(pool.map(sampler.whole, range(sampler.chains.chains)))
        summary = summarise(sampler, chains)

        # Users pickle fitted classifiers, so the private attributes must keep their names too.
        self._cases = cases
        self._sampler = sampler
        self._trees = [sampler.distinct(chain) for chain in chains]
        self.r_hat_ = summary.r_hat
        self.effective_size_ = summary.effective_size
        self.root_agreement_ = summary.root_agreement
        self.warnings_ = summary.warnings
        if summary.r_hat > MOST_R_HAT:
            warnings.warn(self.warnings_[0], ConvergenceWarning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's probability of each of ``classes_``."""
        check_is_fitted(self)
        numbers = validate_data(self, self._without_text(X), reset=False)
        codes = self._cases.encode(self._columns(X, numbers))
        return self._sampler.probabilities(self._trees, codes)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _checked_cases(self, X: Any, y: Any) -> Cases:
        """Check the training rows, note their ``classes_``, and return them as one table."""
        numbers, y = validate_data(self, self._without_text(X), y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise GpgmError(
                f"y has only one class, {excerpt(self.classes_[0])}, so there is nothing to learn."
            )
        columns = self._columns(X, numbers)
        columns["class"] = labels.astype(float)
        return Cases(columns)

    def _new_sampler(self, cases: Cases) -> Sampler:
        parameters = self.get_params()
        seed = check_random_state(self.random_state).randint(_SEED_LIMIT)
        chains = Chains.among(parameters | {"seed": int(seed)})
        if self.temperatures != _TEMPERATURES:  # Only then is it known to have been given.
            warn_of_idle_chains(chains, parameters, warn_in_python)
        return Sampler(cases, TreePrior.among(parameters), chains)

    def _n_threads(self) -> int:
        if self.n_jobs is not None and self.n_jobs < 0:
            spared_cores = -self.n_jobs - 1
            return max(1, worker_count(None) - spared_cores)
        return worker_count(self.n_jobs or 1)

    def _without_text(self, X: Any) -> Any:
        """Return ``X`` with 0 for every category, so that scikit-learn can check it.

        A category that is missing becomes NaN, which that check refuses.
        """
        if not self._categorical:
            return X
        if not _is_data_frame(X) or X.shape[1] <= max(self._categorical):
            raise GpgmError(
                "X should be a DataFrame with the same columns as in fit, as some are categorical."
            )
        numbers = X.copy()
        for index in self._categorical:
            missing = X.iloc[:, index].isna()
            numbers.isetitem(index, np.where(missing, np.nan, 0.0))
        return numbers

    def _columns(self, X: Any, numbers: np.ndarray) -> dict[str, np.ndarray]:
        """Return the checked ``numbers`` by column, with the categories of ``X`` put back."""
        columns = {str(index): column for index, column in enumerate(numbers.astype(float).T)}
        for index in self._categorical:
            labels = [str(value) for value in X.iloc[:, index].to_numpy()]
            columns[str(index)] = np.array(labels, object)  # Text would be padded to the longest.
        return columns


def _is_data_frame(X: Any) -> bool:
    return hasattr(X, "iloc")


def _text_columns(X: Any) -> list[int]:
    """Return the indices of a DataFrame's columns of text or categories."""
    if not _is_data_frame(X):
        return []
    dtypes = X.infer_objects().dtypes
    return [index for index, dtype in enumerate(dtypes) if dtype.kind in _TEXT_KINDS]
