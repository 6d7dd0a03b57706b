"""What runs, studies and samplings have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Self

from gpgm_core.workspace.manifest import Manifest


@dataclass(frozen=True)
class Handle(ABC):
    """A handle on a folder. Files only appear whole, so any process may read while one writes."""

    kind: ClassVar[str]  # "run", "study" or "sampling"
    shelf: ClassVar[str]  # the workspace's folder for this kind

    folder: Path

    @property
    @abstractmethod
    def manifest(self) -> Manifest: ...

    @abstractmethod
    def describe(self) -> str:
        """Say in a few words what was asked for."""

    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """Return how much is stored, and how much there will be."""

    @abstractmethod
    def is_finished(self) -> bool: ...

    @property
    def progress_unit(self) -> str:
        """What ``progress`` counts, in the plural."""
        return "generations"

    @property
    def id(self) -> str:
        """The folder's name, which is never used again, even if the name that users see is."""
        return self.folder.name

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def title(self) -> str:
        """Its kind and name, to start a sentence with: ``Run 'first'``."""
        return f"{self.kind.capitalize()} {self.name!r}"

    @property
    def created(self) -> datetime:
        return self.manifest.created

    @property
    def manifest_path(self) -> Path:
        return self.folder / f"{self.kind}.json"

    @property
    def root(self) -> Path:
        """The folder of its workspace."""
        return self.folder.parents[1]

    @property
    def owner_id(self) -> str | None:
        """The id of the study that made it, if one did."""
        return None

    def now(self) -> Self:
        """Return a handle that has read nothing yet."""
        return type(self)(self.folder)

    def is_recording(self) -> bool:
        """Say whether a user's program is still adding to it."""
        return False
