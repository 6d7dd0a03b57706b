"""Stored runs and studies, for scripts and notebooks."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import networkx as nx
import plotly.graph_objects as go

from gpgm_core.creating.deriving import derive
from gpgm_core.errors import GpgmError
from gpgm_core.exports import content, models
from gpgm_core.figures import comparison
from gpgm_core.figures.catalogue import figure_of
from gpgm_core.figures.on_screen import drawing_area, standalone
from gpgm_core.jobs.queue import Queue
from gpgm_core.networks.network import Network
from gpgm_core.settings import Alignment, Focus, Learning, Pooling, keys, refuse_unknown
from gpgm_core.viewing import selection
from gpgm_core.viewing.view import View
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

PathLike = str | os.PathLike[str]
T = TypeVar("T", Run, Study)


def list_runs(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's runs, newest first. The default workspace is the command line's."""
    return [run.name for run in Workspace(workspace).runs()]


def open_run(name: str, workspace: PathLike | None = None) -> "StoredRun":
    """Open a run for reading. It may still be being computed."""
    return StoredRun(Workspace(workspace).run(name))


def open_study(name: str, workspace: PathLike | None = None) -> "StoredStudy":
    """Open a study for reading. Its figures show the runs that are finished."""
    return StoredStudy(Workspace(workspace).study(name))


class _Stored(Generic[T]):
    """What a run and a study have in common."""

    def __init__(self, handle: T) -> None:
        self._handle: T = handle

    @property
    def name(self) -> str:
        return self._handle.name

    def wait(self) -> Self:
        """Have the background worker finish it, and return it once that is done."""
        job = self._handle.now()
        queue, title = Queue(Workspace.of(job)), f"{type(job).__name__} {job.name!r}"
        if job.is_recording():
            raise GpgmError(f"{title} is still being recorded. Close the recording first.")
        queue.submit(job)
        while (status := queue.status(job)).active:
            queue.revive_worker()
            time.sleep(0.1)
        if status.state != "finished":
            raise GpgmError(f"{title} is {status.state}. {status.error or ''}".strip())
        return self

    def analyse(self, name: str | None = None, **settings: Any) -> Self:
        """Return a new, finished one with the same programs and other settings, as ``gpgm analyse`` does."""
        refuse_unknown(settings, [*keys(Alignment, Focus, Pooling, Learning), "seed", "better"])
        derived: Any = derive(Workspace.of(self._handle), name, [self._handle.now()], settings)
        return type(self)(derived).wait()

    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``."""
        content.require(self._handle, what, "csv")
        return content.numbers(self._handle.now(), what, View.of(**view))

    def figure(self, what: str = "network", **view: Any) -> go.Figure:
        """Return an interactive figure: a network, a comparison's rival or difference, or any curve."""
        subject, chosen = self._handle.now(), View.of(**view)
        width, height = chosen.width or 1100, chosen.height or 520
        figure = figure_of(subject, what, chosen, drawing_area((width, height)))
        if isinstance(subject, Run) and what != "rival":
            figure = comparison.named(subject, figure)
        if chosen.title is not None:
            figure = replace(figure, title=chosen.title)
        return go.Figure(standalone(figure)).update_layout(width=width, height=height)

    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file, in the format that its extension names."""
        extension = Path(path).suffix.lower().lstrip(".")
        write_atomically(
            Path(path).expanduser(),
            content.export(self._handle.now(), what, extension, View.of(**view)),
        )


class StoredRun(_Stored[Run]):
    """A run's networks, tables and figures. Get one from ``open_run``.

    Positions are numbered from 1, and a generation of None means the last. ``what`` and the keywords in ``view``
    are those of ``gpgm export``, such as ``hide=["unclassified"]``.
    """

    @property
    def _run(self) -> Run:
        return self._handle.now()

    def __repr__(self) -> str:
        return f"<StoredRun {self.name!r}, {len(self.generations)} generations>"

    @property
    def generations(self) -> list[int]:
        """The generations that are finished."""
        return self._run.finished()

    @property
    def states(self) -> dict[int, list[str]]:
        """Each position's declared states."""
        return {number: list(labels) for number, labels in enumerate(self._run.prototype.labels, 1)}

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of its breeding and analysis, by name, and its ``source`` in words."""
        recipe, better = (
            self._run.manifest.recipe,
            "higher" if self._run.outline.higher_is_better else "lower",
        )
        others = {
            "bands": getattr(recipe.source, "bands", 0),
            "better": better,
            "seed": recipe.learning_seed,
        }
        return recipe.values() | others | {"source": recipe.source.describe()}

    def network(self, generation: int | None = None) -> Network:
        result = self._run.result(generation)
        edges = [(edge.source + 1, edge.target + 1) for edge in result.edges]
        compelled = [edge.compelled for edge in result.edges]
        return Network(
            result.score, edges, compelled, result.screened, self._run.bound(result.generation)
        )

    def graph(self, generation: int | None = None) -> nx.DiGraph:
        """Return a network for NetworkX. Edges have the columns of the ``edges`` export."""
        return models.graph(self._run, self._run.result(generation))

    def aligned(self, generation: int | None = None) -> dict[int, list[str]]:
        """Return what a network was learned from: each position's label for every individual."""
        sample = selection.aligned(self._run, self._run.result(generation).generation)
        columns = zip(
            self.states.items(), sample.rows[sample.population.members].T.tolist(), strict=True
        )
        return {number: [labels[state] for state in column] for (number, labels), column in columns}


class StoredStudy(_Stored[Study]):
    """A study's runs, tables and figures. Get one from ``open_study``. Its methods are like a ``StoredRun``'s."""

    def __repr__(self) -> str:
        return f"<StoredStudy {self.name!r}, {self._handle.manifest.describe()}>"

    def figure(self, what: str = "edge-quantity", **view: Any) -> go.Figure:
        """Return an interactive figure: a curve by treatment, or a consensus network."""
        return super().figure(what, **view)

    @property
    def runs(self) -> dict[str, list[StoredRun]]:
        """Each treatment's runs so far."""
        slots = self._handle.now().slots()
        return {
            label: [StoredRun(run) for each, _, run in slots if run and each == label]
            for label, *_ in slots
        }
