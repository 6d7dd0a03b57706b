"""Data tables as other tools write them, and what is said about each guess."""

import csv
import json
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff
from sklearn.datasets import load_iris

from gpgm_core.creating.samplings import create_sampling
from gpgm_core.errors import GpgmError
from gpgm_core.mcmc.cases import Cases
from gpgm_core.readers.table_inspection import inspect_table
from gpgm_core.readers.tables import read_cases, read_numbers, read_table
from gpgm_core.settings import Labelling, TableReading
from gpgm_core.workspace.data import load_data, save_data

from .support import finished

FRAME = pd.DataFrame(
    {"mass": np.arange(12) * 0.75 + 0.5, "coat": ["red", "grey"] * 6, "kind": list("aab") * 4}
)
ROWS = FRAME.to_csv(index=False, header=False)
MARKDOWN = "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS.splitlines())
ARFF = "% About\n@RELATION r\n@attribute mass REAL\n@attribute coat {red,grey}\n"
ARFF += "@attribute kind {a,b}\n@data\n" + ROWS


def cases(path, **settings):
    notes = []
    columns = read_cases(path, None, TableReading(**settings), notes.append, notes.append)
    return {name: column.tolist() for name, column in columns.items()}, " ".join(notes)


def labels(path, **settings):
    notes = []
    reading = TableReading.among(settings)
    columns, states = read_table(path, reading, Labelling.among(settings), note=notes.append)
    return columns, states, " ".join(notes)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FRAME.to_csv(), "--row-numbers"),
        (FRAME.to_csv(index_label=False), "--row-numbers"),
        (FRAME.to_csv(index_label="PassengerId"), "--row-numbers"),
        (FRAME.to_csv(index_label="case", sep=";", decimal=","), "--row-numbers"),
        (FRAME.to_string(), "--row-numbers"),
        ("# Made by hand\n# mass,coat,kind\n" + ROWS, ""),
        ("# three word remark\nmass,coat,kind\n" + ROWS, ""),
        ("```csv\nmass,coat,kind\n" + ROWS + "```\n", ""),
        ("| mass | coat | kind |\n|---:|:---|---|\n" + MARKDOWN, ""),
        ("mass\tcoat\tkind\ncontinuous\tred grey\td\n\t\tclass\n" + ROWS.replace(",", "\t"), ""),
        (ARFF, ""),
        (FRAME.rename_axis("id").to_string(), "--row-numbers"),
        ("# mass coat kind\n" + ROWS.replace(",", " ") + "# That is all, then\n\n", ""),
        ("mass,coat,kind\n" + ROWS + "# end\n", ""),
    ],
)
def test_each_way_to_write_a_table_gives_the_same_cases(file, text, said):
    columns, notes = cases(file(text))
    assert columns == FRAME.to_dict("list")
    assert said in notes
    assert bool(said) == bool(notes)


def test_arff_agrees_with_scipy_and_has_strings_dates_and_sparse_rows(file):
    path = file(ARFF + "?,red,a\n")
    expected, _ = arff.loadarff(path)
    np.testing.assert_equal(cases(path)[0]["mass"], expected["mass"])
    text = "@relation r\n@attribute 'the day' date 'yyyy-MM-dd'\n@attribute s string\n"
    text += "@attribute n numeric\n@attribute c {no,'oh, yes',never}\n@data\n"
    text += "2020-01-02,'a, b',3,'oh, yes'\n{0 2021-03-04, 1 c}\n"
    columns, states, _ = labels(file(text))
    assert list(columns["the day"]) == ["2020-01-02", "2021-03-04"]
    assert [columns[name] for name in "snc"] == [["a, b", "c"], ["3", "0"], ["oh, yes", "no"]]
    assert states == {"c": ["no", "oh, yes", "never"]}
    with pytest.raises(GpgmError, match=r"line 9: .*ARFF"):
        labels(file(text + "2020-01-02,a,3,perhaps\n"))


