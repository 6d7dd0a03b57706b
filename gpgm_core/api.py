"""Stored runs, studies and samplings, for scripts and notebooks."""

import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import networkx as nx
import plotly.graph_objects as go

from gpgm_core.cards import card
from gpgm_core.creating.deriving import derive
from gpgm_core.errors import GpgmError, WaitTimeoutError
from gpgm_core.exhibits.catalogue import figure_of
from gpgm_core.exhibits.exhibit import INTERACTIVE
from gpgm_core.exports import content, models
from gpgm_core.exports.predictions import READING_KEYS, predictions
from gpgm_core.exports.used_options import warn_of_unused_options
from gpgm_core.figures import comparison
from gpgm_core.figures.adjusting import adjusted
from gpgm_core.figures.best_tree import LARGEST_AREA, grown_area
from gpgm_core.figures.marks import Size
from gpgm_core.figures.on_screen import drawing_area, standalone
from gpgm_core.jobs.queue import Queue
from gpgm_core.keywords import keywords_of, takes
from gpgm_core.measures import bounds
from gpgm_core.networks.network import Network
from gpgm_core.notebooks import options
from gpgm_core.notebooks.summaries import summary_of
from gpgm_core.program import Program
from gpgm_core.settings import (
    Predicting,
    TableReading,
    Windows,
    keys,
    refuse_unknown,
    warn_in_python,
)
from gpgm_core.viewing import generations, programs
from gpgm_core.viewing.from_the_end import generation_of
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
_ANALYSIS_KEYWORDS = options.reanalysis_keywords()
_ANALYSIS_SETTINGS = [keyword.name for keyword in _ANALYSIS_KEYWORDS]
_PREDICTION_KEYWORDS = [*keywords_of(Predicting), *keywords_of(TableReading, only=READING_KEYS)]


