"""Which names stand for arithmetic, in our GP, DEAP, gplearn, ECJ, Operon and PySR.

A name does not say whether its operation is protected, so it always stands for the plain one.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from gpgm_core.trees.population import Symbol

_PLAIN_FUNCTIONS = "sin cos tan sinh cosh tanh asin acos atan exp log2 log10 log1p cbrt"

# For an operation and its number of arguments, these are its names.
_NAMES = {
    ("add", 2): "+ add plus",
    ("sub", 2): "- sub subtract minus",
    ("mul", 2): "* mul mult multiply times",
    ("div", 2): "/ % div divide division truediv pdiv",
    ("pow", 2): "^ ** pow power",
    ("aq", 2): "aq",  # the analytic quotient, a / sqrt(1 + b^2)
    ("min", 2): "min fmin minimum",
    ("max", 2): "max fmax maximum",
    ("neg", 1): "- neg negative negate",
    ("inv", 1): "inv inverse reciprocal",
    ("abs", 1): "abs fabs absolute",
    ("square", 1): "square sqr",
    ("cube", 1): "cube",
    ("sqrt", 1): "sqrt psqrt",
    ("log", 1): "log ln rlog plog",
    **{(name, 1): name for name in _PLAIN_FUNCTIONS.split()},
}
_OPERATIONS = {
    (name, arity): operation
    for (operation, arity), names in _NAMES.items()
    for name in names.split()
}
_OF_ANY_NUMBER = ("add", "mul", "min", "max")
_PROTECTION = re.compile(r"^(?:protected|safe)_?(?=\w+$)")
_OFTEN_PROTECTED = ("div", "inv", "pow", "sqrt", "exp", "log", "log2", "log10", "log1p")


@lru_cache(maxsize=4096)
def operation_of(symbol: Symbol) -> str | None:
    """Return the operation that a function stands for, or None if it is not known.

    >>> operation_of(Symbol("protectedDiv", 2)), operation_of(Symbol("-", 1))
    ('div', 'neg')
    """
    name = _PROTECTION.sub("", symbol.name.lower())
    if symbol.arity > 2 and _OPERATIONS.get((name, 2)) in _OF_ANY_NUMBER:
        return _OPERATIONS[name, 2]
    return _OPERATIONS.get((name, symbol.arity))


def has_arithmetic(program: Iterable[Symbol]) -> bool:
    return any(operation_of(symbol) for symbol in program)


def maybe_protected(program: Iterable[Symbol]) -> list[str]:
    """Return the names of a program's functions that GP systems often protect."""
    return sorted({symbol.name for symbol in program if operation_of(symbol) in _OFTEN_PROTECTED})


def about_protection(symbols: Iterable[Symbol]) -> list[str]:
    """Return sentences on where a formula of these symbols may differ from what was computed."""
    protected = maybe_protected(symbols)
    sentences = []
    if protected:
        sentences.append(
            f"A run may use a protected form of {', '.join(protected)}, which gives a value where "
            "the plain form has none. Formulas show the plain form."
        )
    if "%" in protected:
        sentences.append("The sign % is taken as division.")
    return sentences
