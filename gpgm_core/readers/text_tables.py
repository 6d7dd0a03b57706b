"""A table of data as text, checked to have a name for each column and a cell in each of them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from gpgm_core.errors import excerpt
from gpgm_core.readers.column_names import no_such_column, spelling_in
from gpgm_core.readers.delimited import Row, read_rows
from gpgm_core.readers.text import FileError, read_lines


@dataclass(frozen=True)
class TextTable:
    """The named columns of a file, and its rows with one cell for each name."""

    path: Path
    names: list[str]
    rows: list[Row]

    @classmethod
    def read(cls, path: Path, advice_if_empty: str | None = None) -> Self:
        """Read a table. If there is advice to give about an empty cell, such a cell is refused."""
        rows = list(read_rows(path, read_lines(path)))
        if len(rows) < 2:
            raise FileError(path, None, "the table needs a header and at least one row")
        header_line, header_cells = rows[0]
        header = _Header(path, header_line, header_cells)
        body = _without_repeated_headers(rows[1:], header_cells)
        named_rows = []
        for line, cells in body:
            named_cells = header.named_cells(line, cells)
            if advice_if_empty and "" in named_cells:
                name = header.names[named_cells.index("")]
                raise FileError(path, line, f"column {excerpt(name)} is empty; {advice_if_empty}")
            named_rows.append((line, named_cells))
        return cls(path, header.names, named_rows)

    @cached_property
    def index_of(self) -> dict[str, int]:
        """Where each name's cell is in a row."""
        return {name: index for index, name in enumerate(self.names)}

    def spelling_of(self, wanted: str) -> str:
        """Return a column's name as the header spells it, or refuse one that is not there."""
        name = spelling_in(self.names, wanted)
        if name is None:
            raise FileError(self.path, None, no_such_column(self.names, wanted))
        return name


class _Header:
    """A table's first row, against which the others are checked."""

    def __init__(self, path: Path, line: int, cells: list[str]) -> None:
        self.names = [name for name in cells if name]
        self._path = path
        self._line = line
        self._width = len(cells)
        self._named = [column for column, name in enumerate(cells) if name]
        # The first column needs no name, as it may number the rows.
        self._unnamed = [column for column in range(1, len(cells)) if not cells[column]]
        for name, count in Counter(self.names).items():
            if count > 1:
                raise FileError(path, line, f"two columns are called {excerpt(name)}")

    def named_cells(self, line: int, cells: list[str]) -> list[str]:
        """Return a row's cells in the named columns. It must have them all, and no other values."""
        if len(cells) <= self._named[-1] or any(cells[self._width :]):
            cause = (
                f"the row has {len(cells)} cells, "
                f"but the header on line {self._line} has {self._width}"
            )
            raise FileError(self._path, line, cause)
        for column in self._unnamed:
            if column < len(cells) and cells[column]:
                cause = f"a column that holds values has no name in the header on line {self._line}"
                raise FileError(self._path, line, cause)
        return [cells[column] for column in self._named]


def _without_repeated_headers(body: list[Row], header: list[str]) -> list[Row]:
    """Drop the copies of the header that files have when they are joined end to end.

    If a column's name is also a value in some other row, such a copy may be data, and it stays.
    """
    others = [(line, cells) for line, cells in body if cells != header]
    if len(others) == len(body):
        return body
    for _, cells in others:
        for name, cell in zip(header, cells, strict=False):
            if name and cell == name:
                return body
    return others
