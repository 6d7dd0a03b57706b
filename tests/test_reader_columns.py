"""Further columns of numbers, read beside the fitness from files and from libraries."""

import json
import operator
from math import nan

import numpy as np
import pytest
from deap import base, gp
from gplearn.genetic import SymbolicRegressor
from numpy.testing import assert_equal

from gpgm_core.errors import GpgmError
from gpgm_core.readers.delimited import HEAD_LINES
from gpgm_core.readers.libraries import from_deap, from_gplearn
from gpgm_core.readers.programs import open_dump
from gpgm_core.settings import Reading

# The generations are out of order, and one program comes twice with different values.
TABLE = (
    "generation\tage\tfitness\tprogram\ttest_error\n"
    "1\t3\t0.5\tsin(x)\t0.75\n"
    "0\t1\t2.5\tadd(x, y)\t3.5\n"
    "0\t\t1.5\tadd(x, y)\tNA\n"
    "1\t4\t1\ty\n"
)
RECORDS = [
    {"generation": 1, "age": 3, "fitness": 0.5, "program": "sin(x)", "test_error": [0.75, 9]},
    {"generation": 0, "age": 1, "fitness": 2.5, "program": "add(x, y)", "test_error": 3.5},
    {"generation": 0, "age": None, "fitness": 1.5, "program": "add(x, y)", "test_error": nan},
    {"generation": 1, "age": 4, "fitness": 1, "program": "y"},
]
EXPECTED = {
    0: {"fitness": [2.5, 1.5], "test_error": [3.5, nan], "age": [1, nan]},
    1: {"fitness": [0.5, 1], "test_error": [0.75, nan], "age": [3, 4]},
}


def json_lines(records):
    return "\n".join(json.dumps(record) for record in records)


def columns_of(population):
    return {name: values.tolist() for name, values in population.columns.items()}


def read(path, keep, **settings):
    with open_dump([path], Reading(**settings), keep=keep) as dump:
        return {number: columns_of(population) for number, population, _ in dump.populations()}


