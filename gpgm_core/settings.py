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


def _plain(value: Any) -> Any:
    """Turn NumPy's and pandas's numbers and arrays into Python's, without loading either."""
    return value.tolist() if hasattr(value, "tolist") else value


class Settings(BaseModel):
    """An immutable, validated group of settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Build from a user's values, where None means the default, or raise a readable error."""
        given = {key: _plain(value) for key, value in values.items() if value is not None}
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

    problem: ProblemName = setting(
        DEFAULT_PROBLEM, "Problem", "The built-in problem that the programs should solve."
    )
    functions: str | None = setting(
        None,
        "Functions",
        "The functions that programs may use, as in +,-,*,%,sin. By default, the problem's own.",
    )
    constants: str | None = setting(
        None,
        "Constants",
        "The constants that programs may use, separated by commas: numbers, random (drawn from -1 "
        "to 1), or none. By default, the problem's own.",
    )


class Evolution(ProblemChoice):
    """A GP run. The defaults are the paper's, and the treatment presets selection and rates."""

    treatment: Literal["crossover", "mutation", "no-operators", "no-selection", "eda"] = setting(
        "crossover", "Treatment", "A preset for the tournament size and the operator rates."
    )
    seed: int = setting(
        0, "Seed", "The random seed. The same seed gives the same run.", ge=0, lt=SEED_COUNT
    )
    population: int = setting(
        10_000, "Population", "The number of programs in each generation.", ge=1, le=MAX_POPULATION
    )
    generations: int = setting(
        40,
        "Generations",
        "The number of generations to breed after generation 0.",
        ge=0,
        le=MAX_GENERATIONS,
    )
    tournament: int = setting(
        7, "Tournament size", "The tournament size. A size of 1 selects at random.", ge=1, le=1000
    )
    crossover: float = setting(
        0.9,
        "Crossover rate",
        "The chance that an offspring is made by subtree crossover.",
        ge=0,
        le=1,
    )
    mutation: float = setting(
        0.0,
        "Mutation rate",
        "The chance that an offspring is made by subtree mutation.",
        ge=0,
        le=1,
    )
    sampling: float = setting(
        0.0,
        "Sampling rate",
        "The chance that an offspring is drawn from a network that is learned from the selected "
        "programs, as in an EDA.",
        ge=0,
        le=1,
    )
    elites: int = setting(
        0, "Elites", "How many of the best programs pass unchanged to the next generation.", ge=0
    )
    max_depth: int = setting(
        5,
        "Depth limit",
        "The greatest depth of a program. A single terminal has depth 0.",
        ge=1,
        le=17,
    )
    init_min_depth: int = setting(
        1,
        "Least initial depth",
        "The lowest depth in the ramped initialisation of generation 0.",
        ge=0,
        le=10,
    )
    init_max_depth: int = setting(
        5,
        "Greatest initial depth",
        "The highest depth in the ramped initialisation. The depth limit also applies.",
        ge=0,
        le=10,
    )
    grow_chance: float = setting(
        0.5,
        "Grow chance",
        "The chance that an initial program is made by the grow method, not the full one.",
        ge=0,
        le=1,
    )
    duplicate_retries: int = setting(
        100,
        "Duplicate retries",
        "How often to try again when an initial program duplicates an earlier one.",
        ge=0,
        le=1000,
    )
    function_chance: float = setting(
        0.9,
        "Function chance",
        "The chance that crossover or mutation acts on a function, not on a terminal.",
        ge=0,
        le=1,
    )
    mutation_depth: int = setting(
        4, "Mutation depth", "The greatest depth of a subtree that mutation grows.", ge=0, le=10
    )
    drift: bool = setting(
        False,
        "Drift",
        "Select on random numbers instead of fitness, as a control that cannot learn. The true "
        "fitness is still recorded.",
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
        30,
        "Runs",
        "The number of runs of each treatment, each with its own seed.",
        ge=1,
        le=MAX_RUNS,
    )


_ABOUT_ENCODING = "The text's encoding, such as cp1251 or shift_jis. By default it is detected."