def test_iris_without_a_header_keeps_its_first_flower(file):
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(kind=iris.target_names[iris.target])
    path = file(frame.to_csv(index=False, header=False))
    columns, notes = cases(path)
    assert list(columns.values()) == list(frame.to_dict("list").values())
    assert "--header yes" in notes
    assert cases(path, header="none") == (columns, "")
    assert len(cases(path, header="yes")[0]["setosa"]) == 149


@pytest.mark.parametrize(
    "text", ["y,y,n\nn,y,y\ny,n,n\n", "7 30\n5 20\n9 45\n", "a,u\nb,v\na,v\nb,u\n"]
)
def test_a_first_row_like_the_others_is_a_case(file, text):
    columns, _, notes = labels(file(text))
    assert len(columns["column1"]) == text.count("\n")
    assert "no header" in notes


@pytest.mark.parametrize(
    "text",
    [
        "town,2019,2020\nA,1,2\nB,2,3\n",
        "0,1,kind\n0,1,a\n1,0,b\n0,0,a\n",
        "# of rooms,price\n1,a\n2,b\n",
        "a,b,c\nc,d,c\nc,c,d\nd,d,d\n",
        "region,gene,answer\nNA,Aa,None\nEU,aa,null\nAS,AA,-\nAF,aa,some\n",
        "version,code\n1.1,01\n1.10,1\n",
    ],
)
def test_a_table_that_only_resembles_a_fault_is_read_as_written(file, text):
    names, *rows = csv.reader(text.splitlines())
    expected = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    assert labels(file(text)) == (expected, {}, "")


def test_a_header_of_numbers_unlike_their_columns_stays_with_a_warning(file):
    columns, notes = cases(file("2019,2020\n1,0\n2,1\n"))
    assert list(columns) == ["2019", "2020"]
    assert "--header none" in notes


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("700.5,702.25,709.5,kind\n" + "0.1,0.5,0.3,a\n0.9,0.2,0.4,b\n" * 2, False),
        ("0.2,0.3,0.7,kind\n" + "0.1,0.5,0.3,a\n0.9,0.2,0.4,b\n" * 2, True),
        ("1990,1995,2000\n1800,2100,1900\n2200,1700,2300\n", True),
        ("P,Q,R\nP,R,R\nQ,Q,P\n", True),
        ("0,1,2\n0,0,2\n1,1,0\n", True),
        ("0,1,2\n0,0,1\n1,1,0\n", False),
        ("3,2,cat\n0.5,1.5,0\n0.7,1.1,0\n0.6,1.2,1\n", True),
    ],
)
def test_a_header_that_resembles_a_case_stays(file, text, is_doubtful):
    columns, notes = cases(file(text))
    assert list(columns) == text.splitlines()[0].split(",")
    assert ("--header none" in notes) == is_doubtful
    assert cases(file(text), header="yes") == (columns, "")


def test_sizes_remarks_and_prose_are_not_silently_headers(file):
    assert cases(file("2,2,cat\n5,6,0\n7,8,1\n"), header="none")[0]["column1"] == [5, 7]
    assert "--header none" in cases(file("# output of model\n1.5 2.5 1\n1.7 2.1 0\n"))[1]
    assert "prose" in labels(file("Hello Jo, good day\nSee you, then\n"))[2]


@pytest.mark.parametrize("orient", ["records", "split", "columns", "values"])
@pytest.mark.parametrize("indent", [0, 2])
def test_json_is_refused_by_name(file, orient, indent):
    with pytest.raises(GpgmError, match=r"JSON.*CSV"):
        cases(file(FRAME.to_json(orient=orient, indent=indent)))


