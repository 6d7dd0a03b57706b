"""Tables with one individual to a row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers.birth_columns import BIRTH_SETTINGS, ID, PARENT, choices_in
from gpgm_core.readers.column_names import (
    direction_of,
    is_none,
    no_such_column,
    plain,
    roles_named,
    spelling_in,
)
from gpgm_core.readers.columns import find_roles, is_row_numbers
from gpgm_core.readers.delimited import HEAD_LINES, Row, count_filled
from gpgm_core.readers.entries import HOW_TO_POOL, OTHER_RUNS, TITLES, Direction, Entry, Notes
from gpgm_core.readers.numbers import first_of, is_fitness
from gpgm_core.readers.plausibility import check_fitness
from gpgm_core.readers.text import File, FileError

_ROWS_SEARCHED_FOR_HEADER = 50
_CALL_OR_BRACKET = re.compile(r"\S\(|^\(")
# "3", "3.0", "3,00" or "3e+00", but not "1,000", which could be either 1 or 1000.
_GENERATION = re.compile(r"\d{1,9}(\.0*|,00?)?|\d([.,]\d+)?[eE]\+?0?\d")

_PYSR_HALL_OF_FAME_NAMES = {"complexity", "equation"}
_HOW_TO_RECORD_PYSR = (
    "write out every member of the populations in PySR's search state after each fit"
)


def read_program_table(
    file: File, rows: Iterator[Row], notes: Notes, layout: str
) -> Iterator[Entry]:
    """Yield the individuals in these rows. ``layout`` is what the user sees the table called."""
    head = list(islice(rows, HEAD_LINES))
    header, first_data_row = _find_top(head)
    titles = first_data_row - 1 if header else first_data_row
    notes.skipped[TITLES] += titles
    head = head[first_data_row:]
    first_rows = [cells for _, cells in head if cells != header]
    if not first_rows:
        raise FileError(file, None, "there are no programs under the header")

    table = _ProgramTable(file, header, first_rows, notes)
    table.note_columns(layout)
    table.note_genealogy()
    table.warn_of_missing_roles()
    yield from table.entries(chain(head, rows))


def header_in(rows: Sequence[Row]) -> int | None:
    """Return the index of the row that names the most roles.

    A row that names only one must be above all the data, and as wide as the last row.
    """
    if not rows:
        return None
    _, last_cells = rows[-1]
    header_index = None
    most_roles = 0
    is_above_data = True
    for index, (_, cells) in enumerate(rows[:_ROWS_SEARCHED_FOR_HEADER]):
        if is_above_data and _is_data(cells):
            is_above_data = False
        roles = len(roles_named(cells))
        is_placed_like_header = is_above_data and len(cells) == len(last_cells)
        if roles > most_roles and (roles > 1 or is_placed_like_header):
            header_index = index
            most_roles = roles
    return header_index


class _ProgramTable:
    """A table whose columns have been told apart, from its header and its first rows."""

    def __init__(self, file: File, header: list[str], head: list[list[str]], notes: Notes) -> None:
        self._file = file
        self._printed_header = header
        if _lacks_a_name_for_row_numbers(header, head):
            header = ["", *header]
        self._header = header
        notes.header = header
        self._head = head
        self._notes = notes
        notes.offered.update(["program_column", "fitness_column", "generation_column"])
        notes.offered.add("run_column")
        notes.offered.update(BIRTH_SETTINGS)
        try:
            self._roles, self._births = find_roles(header, head, notes.reading)
        except GpgmError as error:
            raise FileError(file, None, error) from None
        if self._roles.run is not None:
            notes.offered.add("run")
        self._further_columns = self._find_further_columns()
        self._run = notes.reading.run  # Unless the user chose one, the first that a row names.

    def note_columns(self, layout: str) -> None:
        """Note which columns are read, and what their names give away."""
        sources = []
        for role, column in self._roles._asdict().items():
            if column is not None:
                sources.append(f"{role} from {self._label(column)}")
        self._notes.add_layout(f"{layout}, with {', '.join(sources)}")

        fitness = self._roles.fitness
        if fitness is not None and self._header:
            better = direction_of(self._header[fitness])
            if better:
                because = f"the column is called {self._label(fitness)}"
                self._notes.direction = Direction(better, because)

        names = {plain(name) for name in self._header}
        if self._roles.generation is None and names >= _PYSR_HALL_OF_FAME_NAMES:
            self._notes.only_the_best(self._file, _HOW_TO_RECORD_PYSR)

    def note_genealogy(self) -> None:
        """Note the columns of the genealogy, or warn of those that are no use without another."""
        labels = {}
        for role, column in self._births.by_role.items():
            if column is not None and not self._is_awaited(column):
                labels[role] = self._label(column)
        if self._births.give_genealogy:
            self._notes.birth_columns.update(labels)
            return
        choices = choices_in(self._notes.reading)
        lacking = ID if self._births.by_role[ID] is None else PARENT
        is_switched_off = any(choices.get(role, "") is None for role in (ID, PARENT))
        for role, label in labels.items():
            if role in choices or (role == PARENT and not is_switched_off):
                self._notes.warn(
                    f"The {role} column {label} has no effect, as genealogy needs both an id and "
                    f"a parent column. Give --{lacking}-column."
                )

    def warn_of_missing_roles(self) -> None:
        """Warn if there is no generation or no fitness, while a column of numbers goes unread."""
        self._warn_of_row_numbers()
        self._warn_of_bracketed_labels()
        reading = self._notes.reading
        choices = {"generation": reading.generation_column, "fitness": reading.fitness_column}
        unread = self._unread_numbers()
        self._notes.unkept.update(dict.fromkeys(unread))
        if not unread or self._notes.best_only:
            return
        columns = {"generation": self._roles.generation, "fitness": self._roles.fitness}
        for role, column in columns.items():
            if column is None and not is_none(choices[role]):
                self._notes.warn(
                    f"No column is taken as the {role}. "
                    f"If {excerpt(unread[0])} or another is, give --{role}-column."
                )

    def _warn_of_row_numbers(self) -> None:
        """Warn if nothing but a count of the rows could have been the generation."""
        if self._header or self._roles.generation is not None or self._notes.has_headings:
            return
        if self._notes.reading.generation_column or re.search(r"\d", self._file.name):
            return
        if 0 not in self._roles and is_row_numbers([cells[0] for cells in self._head]):
            self._notes.warn(
                "Column 1 is taken to number the rows. If it is the generation, give "
                "--generation-column 1, and otherwise --generation-column none."
            )

    def _warn_of_bracketed_labels(self) -> None:
        """Warn if the fitness was guessed to be in cells such as "[3]", before the programs."""
        column = self._roles.fitness
        if self._header or column != 0 or self._notes.reading.fitness_column:
            return
        if all(re.fullmatch(r"\[\d+\]", cells[0]) for cells in self._head):
            self._notes.warn(
                f"Numbers such as {excerpt(self._head[0][0])} are taken as the fitness. If they "
                "only label the rows, give --fitness-column none. If they are generations, give "
                r"--line-pattern '\[(?P<generation>\d+)\]\W*?\s(?P<program>.+)'."
            )

    def entries(self, rows: Iterable[Row]) -> Iterator[Entry]:
        """Yield the individual in each row, apart from repeated headers and other runs' rows."""
        roles = self._roles
        min_cells = 1 + max(column for column in roles if column is not None)
        width = len(self._header) or max(map(len, self._head))
        gives_genealogy = self._births.give_genealogy
        first_generation = None
        follows_header = False
        for line, cells in rows:
            if cells == self._printed_header:
                self._notes.pass_over(self._file, line, reason=None)
                follows_header = True
                continue
            if roles.run is not None and self._is_of_another_run(line, cells, roles.run):
                self._notes.skipped[OTHER_RUNS] += 1
                continue
            if len(cells) < min_cells or (len(cells) > width and any(cells[width:])):
                cause = f"the row has {len(cells)} cells, but the table has {width}"
                self._notes.bad_row(self._file, line, cause)
                continue

            generation = None
            if roles.generation is not None:
                try:
                    generation = _generation_in(cells[roles.generation])
                except GpgmError as error:
                    self._notes.bad_row(self._file, line, error)
                    continue
            fitness = ""
            if roles.fitness is not None:
                check_fitness(cells[roles.fitness], self._notes)
                fitness = first_of(cells[roles.fitness])
            further_cells = self._further_cells(cells) if self._further_columns else ()
            birth = self._births.read(cells) if gives_genealogy else None
            if first_generation is None:
                first_generation = generation
            starts_again = follows_header and generation == first_generation
            follows = "header" if follows_header else None
            follows_header = False
            program = cells[roles.program]
            yield Entry(
                line,
                generation,
                fitness,
                program,
                further_cells,
                birth,
                cells,
                starts_again,
                follows,
            )

    def _find_further_columns(self) -> list[int]:
        """Return the index of each further column that is asked for."""
        if not self._header:
            self._notes.refuse_further_columns(self._file, "a table without a header")
        columns = []
        for wanted in self._notes.keep:
            name = spelling_in(self._header, wanted)
            if name is None:
                raise FileError(self._file, None, no_such_column(self._header, wanted))
            columns.append(self._header.index(name))
        return columns

    def _further_cells(self, cells: list[str]) -> tuple[str, ...]:
        """Return a row's further cells. Those beyond the end of a short row are empty."""
        further_cells = []
        for column in self._further_columns:
            cell = cells[column] if column < len(cells) else ""
            further_cells.append(first_of(cell))
        return tuple(further_cells)

    def _is_of_another_run(self, line: int, cells: list[str], column: int) -> bool:
        """Say whether a row is not of the chosen run. If none was chosen, refuse a second run."""
        if column >= len(cells):
            return False
        run = cells[column]
        if not self._run:
            self._run = run
        if run == self._run:
            return False
        if self._notes.reading.run is None:
            cause = (
                f"column {self._label(column)} shows several runs, "
                f"{excerpt(self._run)} and {excerpt(run)}; choose one with --run, "
                f"{HOW_TO_POOL}"
            )
            raise FileError(self._file, line, cause)
        return True

    def _unread_numbers(self) -> list[str]:
        """Return the names of the columns of numbers that have no role and are not kept."""
        read = {*self._roles, *self._further_columns}
        if self._births.give_genealogy:
            read.update(self._births.by_role.values())
        unread = []
        names_and_cells = zip(self._header, self._head[-1], strict=False)
        for column, (name, cell) in enumerate(names_and_cells):
            if name and column not in read and is_fitness(cell):
                unread.append(name)
        return unread

    def _is_awaited(self, column: int) -> bool:
        return column < len(self._header) and self._header[column] in self._notes.awaited

    def _label(self, column: int) -> str:
        if column < len(self._header):
            return excerpt(self._header[column])
        return f"column {column + 1}"


