"""Files of populations, in every layout."""

import gzip
import io
import json
import pickle
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from gpgm_core.errors import GpgmError
from gpgm_core.readers import programs
from gpgm_core.readers.inspection import inspect
from gpgm_core.readers.programs import open_dump
from gpgm_core.settings import Reading
from gpgm_core.trees.population import to_lisp

from .support import read_csv

CLEAN = "generation\tfitness\tprogram\n0\t1.5\tadd(é, 1.0)\n0\tInfinity\ty\n1\t2.5E-3\tsin(y)\n"
ROWS = [(0, 1.5, "add(é, 1.0)"), (0, float("inf"), "y"), (1, 0.0025, "sin(y)")]
EXPECTED = [(0, "(add é 1.0)", 1.5), (0, "y", float("inf")), (1, "(sin y)", 0.0025)]


def lines(pattern, head=""):
    return head + "".join(pattern.format(*row, index) + "\n" for index, row in enumerate(ROWS))


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def ecj(*generations, encoded=False):
    """Each generation is a list of subpopulations, each a list of a fitness and trees."""
    text = []
    for generation in generations:
        text.append(f"Number of Subpopulations: {len(generation)}")
        for number, individuals in enumerate(generation):
            text += [
                f"Subpopulation Number: {number}",
                f"Number of Individuals: i{len(individuals)}|",
            ]
            for index, (fitness, *trees) in enumerate(individuals):
                value = (
                    f"d123|{fitness}|i0|"
                    if encoded
                    else f"Standardized={fitness} Adjusted=0.5 Hits=0"
                )
                text += [f"Individual Number: i{index}|", "Evaluated: T", f"Fitness: {value}"]
                text += [f"Tree {at}:\n {tree}" for at, tree in enumerate(trees)]
    return "\n".join(text) + "\n"


SAVED = {
    "plain": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(run=gzip.compress(CLEAN.encode())),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "commas without quotes": CLEAN.replace("\t", ", "),
    "spaces": CLEAN.replace("\t", " "),
    "semicolons and decimal commas": CLEAN.replace("\t", ";").replace(".5", ",5"),
    "title and blank rows": "My run\t\t\nSaved\ttoday\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
    "capitals": CLEAN.replace("generation", "Generation").replace("fitness", "FITNESS"),
    "header as a comment": "# a remark\n# " + CLEAN,
    "no header": lines("{0}\t{1}\t{2}"),
    "no header, program first": lines('"{2}",{0},{1}'),
    "printed by DEAP": lines("{0} ({1},) {2}"),
    "unknown names": lines("{0};{1};{2}", "Runde;Güte;Baum\n"),
    "other names and order": lines('{3},"{2}",{1},{0}', "individual,expr,MSE,gen\n"),
    "extra columns": lines(
        '{0},"({1},)","{2}",,7,mutation', "gen,fitness,program,parent1,parent2,operator\n"
    ),
    "headings": (
        "My run\n-- Generation 0 --\n1.5\tadd(é, 1.0)\ninf\ty\n\n# generation: 1\n0.0025\tsin(y)\n"
    ),
    "json lines": "\n".join(
        json.dumps({"gen": g, "fitness": [f], "program": p, "x": {}}) for g, f, p in ROWS
    ),
    "json arrays": "\n".join(map(json.dumps, ROWS)),
    "one json array": json.dumps([{"Generation": g, "loss": f, "equation": p} for g, f, p in ROWS]),
    "file per generation": zipped(
        **{
            "r2/gen_1.csv": "0.0025,sin(y)",
            "r2/gen_0.csv": "1.5,add(é, 1.0)\ninf,y",
            "README": "Hi",
        }
    ),
    "ecj": ecj([[(1.5, "(add é\n     1.0)"), ("Infinity", "y")]], [[(0.0025, "(sin y)")]]),
    "ecj encoded": ecj(
        [[(1.5, "(add é ERC[d46|1.0|])")], [("Infinity", "y")]],
        [[(0.0025, "(sin y)", "x")]],
        encoded=True,
    ),
    "ecj in c": ecj([[(1.5, "é add 1.0"), ("Infinity", "y")]], [[(0.0025, "sin(y)")]]),
}


