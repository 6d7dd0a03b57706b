"""Every adjustable setting, declared once.

The command line's flags and the dashboard's form fields are generated from these groups.
"""

import inspect
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from gpgm_core.errors import GpgmError

MAX_COLUMNS = 255  # column numbers are bytes, and one value marks "no column"
MAX_CLASSES = 100  # of a target
MAX_POPULATION = 1_000_000
MAX_GENERATIONS = 100_000
MAX_RUNS = 5000  # that one study breeds
MAX_ITERATIONS = 20_000_000  # of all a sampling's chains together
SEED_COUNT = 2**32  # seeds go from 0 to just below this
_RATE_TOLERANCE = 1e-9  # rates that add up to 1 may exceed it by a rounding error

ProblemName = Literal[
    "pagie-2d",
    "koza-1",
    "nguyen-7",
    "keijzer-6",
    "vladislavleva-4",
    "multiplexer-6",
    "even-parity-3",
    "even-parity-4",
    "even-parity-5",
]
DEFAULT_PROBLEM = "pagie-2d"

TREATMENTS: dict[str, dict[str, float]] = {
    "crossover": {"tournament": 7, "crossover": 0.9, "mutation": 0.0, "sampling": 0.0},
    "mutation": {"tournament": 7, "crossover": 0.0, "mutation": 1.0, "sampling": 0.0},
    "no-operators": {"tournament": 7, "crossover": 0.0, "mutation": 0.0, "sampling": 0.0},
    "no-selection": {"tournament": 1, "crossover": 0.9, "mutation": 0.0, "sampling": 0.0},
    "eda": {"tournament": 7, "crossover": 0.0, "mutation": 0.0, "sampling": 1.0},
}
PAPER_TREATMENTS = ("crossover", "mutation", "no-operators", "no-selection")


def setting(default: Any, title: str, description: str, **limits: Any) -> Any:
    """Declare a setting. ``limits`` are pydantic's, such as ``ge=1``."""
    return Field(default, title=title, description=description, **limits)


class Settings(BaseModel):
    """An immutable, validated group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build from a user's values, where None means the default, or raise a readable error."""
        given = {key: value for key, value in values.items() if value is not None}
        try:
            return cls(**given)
        except ValidationError as error:
            raise GpgmError(cls._first_fault(error)) from None

    @classmethod
    def among(cls, values: dict[str, Any]) -> Self:
        """Build from the entries of ``values`` that belong to this group."""
        belonging = {key: values.get(key) for key in cls.model_fields}
        return cls.of(**belonging)

    @classmethod
    def _first_fault(cls, error: ValidationError) -> str:
        """Put the first fault that pydantic found into a sentence."""
        fault = error.errors()[0]
        if not fault["loc"]:  # it is in several settings together, and has its own sentence
            return str(fault["ctx"]["error"])
        key = str(fault["loc"][0])
        if key not in cls.model_fields:
            return f"There is no setting called {key!r}."
        title = cls.model_fields[key].title
        rule = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
        return f"{title} {rule} (got {fault['input']!r})."


class ProblemChoice(Settings):
    """What programs should solve, and the symbols that they are made of."""

    problem: ProblemName = setting(DEFAULT_PROBLEM, "Problem", "What the programs should solve.")
    functions: str | None = setting(
        None, "Functions", "As in +,-,*,%,sin. By default the problem's own."
    )
    constants: str | None = setting(
        None,
        "Constants",
        "Numbers, random (drawn from -1 to 1) or none, with commas. By default the problem's own.",
    )