class Reading(Settings):
    """How to read a file of programs, where it does not say or is misunderstood."""

    better: Literal["auto", "lower", "higher"] = setting(
        "auto", "Better fitness", "Whether lower or higher fitness is better."
    )
    syntax: Literal["auto", "lisp", "call", "infix", "c"] = setting(
        "auto",
        "Syntax",
        "How the programs are written: lisp is (+ x 1), call is add(x, 1), infix is x + 1, and c "
        "is ECJ's C style.",
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "Decimal mark", "Whether numbers have a decimal point or a decimal comma."
    )
    program_column: str | None = setting(
        None, "Program column", "The column with the programs: its name, or its number from 1."
    )
    fitness_column: str | None = setting(
        None, "Fitness column", "The column with the fitness: its name, its number from 1, or none."
    )
    generation_column: str | None = setting(
        None,
        "Generation column",
        "The column with the generation: its name, its number from 1, or none.",
    )
    run: str | None = setting(None, "Run", "Which run to read, if the file holds several.")
    run_column: str | None = setting(
        None,
        "Run column",
        "The column that tells several runs apart: its name, its number from 1, or none to pool "
        "the runs.",
    )
    tree: int = setting(
        0, "Tree", "Which tree to read if an individual has several, counted from 0.", ge=0
    )
    subpopulation: int | None = setting(
        None,
        "Subpopulation",
        "Which subpopulation of an ECJ dump to read, counted from 0. By default, all.",
        ge=0,
    )
    skip_bad_rows: bool = setting(
        False, "Skip bad rows", "Skip and count the rows that cannot be read, instead of stopping."
    )
    id_column: str | None = setting(
        None,
        "Id column",
        "The column with each individual's id: its name, its number from 1, or none.",
    )
    parent_column: str | None = setting(
        None,
        "Parent column",
        "The column with the id of the parent that was copied: its name, its number from 1, or "
        "none.",
    )
    second_parent_column: str | None = setting(
        None,
        "Second parent column",
        "The column with the id of the parent that gave a subtree: its name, its number from 1, "
        "or none.",
    )
    operator_column: str | None = setting(
        None,
        "Operator column",
        "The column with the operator that made each individual: its name, its number from 1, or "
        "none.",
    )
    keep: str | None = setting(
        None,
        "Columns to keep",
        "Other columns of numbers to store for each individual, as in test_error,age.",
    )
    encoding: str | None = setting(None, "Encoding", _ABOUT_ENCODING)
    line_pattern: str | None = setting(
        None,
        "Line pattern",
        "A regular expression that picks the individuals out of a log. It needs a group named "
        "program, and may have others such as fitness and generation.",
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
        "auto", "Header", "Whether the table's first row names the columns."
    )
    ignore: str | None = setting(
        None,
        "Columns to leave out",
        "Columns of the table to leave out, such as an identifier, separated by commas.",
    )
    categorical: str | None = setting(
        None,
        "Columns of labels",
        "Columns to read as labels even if they hold numbers or NA, separated by commas.",
    )
    decimal: Literal["auto", "point", "comma"] = setting(
        "auto", "Decimal mark", "Whether numbers have a decimal point or a decimal comma."
    )
    encoding: str | None = setting(None, "Encoding", _ABOUT_ENCODING)
    state_counts: Literal["auto", "yes", "none"] = setting(
        "auto",
        "Row of state counts",
        "Whether the table's second row gives each column's number of states, as in GOBNILP's "
        "files.",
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
        None,
        "Bins",
        "Cut each column of continuous measurements into this many classes, by quantile.",
        ge=2,
        le=32,
    )


