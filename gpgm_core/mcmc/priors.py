"""Two priors as programs, each with its likelihood: classification trees, and GP expressions."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from gpgm_core.errors import GpgmError
from gpgm_core.evolution.evaluation import FUNCTIONS
from gpgm_core.evolution.problems import RANDOM, Problem
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.draws import Draws, LogLikelihood, Prior
from gpgm_core.settings import TreePrior
from gpgm_core.trees.population import Symbol, to_lisp

Rows = tuple[int, ...]

_GRID = ("-2", "-1", "-0.5", "0.1", "0.5", "1", "2")  # stands in for random constants
_DEEPEST = 10
_SLOPE_VARIANCE, _NOISE_SHAPE, _NOISE_SCALE = 100.0, 1.0, 0.01  # on standardised values


def tree_prior(cases: Cases, settings: TreePrior) -> tuple[Prior, LogLikelihood]:
    """A leaf is None, and any other node is (feature's name, value, left, right)."""
    everyone, least, n_classes = (
        tuple(range(len(cases.labels))),
        settings.min_leaf,
        len(cases.classes),
    )

    @lru_cache(maxsize=2**14)
    def valid(rows: Rows) -> dict[str, tuple[Any, ...]]:
        found = {}
        for feature, codes in enumerate(cases.codes[:, rows]):
            left = np.bincount(codes) if cases.categorical[feature] else np.bincount(codes).cumsum()
            if thresholds := np.flatnonzero((left >= least) & (len(rows) - left >= least)).tolist():
                found[cases.features[feature].name] = tuple(
                    cases.features[feature].values[at] for at in thresholds
                )
        return found

    @lru_cache(maxsize=2**14)
    def parted(rows: Rows, feature: str, threshold: Any) -> tuple[Rows, Rows]:
        values, numbers = cases.columns[feature][list(rows)], np.array(rows)
        left = values == threshold if isinstance(threshold, str) else values <= threshold
        return tuple(numbers[left].tolist()), tuple(numbers[~left].tolist())

    def tree(g: Draws, rows: Rows = everyone, depth: int = 0) -> Any:
        if not (rules := valid(rows)) or not g.flip(settings.alpha * (1 + depth) ** -settings.beta):
            return None
        feature = g.pick(tuple(rules))
        threshold = g.pick(rules[feature])
        left, right = parted(rows, feature, threshold)
        return feature, threshold, g.branch(tree, left, depth + 1), g.branch(tree, right, depth + 1)

    def log_likelihood(model: Any, rows: Rows = everyone) -> float:
        if model is not None:
            return sum(map(log_likelihood, model[2:], parted(rows, *model[:2])))
        return leaf(rows)

    @lru_cache(maxsize=2**14)
    def leaf(rows: Rows) -> float:
        counts = np.bincount(cases.labels[list(rows)]).tolist()
        return (
            math.lgamma(n_classes)
            - math.lgamma(len(rows) + n_classes)
            + sum(math.lgamma(n + 1) for n in counts)
        )

    return tree, log_likelihood


def expression_symbols(problem: Problem) -> list[Symbol]:
    if problem.logical or not np.ptp(problem.target):
        raise GpgmError("Bayesian symbolic regression needs a numeric target that varies.")
    grid = [
        Symbol(name, 0)
        for name in _GRID
        if RANDOM in problem.constants and name not in problem.constants
    ]
    return [*problem.symbols, *grid]


def expression_prior(problem: Problem, settings: TreePrior) -> tuple[Prior, LogLikelihood]:
    """A terminal is its name, and any other node is (function, *arguments).

    The target is a + b * expression + noise, with a, b and the noise's variance integrated out.
    """
    terminals = tuple(symbol.name for symbol in expression_symbols(problem) if not symbol.arity)
    target, cases = _standardised(problem.target), len(problem.target)

    def expression(g: Draws, depth: int = 0) -> Any:
        if depth < _DEEPEST and g.flip(settings.alpha * (1 + depth) ** -settings.beta):
            name = g.pick(problem.functions)
            return name, *(g.branch(expression, depth + 1) for _ in range(FUNCTIONS[name].arity))
        return g.pick(terminals)

    def log_likelihood(model: Any) -> float:
        with np.errstate(all="ignore"):
            x = _standardised(_values(problem, model))
        precision, shape = x @ x + 1 / _SLOPE_VARIANCE, _NOISE_SHAPE + cases / 2
        scale = _NOISE_SCALE + (target @ target - (x @ target) ** 2 / precision) / 2
        spread = np.log(
            precision * _SLOPE_VARIANCE * (1 + cases * _SLOPE_VARIANCE)
        ) + cases * math.log(2 * math.pi)
        noise = (
            _NOISE_SHAPE * math.log(_NOISE_SCALE)
            - shape * np.log(scale)
            + math.lgamma(shape)
            - math.lgamma(_NOISE_SHAPE)
        )
        return float(noise - spread / 2)

    return expression, log_likelihood


def equation(problem: Problem, program: Sequence[Symbol]) -> str:
    """Fit a and b to an expression by least squares, and put the result into words."""
    stack: list[Any] = []
    for name, arity in reversed(program):
        stack.append((name, *(stack.pop() for _ in range(arity))) if arity else name)
    values = _values(problem, stack[0])
    slope = np.mean(_standardised(values) * problem.target) / (values.std() or 1)
    intercept = problem.target.mean() - slope * values.mean()
    error = np.std(problem.target - slope * values)
    return f"{intercept:.5g} + {slope:.5g} × {to_lisp(program)}, with a root mean squared error of {error:.3g}"


def _values(problem: Problem, model: Any) -> np.ndarray:
    if isinstance(model, str):
        return (
            problem.terminals[model]
            if model in problem.terminals
            else np.full(len(problem.target), float(model))
        )
    return FUNCTIONS[model[0]].apply(*(_values(problem, argument) for argument in model[1:]))


def _standardised(values: np.ndarray) -> np.ndarray:
    """What is constant but for rounding becomes 0, and what overflows becomes NaN."""
    mean, deviation = values.mean(), values.std()
    if not np.isfinite(deviation):
        return np.full(len(values), np.nan)
    return (
        (values - mean) / deviation
        if deviation > 1e-9 * max(abs(mean), 1e-3)
        else np.zeros(len(values))
    )
