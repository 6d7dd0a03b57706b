"""Every kind of file that gpgm stores is in a fixture, and the digests of one still open."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from gpgm_core import open_study
from gpgm_core.measures import MEASURES
from gpgm_core.workspace import digests

from .conftest import compile_sampler
from .kept_runs import individuals
from .support import finished_study

HERE = Path(__file__).parent
STORED_FILE = re.compile(r"(runs|studies|samplings)/[^/]+/(.+\.\w+)")


def kinds_among(paths):
    """Leave out what differs between files of one kind: the folder's name, and any numbers."""
    matches = [STORED_FILE.fullmatch(path) for path in paths]
    return {re.sub(r"\d+", "N", f"{match[1]}/{match[2]}") for match in matches if match}


def kinds_in(fixture):
    if fixture.is_dir():
        return kinds_among(path.relative_to(fixture).as_posix() for path in fixture.rglob("*"))
    with zipfile.ZipFile(fixture) as archive:
        return kinds_among(archive.namelist())


def test_a_fixture_holds_every_kind_of_file_that_is_stored(workspace):
    finished_study(workspace)
    compile_sampler(workspace)
    stored = kinds_in(workspace.root) | {f"runs/{name}/N.json" for name in MEASURES}
    in_fixtures = set().union(*map(kinds_in, HERE.glob("format-1*")))
    assert {"runs/series-twins.npz", "samplings/forest.npz"} <= stored
    assert stored - in_fixtures == set()


def test_a_study_is_drawn_from_its_stored_digests(workspace, monkeypatch):
    shutil.copytree(HERE / "format-1-digests", workspace.root)
    for maker in ("series_of", "columns_from", "edge_columns_from", "read_kept"):
        monkeypatch.setattr(digests, maker, None)  # No digest may be made again.
    study = open_study("study")

    assert study.table("edge-quantity")["mean"] == [9, 9, 10, 10, 9, 9]
    assert study.table("edge-quantity", edges="favoured")["shown"] == [0] * 6
    assert study.table("distinct-fitness")["mean"] == [29] * 6
    first_rows = individuals(0, 0, ["test"])
    fittest = min(first_rows[1:], key=lambda row: row["fitness"])
    assert study.table("kept")["mean"][0] == pytest.approx(fittest["test"])
