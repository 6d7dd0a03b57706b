"""Files of programs that would be misread if their readers did not check their guesses."""

import re

import pytest

from gpgm_core.creating.runs import create_imported
from gpgm_core.errors import GpgmError
from gpgm_core.workspace.store import Workspace

PAIR = "mul(a, b)\ncos(a)\n"
HEADER = "gen\tfitness\tprogram\n"


def sizes(account):
    return {each["generation"]: each["individuals"] for each in account["generations"]}


def rows(generations, start=""):
    return "".join(f"{start}{n}\t{n * 7 % 5}.5\tcos(a)\n" for n in generations)


def table(*programs):
    return HEADER + "".join(f"0\t1.5\t{program}\n" for program in programs)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Hello Sam\nSalt and pepper\nRain or shine\nCheers\n", "may be text"),
        ("Packing\nsocks + shoes\ntowel\nsoap\n", "may be text"),
        ("cos(a)\n" + "some old notes\n" * 50, "may be text"),
        (table("Cos[a]*b", "a + b"), "round brackets"),
        (table("y(y - 2)", "y*z"), "both a function and a variable"),
        ("[1] cos(a)\n[1] mul(a, b)\n[2] cos(b)\n", "taken as the fitness"),
    ],
)
def test_a_doubtful_reading_is_warned_of(read, text, warning):
    assert warning in " ".join(read(text)["warnings"])


@pytest.mark.parametrize("heading", ["# step {}", "G{}", "Zyklus #{}:", "== Génération {} =="])
@pytest.mark.parametrize("pairs", [1, 1500])
def test_a_recurring_line_with_a_rising_number_is_a_heading(read, heading, pairs):
    text = "".join(f"{heading.format(n)}\n{PAIR * pairs}" for n in (5, 10))
    assert sizes(read(text)) == {5: 2 * pairs, 10: 2 * pairs}
    assert list(sizes(read(text, generation_column="none"))) == [0]


@pytest.mark.parametrize("heading", ["Generation-{}", "Generation - {}"])
def test_a_dash_in_a_heading_is_no_minus_sign(read, heading):
    text = "".join(f"{heading.format(n)}\n{PAIR}" for n in (0, 1))
    assert sizes(read(text)) == {0: 2, 1: 2}


@pytest.mark.parametrize("heading", ["Generation {}", "--- Gen: {} ---", "# epoch={}"])
def test_a_heading_with_a_negative_number_is_refused(read, heading):
    text = "".join(f"{heading.format(n)}\n{PAIR}" for n in (-1, 0, 1))
    with pytest.raises(GpgmError, match=r"line 1: the generation in the heading .* 0 or more"):
        read(text)


@pytest.mark.parametrize("line", ["x{}", "Individual {}", "Island {}"])
def test_other_numbered_lines_are_not_headings(read, line):
    text = "".join(f"{line.format(n)}\n{PAIR}" for n in (1, 2, 3))
    assert list(sizes(read(text))) == [0]


@pytest.mark.parametrize(
    ("text", "second"),
    [
        (HEADER + rows(range(6)) + rows(range(3)), {0: 1, 1: 1, 2: 1}),
        (HEADER + rows([0, 0]) + HEADER + rows([0, 0, 0]), {0: 3}),
        (f"Trial 1\nGeneration 0\n{PAIR}Trial 2\nGeneration 0\n{PAIR * 2}", {0: 4}),
        ("rng_seed\t" + HEADER + rows([0], "1\t") + rows([0, 0], "2\t"), {0: 2}),
    ],
)
def test_two_runs_are_not_pooled_unasked(read, text, second):
    with pytest.raises(GpgmError, match="choose one with --run"):
        read(text)
    assert sizes(read(text, run="2")) == second


def test_demes_are_one_run(read):
    account = read("deme\t" + HEADER + rows([0, 0, 1, 1], "1\t") + rows([0, 0, 1, 1], "2\t"))
    assert sizes(account) == {0: 4, 1: 4}
    assert account["warnings"] == []


@pytest.mark.parametrize("line", ["iter {} | mse 0.5 | top: cos(a)", "Gen {} No 7 Fit 0.5 cos(a)"])
def test_a_suggested_pattern_keeps_the_generation(read, line):
    text = "".join(line.format(n) + "\n" for n in (0, 0, 1, 1))
    with pytest.raises(GpgmError) as refusal:
        read(text)
    pattern = re.search("--line-pattern '(.*)'", str(refusal.value))[1]
    account = read(text, line_pattern=pattern)
    assert sizes(account) == {0: 2, 1: 2}
    assert {(each["root"], each["fitness"]) for each in account["individuals"]} == {("cos", 0.5)}


def test_lines_that_do_not_parse_bring_a_mention_of_patterns(read):
    with pytest.raises(GpgmError, match="--line-pattern"):
        read("cos(a) => 1.5\nmul(a, b) => 2.5\n")


@pytest.mark.parametrize("opening", ["return ", "lambda a, b: "])
def test_an_opening_of_python_is_dropped(read, opening):
    account = read(table(f"{opening}a + b", f"{opening}cos(a)"))
    assert [each["root"] for each in account["individuals"]] == ["+", "cos"]


@pytest.mark.parametrize("programs", [("a b *", "a 2 add"), ("3y + 1", "4y"), ("mul(a, (1+3j))",)])
def test_no_syntax_is_advised_for_a_notation_that_is_not_read(read, programs):
    with pytest.raises(GpgmError) as refusal:
        read(table(*programs))
    assert "--syntax" not in str(refusal.value)


@pytest.mark.parametrize("name", ["stored", None])
def test_asking_to_pool_resumes_a_run_that_was_stored_without(tmp_path, name):
    path = tmp_path / "run.txt"
    path.write_text(HEADER + rows([0, 0, 1, 1]))
    workspace = Workspace(tmp_path / "workspace")
    first = create_imported(workspace, name, [path], {})
    warnings = []
    again = create_imported(workspace, name, [path], {"run_column": "none"}, warn=warnings.append)
    assert "already holds every run" in warnings[0]
    assert again.name == first.name
