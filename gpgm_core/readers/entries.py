"""What every layout of a population file yields, and what it notices on the way."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.birth_columns import BirthCells
from gpgm_core.readers.text import FileError
from gpgm_core.settings import Reading

# A line that announces a generation, such as "-- Generation 3 --". Its group is the number.
HEADING = re.compile(
    r"(?i)\W*(?:generation|iteration|epoch|gen(?=\W))[\s:#=._]*(\d{1,9})"
    r"(?:\W*|\s*/\s*\d+\W*|\W+(?:of |best|pop|size|\d+ (?:ind|prog)).*\s*)"
)

# Reasons to skip a row, as the user reads them.
TITLES = "titles and comments"
OTHER_RUNS = "other runs"
_UNREADABLE = "could not be read"


class Entry(NamedTuple):
    """An individual, still as text.

    Its generation is None if the file does not say. ``further_cells`` has one cell for each of the
    columns in ``Notes.keep``. ``birth`` is None if the file gives no genealogy.
    """

    line: int
    generation: int | None
    fitness: str
    program: str
    further_cells: tuple[str, ...] = ()
    birth: BirthCells | None = None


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
        if not self.reading.skip_bad_rows:
            advised = f"{cause}. (--skip-bad-rows leaves such rows out)"
            raise FileError(file, line, advised) from None
        if not self.skipped[_UNREADABLE]:
            self.warn(f"The first row that could not be read: {FileError(file, line, cause)}")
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
