"""Short jobs: a measure that a user asks for, or a slow export.

A task waits only for others of its kind, never behind a long run.
"""

import hashlib
import json
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gpgm_core.analysis.measure import Measure
from gpgm_core.cautions import caution, collecting_cautions
from gpgm_core.errors import GpgmError, describe
from gpgm_core.exports.content import export
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.measures import MEASURES
from gpgm_core.viewing.view import View
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.measuring import record_of
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Stored, Workspace
from gpgm_core.workspace.study import Study

_EXPORT = "export"
_UNCLAIMED = 3600  # seconds for which an export that nobody collects is kept
_START_UP = 30  # seconds that a process may take to pick its task up


@dataclass(frozen=True)
class Task:
    """What to do. Equal tasks are one job, so a reloaded page finds its job again."""

    kind: str  # "export", or the name of a measure
    shelf: str
    subject_id: str
    arguments: dict[str, Any]

    @classmethod
    def measuring(cls, run: Run, measure: Measure[Any], generation: int) -> "Task":
        return cls(measure.name, run.shelf, run.id, {"generation": generation})

    @classmethod
    def exporting(
        cls, subject: Stored, what: str, extension: str, view: View, ticket: str | None
    ) -> "Task":
        """The ticket tells one request from the next, as the run may have grown between them."""
        arguments = {
            "what": what,
            "extension": extension,
            "view": view.model_dump(exclude_defaults=True),
            "ticket": ticket,
            "snapshot": subject.snapshot if isinstance(subject, Study) else None,
        }
        return cls(_EXPORT, subject.shelf, subject.id, arguments)

    @property
    def key(self) -> str:
        spelled = json.dumps(asdict(self), sort_keys=True)
        return "task-" + hashlib.sha256(spelled.encode()).hexdigest()[:16]


class Progress(NamedTuple):
    running: bool
    error: str | None = None
    share: float = 0


class Tasks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def start(self, task: Task) -> None:
        """Have a task performed in the background, unless it is under way.

        In a read-only workspace nothing can be handed over through files, so a thread does it.
        """
        if self.progress(task).running:
            return
        self._board.set(task.key, task=asdict(task), expected_by=time.time() + _START_UP)
        if self._board.is_shared:
            launch(self._workspace, task.key)
        else:
            threading.Thread(target=self.perform_quietly, args=[task.key], daemon=True).start()

    def progress(self, task: Task) -> Progress:
        """Say whether a task is under way, or else why it failed."""
        record = self._board.get(task.key)
        if "task" not in record:
            return Progress(running=False, error=record.get("error"))
        is_starting = time.time() < record["expected_by"]
        if is_starting or self._board.held(task.key) or self._board.get(task.key) != record:
            return Progress(running=True, share=record.get("share", 0))
        return Progress(running=False, error="The job was interrupted.")

    def perform(self, key: str) -> None:
        """Perform the task that the board holds under this key. A failure is recorded there."""
        with self._board.lock(key):
            record = self._board.update(key, expected_by=0)
            task = Task(**record["task"])
            try:
                with self._board.lock(f"one-{task.kind}"):  # each can need a core and much memory
                    self._do(task)
                self._board.remove(key)
            except Exception as error:
                self._board.set(key, error=describe(error))
                raise

    def collect(self, task: Task) -> bytes | float:
        """Hand over an export's file, or start it if need be and return the share that is done.

        The export's cautions are given again as the file is handed over.
        """
        progress = self.progress(task)
        if progress.error:
            raise GpgmError(progress.error)
        if progress.running:
            return progress.share

        path = self._output(task)
        if path.exists():
            cautions, _, content = path.read_bytes().partition(b"\n")
            path.unlink()
            for message in json.loads(cautions):
                caution(message)
            return content
        self._drop_unclaimed()
        self.start(task)
        return progress.share

    def perform_quietly(self, key: str) -> None:
        """Perform a task, and leave it to the page to show an expected failure."""
        with suppress(GpgmError, OSError):
            self.perform(key)

    def _do(self, task: Task) -> None:
        def report(share: float) -> None:
            self._board.update(task.key, share=share)

        folder = self._workspace.root / task.shelf / task.subject_id
        arguments = task.arguments
        if task.kind == _EXPORT:
            snapshot = arguments.get("snapshot")
            subject = Study(folder, snapshot) if task.shelf == Study.shelf else Run(folder)
            view = View.of(**arguments["view"])
            with collecting_cautions() as cautions:
                content = export(subject, arguments["what"], arguments["extension"], view, report)
            first_line = json.dumps(cautions).encode() + b"\n"
            write_atomically(self._output(task), first_line + content)
        else:
            record_of(Run(folder), MEASURES[task.kind], arguments["generation"], report=report)

    def _output(self, task: Task) -> Path:
        return self._board.folder / f"{task.key}.export"

    def _drop_unclaimed(self) -> None:
        for path in self._board.folder.glob("*.export"):
            if time.time() - path.stat().st_mtime > _UNCLAIMED:
                path.unlink()
