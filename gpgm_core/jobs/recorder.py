"""Storing another program's generations as it breeds them. The background worker learns their networks."""

import logging
import os
import secrets
import sqlite3
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from filelock import BaseFileLock

from gpgm_core.creating.runs import create_recorded, recipe_of
from gpgm_core.errors import describe
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import Alignment, Learning, keys, refuse_unknown
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Recorded
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace, check_name

_LOG = logging.getLogger("gpgm")


class Recorder:
    """The recording ends on ``close``, when this object is dropped, or when its process ends in any way."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        library: str,
        values: dict[str, Any],
        settings: dict[str, Any] | None = None,
    ) -> None:
        refuse_unknown(values, [*keys(Alignment, Learning), "seed"])
        self.run: Run | None = None
        self._queue, self._name = Queue(workspace), check_name(name)
        self._recipe = recipe_of(
            Recorded(library=library, token=secrets.token_hex(8), settings=settings), values
        )
        self._count, self._closed, self._warned = 0, False, False
        self._end: Callable[[], object] = lambda: None

    def add(self, population: Population, higher_is_better: bool) -> None:
        """Store the next generation. A full disk or a deleted run ends the recording, but never the user's run."""
        if self._closed:
            if not self._warned:
                _LOG.warning(
                    "gpgm: the recording %r is closed, so it takes no more generations.", self._name
                )
            self._warned = True
            return
        try:
            if self.run is None:
                self.run, lock = create_recorded(
                    self._queue.workspace, self._name, self._recipe, population, higher_is_better
                )
                self._end = weakref.finalize(self, _end, self._queue, self.run, lock, os.getpid())
                if self.run.name != self._name:
                    _LOG.warning(
                        "gpgm: a run called %r exists, so this one is called %r.",
                        self._name,
                        self.run.name,
                    )
            else:
                self.run.save_population(self._count, population)
            self._count += 1
            self._queue.requeue(self.run, workers=1)
        except (OSError, sqlite3.Error) as error:
            _LOG.warning(
                "gpgm: recording stopped at generation %d. %s", self._count, describe(error)
            )
            self._warned = True
            self.close()

    def close(self) -> None:
        self._closed = True
        self._end()


def _end(queue: Queue, run: Run, lock: BaseFileLock, owner: int) -> None:
    if os.getpid() == owner:  # not a copy in a process that the user's program forked
        with suppress(OSError, sqlite3.Error):
            lock.release()
            queue.requeue(run, workers=None)
