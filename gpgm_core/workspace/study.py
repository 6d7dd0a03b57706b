"""A study's folder. Its runs are ordinary runs, which it only lists or describes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from gpgm_core.errors import counted
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import Evolved, Manifest, Recipe
from gpgm_core.workspace.run import Run, runs_in

# A complete study changes only with its design or the folder of runs, and each figure would list all its runs.
_COMPLETE: dict[Path, tuple[tuple[int, ...], tuple[tuple[str, int, Run], ...]]] = {}


class StudyManifest(Manifest):
    """``study.json``. Each of ``treatments`` is bred once for each seed; each of ``groups`` lists runs by their ids."""

    treatments: dict[str, Recipe] = Field(default_factory=dict)
    seeds: tuple[int, ...] = ()
    groups: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @property
    def grouped(self) -> list[str]:
        """The ids of the runs in all its groups."""
        return [run for runs in self.groups.values() for run in runs]

    def describe(self) -> str:
        bred = f"{counted(len(self.treatments), 'treatment')} by {counted(len(self.seeds), 'seed')}"
        grouped = f"{counted(len(self.groups), 'group')} of runs"
        return " and ".join([bred] * bool(self.treatments) + [grouped] * bool(self.groups))


class Slot(NamedTuple):
    """A place in a study, and its run once that exists. A grouped run's seed is its own, or else its place."""

    treatment: str
    seed: int
    run: Run | None


@dataclass(frozen=True)
class Study(Handle):
    """A handle that keeps the design as it was when first read."""

    kind = "study"
    shelf = "studies"

    @cached_property
    def manifest(self) -> StudyManifest:
        return StudyManifest.read(self.folder / "study.json")

    def describe(self) -> str:
        return f"a study: {self.manifest.describe()}"

    def save(self, design: StudyManifest) -> None:
        write_atomically(self.folder / "study.json", design.model_dump_json().encode())

    def slots(self) -> list[Slot]:
        """Return the places by treatment, then seed. A grouped run that has been deleted has none."""
        design, runs = self.manifest, {run.id: run for run in runs_in(self.folder.parents[1])[0]}
        own = {
            (m.treatment, m.seed): run
            for run in runs.values()
            if (m := run.manifest.member) and m.study == self.id
        }
        slots = [
            Slot(label, seed, own.get((label, seed)))
            for label in design.treatments
            for seed in design.seeds
        ]
        for label, ids in design.groups.items():
            for place, run in enumerate(runs[each] for each in ids if each in runs):
                source, member = run.manifest.recipe.source, run.manifest.member
                seed = (
                    member.seed
                    if member
                    else source.settings.seed
                    if isinstance(source, Evolved)
                    else place
                )
                slots.append(Slot(label, seed, run))
        return slots

    @cached_property
    def finished(self) -> tuple[tuple[str, int, Run], ...]:
        """The places whose runs were finished when this was first asked."""
        stamp = tuple(
            path.stat().st_mtime_ns
            for path in (self.folder / "study.json", self.folder.parents[1] / "runs")
        )
        if (known := _COMPLETE.get(self.folder)) and known[0] == stamp:
            return known[1]
        slots = self.slots()
        found = tuple((label, seed, run) for label, seed, run in slots if run and run.is_finished())
        if len(found) == len(slots):
            _COMPLETE[self.folder] = stamp, found
        return found

    def progress(self) -> tuple[int, int]:
        """Return how many generations are finished over all its runs, and their total."""
        done = total = 0
        for treatment, _, run in self.slots():
            own = (
                run.progress()
                if run
                else (0, self.manifest.treatments[treatment].source.settings.generations + 1)
            )  # type: ignore[union-attr]
            done, total = done + own[0], total + own[1]
        return done, total

    def drop_damaged(self) -> None:
        for slot in self.slots():
            if slot.run:
                slot.run.drop_damaged()

    def is_finished(self) -> bool:
        return all(run and run.is_finished() for *_, run in self.slots())
