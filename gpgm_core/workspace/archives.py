"""A run or a study as one zip file, and opening someone else's safely.

Only the files that a workspace itself would hold are taken. Each is read and checked before any is
published.
"""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any, TypeVar

from gpgm_core.analysis.measure import MEASURE_NAME
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.text import FileError, check_size
from gpgm_core.workspace.damage import DamagedError
from gpgm_core.workspace.files import move, reading, write_atomically
from gpgm_core.workspace.manifest import FORMAT, ID, check_format
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest
from gpgm_core.workspace.verifying import verify_run, verify_study

T = TypeVar("T", Run, Study)

_ASK_AGAIN = "copy it again, or have it packed again"

_OUR_FILES = re.compile(
    rf"""workspace\.json
    | studies/{ID}/(study|data)\.json
    | runs/{ID}/(run|outline|data)\.json
    | runs/{ID}/populations/\d{{4,9}}\.npz
    | runs/{ID}/{MEASURE_NAME}/\d{{4,9}}\.json  # networks, and the records of any measure
    """,
    re.VERBOSE,
)


def pack(subject: Stored) -> bytes:
    if not isinstance(subject, Run | Study):
        raise GpgmError(
            "Only a run or a study can be packed. Export a sampling's posterior instead."
        )
    if not subject.is_finished():
        raise GpgmError(
            f"{excerpt(subject.name)} is not finished. Let it finish, or use gpgm resume."
        )
    runs = {slot.run for slot in subject.finished} if isinstance(subject, Study) else {subject}
    for run in runs:
        verify_run(run)

    folders = {subject.folder} | {run.folder for run in runs}
    paths = sorted(path for folder in folders for path in folder.rglob("*"))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("workspace.json", json.dumps({"format": FORMAT}))
        for path in paths:
            name = path.relative_to(subject.root).as_posix()
            if _OUR_FILES.fullmatch(name):
                archive.write(path, name)
    return content.getvalue()


def unpack(workspace: Workspace, path: Path) -> list[Run | Study]:
    """Add what a file holds, and return it with any study last. What is there already stays."""
    with workspace.draft() as draft:
        _extract(path, draft.folder)
        runs = [Run(folder) for folder in sorted(draft.folder.glob("runs/*"))]
        studies = [Study(folder) for folder in sorted(draft.folder.glob("studies/*"))]
        try:
            _verify(draft.folder, runs, studies)
        except (GpgmError, OSError) as error:
            within_archive = _cause_of(error).replace(str(draft.folder), "").lstrip("/\\")
            raise FileError(path, None, within_archive) from None
        if not runs and not studies:
            raise FileError(path, None, "there is no run in it")
        return _add(workspace, path, runs, studies)


def _cause_of(error: GpgmError | OSError) -> str:
    if isinstance(error, DamagedError):
        return f"{error.path} is damaged; {_ASK_AGAIN}"
    if isinstance(error, OSError):
        return f"{error.filename} is missing; {_ASK_AGAIN}"
    return str(error)


def _extract(path: Path, folder: Path) -> None:
    try:
        with reading(path), zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            for member in members:
                if not _OUR_FILES.fullmatch(member.filename):
                    cause = f"gpgm pack did not make this, as it holds {excerpt(member.filename)}"
                    raise FileError(path, None, cause)
            check_size(path, path.stat().st_size, sum(member.file_size for member in members))
            for member in members:
                target = folder / member.filename
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except DamagedError:
        cause = f"this is not a zip file, or it is cut off or damaged; {_ASK_AGAIN}"
        raise FileError(path, None, cause) from None


def _verify(folder: Path, runs: list[Run], studies: list[Study]) -> None:
    check_format(folder / "workspace.json")
    for run in runs:
        verify_run(run)
    for study in studies:
        verify_study(study)
    for stored in (*runs, *studies):
        check_name(stored.name)


def _add(
    workspace: Workspace, path: Path, runs: list[Run], studies: list[Study]
) -> list[Run | Study]:
    """Move checked runs and studies into the workspace.

    A study that is here already keeps the runs that it has, and takes new ones only from another
    copy of itself. One of its runs that arrives without it becomes a run on its own.
    """
    here = {study.id: study for study in workspace.studies()}
    copies = [study for study in studies if study.id in here]
    merged = [_merged(path, here[copy.id].manifest, copy.manifest) for copy in copies]
    not_arriving = set(here) - {copy.id for copy in copies}
    own_slots = [slot for copy in copies for slot in here[copy.id].slots()]
    filled = {slot.run.manifest.member for slot in own_slots if slot.run} - {None}
    grouped = {run_id for study in studies for run_id in study.manifest.grouped}

    added: list[Run | Study] = []
    for run in runs:
        if run.owner_id in not_arriving:
            added.append(_publish(workspace, run, member=None))
        elif run.manifest.member not in filled or run.id in grouped:
            added.append(_publish(workspace, run))
    for copy, manifest in zip(copies, merged, strict=True):
        their_table = copy.folder / "data.json"
        our_table = here[copy.id].folder / "data.json"
        if their_table.exists() and not our_table.exists():
            move(their_table, our_table)
        here[copy.id].save(manifest)
    return added + [_publish(workspace, study) for study in studies]


def _merged(path: Path, ours: StudyManifest, theirs: StudyManifest) -> StudyManifest:
    """Give a study what its other copy has gained, unless the two contradict each other."""
    treatments = ours.treatments | theirs.treatments
    groups = {}
    for label in ours.groups | theirs.groups:
        ids = ours.groups.get(label, ()) + theirs.groups.get(label, ())
        groups[label] = tuple(dict.fromkeys(ids))

    tables = {recipe.source.fitness_data for recipe in treatments.values()} - {None}
    for label, recipe in treatments.items():
        differs = ours.treatments.get(label, recipe) != recipe
        if differs or label in groups or len(tables) > 1:
            raise FileError(
                path,
                None,
                f"the study {excerpt(ours.name)} is here already, with other settings or data for "
                f"{excerpt(label)}; unpack it into another --workspace",
            )
    seeds = tuple(sorted({*ours.seeds, *theirs.seeds}))
    return ours.model_copy(update={"treatments": treatments, "seeds": seeds, "groups": groups})


def _publish(workspace: Workspace, stored: T, **changes: Any) -> T:
    """Move a folder in, unless it is there. A name that something else has gets a number."""
    target = workspace.root / stored.shelf / stored.id
    with workspace.naming():
        if not target.exists():
            manifest = json.loads(stored.manifest_path.read_bytes())
            manifest |= changes
            manifest["name"] = workspace.free_name(stored.name)
            write_atomically(stored.manifest_path, json.dumps(manifest).encode())
            target.parent.mkdir(exist_ok=True)
            move(stored.folder, target)
    return type(stored)(target)
