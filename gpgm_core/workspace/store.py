"""The workspace: a folder of runs and studies."""

import difflib
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from gpgm_core.errors import GpgmError, describe, excerpt
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.manifest import FORMAT, Manifest, check_format
from gpgm_core.workspace.run import Run, runs_in
from gpgm_core.workspace.study import Study

MAX_NAME = 100
_ABANDONED_AFTER = 24 * 3600


class Workspace:
    """Opens ``root``, else ``GPGM_WORKSPACE``, else the user's default. Nothing is written until a run is."""

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        chosen = root or os.environ.get("GPGM_WORKSPACE") or platformdirs.user_data_path("gpgm", False)
        self.root = Path(chosen).expanduser().resolve()
        if self.root.is_file():
            raise GpgmError(f"The workspace should be a folder, but {self.root} is a file.")
        if (self.root / "workspace.json").exists():
            check_format(self.root / "workspace.json")

    @classmethod
    def of(cls, run: Run | Study) -> "Workspace":
        return cls(run.folder.parents[1])

    def scan(self) -> tuple[list[Run], list[str]]:
        """Return the runs, newest first, and a message for each run or study that cannot be read."""
        runs, problems = runs_in(self.root)
        return runs, problems + self._scan_studies()[1]

    def studies(self) -> list[Study]:
        """Return the studies, newest first."""
        return self._scan_studies()[0]

    def find_study(self, name: str) -> Study | None:
        return next((study for study in self.studies() if study.name == name), None)

    def study(self, name: str) -> Study:
        if study := self.find_study(name):
            return study
        known = ", ".join(repr(study.name) for study in self.studies()[:5]) or "none"
        raise GpgmError(f"There is no study called {excerpt(name)} in {self.root}. It has {known}.")

    def everything(self) -> list[Run | Study]:
        return [*self.studies(), *self.runs()]

    def named(self, name: str) -> Run | Study:
        return self.find_study(name) or self.run(name)

    def new_study(self, name: str) -> Study:
        """Make a folder, which is a study once it has a design."""
        self._prepare()
        (folder := self.root / "studies" / _folder_name(name)).mkdir(parents=True)
        return Study(folder)

    def runs(self) -> list[Run]:
        return runs_in(self.root)[0]

    def find(self, name: str) -> Run | None:
        return next((run for run in self.runs() if run.name == name), None)

    def run(self, name: str) -> Run:
        """Return the run with this name, or raise an error that lists the nearest names."""
        if run := self.find(name):
            return run
        problems = self.scan()[1]
        nearest = difflib.get_close_matches(name, [each.name for each in self.everything()], n=5, cutoff=0)
        hint = f"It has {', '.join(map(repr, nearest))}." if nearest else "It has no runs."
        raise GpgmError(" ".join([f"There is no run called {excerpt(name)} in {self.root}.", hint, *problems[:1]]))

    @contextmanager
    def draft(self) -> Iterator[Run]:
        """Yield a folder to fill, out of sight. It is removed unless ``publish`` is called on it."""
        self._prepare()
        for left in self.root.glob("drafts/gpgm-*"):
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > _ABANDONED_AFTER:
                    shutil.rmtree(left)
        draft = Run(self._scratch())
        try:
            (draft.folder / "populations").mkdir(parents=True)
            yield draft
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)

    def publish(self, draft: Run, manifest: Manifest) -> Run:
        """Make a draft a run, in one step. If the name was taken meanwhile, return that run instead."""
        write_atomically(draft.folder / "run.json", manifest.model_dump_json().encode())
        with FileLock(self.root / "drafts" / "names.lock"):
            folder = self.root / "runs" / _folder_name(manifest.name)
            return self.find(manifest.name) or Run(draft.folder.rename(folder))

    def delete(self, run: Run | Study) -> None:
        """Remove a folder, all at once as far as any reader can tell."""
        (self.root / "drafts").mkdir(exist_ok=True)
        shutil.rmtree(run.folder.rename(self._scratch()), ignore_errors=True)

    def _scan_studies(self) -> tuple[list[Study], list[str]]:
        found, problems = [], []
        for study in (Study(path.parent) for path in self.root.glob("studies/*/study.json")):
            try:
                found.append((study.design.created, study.id, study))
            except (GpgmError, OSError) as error:
                problems.append(describe(error))
        return [study for *_, study in sorted(found, reverse=True)], problems

    def _prepare(self) -> None:
        for folder in ("runs", "drafts"):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        if not (self.root / "workspace.json").exists():
            write_atomically(self.root / "workspace.json", json.dumps({"format": FORMAT}).encode())

    def _scratch(self) -> Path:
        return self.root / "drafts" / f"gpgm-{secrets.token_hex(8)}"


def _folder_name(name: str) -> str:
    return f"{'-'.join(re.findall('[a-z0-9]+', name.lower()))[:40] or 'run'}-{secrets.token_hex(4)}"


def check_name(name: str) -> str:
    """Return a run's name without surrounding space. Any printable text will do."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise GpgmError(f"A name should be 1 to {MAX_NAME} printable characters (got {excerpt(name)}).")
    return name
