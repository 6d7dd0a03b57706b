"""A program as a SymPy expression. It is built node by node, and no name is ever parsed.

SymPy computes with numbers of any size, so a tower of powers could keep it busy for ever. Here
every constant stays within the range of a float, and one that is costly to keep exact becomes one.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.arithmetic import operation_of
from gpgm_core.trees.population import Symbol, number_in
from gpgm_core.trees.spelling import arguments_of, depths_of

MAX_DEPTH = 100  # SymPy recurses over an expression.
MAX_NODES = 5_000

_LARGEST_EXACT_EXPONENT = 1_000
_LARGEST_EXACT_PART = 10**30  # of a fraction
_MOST_EXACT_OPERATIONS = 6  # in a constant such as sqrt(2) + 1
_LARGEST = sympy.Float(sys.float_info.max)
_INSTEAD = "Its infix, call, lisp and latex texts have no such limit."


def _tamed(exponent: sympy.Expr) -> sympy.Expr:
    """Make an exponent's large numbers floats, so that no huge power is computed exactly."""
    large = [each for each in exponent.atoms(sympy.Rational) if abs(each) > _LARGEST_EXACT_EXPONENT]
    return exponent.xreplace({number: sympy.Float(number) for number in large})


# Any other operation has its own name in SymPy.
_BUILDERS: dict[str, Callable[..., sympy.Expr]] = {
    "add": sympy.Add,
    "sub": lambda a, b: a - b,
    "mul": sympy.Mul,
    "div": lambda a, b: a * sympy.Pow(b, -1),
    "pow": lambda a, b: a ** _tamed(b),
    "aq": lambda a, b: a / sympy.sqrt(1 + b**2),
    # To evaluate these two, SymPy would try to order their arguments, which is slow and can fail.
    "min": lambda *values: sympy.Min(*values, evaluate=False),
    "max": lambda *values: sympy.Max(*values, evaluate=False),
    "neg": lambda a: -a,
    "inv": lambda a: sympy.Pow(a, -1),
    "abs": lambda a: sympy.Abs(a, evaluate=a.is_number),
    "square": lambda a: a**2,
    "cube": lambda a: a**3,
    "exp": lambda a: sympy.exp(_tamed(a)),
    "log2": lambda a: sympy.log(a, 2),
    "log10": lambda a: sympy.log(a, 10),
    "log1p": lambda a: sympy.log(1 + a),
}


def to_sympy(program: Sequence[Symbol], names: Mapping[str, Any]) -> sympy.Expr:
    """Return a program's expression. ``names`` replaces some of its functions and terminals."""
    arguments = arguments_of(program)
    depth = max(depths_of(arguments))
    if depth > MAX_DEPTH or len(program) > MAX_NODES:
        raise GpgmError(
            f"This program has {len(program):,} nodes and a depth of {depth:,}. The limits for "
            f"SymPy are {MAX_NODES:,} nodes and a depth of {MAX_DEPTH}. {_INSTEAD}"
        )
    built: dict[int, sympy.Expr] = {}
    for node in reversed(range(len(program))):
        symbol = program[node]
        values = [built.pop(argument) for argument in arguments[node]]
        if symbol.name in names:
            built[node] = _within_range(_replaced(symbol, names[symbol.name], values))
        else:
            built[node] = _checked(symbol, values)
    return built[0]


def _checked(symbol: Symbol, values: list[sympy.Expr]) -> sympy.Expr:
    """Build a node, and explain a refusal, as of the greater of two complex numbers."""
    try:
        return _within_range(_usual(symbol, values))
    except GpgmError:
        raise
    except (ValueError, TypeError) as error:
        raise GpgmError(
            f"SymPy cannot apply {excerpt(symbol.name)} here ({error}). The program may rely on "
            "protected operations. Give their definitions in names."
        ) from error


def _usual(symbol: Symbol, values: list[sympy.Expr]) -> sympy.Expr:
    if not symbol.arity:
        return _terminal(symbol.name)
    operation = operation_of(symbol)
    if operation is None:
        return sympy.Function(symbol.name)(*values)
    builder = _BUILDERS.get(operation) or getattr(sympy, operation)
    return builder(*values)


def _terminal(name: str) -> sympy.Expr:
    value = number_in(name)
    if value is None:
        return sympy.Symbol(name)
    is_whole = name.lstrip("+-").isdecimal()
    return sympy.Integer(int(name)) if is_whole else sympy.Float(value)


def _replaced(symbol: Symbol, replacement: Any, values: list[sympy.Expr]) -> sympy.Expr:
    name = excerpt(symbol.name)
    if not symbol.arity:
        result = sympy.Symbol(replacement) if isinstance(replacement, str) else replacement
    elif callable(replacement):
        result = replacement(*values)
    else:
        raise GpgmError(f"{name} is a function, so names should give a function for it.")
    if isinstance(result, int):
        return sympy.Integer(result)
    if isinstance(result, float):
        return sympy.Float(result)
    if not isinstance(result, sympy.Basic):
        raise GpgmError(f"For {name}, names should give a number or a SymPy expression.")
    return result


def _within_range(expression: sympy.Expr) -> sympy.Expr:
    """Make long constants floats, and refuse one that no float can hold."""
    fractions = expression.atoms(sympy.Rational)
    long = [each for each in fractions if max(abs(each.p), each.q) > _LARGEST_EXACT_PART]
    expression = expression.xreplace({number: number.evalf() for number in long})
    numbers = expression.atoms(sympy.Float)
    if expression.is_number:
        value = expression.evalf()
        numbers |= value.atoms(sympy.Float)
        if expression.count_ops() > _MOST_EXACT_OPERATIONS:
            expression = value
    if any(abs(number) > _LARGEST for number in numbers):
        raise GpgmError(
            f"A constant part of this program is beyond {sys.float_info.max:.1e}, "
            f"which is the limit for SymPy. {_INSTEAD}"
        )
    return expression
