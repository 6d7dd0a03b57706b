"""The steps that finish a run: breed, settle, learn.

Lone runs and studies both follow ``steps_of``, and differ only in where they perform each step.
A step's ``task`` carries all that it needs and returns all that it makes, so it can run in a
process that shares no disk with this one. ``store`` then takes what the task returned.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.analysis.generation import Analyser, analyse
from gpgm_core.analysis.measure import Inputs, Measure, Record
from gpgm_core.analysis.result import Result
from gpgm_core.analysis.window import Window
from gpgm_core.computing.settling import settle
from gpgm_core.evolution.loop import evolve
from gpgm_core.evolution.problems import problem_of
from gpgm_core.measures import MEASURES, ROUTINE
from gpgm_core.settings import Evolution
from gpgm_core.trees.population import Population
from gpgm_core.twins.pool import MOST_GENERATIONS
from gpgm_core.workspace.files import reading
from gpgm_core.workspace.manifest import Evolved
from gpgm_core.workspace.population_files import from_bytes, to_bytes
from gpgm_core.workspace.run import Run

# The most that one task breeds.
_BATCH_PROGRAMS = 150_000
_BATCH_GENERATIONS = 50

# Successive windows overlap, so the populations of small files are kept for the next one.
_SMALL_FILE_BYTES = 100_000
_remembered_population = lru_cache(maxsize=MOST_GENERATIONS + 1)(from_bytes)


def steps_of(run: Run) -> Iterator["Breed | Learn"]:
    """Yield what a run still lacks, in order. Store each ``Breed`` before asking for the next step.

    A run whose prototype tree depends on its programs is bred whole and settled before anything
    is learned. One that is being recorded is learned on its provisional tree meanwhile.
    """
    if must_settle(run):
        for generation in run.generations:
            if run.is_bred_here and not run.has_population(generation):
                yield Breed(run, generation)
        run = settle(run)
    for step in learning_left(run):
        if run.is_bred_here and not run.has_population(step.generation):
            yield Breed(run, step.generation)
        yield step


def must_settle(run: Run) -> bool:
    return not run.settled and not run.is_recording()


def learning_left(run: Run) -> list["Learn"]:
    """Return a step for each generation that lacks its network, or a routine measure."""
    generations = run.generations
    learned = set(run.finished())
    measured = {measure.name: set(run.measured(measure)) for measure in ROUTINE}
    steps = []
    for generation in generations:
        lacking = [measure for measure in ROUTINE if generation not in measured[measure.name]]
        has_network = generation in learned
        if lacking or not has_network:
            steps.append(Learn(run, generation, has_network, tuple(lacking)))
    return steps


@dataclass(frozen=True)
class Breed:
    """Breeding a generation from the one before. The breeder can go on to those after it."""

    run: Run
    generation: int

    def breeder(self) -> "Breeder":
        source = self.run.manifest.recipe.source
        assert isinstance(source, Evolved)
        previous = _PopulationFile.of(self.run, self.generation - 1) if self.generation else None
        return Breeder(source.settings, self.run.data(), self.generation, previous)

    def task(self) -> Callable[[], list[bytes]]:
        return self.breeder().batch

    def store(self, populations: list[bytes]) -> None:
        for generation, content in enumerate(populations, self.generation):
            self.run.save_population_bytes(generation, content)


@dataclass(frozen=True, eq=False)
class _PopulationFile:
    """A stored population on its way to a task, with its path for the message if it is damaged."""

    path: Path
    content: bytes

    @classmethod
    def of(cls, run: Run, generation: int) -> "_PopulationFile":
        path = run.population_path(generation)
        return cls(path, path.read_bytes())

    def read(self) -> Population:
        with reading(self.path):
            if len(self.content) <= _SMALL_FILE_BYTES:
                return _remembered_population(self.content)
            return from_bytes(self.content)


@dataclass(frozen=True)
class Breeder:
    """All that it takes to breed the generations from ``first`` on."""

    settings: Evolution
    data: dict[str, np.ndarray] | None
    first: int
    previous: _PopulationFile | None

    def generations(self) -> Iterator[bytes]:
        """Yield each generation as the content of its file."""
        problem = problem_of(self.settings, self.data)
        previous = self.previous.read() if self.previous else None
        for population in evolve(problem, self.settings, self.first, previous):
            yield to_bytes(population)

    def batch(self) -> list[bytes]:
        """Return as many generations as are worth sending between processes at once."""
        count = min(_BATCH_GENERATIONS, max(1, _BATCH_PROGRAMS // self.settings.population))
        return list(islice(self.generations(), count))


class Findings(NamedTuple):
    result: Result
    records: dict[str, Record]  # by the name of the measure


@dataclass(frozen=True)
class Learn:
    """Learning a generation's network, unless it has one, and taking the measures that it lacks."""

    run: Run
    generation: int
    has_network: bool
    measures: tuple[Measure[Any], ...]

    def task(self) -> Callable[[], Findings]:
        run = self.run
        length = max((measure.window for measure in self.measures), default=1)
        window = [_PopulationFile.of(run, number) for number in run.window(self.generation, length)]
        known = run.read_result(self.generation) if self.has_network else None
        names = [measure.name for measure in self.measures]
        return partial(_learn, self.generation, run.analyser, window, known, names)

    def store(self, findings: Findings) -> None:
        """The network goes last, because it marks the generation as finished."""
        for measure in self.measures:
            self.run.save_record(measure, self.generation, findings.records[measure.name])
        if not self.has_network:
            self.run.save_result(findings.result)


def _learn(
    generation: int,
    analyser: Analyser,
    files: list[_PopulationFile],
    known: Result | None,
    measure_names: list[str],
) -> Findings:
    populations = Window(file.read for file in files)
    result = known or analyse(generation, populations[-1], analyser)
    records = {}
    for name in measure_names:
        measure = MEASURES[name]
        window = populations[-measure.window :]
        network = result if measure.needs_network else None
        records[name] = measure.compute(Inputs(analyser, window, network))
    return Findings(result, records)
