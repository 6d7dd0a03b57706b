"""Short jobs on a stored run. They wait only for others of their kind, never behind a long run."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any, NamedTuple

from gpgm_core.analysis.generation import upper_bound
from gpgm_core.errors import GpgmError, describe
from gpgm_core.exports.checks import checked
from gpgm_core.exports.content import export
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.viewing.view import View
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

_UNCLAIMED = 3600  # seconds that an export is kept
_START_UP = 30  # seconds that a process may take to pick its task up


class Task(NamedTuple):
    """What to do. Equal tasks are one job, so a reloaded page finds it again."""

    kind: str
    folder: str  # of its run or study, in the workspace
    arguments: dict[str, Any]

    @classmethod
    def on(cls, subject: Stored, kind: str, **arguments: Any) -> "Task":
        return cls(kind, "/".join(subject.folder.parts[-2:]), arguments)

    @property
    def key(self) -> str:
        return "task-" + hashlib.sha256(json.dumps(self, sort_keys=True).encode()).hexdigest()[:16]


class Progress(NamedTuple):
    running: bool
    error: str | None = None
    share: float = 0


class Tasks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def start(self, task: Task) -> None:
        if not self.progress(task).running:
            self._board.set(task.key, task=task, expected_by=time.time() + _START_UP)
            launch(self._workspace, task.key)

    def progress(self, task: Task) -> Progress:
        """Say whether a task is under way, or else why it failed."""
        record = self._board.get(task.key)
        if "task" not in record:
            return Progress(False, record.get("error"))
        if (
            time.time() < record["expected_by"]
            or self._board.held(task.key)
            or self._board.get(task.key) != record
        ):
            return Progress(True, share=record.get("share", 0))
        return Progress(False, "The job was interrupted.")

    def perform(self, key: str) -> None:
        with self._board.lock(key):
            task = Task(*self._board.update(key, expected_by=0)["task"])
            try:
                kinds: dict[str, Any] = {"certify": self._certify, "export": self._export}
                kinds |= dict.fromkeys(("stability", "held-out"), self._check)
                folder = self._workspace.root / task.folder
                subject = Study(folder) if folder.parent.name == "studies" else Run(folder)
                with self._board.lock(
                    f"one-{task.kind}"
                ):  # each kind can need a core and much memory
                    kinds[task.kind](task, subject, **task.arguments)
                self._board.remove(key)
            except Exception as error:
                self._board.set(key, error=describe(error))
                raise

    def collect(self, task: Task) -> bytes | float:
        """Hand over an export's file, or start it if need be and return the share that is done."""
        running, error, share = self.progress(task)
        if error:
            raise GpgmError(error)
        if not running and (path := self._output(task)).exists():
            content = path.read_bytes()
            path.unlink()
            return content
        if not running:
            for path in self._output(task).parent.glob("*.export"):
                if time.time() - path.stat().st_mtime > _UNCLAIMED:
                    path.unlink()
            self.start(task)
        return share

    def _output(self, task: Task) -> Path:
        return self._workspace.root / "jobs" / f"{task.key}.export"

    def _certify(self, _task: Task, run: Run, generation: int, seconds: float) -> None:
        run.save_bound(generation, upper_bound(run.population(generation), run.analyser, seconds))

    def _check(self, task: Task, run: Run, generation: int) -> None:
        checked(
            run,
            task.kind,
            View(generation=generation),
            lambda share: self._board.update(task.key, share=share),
        )

    def _export(
        self, task: Task, run: Stored, what: str, extension: str, view: dict[str, Any], ticket: str
    ) -> None:
        """The ticket only tells one request from the next, as the run may have grown between them."""
        content = export(
            run,
            what,
            extension,
            View.of(**view),
            lambda share: self._board.update(task.key, share=share),
        )
        write_atomically(self._output(task), content)
