"""The parsers, against plain recursive printers and against Python's own parser."""

import ast
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpgm_core.errors import GpgmError
from gpgm_core.readers.syntax import MAX_DEPTH, PARSERS, detect, parse
from gpgm_core.trees.notations import to_infix
from gpgm_core.trees.population import Symbol, to_lisp

from . import strategies

LEAVES = ["x", "X_1", "-82.5", "1e-05", "3", "sepal length (cm)", "mean radius", "x[0]", "é"]
FUNCTIONS = [
    ("+", 2),
    ("-", 2),
    ("*", 2),
    ("/", 2),
    ("^", 2),
    ("and", 2),
    ("sin", 1),
    ("if_then_else", 3),
    ("max", 2),
]


def programs(leaves):
    return strategies.programs_of(
        [Symbol(*pair) for pair in FUNCTIONS], [Symbol(name, 0) for name in leaves]
    )


def printed(program, infix=lambda name: False):
    def text(symbols):
        name, arity = next(symbols)
        arguments = [text(symbols) for _ in range(arity)]
        if arity == 2 and infix(name):
            if name == "^":
                arguments[0] = f"({arguments[0]})"
            return f"({arguments[0]} {name} {arguments[1]})"
        return f"{name}({', '.join(arguments)})" if arity else name

    return text(iter(program))


@given(programs(LEAVES))
def test_programs_round_trip(program):
    assert parse(to_lisp(program), "lisp") == program
    assert parse(printed(program), "call", forced=True) == program
    assert parse(printed(program, lambda name: name != "max"), "infix") == program


@given(programs(["x", "-0.5", "turn-left"]))
def test_ecjs_c_style_round_trips(program):
    assert parse(printed(program, lambda name: True), "c") == program


def expression(rng, depth):
    kind = rng.randrange(8) if depth else 0
    if kind == 0:
        return rng.choice(["x", "2", "0.5", "v[0]", "data['a']", "inf"])
    inner = expression(rng, depth - 1)
    if kind == 1:
        return f"({inner})"
    if kind == 2:
        return f"sin({inner})"
    if kind == 3:
        return "-" + inner
    operator = rng.choice(["+", "-", "*", "/", "**", " ** ", " - ", "%", "//"])
    return inner + operator + expression(rng, depth - 1)


def pythons_reading(node):
    signs = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
    signs |= {ast.Mod: "%", ast.FloorDiv: "//"}
    if isinstance(node, ast.BinOp):
        return [
            (signs[type(node.op)], 2),
            *pythons_reading(node.left),
            *pythons_reading(node.right),
        ]
    if isinstance(node, ast.Call):
        return [(node.func.id, 1), *pythons_reading(node.args[0])]
    if not isinstance(node, ast.UnaryOp):
        return [(ast.unparse(node), 0)]
    operand = ast.unparse(node.operand)
    if operand in ("2", "0.5", "inf") and node.operand.col_offset == node.col_offset + 1:
        return [("-" + operand, 0)]
    return [("-", 1), *pythons_reading(node.operand)]


def test_precedence_is_pythons():
    rng = random.Random(0)
    for _ in range(2000):
        text = expression(rng, 4)
        expected = pythons_reading(ast.parse(text, mode="eval").body)
        assert parse(text, "infix") == expected, text
        with_carets = [(name.replace("**", "^"), arity) for name, arity in expected]
        assert parse(text.replace("**", "^"), "infix") == with_carets, text


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(
            [*"(((())),,  +-*^'\"[]|.=!", "x", "1", "e", "f(", "not", "np.float64(", "\0", "é"]
        ),
        max_size=14,
    ).map("".join)
)
def test_any_text_gives_a_whole_tree_or_a_clean_error(text):
    for syntax in (*PARSERS, detect([text])):
        with suppress(GpgmError):
            missing = 1
            for name, arity in parse(text, syntax):
                assert name
                assert missing > 0
                missing += arity - 1
            assert missing == 0


