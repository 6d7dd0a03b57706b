"""The two priors that come with gpgm, for ``sample`` and ``enumerate_exact``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.problems import problem_of
from gpgm_core.mcmc import priors
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.draws import LogLikelihood, Prior
from gpgm_core.settings import ProblemChoice, TreePrior

_MISSING = ("None", "nan", "<NA>", "inf", "-inf")


def tree_prior(
    table: Mapping[str, Sequence[Any]], target: str, **settings: Any
) -> tuple[Prior, LogLikelihood]:
    """Return the prior over classification trees for a table, and their log-likelihood.

    A leaf is None, and a split is (feature, value, left, right), where rows up to the value, or of that category, go
    left. The settings are ``alpha``, ``beta`` and ``min_leaf``.
    """
    return priors.tree_prior(Cases(_columns(table, target)), TreePrior.of(**settings))


def expression_prior(
    problem: str | Mapping[str, Sequence[float]],
    target: str | None = None,
    *,
    functions: str | None = None,
    constants: str | None = None,
    alpha: float = 0.95,
    beta: float = 0.8,
) -> tuple[Prior, LogLikelihood]:
    """Return the prior over expressions for a problem's name or a table of numbers, and their log-likelihood.

    A terminal is its name, and any other node is (function, *arguments).
    """
    columns = None if isinstance(problem, str) else _columns(problem, target)
    if texts := [name for name, column in (columns or {}).items() if column.dtype.kind != "f"]:
        raise GpgmError(f"Column {excerpt(texts[0])} should hold numbers.")
    settings = ProblemChoice.of(
        problem=None if columns else problem, functions=functions, constants=constants
    )
    return priors.expression_prior(
        problem_of(settings, columns), TreePrior.of(alpha=alpha, beta=beta)
    )


def _columns(table: Mapping[str, Sequence[Any]], target: str | None) -> dict[str, np.ndarray]:
    if target not in (names := list(table)) or len(names) < 2:
        raise GpgmError(f"The table needs the target {excerpt(target)}, and another column.")
    columns = {}
    for name in sorted(names, key=lambda name: name == target):
        column = np.asarray(table[name])
        if missing := [
            row
            for row, value in enumerate(table[name], 1)
            if not isinstance(value, str) and str(value) in _MISSING
        ]:
            raise GpgmError(
                f"Column {excerpt(name)} has a value that is missing or not finite, in row {missing[0]}."
            )
        columns[str(name)] = column.astype(float if column.dtype.kind in "biuf" else str)
    if len(lengths := set(map(len, columns.values()))) > 1 or lengths == {0}:
        raise GpgmError(
            "The table's columns should all have the same number of rows, and at least one."
        )
    return columns
