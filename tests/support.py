"""Small inputs, and ways to wait for other processes."""

import csv
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from filelock import FileLock

from gpgm_core.creating.runs import create_evolved, create_imported
from gpgm_core.creating.studies import check_study, create_study
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.lisp import parse_lisp
from gpgm_core.readers.study_requests import StudyRequest
from gpgm_core.trees.population import Population, Symbol
from gpgm_core.workspace.store import Workspace

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
GPGM = [
    sys.executable,
    "-c",
    f"import sys; sys.path.insert(0, {str(ROOT)!r}); import app; app.main()",
]
SMALL = {"population": 200, "generations": 5, "max_depth": 3}
SESSION_FOLDER = "GPGM_TEST_SESSION"  # the variable that names the folder all test processes share
ENDLESS = {"population": 500, "generations": 10_000, "max_depth": 4}


def flags(settings):
    return [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]


def last_format(entry):
    """Return an export's last format but LaTeX, which has its own tests. It is usually CSV."""
    return [extension for extension in entry.formats if extension != "tex"][-1]


def population_of(*texts, fitness=None):
    programs = [[Symbol(*pair) for pair in parse_lisp(text)] for text in texts]
    symbols = sorted({symbol for program in programs for symbol in program})
    return Population.of(
        symbols, [tuple(map(symbols.index, program)) for program in programs], fitness
    )


def finished(workspace, create, name, *arguments, **settings):
    """Return what ``create`` makes in the workspace, finished.

    An empty workspace gets a copy of one that is computed once in a session. Any other computes
    its own, so that what is stored keeps its order of creation, and equal runs are independent.
    """

    def compute(where):
        job = create(where, name, *arguments, **settings)
        Queue(where).execute(job, 1, lambda _: None)
        return job.now()

    if SESSION_FOLDER not in os.environ or workspace.everything():
        return compute(workspace)
    request = repr((create.__name__, name, arguments, settings))
    original = Path(os.environ[SESSION_FOLDER], hashlib.sha256(request.encode()).hexdigest()[:16])
    with FileLock(original.with_suffix(".lock")):
        if not original.with_suffix(".done").exists():
            compute(Workspace(original))
            original.with_suffix(".done").touch()
    open_records = shutil.ignore_patterns("jobs")
    shutil.copytree(original, workspace.root, ignore=open_records, dirs_exist_ok=True)
    Queue(workspace)  # makes the records anew
    return workspace.named(name)


def new_run(workspace, name, **settings):
    return create_evolved(workspace, name, SMALL | settings)


def finished_run(workspace, name="small", **settings):
    return finished(workspace, new_run, name, **settings)


def new_study(workspace, name="study", runs=2, **settings):
    request = StudyRequest(name, runs, SMALL | settings, {"treatment": ["crossover", "mutation"]})
    return create_study(workspace, check_study(workspace, request))


def finished_study(workspace, name="study", runs=2, **settings):
    return finished(workspace, new_study, name, runs, **settings)


def random_table(seed, width, rows, most_states=4):
    """Columns that are noisy functions of earlier ones, with declared states that never occur."""
    rng = np.random.default_rng(seed)
    columns, states = {}, {}
    for index in range(width):
        used = int(rng.integers(1, most_states + 1))
        values = rng.integers(used, size=rows)
        if index:
            causes = rng.choice(list(columns), size=min(index, rng.integers(1, 4)), replace=False)
            caused = sum(np.array(columns[name]) * rng.integers(1, 4) for name in causes) % used
            values = np.where(rng.random(rows) < rng.choice([0, 0.1, 0.5]), values, caused)
        columns[f"v{index}"] = values.tolist()
        states[f"v{index}"] = list(range(max(2, used + int(rng.integers(3)))))
    return columns, states


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def texts(path):
    """The pieces of text in an SVG file."""
    return ["".join(text.itertext()) for text in ElementTree.parse(path).findall(".//{*}text")]


def stored_files(run):
    """A run's populations and networks, in a form that can be compared."""
    populations = map(run.population, run.generations)
    return run.results(), [
        (p.nodes.tobytes(), p.members.tobytes(), p.fitness.tobytes()) for p in populations
    ]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def workers_of(workspace):
    commands = (
        (process, process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])
    )
    return [
        process
        for process, words in commands
        if {"gpgm_core.jobs.worker", str(workspace.root)} <= set(words)
    ]


@contextmanager
def read_only(workspace):
    """Forbid writing to a workspace. Yield what to put before a command so that root obeys too."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if is_root else []
    cannot_drop = is_root and (not shutil.which("setpriv") or subprocess.call([*prefix, "true"]))
    if os.name == "nt" or cannot_drop:
        pytest.skip("permissions cannot be made to bind here")
    for path in (workspace.root, *workspace.root.rglob("*")):
        path.chmod(0o500)
    try:
        yield prefix
    finally:
        for path in (workspace.root, *workspace.root.rglob("*")):
            path.chmod(0o700)


@contextmanager
def serving(workspace, command=GPGM, port=0, **options):
    """Run ``gpgm serve`` and yield its address."""
    arguments = [
        *command,
        "serve",
        "--no-browser",
        f"--port={port}",
        f"--workspace={workspace.root}",
    ]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, encoding="utf-8", errors="replace", **options
    ) as server:
        try:
            yield next(
                word for word in server.stdout.readline().split() if word.startswith("http://")
            )
        finally:
            server.kill()


AWKWARD = ["=1+1", "<b>", "$x$", "null", "table", "a,b", "-0.5", "%{x}", "/*", "é"]


def awkward_run(workspace, name="=HYPERLINK <i>$a$</i></script>"):
    """An imported run whose name and symbols would be markup, formulas or keywords somewhere."""
    return finished(workspace, new_awkward_run, name)


def new_awkward_run(workspace, name):
    rng = np.random.default_rng(0)
    lines = ["generation\tid\tparent\toperator\tfitness\tprogram"]
    for generation in (0, 5, 10):
        for index in range(300):
            first, second = rng.choice(AWKWARD[: 3 if generation == 10 else None], 2)
            program = rng.choice(
                [f"(+ {first} (* {first} {second}))", f"(- {second} {first})", first],
                p=[0.6, 0.3, 0.1],
            )
            parent = f"$g{generation - 5}$<{index // 2}>" if generation else ""
            birth = f"$g{generation}$<{index}>\t{parent}\t{AWKWARD[index % 3]}"
            lines.append(f"{generation}\t{birth}\t{rng.random()}\t{program}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "awkward.tsv")
        path.write_text("\n".join(lines), encoding="utf-8")
        return create_imported(workspace, name, [path], {})
