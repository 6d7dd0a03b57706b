"""Short jobs on a stored run. Each gets a process of its own at once, so none waits behind a long run."""

import hashlib
import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from gpgm_core.analysis.generation import upper_bound
from gpgm_core.errors import describe
from gpgm_core.jobs.board import Board
from gpgm_core.jobs.launch import launch
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace

_START_UP = 30  # seconds that a process may take to pick its task up


class Task(NamedTuple):
    """What to do. Equal tasks are one job, so a reloaded page finds it again."""

    kind: str
    run: str
    arguments: dict[str, Any]

    @property
    def key(self) -> str:
        return "task-" + hashlib.sha256(json.dumps(self, sort_keys=True).encode()).hexdigest()[:16]


class Progress(NamedTuple):
    running: bool
    error: str | None = None


def _certify(run: Run, generation: int, seconds: float) -> None:
    recipe = run.manifest.recipe
    bound = upper_bound(run.population(generation), run.prototype, recipe.learning, recipe.learning_seed, seconds)
    run.save_bound(generation, bound)


_KINDS: dict[str, Callable[..., None]] = {"certify": _certify}


class Tasks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._board = Board(workspace.root / "jobs")

    def start(self, task: Task) -> None:
        if not self.progress(task).running:
            self._board.set(task.key, task=task, expected_by=time.time() + _START_UP)
            launch(self._workspace, task.key)

    def progress(self, task: Task) -> Progress:
        """Say whether a task is under way, or else why it failed. Its result is in the run's files."""
        record = self._board.get(task.key)
        if "task" not in record:
            return Progress(False, record.get("error"))
        if time.time() < record["expected_by"] or self._board.held(task.key) or self._board.get(task.key) != record:
            return Progress(True)
        return Progress(False, "The job was interrupted.")

    def perform(self, key: str) -> None:
        with self._board.lock(key):
            task = Task(*self._board.update(key, expected_by=0)["task"])
            try:
                _KINDS[task.kind](Run(self._workspace.root / "runs" / task.run), **task.arguments)
                self._board.remove(key)
            except Exception as error:
                self._board.set(key, error=describe(error))
                raise
