"""The functions of programs, and the interpreter that runs a program on all cases at once.

Each function is defined twice, with the same meaning: on NumPy arrays in ``FUNCTIONS``, and by its
opcode in the compiled interpreter. A logical function takes a value above 0 as true, and gives 1.0
or 0.0.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gpgm_core.kernels import compiled

ADD = 0
SUBTRACT = 1
MULTIPLY = 2
DIVIDE = 3
MIN = 4
MAX = 5
NEGATE = 6
SQUARE = 7
SQRT = 8
SIN = 9
COS = 10
TANH = 11
EXP = 12
LOG = 13
# The logical functions are the opcodes from AND to NOT.
AND = 14
OR = 15
NAND = 16
NOR = 17
XOR = 18
NOT = 19
IF = 20
CONSTANT = 21

_ROWS_PER_LEVEL = 2


class Function(NamedTuple):
    """A function of programs: its opcode in the interpreter, and its form for NumPy arrays."""

    opcode: int
    arity: int
    apply: Callable[..., np.ndarray]


def protected_divide(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Divide as ECJ does, giving 1.0 only where the divisor is exactly 0."""
    ones = np.ones(np.broadcast(left, right).shape)
    return np.divide(left, right, out=ones, where=right != 0)


def _protected_sqrt(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.abs(values))


def _protected_log(values: np.ndarray) -> np.ndarray:
    """Return the logarithm of the magnitude, or 0.0 for 0."""
    magnitudes = np.where(values == 0, 1, np.abs(values))
    return np.log(magnitudes)