@pytest.mark.parametrize(
    ("syntax", "opening"), [("lisp", "(f "), ("call", "f("), ("infix", "(1 + "), ("c", "f(")]
)
def test_nesting_is_limited_but_not_by_the_stack(syntax, opening):
    assert parse(opening * MAX_DEPTH + "x" + ")" * MAX_DEPTH, syntax)[-1] == ("x", 0)
    with pytest.raises(GpgmError, match="nested more than 10,000 deep"):
        parse(opening * (MAX_DEPTH + 1) + "x" + ")" * (MAX_DEPTH + 1), syntax)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("add(mul(ARG1, -82.5), 1e-05)", "(add (mul ARG1 -82.5) 1e-05)"),
        ("add(x, np.float64(0.5))", "(add x 0.5)"),
        ("neg(" * 201 + "x" + ")" * 201, "(neg " * 201 + "x" + ")" * 201),
        ("add(x, 2+3)", "(add x (+ 2 3))"),
        ("add(sepal length (cm), 1e+16)", "(add |sepal length (cm)| 1e+16)"),
        ("sepal length (cm)", "|sepal length (cm)|"),
        ("(sepal length (cm) * 2.5)", "(* |sepal length (cm)| 2.5)"),
        ("div(hours-per-week, od280/od315)", "(div hours-per-week od280/od315)"),
        ("join('a,b', [1, 2])", "(join 'a,b' |[1, 2]|)"),
        ("add (x, sin (y))", "(add x (sin y))"),
        ("+(x(), y())", "(+ x y)"),
        ("(x + y)", "(+ x y)"),
        ("(0.1 * (-0.5))", "(* 0.1 -0.5)"),
        ("sin(x-y)", "(sin (- x y))"),
        ("x*y", "(* x y)"),
        ("cos(x0 * -0.43) - 1.5f0", "(- (cos (* x0 -0.43)) 1.5f0)"),
        ("a0 and not(d1 or d2)", "(and a0 (not (or d1 d2)))"),
        ("(move progn2 left) if-food-ahead right", "(if-food-ahead (progn2 move left) right)"),
        ("(sin x)", "(sin x)"),
        ("-2**x", "(- (** 2 x))"),
        ("add(-2^x, y)", "(add (- (^ 2 x)) y)"),
        ("v[0]*v[1]", "(* v[0] v[1])"),
        ("x[1]-x[2]", "(- x[1] x[2])"),
        ("div(X[:,0]+X[:,1],y*X[:,2])", "(div (+ X[:,0] X[:,1]) (* y X[:,2]))"),
        ("max(data['a-b']/data['c'], 1)", "(max (/ data['a-b'] data['c']) 1)"),
        ("add(dose[mg]/day, x^2)", "(add dose[mg]/day x^2)"),
        ("sub(nan, -inf)", "(sub nan -inf)"),
        ("sub(LDL-C, -Infinity)", "(sub LDL-C -Infinity)"),
        ("sub(x, -info)", "(sub x (- info))"),
        ("(x * -Inf) + +inf", "(+ (* x -Inf) inf)"),
        ("[0,6] v8a frog(mow progn2 [1,2])", "(v8a [0,6] (frog (progn2 mow [1,2])))"),
        ("frog([0,6]) v8a [3,1]", "(v8a (frog [0,6]) [3,1])"),
        ("[0,6] v8a mow", "(v8a [0,6] mow)"),
        ("X_0 + (2.5)((X_1)(sin(X_1)))", "(+ X_0 (* 2.5 (* X_1 (sin X_1))))"),
        ("(exp ERC[d-4619075306900823816|-0.67|])", "(exp -0.67)"),
    ],
    ids=lambda text: text[:40],
)
def test_the_syntax_is_detected(text, expected):
    assert to_lisp(Symbol(*pair) for pair in parse(text, detect([text]))) == expected


@pytest.mark.parametrize("lisp", ["(- inf)", "(^ -2 x)", "(- (^ 2 x))", "(^ x (- (^ 2 y)))"])
def test_signs_are_written_so_that_they_read_back(lisp):
    program = [Symbol(*pair) for pair in parse(lisp, "lisp")]
    assert parse(to_infix(program), "infix") == program