def test_inspect_agrees_with_the_commands_on_units_and_dots(file):
    path = file("t,v,k\ns,m/s,\n1.5,.,a\n2.5,4,b\n3.5,6,a\n")
    columns, notes = cases(path)
    np.testing.assert_equal(columns, {"t": [1.5, 2.5, 3.5], "v": [np.nan, 4, 6], "k": list("aba")})
    assert "Line 2 is left out as a row of units" in notes
    assert labels(path)[0]["t"] == ["1.5", "2.5", "3.5"]
    assert labels(path, categorical="t,v")[0]["t"][0] == "s"
    account = inspect_table(path, TableReading())
    assert (account["rows"], account["kinds"]["v"], account["missing"]["v"]) == (3, "numbers", 1)
    typo = inspect_table(file("v,k\n1.5,a\n2.x,b\n3.5,a\n"), TableReading())
    assert "line 3. So mcmc and run --data refuse" in typo["warnings"][0]


def test_limits_are_refused_before_the_rows_are_cut_into_cells(file):
    badly_quoted = '"1"x,a\n'
    with pytest.raises(GpgmError, match=r"line 503: .* 1,000 cells"):
        read_cases(file("a,y\n" + "1,a\n" * 300 + badly_quoted * 300), None, max_cells=1000)
    for row in ('1,"a\nb"\n', "1,a\n,\n\n"):
        assert len(read_cases(file("a,y\n" + row * 500), None, max_cells=1000)["a"]) == 500
    header = ",".join(f"c{number}" for number in range(256))
    with pytest.raises(GpgmError, match="256 columns"):
        read_table(file(header + "\n" + ("a," * 255 + "a\n") * 300 + badly_quoted))


def test_a_first_row_with_empty_cells_is_no_title(file):
    assert labels(file("1,,\n2,3,a\n4,5,b\n2,5,b\n"))[0]["column1"] == list("1242")
    assert labels(file(",a\n0,x\n1,y\n"))[0] == {"a": ["x", "y"]}


def test_a_variable_that_counts_up_is_kept(file):
    rows = "".join(f"{number},{number % 3},{number % 2}\n" for number in range(1, 20))
    for name in ("x", "dose", "depth"):
        columns, notes = cases(file(f"{name},z,y\n" + rows))
        assert columns[name] == list(range(1, 20))
        assert "--ignore" in notes
    for name in ("n", "X", "Case"):
        assert list(cases(file(f"{name},z,y\n" + rows))[0]) == ["z", "y"]
    assert "n" in read_numbers(file("n,z,y\n" + rows), None)
    assert "dose" in read_numbers(file("dose,z,y\n" + rows), None)
    assert list(read_numbers(file("id,z,y\n" + rows), None)) == ["z", "y"]
    assert "id" in cases(file("id,z,y\n" + rows), row_numbers="keep")[0]


def test_categories_among_numbers_are_told_from_typos(file):
    rows = "doors,y\n" + "2,a\n3,b\n4,a\n" * 3
    assert cases(file(rows + "5more,b\n"))[0]["doors"][-2:] == ["4", "5more"]
    with pytest.raises(GpgmError, match=r"line 11: .*'3q' is not a number.*--categorical"):
        cases(file(rows + "3q,b\n"))


def test_spellings_of_a_label_are_merged_or_warned_of(file):
    columns, _, notes = labels(file("a,b,c\n1,e\u0301 x,Yes\n1.0,é\u00a0 x,yes\n"))
    assert columns == {"a": ["1", "1"], "b": ["é x", "é x"], "c": ["Yes", "yes"]}
    assert "'Yes' and 'yes'" in notes


def test_the_row_of_state_counts_is_checked_whatever_the_ending(file):
    rows = "0 1\n1 2\n1 0\n" * 3
    for name in ("t.dat", "t.txt"):
        path = file("a b\n2 3\n" + rows, name)
        assert cases(path)[0]["a"] == list("011" * 3)
        assert len(read_numbers(path, None)["a"]) == 9
        assert len(cases(path, state_counts="none")[0]["a"]) == 10
    path = file("a b\n2 2\n1 2\n2 1\n", "t.dat")
    assert labels(path)[0]["a"] == list("212")
    assert labels(path, state_counts="yes")[0]["a"] == list("12")


