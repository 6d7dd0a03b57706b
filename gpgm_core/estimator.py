"""What the two estimators for scikit-learn share."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, _safe_indexing, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.mcmc.best_nodes import TreeNode
from gpgm_core.mcmc.cases import Cases, Feature
from gpgm_core.mcmc.forests import Forest
from gpgm_core.mcmc.records import Stretch
from gpgm_core.mcmc.stretches import Sampler
from gpgm_core.mcmc.summary import Summary, summarise
from gpgm_core.settings import (
    MAX_ITERATIONS,
    Chains,
    TreePrior,
    warn_in_python,
    warn_of_idle_chains,
    worker_count,
)

# NumPy's kinds of objects, strings and bytes. A pandas category counts as an object.
_TEXT_KINDS = "OUS"
_TIME_KINDS = "Mm"
_SEED_LIMIT = 2**31
_TEMPERATURES = 4
_KEPT = 10_000

# Chains are not doubled beyond about a minute's work, in CPU seconds. That is judged from the
# table's size and never from a clock, so that a seed always gives the same result.
_MOST_SECONDS = 60
_SECONDS_OF_A_MOVE = 1e-6
_SECONDS_OF_A_ROW = 1.5e-9
_SECONDS_OF_A_CELL = 8e-11
_REGRESSION_SLOWNESS = 1.5


class BayesianTreeEstimator(BaseEstimator):
    """Samples trees in ``fit``. A subclass says what the target is, and predicts it."""

    _categorical: list[int]  # the indices of the columns of categories
    _features: list[Feature]
    _forest: Forest

    def __init__(
        self,
        *,
        alpha: float = 0.95,
        beta: float = 0.8,
        min_leaf: int = 5,
        proposal: str = "branch",
        plain: bool = False,
        iterations: int = 50_000,
        max_doublings: int = 4,
        chains: int = 4,
        temperatures: int = _TEMPERATURES,
        kept: int = _KEPT,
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
        self.max_doublings = max_doublings
        self.chains = chains
        self.temperatures = temperatures
        self.kept = kept
        self.burn_in = burn_in
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Sample trees for the rows ``X`` and their targets ``y``.

        Rows without a target are left out, with a warning.
        """
        if not isinstance(self.max_doublings, Integral) or self.max_doublings < 0:
            raise GpgmError(
                f"max_doublings should be a whole number from 0 (got {self.max_doublings!r})."
            )
        X, y = _rows_with_target(X, y)
        self._categorical = _text_columns(X)
        numbers, y = validate_data(
            self, self._without_text(X), y, dtype=float, ensure_all_finite="allow-nan"
        )
        cases = self._cases_of(self._columns(X, numbers), y)
        sampler, chains, summary = self._sample(self._new_sampler(cases))

        # Users pickle fitted estimators, so the private attributes must keep their names too.
        self._features = cases.features
        self._forest = sampler.forest(chains)
        self.n_iter_ = sampler.chains.iterations
        self.r_hat_ = summary.r_hat
        self.effective_size_ = summary.effective_size
        self.root_agreement_ = summary.root_agreement
        self.warnings_ = summary.warnings
        self._note_trees(summary)
        if summary.chains_disagree:
            warnings.warn(self.warnings_[0], ConvergenceWarning, stacklevel=2)
        for warning in summary.interval_warnings:
            warn_in_python(warning)
        return self

    def best_tree_text(self) -> str:
        """Return the tree with the highest likelihood as indented text, a node to a line."""
        check_is_fitted(self, "best_tree_")
        return "\n".join(self._tree_lines(iter(self.best_tree_)))

    def _cases_of(self, features: dict[str, np.ndarray], y: np.ndarray) -> Cases:
        """Check the targets, and return them and the features as one table."""
        raise NotImplementedError

    def _leaf_text(self, leaf: TreeNode) -> str:
        raise NotImplementedError

    def _tree_lines(self, nodes: Iterator[TreeNode]) -> list[str]:
        """Take one subtree from these nodes, and return its lines."""
        node = next(nodes)
        if node.arity == 0:
            return [self._leaf_text(node)]
        condition = f"{node.name} {node.rule}"
        missing_side = "" if node.threshold is None else node.missing
        if missing_side == "left":
            condition += " or is missing"
        left = [f"    {line}" for line in self._tree_lines(nodes)]
        right = [f"    {line}" for line in self._tree_lines(nodes)]
        otherwise = "else, or if it is missing:" if missing_side == "right" else "else:"
        return [f"if {condition}:", *left, otherwise, *right]

    def _note_trees(self, summary: Summary) -> None:
        """Note the best tree and each feature's use, under the features' own names."""
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        names = list(getattr(self, "feature_names_in_", numbered))
        self.feature_uses_ = dict(zip(names, summary.uses[:-1], strict=True))
        self.best_tree_ = summary.best_tree
        for node in self.best_tree_:
            if node.arity > 0:
                node.name = names[int(node.name)]

    def _new_sampler(self, cases: Cases) -> Sampler:
        parameters = self.get_params()
        seed = check_random_state(self.random_state).randint(_SEED_LIMIT)
        chains = Chains.among(parameters | {"seed": int(seed)})
        sampler = Sampler(cases, TreePrior.among(parameters), chains)
        # Only a parameter that differs from its default is known to have been given.
        if self.temperatures != _TEMPERATURES:
            warn_of_idle_chains(chains, parameters, warn_in_python)
        if self.kept != _KEPT:
            sampler.warn_of_fewer_kept(parameters, warn_in_python)
        return sampler.bounded()

    def _sample(self, sampler: Sampler) -> tuple[Sampler, list[list[Stretch]], Summary]:
        """Run the chains, and double their length while they disagree and the bounds allow it."""
        numbers = range(sampler.chains.chains)
        with ThreadPoolExecutor(self._n_threads()) as pool:
            chains = list(pool.map(sampler.whole, numbers))
            summary = summarise(sampler, chains)
            for _ in range(self.max_doublings):
                longer = sampler.doubled()
                if not summary.chains_disagree or not _is_affordable(longer):
                    break
                sampler = longer
                chains = list(pool.map(sampler.second_half, numbers, chains))
                summary = summarise(sampler, chains)
        return sampler, chains, summary

    def _n_threads(self) -> int:
        if self.n_jobs is not None and self.n_jobs < 0:
            spared_cores = -self.n_jobs - 1
            return max(1, worker_count(None) - spared_cores)
        return worker_count(self.n_jobs or 1)

    def _codes(self, X: Any) -> np.ndarray:
        """Check new rows, and return their codes as ``[feature, row]``."""
        check_is_fitted(self)
        numbers = validate_data(
            self, self._without_text(X), reset=False, dtype=float, ensure_all_finite="allow-nan"
        )
        columns = self._columns(X, numbers)
        codes = [feature.encode(columns[feature.name]) for feature in self._features]
        return np.array(codes, np.int32)

    def _without_text(self, X: Any) -> Any:
        """Return ``X`` with 0 for every category, so that scikit-learn can check it."""
        is_frame = _is_data_frame(X)
        if is_frame:
            _refuse_times(X)
        if self._categorical and (not is_frame or X.shape[1] <= max(self._categorical)):
            raise GpgmError(
                "X should be a DataFrame with the same columns as in fit, as some are categorical."
            )
        if not is_frame:
            return X
        numbers = X.copy()
        for index, dtype in enumerate(X.dtypes):
            if index in self._categorical:
                numbers.isetitem(index, np.zeros(len(X)))
            elif dtype.kind in _TEXT_KINDS:  # Numbers among which pandas has its own NA.
                numbers.isetitem(index, X.iloc[:, index].to_numpy(object, na_value=np.nan))
        return numbers

    def _columns(self, X: Any, numbers: np.ndarray) -> dict[str, np.ndarray]:
        """Return the checked ``numbers`` by column, with the categories of ``X`` put back."""
        columns = {str(index): column for index, column in enumerate(numbers.T)}
        for index in self._categorical:
            column = X.iloc[:, index]
            is_present = column.notna().to_numpy()
            labels = np.full(len(column), None, object)
            labels[is_present] = [str(value) for value in column[is_present].to_numpy()]
            columns[str(index)] = labels
        return columns


