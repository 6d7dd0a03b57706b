"""How a file sets out its individuals: as a table, JSON Lines, a plain list or an ECJ dump."""

import json
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from gpgm_core.errors import GpgmError, excerpt
from gpgm_core.readers import columns, ecj
from gpgm_core.readers.delimited import SAMPLE_LINES, Row, read_rows
from gpgm_core.readers.entries import HEADING, OTHER_RUNS, TITLES, Entry, Notes
from gpgm_core.readers.numbers import first_of
from gpgm_core.readers.text import MAX_LINE, File, FileError, read_lines

_LABEL = re.compile(r"(?i)(?:(gen(?:eration)? ?)|[a-z]+ ?#?)?(\d{1,9})(?::|[.)](?= ))\s+(?=\S)")
_PYSR = "write out every member of the populations in PySR's search state after each fit"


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
                raise FileError(file, line, f"generation {number} follows {before}; import each run by itself")
            entry = entry._replace(generation=number)
        elif entry.generation is None and headings and not started:
            notes.skipped[TITLES] += 1
            continue
        yield entry


def _without_headings(lines: Iterable[str], headings: list[tuple[int, int]], notes: Notes) -> Iterator[str]:
    """Blank the headings, comments and rulers, so that line numbers stay. A header may be written as a comment."""
    for number, line in enumerate(lines, 1):
        if line[:1] not in "0123456789(":
            if heading := HEADING.fullmatch(line):
                headings.append((number, int(heading[1])))
                line = "\n"
            elif re.match(r"#[\s#]|//|```|[-=*_]{3,}\s*$", line):
                names = re.split(r"[\s,;|]+", line := line.lstrip("#/ "))
                if not {"program"} < columns.roles_named(names) or sum(not columns.roles_named([n]) for n in names) > 2:
                    notes.skipped[TITLES] += 1
                    line = "\n"
        yield line


