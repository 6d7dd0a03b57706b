"""Files that parse, but are not what they seem, and files that only look odd."""

import gzip
import re
from itertools import islice

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers.inspection import inspect
from gpgm_core.settings import Reading

LETTER = """Dear Ann,
Thank you for the parcel (it came on Monday).
We are all well, and the garden is doing nicely.
Yours,
Bob
"""
FLOWERS = "score,kind\n5.1,setosa\n4.9,setosa\n6.2,virginica\n5.9,virginica\n"


def table(*programs):
    rows = [f"0\t{index}.5\t{program}\n" for index, program in enumerate(programs)]
    return "generation\tfitness\tprogram\n" + "".join(rows)


def sizes(account):
    return [individual["nodes"] for individual in account["individuals"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LETTER, "line"),
        (FLOWERS, "no program has a function"),
        ("We came home and it was raining.\nWe stay here or we go away.\n", "end a sentence"),
        (table("Thanks so much!", "See you soon!"), "line 2: .* end a sentence"),
        (table("def f: add(x, 1)"), "line 2: .* label"),
        (table("The best is add(x, 1)"), "line 2: .* other words"),
        (table("(sin x)(cos y)"), "line 2"),
        ("apples\npears\nplums\n", "line 1: no program has a function"),
        (table("3", "4.5", "7"), "line 2: no program has a function"),
        (table("add(x, y)", "Best: mul(x, x)"), "line 3: 'Best: mul' .* label"),
        (table("size=3 add(x, y)", "depth=2 neg(y)"), "line 2: .* label"),
        (table("add(x, y)", "0.25 mul(x, x)"), "line 3: .* number that stands apart"),
        (table("mul,x1,exp,x2", "x1", "log,x1"), "line 2: .* without brackets"),
        (table("+ x * y y", "- x 1"), "line 2: .* without brackets"),
        (table("x y + sin", "x 2 *"), "line 2: .* without brackets"),
        (table("add x sin y", "mul x x"), "line 2: .* without brackets"),
        (table("(x 1.0 FLOAT.+)", "(x x FLOAT.*)"), "line 2: .* Push"),
        (table("(in1 exec_if (in2 integer_dup) in1)"), "line 2: .* Push"),
        (table(*["(+ x y)"] * 20, "(2 x y)"), "line 22: the number '2' is used as a function"),
        (table("x * (1.0 + 2.0im)", "x + y"), "line 2: .*complex constants"),
        (table("add(x, y)", "mul(x, 2j)"), "line 3: .*complex constants"),
        (table("add(x, y)", "mul(x, (1+2j))"), "line 3: .*complex constants"),
        (table("2x + 3y", "x + y"), "line 2: .*side by side"),
        (table("x + 2(x + y)", "x + y"), "line 2: .*side by side"),
    ],
)
def test_what_is_no_run_is_refused(read, text, cause):
    with pytest.raises(GpgmError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("programs", "syntax", "cause"),
    [
        (["add(x, y)", "neg(x)", "Time taken: long"], "call", "line 4: .* label"),
        (["add(x, y)", "Best add(x, x)"], "call", "line 3: 'Best add' .* label"),
        (["(a b c)", "(b a)", "(a b)"], "lisp", "line 2: 'a' is both data and a function"),
    ],
)
def test_a_doubt_is_a_warning_that_the_syntax_settles(read, programs, syntax, cause):
    (warning,) = read(table(*programs))["warnings"]
    assert re.search(f"{cause}.*--syntax {syntax}", warning)
    assert read(table(*programs), syntax=syntax)["warnings"] == []


def test_the_syntax_vouches_for_lone_names(read):
    assert sizes(read("apples\npears\n", syntax="lisp")) == [1, 1]


@pytest.mark.parametrize(
    ("programs", "nodes"),
    [
        (["add(petal length (cm), a:b)", "petal width (cm)", "c:d"], [3, 1, 1]),
        (["add(colour=red, x)", "colour=blue", "max heart rate"], [3, 1, 1]),
        (["mul(Income: high, x)", "Income: high"], [3, 1]),
        (["protected div(1stFlrSF, int_add)", "add(x, y)"], [3, 3]),
        (["(- x (- y))", "(<= x (if= x y x))", "(int_add x y)"], [4, 6, 3]),
        (["x <= y", "x == y", "x >= 1", "x != y"], [3, 3, 3, 3]),
        (["- x + y", "x + y"], [4, 3]),
        (["x", "y", "0.5"], [1, 1, 1]),
        (["y = max(u, v)", "y = u", "u"], [3, 1, 1]),
        (["y=u*v", "y=u", "y=cos(u)"], [3, 1, 2]),
        (["f(x, y) = x <= y", "f(x) = -x"], [3, 2]),
        (["y1 := (+ u 1)", "y2 := (sin u)"], [3, 2]),
        (["dx/dt = a*x", "dx/dt = sin(x)"], [3, 2]),
        (["price ~ a + b", "price ~ log(a)"], [3, 2]),
        (["x[1]-x[2]", "x[1]"], [3, 1]),
        (["max(v[0], v[1])"] * 10 + ["sin(v[0])*2"], [3] * 10 + [4]),
    ],
)
def test_odd_but_right_programs_bring_no_warning(read, programs, nodes):
    account = read(table(*programs))
    assert sizes(account) == nodes
    assert account["warnings"] == []
    assert not any(" = " in symbol["name"] for symbol in account["symbols"])


@pytest.mark.parametrize(("cell", "is_doubted"), [("(3.125)", True), ("(3.125,)", False)])
def test_a_fitness_in_brackets_is_positive(read, cell, is_doubted):
    account = read(f"generation\tfitness\tprogram\n0\t{cell}\tadd(x, y)\n")
    assert account["individuals"][0]["fitness"] == 3.125
    assert any("minus signs" in warning for warning in account["warnings"]) == is_doubted


def test_real_runs_bring_no_doubts(shared, tmp_path):
    head = tmp_path / "head.tsv"
    with gzip.open(shared / "ecj-runs/xo-1.tsv.gz", "rt") as lines:
        head.write_text("".join(islice(lines, 2000)))
    paths = [head, *(shared / "deap-runs").glob("*.tsv.gz")]
    for path in (shared / "populations").iterdir():
        if path.suffix not in (".md", ".json"):
            paths.append(path)
    known = {"ecj_regression_out.stat": "only the best", "gplearn_after_fit.csv": "are None"}
    for path in paths:
        warnings = inspect([path], Reading())["warnings"]
        expected = [known[path.name]] if path.name in known else []
        assert len(warnings) == len(expected), (path.name, warnings)
        assert all(part in warning for part, warning in zip(expected, warnings, strict=True))
