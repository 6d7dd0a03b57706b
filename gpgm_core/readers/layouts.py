"""Telling how a file sets out its individuals: as a table, JSON Lines, a plain list or an ECJ dump."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from gpgm_core.readers import columns, ecj
from gpgm_core.readers.delimited import SAMPLE_LINES, Row, read_rows
from gpgm_core.readers.entries import HEADING, TITLES, Entry, Notes
from gpgm_core.readers.json_lines import json_rows
from gpgm_core.readers.lists import LABEL, read_list
from gpgm_core.readers.program_tables import header_in, read_table
from gpgm_core.readers.text import File, FileError, read_lines


def read_entries(file: File, notes: Notes, first_generation: int) -> Iterator[Entry]:
    lines = read_lines(file)
    sample = list(islice(lines, 10 * SAMPLE_LINES))
    lines = chain(sample, lines)
    if ecj.is_dump(sample):
        yield from ecj.read_dump(file, sample, lines, notes, first_generation)
        return
    headings: list[tuple[int, int]] = []
    lines = _without_headings(lines, headings, notes)
    sample = list(islice(lines, SAMPLE_LINES))
    started = False
    for entry in _entries(file, sample, chain(sample, lines), notes):
        started = started or "(" in entry.program or bool(entry.fitness)
        if entry.generation is None and (above := bisect(headings, (entry.line, 0))):
            (line, number), (_, before) = headings[above - 1], headings[max(above - 2, 0)]
            if number < before:
                raise FileError(
                    file, line, f"generation {number} follows {before}; import each run by itself"
                )
            entry = entry._replace(generation=number)
        elif entry.generation is None and headings and not started:
            notes.skipped[TITLES] += 1
            continue
        yield entry


def _without_headings(
    lines: Iterable[str], headings: list[tuple[int, int]], notes: Notes
) -> Iterator[str]:
    """Blank the headings, comments and rulers, so that line numbers stay. A header may be written as a comment."""
    for number, line in enumerate(lines, 1):
        if line[:1] not in "0123456789(":
            if heading := HEADING.fullmatch(line):
                headings.append((number, int(heading[1])))
                line = "\n"
            elif re.match(r"#[\s#]|//|```|[-=*_]{3,}\s*$", line):
                names = re.split(r"[\s,;|]+", line := line.lstrip("#/ "))
                if (
                    not {"program"} < columns.roles_named(names)
                    or sum(not columns.roles_named([n]) for n in names) > 2
                ):
                    notes.skipped[TITLES] += 1
                    line = "\n"
        yield line


def _entries(file: File, sample: list[str], lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    if any(
        re.match(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*[-\d"].*,.*\]\s*$', line) and "\t" not in line
        for line in sample[:3]
    ):
        return read_table(file, json_rows(file, lines, notes), notes, "JSON Lines")
    rows: list[Row] = []
    with suppress(FileError):
        rows.extend(read_rows(file, sample, brackets=True))
    numbered = sum(len(cells) > 1 and any(map(columns.is_fitness, cells)) for _, cells in rows)
    numbered -= sum(bool(LABEL.match(line.strip())) for line in sample)
    if (
        2 * numbered >= max(len(rows), 1)
        or header_in(rows) is not None
        or notes.reading.program_column
    ):
        return read_table(file, read_rows(file, lines, brackets=True), notes, "table")
    return read_list(sample, lines, notes)