def _entries(file: File, sample: list[str], lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    if any(
        re.match(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*[-\d"].*,.*\]\s*$', line) and "\t" not in line for line in sample[:3]
    ):
        return _table(file, _json_rows(file, lines, notes), notes, "JSON Lines")
    rows: list[Row] = []
    with suppress(FileError):
        rows.extend(read_rows(file, sample, brackets=True))
    numbered = sum(len(cells) > 1 and any(map(columns.is_fitness, cells)) for _, cells in rows)
    numbered -= sum(bool(_LABEL.match(line.strip())) for line in sample)
    if 2 * numbered >= max(len(rows), 1) or _header_in(rows) is not None or notes.reading.program_column:
        return _table(file, read_rows(file, lines, brackets=True), notes, "table")
    return _listed(sample, lines, notes)


def _is_data(cells: list[str]) -> bool:
    return any(columns.is_fitness(cell) or re.search(r"\S\(|^\(", cell) for cell in cells)


def _header_in(rows: Sequence[Row]) -> int | None:
    """Return the index of the row that names the most columns. One name will do only above all the data."""
    best, most, above = None, 0, True
    for index, (_, cells) in enumerate(rows[:50]):
        above, roles = above and not _is_data(cells), columns.roles_named(cells)
        if len(roles) > most and (len(roles) > 1 or (above and len(cells) == len(rows[-1][1]))):
            best, most = index, len(roles)
    return best


def _top(rows: Sequence[Row]) -> tuple[list[str], int]:
    """Return the header, if there is one, and the index of the first row of data."""
    if (known := _header_in(rows)) is not None:
        return rows[known][1], known + 1
    first = next((index for index, (_, cells) in enumerate(rows) if _is_data(cells)), 0)
    while first and not all(cells := rows[first - 1][1]) and " " not in "".join(cells) and len(cells) == 2:
        first -= 1  # a lone leaf without a fitness
    full = first and sum(map(bool, rows[first - 1][1])) >= max(2, len(rows[first][1]) - 1)
    return rows[first - 1][1] if full else [], first


def _table(file: File, rows: Iterator[Row], notes: Notes, kind: str) -> Iterator[Entry]:
    sample = list(islice(rows, SAMPLE_LINES))
    header, first = _top(sample)
    notes.skipped[TITLES] += first - bool(header)
    sample = [row for row in sample[first:] if row[1] != header]
    if not sample:
        raise FileError(file, None, "there are no programs under the header")
    try:
        at = columns.find_columns(header, [cells for _, cells in sample], notes.reading)
    except GpgmError as error:
        raise FileError(file, None, error) from None
    _note_columns(file, header, at, notes, kind)
    spare = [
        name
        for index, (name, cell) in enumerate(zip(header, sample[-1][1], strict=False))
        if name and index not in at and columns.is_fitness(cell)
    ]
    for role in [
        role for role in ("generation", "fitness") if spare and getattr(at, role) is None and not notes.best_only
    ]:
        notes.warnings[
            f"No column is taken as the {role}. If {excerpt(spare[0])} or another is, give --{role}-column."
        ] = None
    least, most = 1 + max(index for index in at if index is not None), len(header) or max(len(c) for _, c in sample)
    run = notes.reading.run
    for line, cells in chain(sample, rows):
        if cells == header:
            continue
        if at.run is not None and at.run < len(cells) and cells[at.run] != (run := run or cells[at.run]):
            if notes.reading.run is None:
                cause = (
                    f"column {excerpt(header[at.run])} shows several runs, {excerpt(run)} and {excerpt(cells[at.run])}"
                )
                raise FileError(file, line, f"{cause}; choose one with --run")
            notes.skipped[OTHER_RUNS] += 1
        elif len(cells) < least or (len(cells) > most and any(cells[most:])):
            notes.bad_row(file, line, f"the row has {len(cells)} cells, but the table has {most}")
        elif (generation := None if at.generation is None else _whole(cells[at.generation])) == -1:
            shown = excerpt(cells[at.generation or 0])
            notes.bad_row(file, line, f"the generation should be a whole number, 0 or more, not {shown}")
        else:
            yield Entry(line, generation, "" if at.fitness is None else first_of(cells[at.fitness]), cells[at.program])


def _whole(text: str) -> int:
    """Return a generation's number, however it was formatted, or -1. "1,000" could be either 1 or 1000."""
    found = re.fullmatch(r"\d{1,9}(\.0*|,00?)?|\d([.,]\d+)?[eE]\+?0?\d", text)
    return int(value) if found and (value := float(text.replace(",", "."))).is_integer() else -1


def _note_columns(file: File, header: list[str], at: columns.Columns, notes: Notes, kind: str) -> None:
    def name(index: int) -> str:
        return excerpt(header[index]) if index < len(header) else f"column {index + 1}"

    found = [f"{role} from {name(index)}" for role, index in at._asdict().items() if index is not None]
    notes.layouts[f"{kind}, with {', '.join(found)}"] = None
    if at.fitness is not None and header and (direction := columns.direction_of(header[at.fitness])):
        notes.better = direction, f"the column is called {name(at.fitness)}"
    if at.generation is None and {"complexity", "equation"} <= set(map(columns.plain, header)):
        notes.only_the_best(file, _PYSR)


def _json_rows(file: File, lines: Iterable[str], notes: Notes) -> Iterator[Row]:
    """Yield objects as a header and rows, and arrays as rows. One array of objects on a single line will do too."""

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, 1):
            if (line := line.strip().removesuffix(",")) not in ("", "[", "]"):
                try:
                    record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
                except (ValueError, RecursionError):
                    notes.bad_row(file, number, "the line is not one whole JSON record, as JSON Lines needs")
                    continue
                several = isinstance(record, list) and all(isinstance(each, dict) for each in record)
                yield from ((number, one) for each in (record if several else [record]) for one in _individuals(each))

    def cell(value: Any) -> str:
        if isinstance(value, list):  # several objectives, or several trees
            trees = len(value) > 1 and isinstance(value[0], str) and not columns.is_fitness(value[0])
            if trees:
                notes.warnings[
                    f"Lists of text are taken as several trees. Tree {notes.reading.tree} is read (--tree)."
                ] = None
            tree = notes.reading.tree * trees
            value = value[tree] if tree < len(value) else None
        return "" if value is None or isinstance(value, dict | list) else str(value).strip()

    found = records()
    sample = list(islice(found, SAMPLE_LINES))
    keys = list(dict.fromkeys(key for _, record in sample if isinstance(record, dict) for key in record))
    if keys:
        yield 0, keys
    for number, record in chain(sample, found):
        if isinstance(record, dict if keys else list):
            yield number, list(map(cell, map(record.get, keys) if isinstance(record, dict) else record))
        else:
            notes.bad_row(file, number, "the record is not like the others")


def _individuals(record: Any) -> list[Any]:
    """Take a record of a whole generation apart, with the lists that are as long as its programs'."""
    keys = [
        key
        for key in ("population", "programs", "individuals")
        if isinstance(record, dict) and isinstance(record.get(key), list)
    ]
    if not keys:
        return [record]
    members = record.pop(keys[0])
    return [
        {
            key: value[at] if isinstance(value, list) and len(value) == len(members) else value
            for key, value in record.items()
        }
        | (member if isinstance(member, dict) else {"program": member})
        for at, member in enumerate(members)
    ]


def _listed(sample: list[str], lines: Iterable[str], notes: Notes) -> Iterator[Entry]:
    """A program may have a label before it, and go on in indented lines while its brackets are open."""
    notes.layouts["list of programs"] = None
    entry, unclosed = None, 0
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().rstrip(",;\t" if unclosed <= 0 and line.count("(") == line.count(")") else "")):
            continue
        if entry and unclosed > 0 and line[0].isspace():
            entry = entry._replace(program=f"{entry.program} {text}"[:MAX_LINE])
            unclosed += text.count("(") - text.count(")")
            continue
        if text[0] == text[-1] == '"' and text.count('"') == 2:
            text = text[1:-1]
        if label := _LABEL.match(text):
            text = text[label.end() :]
        if _is_prose(text, sample, first=entry is None):
            if entry and not any("taken as text" in warning for warning in notes.warnings):
                notes.warnings[f"Line {number}, {excerpt(text)}, and any like it are taken as text, and skipped."] = (
                    None
                )
            notes.skipped[TITLES] += 1
            continue
        if entry:
            yield entry
        entry, unclosed = (
            Entry(number, int(label[2]) if label and label[1] else None, "", text),
            text.count("(") - text.count(")"),
        )
    if entry:
        yield entry


def _is_prose(text: str, sample: list[str], first: bool) -> bool:
    """Tell a title or a log's line from a lone name with spaces, which has a unit or comes again inside programs."""
    if not re.search(r"\s", text) or re.search(r"\S\(|^\(|\s([-+*/%^<>]|n?and|n?or|xor)\s", text):
        return False
    if any(text in other and other.strip() != text for other in sample):
        return False
    logged = re.search(r"\t|  |[:=]|^--|(^|\s)-?\d", text)
    return bool(logged) or (
        first and not re.search(r" \([^\s()]+\)$", text) and len(set(map(str.strip, sample)) - {""}) > 1
    )
