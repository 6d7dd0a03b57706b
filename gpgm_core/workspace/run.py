"""One run's folder: its manifest, and a population and a network for each generation."""

import io
import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock

from gpgm_core.analysis.generation import Analyser, Result
from gpgm_core.analysis.series import EDGE, SUMMARY, Series, series_of
from gpgm_core.errors import GpgmError, describe, excerpt
from gpgm_core.trees.population import Population
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.data import load_data
from gpgm_core.workspace.files import is_held, reading, write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import CHECKS, Outline, RunManifest
from gpgm_core.workspace.population_files import from_bytes, to_bytes


@dataclass(frozen=True)
class Run(Handle):
    """A run is ``settled`` once its prototype tree is final. Until then its outline and networks are provisional, and
    in a folder of their own. A handle never mixes the two: it keeps the stage at which it was made.
    """

    kind = "run"
    shelf = "runs"

    settled: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "settled", (self.folder / "outline.json").exists())

    @cached_property
    def manifest(self) -> RunManifest:
        return _read_manifest(path := self.folder / "run.json", path.stat().st_mtime_ns)

    @property
    def progress_unit(self) -> str:
        return f"{self.outline.unit}s"

    @property
    def owner_id(self) -> str | None:
        member = self.manifest.member
        return member.study if member else None

    def describe(self) -> str:
        return self.manifest.recipe.describe()

    @cached_property
    def outline(self) -> Outline:
        return _read_outline(self._stage(self.settled) / "outline.json")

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
        )

    @property
    def generations(self) -> tuple[int, ...]:
        """All that it will have or, for a recording, all so far."""
        return self.outline.generations or tuple(
            range(len(list((self.folder / "populations").glob("*.npz"))))
        )

    def save_outline(self, outline: Outline, final: bool = True) -> None:
        (self._stage(final) / "networks").mkdir(parents=True, exist_ok=True)
        write_atomically(self._stage(final) / "outline.json", outline.model_dump_json().encode())

    def drop_damaged(self) -> None:
        """Remove what cannot be read but can be made again: any network, and the populations of a run bred here."""
        bred = self.manifest.recipe.source.kind == "evolved"
        for generation in self.generations:
            try:
                if bred:
                    self.population(generation)
            except (GpgmError, FileNotFoundError):
                checks = (self._check(kind, generation) for kind in CHECKS)
                for path in (self._population(generation), self._network(generation), *checks):
                    path.unlink(missing_ok=True)
            try:
                _read_result.__wrapped__(self._network(generation))
            except (GpgmError, FileNotFoundError):
                self._network(generation).unlink(missing_ok=True)
                (self.folder / "series.npz").unlink(missing_ok=True)

    def drop_provisional(self) -> None:
        shutil.rmtree(self._stage(False), ignore_errors=True)

    def recording_lock(self) -> BaseFileLock:
        """Return the lock that a program holds while it records this run."""
        return FileLock(
            self.folder.parents[1] / "locks" / f"{self.id}-recording.lock", thread_local=False
        )

    def is_recording(self) -> bool:
        return (
            not self.settled
            and self.manifest.recipe.source.kind == "recorded"
            and is_held(self.recording_lock())
        )

    def finished(self) -> list[int]:
        """Return the generations that have their network."""
        try:
            stored = set(os.listdir(self._stage(self.settled) / "networks"))  # noqa: PTH208
        except FileNotFoundError:
            return []
        return [number for number in self.generations if f"{number:04}.json" in stored]

    def progress(self) -> tuple[int, int]:
        return len(self.finished()), len(self.generations)

    def is_finished(self) -> bool:
        return self.settled and len(self.finished()) == len(self.generations)

    def results(self) -> list[Result]:
        return [_read_result(self._network(generation)) for generation in self.finished()]

    def result(self, generation: int | None = None) -> Result:
        """Return one generation's result, by default the last that is finished."""
        finished = self.finished()
        if not finished:
            raise GpgmError(f"Run {excerpt(self.name)} has no finished generation yet.")
        if generation is not None and generation not in finished:
            raise GpgmError(
                f"Run {excerpt(self.name)} has no finished generation {generation}. "
                f"Its {len(finished)} go from {finished[0]} to {finished[-1]}."
            )
        return _read_result(self._network(finished[-1] if generation is None else generation))

    def before(self, result: Result) -> Result | None:
        """Return the result of the generation before this one, if there is one."""
        index = (generations := self.generations).index(result.generation)
        return (
            _read_result(path)
            if index and (path := self._network(generations[index - 1])).exists()
            else None
        )

    def save_result(self, result: Result) -> None:
        write_atomically(self._network(result.generation), result.model_dump_json().encode())

    def check(self, kind: str, generation: int) -> dict[str, Any] | None:
        """Return what was computed on demand for a generation, if it was: bounds, stability or held-out."""
        with reading(path := self._check(kind, generation)):
            return (
                CHECKS[kind].model_validate_json(path.read_bytes()).model_dump()
                if path.exists()
                else None
            )

    def save_check(self, kind: str, generation: int, content: dict[str, Any]) -> None:
        self._check(kind, generation).parent.mkdir(exist_ok=True)
        write_atomically(self._check(kind, generation), json.dumps(content).encode())

    def bound(self, generation: int) -> float | None:
        """Return the lowest upper bound on this generation's score that has been proved, if any."""
        return (self.check("bounds", generation) or {}).get("bound")

    def save_bound(self, generation: int, bound: float) -> None:
        if (known := self.bound(generation)) is None or bound < known:
            self.save_check("bounds", generation, {"bound": bound})

    def has_population(self, generation: int) -> bool:
        return self._population(generation).exists()

    def population(self, generation: int) -> Population:
        with reading(self._population(generation)):
            return from_bytes(self.packed(generation))

    def save_population(self, generation: int, population: Population) -> None:
        self.save_packed(generation, to_bytes(population))

    def packed(self, generation: int) -> bytes:
        return self._population(generation).read_bytes()

    def save_packed(self, generation: int, content: bytes) -> None:
        write_atomically(self._population(generation), content)

    def series(self) -> Series:
        """Return a finished run's digest."""
        return _read_series(self)

    def share_population(self, generation: int, other: "Run") -> None:
        """Take another run's population. Where the disk allows, that takes no more room."""
        try:
            self._population(generation).hardlink_to(other._population(generation))
        except OSError:
            shutil.copyfile(other._population(generation), self._population(generation))

    def data(self) -> dict[str, np.ndarray] | None:
        """Return the user's table that this run fits, if it has one."""
        return load_data(self.folder) if self.manifest.recipe.source.fitness_data else None

    def _stage(self, final: bool) -> Path:
        return self.folder if final else self.folder / "provisional"

    def _population(self, generation: int) -> Path:
        return self.folder / "populations" / f"{generation:04}.npz"

    def _check(self, kind: str, generation: int) -> Path:
        return self._stage(self.settled) / kind / f"{generation:04}.json"

    def _network(self, generation: int) -> Path:
        return self._stage(self.settled) / "networks" / f"{generation:04}.json"


