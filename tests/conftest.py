import compileall
import gc
import os
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from gpgm_core.cli import gpgm
from gpgm_core.creating.samplings import create_sampling
from gpgm_core.jobs.queue import Queue
from gpgm_core.readers.inspection import inspect
from gpgm_core.settings import Reading
from gpgm_core.workspace.store import Workspace

from .support import ROOT, SESSION_FOLDER, SHARED, finished_run, workers_of
from .thread_workers import thread_workers

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# The tests start many processes, which may be forbidden to store bytecode themselves.
compileall.compile_dir(ROOT / "gpgm_core", quiet=2)
compileall.compile_dir(ROOT / "callbacks", quiet=2)
compileall.compile_file(ROOT / "app.py", quiet=2)


def pytest_configure(config):
    config.addinivalue_line("markers", "long: takes several seconds, so it is started early")
    config.addinivalue_line("markers", "processes: has real background processes, not threads")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Order the tests so that two workers both end on short ones.

    Each worker starts on half of the list. The first half begins with the browser's tests, and
    the second is made to begin with the other long ones.
    """
    if hasattr(config, "workerinput"):
        long = [item for item in items if item.get_closest_marker("long")]
        others = [item for item in items if not item.get_closest_marker("long")]
        middle = len(items) // 2
        items[:] = others[:middle] + long + others[middle:]


def pytest_collection_finish():
    gc.freeze()  # or every full collection would go through all the imported libraries again


def compile_learner(workspace):
    finished_run(workspace)


def compile_sampler(workspace):
    sampling = create_sampling(workspace, "sampling", None, {"iterations": 20})
    Queue(workspace).execute(sampling, 1, lambda _: None)


@pytest.fixture(scope="session", autouse=True)
def session_folder(request, tmp_path_factory):
    """Name the folder that the workers share, and have them share the work of compiling.

    Each begins with other kernels, and then loads the rest from Numba's cache. Otherwise both,
    and the processes that they start, could compile the same kernels at the same time.
    """
    worker = getattr(request.config, "workerinput", {}).get("workerid")
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if worker else own) / "session"
    folder.mkdir(exist_ok=True)
    os.environ[SESSION_FOLDER] = str(folder)
    if worker:
        steps = [compile_learner, compile_sampler]
        for step in steps if worker == "gw0" else reversed(steps):
            with FileLock(folder / f"{step.__name__}.lock"):
                step(Workspace(own / step.__name__))
        gc.freeze()


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return SHARED


@pytest.fixture(autouse=True)
def workspace(request, tmp_path, monkeypatch):
    """Every test has a workspace of its own, and leaves no worker behind."""
    monkeypatch.setenv("GPGM_WORKSPACE", str(tmp_path / "wörk space"))
    if request.node.get_closest_marker("processes"):
        yield Workspace()
    else:
        with thread_workers(monkeypatch):
            yield Workspace()
    if Path(os.environ["GPGM_WORKSPACE"], "jobs", "worker.log").exists():
        for process in workers_of(Workspace()):
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in a scratch folder, checks its exit status, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, fails=False):
        result = CliRunner().invoke(
            gpgm, [str(argument) for argument in arguments], catch_exceptions=False
        )
        assert bool(result.exit_code) == fails, result.output
        return result.output

    return call


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(tmp_path):
    """A function that inspects some text as a file of programs, with these settings."""

    def account_of(text, **settings):
        path = tmp_path / "run.txt"
        path.write_text(text, encoding="utf-8")
        return inspect([path], Reading(**settings), individuals=True)

    return account_of
