"""Bad requests, narrow encodings, memory limits, and disks that cannot be written to."""

import errno
import os
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import diskcache
import filelock
import pytest
from click.testing import CliRunner
from numba.core import caching

import app
import start
from gpgm_core import kernels
from gpgm_core.classifier import BayesianTreeClassifier
from gpgm_core.cli import gpgm
from gpgm_core.errors import GpgmError, describe
from gpgm_core.jobs.queue import Queue
from gpgm_core.networks import memory
from gpgm_core.networks.limits import require_memory

from .support import ROOT, finished_run, new_run

GB = 2**30


@pytest.fixture
def client(workspace):
    finished_run(workspace)
    return app.create_app(Queue(workspace)).server.test_client()


def test_bad_parameters_are_refused_with_their_cause(client):
    causes = {
        "run=absent": "no run called",
        "run=small&generation=99": "99",
        "run=small&width=wide": "wide",
        "run=small&zoom=0,1e-320,0,1e-320": "wide and high",
        "run=small&zoom=-1e308,1e308,0,1": "nearer to the picture",
        "run=small&zoom=0,nan,0,1": "nan",
    }
    for query, cause in causes.items():
        figure = client.get(f"/figure/network?{query}")
        export = client.post(f"/export/network.svg?{query}")
        for answer in (figure, export):
            assert answer.status_code == 400, query
            assert cause in answer.json["error"]
    assert client.get("/figure/nothing?run=small").status_code == 400
    assert client.post("/export/network.doc?run=small").status_code == 400
    assert client.get("/figure/network?run=small&zoom=-0.5,0.5,0,1e-6").status_code == 200


def test_a_malformed_origin_is_refused(client):
    assert client.get("/", headers={"Origin": "http://["}).status_code == 400


@pytest.mark.parametrize(
    ("encoding", "shown"), [("cp1252", r"é\u03bb".encode("cp1252")), ("utf-8", "éλ".encode())]
)
def test_letters_that_the_output_lacks_are_escaped(workspace, encoding, shown):
    new_run(workspace, "éλ")
    result = CliRunner(charset=encoding).invoke(gpgm, ["list"], catch_exceptions=False)
    assert result.stdout_bytes.startswith(shown + b"\t")


def test_the_installer_prefers_wheels(tmp_path, monkeypatch):
    commands = []

    def call(command, cwd):
        commands.append(command)
        return 0

    monkeypatch.setattr(start, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(start.venv, "create", lambda *_, **__: None)
    monkeypatch.setattr(start.subprocess, "call", call)
    start.install("")
    assert "--prefer-binary" in commands[0]


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 1), (3, 3), (-1, 8), (-2, 7), (-20, 1)])
def test_negative_n_jobs_count_back_from_all_cores(monkeypatch, n_jobs, threads):
    monkeypatch.setattr("gpgm_core.settings._usable_cores", lambda: 8)
    assert BayesianTreeClassifier(n_jobs=n_jobs)._n_threads() == threads


@pytest.fixture
def groups(tmp_path, monkeypatch):
    """The folder of control groups on a machine with 64 GB free."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    for variable in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


DOCKER = {
    "memberships": "5:cpu:/\n4:memory:/docker/unseen\n0::/\n",
    "memory/memory.limit_in_bytes": 4 * GB,
    "memory/memory.usage_in_bytes": 3 * GB,
    "memory/memory.stat": f"total_inactive_file {GB}\n",
}
JOB_STEP = {
    "memberships": "0::/job/step\n",
    "job/step/memory.max": "max\n",
    "job/memory.max": 4 * GB,
    "job/memory.current": 3 * GB,
    "job/memory.stat": f"anon {GB}\nactive_file {GB}\ninactive_file {GB}\n",
}


@pytest.mark.parametrize(("files", "free"), [({}, 64), (DOCKER, 2), (JOB_STEP, 3)])
def test_the_memory_guard_heeds_control_groups(groups, files, free):
    for name, content in files.items():
        (groups / name).parent.mkdir(parents=True, exist_ok=True)
        (groups / name).write_text(str(content))
    require_memory(free * GB, "it")
    with pytest.raises(GpgmError, match=f"and {free}.0 GB is free"):
        require_memory(free * GB + 1, "it")


@pytest.mark.parametrize(
    ("variable", "megabytes", "free"),
    [
        ("SLURM_MEM_PER_NODE", 4096, 3),
        ("SLURM_MEM_PER_CPU", 4096, 7),
        ("SLURM_MEM_PER_NODE", 0, 64),
    ],
)
def test_the_memory_guard_heeds_slurm(groups, monkeypatch, variable, megabytes, free):
    monkeypatch.setattr("psutil.Process.memory_info", lambda _: SimpleNamespace(rss=GB))
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    monkeypatch.setenv(variable, str(megabytes))
    assert memory.free_memory() == free * GB


def sqlite_error(name):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = name
    return error


def fill_disk(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(diskcache, "Cache", fail)


@pytest.mark.parametrize(
    "error",
    [
        sqlite_error("SQLITE_FULL"),
        sqlite_error("SQLITE_IOERR_SHMOPEN"),
        sqlite_error("SQLITE_IOERR_SHMSIZE"),
        OSError(errno.EDQUOT, os.strerror(errno.EDQUOT)),
    ],
)
def test_runs_can_be_listed_and_deleted_on_a_full_disk(cli, workspace, monkeypatch, error):
    new_run(workspace, "unfinished")
    fill_disk(monkeypatch, error)
    assert cli("list").startswith("unfinished\trun\tinterrupted")
    cli("delete", "unfinished", "--yes")
    assert not workspace.runs()


def test_the_server_starts_on_a_full_disk_and_recovers(workspace, monkeypatch, capsys):
    run = new_run(workspace, "unfinished")
    monkeypatch.setattr(app, "_keep_worker_alive", lambda _: None)
    with monkeypatch.context() as patch:
        fill_disk(patch, sqlite_error("SQLITE_FULL"))
        queue = Queue(workspace)
        app.create_app(queue)
        app._start_jobs(queue)
        with pytest.raises(sqlite3.OperationalError) as failure:
            queue.cancel(run)
    assert "No job was started. The disk is full." in capsys.readouterr().err
    assert "gpgm delete" in describe(failure.value)
    queue.cancel(run)
    assert Queue(workspace).status(run).state == "cancelled"


def test_kernels_work_with_no_folder_for_their_cache(monkeypatch, caplog):
    def refuse(_locator):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    kernels._warn_once_of_no_cache.cache_clear()
    kernels.kernel(lambda number: number)
    double = kernels.kernel(lambda number: 2 * number)
    assert double(21) == 42
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1


def test_evolution_loads_with_no_folder_for_its_cache():
    script = (
        "from numba.core import caching;"
        "caching._CacheLocator.ensure_cache_path = lambda _: open('');"
        "import gpgm_core.evolution.evaluation"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize("code", [errno.EROFS, errno.ENOSPC])
def test_runs_are_listed_where_no_lock_can_be_made(cli, workspace, monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    new_run(workspace, "unfinished")
    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    assert cli("list").startswith("unfinished\trun\tinterrupted")


def test_a_deep_zoom_can_be_exported_as_png(client):
    assert client.post("/export/network.png?run=small&zoom=0,1e-6,0,1e-6").status_code == 200
