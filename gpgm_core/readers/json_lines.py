"""JSON Lines and whole JSON documents, as the rows of a table."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from gpgm_core.readers.birth_columns import ID, LATE_COLUMNS, PARENT, choices_in, role_of
from gpgm_core.readers.column_names import no_such_column, spelling_in
from gpgm_core.readers.delimited import HEAD_LINES, Row
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.json_shapes import individuals_in
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.readers.text import File, FileError

MAX_DOCUMENT = 2**26
"""The most characters in JSON that is not one record to a line, and so is read whole."""

_HEADER_LINE = 0  # The header is made of the keys, so it is on no line of the file.
_LINES_WITHOUT_A_RECORD = ("", "[", "]")
_TOO_DEEP = "the JSON is nested too deeply; write each program as one string"
_KEYS_REMEMBERED = 1024
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_DOCUMENT_START = re.compile(r'[\[\s]*\{\s*"|\[\s*\[\s*[-\d"]')
_SPACE = re.compile(r"\s*")


def is_document(head: list[str]) -> bool:
    """Say whether a file starts with a JSON value that goes on over several lines."""
    lines = [line.rstrip() for line in head if line.strip()]
    if len(lines) < 2 or not _DOCUMENT_START.match("".join(lines[:HEAD_LINES])):
        return False
    first, second = lines[:2]
    if first == "[":
        return not (second.lstrip().startswith("{") and _is_whole(second.removesuffix(",")))
    # JSON Lines may have a damaged first line.
    is_second_a_record = second.startswith("{") and _is_whole(second) and not first.endswith("[")
    return not _is_whole(first.removesuffix(",")) and not is_second_a_record


def _is_whole(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def json_rows(
    file: File, lines: Iterable[str], notes: Notes, is_whole: bool = False
) -> Iterator[Row]:
    """Yield objects as a header and rows, and arrays as rows.

    With ``is_whole``, the values may go on over several lines.
    """
    values = _documents(file, lines) if is_whole else _lines(file, lines, notes)
    records = _records(file, values, notes)
    head = list(islice(records, HEAD_LINES))
    keys = _keys_in(record for _, record in head)
    records = chain(head, records)
    if keys:
        # A further column may start late, as one that the first generation has no value for.
        chosen = [name for name in choices_in(notes.reading).values() if name]
        named = [*notes.keep, *(name for name in chosen if not name.isdecimal())]
        late_keys = [name for name in named if spelling_in(keys, name) is None]
        if late_keys:
            records = _requiring_keys(file, records, late_keys, keys)
            keys = keys + late_keys
        awaited = _awaited_columns(keys, notes)
        notes.awaited = set(awaited.values())
        if awaited or any(role_of(key) == PARENT for key in keys):
            records = _with_births_as_cells(records, keys, awaited, notes)
        keys = [*keys, *awaited.values()]
        yield _HEADER_LINE, keys
    for line, record in records:
        if keys and isinstance(record, dict):
            yield line, [_cell(record.get(key), notes) for key in keys]
        elif not keys and isinstance(record, list):
            yield line, [_cell(value, notes) for value in record]
        else:
            notes.bad_row(file, line, "the record is not like the others")


def _records(
    file: File, values: Iterable[tuple[int, Any]], notes: Notes
) -> Iterator[tuple[int, Any]]:
    """Yield each individual's record, with the line on which its value starts."""
    for line, value in values:
        try:
            records = individuals_in(value, notes.reading)
        except RecursionError:
            raise FileError(file, line, _TOO_DEEP) from None
        if not records:
            notes.pass_over(file, line, reason=None)
        for record in records:
            yield line, record


def _lines(file: File, lines: Iterable[str], notes: Notes) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and value. Numbers stay as the file spells them."""
    for line_number, line in enumerate(lines, 1):
        text = line.strip().removesuffix(",")
        if text in _LINES_WITHOUT_A_RECORD:
            continue
        try:
            value = _DECODER.decode(text)
        except (ValueError, RecursionError):
            cause = "the line is not one whole JSON record, as JSON Lines needs"
            notes.bad_row(file, line_number, cause)
            continue
        yield line_number, value


def _documents(file: File, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """Yield each of the values that follow one another in a file, with its first line."""
    buffer = io.StringIO()
    for line in lines:
        buffer.write(line)
        if buffer.tell() > MAX_DOCUMENT:
            cause = (
                f"a JSON document may have at most {MAX_DOCUMENT:,} characters; "
                "write JSON Lines, with one record on each line"
            )
            raise FileError(file, None, cause)
    text = buffer.getvalue().rstrip()
    line_number = 1
    previous_start = 0
    end = 0
    while end < len(text):
        space = _SPACE.match(text, end)
        start = space.end() if space else end
        line_number += text.count("\n", previous_start, start)
        previous_start = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"the JSON is cut off or damaged ({error.msg.lower()})"
            raise FileError(file, error.lineno, cause) from None
        except RecursionError:
            raise FileError(file, line_number, _TOO_DEEP) from None
        yield line_number, value


def _requiring_keys(
    file: File, records: Iterable[tuple[int, Any]], required: list[str], known_keys: list[str]
) -> Iterator[tuple[int, Any]]:
    """Pass the records on, and at their end refuse a required key that none of them had."""
    unseen = required
    for line, record in records:
        if unseen and isinstance(record, dict):
            unseen = [key for key in unseen if key not in record]
        yield line, record
    if unseen:
        raise FileError(file, None, no_such_column(known_keys, unseen[0]))


def _awaited_columns(keys: list[str], notes: Notes) -> dict[str, str]:
    """Return a column's name for each role in the genealogy that a later record may still fill."""
    roles = {*map(role_of, keys), *choices_in(notes.reading)}
    if ID not in roles:
        return {}
    return {role: name for role, name in LATE_COLUMNS.items() if role not in roles}


def _with_births_as_cells(
    records: Iterable[tuple[int, Any]], keys: list[str], awaited: dict[str, str], notes: Notes
) -> Iterator[tuple[int, Any]]:
    """Pass the records on, with late keys under their awaited names, and lists of parents whole."""
    role_of_key = lru_cache(maxsize=_KEYS_REMEMBERED)(role_of)
    for line, record in records:
        if isinstance(record, dict):
            for key, value in list(record.items()):
                role = PARENT if key == notes.reading.parent_column else role_of_key(key)
                if role == PARENT and isinstance(value, list):
                    record[key] = f"[{' '.join(map(str, value))}]"
                if role in awaited and key not in keys:
                    record[awaited[role]] = record[key]
        yield line, record


def _keys_in(records: Iterable[Any]) -> list[str]:
    """Return the keys of the records that are objects, in the order of their first use."""
    merged = {}
    for record in records:
        if isinstance(record, dict):
            merged.update(record)
    return list(merged)


def _cell(value: Any, notes: Notes) -> str:
    """Return a value as the text of a cell, which is empty for null and for nested values."""
    if isinstance(value, list):
        value = _one_of_several(value, notes)
    if value is None or isinstance(value, (dict, list)):
        return ""
    return str(value).strip()


def _one_of_several(values: list[Any], notes: Notes) -> Any:
    """Return the first of several objectives, or the chosen one of several trees."""
    index = 0
    are_trees = len(values) > 1 and isinstance(values[0], str) and not is_fitness(values[0])
    if are_trees:
        index = notes.reading.tree
        notes.warn(f"Lists of text are taken as several trees. Tree {index} is read (--tree).")
    return values[index] if index < len(values) else None
