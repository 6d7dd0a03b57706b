"""What a run is: ``run.json``, fixed when it is created, and ``outline.json``, once its programs are known."""

import json
import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from gpgm_core.errors import GpgmError
from gpgm_core.settings import (
    Alignment,
    Evolution,
    Focus,
    Learning,
    ProblemChoice,
    Reading,
    Windows,
)
from gpgm_core.trees.prototype import Prototype
from gpgm_core.workspace.files import reading

FORMAT = 1
ID = "[a-z0-9-]{1,60}"
Id = Annotated[str, Field(pattern=f"^{ID}$")]
"""The name of a folder, which nothing may lead out of."""


def _changed(settings: BaseModel, usual: BaseModel) -> str:
    return "".join(
        f", {key.replace('_', ' ')} {value}".removesuffix(" True")
        for key, value in settings
        if value != getattr(usual, key)
    )


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Data(_Record):
    """A user's table to fit. The run keeps a copy of its numbers."""

    file: str
    target: str
    digest: str


class _Source(_Record):
    @property
    def fitness_problem(self) -> ProblemChoice | None:
        """The problem that gives a new program its fitness, or None if gpgm cannot do that."""
        return None

    @property
    def fitness_data(self) -> Data | None:
        """The user's table on which that fitness is measured, if there is one."""
        return None


class Evolved(_Source):
    """The populations are bred here."""

    kind: Literal["evolved"] = "evolved"
    settings: Evolution
    data: Data | None = None

    @property
    def fitness_problem(self) -> ProblemChoice | None:
        return ProblemChoice(problem=self.settings.problem)

    @property
    def fitness_data(self) -> Data | None:
        return self.data

    def describe(self) -> str:
        settings = self.settings
        unusual = _changed(
            settings,
            Evolution(
                treatment=settings.treatment, seed=settings.seed, population=settings.population
            ),
        )
        fitted = f", fitting {self.data.target} in {self.data.file}" if self.data else ""
        return f"{settings.treatment}, population {settings.population:,}, seed {settings.seed}{fitted}{unusual}"


class Imported(_Source):
    """The populations come from files. ``digest`` identifies their contents."""

    kind: Literal["imported"] = "imported"
    files: tuple[str, ...] = Field(min_length=1)
    digest: str
    reading: Reading = Reading()

    def describe(self) -> str:
        others = len(self.files) - 1
        return (
            f"imported from {self.files[0]}"
            + f" and {others} more" * bool(others)
            + _changed(self.reading, Reading())
        )


class Recorded(_Source):
    """Another program stores the populations as it breeds them. ``token`` tells one recording from the next."""

    kind: Literal["recorded"] = "recorded"
    library: str
    token: str
    settings: dict[str, int | float] | None = None  # those that applied, if gpgm ran the loop

    def describe(self) -> str:
        return f"recorded from {self.library}"


class Derived(_Source):
    """The populations come from the runs with the ids ``origins``, of which the first had the name ``run``."""

    kind: Literal["derived"] = "derived"
    run: str
    origins: tuple[Id, ...]
    higher_is_better: bool
    bands: int = 0
    cut_by: tuple[Id, ...] = ()  # the runs whose fitness sets the bands, if not just the origins
    problem: ProblemChoice | None = None
    data: Data | None = None

    @property
    def fitness_problem(self) -> ProblemChoice | None:
        return self.problem

    @property
    def fitness_data(self) -> Data | None:
        return self.data

    def describe(self) -> str:
        others = f" and {len(self.origins) - 1} more" * (len(self.origins) > 1)
        return f"the programs of {self.run}{others}" + ", in fitness bands" * bool(self.bands)


class Windowed(_Source):
    """The populations are windows of a chain, from the sampling that has the id ``origin``."""

    kind: Literal["windowed"] = "windowed"
    sampling: str
    origin: Id
    windows: Windows

    def describe(self) -> str:
        return f"windows of chain {self.windows.chain} of {self.sampling}"


Source = Evolved | Imported | Recorded | Derived | Windowed


class Recipe(_Record):
    """All that decides a run's results. Asking again for the same recipe resumes the run."""

    source: Annotated[Source, Field(discriminator="kind")]
    alignment: Alignment = Alignment()
    focus: Focus = Focus()
    learning: Learning = Learning()
    learning_seed: int = 0

    def values(self) -> dict[str, Any]:
        """Return the settings by name, without the seed."""
        source = self.source
        breeding = dict(source.settings or {}) if isinstance(source, Evolved | Recorded) else {}
        found = breeding | dict(self.alignment) | dict(self.focus) | dict(self.learning)
        unused = ("seed", "problem") if source.fitness_data else ("seed",)
        return {
            key: value for key, value in found.items() if key not in unused and value is not None
        }

    def describe(self) -> str:
        """Name the source, and every setting that is not the usual one."""
        return (
            self.source.describe()
            + _changed(self.focus, Focus())
            + _changed(self.alignment, Alignment())
            + _changed(self.learning, Learning())
        )


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in ("gpgm", "deap", "networkx", "numba", "numpy"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


class Membership(_Record):
    """The place of a run that a study bred. ``study`` is its id."""

    study: Id
    treatment: str
    seed: int


class Manifest(_Record):
    """What the main file of a run, a study or a sampling starts with."""

    format: int = FORMAT
    name: str
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    versions: dict[str, str] = Field(default_factory=library_versions)

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path):
            return cls.model_validate_json(check_format(path))


class RunManifest(Manifest):
    recipe: Recipe
    member: Membership | None = None


class Outline(_Record):
    generations: tuple[int, ...]  # none while they are being recorded
    prototype: Prototype
    higher_is_better: bool = False
    warnings: tuple[str, ...] = ()
    unit: str = "generation"  # what stands in for one
    steps: tuple[str, ...] = ()  # what each covers, if its number does not say

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if list(self.generations) != sorted(set(self.generations)) or len(self.steps) not in (
            0,
            len(self.generations),
        ):
            raise ValueError("the generations should ascend, each with its step or all without")
        return self

    def title(self, generation: int) -> str:
        covers = f" ({self.steps[self.generations.index(generation)]})" if self.steps else ""
        return f"{self.unit.capitalize()} {generation}{covers}"


class _Bound(_Record):
    bound: float


class _Stability(_Record):
    first: list[int]
    second: list[int]
    stability: list[float]
    resamples: list[int]


class _HeldOut(_Record):
    among: list[str]
    model: list[str]
    bits: list[float]
    error: list[float]


CHECKS: dict[str, type[BaseModel]] = {
    "bounds": _Bound,
    "stability": _Stability,
    "held-out": _HeldOut,
}
"""What is computed for a generation on demand, by the folder that keeps it."""


def check_format(path: Path) -> bytes:
    """Return a JSON file that states its format, unless a later version of gpgm wrote it."""
    content = path.read_bytes()
    with reading(path):
        if (found := json.loads(content)["format"]) > FORMAT:
            raise GpgmError(
                f"{path} has format {found}, and this gpgm reads up to {FORMAT}. Upgrade gpgm."
            )
    return content
