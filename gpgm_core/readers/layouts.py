"""Telling how a file sets out its individuals: as a table, JSON, a list or an ECJ dump."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice

from gpgm_core.errors import excerpt
from gpgm_core.readers import ecj
from gpgm_core.readers.birth_columns import role_of
from gpgm_core.readers.column_names import is_island, is_none, roles_named
from gpgm_core.readers.delimited import HEAD_LINES, Row, read_rows
from gpgm_core.readers.entries import (
    HEADING,
    OTHER_RUNS,
    PASSED_OVER_EACH,
    WORDED_HEADING,
    Entry,
    Notes,
)
from gpgm_core.readers.json_lines import is_document, json_rows
from gpgm_core.readers.labelled_lines import refuse_labelled_lines
from gpgm_core.readers.line_patterns import pattern_rows
from gpgm_core.readers.lists import LABEL, read_list
from gpgm_core.readers.numbered_lines import heading_words, numbered, opening_words
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.readers.printed_lists import is_printed_list, read_printed_lists
from gpgm_core.readers.program_tables import header_in, read_program_table
from gpgm_core.readers.restarts import SeveralRuns, refusing_restarts
from gpgm_core.readers.text import File, FileError, read_lines

_ECJ_HEAD_LINES = 10 * HEAD_LINES
_JSON_HEAD_LINES = 3
_MAX_UNKNOWN_NAMES = 2  # A comment with more unknown words than this is no header.

_MAX_HEADING = 200
_LINES_SEARCHED_FOR_HEADINGS = 50_000

_HEADING_WORD = re.compile("[Gg]en|GEN|[Ii]ter|ITER|poch|POCH")
_NEGATIVE_HEADING = re.compile(r"(?i)\W*(?:generation|iteration|epoch|gen)[\s:#=]+-\d+\W*")
_RUN_WORD = re.compile(r"(?i)(\w+ )?(run|trial|replicate|repeat|repetition|fold)( no| number)?")
_LABEL_OR_VALUE = re.compile(r"=|:$|: \D|\w\(|^[-.\d]+$")
_DATA_STARTS = "0123456789("
_COMMENT_OR_RULER = re.compile(r"#[\s#]|//|\s*```|~~~|[-=*_]{3,}\s*$|\|[ :]*--[-:| ]*$")
_JSON_OBJECT_START = r'\s*(\[\s*){0,3}\{\s*("|$)'
_JSON_ARRAY = r'\s*(\[\s*){1,2}[-\d"].*,.*\]\s*$'
_JSON_LINE = re.compile(f"{_JSON_OBJECT_START}|{_JSON_ARRAY}")


def read_entries(file: File, notes: Notes, first_generation: int) -> Iterator[Entry]:
    """Yield a file's individuals. Only an ECJ dump counts generations from ``first_generation``."""
    reading = notes.reading
    if is_none(reading.run_column):
        notes.offered.add("run_column")
        notes.add_layout("any runs pooled")
        return _read_all(file, notes, first_generation)
    several = _runs_in(file, notes, first_generation) if reading.run is not None else None
    if several is None:
        return refusing_restarts(file, _read_all(file, notes, first_generation), notes)
    notes.offered.add("run")
    return _of_chosen_run(file, _read_all(file, notes, first_generation), several, notes)


def _runs_in(file: File, notes: Notes, first_generation: int) -> SeveralRuns | None:
    """Look through a file for runs, unless a column is known to name them. Nothing is noted."""
    trial = Notes(notes.reading)
    try:
        for _ in refusing_restarts(file, _read_all(file, trial, first_generation), trial):
            if "run" in trial.offered:
                break
    except SeveralRuns as several:
        return several
    return None


def _of_chosen_run(
    file: File, entries: Iterable[Entry], several: SeveralRuns, notes: Notes
) -> Iterator[Entry]:
    """Yield the run that has the chosen value in its column, or else the chosen number from 1."""
    chosen = notes.reading.run or ""
    count = len(several.starts)
    if several.column is None and chosen not in map(str, range(1, count + 1)):
        cause = f"--run should be a number from 1 to {count}, not {excerpt(chosen)}"
        raise FileError(file, None, cause)
    for index, entry in enumerate(entries):
        if several.column is None:
            run = str(bisect_right(several.starts, index))
        else:
            column = notes.header.index(several.column)
            run = "".join(entry.cells[column : column + 1])
        if run == chosen:
            yield entry
        else:
            notes.skipped[OTHER_RUNS] += 1


