"""The prior over GP expressions as a program, with its likelihood.

The target is a + b * expression + noise, with a, b and the noise's variance integrated out.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.evolution.evaluation import FUNCTIONS
from gpgm_core.evolution.problems import RANDOM, Problem
from gpgm_core.mcmc.draws import Draws, LogLikelihood, Prior
from gpgm_core.settings import TreePrior
from gpgm_core.trees.population import Symbol, to_lisp

# A terminal is its name, and any other node is (function, *arguments).
Expression = str | tuple[Any, ...]

# These stand in for random constants.
_CONSTANT_GRID = ("-2", "-1", "-0.5", "0.1", "0.5", "1", "2")
_MAX_DEPTH = 10

# The normal-inverse-gamma prior of a, b and the noise, on standardised values.
COEFFICIENT_VARIANCE = 100.0
NOISE_SHAPE = 1.0
NOISE_SCALE = 0.01

# Values count as constant if their deviation is at most this share of their magnitude.
_ROUNDING_ERROR = 1e-9
_LEAST_MAGNITUDE = 1e-3


def expression_symbols(problem: Problem) -> list[Symbol]:
    """Return the symbols that a problem's expressions are made of."""
    if problem.logical or not np.ptp(problem.target):
        raise GpgmError("Bayesian symbolic regression needs a numeric target that varies.")
    symbols = list(problem.symbols)
    if RANDOM in problem.constants:
        symbols += [Symbol(name, 0) for name in _CONSTANT_GRID if name not in problem.constants]
    return symbols


def expression_prior(problem: Problem, settings: TreePrior) -> tuple[Prior, LogLikelihood]:
    """Return the prior over a problem's expressions, and their log-likelihood."""
    terminals = tuple(symbol.name for symbol in expression_symbols(problem) if symbol.arity == 0)
    target = standardised(problem.target)

    def expression(g: Draws, depth: int = 0) -> Expression:
        chance = settings.alpha * (1 + depth) ** -settings.beta
        if depth < _MAX_DEPTH and g.flip(chance):
            function = g.pick(problem.functions)
            arity = FUNCTIONS[function].arity
            arguments = [g.branch(expression, depth + 1) for _ in range(arity)]
            return function, *arguments
        return g.pick(terminals)

    def log_likelihood(model: Expression) -> float:
        with np.errstate(all="ignore"):
            values = standardised(_evaluate(problem, model))
        return _regression_log_likelihood(values, target)

    return expression, log_likelihood


def equation(problem: Problem, program: Sequence[Symbol]) -> str:
    """Fit a and b to an expression by least squares, and put the result into words."""
    values = _evaluate(problem, _nested(program))
    deviation = values.std()
    if deviation == 0:
        deviation = 1
    slope = np.mean(standardised(values) * problem.target) / deviation
    intercept = problem.target.mean() - slope * values.mean()
    error = np.std(problem.target - slope * values)
    formula = f"{intercept:.5g} + {slope:.5g} × {to_lisp(program)}"
    return f"{formula}, with a root mean squared error of {error:.3g}"


def _regression_log_likelihood(values: np.ndarray, target: np.ndarray) -> float:
    """Return the log marginal likelihood of a line through standardised values and targets."""
    n_cases = len(target)
    slope_precision = values @ values + 1 / COEFFICIENT_VARIANCE
    explained = (values @ target) ** 2 / slope_precision
    residual = target @ target - explained
    posterior_shape = NOISE_SHAPE + n_cases / 2
    posterior_scale = NOISE_SCALE + residual / 2

    slope_factor = slope_precision * COEFFICIENT_VARIANCE
    intercept_factor = 1 + n_cases * COEFFICIENT_VARIANCE
    log_spread = np.log(slope_factor * intercept_factor) + n_cases * math.log(2 * math.pi)
    log_noise = (
        NOISE_SHAPE * math.log(NOISE_SCALE)
        - posterior_shape * np.log(posterior_scale)
        + math.lgamma(posterior_shape)
        - math.lgamma(NOISE_SHAPE)
    )
    return float(log_noise - log_spread / 2)


def _nested(program: Sequence[Symbol]) -> Expression:
    """Return the expression that has these symbols in prefix order."""
    stack: list[Expression] = []
    for symbol in reversed(program):
        if symbol.arity == 0:
            stack.append(symbol.name)
        else:
            arguments = [stack.pop() for _ in range(symbol.arity)]
            stack.append((symbol.name, *arguments))
    return stack[0]


def _evaluate(problem: Problem, expression: Expression) -> np.ndarray:
    """Return an expression's value in each of the problem's cases."""
    if isinstance(expression, str):
        if expression in problem.terminals:
            return problem.terminals[expression]
        return np.full(len(problem.target), float(expression))
    function, *arguments = expression
    values = [_evaluate(problem, argument) for argument in arguments]
    return FUNCTIONS[function].apply(*values)


def standardised(values: np.ndarray) -> np.ndarray:
    """Scale values to a mean of 0 and a deviation of 1.

    Values that are constant but for rounding all become 0, and those that overflow all become NaN.
    """
    mean = values.mean()
    deviation = values.std()
    if not np.isfinite(deviation):
        return np.full(len(values), np.nan)
    magnitude = max(abs(mean), _LEAST_MAGNITUDE)
    if deviation > _ROUNDING_ERROR * magnitude:
        return (values - mean) / deviation
    return np.zeros(len(values))
