"""The problems that GP can be run on here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from random import Random

import numpy as np
from deap import gp

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.evolution.evaluation import CONSTANT, FUNCTIONS, squared_errors
from gpgm_core.settings import ProblemChoice
from gpgm_core.trees.population import Population, Symbol, number_in

RANDOM = "random"

_NO_CONSTANTS = "none"
_CONSTANT_DECIMALS = 6
_CASE_SEED = 0
_ALIASES = {"add": "+", "sub": "-", "mul": "*", "div": "%", "/": "%"}
_ARITHMETIC = ("+", "-", "*", "%")
_KOZA_FUNCTIONS = (*_ARITHMETIC, "sin", "cos", "exp", "log")


@dataclass(frozen=True, eq=False)
class Problem:
    """The symbols that programs may use, and the fitness cases that they are judged on.

    Attributes:
        functions: Names from ``FUNCTIONS``.
        constants: Numbers as text, and ``RANDOM`` if there are random constants.
        variables: Each variable's value in every case.
        target: The right answer in every case.
        logical: Whether fitness is the number of cases missed, not the mean squared error.
    """

    functions: tuple[str, ...]
    constants: tuple[str, ...]
    variables: dict[str, np.ndarray]
    target: np.ndarray
    logical: bool = False

    @cached_property
    def terminals(self) -> dict[str, np.ndarray]:
        """Each terminal's value in every case. Random constants are not among them."""
        terminals = dict(self.variables)
        for name in self.constants:
            if name != RANDOM:
                terminals[name] = np.full_like(self.target, number_in(name))
        return terminals

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """The functions, and then the terminals."""
        functions = [Symbol(name, FUNCTIONS[name].arity) for name in self.functions]
        terminals = [Symbol(name, 0) for name in self.terminals]
        return (*functions, *terminals)

    def primitive_set(self, rng: Random | None = None) -> gp.PrimitiveSet:
        """Return the symbols as DEAP's primitives, with the meaning that the interpreter gives.

        Random constants are drawn from ``rng``, and are left out if there is none.
        """
        primitives = gp.PrimitiveSet("problem", 0)
        for name in self.functions:
            function = FUNCTIONS[name]
            primitives.addPrimitive(function.apply, function.arity, name=name)
        for name, values in self.terminals.items():
            primitives.addTerminal(values, name=name)
        if rng and RANDOM in self.constants:
            primitives.terminals[object].append(partial(_random_constant, rng))
        return primitives

    def evaluate(self, population: Population) -> np.ndarray:
        """Return every individual's error, which is infinite where it overflows.

        Each distinct program runs once.
        """
        instructions, constants = self._instructions_and_constants(population.symbols)
        program_errors = squared_errors(
            instructions[population.nodes],
            population.arities,
            constants[population.nodes],
            population.starts,
            np.array(list(self.terminals.values())),
            self.target,
        )
        errors = program_errors[population.members]
        return errors if self.logical else errors / len(self.target)

    def _instructions_and_constants(
        self,
        symbols: tuple[Symbol, ...],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each symbol's instruction for the interpreter, and its value if it needs one."""
        terminal_rows = {name: row for row, name in enumerate(self.terminals)}
        instructions = np.empty(len(symbols), np.int32)
        constants = np.zeros(len(symbols))
        for code, (name, arity) in enumerate(symbols):
            if arity:
                instructions[code] = FUNCTIONS[name].opcode
            elif name in terminal_rows:
                instructions[code] = ~terminal_rows[name]
            else:
                instructions[code] = CONSTANT
                constants[code] = number_in(name) or 0.0
        return instructions, constants


def constant_node(value: float) -> gp.Terminal:
    """Return a random constant as a node of a DEAP tree."""
    return gp.Terminal(value, False, object)


def _random_constant(rng: Random) -> gp.Terminal:
    value = round(rng.uniform(-1, 1), _CONSTANT_DECIMALS)
    return constant_node(value)


def problem_of(settings: ProblemChoice, data: dict[str, np.ndarray] | None = None) -> Problem:
    """Return the chosen problem with the chosen symbols.

    ``data`` is a user's table, with the target last. It takes the place of a named problem.
    """
    problem = _regression(data) if data else PROBLEMS[settings.problem]()
    if settings.functions:
        problem = replace(problem, functions=_functions_in(settings.functions))
    if settings.constants:
        problem = replace(problem, constants=_constants_in(settings.constants))
    return problem


def _functions_in(text: str) -> tuple[str, ...]:
    """Return the distinct functions that a user's text lists, or refuse it."""
    names = [_ALIASES.get(word, word) for word in _words(text)]
    if not names:
        raise _unknown_function(text)
    for name in names:
        if name not in FUNCTIONS:
            raise _unknown_function(name)
    return tuple(dict.fromkeys(names))


def _unknown_function(name: str) -> GpgmError:
    choices = " ".join(FUNCTIONS)
    return GpgmError(f"There is no function called {excerpt(name)}. Choose from {choices}.")


def _constants_in(text: str) -> tuple[str, ...]:
    """Return the distinct constants that a user's text lists, or refuse it."""
    names = [word for word in _words(text) if word != _NO_CONSTANTS]
    for name in names:
        if name != RANDOM and number_in(name) is None:
            raise GpgmError(
                f"Constants should be numbers, {RANDOM} or {_NO_CONSTANTS} (got {excerpt(name)})."
            )
    return tuple(dict.fromkeys(names))


def _words(text: str) -> list[str]:
    """Split a text at spaces and commas, in lower case."""
    return re.findall(r"[^\s,]+", text.lower())


def _regression(data: dict[str, np.ndarray]) -> Problem:
    """Return the problem of predicting a table's last column from the others."""
    names = list(data)
    variables = {_variable_name(name): data[name] for name in names[:-1]}
    return Problem(_ARITHMETIC, (RANDOM,), variables, target=data[names[-1]])


def _variable_name(column_name: str) -> str:
    """Put a name in brackets if it would read as a function or a number."""
    if column_name in FUNCTIONS or number_in(column_name) is not None:
        return f"[{column_name}]"
    return column_name


def pagie_2d() -> Problem:
    """Return the problem 1/(1 + x^-4) + 1/(1 + y^-4), on the 26 by 26 grid over [-5, 5]^2."""
    axis = -5.0 + 0.4 * np.arange(26)
    x = np.repeat(axis, len(axis))
    y = np.tile(axis, len(axis))
    target = 1 / (1 + x**-4) + 1 / (1 + y**-4)
    return Problem(_ARITHMETIC, ("0.1", "1.0"), {"x": x, "y": y}, target)


def _uniform_cases(names: list[str], low: float, high: float, cases: int) -> dict[str, np.ndarray]:
    """Draw each variable's values uniformly, the same ones for every run.

    Python's generator gives them, as it is the same in every version.
    """
    rng = Random(_CASE_SEED)
    variables = {}
    for name in names:
        variables[name] = np.array([rng.uniform(low, high) for _ in range(cases)])
    return variables


def _koza_1() -> Problem:
    variables = _uniform_cases(["x"], low=-1, high=1, cases=20)
    x = variables["x"]
    return Problem(_KOZA_FUNCTIONS, (), variables, target=x**4 + x**3 + x**2 + x)


def _nguyen_7() -> Problem:
    variables = _uniform_cases(["x"], low=0, high=2, cases=20)
    x = variables["x"]
    return Problem(_KOZA_FUNCTIONS, (), variables, target=np.log(x + 1) + np.log(x**2 + 1))


def _keijzer_6() -> Problem:
    x = np.arange(1.0, 51)
    functions = (*_ARITHMETIC, "neg", "sqrt")
    return Problem(functions, (RANDOM,), {"x": x}, target=np.cumsum(1 / x))


def _vladislavleva_4() -> Problem:
    variables = _uniform_cases(["x1", "x2", "x3", "x4", "x5"], low=0.05, high=6.05, cases=1024)
    points = np.array(list(variables.values()))
    squared_distances = np.sum((points - 3) ** 2, axis=0)
    functions = (*_ARITHMETIC, "square")
    return Problem(functions, (RANDOM,), variables, target=10 / (5 + squared_distances))


def _truth_table(
    names: list[str],
    functions: tuple[str, ...],
    rule: Callable[[tuple[int, ...]], int],
) -> Problem:
    """Return the problem of computing a rule, with a case for every combination of bits."""
    cases = list(product((0, 1), repeat=len(names)))
    variables = {}
    for index, name in enumerate(names):
        variables[name] = np.array([bits[index] for bits in cases], float)
    target = np.array([rule(bits) for bits in cases], float)
    return Problem(functions, (), variables, target, logical=True)


def _multiplexer_6() -> Problem:
    def addressed_bit(bits: tuple[int, ...]) -> int:
        address = bits[0] + 2 * bits[1]
        data_bits = bits[2:]
        return data_bits[address]

    names = ["a0", "a1", "d0", "d1", "d2", "d3"]
    return _truth_table(names, ("and", "or", "not", "if"), addressed_bit)


def _even_parity(bit_count: int) -> Problem:
    def parity_bit(bits: tuple[int, ...]) -> int:
        return 1 if sum(bits) % 2 == 0 else 0

    names = [f"d{index}" for index in range(bit_count)]
    return _truth_table(names, ("and", "or", "nand", "nor"), parity_bit)


PROBLEMS: dict[str, Callable[[], Problem]] = {
    "pagie-2d": pagie_2d,
    "koza-1": _koza_1,
    "nguyen-7": _nguyen_7,
    "keijzer-6": _keijzer_6,
    "vladislavleva-4": _vladislavleva_4,
    "multiplexer-6": _multiplexer_6,
    "even-parity-3": partial(_even_parity, 3),
    "even-parity-4": partial(_even_parity, 4),
    "even-parity-5": partial(_even_parity, 5),
}
