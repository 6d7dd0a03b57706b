"""Turning the ids in a user's files into births.

Ids either last for the run or restart in each generation. One that lasts names the latest earlier
row that has it, and an individual that keeps it is a survivor. One that restarts can only name a
row of the generation just before. The ids wait in a temporary database, so that at most two
generations of them are in memory.
"""

import sqlite3
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from gpgm_core.errors import counted, excerpt
from gpgm_core.readers.birth_columns import SECOND_PARENT, BirthCells
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.text import FileError
from gpgm_core.trees.births import NO_PARENT, SURVIVAL, UNKNOWN, Births, operator_codes

_ROWS_IN_A_BATCH = 10_000
_MAX_FAULTS_NAMED = 3
_AMBIGUOUS = -1  # in place of an index, for an id that different individuals have


class _Row(NamedTuple):
    place: int  # among the rows of all the files, from 1
    generation: int
    file: int
    line: int
    program: int  # the hash of its text
    id: str
    parent: str
    second_parent: str
    operator: str


class _Holder(NamedTuple):
    """The latest individual with an id, and what the first row with that id said of it."""

    generation: int
    individual: int
    program: int
    parent: str
    operator: str


class _Link(NamedTuple):
    """A parent, as ``Births`` holds it."""

    individual: int
    generation: int = 0


_NOBODY = _Link(NO_PARENT)
_NOT_RECORDED = _Link(UNKNOWN)


class Genealogy:
    """The ids of a run's rows, which are added in any order."""

    def __init__(self) -> None:
        self.has_parents = False
        self.has_second_parents = False
        self._waiting: list[tuple[Any, ...]] = []
        # Without a name, SQLite makes a temporary file, and deletes it with the connection.
        self._database = sqlite3.connect("")
        self._database.execute(f"CREATE TABLE rows ({', '.join(_Row._fields)})")

    def close(self) -> None:
        self._database.close()

    def add(
        self, place: int, generation: int, file: int, line: int, program: str, cells: BirthCells
    ) -> None:
        if cells.parent or cells.second_parent:
            self.has_parents = True
        if cells.second_parent:
            self.has_second_parents = True
        self._waiting.append((place, generation, file, line, hash(program), *cells))
        if len(self._waiting) == _ROWS_IN_A_BATCH:
            self._store_waiting()

    def linker(self, files: Sequence[str], notes: Notes) -> "Linker":
        """Return what gives each generation its births, once all the rows have been added."""
        self._store_waiting()
        self._database.execute("CREATE INDEX IF NOT EXISTS by_generation ON rows (generation)")
        has_second_parents = self.has_second_parents or SECOND_PARENT in notes.birth_columns
        return Linker(self._database, files, notes, self._ids_restart(), has_second_parents)

    def _store_waiting(self) -> None:
        placeholders = ", ".join("?" for _ in _Row._fields)
        self._database.executemany(f"INSERT INTO rows VALUES ({placeholders})", self._waiting)
        self._waiting.clear()

    def _ids_restart(self) -> bool:
        """Say whether ids pass to other individuals as a rule, and not just by a rare mistake."""
        span = self._database.execute("SELECT min(generation), max(generation) FROM rows")
        first_generation, last_generation = span.fetchone()
        rows = self._database.execute(
            "SELECT id, generation, program, parent FROM rows WHERE id != '' "
            "ORDER BY id, generation"
        )
        reused = 0
        could_be_reused = 0
        new = 0
        for name, group in groupby(rows, key=itemgetter(0)):
            uses = iter(group)
            _, born, first_program, first_parent = next(uses)
            if born < last_generation:
                could_be_reused += 1
            if born > first_generation:
                new += 1
            for _, generation, program, parent in uses:
                is_same = program == first_program and parent in (first_parent, name, "")
                if generation > born and not is_same:
                    reused += 1
                    break
        return reused > 0 and 2 * reused >= min(could_be_reused, new)


