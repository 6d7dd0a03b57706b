"""The workspace: a folder of runs."""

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
from gpgm_core.workspace.manifest import FORMAT, Manifest
from gpgm_core.workspace.run import Run, check_format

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
    def of(cls, run: Run) -> "Workspace":
        return cls(run.folder.parents[1])

    def scan(self) -> tuple[list[Run], list[str]]:
        """Return the runs, newest first, and a message for each one that cannot be read."""
        dated, problems = [], []
        for path in self.root.glob("runs/*/run.json"):
            run = Run(path.parent)
            try:
                dated.append((run.manifest.created, run.id, run.outline, run))
            except (GpgmError, OSError) as error:
                problems.append(describe(error))
        return [run for *_, run in sorted(dated, reverse=True)], problems

    def runs(self) -> list[Run]:
        return self.scan()[0]

    def find(self, name: str) -> Run | None:
        return next((run for run in self.runs() if run.name == name), None)

    def run(self, name: str) -> Run:
        """Return the run with this name, or raise an error that lists the nearest names."""
        if run := self.find(name):
            return run
        runs, problems = self.scan()
        nearest = difflib.get_close_matches(name, [run.name for run in runs], n=5, cutoff=0)
        hint = f"It has {', '.join(map(repr, nearest))}." if nearest else "It has no runs."
        raise GpgmError(" ".join([f"There is no run called {excerpt(name)} in {self.root}.", hint, *problems[:1]]))

    @contextmanager
    def draft(self) -> Iterator[Run]:
        """Yield a folder to fill, out of sight. It is removed unless ``publish`` is called on it."""
        for folder in ("runs", "drafts"):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        if not (self.root / "workspace.json").exists():
            write_atomically(self.root / "workspace.json", json.dumps({"format": FORMAT}).encode())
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
        slug = "-".join(re.findall("[a-z0-9]+", manifest.name.lower()))[:40] or "run"
        with FileLock(self.root / "drafts" / "names.lock"):
            folder = self.root / "runs" / f"{slug}-{secrets.token_hex(4)}"
            return self.find(manifest.name) or Run(draft.folder.rename(folder))

    def delete(self, run: Run) -> None:
        """Remove a run, all at once as far as any reader can tell."""
        (self.root / "drafts").mkdir(exist_ok=True)
        shutil.rmtree(run.folder.rename(self._scratch()), ignore_errors=True)

    def _scratch(self) -> Path:
        return self.root / "drafts" / f"gpgm-{secrets.token_hex(8)}"


def check_name(name: str) -> str:
    """Return a run's name without surrounding space. Any printable text will do."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise GpgmError(f"A name should be 1 to {MAX_NAME} printable characters (got {excerpt(name)}).")
    return name