def list_runs(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's runs, newest first.

    The default workspace is the command line's.
    """
    return [run.name for run in Workspace(workspace).runs()]


def open_run(name: str, workspace: PathLike | None = None) -> "StoredRun":
    """Open a run for reading. It may still be being computed.

    Example:
        run = open_run(list_runs()[0])
    """
    return StoredRun(Workspace(workspace).run(_as_name(name)))


def list_studies(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's studies, newest first."""
    return [study.name for study in Workspace(workspace).studies()]


def open_study(name: str, workspace: PathLike | None = None) -> "StoredStudy":
    """Open a study for reading. Its figures show the runs that are finished."""
    return StoredStudy(Workspace(workspace).study(_as_name(name)))


def list_samplings(workspace: PathLike | None = None) -> list[str]:
    """Return the names of a workspace's samplings, newest first."""
    return [sampling.name for sampling in Workspace(workspace).samplings()]


def open_sampling(name: str, workspace: PathLike | None = None) -> "StoredSampling":
    """Open a sampling for reading. It has results once it is finished."""
    return StoredSampling(Workspace(workspace).sampling(_as_name(name)))


def _as_name(name: Any) -> str:
    if not isinstance(name, str):
        raise GpgmError(f"The name should be a string (got {name!r}).")
    return name


def seconds_to_wait(timeout: Any) -> float:
    """Check a user's timeout, of which None means no limit."""
    if timeout is None:
        return math.inf
    if not isinstance(timeout, Real) or not float(timeout) >= 0:
        raise GpgmError(f"The timeout should be a number of seconds, 0 or more (got {timeout!r}).")
    return float(timeout)


class _Stored(Generic[T]):
    """What a run, a study and a sampling have in common."""

    def __init__(self, handle: T) -> None:
        self._handle: T = handle

    def __repr__(self) -> str:
        summary = summary_of(self._handle)
        return f"<{type(self).__name__} {summary.name!r}, {summary.brief}>"

    def _repr_html_(self) -> str:
        summary = summary_of(self._handle)
        return card(f"{self._handle.kind.capitalize()} {summary.name}", summary.facts)

    @property
    def name(self) -> str:
        return self._handle.name

    def wait(self, timeout: float | None = None) -> Self:
        """Have the background worker finish it, and return it once that is done.

        Args:
            timeout: The most seconds to wait. By default there is no limit.

        Raises:
            WaitTimeoutError: If the time runs out. The work goes on in the background.
            GpgmError: If the work fails or is cancelled.

        Example:
            run.wait(timeout=60)
        """
        seconds = seconds_to_wait(timeout)
        deadline = time.monotonic() + seconds
        job = self._now()
        queue = Queue(Workspace.of(job))
        title = job.title
        if job.is_recording():
            raise GpgmError(f"{title} is still being recorded. Close the recording first.")

        queue.submit(job)
        while (status := queue.status(self._now())).active:
            queue.revive_worker()
            if time.monotonic() >= deadline:
                raise WaitTimeoutError(
                    f"{title} is not finished after {seconds:g} s: it has {status.done:,} of "
                    f"{status.total:,} {status.unit}. The work goes on in the background, and "
                    f"open_{job.kind}({job.name!r}).wait() waits for it again."
                )
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if not status.finished:
            cause = status.error or ""
            raise GpgmError(f"{title} is {status.state}. {cause}".strip())
        return self

    def _now(self) -> T:
        """Return a handle that sees what is stored at this moment."""
        if not self._handle.manifest_path.exists():
            name = summary_of(self._handle).name
            raise GpgmError(f"The {self._handle.kind} {name!r} has been deleted.")
        return self._handle.now()

    def _view(self, keywords: Mapping[str, Any]) -> tuple[T, View]:
        """Return what is stored at this moment, and the view of it that a user's keywords give."""
        subject = self._now()
        values = dict(keywords)
        for key, other in keywords.items():
            if isinstance(other, _Stored):  # as in control=drift_run
                if other._handle.root != subject.root:
                    raise GpgmError(f"{other._handle.title} is in another workspace.")
                values[key] = other.name
        return subject, options.view_of(subject, values)

    def _table(self, what: str, keywords: Mapping[str, Any]) -> dict[str, list[Any]]:
        subject, chosen = self._view(keywords)
        numbers = content.numbers(subject, what, chosen)
        warn_of_unused_options(subject, what, "csv", chosen, warn_in_python)
        return numbers

    def _figure(self, what: str, keywords: Mapping[str, Any]) -> go.Figure:
        subject, chosen = self._view(keywords)
        width, height = self._figure_size(what, chosen)
        figure = figure_of(subject, what, chosen, drawing_area((width, height)))
        warn_of_unused_options(subject, what, INTERACTIVE, chosen, warn_in_python)
        if isinstance(subject, Run) and what != "rival":
            figure = comparison.named(subject, figure)
        if chosen.title is not None:
            figure = replace(figure, title=chosen.title)
        interactive = go.Figure(standalone(adjusted(figure, chosen), width, chosen.font_size))
        return interactive.update_layout(width=width, height=height)

    def _export(self, what: str, path: PathLike, keywords: Mapping[str, Any]) -> None:
        extension = Path(path).suffix.lower().lstrip(".")
        target = Path(path).expanduser()
        subject, chosen = self._view(keywords)
        exported = content.export(subject, what, extension, chosen)
        warn_of_unused_options(subject, what, extension, chosen, warn_in_python)
        write_atomically(target, exported)

    def _figure_size(self, _what: str, view: View) -> Size:
        return round(view.width or _FIGURE_WIDTH), round(view.height or _FIGURE_HEIGHT)


class _StoredPrograms(_Stored[ProgramsT]):
    """What a run and a study have, and a sampling lacks."""

    @takes(_ANALYSIS_KEYWORDS)
    def analyse(
        self, name: str | None = None, *, timeout: float | None = None, **settings: Any
    ) -> Self:
        """Analyse the same programs with other settings, as ``gpgm analyse`` does.

        Return the new run or study once it is finished. A setting that is left out keeps the value
        that it has in this one.

        Args:
            name: The name of the new run or study. By default one is made from the settings.
            timeout: The most seconds to wait for its networks, as in ``wait``.

        Example:
            simpler = run.analyse(max_parents=1)
        """
        refuse_unknown(settings, _ANALYSIS_SETTINGS)
        seconds = seconds_to_wait(timeout)
        workspace = Workspace.of(self._handle)
        derived: Any = derive(workspace, name, [self._now()], settings)
        return type(self)(derived).wait(seconds)


class StoredRun(_StoredPrograms[Run]):
    """A run's networks, tables and figures. Get one from ``open_run``.

    Positions are numbered from 1. A generation of None means the last that is finished, and a
    negative one counts back from there, so -1 is the last too.
    """

    @property
    def _run(self) -> Run:
        return self._now()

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

    @options.table_options("run")
    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``.

        Each table uses only some of the options, and warns of any other that is given.

        Example:
            edges = run.table("edges", generation=-1, min_strength=0.1)
        """
        return self._table(what, view)

    @options.figure_options("run")
    def figure(self, what: str = "network", **view: Any) -> go.Figure:
        """Return an interactive Plotly figure.

        Each figure uses only some of the options, and warns of any other that is given.

        Example:
            figure = run.figure("network", generation=-1, hide=["unclassified"])
        """
        return self._figure(what, view)

    @options.export_options("run")
    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file as ``gpgm export`` does, in the format that its extension names.

        Each export uses only some of the options, and warns of any other that is given.

        Example:
            run.export("strip", "networks.svg", generations=[0, -1])
        """
        self._export(what, path, view)

    def network(self, generation: int | None = None) -> Network:
        """Return a generation's network, with any bound on its score that has been proved.

        Example:
            gained = set(run.network(-1).edges) - set(run.network(0).edges)
        """
        run = self._run
        result = run.result(generation_of(run, generation))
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
        return models.graph(run, run.result(generation_of(run, generation)))

    def aligned(self, generation: int | None = None) -> dict[int, list[str]]:
        """Return what a network was learned from: each position's label for every individual."""
        run = self._run
        aligned = generations.aligned(run, generation_of(run, generation))
        individual_rows = aligned.rows[aligned.population.members]
        table = {}
        for index, labels in enumerate(run.prototype.labels):
            states = individual_rows[:, index].tolist()
            table[index + 1] = [labels[state] for state in states]
        return table

    def program(self, generation: int | None = None, number: int | None = None) -> Program:
        """Return a program by its number in the table ``programs``.

        By default it is the generation's fittest or, without fitness, its first.

        Example:
            formula = run.program(generation=-1).infix
        """
        run = self._run
        return Program(*programs.entry_of(run, generation_of(run, generation), number))

    def best_program(self) -> Program:
        """Return the best program so far, from the earliest generation that reached its fitness.

        Example:
            figure = run.figure("network", program=run.best_program())
        """
        return Program(*programs.require_best(self._run))


class StoredStudy(_StoredPrograms[Study]):
    """A study's runs, tables and figures. Get one from ``open_study``.

    Its methods are like those of a ``StoredRun``.
    """

    @options.table_options("study")
    def table(self, what: str = "summary", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``.

        Each table uses only some of the options, and warns of any other that is given.

        Example:
            tests = study.table("differences", measure="fitness", generation=-1)
        """
        return self._table(what, view)

    @options.figure_options("study")
    def figure(self, what: str = "edge-quantity", **view: Any) -> go.Figure:
        """Return an interactive Plotly figure.

        Each figure uses only some of the options, and warns of any other that is given.

        Example:
            figure = study.figure("fitness", average="median", singles=True)
        """
        return self._figure(what, view)

    @options.export_options("study")
    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file as ``gpgm export`` does, in the format that its extension names.

        Each export uses only some of the options, and warns of any other that is given.

        Example:
            study.export("edge-quantity", "edges.svg", edges="beyond-shape")
        """
        self._export(what, path, view)

    @property
    def runs(self) -> dict[str, list[StoredRun]]:
        """Each treatment's runs so far."""
        runs_by_treatment: dict[str, list[StoredRun]] = {}
        for slot in self._now().slots():
            runs = runs_by_treatment.setdefault(slot.treatment, [])
            if slot.run:
                runs.append(StoredRun(slot.run))
        return runs_by_treatment


class StoredSampling(_Stored[Sampling]):
    """A sampling's predictions, tables and figures. Get one from ``open_sampling``."""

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

    @options.table_options("sampling")
    def table(self, what: str = "diagnostics", **view: Any) -> dict[str, list[Any]]:
        """Return a table or a figure's numbers by column, ready for ``pandas.DataFrame``.

        Each table uses only some of the options, and warns of any other that is given.

        Example:
            uses = sampling.table("feature-use")
        """
        return self._table(what, view)

    @options.figure_options("sampling")
    def figure(self, what: str = "best-tree", **view: Any) -> go.Figure:
        """Return an interactive Plotly figure.

        Each figure uses only some of the options, and warns of any other that is given.

        Example:
            figure = sampling.figure("trajectory", width=800)
        """
        return self._figure(what, view)

    @options.export_options("sampling")
    def export(self, what: str, path: PathLike, **view: Any) -> None:
        """Write a file as ``gpgm export`` does, in the format that its extension names.

        Each export uses only some of the options, and warns of any other that is given.

        Example:
            sampling.export("best-tree", "tree.svg")
        """
        self._export(what, path, view)

    @takes(options.window_keywords())
    def analyse(
        self, name: str | None = None, *, timeout: float | None = None, **settings: Any
    ) -> StoredRun:
        """Cut one chain into windows, and return a finished run that has those as generations.

        Args:
            name: The name of the new run. By default one is made from the sampling's.
            timeout: The most seconds to wait for its networks, as in ``wait``.

        Example:
            windows = sampling.analyse(chain=1, windows=3)
        """
        refuse_unknown(settings, [*_ANALYSIS_SETTINGS, *keys(Windows)])
        seconds = seconds_to_wait(timeout)
        run: Any = derive(Workspace.of(self._handle), name, [self._now()], settings)
        return StoredRun(run).wait(seconds)

    @takes(_PREDICTION_KEYWORDS)
    def predict(
        self, table: PathLike | Mapping[str, Sequence[Any]], **settings: Any
    ) -> dict[str, list[Any]]:
        """Return what ``gpgm predict`` writes, by column.

        Args:
            table: The rows to predict for: a file, a DataFrame, or columns by name.

        Example:
            predicted = sampling.predict({"id": ["a", "b"], "x": [0.5, 1.5]}, keep=["id"])
        """
        refuse_unknown(settings, [keyword.name for keyword in _PREDICTION_KEYWORDS])
        settings["keep"] = options.with_commas(settings.get("keep"))
        for warning in self._now().summary().warnings:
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
        least = least_width, least_height
        needed = grown_area(summary, least, (most_width, most_height), view.font_size)
        return width + needed[0] - least_width, height + needed[1] - least_height