LAYOUTS = {
    "tabs": TABLE,
    "commas without quotes": TABLE.replace("\t", ","),
    "decimal commas": TABLE.replace("\t", ";").replace(".", ","),
    "capitals": TABLE.replace("test_error", "Test_Error"),
    "tuples": TABLE.replace("3.5", "(3.5,)"),
    "json lines": json_lines(RECORDS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_kept_columns_follow_their_individuals(file, layout):
    generations = read(file(LAYOUTS[layout]), keep=("test_error", "age"))
    assert_equal(generations, EXPECTED)
    assert list(generations[0]) == ["fitness", "test_error", "age"]


def test_only_the_fitness_is_read_unless_more_is_asked_for(file):
    path = file(TABLE.replace("NA", "not a number"))
    assert read(path, keep=()) == {0: {"fitness": [2.5, 1.5]}, 1: {"fitness": [0.5, 1]}}


def test_a_name_that_is_given_twice_is_one_column(file):
    assert list(read(file(TABLE), keep=("age", "age"))[0]) == ["fitness", "age"]


def test_a_kept_column_can_prove_the_decimal_mark(file):
    path = file("fitness;program;weight\n1;x;0,5\n2;y;1,250\n")
    assert read(path, keep=("weight",)) == {0: {"fitness": [1, 2], "weight": [0.5, 1.25]}}


def test_a_json_record_of_a_whole_generation_gives_its_lists(file):
    record = {"gen": 0, "programs": ["f(x)", "y"], "fitness": [1, 2], "age": [5, 6]}
    generations = read(file(json.dumps(record)), keep=("age",))
    assert generations == {0: {"fitness": [1, 2], "age": [5, 6]}}


def test_a_json_key_may_start_after_the_first_records(file):
    early = [{"gen": 0, "fitness": 1, "program": "x"}] * (HEAD_LINES + 1)
    late = {"gen": 1, "fitness": 2, "program": "y", "parent": 7}
    generations = read(file(json_lines([*early, late])), keep=("parent",))
    assert np.isnan(generations[0]["parent"]).all()
    assert generations[1]["parent"] == [7]


def test_headings_give_the_generations_of_kept_rows(file):
    path = file("fitness,program,age\nGeneration 3\n1,x,5\nGeneration 4\n2,y,6\n")
    generations = read(path, keep=("age",))
    assert generations == {3: {"fitness": [1], "age": [5]}, 4: {"fitness": [2], "age": [6]}}


def test_each_file_has_its_own_order_of_columns_and_must_have_them_all(file):
    file("fitness,program,age\n1,x,5\n", "run/gen0.csv")
    file("age,fitness,program\n6,2,y\n", "run/gen1.csv")
    folder = file("Notes on this run\n", "run/notes.txt").parent
    generations = read(folder, keep=("age",))
    assert generations == {0: {"fitness": [1], "age": [5]}, 1: {"fitness": [2], "age": [6]}}

    file("fitness,program\n3,z\n", "run/gen2.csv")
    with pytest.raises(GpgmError, match=r"gen2\.csv: there is no column 'age'"):
        read(folder, keep=("age",))


def test_a_cell_that_is_no_number_makes_its_row_bad(file):
    path = file(TABLE.replace("3.5", "high"))
    with pytest.raises(GpgmError, match="line 3: in column 'test_error', 'high' is not a number"):
        read(path, keep=("age", "test_error"))


def test_skipped_rows_leave_the_columns_in_step(file):
    path = file(
        "gen\tfitness\tprogram\ta\tb\n"
        "0\t1\tf(x, y)\t10\tbad\n"
        "0\t2\tf(x, y\t20\t21\n"
        "0\t3\tf(x, y)\t30\t31\n"
        "1\t4\tf(x, y)\tbad\t41\n"
    )
    generations = read(path, keep=("a", "b"), skip_bad_rows=True)
    assert generations == {0: {"fitness": [3], "a": [30], "b": [31]}}


@pytest.mark.parametrize("layout", ["tabs", "json lines"])
def test_an_absent_column_is_refused_with_those_that_there_are(file, layout):
    message = "there is no column 'size'; it has 'generation', 'age', .*'test_error'.$"
    with pytest.raises(GpgmError, match=message):
        read(file(LAYOUTS[layout]), keep=("age", "size"))


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("add(x, y)\nsin(x)\n", "a list of programs"),
        ("0\t1.5\tadd(x, y)\n", "a table without a header"),
        ('[0, 1.5, "add(x, y)"]\n', "a table without a header"),
        ("Individual Number: 0\nEvaluated: T\nFitness: 1\nTree 0:\n x\n", "ECJ's output"),
    ],
)
def test_a_layout_without_named_columns_is_refused(file, content, layout):
    path = file(content)
    assert read(path, keep=())
    with pytest.raises(GpgmError, match=f"'age' cannot be read, as {layout} has no named columns"):
        read(path, keep=("age",))


class Lower(base.Fitness):
    weights = (-1.0,)


@pytest.fixture
def individuals():
    primitives = gp.PrimitiveSet("main", 1)
    primitives.addPrimitive(operator.neg, 1)
    trees = []
    for text, fitness, test_error in [("neg(ARG0)", 1.0, 0.5), ("ARG0", 2.0, None)]:
        tree = gp.PrimitiveTree.from_string(text, primitives)
        tree.fitness = Lower((fitness,))
        tree.test_error = test_error
        trees.append(tree)
    return trees


def test_functions_give_columns_to_deap_individuals(individuals):
    functions = {"test_error": operator.attrgetter("test_error"), "size": len}
    population, _ = from_deap(individuals, 0, functions)
    expected = {"fitness": [1, 2], "test_error": [0.5, nan], "size": [2, 1]}
    assert_equal(columns_of(population), expected)

    population, _ = from_deap(individuals, 0)
    assert list(population.columns) == ["fitness"]


def test_functions_give_columns_to_gplearn_programs():
    inputs = np.arange(20.0).reshape(10, 2)
    estimator = SymbolicRegressor(population_size=20, generations=1, random_state=0)
    programs = estimator.fit(inputs, inputs[:, 0])._programs[-1]
    population, _ = from_gplearn(programs, {"length": operator.attrgetter("length_")})
    assert list(population.columns) == ["fitness", "length"]
    assert_equal(population.columns["length"], population.sizes[population.members])


def test_a_function_must_give_a_number(individuals):
    with pytest.raises(GpgmError, match="column 'text' should return a number or None"):
        from_deap(individuals, 0, {"text": str})


def test_no_further_column_replaces_the_fitness(file, individuals):
    with pytest.raises(GpgmError, match="cannot be called 'fitness'"):
        read(file(TABLE), keep=("fitness",))
    with pytest.raises(GpgmError, match="cannot be called 'fitness'"):
        from_deap(individuals, 0, {"fitness": len})
