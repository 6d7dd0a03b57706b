"""The workspace: a folder of runs, studies and samplings."""

import difflib
import errno
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import platformdirs
from filelock import BaseFileLock, FileLock

from gpgm_core.errors import GpgmError, describe, excerpt
from gpgm_core.workspace.damage import stated_name
from gpgm_core.workspace.files import move, write_atomically
from gpgm_core.workspace.manifest import FORMAT, Manifest, RunManifest, check_format
from gpgm_core.workspace.names import names_in
from gpgm_core.workspace.run import Run, runs_in
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.study import Study

Stored = Run | Study | Sampling
T = TypeVar("T", bound=Stored)

MAX_NAME = 100
_NUMBERED_STEM_LETTERS = MAX_NAME - 6  # leaves room for a dash and a number
_FOLDER_STEM_LETTERS = 40
_NAMES_SUGGESTED = 5
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
_ABANDONED_AFTER = 24 * 3600  # seconds after which a draft is taken to be left from a crash


class Scan(NamedTuple):
    runs: list[Run]  # newest first
    problems: list[str]  # a message for each run, study or sampling that cannot be read


class Unreadable(NamedTuple):
    stored: Stored
    name: str  # as far as that can be told
    problem: str


class Workspace:
    """The folder ``root``, or else the one in ``GPGM_WORKSPACE``, or else the user's default.

    Opening it writes nothing. No two of the things in it have the same name.
    """

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        if not root:
            root = os.environ.get("GPGM_WORKSPACE")
        if not root:
            root = platformdirs.user_data_path("gpgm", appauthor=False)
        self.root = Path(root).expanduser().resolve()
        if self.root.is_file():
            raise GpgmError(f"The workspace should be a folder, but {self.root} is a file.")
        if self._format_path.exists():
            check_format(self._format_path)

    @classmethod
    def of(cls, stored: Stored) -> "Workspace":
        """Return the workspace that holds a run, a study or a sampling."""
        return cls(stored.root)

    # Listing. Each list is newest first, and leaves out whatever cannot be read.

    def runs(self) -> list[Run]:
        runs, _ = runs_in(self.root)
        return runs

    def studies(self) -> list[Study]:
        studies, _ = self._read_shelf(Study)
        return studies

    def samplings(self) -> list[Sampling]:
        samplings, _ = self._read_shelf(Sampling)
        return samplings

    def everything(self) -> list[Stored]:
        """Return the runs, studies and samplings together."""
        everything: list[Stored] = [*self.studies(), *self.samplings(), *self.runs()]
        return sorted(everything, key=lambda stored: stored.created, reverse=True)

    def scan(self) -> Scan:
        """Return the runs, and a message for anything of any kind that cannot be read."""
        runs, run_problems = runs_in(self.root)
        _, study_problems = self._read_shelf(Study)
        _, sampling_problems = self._read_shelf(Sampling)
        problems = [*run_problems.values(), *study_problems.values(), *sampling_problems.values()]
        return Scan(runs, problems)

    def unreadable(self) -> list[Unreadable]:
        """Return what the other lists leave out."""
        _, runs = runs_in(self.root)
        _, studies = self._read_shelf(Study)
        _, samplings = self._read_shelf(Sampling)
        problems: list[tuple[Stored, str]] = [*runs.items(), *studies.items(), *samplings.items()]
        return [
            Unreadable(stored, stated_name(stored.manifest_path), problem)
            for stored, problem in problems
        ]

    # Looking up by name. For an unknown name, the ``find`` methods return None, and the others
    # raise an error that lists the nearest names.

    def find(self, name: str) -> Run | None:
        return names_in(self.root, Run).find(name)

    def find_study(self, name: str) -> Study | None:
        return names_in(self.root, Study).find(name)

    def find_any(self, name: str) -> Stored | None:
        sampling = names_in(self.root, Sampling).find(name)
        other = self.find_study(name) or sampling
        run = self.find(name)
        if other and run:  # only folders that were copied by hand can share a name
            return other if other.created >= run.created else run
        return other or run

    def run(self, name: str) -> Run:
        return self.find(name) or self._require(self.runs(), Run.kind, name)

    def study(self, name: str) -> Study:
        return self.find_study(name) or self._require(self.studies(), Study.kind, name)

    def sampling(self, name: str) -> Sampling:
        found = names_in(self.root, Sampling).find(name)
        return found or self._require(self.samplings(), Sampling.kind, name)

    def named(self, name: str) -> Stored:
        """Return whatever has this name. An unknown name is reported as a missing run."""
        return self.find_any(name) or self.run(name)

    def named_even_if_damaged(self, name: str) -> Stored:
        """Return whatever has this name or this id, even if it cannot be read."""
        if readable := self.find_any(name):
            return readable
        matches = [stored for stored in self.everything() if stored.id == name]
        matches += [found.stored for found in self._unreadable_called(name)]
        if len(matches) > 1:
            ids = ", ".join(stored.id for stored in matches)
            raise GpgmError(
                f"Several damaged things are called {excerpt(name)}. Choose from {ids}."
            )
        return matches[0] if matches else self.named(name)

    # Choosing names.

    def require_free(self, name: str, but: type[T] | None = None) -> T | None:
        """Refuse a name that is in use, unless by something of the class ``but``. Return that."""
        holder = self.find_any(name)
        if holder is None:
            return None
        if but and isinstance(holder, but):
            return holder
        raise GpgmError(f"A {holder.kind} is called {excerpt(name)}. Choose another name.")

    def free_name(self, stem: str, reusable: Callable[[Stored], bool] = lambda _: False) -> str:
        """Return the stem, with a number after it if it is taken.

        The name of something ``reusable`` counts as free.
        """
        stem = stem.strip()
        name = stem
        number = 1
        holder = self.find_any(name)
        while holder and not reusable(holder):
            number += 1
            name = f"{stem[:_NUMBERED_STEM_LETTERS]}-{number}"
            holder = self.find_any(name)
        return name

    def naming(self) -> BaseFileLock:
        """Return the lock under which a name is checked and taken."""
        return FileLock(self._drafts / "names.lock")

    # Adding and removing.

    def new(self, handle_class: type[T], name: str) -> T:
        """Make an empty folder for a study or a sampling. It is not listed until ``claim``."""
        self._prepare()
        folder = self.root / handle_class.shelf / _folder_name(name)
        folder.mkdir(parents=True)
        return handle_class(folder)

    def claim(self, stored: Stored, manifest: Manifest) -> None:
        """Write a new folder's manifest. If the name has been taken, remove it all and refuse."""
        with self.naming():
            try:
                self.require_free(manifest.name)
            except GpgmError:
                shutil.rmtree(stored.folder)
                raise
            manifest.write(stored.manifest_path)

    @contextmanager
    def draft(self) -> Iterator[Run]:
        """Yield a run to fill, out of sight. It is removed unless ``publish`` is called on it."""
        self._prepare()
        self._remove_abandoned_drafts()
        draft = Run(self._scratch_path())
        try:
            (draft.folder / "populations").mkdir(parents=True)
            yield draft
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)

    def publish(self, draft: Run, manifest: RunManifest) -> Run:
        """Make a draft a run, in one step. If a run has taken the name, return that run instead."""
        manifest.write(draft.manifest_path)
        with self.naming():
            existing = self.require_free(manifest.name, but=Run)
            if existing:
                return existing
            folder = self.root / Run.shelf / _folder_name(manifest.name)
            move(draft.folder, folder)
            return Run(folder)

    def delete(self, stored: Stored) -> None:
        """Remove a folder, all at once as far as any reader can tell."""
        try:
            self._drafts.mkdir(exist_ok=True)
            out_of_sight = move(stored.folder, self._scratch_path())
        except OSError as error:
            if error.errno not in _NO_SPACE:
                raise
            stored.manifest_path.unlink()  # needs no space, and takes the folder off every list
            out_of_sight = stored.folder
        shutil.rmtree(out_of_sight, ignore_errors=True)

    @property
    def _format_path(self) -> Path:
        return self.root / "workspace.json"

    @property
    def _drafts(self) -> Path:
        return self.root / "drafts"

    def _require(self, candidates: list[T], kind: str, name: str) -> T:
        """Return the candidate with this name, or raise an error that says what there is."""
        if match := _with_name(candidates, name):
            return match
        if other := self.find_any(name):
            raise GpgmError(f"{excerpt(name)} is a {other.kind}, not a {kind}.")

        if damaged := self._unreadable_called(name):
            raise GpgmError(damaged[0].problem)

        sentences = [
            f"There is no {kind} called {excerpt(name)} in {self.root}.",
            self._suggestion(candidates, name),
        ]
        if self.scan().problems:  # what was asked for may be there, with its name lost
            sentences.append("Use gpgm list to see what in it cannot be read.")
        raise GpgmError(" ".join(sentences))

    def _unreadable_called(self, name: str) -> list[Unreadable]:
        return [found for found in self.unreadable() if name in (found.name, found.stored.id)]

    def _suggestion(self, candidates: Sequence[Stored], name: str) -> str:
        """List the nearest names among the candidates or, if there are none, among everything."""
        names = [stored.name for stored in candidates or self.everything()]
        nearest = difflib.get_close_matches(name, names, n=_NAMES_SUGGESTED, cutoff=0)
        if not nearest:
            return "It is empty."
        listed = ", ".join(map(repr, nearest))
        if len(candidates) > _NAMES_SUGGESTED:
            return f"It has {listed} and more."
        return f"It has {listed}."

    def _read_shelf(self, handle_class: type[T]) -> tuple[list[T], dict[T, str]]:
        """Return the studies or the samplings, and a message for each that cannot be read."""
        readable = []
        problems = {}
        for path in self.root.glob(f"{handle_class.shelf}/*/{handle_class.kind}.json"):
            stored = handle_class(path.parent)
            try:
                _ = stored.manifest
            except (GpgmError, OSError) as error:
                problems[stored] = describe(error)
            else:
                readable.append(stored)
        readable.sort(key=lambda stored: (stored.created, stored.id), reverse=True)
        return readable, problems

    def _prepare(self) -> None:
        """Make the folders, and the file with the format, that anything stored needs."""
        (self.root / Run.shelf).mkdir(parents=True, exist_ok=True)
        self._drafts.mkdir(exist_ok=True)
        if not self._format_path.exists():
            write_atomically(self._format_path, json.dumps({"format": FORMAT}).encode())

    def _remove_abandoned_drafts(self) -> None:
        for folder in self._drafts.glob("gpgm-*"):
            with suppress(OSError):
                age = time.time() - folder.stat().st_mtime
                if age > _ABANDONED_AFTER:
                    shutil.rmtree(folder)

    def _scratch_path(self) -> Path:
        return self._drafts / f"gpgm-{secrets.token_hex(8)}"


def check_name(name: str) -> str:
    """Return a name without surrounding space. Any printable text will do, if it is not long."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise GpgmError(
            f"A name should be 1 to {MAX_NAME} printable characters (got {excerpt(name)})."
        )
    return name


def _with_name(candidates: list[T], name: str) -> T | None:
    return next((stored for stored in candidates if stored.name == name), None)


def _folder_name(name: str) -> str:
    """Return a new id: the name's plain letters and digits, and then some random ones."""
    words = re.findall("[a-z0-9]+", name.lower())
    stem = "-".join(words)[:_FOLDER_STEM_LETTERS] or "run"
    return f"{stem}-{secrets.token_hex(4)}"
