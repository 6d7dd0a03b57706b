import gzip

import numpy as np
import pytest
from hypothesis import given

from gpgm_core.errors import GpgmError
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.programs import read_populations
from gpgm_core.readers.tables import read_states, read_table
from gpgm_core.trees.population import to_lisp

from . import strategies

CLEAN = "generation\tfitness\tprogram\n0\t1.5\t(+ é 1.0)\n1\t2.5E-3\t(sin y)\n0\tInfinity\ty\n"
SAVED = {
    "plain": CLEAN.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "commas": CLEAN.replace("\t", ", ").encode(),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".5", ",5").encode(),
    "title and blank rows": ("My run\t\t\n\n" + CLEAN.replace("\n", "\n\t\t\n")).encode(),
    "capitals": CLEAN.replace("generation", "Generation").replace("fitness", "FITNESS").encode(),
}


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def individuals(*paths):
    return [
        (generation, to_lisp(population.program(member)), fitness)
        for generation, population in read_populations(paths)
        for member, fitness in zip(population.members, population.fitness, strict=True)
    ]


@given(strategies.programs)
def test_lisp_round_trips(program):
    assert parse_lisp(to_lisp(program)) == program


def test_depth_does_not_overflow_the_stack():
    assert len(parse_lisp("(f " * 50_000 + "x" + ")" * 50_000)) == 50_001


@pytest.mark.parametrize("form", SAVED)
def test_a_run_reads_the_same_however_it_was_saved(file, form):
    assert individuals(file(SAVED[form])) == [(0, "(+ é 1.0)", 1.5), (0, "y", np.inf), (1, "(sin y)", 0.0025)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "2\t1\t(+ x (sin", "line 5: the program is cut off"),
        (CLEAN + "2\t1\t(+ x y))", r"line 5: a '\)' closes nothing"),
        (CLEAN + "2\t1\t(f x) y", "line 5: text follows"),
        (CLEAN + "2\t1", "line 5: the row has 2 cells"),
        (CLEAN + "two\t1\tx", "line 5: the generation should be a whole number"),
        (CLEAN + "2\tgood\tx", "line 5: the fitness should be a number"),
        ("generation\tfitness\tprogram\n", "no programs"),
        (CLEAN + '2\t1\t"x\n3\t1\ty\n', "line 5: a quoted cell is not closed"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off or damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81", "not a text file"),
    ],
)
def test_a_bad_run_is_refused_with_its_line(file, content, message):
    with pytest.raises(GpgmError, match=f"input.txt.*{message}"):
        individuals(file(content))


@pytest.mark.parametrize(
    "content", ["a,b\nnull,1\nNA,2\n", "Title\n\na;b;\nnull; 1;\n\nNA;2;\n", "a  b\nnull 1 \nNA   2\n"]
)
def test_table_cells_are_labels(file, content):
    assert read_table(file(content)) == ({"a": ["null", "NA"], "b": ["1", "2"]}, {})


def test_declared_states_come_from_dat_files_and_json(file):
    columns, states = read_table(file("a b\n3 2\nx 1\n", "t.dat"))
    assert columns == {"a": ["x"], "b": ["1"]}
    assert (len(set(states["a"])), len(set(states["b"]))) == (3, 2)
    assert read_states(file('{"a": [1.0, 2, "null"]}')) == {"a": ["1.0", "2", "null"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "needs a header"), ("a,a\n1,2\n", "two columns"), ("a,b\n1,2\n1,\n", "line 3: column 'b' is empty")],
)
def test_a_bad_table_is_refused(file, content, message):
    with pytest.raises(GpgmError, match=message):
        read_table(file(content))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0,1\n0,1\n0,0\n1,1\n", {"0": list("001"), "1": list("101")}),
        ("a,b\nx,u\na,b\ny,v\n", {"a": ["x", "y"], "b": ["u", "v"]}),
        ("a,b\nx,u,\ny,v,\n", {"a": ["x", "y"], "b": ["u", "v"]}),
        ("My data,v2,\na,b,c\nx,u,1\n", {"a": ["x"], "b": ["u"], "c": ["1"]}),
        ("a b c\n1,5 x u\n2,5 y v\n", {"a": ["1,5", "2,5"], "b": ["x", "y"], "c": ["u", "v"]}),
        ("café,b\nété,x\nhiver,yy\n".encode("cp1252"), {"café": ["été", "hiver"], "b": ["x", "yy"]}),
    ],
)
def test_the_header_and_every_row_are_found(file, content, expected):
    assert read_table(file(content))[0] == expected


def test_two_runs_are_not_pooled(file):
    with pytest.raises(GpgmError, match=r"b\.tsv, line 2: an earlier file has generation 0"):
        individuals(file(CLEAN, "a.tsv"), file(CLEAN, "b.tsv"))


@pytest.mark.parametrize(
    ("text", "value"), [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("NA", np.nan)]
)
def test_fitness_as_spreadsheets_write_it(file, text, value):
    np.testing.assert_equal(individuals(file(f"generation;fitness;program\n0;{text};x\n")), [(0, "x", value)])
