"""Individuals that wait on disk as text, so that only one generation is ever in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

SpooledRow = tuple[Any, ...]
"""A row as SQLite takes or gives it. Each method of the spool says what its rows hold."""


class Spool:
    """A temporary database, which takes rows in any order and gives them back by generation.

    A row ends with its numbers, still as text: the fitness, and then each further column's.
    """

    def __init__(self, further_columns: int) -> None:
        further_fields = [f"further_{index}" for index in range(further_columns)]
        self._number_fields = ["fitness", *further_fields]
        self._fields = ["generation", "file", "line", "program", *self._number_fields]
        # Without a name, SQLite makes a temporary file, and deletes it with the connection.
        self._database = sqlite3.connect("")
        self._database.execute(f"CREATE TABLE rows ({', '.join(self._fields)})")

    def close(self) -> None:
        self._database.close()

    def add(self, rows: Iterable[SpooledRow]) -> None:
        """Store rows of a generation, a file's index, a line, a program and its numbers."""
        placeholders = ", ".join("?" for _ in self._fields)
        self._database.executemany(f"INSERT INTO rows VALUES ({placeholders})", rows)

    def generations(self) -> Iterator[tuple[int, Iterator[SpooledRow]]]:
        """Yield each generation in ascending order, with its rows in the order of their adding.

        A row holds its place among all the rows, and then all that was added.
        """
        self._database.execute("CREATE INDEX IF NOT EXISTS by_generation ON rows (generation)")
        rows = self._database.execute("SELECT rowid, * FROM rows ORDER BY generation, rowid")
        generation_of = itemgetter(1)
        return groupby(rows, key=generation_of)

    def numbers(self) -> Iterator[str]:
        """Yield the text of every number, column by column, starting with the fitness."""
        for field in self._number_fields:
            for (text,) in self._database.execute(f"SELECT {field} FROM rows"):
                yield text

    def compound_programs(self, limit: int) -> dict[int, str]:
        """Return the first programs that hold a bracket, a space or an operator, by place."""
        rows = self._database.execute(
            "SELECT rowid, program FROM rows WHERE program GLOB '*[( +*^/=~]*' "
            "OR program GLOB '*[a-zA-Z0-9]-[a-zA-Z]*' OR program GLOB '*]-*' LIMIT ?",
            (limit,),
        )
        return dict(rows)

    def origin(self, place: int) -> tuple[int, int]:
        """Return the file's index and the line of the row at a place."""
        rows = self._database.execute("SELECT file, line FROM rows WHERE rowid = ?", (place,))
        file_index, line = rows.fetchone()
        return file_index, line
