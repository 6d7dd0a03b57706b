"""A sampling's folder: its manifest, each chain's stretches, and then their summary and forest."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.evolution.problems import problem_of
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.forests import Forest
from gpgm_core.mcmc.stretches import Sampler, Stretch
from gpgm_core.mcmc.summary import Summary, best_tree
from gpgm_core.settings import Chains, ProblemChoice, TreePrior
from gpgm_core.workspace.data import DataColumns, load_data
from gpgm_core.workspace.files import is_readable, reading, write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import Data, Manifest

_CANNOT_STORE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC)


class SamplingRecipe(BaseModel):
    """All that decides a sampling's results.

    With a ``problem`` it samples expressions, and otherwise trees. These are regression trees if
    it has a ``numeric_target``.
    """

    model_config = ConfigDict(frozen=True)

    data: Data | None
    problem: ProblemChoice | None
    prior: TreePrior
    chains: Chains
    numeric_target: bool = False

    def sampler(self, columns: DataColumns | None) -> Sampler:
        if self.problem:
            return Sampler(problem_of(self.problem, columns), self.prior, self.chains)
        return Sampler(Cases(columns or {}, self.numeric_target), self.prior, self.chains)

    @property
    def problem_name(self) -> str | None:
        return self.problem.problem if self.problem else None

    @property
    def label(self) -> str:
        """The moves that it makes, in a word or two."""
        if self.chains.plain and not self.problem:
            return f"{self.chains.proposal}, plain"
        return self.chains.proposal


class SamplingManifest(Manifest):
    """The contents of ``sampling.json``, in which the recipe has the key "model"."""

    model_config = ConfigDict(populate_by_name=True)

    recipe: SamplingRecipe = Field(validation_alias="model", serialization_alias="model")
    stretch: int  # the number of iterations in each stretch
    thinning: int | None = None  # iterations between kept trees, by default as the recipe says


@dataclass(frozen=True)
class Sampling(Handle):
    """Each chain is stored in stretches of iterations, so that it can be stopped and resumed."""

    kind = "sampling"
    shelf = "samplings"
    progress_unit = "iterations"

    @cached_property
    def manifest(self) -> SamplingManifest:
        return SamplingManifest.read(self.manifest_path)

    @cached_property
    def sampler(self) -> Sampler:
        sampler = self.manifest.recipe.sampler(self.data())
        return replace(sampler, thinning=self.manifest.thinning)

    @property
    def chains_folder(self) -> Path:
        return self.folder / "chains"

    def describe(self) -> str:
        recipe = self.manifest.recipe
        data = recipe.data
        trees = "regression trees" if recipe.numeric_target else "trees"
        sampled = "expressions" if recipe.problem else trees
        subject = f"{data.target} in {data.file}" if data else recipe.problem_name
        size = f"{counted(recipe.chains.chains, 'chain')} of {recipe.chains.iterations:,}"
        return f"{sampled} for {subject}, {recipe.label}, {size}"

    def data(self) -> DataColumns | None:
        """Return the table that it fits, if it has one."""
        return load_data(self.folder) if self.manifest.recipe.data else None

    def spans(self) -> list[range]:
        """Return the iterations that each of a chain's stretches covers."""
        return self.manifest.recipe.chains.spans(self.manifest.stretch)

    def progress(self) -> tuple[int, int]:
        """Return how many iterations are stored over all chains, and their total."""
        settings = self.manifest.recipe.chains
        done = 0
        for chain in range(settings.chains):
            stored = list(self.chains_folder.glob(f"{chain}-*.npz"))
            done += min(len(stored) * self.manifest.stretch, settings.iterations)
        return done, settings.chains * settings.iterations

    def is_finished(self) -> bool:
        return self._summary_path.exists()

    def has_stretch(self, chain: int, span: range) -> bool:
        return self._stretch_path(chain, span).exists()

    def stretch(self, chain: int, span: range) -> Stretch:
        return Stretch(**_load_arrays(self._stretch_path(chain, span), Stretch._fields))

    def save_stretch(self, chain: int, span: range, stretch: Stretch) -> None:
        _save_arrays(self._stretch_path(chain, span), stretch._asdict())

    def stretches(self, chain: int) -> list[Stretch]:
        """Return all the stretches of one chain. Chains are numbered from 0."""
        return [self.stretch(chain, span) for span in self.spans()]

    def chains(self) -> Iterator[list[Stretch]]:
        """Yield each chain's stretches, reading one chain at a time."""
        for chain in range(self.manifest.recipe.chains.chains):
            yield self.stretches(chain)

    def summary(self) -> Summary:
        self._require_finished()
        with reading(self._summary_path):
            summary = Summary.model_validate_json(self._summary_path.read_bytes())

        # A summary without this field has rounded thresholds, which may send rows the wrong way.
        if summary.classes and "is_regression" not in summary.model_fields_set:
            exact = best_tree(self.sampler, self.chains())
            summary = summary.model_copy(update={"best_tree": exact})
            with _if_writable():
                self.save_summary(summary)
        return summary

    def save_summary(self, summary: Summary) -> None:
        write_atomically(self._summary_path, summary.model_dump_json().encode())

    def forest(self) -> Forest:
        """Return the kept trees, ready to predict. They are made from the chains if need be."""
        self._require_finished()
        if self._forest_path.exists():
            return self._stored_forest()
        forest = self.sampler.forest(self.chains())
        with _if_writable():
            self.save_forest(forest)
        return forest

    def save_forest(self, forest: Forest) -> None:
        _save_arrays(self._forest_path, forest._asdict())

    def drop_damaged(self) -> None:
        """Remove a damaged summary, forest or stretch, and whatever was made from that stretch."""
        self.chains_folder.mkdir(exist_ok=True)
        if self.is_finished() and not is_readable(self.summary):
            self._summary_path.unlink()
        if self._forest_path.exists() and not is_readable(self._stored_forest):
            self._summary_path.unlink(missing_ok=True)  # so that finishing makes both again
            self._forest_path.unlink()
        for chain in range(self.manifest.recipe.chains.chains):
            is_sound = True
            for span in self.spans():
                if not self.has_stretch(chain, span):
                    continue
                is_sound = is_sound and is_readable(self.stretch, chain, span)
                if not is_sound:
                    self._summary_path.unlink(missing_ok=True)
                    self._forest_path.unlink(missing_ok=True)
                    self._stretch_path(chain, span).unlink()

    def _require_finished(self) -> None:
        if not self.is_finished():
            raise GpgmError(
                f"Sampling {excerpt(self.name)} is not finished. Let it finish, or use gpgm resume."
            )

    def _stored_forest(self) -> Forest:
        return Forest(**_load_arrays(self._forest_path, Forest._fields))

    @property
    def _forest_path(self) -> Path:
        return self.folder / "forest.npz"

    @property
    def _summary_path(self) -> Path:
        return self.folder / "summary.json"

    def _stretch_path(self, chain: int, span: range) -> Path:
        return self.chains_folder / f"{chain}-{span.start:08}.npz"


def _load_arrays(path: Path, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    with reading(path):
        content = io.BytesIO(path.read_bytes())
        with np.load(content, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in names}


def _save_arrays(path: Path, arrays: dict[str, Any]) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    write_atomically(path, content.getvalue())


@contextmanager
def _if_writable() -> Iterator[None]:
    """Let a read-only or full workspace do without a file that only saves work."""
    try:
        yield
    except OSError as error:
        if error.errno not in _CANNOT_STORE:
            raise
