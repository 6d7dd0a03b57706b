"""Which columns of a table hold the generation, the fitness and the program."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.birth_columns import BirthColumns, choices_in
from gpgm_core.readers.column_names import (
    MAX_NAMES_SHOWN,
    ROLES,
    columns_named_for,
    is_none,
    roles_named,
)
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.settings import Reading

_EMPTY_CELLS = ("", "None")
_WHOLE_NUMBER = re.compile(r"\d{1,9}")
_UNNAMED = re.compile(r"|Unnamed: 0|X|\.\.\.1|index|rownames")
_MAX_COLUMN_DIGITS = 8
_MAX_CANDIDATES_SHOWN = 6

# A column numbers the rows if more than this share of its steps add one.
_SERIAL_SHARE = 0.75
_MIN_SERIAL_STEPS = 3


class ColumnRoles(NamedTuple):
    """The index of the column that has each role, or None if no column has it."""

    program: int
    generation: int | None
    fitness: int | None
    run: int | None


def find_roles(
    header: Sequence[str], rows: Sequence[Sequence[str]], reading: Reading
) -> tuple[ColumnRoles, BirthColumns]:
    """Find each role's column by the user's choice, then by its name, and last by its cells.

    The cells decide the generation and the fitness only if the header has no known name at all.
    They never decide the genealogy.
    """
    search = _RoleSearch(header, rows)
    search.follow_choices(reading)
    search.follow_names()
    program = search.settle_program(chosen_by_user=bool(reading.program_column))
    if not roles_named(header):
        search.guess_generation_and_fitness()
    roles = ColumnRoles(
        program=program,
        generation=search.columns["generation"],
        fitness=search.columns["fitness"],
        run=search.columns["run"],
    )
    chosen = {role: search.columns[role] for role in choices_in(reading)}
    return roles, BirthColumns(header, chosen, taken=roles)


class _RoleSearch:
    """The first rows of a table, and the column that each role has been given so far."""

    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.columns: dict[str, int | None] = dict.fromkeys(ROLES)
        self._header = header
        self._switched_off: set[str] = set()
        longest_row = max(map(len, rows), default=0)
        self._width = max(len(header), longest_row)
        self._cells = [_filled_cells(rows, column) for column in range(self._width)]
        self._numeric: list[int] = []
        self._textual: list[int] = []
        for column, cells in enumerate(self._cells):
            if _is_mostly_numbers(cells):
                self._numeric.append(column)
            elif cells:
                self._textual.append(column)
        if header and _UNNAMED.fullmatch(header[0]) and is_row_numbers(self._cells[0], 1):
            self._numeric = [column for column in self._numeric if column > 0]
        self._bracketed = [column for column in self._textual if self._has_brackets(column)]

    def follow_choices(self, reading: Reading) -> None:
        """Take the columns that the user chose."""
        choices = {
            "program": reading.program_column,
            "generation": reading.generation_column,
            "fitness": reading.fitness_column,
            "run": reading.run_column,
        }
        has_column_called_none = any(map(is_none, self._header))
        for role, choice in choices.items():
            if is_none(choice) and role != "program" and not has_column_called_none:
                self._switched_off.add(role)
            elif choice is not None:
                self.columns[role] = self._chosen_column(role, choice)
        for role, choice in choices_in(reading).items():
            self.columns[role] = None if choice is None else self._chosen_column(role, choice)

    def follow_names(self) -> None:
        """Give each remaining role the free column whose name suits it best."""
        for role in ROLES:
            if not self._is_open(role):
                continue
            candidates = self._free(columns_named_for(role, self._header))
            if role == "program":
                # A column called "individual" may be a serial number, with the program beside it.
                candidates.sort(key=self._rank_as_program)
            if candidates:
                self.columns[role] = candidates[0]

    def settle_program(self, chosen_by_user: bool) -> int:
        """Return the program's column. The cells decide if no name did, or if the name misled."""
        program = self.columns["program"]
        bracketed = self._free(self._bracketed)
        if program is None:
            candidates = bracketed or self._free(self._textual)
            program = self._only_candidate("program", candidates)
        elif program in self._numeric and bracketed and not chosen_by_user:
            program = self._only_candidate("program", bracketed)
        if program is None:
            raise GpgmError("no column holds programs; name one with --program-column")
        self.columns["program"] = program
        return program

    def guess_generation_and_fitness(self) -> None:
        """Tell the generation and the fitness from the numbers in the free columns."""
        numeric = self._free(self._numeric)
        whole_numbers = {}
        for column in numeric:
            cells = self._cells[column]
            if all(_WHOLE_NUMBER.fullmatch(cell) for cell in cells):
                whole_numbers[column] = [int(cell) for cell in cells]
        serial = [column for column, values in whole_numbers.items() if _is_serial(values)]

        for column in list(whole_numbers):
            if is_row_numbers(self._cells[column]):
                serial.append(column)
                del whole_numbers[column]

        if self._is_open("generation"):
            has_rivals = len(numeric) > 1
            self.columns["generation"] = _likeliest_generation(whole_numbers, serial, has_rivals)
        if self._is_open("fitness"):
            candidates = [column for column in self._free(numeric) if column not in serial]
            self.columns["fitness"] = self._only_candidate("fitness", candidates)

    def _is_open(self, role: str) -> bool:
        return self.columns[role] is None and role not in self._switched_off

    def _free(self, columns: Sequence[int]) -> list[int]:
        """Return those of these columns that have no role yet."""
        return [column for column in columns if column not in self.columns.values()]

    def _has_brackets(self, column: int) -> bool:
        return any("(" in cell for cell in self._cells[column])

    def _rank_as_program(self, column: int) -> int:
        """Rank text with brackets first, and numbers last."""
        if column in self._bracketed:
            return 0
        if column in self._numeric:
            return 2
        return 1

    def _chosen_column(self, role: str, choice: str) -> int:
        """Return the column that the user gave by its name, or by its number from 1."""
        names = [name.casefold() for name in self._header]
        wanted = choice.strip().casefold()
        if wanted in names:
            return names.index(wanted)
        is_column_number = choice.isdecimal() and len(choice) <= _MAX_COLUMN_DIGITS
        if is_column_number and 1 <= int(choice) <= self._width:
            return int(choice) - 1

        allowed = f"a number from 1 to {self._width}"
        if self._header:
            shown = ", ".join(excerpt(name) for name in self._header[:MAX_NAMES_SHOWN])
            allowed = f"one of {shown} or {allowed}"
        raise GpgmError(f"the {role} column should be {allowed}, not {excerpt(choice)}")

    def _only_candidate(self, role: str, candidates: Sequence[int]) -> int | None:
        """Return the one candidate, if there is any. Between several, the user must choose."""
        if not candidates:
            return None
        if len(candidates) == 1:
            return candidates[0]
        shown = " or ".join(self._label(column) for column in candidates[:_MAX_CANDIDATES_SHOWN])
        raise GpgmError(f"the {role} could be in column {shown}; choose with --{role}-column")

    def _label(self, column: int) -> str:
        if column < len(self._header):
            return excerpt(self._header[column])
        return str(column + 1)


