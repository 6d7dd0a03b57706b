"""The records that say what a run is.

Its manifest, ``run.json``, holds its recipe and is fixed when the run is created. Its outline,
``outline.json``, is fixed once its programs are known.
"""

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
from gpgm_core.version import __version__
from gpgm_core.workspace.files import reading, write_atomically

FORMAT = 1
ID = "[a-z0-9-]{1,60}"
Id = Annotated[str, Field(pattern=f"^{ID}$")]
"""The name of a stored folder. It has no dots or slashes, so it cannot lead to another one."""

_LIBRARIES = ("deap", "networkx", "numba", "numpy")  # whose versions a manifest notes


def _unusual(settings: BaseModel, usual: BaseModel) -> list[str]:
    """Return a phrase for each setting that is not the usual one, such as "max depth 7"."""
    phrases = []
    for key, value in settings:
        if value != getattr(usual, key):
            phrase = f"{key.replace('_', ' ')} {value}"
            phrases.append(phrase.removesuffix(" True"))  # a switch is named without its value
    return phrases


def first_and_more(first: str, count: int) -> str:
    return f"{first} and {count - 1} more" if count > 1 else first


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Data(_Record):
    """A user's table to fit. The run keeps a copy of its numbers."""

    file: str
    target: str
    digest: str


class _Source(_Record):
    """Where a run's populations come from."""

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
        phrases = [
            settings.treatment,
            f"population {settings.population:,}",
            f"seed {settings.seed}",
        ]
        if self.data:
            phrases.append(f"fitting {self.data.target} in {self.data.file}")
        usual = Evolution(
            treatment=settings.treatment,
            seed=settings.seed,
            population=settings.population,
        )
        return ", ".join(phrases + _unusual(settings, usual))


class Imported(_Source):
    """The populations come from files. ``digest`` identifies their contents."""

    kind: Literal["imported"] = "imported"
    files: tuple[str, ...] = Field(min_length=1)
    digest: str
    reading: Reading = Reading()

    def describe(self) -> str:
        files = first_and_more(self.files[0], len(self.files))
        phrases = [f"imported from {files}"]
        return ", ".join(phrases + _unusual(self.reading, Reading()))


class Recorded(_Source):
    """Another program stores the populations as it breeds them."""

    kind: Literal["recorded"] = "recorded"
    library: str
    token: str  # random, so that no two recordings have the same recipe
    settings: dict[str, bool | int | float] | None = None  # if gpgm ran the loop

    def describe(self) -> str:
        return f"recorded from {self.library}"


class Derived(_Source):
    """The populations come from other runs."""

    kind: Literal["derived"] = "derived"
    run: str  # the name that the first of those runs had
    origins: tuple[Id, ...]  # the ids of them all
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
        runs = first_and_more(self.run, len(self.origins))
        if self.bands:
            return f"the programs of {runs}, in fitness bands"
        return f"the programs of {runs}"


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
        """Return the settings that apply by name, without the seed."""
        values: dict[str, Any] = {}
        if isinstance(self.source, Evolved | Recorded) and self.source.settings:
            values.update(dict(self.source.settings))
        for group in (self.alignment, self.focus, self.learning):
            values.update(dict(group))

        values.pop("seed", None)
        if self.source.fitness_data:  # the user's table takes the place of the problem
            values.pop("problem", None)
        return {key: value for key, value in values.items() if value is not None}

    def describe(self) -> str:
        """Name the source, and every setting that is not the usual one."""
        phrases = [self.source.describe()]
        phrases += _unusual(self.focus, Focus())
        phrases += _unusual(self.alignment, Alignment())
        phrases += _unusual(self.learning, Learning())
        return ", ".join(phrases)


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "gpgm": __version__}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


class Membership(_Record):
    """The place of a run that a study bred."""

    study: Id  # the study's id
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

    def write(self, path: Path) -> None:
        """Store it. A field that has an alias is stored under that."""
        write_atomically(path, self.model_dump_json(by_alias=True).encode())


class RunManifest(Manifest):
    """The contents of ``run.json``."""

    recipe: Recipe
    member: Membership | None = None


class Outline(_Record):
    """The contents of ``outline.json``: the generations, and the tree that they are aligned on."""

    generations: tuple[int, ...]  # empty while they are being recorded
    prototype: Prototype
    higher_is_better: bool = False
    warnings: tuple[str, ...] = ()
    unit: str = "generation"  # or what stands in for a generation: "band" or "window"
    steps: tuple[str, ...] = ()  # what each generation covers, if its number does not say

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        ascending = list(self.generations) == sorted(set(self.generations))
        steps_match = not self.steps or len(self.steps) == len(self.generations)
        if not (ascending and steps_match):
            raise ValueError("the generations should ascend, each with its step or all without")
        return self

    @property
    def better(self) -> str:
        """Which fitness is better, in a word."""
        return "higher" if self.higher_is_better else "lower"

    def title(self, generation: int) -> str:
        """Name a generation for a heading, as in "Window 2 (iterations 501 to 1,000)"."""
        title = f"{self.unit.capitalize()} {generation}"
        if not self.steps:
            return title
        step = self.steps[self.generations.index(generation)]
        return f"{title} ({step})"


def check_format(path: Path) -> bytes:
    """Return the content of a JSON file, unless it states a format that this gpgm cannot read."""
    content = path.read_bytes()
    with reading(path):
        stated = json.loads(content)["format"]
        if stated > FORMAT:
            raise GpgmError(
                f"{path} has format {stated}, and this gpgm reads up to {FORMAT}. Upgrade gpgm."
            )
    return content
