"""What every layout of a population file yields, and what it notices on the way."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from gpgm_core.errors import GpgmError
from gpgm_core.readers.text import FileError
from gpgm_core.settings import Reading

HEADING = re.compile(
    r"(?i)\W*(?:generation|iteration|epoch|gen(?=\W))[\s:#=._]*(\d{1,9})"
    r"(?:\W*|\s*/\s*\d+\W*|\W+(?:of |best|pop|size|\d+ (?:ind|prog)).*\s*)"
)
TITLES, OTHER_RUNS = "titles and comments", "other runs"


class Entry(NamedTuple):
    """An individual, still as text. Its generation is None if the file does not say."""

    line: int
    generation: int | None
    fitness: str
    program: str


@dataclass
class Notes:
    reading: Reading
    layouts: dict[str, None] = field(default_factory=dict)  # an ordered set, like warnings
    warnings: dict[str, None] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    better: tuple[str, str] | None = None  # lower or higher, and how the file says so
    best_only: str | None = None  # why the file cannot be imported
    from_ecj: bool = False

    def bad_row(self, file: object, line: int | None, cause: GpgmError | str) -> None:
        """Stop at a row that cannot be read or, if the user chose so, count it."""
        if not self.reading.skip_bad_rows:
            raise FileError(
                file, line, f"{cause}. (--skip-bad-rows leaves such rows out)"
            ) from None
        if not self.skipped["could not be read"]:
            self.warnings[
                f"The first row that could not be read: {FileError(file, line, cause)}"
            ] = None
        self.skipped["could not be read"] += 1

    def losses(self) -> dict[str, int]:
        """Count the skipped rows that could have been individuals of this run."""
        return {
            why: count
            for why, count in self.skipped.items()
            if count and why not in (TITLES, OTHER_RUNS)
        }

    def only_the_best(self, file: object, how: str) -> None:
        self.best_only = (
            f"{file} holds only the best programs, not whole populations. To record those, {how}."
        )
        self.warnings[self.best_only] = None
