import compileall
import os
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from hypothesis import settings

from gpgm_core.cli import gpgm
from gpgm_core.workspace.store import Workspace

from .support import ROOT, SHARED, workers_of

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
compileall.compile_dir(ROOT / "gpgm_core", quiet=2)  # for the many processes that the tests start


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return SHARED


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test has a workspace of its own, and leaves no worker behind."""
    monkeypatch.setenv("GPGM_WORKSPACE", str(tmp_path / "wörk space"))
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
