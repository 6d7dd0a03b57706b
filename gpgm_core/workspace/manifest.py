"""``run.json``: what a run is, fixed when it is created."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from gpgm_core.settings import Alignment, Evolution, Learning
from gpgm_core.trees.prototype import Prototype

FORMAT = 1


def _changed(settings: BaseModel, usual: BaseModel) -> str:
    return "".join(f", {key.replace('_', ' ')} {value}" for key, value in settings if value != getattr(usual, key))


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Evolved(_Record):
    """The populations are bred here."""

    kind: Literal["evolved"] = "evolved"
    settings: Evolution

    def describe(self) -> str:
        settings = self.settings
        unusual = _changed(
            settings, Evolution(treatment=settings.treatment, seed=settings.seed, population=settings.population)
        )
        return f"{settings.treatment}, population {settings.population:,}, seed {settings.seed}{unusual}"


class Imported(_Record):
    """The populations come from files. ``digest`` identifies their contents."""

    kind: Literal["imported"] = "imported"
    files: tuple[str, ...]
    digest: str

    def describe(self) -> str:
        others = len(self.files) - 1
        return f"imported from {self.files[0]}" + (f" and {others} more" if others else "")


class Recipe(_Record):
    """All that decides a run's results. Asking again for the same recipe resumes the run."""

    source: Annotated[Evolved | Imported, Field(discriminator="kind")]
    alignment: Alignment = Alignment()
    learning: Learning = Learning()
    learning_seed: int = 0

    def describe(self) -> str:
        """Name the source, and every setting that is not the usual one."""
        return self.source.describe() + _changed(self.alignment, Alignment()) + _changed(self.learning, Learning())


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in ("gpgm", "deap", "networkx", "numba", "numpy"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


class Manifest(_Record):
    format: int = FORMAT
    name: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    recipe: Recipe
    versions: dict[str, str] = Field(default_factory=library_versions)
    generations: tuple[int, ...]
    prototype: Prototype