class Evolution(ProblemChoice):
    """A GP run. The defaults are the paper's, and the treatment presets selection and rates."""

    treatment: Literal["crossover", "mutation", "no-operators", "no-selection", "eda"] = setting(
        "crossover", "Treatment", "Preset for the tournament size and the operator rates."
    )
    seed: int = setting(0, "Seed", "The same seed gives the same run.", ge=0, lt=SEED_COUNT)
    population: int = setting(
        10_000, "Population", "Programs in each generation.", ge=1, le=MAX_POPULATION
    )
    generations: int = setting(
        40, "Generations", "Generations bred after generation 0.", ge=0, le=MAX_GENERATIONS
    )
    tournament: int = setting(7, "Tournament size", "1 selects uniformly.", ge=1, le=1000)
    crossover: float = setting(0.9, "Crossover rate", "Chance of subtree crossover.", ge=0, le=1)
    mutation: float = setting(0.0, "Mutation rate", "Chance of subtree mutation.", ge=0, le=1)
    sampling: float = setting(
        0.0,
        "Sampling rate",
        "Chance of a draw from a network of the selected programs.",
        ge=0,
        le=1,
    )
    elites: int = setting(
        0, "Elites", "Best programs that pass to the next generation unchanged.", ge=0
    )
    max_depth: int = setting(5, "Depth limit", "A lone leaf has depth 0.", ge=1, le=17)
    init_min_depth: int = setting(
        1, "Least initial depth", "Start of the initial ramp.", ge=0, le=10
    )
    init_max_depth: int = setting(
        5,
        "Greatest initial depth",
        "End of the initial ramp, capped by the depth limit.",
        ge=0,
        le=10,
    )
    grow_chance: float = setting(
        0.5, "Grow chance", "Chance that an initial program is grown rather than full.", ge=0, le=1
    )
    duplicate_retries: int = setting(
        100, "Duplicate retries", "Redraws of a duplicate in generation 0.", ge=0, le=1000
    )
    function_chance: float = setting(
        0.9,
        "Function chance",
        "Chance that an operator picks a function rather than a leaf.",
        ge=0,
        le=1,
    )
    mutation_depth: int = setting(
        4, "Mutation depth", "Greatest depth of a new subtree.", ge=0, le=10
    )
    drift: bool = setting(
        False, "Drift", "A control: select on random numbers, and only record the true fitness."
    )

    @model_validator(mode="before")
    @classmethod
    def _apply_treatment(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Take from the treatment whichever of its settings are not given."""
        treatment = str(values.get("treatment", "crossover"))
        preset = TREATMENTS.get(treatment, {})  # an unknown treatment is refused afterwards
        return preset | values

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.crossover + self.mutation + self.sampling > 1 + _RATE_TOLERANCE:
            raise ValueError(
                f"The rates of crossover ({self.crossover:g}), mutation ({self.mutation:g}) "
                f"and sampling ({self.sampling:g}) add up to more than 1."
            )
        if self.elites > self.population:
            raise ValueError(
                f"There are more elites ({self.elites}) than programs ({self.population})."
            )
        if self.init_min_depth > min(self.init_max_depth, self.max_depth):
            raise ValueError(
                "The least initial depth is above the greatest one, or above the depth limit."
            )
        return self


class Repeats(Settings):
    """How often a study runs each treatment."""

    runs: int = setting(
        30, "Runs", "Runs of each treatment, each with a seed of its own.", ge=1, le=MAX_RUNS
    )


_OPTIONAL_COLUMN = "Its name, its number from 1, or none."
_ABOUT_ENCODING = "The text's encoding, such as cp1251 or shift_jis. By default it is detected."


class Reading(Settings):
    """How to read a file of programs, where it does not say or is misunderstood."""

    better: Literal["auto", "lower", "higher"] = setting(
        "auto", "Better fitness", "Whether lower or higher is better."
    )
    syntax: Literal["auto", "lisp", "call", "infix", "c"] = setting(
        "auto", "Syntax", "As in (+ x 1), add(x, 1), x + 1, or ECJ's C style."
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "Decimal mark", "What marks the decimals in numbers."
    )
    program_column: str | None = setting(None, "Program column", "Its name, or its number from 1.")
    fitness_column: str | None = setting(None, "Fitness column", "Its name, or its number from 1.")
    generation_column: str | None = setting(
        None, "Generation column", "Its name, or its number from 1."
    )
    run: str | None = setting(None, "Run", "Which to read, if the file holds several.")
    run_column: str | None = setting(
        None, "Run column", "Its name, its number from 1, or none to pool several runs."
    )
    tree: int = setting(0, "Tree", "Which of an individual's trees to read, from 0.", ge=0)
    subpopulation: int | None = setting(
        None, "Subpopulation", "Which of ECJ's to read, from 0. By default all.", ge=0
    )
    skip_bad_rows: bool = setting(
        False, "Skip bad rows", "Count rows that cannot be read, instead of stopping."
    )
    id_column: str | None = setting(None, "Id column", _OPTIONAL_COLUMN)
    parent_column: str | None = setting(None, "Parent column", _OPTIONAL_COLUMN)
    second_parent_column: str | None = setting(None, "Second parent column", _OPTIONAL_COLUMN)
    operator_column: str | None = setting(None, "Operator column", _OPTIONAL_COLUMN)
    keep: str | None = setting(
        None, "Columns to keep", "Further numbers to store, as in test_error,age."
    )
    encoding: str | None = setting(None, "Encoding", _ABOUT_ENCODING)
    line_pattern: str | None = setting(
        None,
        "Line pattern",
        "A regular expression for a log's lines, with groups named program, fitness, generation.",
    )

    @field_validator("keep")
    @classmethod
    def _check_keep(cls, keep: str | None) -> str | None:
        if keep is not None and not keep.replace(",", "").strip():
            raise ValueError("should name a column, or several with commas")
        return keep

    @property
    def kept_columns(self) -> list[str]:
        return names_in(self.keep)


def names_in(text: str | None) -> list[str]:
    """Split a list of column names at its commas."""
    names = [part.strip() for part in (text or "").split(",")]
    return [name for name in names if name]


class TableReading(Settings):
    """How to read a table of data, where it does not say or is misunderstood."""

    header: Literal["auto", "none", "yes"] = setting(
        "auto", "Header", "Whether the first row names the columns."
    )
    ignore: str | None = setting(
        None, "Columns to leave out", "Columns to leave out, such as an identifier, with commas."
    )
    categorical: str | None = setting(
        None, "Columns of labels", "Columns whose numbers, and NA, are mere labels, with commas."
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "Decimal mark", "What marks the decimals in numbers."
    )
    encoding: str | None = setting(None, "Encoding", _ABOUT_ENCODING)
    state_counts: Literal["auto", "yes", "none"] = setting(
        "auto", "Row of state counts", "Whether the second row gives numbers of states."
    )
    row_numbers: Literal["auto", "keep"] = setting(
        "auto", "Row numbers", "Whether to keep a column that only numbers the rows."
    )

    @property
    def ignored_columns(self) -> list[str]:
        return names_in(self.ignore)

    @property
    def categorical_columns(self) -> list[str]:
        return names_in(self.categorical)


NUMERIC_TABLE_KEYS = [key for key in TableReading.model_fields if key != "categorical"]
"""The settings for a table that holds only numbers."""


class Labelling(Settings):
    """How a table's missing cells and measurements become the states of a network."""

    missing: Literal["state", "drop"] = setting(
        "state", "Missing cells", "Give missing cells a state of their own, or drop their rows."
    )
    bins: int | None = setting(
        None, "Bins", "Cut each column of measurements into this many quantiles.", ge=2, le=32
    )


class Alignment(Settings):
    """How programs become a table."""

    positions: int = setting(
        63,
        "Position limit",
        "Most positions to model. A larger tree keeps its most occupied ones.",
        ge=1,
        le=MAX_COLUMNS,
    )
    max_constants: int = setting(
        16,
        "Constant limit",
        "With more distinct numbers than this, they all share one state.",
        ge=0,
        le=200,
    )
    bins: int = setting(
        1, "Bins", "Above 1, numbers share this many states, by quantile.", ge=1, le=32
    )
    max_symbols: int = setting(
        100,
        "Symbol limit",
        "Most symbols with a state of their own. The rarest share one.",
        ge=1,
        le=200,
    )
    fitness_classes: int = setting(
        0, "Fitness classes", "Above 1, fitness is a node with this many quantiles.", ge=0, le=10
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        no_column_left = self.fitness_classes > 0 and self.positions == MAX_COLUMNS
        if self.fitness_classes == 1 or no_column_left:
            raise ValueError(
                f"A fitness node needs 2 classes or more, and {MAX_COLUMNS - 1} positions or fewer."
            )
        return self


class Focus(Settings):
    """Which of each generation's individuals are analysed."""

    distinct: bool = setting(
        False, "Each program once", "Count each distinct program once, so that clones add nothing."
    )
    best: float = setting(
        1.0, "Best share", "Analyse only this share of each generation, the fittest.", gt=0, le=1
    )
    worst: float = setting(
        1.0, "Worst share", "Analyse only this share of each generation, the least fit.", gt=0, le=1
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.best < 1 and self.worst < 1:
            raise ValueError("Choose the best share or the worst, not both.")
        return self


class Pooling(Settings):
    """Whether fitness bands take the place of generations."""

    bands: int = setting(
        0, "Fitness bands", "Above 0, pool all generations and cut them into bands.", ge=0, le=100
    )


class Learning(Settings):
    """How a network is learned from a table."""

    score: Literal["bdeu", "bic", "qnml"] = setting(
        "bdeu", "Score", "What makes one network better than another."
    )
    sample_size: float = setting(
        1.0, "Sample size", "BDeu's equivalent sample size.", ge=1e-6, le=1e6
    )
    max_parents: int = setting(
        3, "Parent limit", "Most network parents of one variable.", ge=1, le=4
    )
    effort: Literal["default", "thorough"] = setting(
        "default",
        "Effort",
        "The default screens large parent sets; thorough scores them all and searches longer.",
    )
    search: Literal["memetic", "ga", "k2-depth-first", "k2-breadth-first"] = setting(
        "memetic", "Search", "The paper's GA and K2 are for comparison, and find worse networks."
    )


class Targeting(Settings):
    """Whether trees classify, or predict a number."""

    target_kind: Literal["auto", "class", "number"] = setting(
        "auto", "Kind of target", "Classes or a number. By default, measurements are a number."
    )


class Predicting(Settings):
    """What a table of predictions holds."""

    level: float = setting(
        0.9, "Level", "For a number, the chance that it lies in its interval.", gt=0, lt=1
    )
    keep: str | None = setting(
        None, "Columns to keep", "Columns to copy to the result, such as identifiers, with commas."
    )


class TreePrior(Settings):
    """The prior on trees: a node at depth d splits with chance alpha * (1 + d) ** -beta.

    The defaults of alpha and beta are the paper's.
    """

    alpha: float = setting(0.95, "Alpha", "Chance that the root splits.", gt=0, lt=1)
    beta: float = setting(0.8, "Beta", "How quickly that chance falls with depth.", ge=0, le=20)
    min_leaf: int = setting(5, "Least leaf size", "Fewest rows on each side of a split.", ge=1)


class Chains(Settings):
    """How a sampling's chains move, how long they are, and what is kept of them."""

    proposal: Literal["branch", "sequential"] = setting(
        "branch", "Proposal", "Regrow one branch, or all that was grown after a point."
    )
    plain: bool = setting(
        False, "Plain", "Only the paper's move, without local moves and tempering."
    )
    iterations: int = setting(250_000, "Iterations", "Of each chain.", ge=20, le=MAX_ITERATIONS)
    chains: int = setting(
        4, "Chains", "Independent chains, which show whether they have mixed.", ge=1, le=64
    )
    temperatures: int = setting(
        8, "Temperatures", "Of each chain, unless it is plain.", ge=1, le=16
    )
    kept: int = setting(
        10_000, "Trees kept", "About how many of each chain's trees to store.", ge=10, le=100_000
    )
    burn_in: float = setting(
        0.2, "Burn-in", "Share of each chain to leave out at its start.", ge=0, le=0.5
    )
    seed: int = setting(0, "Seed", "The same seed gives the same chains.", ge=0, lt=SEED_COUNT)

    @property
    def burnt(self) -> int:
        """The number of iterations that are left out at the start of each chain."""
        return int(self.burn_in * self.iterations)

    def spans(self, length: int) -> list[range]:
        """Cut a chain's iterations into ranges of this length. The last may be shorter."""
        starts = range(0, self.iterations, length)
        return [range(start, min(start + length, self.iterations)) for start in starts]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.iterations * self.chains > MAX_ITERATIONS:
            raise ValueError(f"The chains may have {MAX_ITERATIONS:,} iterations between them.")
        return self


class Windows(Settings):
    """How one chain of a sampling becomes a run."""

    chain: int = setting(1, "Chain", "Of a sampling: the chain to cut into windows.", ge=1)
    windows: int = setting(
        20,
        "Windows",
        "Of a sampling: how many windows, which stand in for generations.",
        ge=1,
        le=1000,
    )


def keys(*groups: type[Settings]) -> list[str]:
    """Return the names of the settings in these groups."""
    return [key for group in groups for key in group.model_fields]


def refuse_unknown(values: Iterable[str], known: Iterable[str]) -> None:
    """Refuse any name among ``values`` that is not a known one."""
    unknown = set(values) - set(known)
    if unknown:
        raise GpgmError(f"There is no setting called {min(unknown)!r}.")


Warn = Callable[[str], object]
"""What is told of a setting that has no effect. A command prints it, and a form refuses it."""


def stay_silent(_message: str) -> None:
    """Take a message that nobody needs, such as one that a form's preview has shown."""


def warn_in_python(message: str) -> None:
    """Issue a warning that points to the line that called into gpgm."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("gpgm_core."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)


def warn_of_unused(
    values: Mapping[str, Any], unused: Iterable[str], because: str, warn: Warn
) -> None:
    """Warn of each of the ``unused`` settings that is given in ``values``."""
    for key in unused:
        if values.get(key) is not None:
            name = key.replace("_", "-")
            warn(f"The setting {name!r} has no effect, because {because}. Leave it out.")


def warn_of_idle_search(
    learnings: Collection[Learning], values: Mapping[str, Any], warn: Warn
) -> None:
    """Warn of each setting in ``values`` that none of these searches uses."""
    if all(learning.search != "memetic" for learning in learnings):
        warn_of_unused(values, ["effort"], "only the memetic search has one", warn)


def warn_of_idle_chains(chains: Chains, values: Mapping[str, Any], warn: Warn) -> None:
    """Warn of each setting in ``values`` that these chains do not use."""
    if chains.plain:
        warn_of_unused(values, ["temperatures"], "a plain chain is not tempered", warn)


def worker_count(requested: int | None) -> int:
    """Return how many threads to use: as requested, or else one for each usable core."""
    if requested is None:
        return _usable_cores()
    if requested < 1:
        raise GpgmError(f"The number of workers should be at least 1 (got {requested}).")
    return requested


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # Linux can confine a process to some of the cores
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
