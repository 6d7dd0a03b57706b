"""Programs written in each notation, against the readers and against known texts."""

import random

import pytest

from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.syntax import parse
from gpgm_core.trees.notations import written
from gpgm_core.trees.population import Symbol

SIGNS = {"add": "+", "sub": "-", "mul": "*", "protectedDiv": "/", "pow": "^", "neg": "-"}
FUNCTIONS = [
    *(Symbol(name, 2) for name in ["+", "-", "*", "/", "%", "^", "**", "<", "&&", "and", "max"]),
    *(Symbol(name, 2) for name in ["add", "sub", "mul", "protectedDiv", "pow"]),
    *(Symbol(name, 1) for name in ["-", "neg", "sin", "square", "!", "not"]),
    Symbol("if", 3),
]
TERMINALS = ["x", "x0", "2", "-3", "0.5", "-1e-05", "sepal length (cm)", "v[1,2]"]


def program_of(text):
    return [Symbol(*pair) for pair in parse_lisp(text)]


def random_program(rng, functions, terminals, depth):
    if depth == 0 or rng.random() < 0.15:
        return [Symbol(rng.choice(terminals), 0)]
    program = [rng.choice(functions)]
    for _ in range(program[0].arity):
        program += random_program(rng, functions, terminals, depth - 1)
    return program


@pytest.mark.parametrize("notation", ["lisp", "call", "infix"])
def test_text_reads_back_to_the_same_tree(notation):
    rng = random.Random(0)
    for _ in range(500):
        program = random_program(rng, FUNCTIONS, TERMINALS, 4)
        text = written(program, notation)
        if notation == "infix":
            program = [(SIGNS.get(name, name), arity) for name, arity in program]
        assert parse(text, notation, forced=True) == program, text


@pytest.mark.parametrize(
    ("lisp", "infix", "latex"),
    [
        ("(sub (sub a b) (add c d))", "a - b - (c + d)", r"a - b - \left(c + d\right)"),
        ("(mul (add x0 1) -2)", "(x0 + 1) * (-2)", r"\left(x_{0} + 1\right) \cdot \left(-2\right)"),
        ("(pow (div a b) (neg c))", "(a / b) ^ (-c)", r"\left(\frac{a}{b}\right)^{-c}"),
        ("(square -2)", "square(-2)", r"\left(-2\right)^{2}"),
        ("(neg (pow 2 x))", "-(2 ^ x)", "-2^{x}"),
        ("(sqrt (abs 1e-05))", "sqrt(abs(1e-05))", r"\sqrt{\left|1 \times 10^{-5}\right|}"),
        ("(+ a b c)", "a + b + c", "a + b + c"),
        ("(my_f a-b)", "my_f('a-b')", r"\mathrm{my\_f}\left(\mathrm{a\textrm{-}b}\right)"),
        (r"\input{$}", r"\input{$}", r"\mathrm{{\backslash}input\{\$\}}"),
    ],
)
def test_known_texts(lisp, infix, latex):
    assert written(program_of(lisp), "infix") == infix
    assert written(program_of(lisp), "latex") == latex


def test_depth_has_no_limit():
    program = [Symbol("-", 2), Symbol("x", 0)] * 10_000 + [Symbol("y", 0)]
    for notation in ("lisp", "call", "infix"):
        assert parse(written(program, notation), notation, forced=True) == program
    assert written(program, "latex").count(r"\left(") == 9_999
