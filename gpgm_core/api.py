"""Stored runs, studies and samplings, for scripts and notebooks."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import networkx as nx
import plotly.graph_objects as go

from gpgm_core.creating.deriving import derive
from gpgm_core.errors import GpgmError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import INTERACTIVE
from gpgm_core.exports import content, models
from gpgm_core.exports.predictions import READING_KEYS, predictions
from gpgm_core.exports.used_options import warn_of_unused_options
from gpgm_core.figures import comparison
from gpgm_core.figures.best_tree import LARGEST_AREA, grown_area
from gpgm_core.figures.marks import Size
from gpgm_core.figures.on_screen import drawing_area, standalone
from gpgm_core.jobs.queue import Queue
from gpgm_core.measures import bounds
from gpgm_core.networks.network import Network
from gpgm_core.program import Program
from gpgm_core.settings import (
    Alignment,
    Focus,
    Learning,
    Pooling,
    Predicting,
    Windows,
    keys,
    refuse_unknown,
    warn_in_python,
)
from gpgm_core.viewing import generations, programs
from gpgm_core.viewing.view import View
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.manifest import Derived
from gpgm_core.workspace.measuring import known_record
from gpgm_core.workspace.run import Run
from gpgm_core.workspace.sampling import Sampling
from gpgm_core.workspace.store import Workspace
from gpgm_core.workspace.study import Study

PathLike = str | os.PathLike[str]
T = TypeVar("T", Run, Study, Sampling)
ProgramsT = TypeVar("ProgramsT", Run, Study)

_FIGURE_WIDTH = 1100
_FIGURE_HEIGHT = 520
_SECONDS_BETWEEN_LOOKS = 0.1  # at a job's status, while waiting for it
_ANALYSIS_SETTINGS = [*keys(Alignment, Focus, Pooling, Learning), "seed", "better"]


def list_runs(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's runs, newest first.

    The default workspace is the command line's.
    """
    return [run.name for run in Workspace(workspace).runs()]


def open_run(name: str, workspace: PathLike | None = None) -> "StoredRun":
    """Open a run for reading. It may still be being computed."""
    return StoredRun(Workspace(workspace).run(name))


def open_study(name: str, workspace: PathLike | None = None) -> "StoredStudy":
    """Open a study for reading. Its figures show the runs that are finished."""
    return StoredStudy(Workspace(workspace).study(name))


