"""Populations are read as seldom as memory allows, and that changes nothing."""

from unittest.mock import patch

from gpgm_core.creating import outlines
from gpgm_core.workspace.run import Run

from .support import finished_run


def outline_and_reads(run):
    with patch.object(Run, "population", autospec=True, side_effect=Run.population) as read:
        outline = outlines.fitted_outline(run, run.generations, run.manifest.recipe, False)
    return outline, read.call_count


def test_fitting_reads_each_population_once_if_there_is_room(workspace, monkeypatch):
    run = finished_run(workspace)
    outline, reads = outline_and_reads(run)
    assert reads == len(run.generations)

    monkeypatch.setattr(outlines, "_BYTES_KEPT", 0)
    outline_without_room, reads_without_room = outline_and_reads(run)
    assert reads_without_room >= 2 * reads
    assert outline_without_room.model_dump_json() == outline.model_dump_json()
