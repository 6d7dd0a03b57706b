"""JSON Lines, as the rows of a table."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from gpgm_core.readers.birth_columns import ID, LATE_COLUMNS, PARENT, choices_in, role_of
from gpgm_core.readers.column_names import no_such_column, spelling_in
from gpgm_core.readers.delimited import HEAD_LINES, Row
from gpgm_core.readers.entries import Notes
from gpgm_core.readers.numbers import is_fitness
from gpgm_core.readers.text import File, FileError

_HEADER_LINE = 0  # The header is made of the keys, so it is on no line of the file.
_LINES_WITHOUT_A_RECORD = ("", "[", "]")
_KEYS_REMEMBERED = 1024
_POPULATION_KEYS = ("population", "programs", "individuals")


def json_rows(file: File, lines: Iterable[str], notes: Notes) -> Iterator[Row]:
    """Yield objects as a header and rows, and arrays as rows.

    One array of objects on a single line will do too.
    """
    records = _records(file, lines, notes)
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


def _records(file: File, lines: Iterable[str], notes: Notes) -> Iterator[tuple[int, Any]]:
    """Yield each individual's line number and record. Numbers stay as the file spells them."""
    for line_number, line in enumerate(lines, 1):
        text = line.strip().removesuffix(",")
        if text in _LINES_WITHOUT_A_RECORD:
            continue
        try:
            content = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        except (ValueError, RecursionError):
            cause = "the line is not one whole JSON record, as JSON Lines needs"
            notes.bad_row(file, line_number, cause)
            continue
        records = content if _is_list_of_objects(content) else [content]
        for record in records:
            for individual in _individuals(record):
                yield line_number, individual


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


def _is_list_of_objects(content: Any) -> bool:
    return isinstance(content, list) and all(isinstance(item, dict) for item in content)


def _individuals(record: Any) -> list[Any]:
    """Return the individuals in a record, which may be one individual or a whole generation."""
    if isinstance(record, dict):
        for key in _POPULATION_KEYS:
            if isinstance(record.get(key), list):
                members = record.pop(key)
                return _split_generation(members, record)
    return [record]


def _split_generation(members: list[Any], fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Give each member a record of its own, which includes the generation's other fields.

    A list that is as long as the population holds one value for each member.
    """
    individuals = []
    for index, member in enumerate(members):
        individual = {}
        for key, value in fields.items():
            is_per_member = isinstance(value, list) and len(value) == len(members)
            individual[key] = value[index] if is_per_member else value
        if isinstance(member, dict):
            individual.update(member)
        else:
            individual["program"] = member
        individuals.append(individual)
    return individuals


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
