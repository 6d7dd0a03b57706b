"""Every shell example in the manual runs, at small sizes.

A page's lines run in order, in a scratch folder with made-up files and the runs that the page
names. The tutorial makes its own, and has its own test.
"""

import re
from pathlib import Path

import numpy as np
import pytest

from .manual import PAGES, TUTORIAL, arguments_of, shell_lines_of

# Each line that cannot run in a test, with the reason.
NOT_RUN = {
    "python3 start.py": "installs, and then serves for ever",
    "python3 start.py test": "installs, and then runs these tests",
    "gpgm serve": "serves for ever",
    "dask scheduler --host head.internal": "needs a cluster",
    "dask worker tcp://head.internal:8786 --nworkers auto --nthreads 1": "needs a cluster",
    "gpgm study --scheduler tcp://head.internal:8786": "needs a cluster",
    "dask scheduler --no-dashboard &": "needs SLURM",
    'srun --overlap dask worker "tcp://$(hostname):8786" --nthreads 1 &': "needs SLURM",
    'gpgm study --scheduler "tcp://$(hostname):8786"': "needs SLURM",
}

# The one rule for sizes: a command that breeds or samples gets these flags after its own.
SMALL_RUN = ["--population=40", "--generations=2", "--positions=7"]
SMALL_SIZES = {
    "run": SMALL_RUN,
    "study": [*SMALL_RUN, "--runs=2"],
    "mcmc": ["--iterations=200"],
}

# The runs and studies that pages take for granted. The runs are imported from made-up programs.
GIVEN_RUNS = {
    "NAME": ["NAME"],
    "DRIFT": ["DRIFT"],
    "STUDY": ["old-1", "old-2", "new-1", "new-2"],
    "old=deap-a-*": ["deap-a-1", "deap-a-2"],
    "new=deap-b-*": ["deap-b-1", "deap-b-2"],
}
GIVEN_STUDY = ["study", "--name=STUDY", "--group=old=old-*", "--group=new=new-*"]
GENERATIONS = (0, 12, 20)  # the ones that pages name
POPULATION = 100
LEAVES = ("x0", "x1", "x")


def made_up_program(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    function = rng.choice(["add", "mul"])
    first = made_up_program(rng, depth - 1)
    second = made_up_program(rng, rng.integers(depth))
    return f"{function}({first}, {second})"


def made_up_individuals(seed):
    """Yield each individual's generation, id, parent, fitness, test error and program."""
    rng = np.random.default_rng(seed)
    parents = [""]
    for generation in GENERATIONS:
        ids = [f"{generation}-{index}" for index in range(POPULATION)]
        for name in ids:
            fitness, test = rng.random(2) / (generation + 1)
            yield generation, name, rng.choice(parents), fitness, test, made_up_program(rng, 2)
        parents = ids


def programs_as_csv(seed=0):
    rows = ['{},{},{},{},{},"{}"'.format(*row) for row in made_up_individuals(seed)]
    return "\n".join(["generation,id,parent,fitness,test,program", *rows])


def programs_as_log():
    lines = [
        f"gen={generation} fit={fitness} expr={program}"
        for generation, _, _, fitness, _, program in made_up_individuals(seed=0)
    ]
    return "\n".join(lines)


def table_as_csv(target, value_of):
    """A table with an id, two features and a target that is computed from them."""
    features = np.random.default_rng(0).integers(5, size=(60, 2))
    rows = [f"{index},{a},{b},{value_of(a, b)}" for index, (a, b) in enumerate(features)]
    return "\n".join([f"id,a,b,{target}", *rows])


def classes_as_csv():
    return table_as_csv("outcome", lambda a, b: "ill" if a > b else "well")


def numbers_as_csv():
    return table_as_csv("y", lambda a, b: a * b + a / 2)


GIVEN_FILES = {
    "my-run.csv": programs_as_csv,
    "run.csv": programs_as_csv,
    "run.log": programs_as_log,
    "table.csv": classes_as_csv,
    "patients.csv": classes_as_csv,
    "new.csv": classes_as_csv,
    "pima.csv": classes_as_csv,
    "data.csv": numbers_as_csv,
}


def provide(words, cli):
    """Make the files, runs and study that these words of a page name."""
    for name in words & GIVEN_FILES.keys():
        Path(name).write_text(GIVEN_FILES[name](), encoding="utf-8")
    runs = [name for word, names in GIVEN_RUNS.items() if word in words for name in names]
    for seed, name in enumerate(runs):
        source = Path(f"{name}.csv")
        source.write_text(programs_as_csv(seed), encoding="utf-8")
        cli("import", source, "--name", name, "--keep=test")
    if "STUDY" in words:
        cli(*GIVEN_STUDY)


def at_small_sizes(arguments):
    if "--group" in arguments:  # A study of stored runs breeds nothing.
        return arguments
    return arguments + SMALL_SIZES.get(arguments[0], [])


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if shell_lines_of(page) and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_the_shell_examples_run(page, cli):
    commands = [arguments_of(line) for line in shell_lines_of(page) if line not in NOT_RUN]
    provide({word for arguments in commands for word in arguments}, cli)
    for arguments in commands:
        output = cli(*at_small_sizes(arguments))
        if arguments[0] == "export":
            assert "Warning" not in output, arguments
        if "--out" in arguments:
            written = Path(arguments[arguments.index("--out") + 1])
            assert written.stat().st_size > 0


def test_every_line_that_is_not_run_is_still_in_the_manual():
    assert NOT_RUN.keys() <= {line for page in PAGES for line in shell_lines_of(page)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_shell_example_hides_under_another_language(page):
    languages = re.findall(r"^ *```(\w+)", page.read_text(encoding="utf-8"), re.M)
    assert not {"bash", "shell", "console", "zsh"} & set(languages)


@pytest.mark.parametrize(
    "line",
    ["make paper", "gpgm list | head", "gpgm import runs/*.csv", 'gpgm delete "$NAME"'],
)
def test_an_unknown_kind_of_line_fails(line):
    with pytest.raises(AssertionError, match="do not know how to run"):
        arguments_of(line)
