"""Single programs: the best, the front, the drawn tree, and SymPy expressions."""

import math
import operator
import random
from itertools import pairwise

import pytest
import sympy
from deap import gp

from gpgm_core import GpgmError, Program, open_run
from gpgm_core.creating.runs import create_imported
from gpgm_core.figures.tidy import tidy_places
from gpgm_core.jobs.queue import Queue
from gpgm_core.trees.population import Symbol
from gpgm_core.trees.spelling import arguments_of, depths_of

from .support import finished_run, texts
from .test_notations import program_of, random_program

FUNCTIONS = [Symbol("add", 2), Symbol("mul", 2), Symbol("sin", 1)]


def alone(symbols):
    return Program(0, 1, math.nan, symbols)


def imported(workspace, tmp_path, rows, **settings):
    path = tmp_path / "programs.tsv"
    lines = ["\t".join(map(str, row)) for row in [("generation", "fitness", "program"), *rows]]
    path.write_text("\n".join(lines))
    run = create_imported(workspace, "mine", [path], settings)
    Queue(workspace).execute(run, 1, lambda _: None)
    return open_run("mine", workspace.root)


def brute_front(points):
    return {
        (size, error)
        for size, error in points
        if not any(s <= size and e <= error and (s, e) != (size, error) for s, e in points)
    }