def individuals(*paths, **reading):
    with open_dump(paths, Reading.of(**reading)) as dump:
        return [
            (
                generation,
                to_lisp(population.program(member)),
                None if fitness != fitness else fitness,
            )
            for generation, population, _ in dump.populations()
            for member, fitness in zip(population.members, population.fitness.tolist(), strict=True)
        ]


def test_the_samples_match_their_tools_own_accounts(shared, cli):
    truths = list((shared / "populations").glob("*.truth.json"))
    assert len(truths) >= 10
    for path in truths:
        truth = json.loads(path.read_bytes())
        found = inspect([path.with_name(truth["file"])], Reading(), individuals=True)["individuals"]
        keys = ["generation", "fitness", *["nodes", "depth", "root"] * ("operon" not in path.name)]
        assert [[row[key] for key in keys] for row in found] == [
            [row.get(key) for key in keys] for row in truth["individuals"]
        ]


@pytest.mark.parametrize("form", SAVED)
def test_a_run_reads_the_same_however_it_was_saved(file, form):
    assert individuals(file(SAVED[form])) == EXPECTED


@pytest.mark.parametrize(
    "texts", [["(+ x 1)", "x"], ["+(x, 1)", "x"], ["x + 1", "x"], ['"(x + 1)"', "x"]]
)
@pytest.mark.parametrize("head", ["", "program\n", "My best run\n\n", "Title\nGeneration 0:\n"])
def test_plain_lists(file, texts, head):
    assert individuals(file(head + "\n".join(texts))) == [(0, "(+ x 1)", None), (0, "x", None)]


def test_a_folders_files_are_numbered_by_name_or_else_by_order(file):
    for name in ("pop10.txt", "pop9.txt", ".hidden"):
        folder = file(f"(f {name})", f"a/{name}").parent
    assert individuals(folder) == [(9, "(f pop9.txt)", None), (10, "(f pop10.txt)", None)]
    assert individuals(file("x", "start"), file("y", "end")) == [(0, "x", None), (1, "y", None)]


def test_a_tree_a_subpopulation_and_a_run_can_be_chosen(file):
    dump = file(ecj(*[[[(1, "a", "(f b)")], [(2, "c", "d")]]] * 2))
    assert individuals(dump, tree=1, subpopulation=0) == [(0, "(f b)", 1), (1, "(f b)", 1)]
    with pytest.raises(GpgmError, match="no tree 2"):
        individuals(dump, tree=2)
    assert individuals(file("seed,gen,program\n1,0,x\n2,0,y\n"), run="2") == [(0, "y", None)]