def _gate(rule: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Turn a rule on truth values into a logical function on numbers."""

    def apply(*arguments: np.ndarray) -> np.ndarray:
        truths = [np.greater(argument, 0) for argument in arguments]
        return rule(*truths).astype(float)

    return apply


def _if(condition: np.ndarray, if_true: np.ndarray, if_false: np.ndarray) -> np.ndarray:
    return np.where(condition > 0, if_true, if_false)


FUNCTIONS = {
    "+": Function(ADD, 2, np.add),
    "-": Function(SUBTRACT, 2, np.subtract),
    "*": Function(MULTIPLY, 2, np.multiply),
    "%": Function(DIVIDE, 2, protected_divide),
    "min": Function(MIN, 2, np.fmin),
    "max": Function(MAX, 2, np.fmax),
    "neg": Function(NEGATE, 1, np.negative),
    "square": Function(SQUARE, 1, np.square),
    "sqrt": Function(SQRT, 1, _protected_sqrt),
    "sin": Function(SIN, 1, np.sin),
    "cos": Function(COS, 1, np.cos),
    "tanh": Function(TANH, 1, np.tanh),
    "exp": Function(EXP, 1, np.exp),
    "log": Function(LOG, 1, _protected_log),
    "and": Function(AND, 2, _gate(np.logical_and)),
    "or": Function(OR, 2, _gate(np.logical_or)),
    "nand": Function(NAND, 2, _gate(lambda left, right: ~(left & right))),
    "nor": Function(NOR, 2, _gate(lambda left, right: ~(left | right))),
    "xor": Function(XOR, 2, _gate(np.logical_xor)),
    "not": Function(NOT, 1, _gate(np.logical_not)),
    "if": Function(IF, 3, _if),
}


@compiled(error_model="numpy")
def squared_errors(
    instructions: np.ndarray,
    arities: np.ndarray,
    constants: np.ndarray,
    starts: np.ndarray,
    terminals: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    """Return each program's sum of squared errors, which is infinite where it is not a number.

    Prefix order read backwards is a stack program. The stack holds numbers of rows in ``values``,
    so a terminal is never copied. After the terminals' rows, each level of the stack owns two. A
    result goes to the one that holds no argument, so no loop reads what it writes, and each loop
    vectorises.

    Args:
        instructions: For each node, its opcode or, for a terminal, ``~row`` (which is negative).
        arities: For each node, its number of arguments.
        constants: For each node whose opcode is CONSTANT, its value.
        starts: Program ``p`` has the nodes from ``starts[p]`` up to ``starts[p + 1]``, in prefix
            order.
        terminals: ``terminals[row, case]`` is a terminal's value in a fitness case.
        target: The right answer in each case.
    """
    terminal_count, case_count = terminals.shape
    stack_height = _tallest_stack(arities, starts)
    values = np.empty((terminal_count + _ROWS_PER_LEVEL * stack_height, case_count))
    for row in range(terminal_count):
        for case in range(case_count):
            values[row, case] = terminals[row, case]

    stack = np.zeros(stack_height, np.int64)
    errors = np.empty(len(starts) - 1)
    for program in range(len(errors)):
        top = 0
        for node in range(starts[program + 1] - 1, starts[program] - 1, -1):
            instruction = instructions[node]
            level = top - arities[node]  # The result takes the place of the last argument.
            if instruction < 0:
                result_row = ~instruction
            else:
                result_row = terminal_count + _ROWS_PER_LEVEL * level
                if stack[level] == result_row:
                    result_row += 1
                # An argument that the function does not take is some valid row, and is ignored.
                first = values[stack[max(top - 1, level)]]
                second = values[stack[max(top - 2, level)]]
                third = values[stack[level]]
                _apply(instruction, constants[node], first, second, third, values[result_row])
            stack[level] = result_row
            top = level + 1

        total = 0.0
        for case in range(case_count):
            total += (values[stack[0], case] - target[case]) ** 2
        errors[program] = np.inf if np.isnan(total) else total
    return errors


@compiled(error_model="numpy")
def _tallest_stack(arities: np.ndarray, starts: np.ndarray) -> int:
    """Return the most values that any program has on its stack at once.

    Args:
        arities: For each node, its number of arguments.
        starts: Where each program starts among the nodes, and where the last one ends.
    """
    tallest = 0
    for program in range(len(starts) - 1):
        height = 0
        for node in range(starts[program + 1] - 1, starts[program] - 1, -1):
            height += 1 - arities[node]
            tallest = max(tallest, height)
    return tallest


@compiled(error_model="numpy", inline="always")
def _apply(
    opcode: int,
    constant: float,
    first: np.ndarray,
    second: np.ndarray,
    third: np.ndarray,
    result: np.ndarray,
) -> None:
    """Apply one opcode to all cases. The commonest have loops of their own, which vectorise.

    Args:
        opcode: The function to apply.
        constant: The result, if the opcode is CONSTANT.
        first: The first argument in each case.
        second: The second argument in each case, if the function has one.
        third: The third argument in each case, if the function has one.
        result: Receives the function's value in each case.
    """
    if opcode == ADD:
        for case in range(len(result)):
            result[case] = first[case] + second[case]
    elif opcode == SUBTRACT:
        for case in range(len(result)):
            result[case] = first[case] - second[case]
    elif opcode == MULTIPLY:
        for case in range(len(result)):
            result[case] = first[case] * second[case]
    elif opcode == DIVIDE:
        for case in range(len(result)):
            quotient = first[case] / second[case]
            result[case] = quotient if second[case] != 0 else 1.0
    elif opcode == CONSTANT:
        for case in range(len(result)):
            result[case] = constant
    elif opcode == IF:
        for case in range(len(result)):
            result[case] = second[case] if first[case] > 0 else third[case]
    elif AND <= opcode <= NOT:
        for case in range(len(result)):
            is_true = _logical_value(opcode, first[case] > 0, second[case] > 0)
            result[case] = 1.0 if is_true else 0.0
    else:
        for case in range(len(result)):
            result[case] = _numeric_value(opcode, first[case], second[case])


@compiled(error_model="numpy")
def _logical_value(opcode: int, first: bool, second: bool) -> bool:
    """Return the value of a logical function in one case."""
    if opcode == AND:
        return first and second
    if opcode == OR:
        return first or second
    if opcode == NAND:
        return not (first and second)
    if opcode == NOR:
        return not (first or second)
    if opcode == XOR:
        return first != second
    return not first  # Only NOT is left.


@compiled(error_model="numpy")
def _numeric_value(opcode: int, first: float, second: float) -> float:
    """Return the value in one case of a numeric function that has no loop of its own."""
    if opcode == SIN:
        return np.sin(first)
    if opcode == COS:
        return np.cos(first)
    if opcode == TANH:
        return np.tanh(first)
    if opcode == EXP:
        return np.exp(first)
    if opcode == LOG:
        return np.log(abs(first)) if first != 0 else 0.0
    if opcode == SQRT:
        return np.sqrt(abs(first))
    if opcode == MIN:
        return np.fmin(first, second)
    if opcode == MAX:
        return np.fmax(first, second)
    if opcode == NEGATE:
        return -first
    return first * first  # Only SQUARE is left.
