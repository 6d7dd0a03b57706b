"""Stored runs and studies, for scripts and notebooks."""

import os
import time
from pathlib import Path
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from gpgm_core.errors import GpgmError
from gpgm_core.exports import content, models
from gpgm_core.figures import comparison, selection
from gpgm_core.figures import study as study_figures
from gpgm_core.figures.catalogue import figure_of
from gpgm_core.figures.on_screen import drawing_area, standalone
from gpgm_core.figures.view import View
from gpgm_core.jobs.deriving import derive
from gpgm_core.jobs.queue import Queue
from gpgm_core.networks.network import Network
from gpgm_core.settings import Alignment, Focus, Learning, Pooling, refuse_unknown
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

PathLike = str | os.PathLike[str]


def list_runs(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's runs, newest first. The default workspace is the command line's."""
    return [run.name for run in Workspace(workspace).runs()]


def open_run(name: str, workspace: PathLike | None = None) -> "StoredRun":
    """Open a run for reading. It may still be being computed."""
    return StoredRun(Workspace(workspace).run(name))


def open_study(name: str, workspace: PathLike | None = None) -> "StoredStudy":
    """Open a study for reading. Its figures show the runs that are finished."""
    return StoredStudy(Workspace(workspace).study(name))


class StoredRun:
    """A run's networks, tables and figures. Get one from ``open_run``.

    Positions are numbered from 1, and a generation of None means the last. ``what`` and the keywords in ``view``
    are those of ``gpgm export``, such as ``hide=["unclassified"]``.
    """

    def __init__(self, run: Run) -> None:
        self._handle = run

    @property
    def _run(self) -> Run:
        return self._handle.now()

    def __repr__(self) -> str:
        return f"<StoredRun {self.name!r}, {len(self.generations)} generations>"

    @property
    def name(self) -> str:
        return self._run.name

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
        """Every setting that decided its results, by name, and its ``source`` in words."""
        recipe = self._run.manifest.recipe
        return recipe.values() | {"seed": recipe.learning_seed, "source": recipe.source.describe()}

    def wait(self) -> "StoredRun":
        """Have the background worker finish the run, and return it once that is done."""
        _wait(self._run)
        return self

    def analyse(self, name: str | None = None, **settings: Any) -> "StoredRun":
        """Return a new, finished run with the same programs and other settings, as ``gpgm analyse`` does."""
        return StoredRun(_analyse(self._run, name, settings))

    def network(self, generation: int | None = None) -> Network:
        result = self._run.result(generation)
        edges = [(edge.source + 1, edge.target + 1) for edge in result.edges]
        compelled = [edge.compelled for edge in result.edges]
        return Network(result.score, edges, compelled, result.screened, self._run.bound(result.generation))

    def graph(self, generation: int | None = None) -> nx.DiGraph:
        """Return a network for NetworkX. Edges have the columns of the ``edges`` export."""
        return models.graph(self._run, self._run.result(generation))

    def aligned(self, generation: int | None = None) -> dict[int, list[str]]:
        """Return what a network was learned from: each position's label for every individual."""
        sample = selection.sample(self._run, self._run.result(generation).generation)
        columns = zip(self.states.items(), sample.rows[sample.population.members].T.tolist(), strict=True)
        return {number: [labels[state] for state in column] for (number, labels), column in columns}

    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``."""
        content.require(self._run, what, "csv")
        return content.numbers(self._run, what, View.of(**view))

    def figure(self, what: str = "network", **view: Any) -> go.Figure:
        """Return an interactive figure: a network, a comparison's rival or difference, or any curve."""
        chosen = View.of(**view)
        width, height = chosen.width or 1100, chosen.height or 520
        figure = figure_of(self._run, what, chosen, drawing_area((width, height)))
        titled = figure if what == "rival" else comparison.named(self._run, figure)
        return go.Figure(standalone(titled)).update_layout(width=width, height=height)

    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file, in the format that its extension names."""
        _export(self._run, what, Path(path), view)


class StoredStudy:
    """A study's runs, tables and figures. Get one from ``open_study``. Its methods are like a ``StoredRun``'s."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def __repr__(self) -> str:
        return f"<StoredStudy {self.name!r}, {self._study.design.describe()}>"

    @property
    def name(self) -> str:
        return self._study.name

    @property
    def runs(self) -> dict[str, list[StoredRun]]:
        """Each treatment's runs so far."""
        slots = self._study.now().slots()
        return {label: [StoredRun(run) for each, _, run in slots if run and each == label] for label, *_ in slots}

    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        content.require(self._study, what, "csv")
        return content.numbers(self._study.now(), what, View.of(**view))

    def figure(self, what: str = "edge-quantity", **view: Any) -> go.Figure:
        chosen = View.of(**view)
        width, height = chosen.width or 1100, chosen.height or 520
        figure = study_figures.figure_of(self._study.now(), what, chosen, drawing_area((width, height)))
        return go.Figure(standalone(figure)).update_layout(width=width, height=height)

    def export(self, what: str, path: PathLike, **view: Any) -> None:
        _export(self._study.now(), what, Path(path), view)

    def analyse(self, name: str | None = None, **settings: Any) -> "StoredStudy":
        return StoredStudy(_analyse(self._study.now(), name, settings))


def _analyse(subject: Run | Study, name: str | None, settings: dict[str, Any]) -> Any:
    refuse_unknown(
        settings,
        [*(key for group in (Alignment, Focus, Pooling, Learning) for key in group.model_fields), "seed", "better"],
    )
    _wait(derived := derive(Workspace.of(subject), name, [subject], settings))
    return derived


def _wait(job: Run | Study) -> None:
    queue, title = Queue(Workspace.of(job)), f"{type(job).__name__} {job.name!r}"
    if job.is_recording():
        raise GpgmError(f"{title} is still being recorded. Close the recording first.")
    queue.submit(job)
    while (status := queue.status(job)).active:
        time.sleep(0.1)
    if status.state != "finished":
        raise GpgmError(f"{title} is {status.state}. {status.error or ''}".strip())


def _export(subject: Run | Study, what: str, path: Path, view: dict[str, Any]) -> None:
    write_atomically(path, content.export(subject, what, path.suffix.lower().lstrip("."), View.of(**view)))
