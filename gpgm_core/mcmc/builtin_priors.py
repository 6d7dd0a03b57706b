"""The two priors that come with gpgm, for ``sample`` and ``enumerate_exact``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.problems import problem_of
from gpgm_core.mcmc import expressions, priors
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.draws import LogLikelihood, Prior
from gpgm_core.settings import ProblemChoice, TreePrior

# How Python, NumPy and pandas print a value that is missing or not finite.
_MISSING = ("None", "nan", "<NA>", "inf", "-inf")

# NumPy's kinds of booleans, integers, unsigned integers and floats.
_NUMERIC_KINDS = "biuf"


def tree_prior(
    table: Mapping[str, Sequence[Any]], target: str, **settings: Any
) -> tuple[Prior, LogLikelihood]:
    """Return the prior over classification trees for a table, and their log-likelihood.

    A leaf is None, and a split is (feature, value, left, right). The rows up to the value, or of
    that category, go left. The settings are ``alpha``, ``beta`` and ``min_leaf``.
    """
    cases = Cases(_checked_columns(table, target))
    return priors.tree_prior(cases, TreePrior.of(**settings))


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
    is_text = all(isinstance(value, str) for value in values)
    column = np.asarray(values, object if is_text else None)
    for row, value in enumerate(values, 1):
        if not isinstance(value, str) and str(value) in _MISSING:
            raise GpgmError(
                f"Column {excerpt(name)} has a value that is missing or not finite, in row {row}."
            )
    if column.dtype.kind in _NUMERIC_KINDS:
        return column.astype(float)
    return np.array([str(value) for value in column], object)


def _refuse_text(columns: dict[str, np.ndarray]) -> None:
    for name, column in columns.items():
        if column.dtype.kind != "f":
            raise GpgmError(f"Column {excerpt(name)} should hold numbers.")
