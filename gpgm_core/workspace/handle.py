"""What runs, studies and samplings have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from gpgm_core.workspace.manifest import Description


@dataclass(frozen=True)
class Handle(ABC):
    """A handle on a folder. Files only ever appear whole, so any process may read while one writes."""

    folder: Path

    @property
    @abstractmethod
    def description(self) -> Description: ...

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """Return how much is stored, and how much there will be."""

    @abstractmethod
    def is_finished(self) -> bool: ...

    @property
    def id(self) -> str:
        """Unique for good: a later one with the same name gets another."""
        return self.folder.name

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def created(self) -> datetime:
        return self.description.created

    def now(self) -> Self:
        """Return a handle that has read nothing yet."""
        return type(self)(self.folder)

    def is_recording(self) -> bool:
        return False
