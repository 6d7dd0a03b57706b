import errno
import json
import os

import numpy as np
import pytest

from gpgm_core.creating.runs import create_evolved
from gpgm_core.errors import GpgmError
from gpgm_core.version import __version__
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.store import Workspace

from .support import SMALL, finished_run, population_of


def test_a_population_comes_back_whole(workspace):
    run = create_evolved(workspace, "r", SMALL)
    population = population_of("(f é null)", "x", "(f é null)", fitness=[1e300, np.nan, -np.inf])
    run.save_population(0, population)
    loaded = run.population(0)
    assert loaded.symbols == population.symbols
    for name in ("nodes", "starts", "members", "fitness"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(population, name))


def test_the_manifest_records_format_settings_and_versions(workspace):
    manifest = json.loads(
        (create_evolved(workspace, "r", SMALL | {"seed": 7}).folder / "run.json").read_bytes()
    )
    assert manifest["format"] == 1
    assert manifest["recipe"]["source"]["settings"]["seed"] == 7
    assert manifest["versions"]["numpy"] == np.__version__
    assert manifest["versions"]["gpgm"] == __version__


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*file"):
        write_atomically(tmp_path / "file", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": b"old"}


@pytest.mark.parametrize("name", ["../../escape", "CON", "a/b\\c", "=1+1", "<b>ü</b>", "日本語"])
def test_any_printable_name_stays_inside_the_workspace(workspace, name):
    run = create_evolved(workspace, name, SMALL)
    assert run.folder.parent == workspace.root / "runs"
    assert Workspace(workspace.root).run(name) == run


def test_a_name_is_reused_only_with_the_same_settings(workspace):
    run = create_evolved(workspace, "r", SMALL)
    assert create_evolved(workspace, "r", SMALL) == run
    with pytest.raises(GpgmError, match="exists, with population 200, not 300"):
        create_evolved(workspace, "r", SMALL | {"population": 300})
    names = [
        create_evolved(workspace, None, SMALL | {"population": size}).name for size in (5, 6, 5)
    ]
    assert names == ["crossover-seed0", "crossover-seed0-2", "crossover-seed0"]


def test_a_newer_format_is_refused(workspace):
    create_evolved(workspace, "r", SMALL)
    (workspace.root / "workspace.json").write_text('{"format": 99}')
    with pytest.raises(GpgmError, match=r"format 99.*Upgrade"):
        Workspace(workspace.root)


def test_damage_is_named_and_hides_no_other_run(workspace):
    run = finished_run(workspace)
    (workspace.root / "runs" / "broken").mkdir()
    (workspace.root / "runs" / "broken" / "run.json").write_text('{"form')
    runs, problems = workspace.scan()
    assert runs == [run]
    assert "run.json is damaged" in problems[0]
    np.savez(run.folder / "populations" / "0001.npz", symbols=np.array([object()]))
    with pytest.raises(GpgmError, match=r"0001\.npz is damaged"):
        run.population(1)
