import html
import re
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client

from gpgm_core import open_study
from gpgm_core.computing.executors import executor_for
from gpgm_core.errors import GpgmError
from gpgm_core.exports.catalogue import STUDY_CATALOGUE
from gpgm_core.jobs.queue import Queue
from gpgm_core.workspace.store import Workspace

from .support import (
    SMALL,
    awkward_run,
    finished_run,
    finished_study,
    flags,
    last_format,
    new_study,
    read_csv,
    stored_files,
    wait_for,
)


def contents(study):
    return {(treatment, seed): stored_files(run) for treatment, seed, run in study.now().slots()}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    root = tmp_path_factory.mktemp("studies")
    return open_study(finished_study(Workspace(root), runs=3).name, root)


@pytest.mark.long
def test_a_study_is_its_runs_and_takes_more_seeds_without_redoing_any(cli, workspace):
    assert "no-operators; no-selection). What is left should take" in cli(
        "study", "--name=s", "--runs=1", "--estimate"
    )
    assert not workspace.root.exists()
    cli("study", "--name=s", "--runs=1", "--workers=1", *flags(SMALL))
    before = {path: path.stat().st_mtime_ns for path in workspace.root.glob("runs/*/*/*")}
    assert "8 runs" in cli("study", "--name=s", "--runs=2")
    assert before == {path: path.stat().st_mtime_ns for path in before}
    alone = finished_run(workspace, treatment="mutation", seed=1)
    assert contents(workspace.study("s"))["mutation", 1] == stored_files(alone)
    cli("export", "s", "summary", "--out=s.csv")
    rows = [
        row for row in read_csv("s.csv") if (row["treatment"], row["seed"]) == ("mutation", "1")
    ]
    assert [int(row["edges"]) for row in rows] == [len(result.edges) for result in alone.results()]
    assert "has population 200, not 9" in cli(
        "study", "--name=s", *flags(SMALL | {"population": 9}), fails=True
    )
    Queue(workspace).delete(workspace.study("s"))
    assert workspace.runs() == [alone]


def test_a_sweep_from_toml_is_repeated_by_its_report(cli, workspace, file):
    file("a,y\n1,2\n2,5\n3,10\n", "in/table.csv")
    toml = (
        'name = "<i>"\nruns = 2\ndata = "table.csv"\n'
        "population = 60\ngenerations = 2\npositions = 9\n"
    )
    cli(
        "study",
        file(
            toml + "[sweep]\ntournament = [2, 7]\n[treatments.elite]\nelites = 1\n", "in/study.toml"
        ),
        "--workers=1",
    )
    study = workspace.study("<i>")
    assert list(study.manifest.treatments) == ["elite, tournament 2", "elite, tournament 7"]
    assert [run.manifest.recipe.source.settings.tournament for *_, run in study.slots()] == [
        2,
        2,
        7,
        7,
    ]
    for _ in range(2):
        cli("study", "--name=<i>", "--runs=2", "--population=60")
        assert workspace.study("<i>").manifest == study.manifest
    cli("export", "<i>", "report", "--out=r.html")
    report = Path("r.html").read_text(encoding="utf-8")
    assert "<i>" not in report
    assert f"numpy {np.__version__}" in report
    cli(
        "study",
        file(html.unescape(re.search("<pre>(.*)</pre>", report, re.S)[1]), "in/again.toml"),
        "--name=again",
        "--workers=1",
    )
    assert contents(workspace.study("again")) == contents(study)


def test_stored_runs_of_different_shapes_are_grouped(cli, workspace):
    odd = awkward_run(workspace, "mine [1]")
    for seed in (4, 5):
        finished_run(workspace, f"bred-{seed}", seed=seed)
    cli("study", "--name=g", "--group", "=x+1", fails=True)
    cli("study", "--name=g", "--group", "$a$=mine [1]", "--group=b=bred-*")
    table = open_study("g").table("edge-quantity")
    known = [
        (t, g, mean) for t, g, runs, mean in zip(*list(table.values())[:4], strict=True) if runs
    ]
    assert known[:3] == [("$a$", result.generation, len(result.edges)) for result in odd.results()]
    assert [(t, g) for t, g, _ in known[3:]] == [("b", generation) for generation in range(6)]
    cli("export", "g", "report", "--out=r.html")
    edges, common = (
        open_study("g").table(what, generation=5, treatment="$a$") for what in ("edges", "network")
    )
    assert {frozenset(ends) for ends in zip(edges["source"], edges["target"], strict=True)} == {
        frozenset(ends) for ends in zip(common["first"], common["second"], strict=True)
    }
    assert (
        edges["run_target"] == [edge.target + 1 for edge in odd.result(5).edges] != edges["target"]
    )
    finished_run(workspace, "bred-4-2", seed=4)
    assert "'bred-4' and 'bred-4-2' hold the same" in cli(
        "study", "--name=h", "--group=b=bred-*", fails=True
    )
    assert "Aborted" in cli("delete", "g", fails=True)
    cli("delete", "g", "bred-4-2", "--yes")
    listed = [line.split("\t")[:3] for line in cli("list").splitlines()]
    assert listed == [[name, "run", "finished"] for name in ("bred-5", "bred-4", "mine [1]")]