def list_samplings(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's samplings, newest first."""
    return [sampling.name for sampling in Workspace(workspace).samplings()]


def open_sampling(name: str, workspace: PathLike | None = None) -> "StoredSampling":
    """Open a sampling for reading. It has results once it is finished."""
    return StoredSampling(Workspace(workspace).sampling(name))


class _Stored(Generic[T]):
    """What a run, a study and a sampling have in common."""

    def __init__(self, handle: T) -> None:
        self._handle: T = handle

    @property
    def name(self) -> str:
        return self._handle.name

    def wait(self) -> Self:
        """Have the background worker finish it, and return it once that is done."""
        job = self._handle.now()
        queue = Queue(Workspace.of(job))
        title = job.title
        if job.is_recording():
            raise GpgmError(f"{title} is still being recorded. Close the recording first.")

        queue.submit(job)
        while (status := queue.status(job)).active:
            queue.revive_worker()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not status.finished:
            cause = status.error or ""
            raise GpgmError(f"{title} is {status.state}. {cause}".strip())
        return self

    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``."""
        subject = self._handle.now()
        chosen = View.of(**view)
        numbers = content.numbers(subject, what, chosen)
        warn_of_unused_options(subject, what, "csv", chosen, warn_in_python)
        return numbers

    def figure(self, what: str = "network", **view: Any) -> go.Figure:
        """Return an interactive figure: a network, a comparison's rival or difference, a curve."""
        subject = self._handle.now()
        chosen = View.of(**view)
        width, height = self._figure_size(what, chosen)
        figure = figure_of(subject, what, chosen, drawing_area((width, height)))
        warn_of_unused_options(subject, what, INTERACTIVE, chosen, warn_in_python)
        if isinstance(subject, Run) and what != "rival":
            figure = comparison.named(subject, figure)
        if chosen.title is not None:
            figure = replace(figure, title=chosen.title)
        interactive = go.Figure(standalone(figure))
        return interactive.update_layout(width=width, height=height)

    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file, in the format that its extension names."""
        extension = Path(path).suffix.lower().lstrip(".")
        target = Path(path).expanduser()
        subject = self._handle.now()
        chosen = View.of(**view)
        exported = content.export(subject, what, extension, chosen)
        warn_of_unused_options(subject, what, extension, chosen, warn_in_python)
        write_atomically(target, exported)

    def _figure_size(self, _what: str, view: View) -> Size:
        return view.width or _FIGURE_WIDTH, view.height or _FIGURE_HEIGHT


class _StoredPrograms(_Stored[ProgramsT]):
    """What a run and a study have, and a sampling lacks."""

    def analyse(self, name: str | None = None, **settings: Any) -> Self:
        """Analyse the same programs with other settings, as ``gpgm analyse`` does.

        Return the new run or study once it is finished.
        """
        refuse_unknown(settings, _ANALYSIS_SETTINGS)
        workspace = Workspace.of(self._handle)
        derived: Any = derive(workspace, name, [self._handle.now()], settings)
        return type(self)(derived).wait()


class StoredRun(_StoredPrograms[Run]):
    """A run's networks, tables and figures. Get one from ``open_run``.

    Positions are numbered from 1, and a generation of None means the last. ``what`` and the
    keywords in ``view`` are those of ``gpgm export``, such as ``hide=["unclassified"]``.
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
        labels_by_position = enumerate(self._run.prototype.labels, start=1)
        return {position: list(labels) for position, labels in labels_by_position}

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of its breeding and analysis, by name, and its ``source`` in words."""
        run = self._run
        recipe = run.manifest.recipe
        source = recipe.source
        settings = recipe.values()
        settings["bands"] = source.bands if isinstance(source, Derived) else 0
        settings["better"] = run.outline.better
        settings["seed"] = recipe.learning_seed
        settings["source"] = source.describe()
        return settings

    def network(self, generation: int | None = None) -> Network:
        """Return a generation's network, with any bound on its score that has been proved."""
        run = self._run
        result = run.result(generation)
        certified = known_record(run, bounds.MEASURE, result.generation)
        return Network(
            score=result.score,
            edges=[(edge.source + 1, edge.target + 1) for edge in result.edges],
            compelled=[edge.compelled for edge in result.edges],
            screened=result.screened,
            bound=certified.bound if certified else None,
        )

    def graph(self, generation: int | None = None) -> nx.DiGraph:
        """Return a network for NetworkX. Each edge has its type, strength and other facts."""
        run = self._run
        return models.graph(run, run.result(generation))

    def aligned(self, generation: int | None = None) -> dict[int, list[str]]:
        """Return what a network was learned from: each position's label for every individual."""
        run = self._run
        aligned = generations.aligned(run, run.result(generation).generation)
        individual_rows = aligned.rows[aligned.population.members]
        table = {}
        for index, labels in enumerate(run.prototype.labels):
            states = individual_rows[:, index].tolist()
            table[index + 1] = [labels[state] for state in states]
        return table

    def program(self, generation: int | None = None, number: int | None = None) -> Program:
        """Return a program by its number in the table ``programs``.

        By default it is the generation's fittest or, without fitness, its first.
        """
        return Program(*programs.entry_of(self._run, generation, number))

    def best_program(self) -> Program:
        """Return the best program so far, from the earliest generation that reached its fitness."""
        return Program(*programs.require_best(self._run))


class StoredStudy(_StoredPrograms[Study]):
    """A study's runs, tables and figures. Get one from ``open_study``.

    Its methods are like those of a ``StoredRun``.
    """

    def __repr__(self) -> str:
        return f"<StoredStudy {self.name!r}, {self._handle.manifest.describe()}>"

    def figure(self, what: str = "edge-quantity", **view: Any) -> go.Figure:
        """Return an interactive figure: a curve by treatment, or a consensus network."""
        return super().figure(what, **view)

    @property
    def runs(self) -> dict[str, list[StoredRun]]:
        """Each treatment's runs so far."""
        runs_by_treatment: dict[str, list[StoredRun]] = {}
        for slot in self._handle.now().slots():
            runs = runs_by_treatment.setdefault(slot.treatment, [])
            if slot.run:
                runs.append(StoredRun(slot.run))
        return runs_by_treatment


class StoredSampling(_Stored[Sampling]):
    """A sampling's predictions, tables and figures. Get one from ``open_sampling``."""

    def __repr__(self) -> str:
        return f"<StoredSampling {self.name!r}, {self._handle.describe()}>"

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of its prior and chains, by name, and its ``source`` in words."""
        recipe = self._handle.manifest.recipe
        settings = recipe.prior.model_dump() | recipe.chains.model_dump()
        if recipe.problem:
            settings |= recipe.problem.model_dump(exclude={"problem"} if recipe.data else None)
        settings["target"] = recipe.data.target if recipe.data else None
        settings["target_kind"] = "number" if recipe.numeric_target or recipe.problem else "class"
        settings["source"] = self._handle.describe()
        return settings

    def table(self, what: str = "diagnostics", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``."""
        return super().table(what, **view)

    def figure(self, what: str = "best-tree", **view: Any) -> go.Figure:
        """Return an interactive figure: the best tree, or a curve of the chains."""
        return super().figure(what, **view)

    def analyse(self, name: str | None = None, **settings: Any) -> StoredRun:
        """Return a finished run whose generations are the ``windows`` of one ``chain``."""
        refuse_unknown(settings, [*_ANALYSIS_SETTINGS, *keys(Windows)])
        run: Any = derive(Workspace.of(self._handle), name, [self._handle], settings)
        return StoredRun(run).wait()

    def predict(
        self, table: PathLike | Mapping[str, Sequence[Any]], **settings: Any
    ) -> dict[str, list[Any]]:
        """Return what ``gpgm predict`` writes, by column.

        ``table`` is a file, a DataFrame, or columns by name. The settings are the command's, such
        as ``level=0.95`` and ``keep="id"``.
        """
        refuse_unknown(settings, [*keys(Predicting), *READING_KEYS])
        for warning in self._handle.summary().warnings:
            warn_in_python(warning)
        rows = Path(table).expanduser() if isinstance(table, str | os.PathLike) else table
        return predictions(self._handle, rows, settings, warn_in_python)

    def _figure_size(self, what: str, view: View) -> Size:
        """Let a side of the best tree that the view does not give grow with the tree."""
        width, height = super()._figure_size(what, view)
        if what != "best-tree":
            return width, height
        least_width, least_height = drawing_area((width, height))
        most_width = least_width if view.width else LARGEST_AREA[0]
        most_height = least_height if view.height else LARGEST_AREA[1]
        summary = self._handle.summary()
        needed = grown_area(summary, (least_width, least_height), (most_width, most_height))
        return width + needed[0] - least_width, height + needed[1] - least_height
