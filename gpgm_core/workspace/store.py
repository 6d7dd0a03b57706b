"""The workspace: a folder of runs, studies and samplings."""

import difflib
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import BaseFileLock, FileLock

from gpgm_core.errors import GpgmError, describe, excerpt
from gpgm_core.workspace.files import move, write_atomically
from gpgm_core.workspace.manifest import FORMAT, Manifest, RunManifest, check_format
from gpgm_core.workspace.run import Run, runs_in
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.study import Study

Stored = Run | Study | Sampling
T = TypeVar("T", bound=Stored)

MAX_NAME = 100
_ABANDONED_AFTER = 24 * 3600


class Workspace:
    """Opens ``root``, else ``GPGM_WORKSPACE``, else the user's default. Nothing is written until a run is."""

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        chosen = (
            root or os.environ.get("GPGM_WORKSPACE") or platformdirs.user_data_path("gpgm", False)
        )
        self.root = Path(chosen).expanduser().resolve()
        if self.root.is_file():
            raise GpgmError(f"The workspace should be a folder, but {self.root} is a file.")
        if (self.root / "workspace.json").exists():
            check_format(self.root / "workspace.json")

    @classmethod
    def of(cls, run: Stored) -> "Workspace":
        return cls(run.folder.parents[1])

    def scan(self) -> tuple[list[Run], list[str]]:
        """Return the runs, newest first, and a message for anything that cannot be read."""
        runs, problems = runs_in(self.root)
        return runs, problems + self._scan(Study)[1] + self._scan(Sampling)[1]

    def studies(self) -> list[Study]:
        return self._scan(Study)[0]

    def samplings(self) -> list[Sampling]:
        return self._scan(Sampling)[0]

    def everything(self) -> list[Stored]:
        """Return the runs, studies and samplings, newest first. No two have the same name."""
        found: list[Stored] = [*self.studies(), *self.samplings(), *self.runs()]
        return sorted(found, key=lambda each: each.created, reverse=True)

    def find_any(self, name: str) -> Stored | None:
        return next((each for each in self.everything() if each.name == name), None)

    def find_study(self, name: str) -> Study | None:
        return next((study for study in self.studies() if study.name == name), None)

    def named(self, name: str) -> Stored:
        return self.find_any(name) or self.run(name)

    def study(self, name: str) -> Study:
        return self._one(self.studies(), "study", name)

    def sampling(self, name: str) -> Sampling:
        return self._one(self.samplings(), "sampling", name)

    def require_free(self, name: str, but: type | None = None) -> None:
        """Refuse a name that is in use, unless by something of this kind."""
        if (found := self.find_any(name)) and type(found) is not but:
            raise GpgmError(
                f"A {type(found).__name__.lower()} is called {excerpt(name)}. Choose another name."
            )

    def free_name(self, stem: str, reusable: Callable[[Stored], bool] = lambda _: False) -> str:
        """Return the stem, with a number after it if need be. The name of something ``reusable`` counts as free."""
        found, stem = {each.name: each for each in self.everything()}, stem.strip()
        names = (stem if number == 1 else f"{stem[: MAX_NAME - 6]}-{number}" for number in count(1))
        return next(name for name in names if name not in found or reusable(found[name]))

    def new_folder(self, kind: str, name: str) -> Path:
        """Make a folder under studies or samplings. It counts once it is given to ``claim``."""
        self._prepare()
        (folder := self.root / kind / _folder_name(name)).mkdir(parents=True)
        return folder

    def claim(self, path: Path, description: Manifest) -> None:
        """Write a new folder's main file. If its name was taken meanwhile, remove the folder and refuse."""
        with self.naming():
            try:
                self.require_free(description.name)
            except GpgmError:
                shutil.rmtree(path.parent)
                raise
            write_atomically(path, description.model_dump_json().encode())

    def runs(self) -> list[Run]:
        return runs_in(self.root)[0]

    def find(self, name: str) -> Run | None:
        return next((run for run in self.runs() if run.name == name), None)

    def run(self, name: str) -> Run:
        """Return the run with this name, or raise an error that lists the nearest names."""
        return self._one(self.runs(), "run", name)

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

    def naming(self) -> BaseFileLock:
        """Return the lock under which a name is checked and taken."""
        return FileLock(self.root / "drafts" / "names.lock")

    def publish(self, draft: Run, manifest: RunManifest) -> Run:
        """Make a draft a run, in one step. If the name was taken meanwhile, return that run instead."""
        write_atomically(draft.folder / "run.json", manifest.model_dump_json().encode())
        with self.naming():
            self.require_free(manifest.name, but=Run)
            folder = self.root / "runs" / _folder_name(manifest.name)
            return self.find(manifest.name) or Run(move(draft.folder, folder))

    def delete(self, run: Stored) -> None:
        """Remove a folder, all at once as far as any reader can tell."""
        (self.root / "drafts").mkdir(exist_ok=True)
        shutil.rmtree(move(run.folder, self._scratch()), ignore_errors=True)

    def _one(self, found: list[T], kind: str, name: str) -> T:
        if match := next((each for each in found if each.name == name), None):
            return match
        if other := self.find_any(name):
            raise GpgmError(f"{excerpt(name)} is a {type(other).__name__.lower()}, not a {kind}.")
        nearest = difflib.get_close_matches(
            name, [each.name for each in found or self.everything()], n=5, cutoff=0
        )
        hint = (
            f"It has {', '.join(map(repr, nearest))}{' and more' * (len(found) > 5)}."
            if nearest
            else "It is empty."
        )
        raise GpgmError(
            " ".join(
                [
                    f"There is no {kind} called {excerpt(name)} in {self.root}.",
                    hint,
                    *self.scan()[1][:1],
                ]
            )
        )

    def _scan(self, kind: type[T]) -> tuple[list[T], list[str]]:
        found, problems = [], []
        for path in self.root.glob(
            "studies/*/study.json" if kind is Study else "samplings/*/sampling.json"
        ):
            try:
                found.append(((each := kind(path.parent)).created, each.id, each))
            except (GpgmError, OSError) as error:
                problems.append(describe(error))
        return [each for *_, each in sorted(found, reverse=True)], problems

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
        raise GpgmError(
            f"A name should be 1 to {MAX_NAME} printable characters (got {excerpt(name)})."
        )
    return name