@pytest.mark.long
def test_a_cancelled_study_and_one_that_loses_a_process_end_the_same(workspace):
    expected, study, queue = (
        contents(finished_study(workspace, "first", generations=9)),
        new_study(workspace, "second", generations=9),
        Queue(workspace),
    )
    queue.execute(study, 1, lambda done: done >= 3 and queue.cancel(study))
    assert {queue.status(job).state for job in (study, study.slots()[0].run)} == {"cancelled"}
    killed, start = [], study.progress()[0]

    def kill_one(done):
        if done > start + 3 and not killed:
            killed.append(
                next(
                    child
                    for child in psutil.Process().children()
                    if "spawn_main" in " ".join(child.cmdline())
                )
            )
            killed[0].kill()

    queue.execute(study, 2, kill_one)
    assert killed
    assert contents(study) == expected


@pytest.mark.long
def test_a_dask_cluster_gives_the_local_result_even_if_a_worker_is_killed(workspace, tmp_path, cli):
    expected = contents(finished_study(workspace, "local", generations=5))
    with ExitStack() as stack:

        def start(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host=127.0.0.1",
                "--no-dashboard",
                "--dashboard-address=127.0.0.1:0",
            ]
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, f"--scheduler-file={tmp_path / 's.json'}"],
                    cwd=tmp_path,
                    stderr=subprocess.DEVNULL,
                )
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port=0")
        workers = [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        with Client(
            scheduler_file=str(tmp_path / "s.json"), set_as_default=False, timeout=120
        ) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        cli(
            "study",
            "--name=whole",
            "--runs=2",
            "--sweep=treatment=crossover,mutation",
            f"--scheduler={address}",
            *flags(SMALL | {"generations": 5}),
        )
        study = new_study(workspace, "hurt", generations=5)
        Queue(workspace).execute(study, None, lambda done: done >= 8 and workers[0].kill(), address)
        assert wait_for(lambda: workers[0].poll())
        with executor_for(1, address) as cluster, Client(address, set_as_default=False) as client:
            client.run(
                setattr, metadata, "version", str.upper
            )  # as if another version had joined since
            with pytest.raises(GpgmError, match="It has GPGM"):
                cluster.submit(int).result()
    assert contents(workspace.study("whole")) == contents(study) == expected


def test_curves_and_consensus_are_those_of_the_runs(stored):
    runs = stored.runs["mutation"]

    def of_mutation(what, column, **view):
        table = stored.table(what, **view)
        return [
            value
            for treatment, value in zip(table["treatment"], table[column], strict=True)
            if treatment == "mutation"
        ]

    def across(what, column, **view):
        return np.array([run.table(what, **view)[column] for run in runs])

    np.testing.assert_allclose(
        of_mutation("edge-quantity", "mean", hide="parent"),
        across("edge-quantity", "shown", hide="parent").mean(axis=0),
    )
    np.testing.assert_allclose(
        of_mutation("fitness", "median", average="median"),
        np.median(across("summary", "best_fitness"), axis=0),
    )
    np.testing.assert_allclose(
        of_mutation("edge-types", "mean", combine="uncle"),
        across("edge-types", "uncle").mean(axis=0),
    )
    np.testing.assert_allclose(
        of_mutation("node-degrees", "mean"), across("node-degrees", "mean").mean(axis=0)
    )
    counts = Counter(tuple(sorted(edge)) for run in runs for edge in run.network(2).edges)
    table = stored.table("network", treatment="mutation", generation=2, min_share=0.5)
    assert dict(
        zip(zip(table["first"], table["second"], strict=True), table["share"], strict=True)
    ) == {pair: count / 3 for pair, count in counts.items() if count >= 2}
    tests = stored.table("differences", measure="mean_size", generation=3)
    assert tests["second_median"] == [np.median(across("summary", "mean_size")[:, 3])]


def test_runs_line_up_at_the_first_generation_that_reaches_a_fitness(stored):
    table = stored.table("edge-quantity", align="median-fitness")
    assert table["runs"][0] == 3 > table["runs"][40]
    for treatment, level, runs, mean in zip(
        *(table[key] for key in ("treatment", "fitness", "runs", "mean")), strict=True
    ):
        summaries = [
            zip(*map(run.table().get, ("median_fitness", "edges")), strict=True)
            for run in stored.runs[treatment]
        ]
        reached = [
            edges
            for rows in summaries
            if (edges := next((e for f, e in rows if f <= level), None)) is not None
        ]
        assert (runs, mean) == (len(reached), pytest.approx(np.mean(reached)) if reached else None)


@pytest.mark.filterwarnings("ignore:The option .* has no effect")
def test_every_export_is_written(stored, tmp_path):
    for what, entry in STUDY_CATALOGUE.items():
        for extension in {entry.formats[0], last_format(entry)}:
            stored.export(
                what, path := tmp_path / f"{what}.{extension}", singles=True, generations="0,1"
            )
            assert extension == "gif" or "crossover" in path.read_text(encoding="utf-8")
    assert "mutation" in [trace.name for trace in stored.figure().data]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("--sweep colour=red", "no setting called 'colour'"),
        ("--sweep tournament=2,many", "Tournament size should be a valid integer"),
        ("--sweep seed=1,2", "give more runs"),
        ("--sweep tournament", "A sweep should be a name, = and values"),
        ("--group a=absent*", "No run's name matches"),
        ("--tournament 3", "'crossover' and 'no-selection' are the same"),
        ("--runs 0", "Runs should be greater"),
        ("--runs 5000", "5,000 runs"),
        ("--runs 1000 --population 1000000 --generations 100000", "GB of"),
        ("bad.toml", "bad.toml: this is not TOML"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_stored(cli, workspace, file, command, message):
    file("runs = = 3", "bad.toml")
    assert message in cli("study", *command.split(), fails=True)
    assert not workspace.studies()
