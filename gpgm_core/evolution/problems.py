"""The problems that GP can be run on here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from random import Random

import numpy as np
from deap import gp

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.evaluation import CONSTANT, FUNCTIONS, squared_errors
from gpgm_core.settings import ProblemChoice
from gpgm_core.trees.population import Population, Symbol, number_in

RANDOM = "random"
_ARITHMETIC = ("+", "-", "*", "%")
_ALIASES = {"add": "+", "sub": "-", "mul": "*", "div": "%", "/": "%"}
_KOZA = (*_ARITHMETIC, "sin", "cos", "exp", "log")


@dataclass(frozen=True, eq=False)
class Problem:
    """A target for every fitness case. Fitness is the mean squared error or, if ``logical``, the cases missed."""

    functions: tuple[str, ...]
    constants: tuple[str, ...]
    variables: dict[str, np.ndarray]
    target: np.ndarray
    logical: bool = False

    @cached_property
    def terminals(self) -> dict[str, np.ndarray]:
        """Each one's value in every case. Random constants are not among them."""
        return self.variables | {
            name: np.full_like(self.target, number_in(name))
            for name in self.constants
            if name != RANDOM
        }

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        functions = [Symbol(name, FUNCTIONS[name].arity) for name in self.functions]
        return (*functions, *(Symbol(name, 0) for name in self.terminals))

    def primitive_set(self, rng: Random | None = None) -> gp.PrimitiveSet:
        """Return the symbols as DEAP's primitives, with the same meaning that the compiled kernel gives them."""
        primitives = gp.PrimitiveSet("problem", 0)
        for name in self.functions:
            primitives.addPrimitive(FUNCTIONS[name].apply, FUNCTIONS[name].arity, name=name)
        for name, values in self.terminals.items():
            primitives.addTerminal(values, name=name)
        if rng and RANDOM in self.constants:
            primitives.terminals[object].append(
                lambda: gp.Terminal(round(rng.uniform(-1, 1), 6), False, object)
            )
        return primitives

    def evaluate(self, population: Population) -> np.ndarray:
        """Return every individual's error, infinite where it overflows. Each distinct program runs once."""
        rows = {name: ~row for row, name in enumerate(self.terminals)}
        code = np.array(
            [
                FUNCTIONS[name].opcode if arity else rows.get(name, CONSTANT)
                for name, arity in population.symbols
            ],
            np.int32,
        )
        constants = np.array([number_in(name) or 0.0 for name, _ in population.symbols])
        nodes, terminals = population.nodes, np.array(list(self.terminals.values()))
        errors = squared_errors(
            code[nodes],
            population.arities,
            constants[nodes],
            population.starts,
            terminals,
            self.target,
        )
        return errors[population.members] / (1 if self.logical else len(self.target))


def constant_node(value: float) -> gp.Terminal:
    """Return a random constant as a node of a DEAP tree."""
    return gp.Terminal(value, symbolic=False, ret=object)


def problem_of(settings: ProblemChoice, data: dict[str, np.ndarray] | None = None) -> Problem:
    """Return the chosen problem with the chosen symbols. ``data`` is a user's table, with the target last."""
    problem = _regression(data) if data else PROBLEMS[settings.problem]()
    if settings.functions:
        functions = tuple(
            dict.fromkeys(_ALIASES.get(word, word) for word in _words(settings.functions))
        )
        if unknown := [name for name in functions or [settings.functions] if name not in FUNCTIONS]:
            raise GpgmError(
                f"There is no function called {excerpt(unknown[0])}. Choose from {' '.join(FUNCTIONS)}."
            )
        problem = replace(problem, functions=functions)
    if settings.constants:
        constants = tuple(word for word in _words(settings.constants) if word != "none")
        if unknown := [name for name in constants if name != RANDOM and number_in(name) is None]:
            raise GpgmError(
                f"Constants should be numbers, {RANDOM} or none (got {excerpt(unknown[0])})."
            )
        problem = replace(problem, constants=constants)
    return problem


def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,]+", text.lower())))


def _regression(data: dict[str, np.ndarray]) -> Problem:
    """A column whose name would read as a function or a number goes in brackets."""
    *columns, (_, target) = data.items()
    variables = {
        f"[{name}]" if name in FUNCTIONS or number_in(name) is not None else name: x
        for name, x in columns
    }
    return Problem(_ARITHMETIC, (RANDOM,), variables, target)


def pagie_2d() -> Problem:
    """1/(1 + x^-4) + 1/(1 + y^-4) on the 26 by 26 grid over [-5, 5]^2."""
    axis = -5.0 + 0.4 * np.arange(26)
    x, y = (grid.ravel() for grid in np.meshgrid(axis, axis, indexing="ij"))
    return Problem(_ARITHMETIC, ("0.1", "1.0"), {"x": x, "y": y}, 1 / (1 + x**-4) + 1 / (1 + y**-4))


def _sampled(
    names: str,
    low: float,
    high: float,
    cases: int,
    formula: Callable[..., np.ndarray],
    *symbols: tuple[str, ...],
) -> Problem:
    """Every run has the same cases. Python's generator gives them, as it is the same in every version."""
    rng = Random(0)
    variables = {
        name: np.array([rng.uniform(low, high) for _ in range(cases)]) for name in names.split()
    }
    return Problem(symbols[0], symbols[1], variables, formula(*variables.values()))


def _keijzer_6() -> Problem:
    x = np.arange(1.0, 51)
    return Problem((*_ARITHMETIC, "neg", "sqrt"), (RANDOM,), {"x": x}, np.cumsum(1 / x))


def _logical(
    names: list[str], functions: tuple[str, ...], rule: Callable[[tuple[int, ...]], int]
) -> Problem:
    cases = list(product((0, 1), repeat=len(names)))
    variables = dict(zip(names, np.array(cases, float).T.copy(), strict=True))
    return Problem(functions, (), variables, np.array(list(map(rule, cases)), float), logical=True)


def _even_parity(bits: int) -> Callable[[], Problem]:
    return lambda: _logical(
        [f"d{bit}" for bit in range(bits)], ("and", "or", "nand", "nor"), lambda d: 1 - sum(d) % 2
    )


PROBLEMS: dict[str, Callable[[], Problem]] = {
    "pagie-2d": pagie_2d,
    "koza-1": lambda: _sampled("x", -1, 1, 20, lambda x: x**4 + x**3 + x**2 + x, _KOZA, ()),
    "nguyen-7": lambda: _sampled(
        "x", 0, 2, 20, lambda x: np.log(x + 1) + np.log(x**2 + 1), _KOZA, ()
    ),
    "keijzer-6": _keijzer_6,
    "vladislavleva-4": lambda: _sampled(
        "x1 x2 x3 x4 x5",
        0.05,
        6.05,
        1024,
        lambda *x: 10 / (5 + ((np.array(x) - 3) ** 2).sum(0)),
        (*_ARITHMETIC, "square"),
        (RANDOM,),
    ),
    "multiplexer-6": lambda: _logical(
        ["a0", "a1", "d0", "d1", "d2", "d3"],
        ("and", "or", "not", "if"),
        lambda bits: bits[2 + bits[0] + 2 * bits[1]],
    ),
    **{f"even-parity-{bits}": _even_parity(bits) for bits in (3, 4, 5)},
}
