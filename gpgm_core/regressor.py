"""Bayesian regression trees for scikit-learn."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from gpgm_core.errors import GpgmError, counted
from gpgm_core.estimator import BayesianTreeEstimator
from gpgm_core.mcmc.best_nodes import TreeNode
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.predicting import intervals, means_and_sds


class BayesianTreeRegressor(RegressorMixin, BayesianTreeEstimator):
    """Averages the regression trees that MCMC samples. Each leaf has its own mean and variance.

    The parameters and the attributes are those of ``BayesianTreeClassifier``.
    """

    def predict(
        self, X: Any, return_std: bool = False
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """Return each row's predictive mean, and with ``return_std`` its standard deviation too.

        That is the deviation of a new target, so it includes the noise.
        """
        codes = self._codes(X)
        means, sds = means_and_sds(self._forest, codes)
        return (means, sds) if return_std else means

    def predict_interval(self, X: Any, level: float = 0.9) -> np.ndarray:
        """Return each row's lower and upper end, between which its target has this probability."""
        codes = self._codes(X)
        return intervals(self._forest, codes, level)

    def _cases_of(self, features: dict[str, np.ndarray], y: np.ndarray) -> Cases:
        try:
            targets = y.astype(float)
        except ValueError:
            raise GpgmError(
                "y should hold numbers. To predict classes, use BayesianTreeClassifier."
            ) from None
        return Cases(features | {"y": targets}, numeric_target=True)

    def _leaf_text(self, leaf: TreeNode) -> str:
        return f"{leaf.mean:.6g} (sd {leaf.sd:.3g}, {counted(leaf.n_rows, 'row')})"