@pytest.mark.parametrize(("better", "sign"), [("lower", 1), ("higher", -1)])
def test_best_and_fronts_equal_brute_force(workspace, tmp_path, better, sign):
    rng = random.Random(1)
    rows = []
    points = []
    for generation in (0, 3, 4, 9):
        for _ in range(60):
            program = alone(random_program(rng, FUNCTIONS, ["x", "y", "1"], 3))
            error = rng.choice([math.nan, math.inf, rng.randrange(12) - program.size // 2])
            rows.append((generation, sign * error, program.lisp))
            if math.isfinite(error):
                points.append((generation, program.size, error))
    run = imported(workspace, tmp_path, rows, better=better)

    best = run.best_program()
    assert (sign * best.fitness, best.generation) == min((e, g) for g, _, e in points)
    assert (best.generation, best.fitness, best.lisp) in rows

    table = run.table("front", generation=3, notation="call")
    fronts = {"run": [], "generation": []}
    for front, generation, number, size, fitness, text in zip(*table.values(), strict=True):
        fronts[front].append((size, sign * fitness))
        assert run.program(generation, number).call == text
        if front == "run":
            assert generation == min(g for g, s, e in points if (s, e) == (size, sign * fitness))
    assert fronts["run"] == sorted(brute_front({(s, e) for _, s, e in points}))
    assert fronts["generation"] == sorted(brute_front({(s, e) for g, s, e in points if g == 3}))


def test_only_finite_fitness_counts(workspace, tmp_path):
    rows = [(0, 1, "(+ x x)"), (1, "-inf", "(+ x y)"), (1, 0, "(+ y x)"), (2, "inf", "y")]
    run = imported(workspace, tmp_path, rows, better="lower")
    assert run.best_program().infix == "y + x"
    assert run.table("front")["program"] == ["(+ y x)"]
    run.export("front", tmp_path / "front.svg", scale="log")
    assert "no log scale: no value is above 0" in texts(tmp_path / "front.svg")


def test_a_deep_program_without_fitness(workspace, tmp_path):
    deep = "(sin " * 9_999 + "x" + ")" * 9_999
    run = imported(workspace, tmp_path, [(0, "", deep), (0, "", "(+ x y)")])
    with pytest.raises(GpgmError, match="Record each individual's fitness"):
        run.best_program()
    with pytest.raises(GpgmError, match="no program 3"):
        run.program(0, 3)
    with pytest.raises(GpgmError, match="depth of 100"):
        run.program().sympy()
    assert run.table("front")["size"] == []
    assert run.table("program", program=(0, 1))["depth"] == list(range(10_000))
    names = [trace.name or "" for trace in run.figure("program", program=(0, 1)).data]
    assert any("9,900 deeper nodes not drawn" in name for name in names)


def test_numbers_are_those_of_the_table_when_a_share_is_analysed(workspace):
    finished_run(workspace, best=0.5, distinct=True)
    run = open_run("small", workspace.root)
    table = run.table("programs", generation=2)
    assert [run.program(2, number).lisp for number in table["number"]] == table["program"]
    assert run.best_program().fitness == min(run.table("summary")["best_fitness"])


def test_exports_keep_names_as_text_and_mark_a_block(workspace, tmp_path):
    run = imported(workspace, tmp_path, [(0, 1, "(+ $x$ (* $x$ <b>))"), (0, 2, "(+ x x)")])
    for extension in ("svg", "tex"):
        run.export("program", tmp_path / f"p.{extension}")
    assert {"$x$", "<b>"} <= set(texts(tmp_path / "p.svg"))
    assert r"\mathrm{\$x\$} \cdot \mathrm{{<}b{>}}" in (tmp_path / "p.tex").read_text()
    nodes = run.table("program", block="(* ? ?)")
    assert nodes["in_block"] == [False, False, True, True, True]
    assert nodes["tree_parent"] == [None, 1, 1, 3, 3]


def test_a_tidy_tree_keeps_its_order_and_has_no_overlap():
    rng = random.Random(2)
    for _ in range(20):
        arguments = arguments_of(random_program(rng, [*FUNCTIONS, Symbol("if", 3)], ["x"], 7))
        widths = [rng.uniform(10, 90) for _ in arguments]
        places = tidy_places(arguments, widths)
        depths = depths_of(arguments)
        for a, b in pairwise(sorted(range(len(depths)), key=depths.__getitem__)):
            if depths[a] == depths[b]:
                assert places[b] - places[a] >= (widths[a] + widths[b]) / 2 - 1e-9


def test_sympy_gives_the_values_of_deap():
    primitives = gp.PrimitiveSet("main", 2)
    for function in (operator.add, operator.sub, operator.mul, operator.truediv, max):
        primitives.addPrimitive(function, 2)
    for function in (operator.neg, math.sin, math.cos, math.tanh, abs):
        primitives.addPrimitive(function, 1)
    primitives.addPrimitive(lambda a: a * a, 1, "square")
    functions = [Symbol(each.name, each.arity) for each in primitives.primitives[object]]
    rng = random.Random(3)
    compared = 0
    for _ in range(60):
        program = alone(random_program(rng, functions, ["ARG0", "ARG1", "2", "-0.37"], 4))
        try:
            expected = gp.compile(program.call, primitives)(0.7, -1.3)
        except ZeroDivisionError:
            continue
        value = program.sympy().subs({"ARG0": 0.7, "ARG1": -1.3})
        assert float(value) == pytest.approx(expected, abs=1e-9), program.call
        compared += 1
    assert compared > 50


def test_sympy_never_reads_names_and_takes_replacements():
    program = alone(program_of("(add (f 1+1) (protectedDiv pi 2))"))
    odd = sympy.Symbol("1+1")
    assert program.sympy() == sympy.Function("f")(odd) + sympy.Symbol("pi") / 2
    replaced = program.sympy({"f": sympy.cos, "pi": sympy.pi, "1+1": "t"})
    assert replaced == sympy.cos(sympy.Symbol("t")) + sympy.pi / 2
    with pytest.raises(GpgmError, match="'f' is a function"):
        program.sympy({"f": "cos"})


@pytest.mark.parametrize(
    "tower",
    [
        "(pow 9 (pow 9 (pow 9 9)))",
        "(pow (mul 9 x) (pow 9 (add 9 (sub x x))))",
        "(square " * 60 + "(mul 2 x)" + ")" * 60,
        "(sin (exp (exp (exp (exp 9)))))",
        "(exp (mul (pow 9 20) (log 2)))",
    ],
)
def test_towers_of_powers_are_refused(tower):
    with pytest.raises(GpgmError, match="limit for SymPy"):
        alone(program_of(tower)).sympy()


def test_sympy_asks_for_a_protected_operation_that_it_needs():
    program = alone(program_of("(min 3 (sqrt -4))"))
    with pytest.raises(GpgmError, match="protected operations"):
        program.sympy()
    assert float(program.sympy({"sqrt": lambda a: sympy.sqrt(abs(a))})) == 2


def test_inert_nodes_are_dimmed_unless_hidden(workspace, tmp_path):
    dead = [f"({sign} {a} {b})" for sign in "+-*" for a in "xyz" for b in "xyz"]
    rows = [(0, 1, f"(+ x (* 0 {subtree}))") for subtree in dead]
    rows += [(0, 2 + index, f"(+ {subtree} (* 0 x))") for index, subtree in enumerate(dead)]
    run = imported(workspace, tmp_path, rows, better="lower")
    assert run.table("program")["inert"] == [False] * 4 + [True] * 3

    def label_groups(**view):
        traces = run.figure("program", **view).data
        return [len(trace.text) for trace in traces if trace.mode == "text"]

    assert label_groups() == [4, 3]
    assert label_groups(hide_inert=True) == [7]
