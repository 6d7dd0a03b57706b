"""One run's folder: its manifest, and a population and a network for each generation."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from gpgm_core.analysis.generation import Result
from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.trees.population import Population, Symbol
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.manifest import FORMAT, Manifest


@dataclass(frozen=True)
class Run:
    """A handle on a run's folder. Files only ever appear whole, so any process may read while one writes."""

    folder: Path

    @property
    def id(self) -> str:
        """Unique for good: a later run with the same name gets another."""
        return self.folder.name

    @cached_property
    def manifest(self) -> Manifest:
        return _read_manifest(self.folder / "run.json")

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def prototype(self) -> Prototype:
        return self.manifest.prototype

    def finished(self) -> list[int]:
        """Return the generations that have their network."""
        stored = {path.name for path in (self.folder / "networks").glob("*.json")}
        return [number for number in self.manifest.generations if self._network(number).name in stored]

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
        index = self.manifest.generations.index(result.generation)
        return _read_result(self._network(self.manifest.generations[index - 1])) if index else None

    def save_result(self, result: Result) -> None:
        write_atomically(self._network(result.generation), result.model_dump_json().encode())

    def bound(self, generation: int) -> float | None:
        """Return the lowest upper bound on this generation's score that has been proved, if any."""
        path = self._bound(generation)
        with _reading(path):
            return float(json.loads(path.read_bytes())["bound"]) if path.exists() else None

    def save_bound(self, generation: int, bound: float) -> None:
        if (known := self.bound(generation)) is None or bound < known:
            self._bound(generation).parent.mkdir(exist_ok=True)
            write_atomically(self._bound(generation), json.dumps({"bound": bound}).encode())

    def has_population(self, generation: int) -> bool:
        return self._population(generation).exists()

    def population(self, generation: int) -> Population:
        path = self._population(generation)
        with _reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return Population(
                tuple(Symbol(*pair) for pair in json.loads(arrays["symbols"].tobytes())),
                arrays["nodes"].astype(np.int32),
                np.concatenate([[0], arrays["sizes"].cumsum(dtype=np.int64)]),
                arrays["members"].astype(np.int32),
                arrays["fitness"],
            )

    def save_population(self, generation: int, population: Population) -> None:
        def narrow(values: np.ndarray) -> np.ndarray:
            return values.astype(np.min_scalar_type(values.max()))

        content = io.BytesIO()
        np.savez_compressed(
            content,
            symbols=np.frombuffer(json.dumps(population.symbols).encode(), np.uint8),
            nodes=narrow(population.nodes),
            sizes=narrow(population.sizes),
            members=narrow(population.members),
            fitness=population.fitness,
        )
        write_atomically(self._population(generation), content.getvalue())

    def _population(self, generation: int) -> Path:
        return self.folder / "populations" / f"{generation:04}.npz"

    def _bound(self, generation: int) -> Path:
        return self.folder / "bounds" / f"{generation:04}.json"

    def _network(self, generation: int) -> Path:
        return self.folder / "networks" / f"{generation:04}.json"


def check_format(path: Path) -> bytes:
    """Return a JSON file that states its format, unless a later version of gpgm wrote it."""
    content = path.read_bytes()
    with _reading(path):
        if (found := json.loads(content)["format"]) > FORMAT:
            raise GpgmError(f"{path} has format {found}, and this gpgm reads up to {FORMAT}. Upgrade gpgm.")
    return content


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except GpgmError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise GpgmError(f"{path} is damaged.") from None


@lru_cache(maxsize=512)
def _read_manifest(path: Path) -> Manifest:
    with _reading(path):
        return Manifest.model_validate_json(check_format(path))


@lru_cache(maxsize=2048)
def _read_result(path: Path) -> Result:
    with _reading(path):
        return Result.model_validate_json(path.read_bytes())