def _find_top(rows: Sequence[Row]) -> tuple[list[str], int]:
    """Return the header, which is empty if there is none, and the index of the first data row."""
    table = [cells for _, cells in rows]
    header_index = header_in(rows)
    if header_index is not None:
        return table[header_index], header_index + 1

    if table and _is_pandas_default_header(table[0]):
        return table[0], 1

    # No name is known. The row above the data is the header, if it is full enough.
    first = _first_data_row(table)
    if first > 0:
        above = table[first - 1]
        names_needed = max(2, len(table[first]) - 1)
        if count_filled(above) >= names_needed:
            return above, first
    return [], first


def _is_pandas_default_header(cells: list[str]) -> bool:
    """Say whether a row has an empty cell, and then the columns' numbers from 0."""
    return cells[:2] == ["", "0"] and is_row_numbers(cells[1:], min_rows=1)


def _lacks_a_name_for_row_numbers(header: list[str], head: list[list[str]]) -> bool:
    """Say whether each row starts with a number of its own, as in R's write.table."""
    if not header or any(len(cells) != len(header) + 1 or not cells[-1] for cells in head):
        return False
    numbers = {cells[0] for cells in head if cells[0].isdecimal()}
    return len(numbers) == len(head)


def _first_data_row(table: Sequence[list[str]]) -> int:
    first = 0
    for index, cells in enumerate(table):
        if _is_data(cells):
            first = index
            break
    while first > 0 and _is_leaf_without_fitness(table[first - 1]):
        first -= 1
    return first


def _is_data(cells: list[str]) -> bool:
    return any(is_fitness(cell) or _CALL_OR_BRACKET.search(cell) for cell in cells)


def _is_leaf_without_fitness(cells: list[str]) -> bool:
    """Say whether a row is one word beside an empty cell."""
    return len(cells) == 2 and "" in cells and " " not in "".join(cells)


def _generation_in(cell: str) -> int:
    """Return a generation's number, however it was formatted."""
    if _GENERATION.fullmatch(cell):
        value = float(cell.replace(",", "."))
        if value.is_integer():
            return int(value)
    raise GpgmError(f"the generation should be a whole number, 0 or more, not {excerpt(cell)}")
