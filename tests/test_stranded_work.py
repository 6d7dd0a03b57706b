"""Damaged work is mended from the dashboard or its own files, and a full disk can be freed."""

import errno
import gzip
import io
import zipfile
from pathlib import Path

import pytest

from callbacks.resuming import resume_jobs
from gpgm_core.errors import GpgmError
from gpgm_core.jobs.queue import Queue

from .support import finished_run, new_run, stored_files, wait_for
from .test_mending import ONE, cut

ROWS = [f"{g},{i},(+ x{i % 2} x{i % 3})" for g in (0, 5) for i in range(9)]
TABLE = "\n".join(["generation,fitness,program", *ROWS])


@pytest.fixture
def imported(cli, file, workspace):
    file(TABLE, "mine.csv")
    cli("import", "mine.csv", ONE)
    return workspace.run("mine")


def test_the_dashboards_resume_mends_damage(workspace):
    run = finished_run(workspace)
    expected = stored_files(run)
    cut(run.network_path(2))
    cut(run.outline_path)
    resume_jobs(Queue(workspace), [workspace.named_even_if_damaged("small")])
    wait_for(lambda: run.now().is_finished())
    assert stored_files(run.now()) == expected


def test_the_dashboards_resume_names_what_stays_lost(workspace, imported):
    cut(imported.population_path(5))
    with pytest.raises(GpgmError, match=r"has lost .*0005\.npz"):
        resume_jobs(Queue(workspace), [imported])


def test_repeating_an_import_mends_it(cli, imported):
    expected = stored_files(imported)
    cut(imported.population_path(5))
    assert "is finished" in cli("import", "mine.csv", ONE)
    assert stored_files(imported) == expected


def test_a_damaged_archive_says_what_to_do(cli, tmp_path):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("mine.csv", TABLE)
    archives = {"cut.zip": zipped.getvalue(), "cut.csv.gz": gzip.compress(TABLE.encode())}
    for name, content in archives.items():
        (tmp_path / name).write_bytes(content[:-30])
        assert "copy or download it again" in cli("import", name, fails=True)


def test_a_rebuilt_outline_of_bands_keeps_its_warnings(cli, workspace, imported):
    imported.save_outline(imported.outline.model_copy(update={"warnings": ("Rows were cut.",)}))
    cli("analyse", "mine", "--bands=2", "--name=bands", ONE)
    bands = workspace.run("bands")
    whole = cut(bands.outline_path)
    cli("resume", "bands", ONE)
    assert b"Rows were cut." in whole
    assert bands.outline_path.read_bytes() == whole


def test_deleting_needs_no_space(workspace, monkeypatch):
    def no_space(*_arguments, **_options):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = new_run(workspace, "large")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "mkdir", no_space)
        workspace.delete(run)
    assert not run.folder.exists()
