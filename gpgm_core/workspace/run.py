"""One run's folder: its manifest, and each generation's population, network and records."""

import os
import shutil
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from filelock import BaseFileLock, FileLock

from gpgm_core.analysis.generation import Analyser
from gpgm_core.analysis.measure import Measure, R, Record
from gpgm_core.analysis.result import Result
from gpgm_core.errors import GpgmError, describe, excerpt
from gpgm_core.measures import MEASURES
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.damage import DamagedError, advice_for
from gpgm_core.workspace.data import load_data
from gpgm_core.workspace.files import is_held, is_readable, reading, write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import Evolved, Outline, Recorded, RunManifest
from gpgm_core.workspace.population_files import from_bytes, to_bytes
from gpgm_core.workspace.sweeps import sweep_cache

_NETWORKS = "networks"


@dataclass(frozen=True)
class Run(Handle):
    """A run is ``settled`` once its prototype tree is final.

    Until then its outline, networks and records are provisional, and lie in a folder of their own.
    A handle never mixes the two stages: it keeps the one at which it was made.
    """

    kind = "run"
    shelf = "runs"

    settled: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "settled", (self.folder / "outline.json").exists())

    # What the run is.

    @cached_property
    def manifest(self) -> RunManifest:
        return _read_manifest(self.manifest_path, self.manifest_path.stat().st_mtime_ns)

    @cached_property
    def outline(self) -> Outline:
        return _read_outline(self.outline_path, self.outline_path.stat().st_mtime_ns)

    def save_outline(self, outline: Outline, final: bool = True) -> None:
        stage = self._stage(final)
        (stage / _NETWORKS).mkdir(parents=True, exist_ok=True)
        write_atomically(stage / "outline.json", outline.model_dump_json().encode())

    @property
    def prototype(self) -> Prototype:
        return self.outline.prototype

    @property
    def analyser(self) -> Analyser:
        recipe = self.manifest.recipe
        return Analyser(
            self.prototype,
            recipe.learning,
            recipe.learning_seed,
            self.outline.higher_is_better,
            recipe.focus,
            cut_by_fitness=self.outline.unit == "band",
        )

    @property
    def generations(self) -> tuple[int, ...]:
        """All that it will have or, for a recording, all so far."""
        if self.outline.generations:
            return self.outline.generations
        recorded = (self.folder / "populations").glob("*.npz")
        return tuple(sorted(int(path.stem) for path in recorded if path.stem.isdecimal()))

    def stored_generations(self) -> list[int]:
        """Return the generations that have a population or a network, without the outline."""
        paths = [*self.folder.glob("populations/*.npz"), *self.folder.glob(f"{_NETWORKS}/*.json")]
        return sorted({int(path.stem) for path in paths if path.stem.isdecimal()})

    @property
    def is_bred_here(self) -> bool:
        return isinstance(self.manifest.recipe.source, Evolved)

    @property
    def progress_unit(self) -> str:
        return f"{self.outline.unit}s"

    @property
    def owner_id(self) -> str | None:
        member = self.manifest.member
        return member.study if member else None

    def describe(self) -> str:
        return self.manifest.recipe.describe()

    def data(self) -> dict[str, np.ndarray] | None:
        """Return the user's table that this run fits, if it has one."""
        return load_data(self.folder) if self.manifest.recipe.source.fitness_data else None

    # How far it has got.

    def recording_lock(self) -> BaseFileLock:
        """Return the lock that a program holds while it records this run."""
        return FileLock(self.root / "locks" / f"{self.id}-recording.lock", thread_local=False)

    def is_recording(self) -> bool:
        if self.settled or not isinstance(self.manifest.recipe.source, Recorded):
            return False
        return is_held(self.recording_lock())

    def finished(self) -> list[int]:
        """Return the generations that have their network."""
        return self._generations_in(_NETWORKS)

    def progress(self) -> tuple[int, int]:
        return len(self.finished()), len(self.generations)

    def is_finished(self) -> bool:
        if not self.settled:
            return False
        generations = self.generations
        if generations and not self.network_path(generations[-1]).exists():  # spares a listing
            return False
        return len(self.finished()) == len(generations)

    def bred(self) -> int | None:
        """Count the generations bred, while the run has to breed them all before it learns any."""
        if self.settled or not self.is_bred_here:
            return None
        return sum(1 for _ in self.folder.glob("populations/*.npz"))

    # Populations.

    def has_population(self, generation: int) -> bool:
        return self.population_path(generation).exists()

    def population(self, generation: int) -> Population:
        path = self.population_path(generation)
        with reading(path):
            return from_bytes(path.read_bytes())

    def save_population(self, generation: int, population: Population) -> None:
        self.save_population_bytes(generation, to_bytes(population))

    def save_population_bytes(self, generation: int, content: bytes) -> None:
        write_atomically(self.population_path(generation), content)

    def share_population(self, generation: int, other: "Run") -> None:
        """Take another run's population. Where the disk allows, that takes no more room."""
        ours = self.population_path(generation)
        theirs = other.population_path(generation)
        try:
            ours.hardlink_to(theirs)
        except OSError:
            shutil.copyfile(theirs, ours)

    def window(self, generation: int, length: int) -> tuple[int, ...]:
        """Return up to ``length`` successive generations, of which this one is the last."""
        generations = self.generations
        end = _place_of(generation, generations) + 1
        return generations[max(0, end - length) : end]

    # Networks.

    def results(self) -> list[Result]:
        return [_cached_result(self, number) for number in self.finished()]

    def result(self, generation: int | None = None) -> Result:
        """Return one generation's result, by default the last that is finished."""
        if isinstance(generation, int) and self._has_network(generation):
            return _cached_result(self, generation)
        finished = self.finished()
        if not finished:
            raise GpgmError(
                f"Run {excerpt(self.name)} has no finished {self.outline.unit} yet. "
                "gpgm list shows its state, and gpgm resume finishes it."
            )
        if generation is None:
            generation = finished[-1]
        if generation not in finished:
            raise GpgmError(
                f"Run {excerpt(self.name)} has no finished {self.outline.unit} {generation}. "
                f"The finished ones go from {finished[0]} to {finished[-1]}."
            )
        return _cached_result(self, generation)

    def _has_network(self, generation: int) -> bool:
        try:
            _place_of(generation, self.generations)
        except ValueError:
            return False
        return self.network_path(generation).exists()

    def before(self, result: Result) -> Result | None:
        """Return the result of the generation before this one, if there is one."""
        earlier = self.window(result.generation, 2)[0]
        path = self.network_path(earlier)
        if earlier == result.generation or not path.exists():
            return None
        return _cached_result(self, earlier)

    def read_result(self, generation: int) -> Result:
        """Read a result from its file, without keeping it in memory."""
        return _read_result(self.network_path(generation))

    def checked_result(self, generation: int) -> Result:
        """Read a result from its file, and make sure that it fits the prototype tree."""
        result = self.read_result(generation)
        counted_states = [len(counts) for counts in result.counts]
        declared_states = [len(states) for states in self.prototype.states]
        if counted_states != declared_states:
            raise DamagedError(self.network_path(generation))
        return result

    def save_result(self, result: Result) -> None:
        write_atomically(self.network_path(result.generation), result.model_dump_json().encode())

    # The records of measures.

    def measured(self, measure: Measure[Any]) -> list[int]:
        """Return the generations that have a stored record of a measure."""
        return self._generations_in(measure.name)

    def record(self, measure: Measure[R], generation: int) -> R | None:
        """Return what is stored of a measure for a generation, if anything is."""
        path = self._json_path(measure.name, generation)
        if not path.exists():
            return None
        version = path.name, path.stat().st_mtime_ns
        return cast(R, _read_record(path.parent, version, measure.record))

    def save_record(self, measure: Measure[Any], generation: int, record: Record) -> None:
        path = self._json_path(measure.name, generation)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, record.model_dump_json().encode())

    # Removing files.

    def drop_provisional(self) -> None:
        shutil.rmtree(self._stage(final=False), ignore_errors=True)

    def drop_results(self) -> None:
        """Remove every network and record, and the digests that were made from them."""
        for folder in (_NETWORKS, *MEASURES):
            for path in (self.folder / folder).glob("*.json"):
                path.unlink()
        self._drop_digests()

    def _drop_digests(self) -> None:
        for digest in self.folder.glob("series*.npz"):
            digest.unlink(missing_ok=True)

    def drop_damaged(self) -> None:
        """Any network or record can be made again, and so can the populations of our own GP."""
        (self.folder / "populations").mkdir(exist_ok=True)
        (self._stage(self.settled) / _NETWORKS).mkdir(parents=True, exist_ok=True)
        for generation in self.generations:
            # List them first, to spare any file that another process stores meanwhile.
            present = [path for path in self._files_of(generation) if path.exists()]
            lost = self._damaged_files(generation) if present else []
            damaged = [path for path in present if path in lost]
            for path in damaged:
                path.unlink(missing_ok=True)
            if damaged:
                self._drop_digests()

    def _files_of(self, generation: int) -> list[Path]:
        records = [self._json_path(name, generation) for name in MEASURES]
        return [self.population_path(generation), self.network_path(generation), *records]

    def _damaged_files(self, generation: int) -> list[Path]:
        """Return the files that cannot be read, and those that were made from such a file."""
        damaged = []
        lost_population = self.is_bred_here and not is_readable(self.population, generation)
        if lost_population:
            damaged.append(self.population_path(generation))
        lost_network = lost_population or not is_readable(self.checked_result, generation)
        if lost_network:
            damaged.append(self.network_path(generation))
        for measure in MEASURES.values():
            lost_input = lost_network if measure.needs_network else lost_population
            if lost_input or not is_readable(self.record, measure, generation):
                damaged.append(self._json_path(measure.name, generation))
        return damaged

    # Where things lie.

    @property
    def outline_path(self) -> Path:
        return self._stage(self.settled) / "outline.json"

    def network_path(self, generation: int) -> Path:
        return self._json_path(_NETWORKS, generation)

    def _stage(self, final: bool) -> Path:
        return self.folder if final else self.folder / "provisional"

    def population_path(self, generation: int) -> Path:
        return self.folder / "populations" / f"{generation:04}.npz"

    def _json_path(self, folder: str, generation: int) -> Path:
        return self._stage(self.settled) / folder / f"{generation:04}.json"

    def _generations_in(self, folder: str) -> list[int]:
        try:
            stored = set(os.listdir(self._stage(self.settled) / folder))  # noqa: PTH208
        except FileNotFoundError:
            return []
        return [number for number in self.generations if f"{number:04}.json" in stored]