class Linker:
    """Finds the parents of each generation in turn, and warns of those that it cannot find."""

    def __init__(
        self,
        database: sqlite3.Connection,
        files: Sequence[str],
        notes: Notes,
        ids_restart: bool,
        has_second_parents: bool,
    ) -> None:
        self._database = database
        self._files = files
        self._notes = notes
        self._ids_restart = ids_restart
        self._has_second_parents = has_second_parents
        self._faults = 0
        self._previous: dict[str, _Holder] = {}
        database.execute("DROP TABLE IF EXISTS holders")
        fields = ", ".join(_Holder._fields)
        database.execute(f"CREATE TABLE holders (id PRIMARY KEY, {fields}) WITHOUT ROWID")

    def births(self, generation: int, places: np.ndarray) -> Births | None:
        """Return the births of the rows at these places, unless their files give none."""
        found = self._database.execute("SELECT * FROM rows WHERE generation = ?", (generation,))
        row_at = {values[0]: _Row(*values) for values in found}
        if not row_at:
            return None
        links = []
        operators: list[str | None] = []
        ids = []
        holders: dict[str, _Holder] = {}
        for individual, place in enumerate(places.tolist()):
            row = row_at.get(place)
            if row is None:
                links.append((*_NOT_RECORDED, *_NOT_RECORDED))
                operators.append(None)
                ids.append("")
                continue
            earlier = None if self._ids_restart else self._holder_of(row.id)
            first, second, operator = self._birth(row, earlier)
            links.append((*first, *second))
            operators.append(operator or None)
            ids.append(row.id)
            if row.id:
                holders[row.id] = self._new_holder(row, individual, earlier, holders.get(row.id))
        self._remember(holders)

        table = np.array(links, np.int32).reshape(-1, 2, len(_Link._fields))
        codes, names = operator_codes(operators)
        return Births(table[:, :, 0], table[:, :, 1], codes, names, tuple(ids))

    def finish(self) -> None:
        """Warn of the faults that were too many to name."""
        unnamed = self._faults - _MAX_FAULTS_NAMED
        if unnamed > 0:
            self._notes.warn(f"{counted(unnamed, 'more parent')} could not be found either.")

    def _birth(self, row: _Row, earlier: _Holder | None) -> tuple[_Link, _Link, str]:
        """Return a row's two parents and its operator. ``earlier`` last had the row's own id."""
        if earlier is not None and _is_same(row, earlier):
            # A survivor's row may repeat the operator that once made it.
            is_news = row.operator not in ("", earlier.operator)
            operator = row.operator if is_news else SURVIVAL
            return self._link(row, row.id), _NOBODY, operator
        names_itself = row.parent == row.id and earlier is None
        if names_itself and not (self._ids_restart and self._previous):
            return _NOBODY, _NOBODY, row.operator
        first = self._link(row, row.parent)
        if row.parent and not self._has_second_parents:
            return first, _NOT_RECORDED, row.operator
        return first, self._link(row, row.second_parent), row.operator

    def _link(self, row: _Row, parent: str) -> _Link:
        if not parent:
            return _NOBODY
        holder = self._holder_of(parent)
        is_too_old = holder is not None and holder.generation != row.generation - 1
        if self._ids_restart and (holder is None or is_too_old):
            fault = "is not in the generation just before, and ids restart in each generation"
        elif holder is None:
            fault = "is not the id of any individual in an earlier generation"
        elif holder.individual == _AMBIGUOUS:
            fault = "is the id of several different individuals"
        else:
            return _Link(holder.individual, holder.generation)

        self._faults += 1
        if self._faults <= _MAX_FAULTS_NAMED:
            cause = f"the parent {excerpt(parent)} {fault}, so it is taken as unknown"
            self._notes.warn(str(FileError(self._files[row.file], row.line, cause)))
        return _NOT_RECORDED

    def _holder_of(self, name: str) -> _Holder | None:
        if name in self._previous or self._ids_restart:
            return self._previous.get(name)
        found = self._database.execute("SELECT * FROM holders WHERE id = ?", (name,)).fetchone()
        return _Holder(*found[1:]) if found else None

    def _new_holder(
        self, row: _Row, individual: int, earlier: _Holder | None, namesake: _Holder | None
    ) -> _Holder:
        """Return who has a row's id from now on. ``namesake`` has it in the same generation."""
        if earlier is not None and row.parent == row.id and row.program != earlier.program:
            earlier = None  # It was changed in place, and keeps its id.
        holder = namesake or earlier
        if holder is None:
            return _Holder(row.generation, individual, row.program, row.parent, row.operator)
        has_other_parent = self._ids_restart and row.parent != holder.parent
        if holder.individual == _AMBIGUOUS or has_other_parent or not _is_same(row, holder):
            individual = _AMBIGUOUS
        elif namesake is not None:
            return namesake
        return holder._replace(generation=row.generation, individual=individual)

    def _remember(self, holders: dict[str, _Holder]) -> None:
        self._previous = holders
        if not self._ids_restart:
            placeholders = ", ".join("?" for _ in _Holder._fields)
            self._database.executemany(
                f"INSERT OR REPLACE INTO holders VALUES (?, {placeholders})",
                ((name, *holder) for name, holder in holders.items()),
            )


def _is_same(row: _Row, holder: _Holder) -> bool:
    """Say whether a row is the individual that had its id. It may name itself as its parent."""
    return row.program == holder.program and row.parent in (holder.parent, row.id, "")
