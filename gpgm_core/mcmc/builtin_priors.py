"""The two priors that come with gpgm, for ``sample`` and ``enumerate_exact``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.problems import problem_of
from gpgm_core.keywords import keywords_of, takes
from gpgm_core.mcmc import expressions, priors
from gpgm_core.mcmc.cases import NUMERIC_KINDS, Cases, is_missing
from gpgm_core.mcmc.draws import LogLikelihood, Prior
from gpgm_core.settings import ProblemChoice, TreePrior

# How Python, NumPy and pandas print a value that is missing, and one that is infinite.
_MISSING = ("None", "nan", "<NA>", "NaT")
_INFINITE = ("inf", "-inf")


@takes(keywords_of(TreePrior))
def tree_prior(
    table: Mapping[str, Sequence[Any]],
    target: str,
    *,
    numeric_target: bool = False,
    **settings: Any,
) -> tuple[Prior, LogLikelihood]:
    """Return the prior over trees for a table, and their log-likelihood.

    They are classification trees, or with ``numeric_target`` regression trees. A node at depth d
    splits with chance alpha * (1 + d) ** -beta.

    A leaf is None, and a split is (feature, value, left, right). The rows up to the value, or of
    that category, go left. If the value is None, the rows that lack the feature go left. For a
    numeric feature with missing cells, the value is a pair, of which the second is their side:
    "left" or "right".
    """
    columns = _checked_columns(table, target)
    _refuse_missing(str(target), columns[str(target)])
    return priors.tree_prior(Cases(columns, numeric_target), TreePrior.of(**settings))


def expression_prior(
    problem: str | Mapping[str, Sequence[float]],
    target: str | None = None,
    *,
    functions: str | None = None,
    constants: str | None = None,
    alpha: float = 0.95,
    beta: float = 0.8,
) -> tuple[Prior, LogLikelihood]:
    """Return the prior over expressions, and their log-likelihood.

    The problem is the name of one, or a table of numbers. A terminal is its name, and any other
    node is (function, *arguments).
    """
    if isinstance(problem, str):
        name = problem
        columns = None
    else:
        name = None
        columns = _checked_columns(problem, target)
        for column_name, column in columns.items():
            _refuse_missing(column_name, column)
        _refuse_text(columns)
    choice = ProblemChoice.of(problem=name, functions=functions, constants=constants)
    chosen_problem = problem_of(choice, columns)
    return expressions.expression_prior(chosen_problem, TreePrior.of(alpha=alpha, beta=beta))


def _checked_columns(
    table: Mapping[str, Sequence[Any]], target: str | None
) -> dict[str, np.ndarray]:
    """Return a table's columns as arrays of floats or text, with the target last."""
    names = list(table)
    if target not in names or len(names) < 2:
        raise GpgmError(f"The table needs the target {excerpt(target)}, and another column.")
    target_last = sorted(names, key=lambda name: name == target)
    columns = {str(name): _checked_column(name, table[name]) for name in target_last}
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1 or lengths == {0}:
        raise GpgmError(
            "The table's columns should all have the same number of rows, and at least one."
        )
    return columns


def _checked_column(name: str, values: Sequence[Any]) -> np.ndarray:
    """Return a column as floats with NaN for a missing cell, or as text with None."""
    is_present = np.ones(len(values), bool)
    present = []
    for index, value in enumerate(values):
        printed = "" if isinstance(value, str) else str(value)
        if printed in _INFINITE:
            raise GpgmError(
                f"Column {excerpt(name)} has a value that is not finite, in row {index + 1}."
            )
        if printed in _MISSING:
            is_present[index] = False
        else:
            present.append(value)
    has_text = any(isinstance(value, str) for value in present)
    if not has_text and np.asarray(present).dtype.kind in NUMERIC_KINDS:
        numbers = np.full(len(values), np.nan)
        numbers[is_present] = present
        return numbers
    labels = np.full(len(values), None, object)
    labels[is_present] = [str(value) for value in present]
    return labels


def _refuse_missing(name: str, column: np.ndarray) -> None:
    missing_rows = np.flatnonzero(is_missing(column)) + 1
    if len(missing_rows):
        raise GpgmError(
            f"Column {excerpt(name)} has a value that is missing, in row {missing_rows[0]}. "
            "Leave out such rows."
        )


def _refuse_text(columns: dict[str, np.ndarray]) -> None:
    for name, column in columns.items():
        if column.dtype.kind != "f":
            raise GpgmError(f"Column {excerpt(name)} should hold numbers.")