def _is_affordable(sampler: Sampler) -> bool:
    cases = sampler.subject
    assert isinstance(cases, Cases)
    chains = sampler.chains
    n_iterations = chains.iterations * chains.chains
    n_moves = n_iterations if chains.plain else n_iterations * chains.temperatures
    n_columns, n_rows = sampler.space.codes.shape
    seconds = _SECONDS_OF_A_MOVE + n_rows * (_SECONDS_OF_A_ROW + n_columns * _SECONDS_OF_A_CELL)
    if cases.numeric_target:
        seconds *= _REGRESSION_SLOWNESS
    return n_iterations <= MAX_ITERATIONS and n_moves * seconds <= _MOST_SECONDS


def _rows_with_target(X: Any, y: Any) -> tuple[Any, Any]:
    """Leave out the rows whose target is missing. If all are, scikit-learn's check refuses them."""
    if y is None:
        return X, y
    is_missing = _are_missing(y)
    if not is_missing.any() or is_missing.all():
        return X, y
    check_consistent_length(X, is_missing)
    warn_in_python(f"Left out {counted(int(is_missing.sum()), 'row')} without a target.")
    rows = np.flatnonzero(~is_missing)
    # A list lets NumPy find the type of the targets that remain.
    return _safe_indexing(X, rows), np.asarray(y, object)[rows].tolist()


def _are_missing(y: Any) -> np.ndarray:
    if hasattr(y, "isna"):
        return np.ravel(y.isna())
    targets = np.ravel(np.asarray(y, object))
    return np.array([target is None or target != target for target in targets], bool)


def _is_data_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def _refuse_times(frame: Any) -> None:
    for name, dtype in frame.dtypes.items():
        if dtype.kind in _TIME_KINDS:
            raise GpgmError(
                f"Column {excerpt(str(name))} holds dates or durations. Convert it to numbers, "
                "such as days since a fixed date, or leave it out."
            )


def _text_columns(X: Any) -> list[int]:
    """Return the indices of a DataFrame's columns of text or categories."""
    if not _is_data_frame(X):
        return []
    dtypes = [column.dropna().infer_objects().dtype for _, column in X.items()]
    return [index for index, dtype in enumerate(dtypes) if dtype.kind in _TEXT_KINDS]
