"""Mending what is stored.

A damaged file that computing would make anyway is only removed. An outline, a table or a
population that was not bred here is restored at once. Whatever cannot be made again is named.
Files that a killed process left half written are removed.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from gpgm_core.computing.restoring import restore_run
from gpgm_core.errors import GpgmError
from gpgm_core.workspace.data import identify_data, load_data, save_data
from gpgm_core.workspace.files import is_readable, remove_partial_files
from gpgm_core.workspace.manifest import Data, RunManifest
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study
from gpgm_core.workspace.verifying import has_sound_outline


def mend(stored: Stored, files: Sequence[Path], is_busy: Callable[[Stored], bool]) -> list[str]:
    """Mend what can be, and return a message for each thing that cannot.

    Args:
        files: What an imported run was read from.
        is_busy: Says whether another process is writing to something, which is then left alone.

    Raises:
        GpgmError: If the damage leaves nothing that could be computed.
    """
    if is_busy(stored):
        return []
    if isinstance(stored, Run):
        return _mend_run(stored, files)
    remove_partial_files(stored.folder)
    if isinstance(stored, Study):
        return _mend_study(stored, is_busy)
    _restore_table(stored, stored.manifest.recipe.data)
    stored.drop_damaged()
    return []


def _mend_run(run: Run, files: Sequence[Path] = ()) -> list[str]:
    run = run.now()
    if run.is_recording():
        return []
    remove_partial_files(run.folder)
    _restore_table(run, run.manifest.recipe.source.fitness_data)
    losses = []
    try:
        restore_run(run, files)
    except GpgmError as error:
        if not has_sound_outline(run.now()):
            raise
        losses.append(str(error))
    run.now().drop_damaged()
    return losses


def _mend_study(study: Study, is_busy: Callable[[Stored], bool]) -> list[str]:
    runs = [slot.run for slot in study.slots() if slot.run]
    losses = []
    for stored, _, problem in Workspace.of(study).unreadable():
        if not isinstance(stored, Run):
            continue
        is_grouped = stored.id in study.manifest.grouped
        if is_readable(RunManifest.read, stored.manifest_path):
            if is_grouped or stored.owner_id == study.id:
                runs.append(stored)
        elif is_grouped:
            losses.append(problem)

    for run in runs:
        if is_busy(run):
            continue
        try:
            losses += _mend_run(run)
        except GpgmError as error:
            losses.append(str(error))
    for recipe in study.manifest.treatments.values():
        _restore_table(study, recipe.source.fitness_data)
    return losses


def _restore_table(stored: Stored, data: Data | None) -> None:
    """Replace a damaged copy of a user's table with any sound one in the workspace."""
    if data is None or is_readable(load_data, stored.folder):
        return
    for path in stored.root.glob("*/*/data.json"):
        if is_readable(load_data, path.parent):
            columns = load_data(path.parent)
            if columns and identify_data(data.file, columns).digest == data.digest:
                save_data(stored.folder, columns)
                return
    raise GpgmError(
        f"{stored.title} has lost its copy of {data.file}, {stored.folder / 'data.json'}. "
        "Use that table under another --name, and then resume this again to take the new copy."
    )
