"""Genealogy and further numbers from the columns of users' files."""

import json
import random

import pytest

from gpgm_core.readers.delimited import HEAD_LINES
from gpgm_core.readers.programs import open_dump
from gpgm_core.settings import Reading
from gpgm_core.trees.births import NO_PARENT, UNKNOWN

from .test_births import rows_of

HEADER = "generation,id,parent1,parent2,operator,fitness,program\n"
FOUNDERS = "0,1,,,,5,x\n0,2,,,,6,y\n"
TABLE = HEADER + FOUNDERS + "1,3,2,1,mate,4,sin(x)\n1,4,1,,mutate,3,cos(x)\n"
CHILDREN = [("mate", (0, 1), (0, 0)), ("mutate", (0, 0), NO_PARENT)]
RECORDS = [
    {"generation": 0, "id": "a", "program": "x"},
    {"generation": 0, "id": "b", "program": "y"},
    {"generation": 1, "id": "c", "parents": ["b", "a"], "op": "mate", "program": "sin(x)"},
    {"generation": 1, "id": "d", "parents": ["a"], "op": "mutate", "program": "cos(x)"},
]


def json_lines(records):
    return "\n".join(map(json.dumps, records))


def read(path, **settings):
    """Return each generation's births, and the warnings."""
    with open_dump([path], Reading(**settings)) as dump:
        run = {number: each.births and rows_of(each) for number, each, _ in dump.populations()}
        return run, list(dump.notes.warnings)


LAYOUTS = {
    "commas": TABLE,
    "tabs": TABLE.replace(",", "\t"),
    "comment": "# " + TABLE.replace(",", ";"),
    "other names": TABLE.replace("id,parent1,parent2,operator", "Ind_ID,mother,father,Origin"),
    "pandas": HEADER + "0,1,NA,-1,,5,x\n0,2,-1.0,nan,,6,y\n"
    "1,3,2.0,1.0,mate,4,sin(x)\n1,4,1.0,,mutate,3,cos(x)\n",
    "restarting": TABLE.replace("1,3,2", "1,1,2").replace("1,4,1", "1,2,1"),
    "listed": "gen,id,parents,op,fitness,program\n0,1,[],,5,x\n0,2,[],,6,y\n"
    '1,3,"[2, 1]",mate,4,sin(x)\n1,4,"(1,)",mutate,3,cos(x)\n',
    "json": json_lines(RECORDS),
    "json with late keys": json_lines(
        RECORDS[:2]
        + [{"generation": 0, "id": n, "program": "x"} for n in range(HEAD_LINES)]
        + RECORDS[2:]
    ),
    "json by generation": json_lines(
        [
            {"generation": 0, "programs": ["x", "y"], "id": [1, 2]},
            {"generation": 1, "programs": ["sin(x)", "cos(x)"], "id": [3, 4]}
            | {"parent1": [2, 1], "parent2": [1, None], "operator": ["mate", "mutate"]},
        ]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_births(file, layout):
    run, warnings = read(file(LAYOUTS[layout]))
    assert set(run[0]) == {(None, NO_PARENT, NO_PARENT)}
    assert run[1] == CHILDREN
    assert not warnings


@pytest.mark.parametrize("restart", [False, True])
def test_shuffled_rows_find_their_parents(file, restart):
    rng = random.Random(0)
    rows = []
    for generation in range(5):
        for number in range(20):
            rows.append((generation, number, rng.randrange(20), rng.choice("xy")))
    rng.shuffle(rows)
    lines = ["generation,id,parent,program"]
    orders = {generation: [] for generation in range(5)}
    for generation, number, parent, program in rows:
        own_id = number if restart else f"{generation}-{number}"
        parent_id = parent if restart else f"{generation - 1}-{parent}"
        lines.append(f"{generation},{own_id},{parent_id if generation else ''},{program}")
        orders[generation].append(number)
    run, warnings = read(file("\n".join(lines)))
    assert not warnings
    for generation, number, parent, _ in rows:
        if generation:
            place = (generation - 1, orders[generation - 1].index(parent))
            assert run[generation][orders[generation].index(number)] == (None, place, UNKNOWN)


def test_a_survivor_descends_from_itself_and_a_parent_may_be_old(file):
    later = "2,4,1,,mutate,3,cos(x)\n2,4,1,,mutate,3,cos(x)\n2,3,,,elite,4,sin(x)\n"
    run, warnings = read(file(TABLE + later + "5,9,4,2,mate,1,z\n"))
    survivor = ("survival", (1, 1), NO_PARENT)
    assert run[2] == [survivor, survivor, ("elite", (1, 0), NO_PARENT)]
    assert run[5] == [("mate", (2, 0), (0, 1))]
    assert not warnings


def test_an_individual_that_is_changed_in_place_keeps_its_id(file):
    run, warnings = read(file(TABLE + "2,4,4,,mutate,3,z\n3,5,4,,mutate,3,w\n"))
    assert run[2] == [("mutate", (1, 1), NO_PARENT)]
    assert run[3] == [("mutate", (2, 0), NO_PARENT)]
    assert not warnings


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,3,77,,,1,z\n", "line 4: the parent '77' is not the id of any"),
        ("0,2,,,,7,z\n1,3,2,,,1,z\n", "line 5: the parent '2' is the id of several"),
        ("2,1,2,,,1,z\n", "line 4: the parent '2' is not in the generation just before"),
        ("0,7,,,,1,sin(\n1,3,7,,,1,z\n", "line 5: the parent '7' is not the id of any"),
    ],
)
def test_a_parent_that_cannot_be_found_is_named_and_unknown(file, rows, message):
    run, warnings = read(file(HEADER + FOUNDERS + rows), skip_bad_rows=True)
    assert run[max(run)] == [(None, UNKNOWN, NO_PARENT)]
    assert message in warnings[-1]


