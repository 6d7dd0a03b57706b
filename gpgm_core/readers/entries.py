"""What every layout of a population file yields, and what it notices on the way."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.birth_columns import BirthCells
from gpgm_core.readers.text import FileError
from gpgm_core.settings import Reading

# A line that announces a generation, such as "-- Generation 3 --". Its group is the number.
HEADING = re.compile(
    r"(?i)\W*(?:generation(?:-| - )?|iteration|epoch|gen(?=\W))[\s:#=._]*(\d{1,9})"
    r"(?:\W*|\s*/\s*\d+\W*|\W+(?:of |best|pop|size|\d+ (?:ind|prog)).*\s*)"
)
# The same with other words before it, such as "Population at iteration 3". Some words show that a
# line only mentions a generation.
WORDED_HEADING = re.compile(
    r"(?i)(?!.{0,200}\b(?:max|found|stop|total|last|end\b|finish|complet|done|saved|converg))"
    r"[^\w(]{0,80}(?!best)(?:[a-z\d][\w.']{0,30}[-\s:|,\]]{1,5}){0,8}"
    r"\(?(?:generation|iteration|epoch|(?:gen|iter)(?=\W)|after(?= \d+ (?:gen|iter|epoch)))"
    r"(?: n(?:o|r|umber))?[\s:#=._]{0,9}"
    r"(\d{1,9})(?:\s*(?:/|of)\s*\d+)?"
    r"(?:\W*|\W+(?:population|results|(?:generation|iteration|epoch)s?|\(?\d+ [a-z]+)\W*)"
)

HOW_TO_POOL = "or pool them with --run-column none"
_HOW_TO_READ_A_LOG = "If the lines are a log's, --line-pattern picks out their programs. "

MAX_PASSED_OVER = 100_000
"""How many lines of a file may hold no individual, beyond ``PASSED_OVER_EACH`` for each one."""
PASSED_OVER_EACH = 20

# Reasons to skip a row, as the user reads them.
TITLES = "titles and comments"
OTHER_RUNS = "other runs"
_UNREADABLE = "could not be read"


class Entry(NamedTuple):
    """An individual, still as text.

    Its generation is None if the file does not say. ``further_cells`` has one cell for each of the
    columns in ``Notes.keep``. ``birth`` is None if the file gives no genealogy. ``cells`` is its
    whole row in a table. ``is_announced`` says that a heading or a repeated header gave its
    generation a start, so that a lower number cannot be due to the order of the rows.
    ``follows`` says what is just above it: a repeated "header", or a new "run" or "island".
    """

    line: int
    generation: int | None
    fitness: str
    program: str
    further_cells: tuple[str, ...] = ()
    birth: BirthCells | None = None
    cells: Sequence[str] = ()
    is_announced: bool = False
    follows: str | None = None


class Direction(NamedTuple):
    """Whether "lower" or "higher" fitness is better, and how that is known."""

    better: str
    because: str


@dataclass
class Notes:
    """How the user asked for the files to be read, and what the readers noticed in them.

    Attributes:
        keep: The names of the further columns of numbers to read, beside the fitness.
        layouts: The layouts that were met, as an ordered set.
        offered: The settings of the reading that those layouts have a use for.
        warnings: The warnings for the user, as an ordered set.
        skipped: How many rows were skipped for each reason.
        direction: Which fitness is better, if the files say.
        best_only: If the files hold only the best programs, the message that refuses their import.
        unkept: The names of the other columns of numbers, as an ordered set.
        birth_columns: The label of the column that has each role in the genealogy.
        awaited: The columns that stand ready for keys that a JSON file has not shown yet.
        header: The names of the present file's columns.
        has_headings: Whether a heading has announced a generation in the present file.
        allowance: How many more lines without an individual the present file may have.
    """

    reading: Reading
    keep: tuple[str, ...] = ()
    layouts: dict[str, None] = field(default_factory=dict)
    offered: set[str] = field(default_factory=set)
    warnings: dict[str, None] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    direction: Direction | None = None
    best_only: str | None = None
    from_ecj: bool = False
    unkept: dict[str, None] = field(default_factory=dict)
    birth_columns: dict[str, str] = field(default_factory=dict)
    awaited: set[str] = field(default_factory=set)
    header: Sequence[str] = ()
    has_headings: bool = False
    allowance: int = MAX_PASSED_OVER

    def start_file(self) -> None:
        self.awaited = set()
        self.header = ()
        self.has_headings = False
        self.allowance = MAX_PASSED_OVER

    def pass_over(self, file: object, line: int, reason: str | None = TITLES) -> None:
        """Count a line that holds no individual, and refuse a file with little else."""
        if reason is not None:
            self.skipped[reason] += 1
        self.allowance -= 1
        if self.allowance < 0:
            cause = (
                f"over {MAX_PASSED_OVER:,} lines are comments, headings or other text, "
                "which is the limit; remove them first"
            )
            raise FileError(file, line, cause)

    def add_layout(self, layout: str) -> None:
        self.layouts[layout] = None

    def warn(self, warning: str) -> None:
        self.warnings[warning] = None

    def refuse_further_columns(self, file: object, layout: str) -> None:
        """Stop if further columns are asked of a layout that has no named columns."""
        if self.keep:
            cause = (
                f"the column {excerpt(self.keep[0])} cannot be read, as {layout} has no named "
                "columns; use a table with a header, or JSON Lines with keys"
            )
            raise FileError(file, None, cause)

    def bad_row(self, file: object, line: int | None, cause: GpgmError | str) -> None:
        """Stop at a row that cannot be read or, if the user chose so, count it."""
        hint = "" if self.from_ecj or self.reading.line_pattern else _HOW_TO_READ_A_LOG
        if not self.reading.skip_bad_rows:
            advised = f"{cause}. {hint}(--skip-bad-rows leaves such rows out)"
            raise FileError(file, line, advised) from None
        if not self.skipped[_UNREADABLE]:
            fault = FileError(file, line, cause)
            self.warn(f"The first row that could not be read: {fault} {hint}".rstrip())
        self.skipped[_UNREADABLE] += 1

    def losses(self) -> dict[str, int]:
        """Count the skipped rows that could have been individuals of this run."""
        losses = {}
        for reason, count in self.skipped.items():
            if count and reason not in (TITLES, OTHER_RUNS):
                losses[reason] = count
        return losses

    def only_the_best(self, file: object, advice: str) -> None:
        """Note that a file holds no whole populations, with advice on how to record them."""
        self.best_only = (
            f"{file} holds only the best programs, not whole populations. "
            f"To record those, {advice}."
        )
        self.warn(self.best_only)
