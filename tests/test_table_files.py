"""Tables of labels and of numbers."""

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers.tables import read_numbers, read_states, read_table


@pytest.mark.parametrize(
    "content",
    ["a,b\nnull,1\nNA,2\n", "Title\n\na;b;\nnull; 1;\n\nNA;2;\n", "a  b\nnull 1 \nNA   2\n"],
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
    [
        ("", "needs a header"),
        ("a,a\n1,2\n", "two columns"),
        ("a,b\n1,2\n1\n", "line 3: the row has 1 cell,"),
    ],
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
        (
            "café,b\nété,x\nhiver,yy\n".encode("cp1252"),
            {"café": ["été", "hiver"], "b": ["x", "yy"]},
        ),
    ],
)
def test_the_header_and_every_row_are_found(file, content, expected):
    assert read_table(file(content))[0] == expected


def test_numbers_are_read_with_the_target_last(file):
    columns = read_numbers(file("Y;a;b\n1,5;2;1.234\n-3;4e-1;0\n"), "y")
    assert [(name, values.tolist()) for name, values in columns.items()] == [
        ("a", [2, 0.4]),
        ("b", [1234, 0]),
        ("Y", [1.5, -3]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,y\n1,2\nred,3\n", "line 3: in column 'a', 'red' is not a number"),
        ("a,y\n1,NA\n", "'y' are missing in 1 of 1 row, so no row is left"),
        ("a,b\n1,2\n", "no column 'y'; it has 'a', 'b'"),
        ("a;y\n1,234;2\n", "--decimal"),
    ],
)
def test_bad_numbers_are_refused_with_their_place(file, content, message):
    with pytest.raises(GpgmError, match=message):
        read_numbers(file(content), "y")
