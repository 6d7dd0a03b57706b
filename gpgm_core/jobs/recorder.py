"""Storing another program's generations as it breeds them.

The background worker learns their networks.
"""

import logging
import os
import secrets
import sqlite3
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from filelock import BaseFileLock

from gpgm_core.creating.recipes import recipe_of
from gpgm_core.creating.runs import create_recorded
from gpgm_core.errors import describe
from gpgm_core.jobs.queue import Queue
from gpgm_core.settings import Alignment, Learning, keys, refuse_unknown
from gpgm_core.trees.population import Population
from gpgm_core.workspace.manifest import Recorded
from gpgm_core.workspace.population_files import UnsoundPopulationError
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace, check_name

_LOG = logging.getLogger("gpgm")


class Recorder:
    """Adds generations to a new run, which is created with the first of them.

    The recording ends on ``close``, when this object is dropped, or when its process ends in any
    way.

    Args:
        library: The name of the GP library that breeds the programs.
        values: The settings of the analysis, by name.
        settings: The settings of the breeding, if gpgm runs the loop.
    """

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
        self.recorded = 0  # how many generations are stored
        self._queue = Queue(workspace)
        self._name = check_name(name)
        source = Recorded(library=library, token=secrets.token_hex(8), settings=settings)
        self._recipe = recipe_of(source, values)
        self._next_generation = 0
        self._closed = False
        self._warned = False  # whether the user has been told that no more is being stored
        self._finalizer: Callable[[], object] | None = None

    @property
    def name(self) -> str:
        """The name that was asked for or, once the run exists, the one that it got."""
        return self._name

    @property
    def is_closed(self) -> bool:
        return self._closed

    @property
    def next_generation(self) -> int:
        return self._next_generation

    def start_at(self, generation: int) -> None:
        """Give the first generation a number other than 0."""
        self._next_generation = generation

    def add(self, population: Population, higher_is_better: bool) -> None:
        """Store the next generation.

        A full disk, a deleted run or a broken tree ends the recording, but never the user's own
        program.
        """
        if self._closed:
            self._warn_closed()
            return
        try:
            if self.run is None:
                self.run = self._start(population, higher_is_better)
            else:
                self.run.save_population(self._next_generation, population)
            self._next_generation += 1
            self.recorded += 1
            self._queue.requeue(self.run, workers=1)  # the user's program needs the other cores
        except (OSError, sqlite3.Error) as error:
            self._stop(describe(error))
        except UnsoundPopulationError:
            self._stop("One of its trees is not a whole program. Check your operators.")

    def close(self) -> None:
        self._closed = True
        if self._finalizer is not None:
            self._finalizer()

    def _start(self, first: Population, higher_is_better: bool) -> Run:
        """Create the run, and arrange for its recording to end when this object does."""
        workspace = self._queue.workspace
        run, lock = create_recorded(
            workspace, self._name, self._recipe, first, higher_is_better, self._next_generation
        )
        self._finalizer = weakref.finalize(self, _end, self._queue, run, lock, os.getpid())
        if run.name != self._name:
            _LOG.warning(
                "gpgm: a run called %r exists, so this one is called %r.", self._name, run.name
            )
            self._name = run.name
        return run

    def _stop(self, reason: str) -> None:
        _LOG.warning("gpgm: recording stopped at generation %d. %s", self._next_generation, reason)
        self._warned = True
        self.close()

    def _warn_closed(self) -> None:
        if not self._warned:
            _LOG.warning(
                "gpgm: the recording %r is closed, so it takes no more generations.", self._name
            )
        self._warned = True


def _end(queue: Queue, run: Run, lock: BaseFileLock, recording_pid: int) -> None:
    """Mark a run as no longer being recorded, and have the worker finish it on all the cores."""
    if os.getpid() != recording_pid:  # this is a copy, in a process that the user's program forked
        return
    with suppress(OSError, sqlite3.Error):
        lock.release()
        queue.requeue(run, workers=None)