def is_row_numbers(cells: Sequence[str], min_rows: int = 3) -> bool:
    """Say whether these cells count up by one, from 0 or 1 if they are few."""
    if len(cells) < min_rows or not all(_WHOLE_NUMBER.fullmatch(cell) for cell in cells):
        return False
    values = [int(cell) for cell in cells]
    starts_well = values[0] <= 1 or len(values) > _MIN_SERIAL_STEPS
    return starts_well and values == list(range(values[0], values[0] + len(values)))


def _filled_cells(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    cells = [row[column] for row in rows if column < len(row)]
    return [cell for cell in cells if cell not in _EMPTY_CELLS]


def _is_mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = [cell for cell in cells if is_fitness(cell)]
    return len(numbers) > len(cells) / 2


def _is_serial(values: Sequence[int]) -> bool:
    """Say whether these numbers mostly count up by one, as the numbers of rows do."""
    steps = [later - earlier for earlier, later in pairwise(values)]
    return len(steps) >= _MIN_SERIAL_STEPS and steps.count(1) > _SERIAL_SHARE * len(steps)


def _likeliest_generation(
    whole_numbers: dict[int, list[int]], serial: Sequence[int], has_rivals: bool
) -> int | None:
    """Prefer a column that never falls, and among those one that does not number the rows.

    Args:
        whole_numbers: The values of each free column that holds only whole numbers.
        serial: The columns that seem to number the rows.
        has_rivals: Whether there are several free columns of numbers. A lone one is likelier to be
            the fitness, so it is the generation only if it rises from 0 or 1.
    """
    rising = []
    for column, values in whole_numbers.items():
        never_falls = values == sorted(values)
        if never_falls and (has_rivals or values[0] <= 1):
            rising.append(column)
    for column in rising:
        if column not in serial:
            return column
    if rising:
        return rising[0]
    if has_rivals and whole_numbers:
        return min(whole_numbers)
    return None
