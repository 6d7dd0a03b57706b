"""The compiled interpreter, which runs a program on all fitness cases at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)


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
}


@njit(cache=True, nogil=True, error_model="numpy")
def squared_errors(code: np.ndarray, starts: np.ndarray, terminals: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return each program's mean squared error. ``code`` holds opcodes, and ``~row`` for a terminal.

    Prefix order read backwards is a stack program. The stack holds rows of ``values``, so a terminal is never
    copied, and a result goes to a spare row, so no loop reads what it writes and each one vectorises.
    """
    n_terminals, cases = terminals.shape
    longest = 1
    for program in range(len(starts) - 1):
        longest = max(longest, starts[program + 1] - starts[program])
    values = np.empty((n_terminals + 2 * longest, cases))
    for row in range(n_terminals):
        for case in range(cases):
            values[row, case] = terminals[row, case]
    stack = np.empty(longest, np.int64)
    errors = np.empty(len(starts) - 1)
    for program in range(len(errors)):
        top = 0
        for node in range(starts[program + 1] - 1, starts[program] - 1, -1):
            opcode = code[node]
            if opcode < 0:
                stack[top] = ~opcode
                top += 1
                continue
            top -= 1
            spare = n_terminals + 2 * (top - 1)  # each level of the stack owns two rows
            spare += stack[top - 1] == spare
            left, right, out = values[stack[top]], values[stack[top - 1]], values[spare]
            stack[top - 1] = spare
            if opcode == ADD:
                for case in range(cases):
                    out[case] = left[case] + right[case]
            elif opcode == SUBTRACT:
                for case in range(cases):
                    out[case] = left[case] - right[case]
            elif opcode == MULTIPLY:
                for case in range(cases):
                    out[case] = left[case] * right[case]
            else:
                for case in range(cases):
                    quotient = left[case] / right[case]
                    out[case] = quotient if right[case] != 0 else 1.0
        total = 0.0
        for case in range(cases):
            total += (values[stack[0], case] - target[case]) ** 2
        errors[program] = total / cases if total < np.inf else np.inf
    return errors
