"""Telling how a file sets out its individuals: as a table, JSON Lines, a list or an ECJ dump."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from gpgm_core.readers import ecj
from gpgm_core.readers.birth_columns import role_of
from gpgm_core.readers.column_names import roles_named
from gpgm_core.readers.delimited import HEAD_LINES, Row, read_rows
from gpgm_core.readers.entries import HEADING, TITLES, Entry, Notes
from gpgm_core.readers.json_lines import json_rows
from gpgm_core.readers.lists import LABEL, read_list
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.readers.program_tables import header_in, read_program_table
from gpgm_core.readers.text import File, FileError, read_lines

_ECJ_HEAD_LINES = 10 * HEAD_LINES
_JSON_HEAD_LINES = 3
_MAX_UNKNOWN_NAMES = 2  # A comment with more unknown words than this is no header.

_DATA_STARTS = "0123456789("
_COMMENT_OR_RULER = re.compile(r"#[\s#]|//|```|[-=*_]{3,}\s*$")
_JSON_OBJECT_START = r'\s*(\[\s*)?\{\s*("|$)'
_JSON_ARRAY = r'\s*\[\s*[-\d"].*,.*\]\s*$'
_JSON_LINE = re.compile(f"{_JSON_OBJECT_START}|{_JSON_ARRAY}")


def read_entries(file: File, notes: Notes, first_generation: int) -> Iterator[Entry]:
    """Yield a file's individuals. Only an ECJ dump counts generations from ``first_generation``."""
    head, lines = _peek(read_lines(file), _ECJ_HEAD_LINES)
    if ecj.is_dump(head):
        notes.refuse_further_columns(file, "ECJ's output")
        yield from ecj.read_dump(file, head, lines, notes, first_generation)
        return

    headings = _Headings(file)
    lines = _without_headings(lines, headings, notes)
    has_data_started = False
    for entry in _read_in_its_layout(file, lines, notes):
        if not has_data_started:
            has_data_started = "(" in entry.program or bool(entry.fitness)
        if entry.generation is None and headings.lines:
            generation = headings.generation_at(entry.line)
            if generation is not None:
                entry = entry._replace(generation=generation)
            elif not has_data_started:
                notes.skipped[TITLES] += 1
                continue
        yield entry


class _Headings:
    """The lines that have announced a generation so far."""

    def __init__(self, file: File) -> None:
        self.lines: list[int] = []
        self._generations: list[int] = []
        self._file = file

    def add(self, line: int, generation: int) -> None:
        self.lines.append(line)
        self._generations.append(generation)

    def generation_at(self, line: int) -> int | None:
        """Return the generation of the nearest heading above a line, if there is one."""
        nearest = bisect_left(self.lines, line) - 1
        if nearest < 0:
            return None
        generation = self._generations[nearest]
        if nearest > 0:
            previous = self._generations[nearest - 1]
            if generation < previous:
                cause = f"generation {generation} follows {previous}; import each run by itself"
                raise FileError(self._file, self.lines[nearest], cause)
        return generation


def _peek(lines: Iterator[str], count: int) -> tuple[list[str], Iterator[str]]:
    """Return the first lines, and an iterator that still yields every line."""
    head = list(islice(lines, count))
    return head, chain(head, lines)


def _without_headings(lines: Iterable[str], headings: _Headings, notes: Notes) -> Iterator[str]:
    """Blank the headings, comments and rulers, so that the other lines keep their numbers.

    A header that is written as a comment stays, without the comment's mark.
    """
    for line_number, line in enumerate(lines, 1):
        if line[:1] in _DATA_STARTS:
            yield line
        elif heading := HEADING.fullmatch(line):
            headings.add(line_number, int(heading[1]))
            yield "\n"
        elif _COMMENT_OR_RULER.match(line):
            comment = line.lstrip("#/ ")
            if _is_header(comment):
                yield comment
            else:
                notes.skipped[TITLES] += 1
                yield "\n"
        else:
            yield line


def _is_header(comment: str) -> bool:
    """Say whether a comment names the program's column, another role's, and little else."""
    words = re.split(r"[\s,;|]+", comment)
    roles = roles_named(words)
    if "program" not in roles or len(roles) == 1:
        return False
    unknown_words = [word for word in words if not (roles_named([word]) or role_of(word))]
    return len(unknown_words) <= _MAX_UNKNOWN_NAMES


def _read_in_its_layout(file: File, lines: Iterator[str], notes: Notes) -> Iterator[Entry]:
    head, lines = _peek(lines, HEAD_LINES)
    notes.awaited = set()
    if _is_json(head):
        rows = json_rows(file, lines, notes)
        return read_program_table(file, rows, notes, "JSON Lines")
    if _is_table(file, head) or notes.reading.program_column:
        rows = read_rows(file, lines, holds_programs=True)
        return read_program_table(file, rows, notes, "table")
    notes.refuse_further_columns(file, "a list of programs")
    return read_list(head, lines, notes)


def _is_json(head: list[str]) -> bool:
    return any(_JSON_LINE.match(line) and "\t" not in line for line in head[:_JSON_HEAD_LINES])


def _is_table(file: File, head: list[str]) -> bool:
    """Say whether there is a header, or at least half of the rows have a number beside a cell."""
    rows: list[Row] = []
    with suppress(FileError):
        # The rows above a quote that is not closed still count.
        for row in read_rows(file, head, holds_programs=True):
            rows.append(row)
    with_numbers = [cells for _, cells in rows if len(cells) > 1 and any(map(is_fitness, cells))]
    # The "3." before a program in a list is a label, not a number in a column.
    with_labels = [line for line in head if LABEL.match(line.strip())]
    numeric_rows = len(with_numbers) - len(with_labels)
    if rows and numeric_rows >= len(rows) / 2:
        return True
    return header_in(rows) is not None
