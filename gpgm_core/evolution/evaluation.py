"""The compiled interpreter, which runs a program on all fitness cases at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX, NEGATE, SQUARE, SQRT, SIN, COS, TANH, EXP, LOG = range(
    14
)
AND, OR, NAND, NOR, XOR, NOT, IF, CONSTANT = range(14, 22)


class Function(NamedTuple):
    opcode: int
    arity: int
    apply: Callable[..., np.ndarray]


def protected_divide(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """ECJ's division: 1.0 only where the divisor is exactly 0."""
    return np.divide(left, right, out=np.ones(np.broadcast(left, right).shape), where=right != 0)


FUNCTIONS = {
    "+": Function(ADD, 2, np.add),
    "-": Function(SUBTRACT, 2, np.subtract),
    "*": Function(MULTIPLY, 2, np.multiply),
    "%": Function(DIVIDE, 2, protected_divide),
    "min": Function(MIN, 2, np.fmin),
    "max": Function(MAX, 2, np.fmax),
    "neg": Function(NEGATE, 1, np.negative),
    "square": Function(SQUARE, 1, np.square),
    "sqrt": Function(SQRT, 1, lambda a: np.sqrt(np.abs(a))),
    "sin": Function(SIN, 1, np.sin),
    "cos": Function(COS, 1, np.cos),
    "tanh": Function(TANH, 1, np.tanh),
    "exp": Function(EXP, 1, np.exp),
    "log": Function(LOG, 1, lambda a: np.log(np.where(a == 0, 1, np.abs(a)))),
    "and": Function(AND, 2, lambda a, b: 1.0 * ((a > 0) & (b > 0))),
    "or": Function(OR, 2, lambda a, b: 1.0 * ((a > 0) | (b > 0))),
    "nand": Function(NAND, 2, lambda a, b: 1.0 - ((a > 0) & (b > 0))),
    "nor": Function(NOR, 2, lambda a, b: 1.0 - ((a > 0) | (b > 0))),
    "xor": Function(XOR, 2, lambda a, b: 1.0 * ((a > 0) != (b > 0))),
    "not": Function(NOT, 1, lambda a: 1.0 - (a > 0)),
    "if": Function(IF, 3, lambda a, b, c: np.choose(a > 0, [c, b])),
}


@njit(cache=True, nogil=True, error_model="numpy")
def squared_errors(
    code: np.ndarray,
    arities: np.ndarray,
    constants: np.ndarray,
    starts: np.ndarray,
    terminals: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    """Return each program's sum of squared errors. ``code`` holds opcodes, and ``~row`` for a terminal.

    Prefix order read backwards is a stack program. The stack holds rows of ``values``, so a terminal is never
    copied, and a result goes to a spare row, so no loop reads what it writes and each one vectorises.
    """
    n_terminals, cases = terminals.shape
    tallest = 0
    for program in range(len(starts) - 1):
        top = 0
        for node in range(starts[program + 1] - 1, starts[program] - 1, -1):
            top += 1 - arities[node]
            tallest = max(tallest, top)
    values = np.empty((n_terminals + 2 * tallest, cases))
    for row in range(n_terminals):
        for case in range(cases):
            values[row, case] = terminals[row, case]
    stack = np.zeros(tallest, np.int64)
    errors = np.empty(len(starts) - 1)
    for program in range(len(errors)):
        top = 0
        for node in range(starts[program + 1] - 1, starts[program] - 1, -1):
            result = ~code[node]
            first, top = top - 1, top - arities[node]
            if result < 0:
                result = n_terminals + 2 * top  # each level of the stack owns two rows
                result += stack[top] == result
                a, b, c = (
                    values[stack[max(first, top)]],
                    values[stack[max(first - 1, top)]],
                    values[stack[top]],
                )
                _apply(code[node], constants[node], a, b, c, values[result])
            stack[top] = result
            top += 1
        total = 0.0
        for case in range(cases):
            total += (values[stack[0], case] - target[case]) ** 2
        errors[program] = total if total < np.inf else np.inf
    return errors


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _apply(
    opcode: int, constant: float, a: np.ndarray, b: np.ndarray, c: np.ndarray, out: np.ndarray
) -> None:
    if opcode == ADD:
        for i in range(len(out)):
            out[i] = a[i] + b[i]
    elif opcode == SUBTRACT:
        for i in range(len(out)):
            out[i] = a[i] - b[i]
    elif opcode == MULTIPLY:
        for i in range(len(out)):
            out[i] = a[i] * b[i]
    elif opcode == DIVIDE:
        for i in range(len(out)):
            quotient = a[i] / b[i]
            out[i] = quotient if b[i] != 0 else 1.0
    elif opcode == CONSTANT:
        for i in range(len(out)):
            out[i] = constant
    else:
        for i in range(len(out)):
            out[i] = _scalar(opcode, a[i], b[i], c[i])


@njit(cache=True, nogil=True, error_model="numpy")
def _scalar(opcode: int, a: float, b: float, c: float) -> float:
    if opcode == IF:
        return b if a > 0 else c
    if opcode >= AND:
        p, q = a > 0, b > 0
        return 1.0 * (p and q, p or q, not (p and q), not (p or q), p != q, not p)[opcode - AND]
    if opcode == SIN:
        return np.sin(a)
    if opcode == COS:
        return np.cos(a)
    if opcode == TANH:
        return np.tanh(a)
    if opcode == EXP:
        return np.exp(a)
    if opcode == LOG:
        return np.log(abs(a)) if a != 0 else 0.0
    if opcode == SQRT:
        return np.sqrt(abs(a))
    return (np.fmin(a, b), np.fmax(a, b), -a, a * a)[opcode - MIN]