def _read_all(file: File, notes: Notes, first_generation: int) -> Iterator[Entry]:
    """Yield the individuals, whether or not their generations start again."""
    notes.start_file()
    pattern = notes.reading.line_pattern
    lines = read_lines(file, notes.reading.encoding, notes.warn)
    head, lines = _peek(lines, _ECJ_HEAD_LINES)
    if pattern is not None:
        rows = pattern_rows(file, lines, pattern, notes)
        entries = read_program_table(file, rows, notes, "line pattern")
    elif ecj.is_dump(head):
        notes.refuse_further_columns(file, "ECJ's output")
        entries = ecj.read_dump(file, head, lines, notes, first_generation)
    elif is_document(head):
        rows = json_rows(file, lines, notes, is_whole=True)
        entries = read_program_table(file, rows, notes, "JSON")
    else:
        entries = _read_under_headings(file, head, lines, notes)
    for entry in entries:
        notes.allowance += PASSED_OVER_EACH
        yield entry


def _read_under_headings(
    file: File, head: list[str], lines: Iterator[str], notes: Notes
) -> Iterator[Entry]:
    headings = _Headings(head, _guess_heading_words(file, head, notes))
    lines = _without_headings(file, lines, headings, notes)
    has_data_started = False
    parts = headings.parts
    for entry in _read_in_its_layout(file, head[:HEAD_LINES], lines, notes):
        while parts and parts[0][0] < entry.line:
            _, kind = parts.popleft()
            if entry.follows != "run":
                entry = entry._replace(follows=kind)
        if not has_data_started:
            has_data_started = "(" in entry.program or bool(entry.fitness)
        if entry.generation is None and headings.lines:
            generation = headings.generation_at(entry.line)
            if generation is not None:
                entry = entry._replace(generation=generation, is_announced=True)
            elif not has_data_started:
                notes.pass_over(file, entry.line)
                continue
            if headings.guessed_words:
                _note_guess(headings.guessed_words, notes)
        yield entry


def _guess_heading_words(file: File, head: list[str], notes: Notes) -> str | None:
    """Return the words of headings such as "Cycle 3", in a file that has no usual ones."""
    candidates = opening_words(head[:HEAD_LINES])
    if not candidates:
        return None
    usual = _Headings(head, None)
    if any(usual.generation_in(line) is not None for line in head):
        return None
    words = heading_words(head, candidates)
    if words is None and len(head) == _ECJ_HEAD_LINES:
        lines = read_lines(file, notes.reading.encoding, notes.warn)
        words = heading_words(islice(lines, _LINES_SEARCHED_FOR_HEADINGS), candidates)
    if words is not None and is_none(notes.reading.generation_column):
        notes.offered.add("generation_column")
        return None
    return words


@lru_cache(maxsize=16)
def _names_a_generation(words: str) -> bool:
    return "generation" in roles_named([words])


def _note_guess(words: str, notes: Notes) -> None:
    if _names_a_generation(words):
        notes.add_layout(f"generations from the headings {words!r}")
    else:
        notes.warn(
            f"Lines with {words!r} and a rising number are taken as the generations' headings. "
            "If they are not, give --generation-column none."
        )


class _Headings:
    """The lines that have announced a generation so far.

    Attributes:
        guessed_words: The words of the headings, if they are not the usual ones.
        parts: The line of each new "run" or "island" that no individual has followed yet.
    """

    def __init__(self, head: list[str], guessed_words: str | None) -> None:
        self.guessed_words = guessed_words
        self.parts: deque[tuple[int, str]] = deque()
        self._part_numbers: dict[str, int] = {}
        self.lines: list[int] = []
        self._generations: list[int] = []
        # Beside plain headings, other lines that mention a generation are a log's remarks.
        self._are_plain = any(HEADING.fullmatch(line) for line in head)

    def generation_in(self, line: str) -> int | None:
        """Return the generation that a line announces, if it is a heading."""
        found = numbered(line) if self.guessed_words else None
        if found and found.words == self.guessed_words:
            return found.number
        heading = self._match(line)
        return int(heading[1]) if heading else None

    def add_part(self, line_number: int, line: str) -> bool:
        """Note a line such as "Run 2" or "Island 3", and say whether it is one."""
        found = numbered(line)
        if found is None or line.strip().isidentifier():
            return False
        if is_island(found.words):
            kind = "island"
        elif _RUN_WORD.fullmatch(found.words):
            kind = "run"
        else:
            return False
        if self._part_numbers.get(kind) != found.number:
            self.parts.append((line_number, kind))
        self._part_numbers[kind] = found.number
        return True

    def _match(self, line: str) -> re.Match[str] | None:
        heading = HEADING.fullmatch(line)
        if heading or self._are_plain or len(line) > _MAX_HEADING:
            return heading
        return WORDED_HEADING.fullmatch(line) if _HEADING_WORD.search(line) else None

    def add(self, line: int, generation: int) -> None:
        self.lines.append(line)
        self._generations.append(generation)

    def generation_at(self, line: int) -> int | None:
        """Return the generation of the nearest heading above a line, if there is one."""
        nearest = bisect_left(self.lines, line) - 1
        if nearest < 0:
            return None
        return self._generations[nearest]


