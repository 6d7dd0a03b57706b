"""Bayesian classification trees for scikit-learn."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.estimator import BayesianTreeEstimator
from gpgm_core.mcmc.best_nodes import TreeNode
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.forests import forest_of
from gpgm_core.mcmc.predicting import class_probabilities


class BayesianTreeClassifier(ClassifierMixin, BayesianTreeEstimator):
    """Averages the classification trees that MCMC samples.

    The parameters are the flags of ``gpgm mcmc``. A DataFrame's columns of text or categories are
    categorical, and any cell of ``X`` may be NaN or None. ``n_jobs`` threads run the chains: one
    for None, one for each core for -1, one fewer for -2, and so on. The result does not depend on
    their number.

    While the chains disagree, ``fit`` doubles their length, at most ``max_doublings`` times and not
    beyond about a minute's work. If they still disagree, it issues a ConvergenceWarning.

    Attributes:
        n_iter_: The iterations that each chain ran.
        r_hat_, effective_size_, root_agreement_: How well the chains mixed.
        warnings_: What is wrong with their mixing, in words, if anything is.
        best_tree_: The nodes of the tree with the highest likelihood, in prefix order.
        feature_uses_: By each feature's name, the share of the trees that split on it.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's probability of each of ``classes_``."""
        codes = self._codes(X)
        return class_probabilities(self._forest, codes)

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A classifier that gpgm 0.1.0 pickled holds its training rows and its unmerged trees."""
        state = {"max_doublings": 0} | state
        if "_trees" in state:
            cases = state.pop("_cases")
            state["n_iter_"] = state.pop("_sampler").chains.iterations
            state["_features"] = cases.features
            state["_forest"] = forest_of(cases, state.pop("_trees"))
        super().__setstate__(state)

    def _cases_of(self, features: dict[str, np.ndarray], y: np.ndarray) -> Cases:
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise GpgmError(
                f"y has only one class, {excerpt(self.classes_[0])}, so there is nothing to learn."
            )
        return Cases(features | {"class": labels.astype(float)})

    def _leaf_text(self, leaf: TreeNode) -> str:
        commonest = self.classes_[np.argmax(leaf.counts)]
        return f"{commonest} ({max(leaf.counts):,} of {sum(leaf.counts):,} rows)"
