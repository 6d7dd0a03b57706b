"""JSON documents, printed lists, labelled logs, and files that hold several runs."""

import gzip
import json
import random
import re

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers import entries, json_lines, line_patterns
from gpgm_core.readers.inspection import inspect
from gpgm_core.settings import Reading

ROWS = [(0, 2.5, "add(a, b)"), (0, 4.0, "a"), (1, 1.5, "neg(b)"), (1, 3.0, "mul(a, neg(b))")]
EXPECTED = [(0, 2.5, 3), (0, 4.0, 1), (1, 1.5, 2), (1, 3.0, 4)]
NAMES = ["gen", "loss", "expr"]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in NAMES}
MEMBERS = [[{"loss": f, "expr": p} for g, f, p in ROWS if g == n] for n in (0, 1)]
PROGRAMS = [[member["expr"] for member in members] for members in MEMBERS]
LOSSES = [[member["loss"] for member in members] for members in MEMBERS]


def read(path, **settings):
    account = inspect([path], Reading(**settings), individuals=True)
    assert account["warnings"] == []
    return [(each["generation"], each["fitness"], each["nodes"]) for each in account["individuals"]]


def printed(pattern, heading="", rows=ROWS):
    text = ""
    for index, row in enumerate(rows):
        if heading and index % 2 == 0:
            text += heading.format(row[0]) + "\n"
        text += pattern.format(*row, index + 1) + "\n"
    return text


DOCUMENTS = {
    "records": RECORDS,
    "values": ROWS,
    "lists": COLUMNS,
    "columns": {name: dict(enumerate(cells)) for name, cells in COLUMNS.items()},
    "index": dict(enumerate(RECORDS)),
    "split": {"columns": NAMES, "index": [0, 1, 2, 3], "data": ROWS},
    "table": {"schema": {"fields": [{"name": "gen"}]}, "data": RECORDS},
    "nested": {
        "model": "gp",
        "best": RECORDS[2],
        "generations": [{"gen": n, "population": MEMBERS[n]} for n in (0, 1)],
    },
    "keys": dict(enumerate(MEMBERS)),
    "worded keys": {"generations": 2, "log": {f"gen_{n}": MEMBERS[n] for n in (0, 1)}},
    "lists of lists": MEMBERS,
    "beside": [{"gen": n, "exprs": PROGRAMS[n], "losses": LOSSES[n]} for n in (0, 1)],
    "any keys": [{"gen": n, "items": PROGRAMS[n], "vals": LOSSES[n]} for n in (0, 1)],
    "lists beside lists": {"pop": PROGRAMS, "fitness": LOSSES},
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", DOCUMENTS)
def test_json_documents(file, shape, indent):
    assert read(file(json.dumps(DOCUMENTS[shape], indent=indent))) == EXPECTED


def test_an_individual_is_not_mistaken_for_what_it_holds(file):
    record = {"gen": 0, "program": "add(a, b)", "notes": ["f(a)"], "origin": {"program": "a"}}
    assert read(file(json.dumps(record))) == [(0, None, 3)]


def test_a_document_gives_runs_genealogy_and_kept_columns(file):
    old = {"id": 1, "expr": "neg(a)", "loss": 2, "age": 0}
    young = {"id": 2, "parent": 1, "expr": "a", "loss": 1, "age": 1}
    runs = [{"run": run, "history": {"0": [old], "1": [young]}} for run in "ab"]
    path = file(json.dumps(runs, indent=1))
    with pytest.raises(GpgmError, match="several runs, 'a' and 'b'"):
        read(path)
    account = inspect([path], Reading(run="b", keep="age"))
    assert account["genealogy"]["with_parent"] == 1
    assert account["kept"] == ["age"]


def test_a_document_that_is_cut_off_or_too_large(file, monkeypatch):
    text = json.dumps(RECORDS, indent=1)
    with pytest.raises(GpgmError, match="cut off or damaged"):
        read(file(text[:-20]))
    monkeypatch.setattr(json_lines, "MAX_DOCUMENT", 100)
    with pytest.raises(GpgmError, match="at most 100 characters"):
        read(file(text))
    assert read(file("\n".join(map(json.dumps, RECORDS)))) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        printed("{1}\t{2}", "Population at iteration {}"),
        printed("{1}\t{2}", "Population after {} generations"),
        printed("{1}\t{2}", "== Gen {} of 50 =="),
        printed("{1}\t{2}", "# My GP, generation {}:"),
        "gen loss expr\n" + printed('"{3}" {0} {1} "{2}"'),
        '"","a","b","c"\n' + printed('"{3}",{0},{1},"{2}"'),
        "```\n| gen | loss | expr |\n|---|--:|---|\n" + printed("| {0} | {1} | {2} |") + "```\n",
    ],
)
def test_headings_row_numbers_and_fences(file, text):
    assert read(file(text)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "[add(a, b),\n a,\n neg(b)]",
        "['add(a, b)', 'a', 'neg(b)']",
        "['add(a, b)' 'a'\n 'neg(b)']",
        '[\n  "add(a, b)",\n  "a",\n  "neg(b)"\n]',
        "add(\n  a,\n  b\n)\na\nneg(\n  b\n)\n",
    ],
)
def test_printed_and_wrapped_lists(file, text):
    assert read(file(text)) == [(0, None, 3), (0, None, 1), (0, None, 2)]


def test_serial_numbers_are_no_generations(file):
    path = file(printed("{3}\t{1}\t{2}"), "gen_4.tsv")
    assert read(path) == [(4, fitness, nodes) for _, fitness, nodes in EXPECTED]


