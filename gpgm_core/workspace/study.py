"""A study's folder. Its runs are ordinary runs, which it only lists or describes."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from gpgm_core.errors import GpgmError, counted
from gpgm_core.workspace import snapshots
from gpgm_core.workspace.files import write_atomically
from gpgm_core.workspace.handle import Handle
from gpgm_core.workspace.manifest import Evolved, Manifest, Recipe
from gpgm_core.workspace.run import Run, runs_in


class StudyManifest(Manifest):
    """``study.json``.

    Each of ``treatments`` is bred once for each seed. Each of ``groups`` lists stored runs by id.
    """

    treatments: dict[str, Recipe] = Field(default_factory=dict)
    seeds: tuple[int, ...] = ()
    groups: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        """The names of its treatments, and then of its groups."""
        return [*self.treatments, *self.groups]

    @property
    def grouped(self) -> list[str]:
        """The ids of the runs in all its groups."""
        return [run for runs in self.groups.values() for run in runs]

    def describe(self) -> str:
        parts = []
        if self.treatments:
            treatments = counted(len(self.treatments), "treatment")
            parts.append(f"{treatments} by {counted(len(self.seeds), 'seed')}")
        if self.groups:
            parts.append(f"{counted(len(self.groups), 'group')} of runs")
        return " and ".join(parts)


class Slot(NamedTuple):
    """A place in a study, and its run once that exists."""

    treatment: str
    seed: int
    run: Run | None


class FinishedSlot(NamedTuple):
    treatment: str
    seed: int
    run: Run


class _Listing(NamedTuple):
    changed_at: tuple[int, int]  # the times of the study's manifest, and of the folder of runs
    slots: tuple[FinishedSlot, ...]


# Without this, every figure of a study would list all its runs again.
_complete_studies: dict[Path, _Listing] = {}


@dataclass(frozen=True)
class Study(Handle):
    """A handle that keeps the manifest as it was when first read.

    Attributes:
        snapshot: If given, only the runs that it names count as finished.
    """

    kind = "study"
    shelf = "studies"

    snapshot: str | None = None

    @cached_property
    def manifest(self) -> StudyManifest:
        return StudyManifest.read(self.manifest_path)

    def describe(self) -> str:
        return f"a study: {self.manifest.describe()}"

    def save(self, manifest: StudyManifest) -> None:
        write_atomically(self.manifest_path, manifest.model_dump_json().encode())

    def slots(self) -> list[Slot]:
        """Return the places by treatment, then seed. A grouped run that was deleted has none."""
        runs, _ = runs_in(self.root)
        return self._bred_slots(runs) + self._grouped_slots(runs)

    def _bred_slots(self, runs: list[Run]) -> list[Slot]:
        bred = {}
        for run in runs:
            member = run.manifest.member
            if member and member.study == self.id:
                bred[member.treatment, member.seed] = run
        return [
            Slot(label, seed, bred.get((label, seed)))
            for label in self.manifest.treatments
            for seed in self.manifest.seeds
        ]

    def _grouped_slots(self, runs: list[Run]) -> list[Slot]:
        by_id = {run.id: run for run in runs}
        slots = []
        for label, ids in self.manifest.groups.items():
            present = [by_id[run_id] for run_id in ids if run_id in by_id]
            slots += [Slot(label, _seed_of(run, place), run) for place, run in enumerate(present)]
        return slots

    @cached_property
    def finished(self) -> tuple[FinishedSlot, ...]:
        """The places whose runs were finished when this was first asked, or the snapshot's."""
        finished = self._finished_now()
        if self.snapshot is None or snapshots.is_of(self.snapshot, _runs_of(finished)):
            return finished
        marked = snapshots.marked_in(self.snapshot, _runs_of(self.slots()))
        chosen = tuple(slot for slot in finished if slot.run in marked)
        if not snapshots.is_of(self.snapshot, _runs_of(chosen)):
            raise GpgmError("The study's runs have changed since this page was loaded. Reload it.")
        return chosen

    def take_snapshot(self) -> str:
        """Return a text with which another handle finds the same finished runs as this one."""
        return snapshots.snapshot_of(_runs_of(self.finished), _runs_of(self.slots()))

    def _finished_now(self) -> tuple[FinishedSlot, ...]:
        runs_folder = self.root / Run.shelf
        changed_at = self.manifest_path.stat().st_mtime_ns, runs_folder.stat().st_mtime_ns
        known = _complete_studies.get(self.folder)
        if known and known.changed_at == changed_at:
            return known.slots

        slots = self.slots()
        finished = tuple(
            FinishedSlot(treatment, seed, run)
            for treatment, seed, run in slots
            if run and run.is_finished()
        )
        if len(finished) == len(slots):
            _complete_studies[self.folder] = _Listing(changed_at, finished)
        return finished

    @property
    def progress_unit(self) -> str:
        """All its runs have the same unit, and those that it breeds have generations."""
        for run_id in self.manifest.grouped:
            with suppress(GpgmError, OSError):  # The run may be deleted or damaged.
                return Run(self.root / Run.shelf / run_id).progress_unit
        return super().progress_unit

    def progress(self) -> tuple[int, int]:
        """Return how many generations are finished over all its runs, and their total."""
        done = 0
        total = 0
        for slot in self.slots():
            if slot.run:
                done += len(slot.run.finished())
                total += len(slot.run.generations)
            else:
                source = self.manifest.treatments[slot.treatment].source
                assert isinstance(source, Evolved)
                total += source.settings.generations + 1
        return done, total

    def is_finished(self) -> bool:
        return all(slot.run and slot.run.is_finished() for slot in self.slots())


def _runs_of(slots: Iterable[Slot | FinishedSlot]) -> set[Run]:
    return {slot.run for slot in slots if slot.run}


def _seed_of(run: Run, place: int) -> int:
    """Return a grouped run's own seed or, if it has none, its place in the group."""
    if run.manifest.member:
        return run.manifest.member.seed
    source = run.manifest.recipe.source
    return source.settings.seed if isinstance(source, Evolved) else place