@pytest.mark.parametrize(
    ("content", "message", "flags"),
    [
        ("gen;fitness;program\n0;1,234;x\n", "--decimal", {"decimal": "comma"}),
        (
            "0\t1.234\t0.5\tx\n",
            "column 2 or 3; choose with --fitness-column",
            {"fitness_column": "2"},
        ),
        ("0\t1.234\tx\tmutation\n", "--program-column", {"program_column": "3"}),
        (
            "run,fitness,program\na,1.234,x\nb,1,y\n",
            "several runs, 'a' and 'b'; choose one with --run",
            {"run": "a"},
        ),
        (
            "gen,fitness,program\n0,1.234,x\n0,1,f(x\n",
            "line 3.*--skip-bad-rows",
            {"skip_bad_rows": True},
        ),
    ],
)
def test_a_message_names_the_flag_that_settles_it(file, content, message, flags):
    with pytest.raises(GpgmError, match=message):
        individuals(file(content))
    assert individuals(file(content), **flags) == [(0, "x", 1.234)]


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5), ("1,234,567", 1234567),
     ("NA", None), ("(4.2,)", 4.2), ("()", None), ("(np.float64(4.2), 7)", 4.2), ("[4.2]", 4.2),
     ("−1", -1)],
)  # fmt: skip
def test_fitness_as_it_is_printed(file, text, value):
    assert individuals(file(f"generation;fitness;program\n0;{text};x\n")) == [(0, "x", value)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "2\t1\tadd(x, sin(", "line 5: the program is cut off"),
        (CLEAN + "2\t1\tadd(x, y))", r"line 5: a '\)' closes nothing"),
        (CLEAN + "2\t1\t__import__('os').system('exit')", "line 5: text follows"),
        (CLEAN + "2\t1", "line 5: the row has 2 cells"),
        (CLEAN + "two\t1\tx", "line 5: the generation should be a whole number"),
        (CLEAN + "2\tgood\tx", "line 5: the fitness 'good' is not a number"),
        ("generation\tfitness\tprogram\n", "no programs"),
        ("", "no programs"),
        (CLEAN + '2\t1\t"x\n3\t1\ty\n', "line 5: a quoted cell is not closed"),
        (SAVED["ecj"].replace("i2|", "i3|"), "population is cut off, 1 short"),
        (SAVED["json lines"][:-9], "line 3: the line is not one whole JSON record"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off or damaged"),
        (SAVED["zip"][:-30], "cut off or damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81", "not a text file"),
        *(
            (pickle.dumps([ROWS], protocol), "pickle.*never opened.*print")
            for protocol in (0, 2, 5)
        ),
        (gzip.compress(pickle.dumps(ROWS)), "pickle"),
        (zipped(bomb="\n" * 20_000_000), "unpacks to over 700 times"),
        (gzip.compress((" " * 99_999 + "\n").encode() * 300), "unpacks to over 700 times"),
        ("x" * 5_000_000, "a line may have at most"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_file_is_refused_with_its_cause_and_leaves_nothing(
    file, cli, workspace, content, message
):
    with pytest.raises(GpgmError, match=f"input.txt.*{message}"):
        individuals(file(content))
    assert cli("import", file(content), fails=True).count("Error:") == 1
    assert not list(workspace.root.glob("*/*/"))


def test_a_generation_that_is_too_large_is_refused(file, monkeypatch):
    monkeypatch.setattr(programs, "MAX_POPULATION", 5)
    with pytest.raises(GpgmError, match=r"line 6: .* of 5 programs each"):
        individuals(file("x\n" * 100))


def test_two_runs_are_not_pooled(file):
    with pytest.raises(GpgmError, match=r"b\.tsv, line 2: an earlier file has generation 0"):
        individuals(file(CLEAN, "a.tsv"), file(CLEAN, "b.tsv"))


@pytest.mark.parametrize("form", SAVED)
def test_damage_gives_only_clean_errors(file, form):
    rng, content = random.Random(form), SAVED[form]
    content, refused = content if isinstance(content, bytes) else content.encode(), 25
    for _ in range(25):
        start = rng.randrange(len(content))
        damaged = (
            content[:start]
            + rng.choice([b"", b"(", b",", b'"', b"\n", b"\t", b"[", b"\xff"])
            + content[start + rng.choice([0, 1, 5, 999]) :]
        )
        with suppress(GpgmError):
            assert inspect([file(damaged)], Reading(), individuals=True)["individuals"]
            refused -= 1
    assert refused > 0


def test_inspect_lists_individuals_in_file_order_and_counts_the_skipped(file, cli):
    path = file('gen,fitness,program\n1,nan,"f(x, g(y))"\n0,,None\n0,2,x\n')
    output = cli("inspect", path, "--json")
    assert json.loads(output.splitlines()[0])["individuals"] == [
        {"generation": 1, "nodes": 4, "depth": 2, "root": "f", "fitness": None},
        {"generation": 0, "nodes": 1, "depth": 0, "root": "x", "fitness": 2},
    ]
    assert all(
        text in cli("inspect", path)
        for text in ("biased sample", "1 (the program is None)", "f (2), g (1)")
    )


@pytest.mark.parametrize(
    "content",
    [
        "Complexity,Loss,Equation\n1,1.6,0.04\n3,1.3,x1 * x1\n",
        "Generation: 0\nBest Individual:\nSubpopulation 0:\n"
        "Evaluated: true\nFitness: 1.0\nTree 0:\n x\n",
    ],
)
def test_a_file_of_the_best_programs_is_explained(file, cli, content):
    for output in (cli("inspect", file(content)), cli("import", file(content), fails=True)):
        assert "only the best programs, not whole populations. To record those" in output


@pytest.mark.parametrize(
    ("column", "step", "flags", "best"),
    [("fitness", -9, [], 1), ("fitness", 0, [], 1), ("fitness", 9, [], 12),
     ("accuracy", 0, [], 12), ("loss", 9, [], 1), ("loss", 0, ["--better=higher"], 12)],
)  # fmt: skip
def test_the_best_fitness_follows_the_direction_and_ignores_nan(
    file, cli, column, step, flags, best
):
    rows = [
        f"{g},{value + step * g},x" for g in range(4) for value in (float("nan"), *range(1, 13))
    ]
    cli(
        "import",
        file("\n".join([f"gen,{column},program", *rows])),
        "--name=r",
        "--workers=1",
        *flags,
    )
    cli("export", "r", "summary", "--out=s.csv")
    assert float(read_csv(Path("s.csv"))[0]["best_fitness"]) == best


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "-- Generation 0 --\nf(x)\n  Evaluated 2 individuals\n  Min 0.5\nx\n"
            "-- End of (successful) evolution --",
            ["0 (f x)", "0 x"],
        ),
        ("0: f(x, y)\n1: x", ["0 (f x y)", "0 x"]),
        ("Gen 0: f(x, y)\nGen 1: f(x, x)", ["0 (f x y)", "1 (f x x)"]),
        ("f(x)\nGeneration 1/2\nx", ["0 (f x)", "1 x"]),
        ("sepal length (cm)\nf(a, b)", ["0 |sepal length (cm)|", "0 (f a b)"]),
        ("(f x\n   (g y))\nx", ["0 (f x (g y))", "0 x"]),
        ("x,\nf(x, y),\ny,12\ny,12\nx,15", ["0 x", "0 (f x y)", "0 y", "0 y", "0 x"]),
        ("g,model,individual,tree\n3,GP,ind_0,f(x)", ["3 (f x)"]),
        ("Exported,2024\ngen,program\n3,x", ["3 x"]),
        ('{"gen": 2, "population": ["f(x)", "y"], "fitness": [1, 2]}', ["2 (f x)", "2 y"]),
        (
            "f(petal-width, area (m^2))\nf(x0^2, a/b)",
            ["0 (f petal-width |area (m^2)|)", "0 (f x0^2 a/b)"],
        ),
        ("x-y\nx/y", ["0 (- x y)", "0 (/ x y)"]),
        (
            "".join(
                ecj([[(1, "x")]])
                + f"Generation: {g}\nBest Individual:\nEvaluated: T\nTree 0:\n y\n"
                for g in (0, 1)
            ),
            ["0 x", "1 x"],
        ),
        (
            zipped(**{f"pop_{g}_seed42.txt": "x" for g in (0, 5)}, **{"params42.txt": "a=1"}),
            ["0 x", "5 x"],
        ),
        (zipped(**{f"gen{g}/pop.txt": "x" for g in (2, 10)}), ["2 x", "10 x"]),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_every_program_is_found_and_nothing_else(file, content, expected):
    assert [
        f"{generation} {text}" for generation, text, _ in individuals(file(content))
    ] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Generation 1\nx\nGeneration 0\ny", "line 4: generation 0 follows 1"),
        (
            zipped(**{f"run{r}/gen{g}.txt": "x" for r in (1, 2) for g in (0, 1)}),
            "an earlier file has generation 0",
        ),
        ("gen\tprogram\n0\t['f(x)', 'y']", "print str"),
        ("add(x, y) -> 0.5", "line 1"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_what_would_be_misread_is_refused(file, content, message):
    with pytest.raises(GpgmError, match=message):
        individuals(file(content))


def test_a_column_that_may_have_been_missed_brings_a_warning(file):
    (warning,) = inspect([file("gen,parent_fitness,program\n0,1,x\n")], Reading())["warnings"]
    assert "'parent_fitness' or another is, give --fitness-column" in warning