def test_missing_cells_get_a_state_or_lose_their_rows(file):
    path = file("a,b\nx,1\n,2\n?,1\ny,\nx,2\n")
    columns, _, notes = labels(path)
    assert columns == {"a": list("x??yx"), "b": ["1", "2", "1", "(missing)", "2"]}
    assert "3 missing cells" in notes
    assert labels(path, missing="drop")[0] == {"a": ["x", "x"], "b": ["1", "2"]}
    assert "1 of 5 rows, first on line 5" in cases(path)[1]


def test_bins_agree_with_pandas(file):
    values = np.random.default_rng(0).normal(size=60).round(4)
    path = file("v,k\n" + "".join(f"{value},a\n" for value in values))
    assert "--bins" in labels(path)[2]
    columns, _, notes = labels(path, bins=4)
    pairs = Counter(zip(columns["v"], pd.qcut(values, 4, labels=False), strict=True))
    assert (list(pairs.values()), notes) == ([15] * 4, "")


def test_predictions_keep_incomplete_rows_in_place(cli, workspace, file):
    path = file(FRAME.to_csv(index=False), "train.csv")
    values = {"iterations": 20, "chains": 1, "min_leaf": 2}
    finished(workspace, lambda store, name: create_sampling(store, name, path, values), "trees")
    out = file("", "out.csv")
    new = file("mass,coat\n1,red\nNA,red\n1,red\n", "new.csv")
    assert "missing in 1 row, but was never" in cli("predict", "trees", new, "--out", out)
    _, first, second, third = csv.reader(out.read_text("utf-8-sig").splitlines())
    assert second[0] == "2"
    assert float(second[2]) + float(second[3]) == pytest.approx(1)
    assert first[1:] == third[1:]


def test_a_long_note_pads_no_other_cell(file, tmp_path):
    path = file("note,y\n" + "n" * 5000 + ",a\n" + "short,a\nbrief,b\n" * 2000)
    tracemalloc.start()
    save_data(tmp_path, read_cases(path, None))
    assert Cases(load_data(tmp_path)).codes.shape == (1, 4001)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000  # Padded, one copy takes 80 MB.


def test_reading_stops_at_the_cell_limit(file):
    with pytest.raises(GpgmError, match=r"line 53: .* 100 cells"):
        read_cases(file("a,y\n" + "1,a\n" * 5000), None, max_cells=100)


def test_inspect_and_study_files_take_the_same_settings(cli, file):
    path = file("a,b,y\n1,2,3\n2,,4\n5,1,1\n", "t.csv")
    account = json.loads(cli("inspect", path, "--table", "--json", "--ignore=a"))
    assert (account["rows"], account["missing"]) == (3, {"b": 1, "y": 0})
    study = '[settings]\ndata = "t.csv"\n'
    assert cli("study", file(study, "s.toml"), "--estimate").count("1 of 3 rows") == 1
    assert "missing" not in cli("study", file(study + 'ignore = "b"', "s.toml"), "--estimate")


def test_the_reported_tables_are_read_rightly(shared):
    for entry in json.loads((shared / "reported/index.json").read_bytes()):
        if not entry["command"].startswith(("learn", "mcmc")):
            continue
        path = shared / "reported" / entry["file"]
        expected = entry["expected"]
        account = inspect_table(path, TableReading())
        assert str(expected["rows"]).split(",")[0] == str(account["rows"]), path
        if "columns" in expected:
            assert expected["columns"] in (account["columns"], len(account["columns"])), path
        if "states" in expected:
            states = {name: len(set(cells)) for name, cells in read_table(path)[0].items()}
            assert states == expected["states"]
        if "classes" in expected:
            assert Cases(read_cases(path, None)).class_names == expected["classes"], path
