"""Finding several runs in one file, by generations that start again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from gpgm_core.errors import excerpt
from gpgm_core.readers.birth_columns import role_of
from gpgm_core.readers.column_names import is_island, plain, roles_named
from gpgm_core.readers.entries import HOW_TO_POOL, Entry, Notes
from gpgm_core.readers.text import File, FileError

_MAX_RUNS = 1000  # A shuffled table seems to start again every few rows.
_SURE_SIZE = 5  # Chance does not keep this many rows of every generation together.
_TRAIT = re.compile(r"(tree|program)?(size|depth|height|length|nodes|complexity|rank|age)|index|")


class SeveralRuns(FileError):
    """A file holds several runs.

    Attributes:
        starts: How many individuals come before each run.
        column: The name of the column that tells the runs apart, if one does.
    """

    starts: list[int]
    column: str | None


@dataclass
class _Run:
    """A stretch of the file in which each generation's rows are together.

    ``constant`` has the cells, by column, that are alike at both ends of all its generations.
    """

    start: int
    first: Entry
    previous_generation: int | None
    is_certain: bool
    constant: dict[int, str]
    sizes: dict[int | None, int] = field(default_factory=dict)


def refusing_restarts(file: File, entries: Iterable[Entry], notes: Notes) -> Iterator[Entry]:
    """Pass the individuals on, and at their end refuse a file that holds several runs."""
    survey = _Survey()
    first = None  # The first and the latest individual of the present generation.
    latest = None
    start = 0
    count = 0
    marks: dict[str, dict[int, int]] = defaultdict(dict)  # The lines, by their individuals' counts.
    for entry in entries:
        if entry.follows and count:
            marks[entry.follows][count] = entry.line
        if first is None or latest is None:
            first = entry
        elif entry.generation != first.generation:
            survey.add(first, latest, start, count - start)
            first = entry
            start = count
        latest = entry
        count += 1
        yield entry
    if first is not None and latest is not None:
        survey.add(first, latest, start, count - start)
    if "run" in marks:
        raise _marked_runs(file, marks["run"], "a heading starts another run")
    if "island" in marks:
        return
    has_one_generation = start == 0 and first is not None and first.generation is not None
    if "header" in marks and has_one_generation and not any(map(is_island, notes.header)):
        raise _marked_runs(file, marks["header"], "the header and the generation come again")
    survey.check(file, notes)


def _marked_runs(file: File, lines: dict[int, int], cause: str) -> SeveralRuns:
    """Return the refusal of runs that start at these lines, after so many individuals each."""
    count = len(lines) + 1
    cause += f", so the file holds {count} runs; choose one with --run, from 1 to {count}"
    error = SeveralRuns(file, min(lines.values()), f"{cause}, {HOW_TO_POOL}")
    error.starts = [0, *lines]
    error.column = None
    return error


class _Survey:
    """The order in which a file's generations come."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._fitness: list[float] = []  # At both ends of each generation.
        self._generation: int | None = None

    def add(self, first: Entry, last: Entry, start: int, size: int) -> None:
        """Add consecutive rows of one generation."""
        generation = first.generation
        if generation is None or len(self._runs) > _MAX_RUNS:
            return
        previous = self._generation
        self._generation = generation
        is_certain = first.is_announced and previous is not None and generation < previous
        if not self._runs or is_certain or generation in self._runs[-1].sizes:
            cells = dict(enumerate(first.cells))
            self._runs.append(_Run(start, first, previous, is_certain, cells))
        run = self._runs[-1]
        run.sizes[generation] = size
        for entry in (first, last):
            run.constant = dict(run.constant.items() & enumerate(entry.cells))
            with suppress(ValueError):
                self._fitness.append(float(entry.fitness))

    def check(self, file: File, notes: Notes) -> None:
        header = notes.header
        runs = self._runs
        if len(runs) < 2:
            return
        columns = self._explaining_columns(header)
        if any(map(is_island, columns)):
            return
        names = [name for name in columns if not _describes_an_individual(name)]
        if any(run.is_certain for run in runs):
            raise self._refusal(file, names, header)
        if self._is_sorted_by_fitness() or (columns and not names):
            return
        start_alike = len({run.first.generation for run in runs}) == 1
        # With one row of each generation together, the table may be sorted by individual.
        has_populations = max(runs[0].sizes.values()) > 1
        if (names and start_alike and has_populations) or self._has_whole_generations():
            raise self._refusal(file, names, header)
        if start_alike and not has_populations and self._are_long_and_rising():
            # So few individuals would be no population.
            if len(runs) < _SURE_SIZE:
                raise self._refusal(file, names, header)
            notes.warn(
                f"The generations start {len(runs):,} times, with one row each. They are read as "
                "one run, sorted by individual. If that is right, give --run-column none."
            )

    def _are_long_and_rising(self) -> bool:
        """Say whether the generations rise in every run, and outnumber the runs."""
        generations = [[number or 0 for number in run.sizes] for run in self._runs]
        is_long = len(generations[0]) >= max(_SURE_SIZE, len(self._runs) + 1)
        return is_long and all(numbers == sorted(numbers) for numbers in generations)

    def _explaining_columns(self, header: Sequence[str]) -> list[str]:
        """Return the columns that have one value in each run, and another in every other."""
        names = []
        for column, name in enumerate(header):
            values = {run.constant.get(column) for run in self._runs}
            if None not in values and len(values) == len(self._runs):
                names.append(name)
        return names

    def _is_sorted_by_fitness(self) -> bool:
        ascending = sorted(self._fitness)
        return len(set(ascending)) > 1 and self._fitness in (ascending, ascending[::-1])

    def _has_whole_generations(self) -> bool:
        """Say whether the generations are large, or of the same sizes in every run."""
        sizes = [size for run in self._runs for size in run.sizes.values()]
        smallest = min(sizes[:-1])
        are_alike = all(run.sizes == self._runs[0].sizes for run in self._runs)
        is_regular = len(sizes) > 3 and smallest > 1 and (are_alike or smallest == max(sizes))
        return is_regular or smallest >= _SURE_SIZE

    def _refusal(self, file: File, names: list[str], header: Sequence[str]) -> SeveralRuns:
        first, second = self._runs[:2]
        cause = f"generation {second.first.generation} follows {second.previous_generation}"
        if names:
            column = header.index(names[0])
            values = f"{excerpt(first.constant[column])} and {excerpt(second.constant[column])}"
            cause += f", and column {excerpt(names[0])} shows several runs, {values}"
            cause += "; choose one with --run"
        else:
            count = len(self._runs)
            cause += f", so the file holds {count} runs; choose one with --run, from 1 to {count}"
        error = SeveralRuns(file, second.first.line, f"{cause}, {HOW_TO_POOL}")
        error.starts = [run.start for run in self._runs]
        error.column = names[0] if names else None
        return error


def _describes_an_individual(name: str) -> bool:
    """Say whether one run's table might be sorted by this column."""
    return bool(_TRAIT.fullmatch(plain(name)) or role_of(name) or roles_named([name]))