def test_a_guessed_column_can_be_switched_off(file):
    path = file("gen\tloss\texpr\n" + printed("{0}\t{1}\t{2}"))
    assert read(path, fitness_column="none") == [(g, None, n) for g, _, n in EXPECTED]
    assert read(path, generation_column="none") == [(0, f, n) for _, f, n in EXPECTED]
    path = file("gen\tnone\texpr\n" + printed("{0}\t{1}\t{2}"))
    assert read(path, fitness_column="none") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        printed("[INFO] generation={0}, size=3, tree={2}, loss={1}"),
        printed("Gen: {0} | Fitness: {1} | Program: {2}"),
        printed("Individual {3}: {2} fitness: {1}", "Generation {}"),
        printed("Gen {0} fitness {1}: {2}"),
        printed("{2}  (fitness: {1})", "Generation {}"),
        printed("Fitness: {1}\nExpression: {2}\n", "-- Generation {} --"),
        printed("program = {2}\nfitness = {1}\ngeneration = {0}"),
    ],
)
def test_labelled_lines_are_refused_with_a_pattern_that_reads_them(file, text):
    path = file(text)
    with pytest.raises(GpgmError, match=r"labelled log lines|'Key: value' records") as refusal:
        read(path)
    pattern = re.search("--line-pattern '(.*)'", str(refusal.value))[1]
    assert read(path, line_pattern=pattern) == EXPECTED


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(", "not a regular expression"),
        ("(?P<tree>.+)", "needs a group called program"),
        ("(?P<program>z)", "matches in no line"),
        ("(?P<program>(a+)+)$", "took over 0.3 seconds"),
    ],
)
def test_bad_patterns(file, monkeypatch, pattern, message):
    monkeypatch.setattr(line_patterns, "MAX_SECONDS", 0.3)
    with pytest.raises(GpgmError, match=message):
        read(file("a" * 60 + "!"), line_pattern=pattern)


OTHER_RUN = [(generation, 9.0 - fitness, "b") for generation, fitness, _ in ROWS]


@pytest.mark.parametrize(
    ("header", "row", "heading", "named", "run"),
    [
        ("gen\tloss\texpr\n", "{0}\t{1}\t{2}", "", "line 6: generation 0 follows 1", "2"),
        ("", "{1}\t{2}", "Generation {}", "generation 0 follows 1", "2"),
        ("fold\tgen\tloss\texpr\n", "RUN\t{0}\t{1}\t{2}", "", "column 'fold'", "y"),
        ("job\tgen\tloss\texpr\n", "RUN\t{0}\t{1}\t{2}", "", "column 'job'", "y"),
        (
            "",
            "Individual Number: {3}\nEvaluated: T\nFitness: {1}\nTree 0:\n{2}",
            "Generation: {}",
            "generation 0 follows 1",
            "2",
        ),
    ],
)
def test_several_runs_are_not_pooled_unasked(file, header, row, heading, named, run):
    first = printed(row.replace("RUN", "x"), heading, OTHER_RUN)
    path = file(header + first + printed(row.replace("RUN", "y"), heading))
    with pytest.raises(GpgmError, match=f"{named}.*--run"):
        read(path)
    assert read(path, run=run) == EXPECTED
    assert len(read(path, run_column="none")) == 8


@pytest.mark.parametrize("generations", [2, 5])
def test_one_run_may_come_in_any_order(file, generations):
    rng = random.Random(1)
    rows = [(g, rng.randrange(3), "neg(a)", n) for g in range(generations) for n in range(40)]
    orders = [rng.sample(rows, len(rows)), rows[::-1]]
    orders += [sorted(rows, key=lambda row: row[column]) for column in (1, 3)]
    for order in orders:
        text = "gen\tloss\texpr\tslot\n" + printed("{0}\t{1}\t{2}\t{3}", rows=order)
        assert len(read(file(text))) == len(rows)


def test_several_objectives_do_not_say_their_direction(file):
    path = file("Individual Number: 0\nEvaluated: T\nFitness: [0.5 3.0]\nTree 0:\n(+ a b)\n")
    assert "--better" in inspect([path], Reading())["warnings"][0]
    assert read(path, better="higher") == [(0, 0.5, 3)]


@pytest.mark.parametrize("line", ["# remark", "Generation 1", "a title: here", "gen,loss,expr"])
def test_a_flood_of_other_lines_is_refused(file, monkeypatch, line):
    monkeypatch.setattr(entries, "MAX_PASSED_OVER", 300)
    start = "gen,loss,expr\n0,1,neg(a)\n" if "," in line else "neg(a)\n"
    path = file(gzip.compress((start + f"{line}\n" * 2000).encode()))
    with pytest.raises(GpgmError, match="over 300 lines"):
        read(path)


@pytest.mark.parametrize(
    "name",
    [
        "serial-a_gen_7.csv",
        "json-lists-a.json",
        "json-nested-a.json",
        "wrapped-a.txt",
        "printed-list-a.txt",
        "log-labels-a.txt",
        "key-value-a.txt",
    ],
)
def test_reported_files(shared, name):
    folder = shared / "reported"
    cases = json.loads((folder / "index.json").read_bytes())
    expected = next(case["expected"] for case in cases if case["file"] == name)
    reading = Reading()
    if "acceptable" in expected:
        with pytest.raises(GpgmError, match="--line-pattern") as refusal:
            inspect([folder / name], reading)
        reading = Reading(line_pattern=re.search("pattern '(.*)'", str(refusal.value))[1])
    individuals = inspect([folder / name], reading, individuals=True)["individuals"]
    assert [each["nodes"] for each in individuals] == expected["nodes"]
    assert [each["generation"] for each in individuals] == expected["generations"]
    if "fitness" in expected:
        assert [each["fitness"] for each in individuals] == expected["fitness"]