def runs_in(root: Path) -> tuple[list[Run], list[str]]:
    """Return a workspace's runs, newest first, and a message for each one that cannot be read."""
    dated, problems = [], []
    for path in root.glob("runs/*/run.json"):
        run = Run(path.parent)
        try:
            dated.append((run.manifest.created, run.id, run.outline, run))
        except (GpgmError, OSError) as error:
            problems.append(describe(error))
    return [run for *_, run in sorted(dated, reverse=True)], problems


@lru_cache(maxsize=1024)
def _read_series(run: Run) -> Series:
    """The file only saves time, so one that is absent, damaged or outdated is made again."""
    path = run.folder / "series.npz"
    with (
        suppress(GpgmError, OSError),
        reading(path),
        np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays,
    ):
        if (
            (series := Series(arrays["summary"], arrays["edges"])).summary.dtype,
            series.edges.dtype,
        ) == (
            SUMMARY,
            EDGE,
        ):
            return series
    series, content = (
        series_of(
            run.prototype, [_read_result.__wrapped__(run._network(n)) for n in run.generations]
        ),
        io.BytesIO(),
    )
    np.savez(content, **series._asdict())
    with suppress(OSError):
        write_atomically(path, content.getvalue())
    return series


@lru_cache(maxsize=8192)
def _read_manifest(path: Path, _written: int) -> RunManifest:
    """A run that is deleted and unpacked again has the same path, and perhaps another name."""
    return RunManifest.read(path)


@lru_cache(maxsize=8192)
def _read_outline(path: Path) -> Outline:
    with reading(path):
        return Outline.model_validate_json(path.read_bytes())


@lru_cache(maxsize=2048)
def _read_result(path: Path) -> Result:
    with reading(path):
        return Result.model_validate_json(path.read_bytes())
