"""A sampling's folder: what was asked for, each chain's stretches, and at the end their summary."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict

from gpgm_core.errors import GpgmError, counted, excerpt
from gpgm_core.evolution.problems import problem_of
from gpgm_core.mcmc.cases import Cases
from gpgm_core.mcmc.stretches import Sampler, Stretch
from gpgm_core.mcmc.summary import Summary
from gpgm_core.settings import Chains, ProblemChoice, TreePrior
from gpgm_core.workspace.data import load_data
from gpgm_core.workspace.files import reading, write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import Data, Manifest


class SamplingRecipe(BaseModel):
    """All that decides a sampling's results. With a ``problem`` it samples expressions, and otherwise classifiers."""

    model_config = ConfigDict(frozen=True)

    data: Data | None
    problem: ProblemChoice | None
    prior: TreePrior
    chains: Chains

    def sampler(self, columns: dict[str, np.ndarray] | None) -> Sampler:
        return Sampler(
            problem_of(self.problem, columns) if self.problem else Cases(columns or {}),
            self.prior,
            self.chains,
        )

    @property
    def label(self) -> str:
        return self.chains.proposal + ", plain" * (self.chains.plain and not self.problem)


class SamplingManifest(Manifest):
    """``sampling.json``."""

    model: SamplingRecipe
    stretch: int  # iterations in each

    @property
    def recipe(self) -> SamplingRecipe:
        return self.model


@dataclass(frozen=True)
class Sampling(Handle):
    kind = "sampling"
    shelf = "samplings"
    progress_unit = "iterations"

    @cached_property
    def manifest(self) -> SamplingManifest:
        return SamplingManifest.read(self.folder / "sampling.json")

    @cached_property
    def sampler(self) -> Sampler:
        return self.manifest.recipe.sampler(self.data())

    def describe(self) -> str:
        model = self.manifest.recipe
        subject = (
            f"{model.data.target} in {model.data.file}"
            if model.data
            else model.problem and model.problem.problem
        )
        size = f"{counted(model.chains.chains, 'chain')} of {model.chains.iterations:,}"
        return f"{'expressions' if model.problem else 'trees'} for {subject}, {model.label}, {size}"

    def data(self) -> dict[str, np.ndarray] | None:
        return load_data(self.folder) if self.manifest.recipe.data else None

    def spans(self) -> list[range]:
        return self.manifest.recipe.chains.spans(self.manifest.stretch)

    def progress(self) -> tuple[int, int]:
        """Return how many iterations are stored over all chains, and their total."""
        chains = self.manifest.recipe.chains
        stored = (
            len(list((self.folder / "chains").glob(f"{chain}-*.npz")))
            for chain in range(chains.chains)
        )
        return sum(
            min(count * self.manifest.stretch, chains.iterations) for count in stored
        ), chains.chains * chains.iterations

    def is_finished(self) -> bool:
        return (self.folder / "summary.json").exists()

    def has_stretch(self, chain: int, span: range) -> bool:
        return self._stretch(chain, span).exists()

    def stretch(self, chain: int, span: range) -> Stretch:
        with (
            reading(path := self._stretch(chain, span)),
            np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays,
        ):
            return Stretch(*(arrays[name] for name in Stretch._fields))

    def save_stretch(self, chain: int, span: range, stretch: Stretch) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, **stretch._asdict())
        write_atomically(self._stretch(chain, span), content.getvalue())

    def chains(self) -> Iterator[list[Stretch]]:
        return (
            [self.stretch(chain, span) for span in self.spans()]
            for chain in range(self.manifest.recipe.chains.chains)
        )

    def summary(self) -> Summary:
        if not self.is_finished():
            raise GpgmError(
                f"Sampling {excerpt(self.name)} is not finished. Let it finish, or use gpgm resume."
            )
        with reading(path := self.folder / "summary.json"):
            return Summary.model_validate_json(path.read_bytes())

    def save_summary(self, summary: Summary) -> None:
        write_atomically(self.folder / "summary.json", summary.model_dump_json().encode())

    def _stretch(self, chain: int, span: range) -> Path:
        return self.folder / "chains" / f"{chain}-{span.start:08}.npz"