def _peek(lines: Iterator[str], count: int) -> tuple[list[str], Iterator[str]]:
    """Return the first lines, and an iterator that still yields every line."""
    head = list(islice(lines, count))
    return head, chain(head, lines)


def _without_headings(
    file: File, lines: Iterable[str], headings: _Headings, notes: Notes
) -> Iterator[str]:
    """Blank the headings, comments and rulers, so that the other lines keep their numbers.

    A header that is written as a comment stays, without the comment's mark.
    """
    for line_number, line in enumerate(lines, 1):
        if line[:1] in _DATA_STARTS or line == "\n":
            yield line
            continue
        generation = headings.generation_in(line)
        if generation is not None:
            notes.has_headings = True
            notes.pass_over(file, line_number, reason=None)
            headings.add(line_number, generation)
            yield "\n"
        elif _NEGATIVE_HEADING.fullmatch(line):
            cause = f"the generation in the heading {excerpt(line.strip())} should be 0 or more"
            raise FileError(file, line_number, cause)
        elif "(" not in line and headings.add_part(line_number, line):
            notes.pass_over(file, line_number)
            yield "\n"
        elif _COMMENT_OR_RULER.match(line):
            comment = line.lstrip("#/ ")
            if _is_header(comment):
                yield comment
            else:
                notes.pass_over(file, line_number)
                yield "\n"
        else:
            yield line


@lru_cache(maxsize=16)
def _is_header(comment: str) -> bool:
    """Say whether a comment names the program's column, another role's, and little else."""
    words = re.split(r"[\s,;|]+", comment)
    roles = roles_named(words)
    if "program" not in roles or len(roles) == 1:
        return False
    unknown_words = [word for word in words if not (roles_named([word]) or role_of(word))]
    return len(unknown_words) <= _MAX_UNKNOWN_NAMES


def _read_in_its_layout(
    file: File, printed_head: list[str], lines: Iterator[str], notes: Notes
) -> Iterator[Entry]:
    """Read lines whose headings are blanked. ``printed_head`` has the first ones as they were."""
    head, lines = _peek(lines, HEAD_LINES)
    if is_printed_list(head) and not notes.reading.program_column:
        notes.refuse_further_columns(file, "a list of programs")
        return read_printed_lists(file, lines, notes)
    if _is_json(head):
        rows = json_rows(file, lines, notes)
        return read_program_table(file, rows, notes, "JSON Lines")
    first_rows = _first_rows(file, head)
    if not notes.reading.program_column and not _has_header(first_rows):
        refuse_labelled_lines(file, [_unless_remark(line) for line in printed_head])
    if _is_table(first_rows, head) or notes.reading.program_column:
        rows = read_rows(file, lines, holds_programs=True)
        return read_program_table(file, rows, notes, "table")
    notes.refuse_further_columns(file, "a list of programs")
    return read_list(file, head, lines, notes)


def _unless_remark(line: str) -> str:
    is_remark = _COMMENT_OR_RULER.match(line) and not HEADING.fullmatch(line)
    return "" if is_remark else line


def _is_json(head: list[str]) -> bool:
    return any(_JSON_LINE.match(line) and "\t" not in line for line in head[:_JSON_HEAD_LINES])


def _first_rows(file: File, head: list[str]) -> list[Row]:
    rows: list[Row] = []
    with suppress(FileError):
        # The rows above a quote that is not closed still count.
        for row in read_rows(file, head, holds_programs=True):
            rows.append(row)
    return rows


def _has_header(rows: list[Row]) -> bool:
    """Say whether a row names several columns, and labels no values."""
    index = header_in(rows)
    if index is None:
        return False
    _, cells = rows[index]
    return len(cells) > 1 and not any(_LABEL_OR_VALUE.search(cell) for cell in cells)


def _is_table(rows: list[Row], head: list[str]) -> bool:
    """Say whether there is a header, or at least half of the rows have a number beside a cell."""
    with_numbers = [cells for _, cells in rows if len(cells) > 1 and any(map(is_fitness, cells))]
    # The "3." before a program in a list is a label, not a number in a column.
    with_labels = [line for line in head if LABEL.match(line.strip())]
    numeric_rows = len(with_numbers) - len(with_labels)
    if rows and numeric_rows >= len(rows) / 2:
        return True
    return header_in(rows) is not None