class Alignment(Settings):
    """How programs become a table."""

    positions: int = setting(
        63,
        "Position limit",
        "How many positions of the prototype tree to model at most. If it has more, the most "
        "occupied ones are used.",
        ge=1,
        le=MAX_COLUMNS,
    )
    max_constants: int = setting(
        16,
        "Constant limit",
        "If the programs have more distinct constants than this, the network treats them all as "
        "one symbol.",
        ge=0,
        le=200,
    )
    bins: int = setting(
        1,
        "Bins",
        "Above 1, the network groups the constants into this many bins, by quantile.",
        ge=1,
        le=32,
    )
    max_symbols: int = setting(
        100,
        "Symbol limit",
        "How many symbols the network tells apart at most. Beyond that, the rarest are grouped by "
        "arity.",
        ge=1,
        le=200,
    )
    fitness_classes: int = setting(
        0,
        "Fitness classes",
        "With 2 or more, add fitness to the network as a node with this many classes, by quantile.",
        ge=0,
        le=10,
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
        1.0,
        "Best share",
        "Analyse only the fittest share of each generation, such as 0.1.",
        gt=0,
        le=1,
    )
    worst: float = setting(
        1.0,
        "Worst share",
        "Analyse only the least fit share of each generation, such as 0.1.",
        gt=0,
        le=1,
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.best < 1 and self.worst < 1:
            raise ValueError("Choose the best share or the worst, not both.")
        return self


class Pooling(Settings):
    """Whether fitness bands take the place of generations."""

    bands: int = setting(
        0,
        "Fitness bands",
        "Above 0, pool all generations, sort the individuals into this many bands by fitness, and "
        "learn a network for each band.",
        ge=0,
        le=100,
    )


class Learning(Settings):
    """How a network is learned from a table."""

    score: Literal["bdeu", "bic", "qnml"] = setting(
        "bdeu", "Score", "The score that the search for a network maximises."
    )
    sample_size: float = setting(
        1.0, "Sample size", "The equivalent sample size of BDeu's prior.", ge=1e-6, le=1e6
    )
    max_parents: int = setting(
        3, "Parent limit", "How many arrows may point to one variable of the network.", ge=1, le=4
    )
    effort: Literal["default", "thorough"] = setting(
        "default",
        "Effort",
        "How hard to search for a network. The default scores only the promising large parent "
        "sets. Thorough scores them all if it can, and searches for longer.",
    )
    search: Literal["memetic", "ga", "k2-depth-first", "k2-breadth-first"] = setting(
        "memetic",
        "Search",
        "How to search for a network. The GA and K2 are those of Hemberg et al. They are there "
        "for comparison, and find worse networks.",
    )


class Targeting(Settings):
    """Whether trees classify, or predict a number."""

    target_kind: Literal["auto", "class", "number"] = setting(
        "auto",
        "Kind of target",
        "Whether the trees predict a class or a number. By default, a target with many different "
        "numbers is a number.",
    )


class Predicting(Settings):
    """What a table of predictions holds."""

    level: float = setting(
        0.9,
        "Level",
        "For a numeric target, the chance that a new observation lies in its interval.",
        gt=0,
        lt=1,
    )
    keep: str | None = setting(
        None,
        "Columns to keep",
        "Columns to copy to the result, such as identifiers, separated by commas.",
    )


class TreePrior(Settings):
    """The prior on trees: a node at depth d splits with chance alpha * (1 + d) ** -beta.

    The defaults of alpha and beta are the paper's.
    """

    alpha: float = setting(
        0.95, "Alpha", "The prior chance that the root of a tree splits.", gt=0, lt=1
    )
    beta: float = setting(
        0.8,
        "Beta",
        "How quickly the prior chance of a split falls with depth. At depth d, the chance is "
        "alpha * (1 + d) ** -beta.",
        ge=0,
        le=20,
    )
    min_leaf: int = setting(5, "Least leaf size", "The fewest rows that a leaf may have.", ge=1)


class Chains(Settings):
    """How a sampling's chains move, how long they are, and what is kept of them."""

    proposal: Literal["branch", "sequential"] = setting(
        "branch",
        "Proposal",
        "What a move regrows from a random point in the tree: only that branch, or (sequential) "
        "everything that was grown after it.",
    )
    plain: bool = setting(
        False,
        "Plain",
        "Use only the regrowing move of Angelopoulos and Cussens, without the other moves and "
        "without tempering.",
    )
    iterations: int = setting(
        250_000, "Iterations", "The number of iterations in each chain.", ge=20, le=MAX_ITERATIONS
    )
    chains: int = setting(
        4,
        "Chains",
        "The number of independent chains. Comparing them shows whether they have mixed.",
        ge=1,
        le=64,
    )
    temperatures: int = setting(
        8,
        "Temperatures",
        "The number of temperatures at which each chain runs. A plain chain has only one.",
        ge=1,
        le=16,
    )
    kept: int = setting(
        10_000,
        "Trees kept",
        "About how many of each chain's trees to store, for predictions and windows.",
        ge=10,
        le=100_000,
    )
    burn_in: float = setting(
        0.2, "Burn-in", "The share of each chain to discard at its start.", ge=0, le=0.5
    )
    seed: int = setting(
        0, "Seed", "The random seed. The same seed gives the same chains.", ge=0, lt=SEED_COUNT
    )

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

    chain: int = setting(
        1, "Chain", "When analysing a sampling: which chain to use, counted from 1.", ge=1
    )
    windows: int = setting(
        20,
        "Windows",
        "When analysing a sampling: how many windows to cut the chain into. Each is shown as a "
        "generation.",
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