def test_many_missing_parents_are_counted(file):
    rows = "".join(f"1,c{number},p{number},,,1,z\n" for number in range(10))
    _, warnings = read(file(HEADER + FOUNDERS + rows))
    assert warnings[3:] == ["7 more parents could not be found either."]


def test_columns_can_be_named_or_switched_off(file):
    path = file(TABLE.replace("id,parent1,parent2,operator", "me,mum,dad,how"))
    assert read(path) == ({0: None, 1: None}, [])
    named = {"parent_column": "mum", "second_parent_column": "4", "operator_column": "HOW"}
    assert read(path, id_column="me", **named)[0][1] == CHILDREN
    assert "Give --id-column" in read(path, parent_column="mum")[1][0]
    assert read(file(TABLE), parent_column="none") == ({0: None, 1: None}, [])
    assert "no row names a parent" in read(file(HEADER + FOUNDERS), id_column="id")[1][0]


def test_deaps_runs_have_the_true_founders(shared):
    run, warnings = read(shared / "deap-runs" / "improving.tsv.gz")
    truth = json.loads((shared / "deap-runs" / "improving.truth.json").read_text())
    assert not warnings
    founders = list(range(len(run[0])))
    alive = [len(founders)]
    for generation in sorted(run)[1:]:
        founders = [founders[first[1]] for _, first, _ in run[generation]]
        alive.append(len(set(founders)))
    assert alive == truth["founders"]


def test_the_commands_keep_columns_and_restore_them(workspace, cli, file):
    lines = zip(TABLE.splitlines(), ["age,edges", "0,1", "0,1", "2,1", ",1"], strict=True)
    path = file("\n".join(f"{more},{line}" for line, more in lines), "run.csv")
    printed = cli("inspect", path, "--keep=age")
    assert "the parents of 2 individuals" in printed
    assert "keeping age; could keep edges" in printed
    for command in ("inspect", "import"):
        assert "no column 'height'" in cli(command, path, "--keep=age,height", fails=True)
        assert "called 'edges'" in cli(command, path, "--keep=edges", fails=True)

    cli("import", path, "--keep=age", "--workers=1")
    workspace.run("run").population_path(1).unlink()
    cli("resume", "run", "--source", path, "--workers=1")
    restored = workspace.run("run").population(1)
    assert str(restored.columns["age"].tolist()) == "[2.0, nan]"
    assert rows_of(restored) == CHILDREN
    assert restored.births.ids == ("3", "4")
