"""Individuals that wait on disk as text, so that only one generation is ever in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

SpooledRow = tuple[Any, ...]
"""A row as SQLite takes or gives it. Each method of the spool says what its rows hold."""


class Spool:
    """A temporary database, which takes rows in any order and gives them back by generation."""

    def __init__(self) -> None:
        # Without a name, SQLite makes a temporary file, and deletes it with the connection.
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE rows (generation, file, line, program, fitness)")

    def close(self) -> None:
        self._database.close()

    def add(self, rows: Iterable[SpooledRow]) -> None:
        """Store rows of a generation, a file's index, a line, a program and a fitness."""
        self._database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", rows)

    def generations(self) -> Iterator[tuple[int, Iterator[SpooledRow]]]:
        """Yield each generation in ascending order, with its rows in the order of their adding.

        A row holds its generation, its place among all rows, and then the rest of what was added.
        """
        self._database.execute("CREATE INDEX IF NOT EXISTS by_generation ON rows (generation)")
        rows = self._database.execute(
            "SELECT generation, rowid, file, line, program, fitness FROM rows "
            "ORDER BY generation, rowid"
        )
        return groupby(rows, key=itemgetter(0))

    def numbers(self) -> Iterator[str]:
        """Yield the text of every fitness."""
        for (text,) in self._database.execute("SELECT fitness FROM rows"):
            yield text

    def compound_programs(self, limit: int) -> list[str]:
        """Return the first programs that hold a bracket, a space or an operator."""
        rows = self._database.execute(
            "SELECT program FROM rows "
            "WHERE program GLOB '*[( +*^/]*' OR program GLOB '*[a-zA-Z0-9]-[a-zA-Z]*' LIMIT ?",
            (limit,),
        )
        return [program for (program,) in rows]
