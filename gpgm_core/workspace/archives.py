"""A run or a study as one zip file, and opening someone else's safely.

Only the files that a workspace itself would hold are taken, and each is read and checked before any is published.
"""

import io
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.text import FileError, check_size
from gpgm_core.settings import MAX_COLUMNS
from gpgm_core.trees.paths import FITNESS
from gpgm_core.workspace.data import load_data
from gpgm_core.workspace.files import move, reading, write_atomically
from gpgm_core.workspace.manifest import CHECKS, FORMAT, ID, check_format
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace, check_name
from gpgm_core.workspace.study import Study, StudyManifest

_MEMBER = re.compile(
    rf"workspace\.json|studies/{ID}/(study|data)\.json|runs/{ID}/((run|outline|data)\.json"
    r"|populations/\d{4,9}\.npz|(networks|bounds|stability|held-out)/\d{4,9}\.json)"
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
    root, content = subject.folder.parents[1], io.BytesIO()
    runs = {run for *_, run in subject.finished} if isinstance(subject, Study) else {subject}
    for run in runs:
        _check(run)
    folders = {subject.folder, *(run.folder for run in runs)}
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("workspace.json", json.dumps({"format": FORMAT}))
        for path in sorted(path for folder in folders for path in folder.rglob("*")):
            if _MEMBER.fullmatch(name := path.relative_to(root).as_posix()):
                archive.write(path, name)
    return content.getvalue()


def unpack(workspace: Workspace, path: Path) -> list[Run | Study]:
    """Add what a file holds, and return it with any study last. What is already there stays as it is."""
    with workspace.draft() as draft:
        _extract(path, draft.folder)
        runs = [Run(folder) for folder in sorted(draft.folder.glob("runs/*"))]
        studies = [Study(folder) for folder in sorted(draft.folder.glob("studies/*"))]
        try:
            check_format(draft.folder / "workspace.json")
            for run in runs:
                _check(run)
            for study in studies:
                _check_study(study)
            names = [check_name(each.name) for each in (*runs, *studies)]
        except (GpgmError, OSError) as error:
            cause = f"{error.filename} is missing" if isinstance(error, OSError) else str(error)
            raise FileError(
                path, None, cause.replace(str(draft.folder), "").lstrip("/\\")
            ) from None
        if not names:
            raise FileError(path, None, "there is no run in it")
        return _add(workspace, path, runs, studies)


def _add(
    workspace: Workspace, path: Path, runs: list[Run], studies: list[Study]
) -> list[Run | Study]:
    """A study that is here already keeps the runs that it has, and takes new ones only with its other copy."""
    ours = {study.id: study for study in workspace.studies()}
    known = [(ours.pop(study.id), study) for study in studies if study.id in ours]
    designs = [_merged(path, own.manifest, study.manifest) for own, study in known]
    filled = {run.manifest.member for own, _ in known for *_, run in own.slots() if run} - {None}
    grouped = {run for study in studies for ids in study.manifest.groups.values() for run in ids}
    found = []
    for run in runs:
        if (member := run.manifest.member) and member.study in ours:
            found.append(_publish(workspace, run, member=None))
        elif member not in filled or run.id in grouped:
            found.append(_publish(workspace, run))
    for (own, study), design in zip(known, designs, strict=True):
        if (study.folder / "data.json").exists() and not (own.folder / "data.json").exists():
            move(study.folder / "data.json", own.folder / "data.json")
        own.save(design)
    return found + [_publish(workspace, study) for study in studies]


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if strange := [
                member.filename for member in members if not _MEMBER.fullmatch(member.filename)
            ]:
                raise FileError(
                    path, None, f"gpgm pack did not make this, as it holds {excerpt(strange[0])}"
                )
            check_size(path, path.stat().st_size, sum(member.file_size for member in members))
            for member in members:
                (target := folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise FileError(path, None, "this is not a zip file, or it is cut off or damaged") from None


def _check(run: Run) -> None:
    """Read everything. The compiled kernels rely on the prototype tree being one, and edges lying within it."""
    run.data()
    with reading(run.folder / "outline.json"):
        paths = [path for path in run.prototype.paths if path != FITNESS]
        if (
            not (run.is_finished() and run.generations)
            or paths != sorted({(), *paths, *(path[:-1] for path in paths)})
            or len(paths) > MAX_COLUMNS
        ):
            raise ValueError
        if not all(0 <= step < 255 for path in paths for step in path):
            raise ValueError
    for generation, result in zip(run.generations, run.results(), strict=True):
        run.population(generation)
        for kind in CHECKS:
            run.check(kind, generation)
        with reading(run.folder / "networks" / f"{generation:04}.json"):
            if result.generation != generation:
                raise ValueError
            ends = {end for edge in result.edges for end in edge.pair}
            if list(map(len, result.counts)) != list(map(len, run.prototype.states)) or ends - set(
                range(len(run.prototype))
            ):
                raise ValueError


def _check_study(study: Study) -> None:
    with reading(study.folder / "study.json"):
        sources = [recipe.source for recipe in study.manifest.treatments.values()]
        if not study.is_finished() or any(source.kind != "evolved" for source in sources):
            raise ValueError
    if any(source.fitness_data for source in sources):
        load_data(study.folder)


def _merged(path: Path, ours: StudyManifest, theirs: StudyManifest) -> StudyManifest:
    """Give a study that is here already what its other copy has gained, unless the two have parted ways."""
    treatments = ours.treatments | theirs.treatments
    groups = {
        label: tuple(dict.fromkeys(ours.groups.get(label, ()) + theirs.groups.get(label, ())))
        for label in ours.groups | theirs.groups
    }
    tables = {recipe.source.fitness_data for recipe in treatments.values()} - {None}
    for label, recipe in treatments.items():
        if label in groups or ours.treatments.get(label, recipe) != recipe or len(tables) > 1:
            cause = f"the study {excerpt(ours.name)} is here already, with other settings or data for {excerpt(label)}"
            raise FileError(path, None, f"{cause}; unpack it into another --workspace")
    seeds = tuple(sorted({*ours.seeds, *theirs.seeds}))
    return ours.model_copy(update={"treatments": treatments, "seeds": seeds, "groups": groups})


def _publish(workspace: Workspace, stored: Run | Study, **changes: None) -> Run | Study:
    """A name that something else has gets a number after it."""
    target = workspace.root.joinpath(*stored.folder.parts[-2:])
    with workspace.naming():
        if not target.exists():
            described = stored.folder / ("run.json" if isinstance(stored, Run) else "study.json")
            renamed = (
                json.loads(described.read_bytes())
                | changes
                | {"name": workspace.free_name(stored.name)}
            )
            write_atomically(described, json.dumps(renamed).encode())
            target.parent.mkdir(exist_ok=True)
            move(stored.folder, target)
    return type(stored)(target)