def runs_in(root: Path) -> tuple[list[Run], dict[Run, str]]:
    """Return a workspace's runs, newest first, and a message for each one that cannot be read."""
    runs = []
    problems = {}
    for path in root.glob("runs/*/run.json"):
        run = Run(path.parent)
        try:
            _ = run.manifest, run.outline
        except FileNotFoundError:
            lost = run.folder / "outline.json"
            problems[run] = f"{lost} is missing. {advice_for(lost)}"
        except (GpgmError, OSError) as error:
            problems[run] = describe(error)
        else:
            runs.append(run)
    runs.sort(key=lambda run: (run.created, run.id), reverse=True)
    return runs, problems


@lru_cache(maxsize=8192)
def _read_manifest(path: Path, _written_at: int) -> RunManifest:
    """The time is part of the key, as a run that is deleted and unpacked may have a new name."""
    return RunManifest.read(path)


@lru_cache(maxsize=8192)
def _read_outline(path: Path, _written_at: int) -> Outline:
    """The time is part of the key, so that damage is noticed by a process that read it before."""
    with reading(path):
        return Outline.model_validate_json(path.read_bytes())


@sweep_cache(entries=4096, sweeps=2 * len(MEASURES))
def _read_record(folder: Path, version: tuple[str, int], record_class: type[Record]) -> Record:
    """A version is a file's name and time, as a measure on demand may be computed again."""
    name, _ = version
    path = folder / name
    with reading(path):
        return record_class.model_validate_json(path.read_bytes())


def _read_result(path: Path) -> Result:
    with reading(path):
        result = Result.model_validate_json(path.read_bytes())
    positions = range(len(result.counts))
    edges_fit = all(edge.source in positions and edge.target in positions for edge in result.edges)
    if not edges_fit or result.generation != int(path.stem):
        raise DamagedError(path)
    return result


@sweep_cache(entries=2048)
def _cached_result(run: Run, generation: int) -> Result:
    return run.read_result(generation)


def _place_of(generation: int, generations: tuple[int, ...]) -> int:
    """Do what ``generations.index`` does, by halving, as they ascend."""
    place = bisect_left(generations, generation)
    if generations[place : place + 1] != (generation,):
        raise ValueError(f"There is no generation {generation}.")
    return place
