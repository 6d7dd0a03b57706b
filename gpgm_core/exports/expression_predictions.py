"""Predicting a number from a sampling's kept expressions.

Given an expression, the target is a + b * expression + noise. With a, b and the noise integrated
out, a new row's target has a Student t distribution, and the prediction is the mixture of those.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import special

from gpgm_core.errors import counted
from gpgm_core.evolution.evaluation import FUNCTIONS
from gpgm_core.evolution.problems import Problem
from gpgm_core.mcmc import expressions
from gpgm_core.mcmc.records import SYMBOL
from gpgm_core.settings import Warn
from gpgm_core.trees.population import Symbol
from gpgm_core.workspace.sampling import Sampling

_MOST_EXPRESSIONS = 1000  # of the kept ones, evenly spaced
_ROWS_AT_ONCE = 1000
_HALVINGS = 30  # of the range in which an end of an interval is sought
_TABLE_STEPS = 2**15  # of Student's distribution function, which is slow to compute each time


class _Line(NamedTuple):
    """The posterior of the line from an expression's values to the standardised target.

    Attributes:
        centre, unit: These standardise the values. The unit is infinite if they are constant.
        precision: That of the slope, relative to the noise's.
        noise: The square of the noise's scale.
    """

    centre: float
    unit: float
    slope: float
    precision: float
    noise: float


def predict_by_expressions(
    sampling: Sampling, variables: dict[str, np.ndarray], level: float, warn: Warn
) -> np.ndarray:
    """Return ``[quantity, row]``: the mean, the deviation, and the two ends of the interval.

    An expression that has no finite value in a row takes no part in that row's prediction.
    """
    problem = sampling.sampler.subject
    assert isinstance(problem, Problem)
    programs, copies = _kept_programs(sampling)
    freedom = 2 * expressions.NOISE_SHAPE + len(problem.target)
    n_rows = len(next(iter(variables.values())))
    parts = []
    overflowing = []
    with np.errstate(all="ignore"):
        lines = [_fit(_evaluate(program, problem.variables), problem) for program in programs]
        for start in range(0, n_rows, _ROWS_AT_ONCE):
            rows = {name: each[start : start + _ROWS_AT_ONCE] for name, each in variables.items()}
            values = np.array([_evaluate(program, rows) for program in programs])
            means, scales = _students(values, lines, len(problem.target))
            means = problem.target.mean() + problem.target.std() * means
            scales = problem.target.std() * scales
            parts.append(_mixture(means, scales, copies, freedom, level))
            overflows = ~(np.isfinite(means) & np.isfinite(scales))
            overflowing.append(np.average(overflows, axis=0, weights=copies))
    _warn_of_overflows(np.concatenate(overflowing), warn)
    return np.concatenate(parts, axis=1)


def _warn_of_overflows(shares: np.ndarray, warn: Warn) -> None:
    """Count the rows in which all or most expressions overflow, given the share that do in each."""
    n_empty = int(np.sum(shares == 1))
    n_doubtful = int(np.sum(shares > 1 / 2)) - n_empty
    if n_empty:
        warn(f"Every expression overflows in {counted(n_empty, 'row')}, so those stay empty.")
    if n_doubtful:
        warn(
            f"Most expressions overflow in {counted(n_doubtful, 'row')}. "
            "Only the others predict there, so do not rely on those predictions."
        )


def _kept_programs(sampling: Sampling) -> tuple[list[list[Symbol]], np.ndarray]:
    """Return the different expressions among those that are averaged, and the copies of each."""
    sampler = sampling.sampler
    kept = []
    for chain in sampling.chains():
        rules, starts, _ = sampler.kept(chain)
        kept += np.split(rules[:, SYMBOL], starts[1:-1])
    chosen = np.linspace(0, len(kept) - 1, min(len(kept), _MOST_EXPRESSIONS)).round().astype(int)
    copies = Counter(tuple(kept[index].tolist()) for index in chosen)
    programs = [[sampler.symbols[index] for index in indices] for indices in copies]
    return programs, np.array(list(copies.values()))


def _evaluate(program: list[Symbol], variables: dict[str, np.ndarray]) -> np.ndarray:
    n_rows = len(next(iter(variables.values())))
    stack: list[np.ndarray] = []
    for name, arity in reversed(program):
        if arity:
            arguments = [stack.pop() for _ in range(arity)]
            stack.append(FUNCTIONS[name].apply(*arguments))
        elif name in variables:
            stack.append(variables[name])
        else:
            stack.append(np.full(n_rows, float(name)))
    return stack[0]


def _fit(values: np.ndarray, problem: Problem) -> _Line:
    standard = expressions.standardised(values)
    target = expressions.standardised(problem.target)
    precision = standard @ standard + 1 / expressions.COEFFICIENT_VARIANCE
    slope = standard @ target / precision
    residual = target @ target - slope**2 * precision
    shape = expressions.NOISE_SHAPE + len(target) / 2
    noise = (expressions.NOISE_SCALE + residual / 2) / shape
    unit = values.std() if standard.any() else np.inf
    return _Line(values.mean(), unit, slope, precision, noise)


def _students(
    values: np.ndarray, lines: list[_Line], n_cases: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the standardised means and scales for ``values[expression, row]``."""
    centre, unit, slope, precision, noise = np.array(lines).T[:, :, np.newaxis]
    standard = (values - centre) / unit
    intercept_precision = n_cases + 1 / expressions.COEFFICIENT_VARIANCE
    spread = 1 + 1 / intercept_precision + standard**2 / precision
    return slope * standard, np.sqrt(noise * spread)


def _mixture(
    means: np.ndarray, scales: np.ndarray, copies: np.ndarray, freedom: float, level: float
) -> np.ndarray:
    """Summarise each row's mixture of t distributions. The arrays are ``[expression, row]``."""
    is_finite = np.isfinite(means) & np.isfinite(scales)
    means = np.where(is_finite, means, 0)
    scales = np.where(is_finite, scales, 1)
    weights = np.where(is_finite, copies[:, np.newaxis], 0)
    weights = weights / weights.sum(axis=0)

    mean = np.sum(weights * means, axis=0)
    variances = scales**2 * freedom / (freedom - 2) + (means - mean) ** 2
    deviation = np.sqrt(np.sum(weights * variances, axis=0))
    lower = _quantile(means, scales, weights, freedom, (1 - level) / 2)
    upper = _quantile(means, scales, weights, freedom, (1 + level) / 2)
    predicted = np.array([mean, deviation, lower, upper])
    predicted[:, ~is_finite.any(axis=0)] = np.nan
    return predicted


def _quantile(
    means: np.ndarray, scales: np.ndarray, weights: np.ndarray, freedom: float, share: float
) -> np.ndarray:
    """Find each row's quantile by halving the range of its expressions' own quantiles.

    The halving is on a scale that grows logarithmically, as one expression may be far off.
    """
    own = means + scales * special.stdtrit(freedom, share)
    centre = np.median(own, axis=0)
    unit = scales.min(axis=0)
    stretched = np.arcsinh((own - centre) / unit)
    low = stretched.min(axis=0)
    high = stretched.max(axis=0)
    steps = np.tan(np.linspace(-np.pi / 2, np.pi / 2, _TABLE_STEPS))
    table = special.stdtr(freedom, steps)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        point = centre + unit * np.sinh(middle)
        below = np.sum(weights * np.interp((point - means) / scales, steps, table), axis=0)
        low = np.where(below < share, middle, low)
        high = np.where(below < share, high, middle)
    return centre + unit * np.sinh(high)
